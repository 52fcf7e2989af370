"""The result files of a run. Each frame reaches the disk as soon as it is known."""

import time
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from crowd_perception.errors import OutputError
from crowd_perception.frame import SECOND
from crowd_perception.geometry.motion import MotionQuality
from crowd_perception.result import FrameResult
from crowd_perception.settings import Settings

SUMMARY, FRAMES, TRACKS, REPORT, VIDEO = "summary.json", "frames.csv", "tracks.txt", "report.html", "annotated.mp4"
HEAD_BOX = 20  # px, the box that MovingDroneCrowd++ scores
_SUMMARY_INTERVAL = 2.0  # s


class Summary(BaseModel):
    """The content of summary.json."""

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
    input_fps: float
    processing_fps: float = 0.0
    settings: Settings


def check_free(folder: Path, *, overwrite: bool) -> None:
    """Refuse a folder that holds earlier results, unless asked to replace them."""
    taken = [name for name in (SUMMARY, FRAMES, TRACKS, REPORT, VIDEO) if (folder / name).exists()]
    if taken and not overwrite:
        raise OutputError(f"{folder}: already holds {taken[0]}; choose another folder, or give --overwrite")


class ResultWriter:
    """Writes summary.json, frames.csv and tracks.txt, replacing any earlier results in the folder."""

    def __init__(self, folder: Path, summary: Summary) -> None:
        self.summary, self._folder = summary, folder
        folder.mkdir(parents=True, exist_ok=True)
        for stale in (REPORT, VIDEO):
            (folder / stale).unlink(missing_ok=True)
        self._save_summary()
        self._frames, self._tracks = (folder / FRAMES).open("w"), (folder / TRACKS).open("w")
        self._frames.write("frame,stamp,count,inflow,outflow,unique_count,camera_motion,doubts\n")

    def add(self, result: FrameResult, *, elapsed: float) -> None:
        """`elapsed` is the processing time so far, in seconds."""
        number, association, tracks = result.frame.number, result.association, result.tracks
        corners = (tracks.positions - HEAD_BOX / 2).tolist()
        self._tracks.writelines(
            f"{number},{person},{x:.1f},{y:.1f},{HEAD_BOX},{HEAD_BOX},{confidence:.2f},-1,-1,-1\n"
            for person, (x, y), confidence in zip(tracks.ids.tolist(), corners, tracks.confidences, strict=True)
        )
        self._tracks.flush()
        quality = association.motion.quality
        counts = (result.density.count, association.inflow, association.outflow, tracks.unique_count)
        row = number, f"{tracks.stamp / SECOND:.6f}", *(f"{count:.2f}" for count in counts), quality.name.lower()
        print(*row, " ".join(result.density.doubts.names), sep=",", file=self._frames, flush=True)

        summary = self.summary
        summary.cuts += quality is MotionQuality.CUT and summary.frames > summary.unplaced_frames
        summary.unplaced_frames += quality is MotionQuality.UNKNOWN
        for doubt in result.density.doubts.names:
            summary.doubtful_frames[doubt] = summary.doubtful_frames.get(doubt, 0) + 1
        summary.frames += 1
        summary.unique_count, summary.entries = round(tracks.unique_count, 2), round(association.entries, 2)
        summary.processing_fps = round(summary.frames / elapsed, 2)
        if time.monotonic() - self._saved > _SUMMARY_INTERVAL:
            self._save_summary()

    def close(self, *, complete: bool, skipped: Sequence[int]) -> None:
        self.summary.complete, self.summary.skipped_frames = complete, list(skipped)
        with self._frames, self._tracks:
            self._save_summary()

    def _save_summary(self) -> None:
        partial = self._folder / f"{SUMMARY}.partial"
        partial.write_text(self.summary.model_dump_json(indent=2) + "\n", "utf-8")
        partial.replace(self._folder / SUMMARY)
        self._saved = time.monotonic()
