"""report.html: one file that opens offline."""

import base64
import html
from collections import Counter
from pathlib import Path
from string import Template

import cv2

from crowd_perception.arrays import Ints
from crowd_perception.frame import SECOND
from crowd_perception.io.map_files import FlightMaps
from crowd_perception.io.summary import Summary
from crowd_perception.report.chart import Series, line_chart
from crowd_perception.report.drawing import Trails, draw_result
from crowd_perception.report.ground import GroundSection, alert_tables, where
from crowd_perception.report.movement import FlowSection, ForecastSection
from crowd_perception.report.site_map import site_map
from crowd_perception.result import FrameResult
from crowd_perception.safety.zones import read_features
from crowd_perception.settings import Settings

_TEMPLATE = Path(__file__).with_name("page.html")
_PICTURE_WIDTH = 1280
_INCOMPLETE = "Incomplete: the run ended early. These figures cover only the frames before that."
_DOUBTS = {"blurred": "the picture is blurred", "dark": "it is too dark", "small_people": "the people are very small"}


class Report:
    """Collects what the page shows as the frames go by."""

    def __init__(self, start: int, settings: Settings, *, with_picture: bool) -> None:
        self._start, self._with_picture, self._features = start, with_picture, read_features(settings.safety)
        self._ground, self._flow, self._forecast = GroundSection(), FlowSection(), ForecastSection(start)
        self._counts, self._unique_counts, self._seconds = Series(), Series(), 0.0
        self._busiest: tuple[FrameResult, dict[int, Ints]] | None = None

    def add(self, result: FrameResult, trails: Trails) -> None:
        self._seconds, count = (result.frame.stamp - self._start) / SECOND, result.density.count
        self._ground.add(result.safety, self._seconds)
        self._flow.add(result.flow)
        self._forecast.add(result.forecast)
        self._counts.add(self._seconds, count)
        self._unique_counts.add(self._seconds, result.tracks.unique_count)
        if self._busiest is None or count > self._busiest[0].density.count:
            self._busiest = result, trails.lines()

    def html(self, summary: Summary, maps: FlightMaps) -> str:
        if self._busiest is None:
            return "<!doctype html><title>Crowd report</title><p>The run stopped before its first frame."
        busiest, lines = self._busiest
        picture = draw_result(busiest, lines, with_picture=self._with_picture)
        shrink = min(1, _PICTURE_WIDTH / picture.shape[1])
        jpeg = cv2.imencode(".jpg", cv2.resize(picture, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA))[1]
        warnings = "".join(f'<p class="warning">{html.escape(text)}</p>' for text in _warnings(summary))
        return Template(_TEMPLATE.read_text("utf-8")).substitute(
            name=html.escape(summary.input),
            warnings=warnings or "<p>No frame was flagged as doubtful.</p>",
            status="" if summary.complete else f'<p class="warning">{_INCOMPLETE}</p>',
            unique_count=f"{summary.unique_count:,.0f}",
            peak_count=f"{busiest.density.count:,.0f}",
            peak_time=f"{(busiest.frame.stamp - self._start) / SECOND:.0f}",
            peak_frame=busiest.frame.number,
            frames=f"{summary.frames:,}",
            duration=f"{self._seconds:.1f}",
            **_answers(summary),
            alert_tables=alert_tables(summary),
            picture=base64.b64encode(jpeg.tobytes()).decode(),
            picture_hint="" if self._with_picture else "Run with <code>--video</code> to see them on the footage.",
            count_chart=line_chart("People in view over time", self._counts),
            unique_chart=line_chart("Different people seen over time", self._unique_counts),
            density_chart=self._ground.chart(),
            map=self._map(summary, maps),
            zones=self._ground.zones(),
            flow=self._flow.html(),
            forecast=self._forecast.html(),
        )

    def _map(self, summary: Summary, maps: FlightMaps) -> str:
        sheets = sorted((one for one in maps.sheets.values() if one.peaks), key=lambda one: -len(one.peaks))
        note = f"<p>The position jumped, which gave {len(sheets)} separate maps. This is the largest.</p>" * (
            len(sheets) > 1
        )
        return f"<h2>The ground</h2>{note}{site_map(sheets[0], self._features, summary)}" if sheets else ""


def _answers(summary: Summary) -> dict[str, str]:
    levels, sustain = Counter(alert.peak_level for alert in summary.alerts), summary.settings.safety.sustain
    text = (
        ", ".join(f"{count} {level}" for level, count in levels.items())
        or f"one takes {sustain:g} s over the threshold"
    )
    alerts = f"<b>{levels.total()}</b>alert{'s' * (levels.total() != 1)}: {text}"
    if summary.peak is None:
        densest = f"<b>unknown</b>persons/m²: {html.escape(next(iter(summary.no_ground_position), ''))}"
        return {"densest": densest, "alerts": alerts if levels else "<b>not watched</b>alerts need persons/m²"}
    at = f"at {summary.peak.seconds:.0f} s, at {where(summary.peak.place, summary.peak.fix)}"
    return {"densest": f"<b>{summary.peak_density:.1f}</b>persons/m² in the densest 2 × 2 m, {at}", "alerts": alerts}


def _warnings(summary: Summary) -> list[str]:
    found = {
        f"Frames of the stream that were dropped to keep up: {summary.dropped_frames}.": summary.dropped_frames,
        f"Frames that could not be read: {len(summary.skipped_frames)}.": summary.skipped_frames,
        f"Frames left out of tracking, as they were blank or fitted no other: {summary.unplaced_frames}.": (
            summary.unplaced_frames
        ),
        f"Changes of scene: {summary.cuts}. People seen on both sides of one may be counted twice.": summary.cuts,
        f"Never in view: {', '.join(summary.never_in_view)}.": summary.never_in_view,
        summary.caveat: summary.caveat and summary.peak,
    }
    doubts = [
        f"In {frames:,} of {summary.frames:,} frames {_DOUBTS[doubt]}, so the counts may be far too low."
        for doubt, frames in summary.doubtful_frames.items()
    ]
    doubts += [
        f"No density, so alerts may be missing, in {frames:,} of {summary.frames:,} frames: {reason}."
        for reason, frames in summary.no_ground_position.items()
        if summary.peak or summary.alerts
    ]
    doubts += [
        f"{name} was not watched in {frames:,} frames, as it could not be put on the map."
        for name, frames in summary.unplaced_zones.items()
    ]
    return doubts + [text for text, applies in found.items() if applies]
