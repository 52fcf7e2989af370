"""What comes out of the pipeline."""

from dataclasses import dataclass

from crowd_perception.association.result import Association
from crowd_perception.density.result import Density
from crowd_perception.flow.result import Flow
from crowd_perception.forecast.result import Forecast
from crowd_perception.frame import Frame
from crowd_perception.safety.result import Safety
from crowd_perception.tracking.result import Tracks


@dataclass(frozen=True)
class FrameResult:
    frame: Frame
    density: Density
    association: Association
    tracks: Tracks
    flow: Flow
    forecast: Forecast
    safety: Safety
