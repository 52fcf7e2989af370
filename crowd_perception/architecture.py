"""The shapes of the networks. A recipe chooses them, and each weights file records its own."""

from typing import Literal

from pydantic import Field

from crowd_perception.yaml_model import YamlModel


class Architecture(YamlModel):
    """Of the networks that match people."""

    descriptors: Literal["shared", "resnet50"] = Field(
        "shared", description="A head on the density network, or ResNet-50 with a feature pyramid"
    )
    width: int = Field(32, ge=8, le=512, multiple_of=8, description="Values in a descriptor")
    layers: int = Field(4, ge=0, le=36, description="Self and cross attention in turn")
    heads: Literal[1, 2, 4, 8] = 2
    dense: bool = Field(False, description="Attend to and match every descriptor, not only the neighbours")
    dustbin_layers: int = Field(1, ge=1, le=8)
    dustbin_heads: Literal[1, 2, 4, 8] = 4


class CentroidShape(YamlModel):
    backbone: Literal["shared", "fcn", "mobilecount"] = Field(
        "shared", description="A head on the density network's output, or one of the paper's two, on the picture"
    )
    form: Literal["sbso", "sbmo", "dbmo"] = Field("sbmo", description="Single or dual branch; single or multi output")


class ForecasterShape(YamlModel):
    streams: Literal["density", "pictures", "both"] = Field("density", description="D2D-Net, F2D-Net or both")
    frames: int = Field(5, ge=2, le=10, description="Moments that they read, a second apart")
