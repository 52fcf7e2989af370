"""Tracks drawn over a frame, or over its density map."""

from collections import deque

import cv2
import numpy as np

from crowd_perception.arrays import Ints, Picture
from crowd_perception.frame import SECOND
from crowd_perception.geometry.homography import inside, transform
from crowd_perception.geometry.motion import CameraMotion
from crowd_perception.result import FrameResult
from crowd_perception.tracking.result import Tracks

_TRAIL = 2 * SECOND
_TRAIL_STEP = SECOND // 5
_HUES = np.array([[(hue * 67 % 180, 200, 255) for hue in range(180)]], np.uint8)
_COLOURS = cv2.cvtColor(_HUES, cv2.COLOR_HSV2BGR)[0].tolist()


class Trails:
    """The last seconds of each track."""

    def __init__(self) -> None:
        self._history: deque[tuple[Tracks, CameraMotion]] = deque()

    def add(self, result: FrameResult) -> None:
        history, tracks = self._history, result.tracks
        if len(history) > 1 and history[-1][0].stamp - history[-2][0].stamp < _TRAIL_STEP:
            history.pop()
        history.append((tracks, result.density.motion))
        while tracks.stamp - history[0][0].stamp > _TRAIL:
            history.popleft()
        self._size = result.density.size

    def lines(self) -> dict[int, Ints]:
        """For each current track, its (K, 2) path over the ground in the latest frame's pixels."""
        now, motion = self._history[-1]
        paths: dict[int, list[list[int]]] = {person: [] for person in now.ids.tolist()}
        for tracks, earlier in self._history:
            if (homography := motion.from_earlier(earlier)) is not None:
                points = transform(homography, tracks.positions)
                near = inside(points, self._size, margin=-100)
                for person, point in zip(tracks.ids[near].tolist(), points[near].round().tolist(), strict=True):
                    if person in paths:
                        paths[person].append(point)
        return {person: np.array(path, np.int32) for person, path in paths.items()}


def draw_frame(result: FrameResult, lines: dict[int, Ints], *, with_picture: bool) -> Picture:
    """A ring on each tracked head with its trail, over the camera's picture or else over the density map."""
    canvas = result.frame.picture.copy() if with_picture else _heat_map(result)
    unit = max(1, round(max(result.density.size) / 1200))
    for person, line in lines.items():
        colour = _COLOURS[person % len(_COLOURS)]
        cv2.polylines(canvas, [line], False, colour, unit, cv2.LINE_AA)
        cv2.circle(canvas, line[-1].tolist(), 3 + 2 * unit, colour, unit, cv2.LINE_AA)
    caption = f"in view {result.density.count:.0f}   seen so far {result.tracks.unique_count:.0f}"
    if doubts := result.density.doubts.names:
        caption += f"   DOUBTFUL: {', '.join(doubts)}".replace("_", " ")
    (width, height), _ = cv2.getTextSize(caption, cv2.FONT_HERSHEY_SIMPLEX, 0.6 * unit, unit)
    canvas[: height + 14 * unit, : width + 16 * unit] //= 3
    origin = 8 * unit, height + 6 * unit
    return cv2.putText(canvas, caption, origin, cv2.FONT_HERSHEY_SIMPLEX, 0.6 * unit, (255,) * 3, unit, cv2.LINE_AA)


def _heat_map(result: FrameResult) -> Picture:
    smooth = cv2.GaussianBlur(result.density.map.persons, (0, 0), 3)
    levels = (200 * np.sqrt(smooth / max(smooth.max(), 0.02))).astype(np.uint8)
    return np.asarray(cv2.applyColorMap(cv2.resize(levels, result.density.size), cv2.COLORMAP_INFERNO))
