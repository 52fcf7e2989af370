"""The content of summary.json."""

from pydantic import BaseModel

from crowd_perception.frame import SECOND
from crowd_perception.geometry.earth import Fix
from crowd_perception.geometry.motion import MotionQuality
from crowd_perception.result import FrameResult
from crowd_perception.safety.alerts import fix_of
from crowd_perception.safety.result import Alert, Level
from crowd_perception.settings import Settings

_MOST_REASONS = 20


class Peak(BaseModel):
    seconds: float
    place: tuple[float, float]
    fix: Fix | None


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


class WarningRecord(BaseModel):
    """As it was when it first had its highest level."""

    id: int
    level: str
    zone: str
    density: float
    raised: float
    seconds_ahead: float
    place: tuple[float, float]
    fix: Fix | None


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
    never_in_view: list[str] = []
    """Zones and lines."""
    caveat: str = ""
    """About the input."""
    peak_density: float | None = None
    """The most persons/m² seen in a 2 × 2 m square."""
    alerts: list[AlertRecord] = []
    early_warnings: list[WarningRecord] = []
    peak: Peak | None = None
    """Where and when `peak_density` was seen."""
    dropped_frames: int = 0
    """Of a stream that was faster than the analysis."""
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
        seconds = round((result.frame.stamp - self.start_stamp) / SECOND, 2)
        if safety.densest and (self.peak_density is None or round(safety.densest[0], 2) > self.peak_density):
            self.peak_density, place = round(safety.densest[0], 2), safety.densest[1:]
            self.peak = Peak(seconds=seconds, place=place, fix=fix_of(place, safety.origin))
        for one in safety.warnings:
            known = [record for record in self.early_warnings if record.id == one.id]
            if not known or one.level > Level[known[0].level.upper()]:
                own = {"level": one.level.name.lower(), "density": round(one.density, 2), "raised": seconds}
                record = WarningRecord(**vars(one) | own, seconds_ahead=round(one.seconds, 1))
                self.early_warnings = [*(other for other in self.early_warnings if other.id != one.id), record]
        if safety.stamp == result.frame.stamp:
            records = {one.id: one for one in self.alerts} | {
                one.id: AlertRecord.of(one, self.start_stamp) for one in safety.alerts
            }
            self.alerts = list(records.values())
        self.frames, self.never_in_view = self.frames + 1, list(safety.unseen)
        self.unique_count, self.entries = round(result.tracks.unique_count, 2), round(result.association.entries, 2)
