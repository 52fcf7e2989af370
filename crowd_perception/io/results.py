"""The result files of a run. Each frame reaches the disk as soon as it is known."""

import math
import shutil
import time
from collections.abc import Sequence
from pathlib import Path

from crowd_perception.errors import OutputError
from crowd_perception.frame import SECOND
from crowd_perception.io import map_files
from crowd_perception.io.bags import BagWriter
from crowd_perception.io.map_files import MapWriter, number
from crowd_perception.io.messages.perception import tracks_fields
from crowd_perception.io.messages.safety import SafetyMessages
from crowd_perception.io.messages.topics import TRACKS as TRACKS_TOPIC
from crowd_perception.io.summary import Summary
from crowd_perception.result import FrameResult

SUMMARY, FRAMES, TRACKS, REPORT, VIDEO = "summary.json", "frames.csv", "tracks.txt", "report.html", "annotated.mp4"
BAG, SCORES = "results_bag", "scores.json"
_OPTIONAL = REPORT, VIDEO, SCORES, map_files.ZONES, map_files.LINES, map_files.GROUND_TRACKS, map_files.MAP
_COLUMNS = "frame,stamp,count,inflow,outflow,unique_count,camera_motion,doubts,latitude,longitude,height,peak_density"
HEAD_BOX = 20  # px, the box that MovingDroneCrowd++ scores
_SUMMARY_INTERVAL = 2.0  # s


def check_free(folder: Path, *, overwrite: bool, inputs: Sequence[Path] = ()) -> None:
    """Refuse a folder that holds earlier results, unless asked to replace them. Inputs are never replaced."""
    taken = [
        (folder / name).resolve() for name in (SUMMARY, FRAMES, TRACKS, BAG, *_OPTIONAL) if (folder / name).exists()
    ]
    for path in inputs:
        if any(path.resolve().is_relative_to(one) for one in taken):
            raise OutputError(f"{path}: the results would replace this input; choose another folder")
    if taken and not overwrite:
        raise OutputError(f"{folder}: already holds {taken[0].name}; choose another folder, or give --overwrite")


class ResultWriter:
    """Writes all but the report and the video, replacing any earlier results in the folder."""

    def __init__(self, folder: Path, summary: Summary, *, bag: bool) -> None:
        self.summary, self._folder = summary, folder
        folder.mkdir(parents=True, exist_ok=True)
        for stale in _OPTIONAL:
            (folder / stale).unlink(missing_ok=True)
        shutil.rmtree(folder / BAG, ignore_errors=True)
        self._save_summary()
        self._frames, self._tracks = (folder / FRAMES).open("w"), (folder / TRACKS).open("w")
        print(_COLUMNS, file=self._frames)
        self._map, self._messages = MapWriter(folder), SafetyMessages(summary.settings)
        self._bag = BagWriter(folder / BAG) if bag else None

    def add(self, result: FrameResult, *, elapsed: float) -> None:
        """`elapsed` is the processing time so far, in seconds."""
        frame, density, association, tracks = result.frame.number, result.density, result.association, result.tracks
        corners = (tracks.positions - HEAD_BOX / 2).tolist()
        self._tracks.writelines(
            f"{frame},{person},{x:.1f},{y:.1f},{HEAD_BOX},{HEAD_BOX},{confidence:.2f},-1,-1,-1\n"
            for person, (x, y), confidence in zip(tracks.ids.tolist(), corners, tracks.confidences, strict=True)
        )
        self._tracks.flush()
        seconds, densest = f"{(tracks.stamp - self.summary.start_stamp) / SECOND:.6f}", result.safety.densest
        row = (
            frame,
            seconds,
            *map(number, (density.count, association.inflow, association.outflow, tracks.unique_count)),
            association.motion.quality.name.lower(),
            " ".join(density.doubts.names),
            *map(number, density.location.aircraft or [math.nan] * 3, (7, 7, 2)),
            number(densest[0]) if densest else "",
        )
        print(*row, sep=",", file=self._frames, flush=True)
        self._map.add(result, seconds)
        if self._bag:
            for topic, fields in [(TRACKS_TOPIC, tracks_fields(tracks, "")), *self._messages.of(result.safety)]:
                self._bag.write(topic.name, topic.type, tracks.stamp, fields)

        self.summary.add(result)
        self.summary.processing_fps = round(self.summary.frames / elapsed, 2)
        if time.monotonic() - self._saved > _SUMMARY_INTERVAL:
            self._save_summary()

    def close(self, *, complete: bool, skipped: Sequence[int]) -> None:
        self.summary.complete, self.summary.skipped_frames = complete, list(skipped)
        with self._frames, self._tracks:
            self._save_summary()
        self._map.close([alert.model_dump() for alert in self.summary.alerts])
        if self._bag:
            self._bag.close()

    def _save_summary(self) -> None:
        partial = self._folder / f"{SUMMARY}.partial"
        partial.write_text(self.summary.model_dump_json(indent=2) + "\n", "utf-8")
        partial.replace(self._folder / SUMMARY)
        self._saved = time.monotonic()
