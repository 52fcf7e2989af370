"""Density, tracks, flow and alerts drawn over a frame."""

import math
from collections import deque
from collections.abc import Sequence

import cv2
import numpy as np

from crowd_perception.arrays import Ints, Picture
from crowd_perception.density.result import Density
from crowd_perception.flow.result import Flow
from crowd_perception.frame import SECOND
from crowd_perception.geometry.homography import inside, transform
from crowd_perception.geometry.motion import CameraMotion
from crowd_perception.geometry.pose import CameraPose
from crowd_perception.result import FrameResult
from crowd_perception.safety.pilot import text_of
from crowd_perception.safety.result import Alert, AlertState, EarlyWarning, Level
from crowd_perception.tracking.result import Tracks

_TRAIL = 2 * SECOND
_TRAIL_STEP = SECOND // 5
_LEVEL_COLOURS = {Level.CAUTION: (0, 210, 255), Level.WARNING: (0, 120, 255), Level.CRITICAL: (40, 40, 255)}
_WHITE, _BLACK = (255, 255, 255), (0, 0, 0)
_MOST_CAPTIONS = 5
_HUES = np.array([[(hue * 67 % 180, 200, 255) for hue in range(180)]], np.uint8)
_COLOURS = cv2.cvtColor(_HUES, cv2.COLOR_HSV2BGR)[0].tolist()


class Trails:
    """The last seconds of each track."""

    def __init__(self) -> None:
        self._history: deque[tuple[Tracks, CameraMotion]] = deque()

    def add(self, density: Density, tracks: Tracks) -> None:
        history = self._history
        if history and tracks.stamp < history[-1][0].stamp:
            history.clear()
        if len(history) > 1 and history[-1][0].stamp - history[-2][0].stamp < _TRAIL_STEP:
            history.pop()
        history.append((tracks, density.motion))
        while tracks.stamp - history[0][0].stamp > _TRAIL:
            history.popleft()
        self._size = density.size

    def lines(self) -> dict[int, Ints]:
        """For each current track, its (K, 2) path over the ground in the latest frame's pixels."""
        now, motion = self._history[-1]
        paths = np.repeat(now.positions[:, None], len(self._history), axis=1)
        for index, (tracks, earlier) in enumerate(reversed(self._history)):
            if index and (homography := motion.from_earlier(earlier)) is not None:
                _, rows, then = np.intersect1d(now.ids, tracks.ids, return_indices=True)
                points = transform(homography, tracks.positions[then])
                near = inside(points, self._size, margin=-100)
                paths[rows[near], : len(self._history) - index] = points[near, None]
        return dict(zip(now.ids.tolist(), paths.round().astype(np.int32), strict=True))


def draw_result(result: FrameResult, lines: dict[int, Ints], *, with_picture: bool) -> Picture:
    picture = result.frame.picture if with_picture else np.zeros_like(result.frame.picture)
    alerts: list[Alert | EarlyWarning] = [*result.safety.alerts, *result.safety.warnings]
    return draw_frame(picture, result.density, result.tracks, lines, result.flow, alerts)


def draw_frame(
    picture: Picture,
    density: Density,
    tracks: Tracks,
    lines: dict[int, Ints],
    flow: Flow | None,
    alerts: Sequence[Alert | EarlyWarning],
) -> Picture:
    """A heat map, a ring on each tracked head with its trail, an arrow on each moving group, and the open alerts."""
    canvas: Picture = cv2.add(picture, _heat_map(density))
    unit = max(1, round(max(density.size) / 1200))
    for person, line in lines.items():
        colour = _COLOURS[person % len(_COLOURS)]
        cv2.polylines(canvas, [line], False, colour, unit)
        cv2.circle(canvas, line[-1].tolist(), 3 + 2 * unit, colour, unit)
    for group in flow.groups if flow and abs(flow.stamp - tracks.stamp) < _TRAIL else ():
        if not math.isnan(group.bearing):
            way = np.array(group.pixel_velocity) * min(2, 150 * unit / (math.hypot(*group.pixel_velocity) + 1e-6))
            ends = [np.round(np.array(group.pixel) + side * way / 2).astype(int).tolist() for side in (-1, 1)]
            for colour, width in ((_BLACK, 6 * unit), (_WHITE, 3 * unit)):
                cv2.arrowedLine(canvas, ends[0], ends[1], colour, width, cv2.LINE_AA, tipLength=0.3)
    captions = [(f"in view {density.count:.0f}   seen so far {tracks.unique_count:.0f}", _WHITE)]
    captions += [
        (f"DOUBTFUL: {name}".replace("_", " "), _LEVEL_COLOURS[Level.CAUTION]) for name in density.doubts.names
    ]
    for alert in sorted(alerts, key=lambda one: (isinstance(one, EarlyWarning), -one.level)):
        if getattr(alert, "state", None) is not AlertState.CLEARED:
            captions.append((text_of(alert), _LEVEL_COLOURS[alert.level]))
            _ring(canvas, alert, density.location.pose, unit)
    for row, (text, colour) in enumerate(captions[:_MOST_CAPTIONS]):
        (width, _), top = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 0.6 * unit, unit)[0], 26 * unit * row
        canvas[top : top + 26 * unit, : width + 16 * unit] //= 3
        cv2.putText(
            canvas, text, (8 * unit, top + 19 * unit), cv2.FONT_HERSHEY_SIMPLEX, 0.6 * unit, colour, unit, cv2.LINE_AA
        )
    return np.asarray(canvas)


def _ring(canvas: Picture, alert: Alert | EarlyWarning, pose: CameraPose | None, unit: int) -> None:
    """Thick for an alert, thin for an early warning."""
    if pose and alert.place and (pixel := pose.head_pixel(alert.place)) is not None:
        radius = np.nan_to_num(pose.sizes_of(pixel[None])[0]) * max(1, (alert.area / np.pi) ** 0.5) / 1.3
        width = unit * (1 if isinstance(alert, EarlyWarning) else 4)
        cv2.circle(
            canvas, pixel.round().astype(int).tolist(), round(radius), _LEVEL_COLOURS[alert.level], width, cv2.LINE_AA
        )


def _heat_map(density: Density) -> Picture:
    """Its brightest is about 4 persons/m², going by how tall the people look."""
    sizes = density.heads.sizes
    height = float(np.median(sizes)) if sizes.any() else 0.05 * max(density.size)
    shrink = max(1, round(height / density.map.cell_size / 4))
    cells = density.map.persons
    coarse = cv2.resize(cells, [max(1, side // shrink) for side in cells.shape[::-1]], interpolation=cv2.INTER_AREA)
    in_square = cv2.GaussianBlur(coarse, (0, 0), 1.5) * (height / 1.5 / density.map.cell_size) ** 2
    colours = cv2.applyColorMap((230 * np.sqrt(in_square / 4).clip(0, 1)).astype(np.uint8), cv2.COLORMAP_INFERNO)
    return np.asarray(cv2.resize(colours // 3, density.size))
