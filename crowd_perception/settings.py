"""Every setting, in one group a stage. The nodes declare their parameters from these fields."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from crowd_perception.weights import SHIPPED
from crowd_perception.yaml_model import YamlModel


class RuntimeSettings(YamlModel):
    weights: str = Field("", description="A file made by `crowd-perception train`; empty for the shipped weights")
    backend: Literal["auto", "openvino", "torch", "cuda"] = Field(
        "auto", description="openvino or torch on the CPU, or cuda; auto takes cuda if there is a GPU, else openvino"
    )

    @property
    def weights_path(self) -> Path:
        return Path(self.weights).expanduser() if self.weights else SHIPPED


class DensitySettings(YamlModel):
    max_side: int = Field(2048, ge=256, le=4096, description="Larger pictures are shrunk to this long side, px")
    auto_zoom: bool = Field(True, description="Resize pictures, up to 1080p, to suit the size of the people in them")
    camera_motion: bool = Field(True, description="Measure the camera's motion; false takes the camera to hold still")
    head_threshold: float = Field(
        0.2, ge=0.05, le=1.0, description="Persons that a density peak must hold to be a head"
    )
    descriptor_threshold: float = Field(
        0.02, ge=0.001, le=1.0, description="Persons that an 8 px cell must hold to keep its descriptor (tau)"
    )


class AssociationSettings(YamlModel):
    interval: float = Field(
        0.3, ge=0.0, le=2.0, description="Seconds between matched frames, sooner if the view moves fast; 0 matches all"
    )
    neighbours: int = Field(32, ge=8, le=128, description="Nearest descriptors that each one attends to and may match")
    sinkhorn_iterations: int = Field(20, ge=1, le=200, description="Iterations of optimal transport")
    group_size: int = Field(9, ge=1, le=64, description="K of the reverse top-K check")
    match_threshold: float = Field(0.1, ge=0.0, le=1.0, description="Probability that a match must exceed")


class TrackerSettings(YamlModel):
    memory: float = Field(4.0, ge=0.0, le=30.0, description="Seconds for which a missed person keeps their identity")
    ground_memory: bool = Field(True, description="Recognise people who still stand where an earlier pass saw them")
    votes_only: bool = Field(False, description="Pair heads by votes alone, as the paper does, not by motion or look")
    search_radius: float = Field(
        0.02, ge=0.001, le=0.2, description="How far from its prediction a head is sought, as a share of the long side"
    )
    report_threshold: float = Field(
        0.55, ge=0.0, le=1.0, description="Persons that a track must hold on average to be reported"
    )
    confirm_sightings: int = Field(
        5, ge=1, le=20, description="Sightings in matched frames after which a track counts in full"
    )


class Settings(YamlModel):
    runtime: RuntimeSettings = RuntimeSettings()
    density: DensitySettings = DensitySettings()
    association: AssociationSettings = AssociationSettings()
    tracker: TrackerSettings = TrackerSettings()
