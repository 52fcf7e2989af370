"""report.html: one file that opens offline."""

import base64
import html
from pathlib import Path
from string import Template

import cv2

from crowd_perception.arrays import Ints
from crowd_perception.frame import SECOND
from crowd_perception.io.summary import Summary
from crowd_perception.report.chart import line_chart
from crowd_perception.report.drawing import Trails, draw_frame
from crowd_perception.report.ground import GroundSection
from crowd_perception.result import FrameResult

_TEMPLATE = Path(__file__).with_name("page.html")
_DOUBTS = {"blurred": "the picture is blurred", "dark": "it is too dark", "small_people": "the people are very small"}


class Report:
    """Collects what the page shows as the frames go by."""

    def __init__(self, start: int, *, with_picture: bool) -> None:
        self._start, self._with_picture = start, with_picture
        self._ground = GroundSection()
        self._seconds: list[float] = []
        self._counts: list[float] = []
        self._unique_counts: list[float] = []
        self._busiest: tuple[FrameResult, dict[int, Ints]] | None = None

    def add(self, result: FrameResult, trails: Trails) -> None:
        self._seconds.append((result.frame.stamp - self._start) / SECOND)
        self._ground.add(result.safety, self._seconds[-1])
        self._counts.append(result.density.count)
        self._unique_counts.append(result.tracks.unique_count)
        if self._busiest is None or self._counts[-1] > self._busiest[0].density.count:
            self._busiest = result, trails.lines()

    def html(self, summary: Summary) -> str:
        if self._busiest is None:
            return "<!doctype html><title>Crowd report</title><p>The run stopped before its first frame."
        busiest, lines = self._busiest
        jpeg = cv2.imencode(".jpg", draw_frame(busiest, lines, with_picture=self._with_picture))[1]
        return Template(_TEMPLATE.read_text("utf-8")).substitute(
            name=html.escape(summary.input),
            warnings="".join(f'<p class="warning">{text}</p>' for text in _warnings(summary)),
            unique_count=f"{summary.unique_count:,.0f}",
            peak_count=f"{busiest.density.count:,.0f}",
            peak_time=f"{(busiest.frame.stamp - self._start) / SECOND:.1f}",
            peak_frame=busiest.frame.number,
            frames=f"{summary.frames:,}",
            duration=f"{self._seconds[-1]:.1f}",
            picture=base64.b64encode(jpeg.tobytes()).decode(),
            background="the camera's picture" if self._with_picture else "the density map, brighter where it is denser",
            picture_hint="" if self._with_picture else "Run with <code>--video</code> to see them on the footage.",
            ground=self._ground.html(summary),
            count_chart=line_chart(self._seconds, self._counts, "People in view over time"),
            unique_chart=line_chart(self._seconds, self._unique_counts, "Different people seen over time"),
        )


def _warnings(summary: Summary) -> list[str]:
    found = {
        "Incomplete: the run ended early. These figures cover only the frames before that.": not summary.complete,
        f"Frames that could not be read: {len(summary.skipped_frames)}.": summary.skipped_frames,
        f"Frames left out of tracking, as they were blank or fitted no other: {summary.unplaced_frames}.": (
            summary.unplaced_frames
        ),
        f"Changes of scene: {summary.cuts}. People seen on both sides of one may be counted twice.": summary.cuts,
    }
    doubts = [
        f"In {frames:,} of {summary.frames:,} frames {_DOUBTS[doubt]}, so the counts may be far too low."
        for doubt, frames in summary.doubtful_frames.items()
    ]
    return doubts + [text for text, applies in found.items() if applies]
