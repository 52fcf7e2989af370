"""A training recipe: which data, in what shares, for how long."""

from pathlib import Path
from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt

from crowd_perception.architecture import Architecture, CentroidShape, ForecasterShape
from crowd_perception.settings import Settings
from crowd_perception.yaml_model import YamlModel


class Source(YamlModel):
    path: Path = Field(description="A data set, relative to the data folder")
    share: PositiveFloat = Field(1.0, description="How often it is drawn, relative to the other sources")
    zoom: tuple[PositiveFloat, PositiveFloat] = Field((0.7, 1.4), description="Range of random magnification")
    gap: tuple[PositiveInt, PositiveInt] = Field((3, 8), description="Range of frames between a clip's training pair")
    on_people: float = Field(0.55, ge=0, le=1, description="Share of density crops placed on a head, not at random")
    on_suspects: float = Field(
        0.0, ge=0, le=1, description="Share of the other density crops placed where the starting weights see people"
    )
    packed: bool = Field(False, description="People stand so close that their spacing tells their size")
    scale: PositiveFloat = Field(1.0, description="To forecast: its units of length in a metre")
    fps: PositiveFloat | None = Field(None, description="To forecast: the rate of its pictures")
    noisy: float = Field(0.3, ge=0, le=1, description="To forecast: share of examples with a tracker's errors")
    held_out: float = Field(0.1, ge=0, le=0.5, description="Share of its scenes that is kept for validation")


class Schedule(YamlModel):
    sources: list[Source] = Field(min_length=1)
    steps: PositiveInt
    batch: PositiveInt = Field(description="Examples a step, over all processes")
    learning_rate: PositiveFloat
    backbone_share: PositiveFloat = Field(1.0, description="Of the learning rate, for ResNet-50")
    optimiser: Literal["adam", "soap"] = "adam"
    bf16: bool = Field(False, description="Halves the density task's time on processors that have bf16")
    crop: int = Field(256, ge=128, multiple_of=128, description="Side of a training picture, px")
    settled: float = Field(0.45, ge=0, le=1, description="Last share of the steps, with batch normalisation fixed")
    checkpoint_every: PositiveInt = Field(250, description="Steps between checkpoints")
    validate_every: PositiveInt = Field(2500, description="Steps between validations")


class Recipe(YamlModel):
    seed: int = Field(0, ge=0)
    cache_gb: float = Field(2.0, ge=0, description="Memory for decoded pictures, in each process")
    architecture: Architecture = Architecture()
    centroids: CentroidShape = CentroidShape()
    forecaster: ForecasterShape = ForecasterShape()
    settings: Settings = Field(Settings(), description="Those that the matcher will be used with")
    density: Schedule | None = None
    association: Schedule | None = None
    flow: Schedule | None = None
    forecast: Schedule | None = None
