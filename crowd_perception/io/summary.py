"""The content of summary.json."""

from pydantic import BaseModel

from crowd_perception.frame import SECOND
from crowd_perception.geometry.earth import Fix
from crowd_perception.geometry.motion import MotionQuality
from crowd_perception.result import FrameResult
from crowd_perception.safety.result import Alert
from crowd_perception.settings import Settings

_MOST_REASONS = 20


class AlertRecord(BaseModel):
    """Times are seconds from the first frame."""

    id: int
    state: str
    peak_level: str
    zone: str
    peak_density: float
    raised: float
    changed: float
    place: tuple[float, float] | None
    fix: Fix | None

    @classmethod
    def of(cls, alert: Alert, start: int) -> "AlertRecord":
        times = {name: round((getattr(alert, name) - start) / SECOND, 2) for name in ("raised", "changed")}
        names = {name: getattr(alert, name).name.lower() for name in ("state", "peak_level")}
        return cls(**vars(alert) | times | names | {"peak_density": round(alert.peak_density, 2)})


class Summary(BaseModel):
    format_version: int = 1
    input: str
    complete: bool = False
    """False if the run was stopped, or its input was cut short."""
    frames: int = 0
    skipped_frames: list[int] = []
    """Frames that could not be read."""
    unplaced_frames: int = 0
    """Frames that were blank, or could not be related to the others, and so were left out of tracking."""
    doubtful_frames: dict[str, int] = {}
    """How many frames had each doubt."""
    cuts: int = 0
    """Changes of scene, across which only those who stand still can be recognised."""
    unique_count: float = 0.0
    entries: float = 0.0
    no_ground_position: dict[str, int] = {}
    """How many frames put nothing on the map, for each reason."""
    unplaced_zones: dict[str, int] = {}
    """For how many frames each zone or line was not on the map."""
    peak_density: float | None = None
    """The most persons/m² seen in a 2 × 2 m square."""
    alerts: list[AlertRecord] = []
    start_stamp: int = 0
    """Of the first frame, ns. It is 0 but for a bag."""
    input_fps: float
    processing_fps: float = 0.0
    settings: Settings

    def add(self, result: FrameResult) -> None:
        quality, safety = result.association.motion.quality, result.safety
        self.cuts += quality is MotionQuality.CUT and self.frames > self.unplaced_frames
        self.unplaced_frames += quality is MotionQuality.UNKNOWN
        for doubt in result.density.doubts.names:
            self.doubtful_frames[doubt] = self.doubtful_frames.get(doubt, 0) + 1
        if safety.reason and (safety.reason in self.no_ground_position or len(self.no_ground_position) < _MOST_REASONS):
            self.no_ground_position[safety.reason] = self.no_ground_position.get(safety.reason, 0) + 1
        for name in safety.unplaced:
            self.unplaced_zones[name] = self.unplaced_zones.get(name, 0) + 1
        if safety.densest:
            self.peak_density = max(self.peak_density or 0, round(safety.densest[0], 2))
        if safety.stamp == result.frame.stamp:
            records = {one.id: one for one in self.alerts} | {
                one.id: AlertRecord.of(one, self.start_stamp) for one in safety.alerts
            }
            self.alerts = list(records.values())
        self.frames += 1
        self.unique_count, self.entries = round(result.tracks.unique_count, 2), round(result.association.entries, 2)
