"""The result files of a run. Each frame reaches the disk as soon as it is known."""

import shutil
import time
from collections.abc import Sequence
from pathlib import Path

from crowd_perception.errors import OutputError
from crowd_perception.frame import SECOND
from crowd_perception.io.bags import BagWriter
from crowd_perception.io.map_files import FlightMaps
from crowd_perception.io.messages import topics
from crowd_perception.io.messages.movement import flow_fields, forecast_fields
from crowd_perception.io.messages.perception import tracks_fields
from crowd_perception.io.messages.safety import SafetyMessages
from crowd_perception.io.rows import write_whole
from crowd_perception.io.summary import Summary
from crowd_perception.io.table_files import HEADERS, TableWriter
from crowd_perception.result import FrameResult

SUMMARY, REPORT, VIDEO, MAP = "summary.json", "report.html", "annotated.mp4", "map.geojson"
BAG, SCORES = "results_bag", "scores.json"
_RESERVE = ".reserve"
_FILES = SUMMARY, *HEADERS, REPORT, VIDEO, MAP, SCORES
_SUMMARY_INTERVAL = 2.0  # s


def check_free(folder: Path, *, overwrite: bool, inputs: Sequence[Path] = ()) -> None:
    """Refuse a folder that holds earlier results, unless asked to replace them. Inputs are never replaced."""
    taken = [(folder / name).resolve() for name in (*_FILES, BAG) if (folder / name).exists()]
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
        for stale in _FILES:
            (folder / stale).unlink(missing_ok=True)
        shutil.rmtree(folder / BAG, ignore_errors=True)
        self._save_summary()
        (folder / _RESERVE).write_bytes(
            bytes(1 << 20)
        )  # given back at the end, so that a full disk still takes the report
        self.maps, self._tables, self._messages = FlightMaps(), TableWriter(folder), SafetyMessages(summary.settings)
        self._bag = BagWriter(folder / BAG) if bag else None

    def add(self, result: FrameResult, *, elapsed: float) -> None:
        """`elapsed` is the processing time so far, in seconds."""
        stamp = result.tracks.stamp
        self._tables.add(result, f"{(stamp - self.summary.start_stamp) / SECOND:.6f}")
        self.summary.add(result)
        self.summary.processing_fps = round(self.summary.frames / elapsed, 2)
        self.maps.add(result)
        if self._bag:
            messages = [(topics.TRACKS, tracks_fields(result.tracks, "")), *self._messages.of(result.safety)]
            messages += [(topics.FLOW, flow_fields(result.flow, ""))] if result.flow.stamp == stamp else []
            messages += (
                [(topics.FORECAST, forecast_fields(result.forecast, ""))] if result.forecast.stamp == stamp else []
            )
            for topic, fields in messages:
                self._bag.write(topic.name, topic.type, stamp, fields)
        if time.monotonic() - self._saved > _SUMMARY_INTERVAL:
            self._save_summary()

    def close(self, *, complete: bool, skipped: Sequence[int]) -> None:
        """The summary says that it is complete only once all else is written."""
        self.summary.skipped_frames = list(skipped)
        (self._folder / _RESERVE).unlink(missing_ok=True)
        self._save_summary()
        self._tables.close()
        if text := self.maps.geojson([alert.model_dump() for alert in self.summary.alerts]):
            write_whole(self._folder / MAP, text)
        if self._bag:
            self._bag.close()
        self.summary.complete = complete
        self._save_summary()

    def _save_summary(self) -> None:
        write_whole(self._folder / SUMMARY, self.summary.model_dump_json(indent=2) + "\n")
        self._saved = time.monotonic()
