"""Every setting, in one group a stage. The nodes declare their parameters from these fields."""

from pathlib import Path
from typing import Annotated, ClassVar, Literal

from pydantic import Field, field_validator, model_validator

from crowd_perception.weights import SHIPPED, SHIPPED_FLOW, SHIPPED_FORECAST
from crowd_perception.yaml_model import YamlModel


class _WithWeights(YamlModel):
    shipped: ClassVar[Path]
    weights: str = Field("", description="A file made by `crowd-perception train`; empty for the shipped weights")

    @property
    def weights_path(self) -> Path:
        return Path(self.weights).expanduser() if self.weights else self.shipped


class RuntimeSettings(_WithWeights):
    shipped = SHIPPED
    backend: Literal["auto", "openvino", "torch", "cuda"] = Field(
        "auto", description="openvino or torch on the CPU, or cuda; auto takes cuda if there is a GPU, else openvino"
    )
    precision: Literal["auto", "f32"] = Field(
        "auto", description="Of the density network; auto takes bf16 where the processor has it, and f16 on cuda"
    )


class DensitySettings(YamlModel):
    max_side: int = Field(2048, ge=256, le=4096, description="Larger pictures are shrunk to this long side, px")
    auto_zoom: bool = Field(True, description="Resize pictures, up to 1080p, to suit the size of the people in them")
    camera_motion: bool = Field(True, description="Measure the camera's motion; false takes the camera to hold still")
    head_threshold: float = Field(
        0.2, ge=0.05, le=1.0, description="Persons that a density peak must hold to be a head"
    )
    descriptor_threshold: float = Field(
        0.04, ge=0.001, le=1.0, description="Persons that an 8 px cell must hold to keep its descriptor (tau)"
    )


class AssociationSettings(YamlModel):
    interval: float = Field(
        0.37, ge=0.0, le=2.0, description="Seconds between matched frames, less if the view moves fast; 0 matches all"
    )
    neighbours: int = Field(16, ge=8, le=128, description="Nearest descriptors that each one attends to and may match")
    sinkhorn_iterations: int = Field(8, ge=1, le=200, description="Iterations of optimal transport")
    group_size: int = Field(9, ge=1, le=64, description="K of the reverse top-K check")
    match_threshold: float = Field(0.1, ge=0.0, le=1.0, description="Probability that a match must exceed")


class TrackerSettings(YamlModel):
    memory: float = Field(4.0, ge=0.0, le=30.0, description="Seconds for which a missed person keeps their identity")
    ground_memory: bool = Field(True, description="Recognise people who still stand where an earlier pass saw them")
    votes_only: bool = Field(False, description="Pair heads by votes alone, as the paper does, not by motion or look")
    search_radius: float = Field(
        0.02,
        ge=0.001,
        le=0.2,
        description="Where the weights tell no sizes, a third of a person's height, as a share of the long side",
    )
    report_threshold: float = Field(
        0.55, ge=0.0, le=1.0, description="Persons that a track must hold on average to be reported"
    )
    confirm_sightings: int = Field(
        4, ge=1, le=20, description="Sightings in matched frames after which a track counts in full"
    )


class FlowSettings(_WithWeights):
    shipped = SHIPPED_FLOW
    interval: float = Field(0.3, ge=0.0, le=2.0, description="Seconds between the frames in which groups are found")
    radius: float = Field(3.0, ge=1.0, le=30.0, description="Of a group: Mean Shift's bandwidth on the ground, m")
    threshold: float = Field(0.3, ge=0.01, le=1.0, description="Height of the centroid map that makes a centroid (tau)")
    least_persons: float = Field(2.5, ge=0.5, le=1000.0, description="In a group")
    least_speed: float = Field(0.22, ge=0.05, le=3.0, description="A slower group is stationary, m/s")


class ForecastSettings(_WithWeights):
    shipped = SHIPPED_FORECAST
    horizons: list[Annotated[float, Field(ge=1, le=12)]] = Field(
        [2.0, 5.0, 10.0], min_length=1, max_length=6, description="Seconds ahead, each from 1 to 12"
    )

    @field_validator("horizons")
    @classmethod
    def _in_order(cls, horizons: list[float]) -> list[float]:
        return sorted(set(horizons))


class CameraSettings(YamlModel):
    field_of_view: float = Field(
        0.0, ge=0.0, le=150.0, description="Degrees across the picture; 0 takes the camera info"
    )
    tilt: float = Field(0.0, ge=0.0, le=90.0, description="Degrees that it looks down, if no gimbal says; 0 is unknown")
    pan: float = Field(
        0.0, ge=-360.0, le=360.0, description="Degrees right of the nose, or of north for a fixed camera"
    )
    stabilised: bool = Field(False, description="Whether its tilt holds against the horizon, not against the airframe")
    height: float = Field(
        0.0, ge=0.0, le=1000.0, description="Metres above the ground, if no telemetry says; 0 is unknown"
    )
    latitude: float = Field(0.0, ge=-90.0, le=90.0, description="Of a fixed camera; 0 with longitude 0 is unknown")
    longitude: float = Field(0.0, ge=-180.0, le=180.0, description="Of a fixed camera")
    takeoff_height: float = Field(
        0.0, ge=-500.0, le=500.0, description="Metres from the crowd's ground up to the take-off point"
    )
    ground_altitude: float = Field(
        0.0, ge=-500.0, le=6000.0, description="The ground's altitude as DJI subtitles give it, m; 0 is unknown"
    )
    head_height: float = Field(1.6, ge=0.0, le=2.5, description="Metres from the ground to the middle of a head")


class TelemetrySettings(YamlModel):
    autopilot: Literal["auto", "none", "mavros", "px4", "tf"] = Field(
        "auto", description="The source; auto takes what a bag or a video's subtitles hold, and none for a node"
    )
    prefix: str = Field("", description="Where its topics are; empty for mavros or fmu in the node's namespace")
    map_frame: str = Field("map", min_length=1, description="The name of the frame that is fixed to the ground")
    wait: float = Field(0.3, ge=0.0, le=1.0, description="Seconds for which a node holds a picture for its telemetry")


class SafetySettings(YamlModel):
    zones: str = Field("", description="A GeoJSON file of zones and counting lines")
    caution: float = Field(2.0, ge=0.1, le=20.0, description="Persons/m2 in a 2 x 2 m square that raise a caution")
    warning: float = Field(3.5, ge=0.1, le=20.0, description="The same for a warning")
    critical: float = Field(5.0, ge=0.1, le=20.0, description="The same for a critical alert")
    sustain: float = Field(
        3.0, ge=0.0, le=60.0, description="Seconds for which a density must be seen to raise an alert"
    )
    release: float = Field(0.8, ge=0.1, le=1.0, description="Share of its threshold under which an alert's level ends")
    clear_after: float = Field(5.0, ge=0.0, le=300.0, description="Seconds for which that must be seen")
    cell_size: float = Field(0.5, ge=0.25, le=2.0, description="Side of a cell of the grid, m")
    smoothing: float = Field(0.5, ge=0.0, le=3.0, description="Sigma over which the grid spreads each person, m")
    extent: float = Field(200.0, ge=20.0, le=500.0, description="Longest side of the grid, m")
    forget: float = Field(120.0, ge=1.0, le=255.0, description="Seconds out of view after which a cell is unknown")
    keep_out_margin: float = Field(10.0, ge=0.0, le=150.0, description="Metres around people that are marked keep-out")

    @model_validator(mode="after")
    def _rising(self) -> "SafetySettings":
        if not self.caution <= self.warning <= self.critical:
            raise ValueError("caution, warning and critical must rise")
        return self


class PilotSettings(YamlModel):
    mavlink: str = Field("", description="Where to send alerts, such as udpout:127.0.0.1:14550; empty uses MAVROS")
    system: int = Field(1, ge=1, le=255, description="The aircraft's MAVLink system number")
    interval: float = Field(3.0, ge=0.5, le=60.0, description="Least seconds between two texts")


class NodeSettings(YamlModel):
    autostart: bool = Field(True, description="Activate at once; false waits for lifecycle transitions")
    checkpoints: str = Field("", description="A folder for this flight's counters; the launch files make their own")


TUNABLE = {
    "density": ("head_threshold",),
    "association": ("match_threshold",),
    "tracker": ("report_threshold",),
    "flow": ("threshold", "least_persons", "least_speed"),
    "safety": ("caution", "warning", "critical", "sustain", "release", "clear_after"),
}
"""The settings that stages read afresh for each frame, so that a running node can change them."""


class Settings(YamlModel):
    runtime: RuntimeSettings = RuntimeSettings()
    density: DensitySettings = DensitySettings()
    association: AssociationSettings = AssociationSettings()
    tracker: TrackerSettings = TrackerSettings()
    flow: FlowSettings = FlowSettings()
    forecast: ForecastSettings = ForecastSettings()
    camera: CameraSettings = CameraSettings()
    telemetry: TelemetrySettings = TelemetrySettings()
    safety: SafetySettings = SafetySettings()
    pilot: PilotSettings = PilotSettings()
    node: NodeSettings = NodeSettings()
