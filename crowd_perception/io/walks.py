"""Labelled crowds to forecast: tables of id, t, x, y, or the clips of a fixed camera."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from crowd_perception.arrays import Floats, Picture
from crowd_perception.errors import InputError
from crowd_perception.forecast.inputs import CELL, PICTURE_DETAIL
from crowd_perception.frame import SECOND
from crowd_perception.geometry.raster import Raster
from crowd_perception.io.datasets import read_dataset
from crowd_perception.io.labels import LabelledPicture
from crowd_perception.io.recordings import FOLDER_FPS
from crowd_perception.io.trajectories import read_rows
from crowd_perception.tracking.assignment import nearest_points
from crowd_perception.tracking.walkers import Walkers

WIDEST, LONGEST = 300.0, 86_400.0  # m, s
_TABLES = ".csv", ".tsv", ".txt"
_PRECISION = 6e-3  # s
_MOST_DROPPED = 3.5
_FLOW_WIDTH = 640  # px


@dataclass(frozen=True)
class Walks:
    """One run, in metres, and in seconds from its first row."""

    name: str
    rows: Floats
    """(N, 7) in order of time: id, t, x, y, the velocity so far (NaN at first), and the seconds behind it."""
    period: float
    """Between the rows of one person."""
    box: Floats
    """(2, 2) the least and the greatest x and y."""
    pictures: Sequence[Picture] = ()
    """Grey, one each `period`, spanning the box at PICTURE_DETAIL pixels a cell."""
    _moments: dict[int, Walkers] = field(default_factory=dict)

    @property
    def duration(self) -> float:
        return float(self.rows[-1, 1]) + _PRECISION

    @property
    def step(self) -> float:
        """The time between rows that is nearest a second."""
        near = self.period * max(1, round(1 / self.period))
        return 1.0 if abs(near - 1) < 0.1 else near

    def at(self, time: float) -> Walkers:
        """From rows up to `time` only."""
        if (stamp := round(time * SECOND)) not in self._moments:
            rows = self._rows_at(time)
            velocities, new = np.nan_to_num(rows[:, 4:6]), np.isnan(rows[:, 4])
            if new.any() and not new.all():
                velocities[new] = velocities[~new][nearest_points(rows[new, 2:4], rows[~new, 2:4], 1)[1][:, 0]]
            places = rows[:, 2:4] + velocities * (time - rows[:, 1:2])
            outline = self.box[[[0, 0], [1, 0], [1, 1], [0, 1]], [0, 1]]
            self._moments[stamp] = Walkers(stamp, places, velocities, np.ones(len(rows)), outline)
        return self._moments[stamp]

    def straight_on(self, time: float, horizon: float) -> Floats:
        """Where people would be at the velocity of their last second. Those not yet seen for that long stay put."""
        rows = self._rows_at(time)
        return np.asarray(rows[:, 2:4] + horizon * np.nan_to_num(rows[:, 4:6]) * (rows[:, 6:] > 1 - _PRECISION))

    def _rows_at(self, time: float) -> Floats:
        times = self.rows[:, 1]
        last = int(np.searchsorted(times, time + _PRECISION))
        start = time - self.period + _PRECISION
        if last and times[last - 1] > time - _MOST_DROPPED * self.period:  # a frame may be late, or dropped
            start = min(start, times[last - 1] - self.period / 2)
        rows = self.rows[np.searchsorted(times, start) : last][::-1]
        return np.asarray(rows[np.unique(rows[:, 0], return_index=True)[1]])

    def history(self, time: float, count: int) -> list[Walkers]:
        """Up to `count` moments, the last of them at `time`."""
        return [self.at(time - ago * self.step) for ago in range(min(count - 1, int(time / self.step + 1e-6)), -1, -1)]

    def pictures_at(self, time: float, raster: Raster, frames: int) -> Floats:
        """(frames, 1, rows × PICTURE_DETAIL, columns × PICTURE_DETAIL), levels around 0."""
        if not self.pictures:
            raise InputError(f"{self.name}: has no pictures, which F2D-Net reads")
        shift = np.c_[np.eye(2), (self.box[0] - raster.corner) * PICTURE_DETAIL / CELL]
        size = [PICTURE_DETAIL * side for side in raster.shape[::-1]]
        numbers = (max(0, round((time - ago * self.step) / self.period)) for ago in range(frames)[::-1])
        views = [cv2.warpAffine(self.pictures[number], shift, size, borderValue=(128,)) for number in numbers]
        return np.array(views, np.float32)[:, None] / 64 - 2


def read_walks(path: Path, *, scale: float = 1.0, fps: float | None = None) -> list[Walks]:
    """A table, a folder of them, or a labelled data set. `scale` is its units of length in a metre."""
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    tables = [one for one in files if one.name.lower().removesuffix(".gz").endswith(_TABLES) and one.name[0] != "."]
    if tables and not any(one.name.lower() in ("points.csv", "annotations", "gt") for one in files):
        return [walks_of(one.name, read_rows(one) / [1, 1, scale, scale]) for one in tables]
    if scale == 1:
        raise InputError(f"{path}: no tables of id, t, x, y. For pictures, give their pixels in a metre as the scale")
    clips = read_dataset(path)
    if all(len(clip.frames) == 1 for clip in clips):  # frames without identities
        return [_filmed(path.name, [clip.frames[0] for clip in clips], scale, fps or FOLDER_FPS)]
    return [_filmed(clip.name, clip.frames, scale, fps or clip.fps or FOLDER_FPS) for clip in clips]


def walks_of(name: str, table: Floats) -> Walks:
    """From (N, 4) rows of id, t, x, y. Velocities are taken over the last second."""
    table = table[np.lexsort((table[:, 1], table[:, 0]))] - [0, table[:, 1].min(), 0, 0]
    box = np.array([table[:, 2:].min(axis=0), table[:, 2:].max(axis=0)])
    if np.ptp(box, axis=0).max() > WIDEST or table[:, 1].max() > LONGEST:
        raise InputError(f"{name}: spans over {WIDEST:g} m or a day; is it in metres and seconds? Else give its scale")
    _, firsts, person = np.unique(table[:, 0], return_index=True, return_inverse=True)
    clock = table[:, 1] + person * 2 * LONGEST  # one person after another
    steps = np.diff(table[:, 1])[np.diff(person) == 0]
    if not (steps > _PRECISION).any():
        raise InputError(f"{name}: nobody has rows at two times")
    before = np.maximum(clock - 1, clock[firsts][person])
    moved = table[:, 2:] - np.column_stack([np.interp(before, clock, axis) for axis in table[:, 2:].T])
    rows = np.column_stack(
        [table, moved / np.where(clock - before > 0.15, clock - before, np.nan)[:, None], clock - before]
    )
    period = round(float(np.median(steps[steps > _PRECISION])), 4)
    return Walks(name, np.asfortranarray(rows[np.argsort(rows[:, 1], kind="stable")]), period, box)


def _filmed(name: str, frames: Sequence[LabelledPicture], scale: float, fps: float) -> Walks:
    """Velocities come from optical flow, as in the paper."""
    numbers = [re.findall(r"\d+", frame.path.stem)[-1:] for frame in frames]
    if all(numbers) and len(set(np.diff([int(number) for (number,) in numbers]).tolist())) > 1:
        raise InputError(
            f"{name}: the labelled pictures are not evenly numbered; give an empty one a row without a point"
        )
    rows, pictures, earlier = [], [], None
    optical_flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    for index, frame in enumerate(frames):
        grey = cv2.cvtColor(frame.read(), cv2.COLOR_BGR2GRAY)
        size, shrink = np.array(grey.shape[::-1]), min(1.0, _FLOW_WIDTH / grey.shape[1])
        if size.max() / scale > WIDEST:
            raise InputError(f"{name}: spans over {WIDEST:g} m at {scale:g} pixels a metre")
        grey = cv2.resize(grey, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
        velocities = np.full_like(frame.heads, np.nan)
        if earlier is not None and earlier.shape == grey.shape:
            chests = shrink * (frame.heads + np.array([0, 0.3 * scale]))
            x, y = chests.astype(int).clip(0, np.array(grey.shape[::-1]) - 1).T
            velocities = -optical_flow.calc(grey, earlier, None)[y, x] * fps / shrink  # type: ignore[call-overload]
        times = np.full(len(frame.heads), index / fps)
        rows.append(
            np.column_stack(
                [np.arange(len(times)), times, frame.heads / scale, velocities / scale, np.ones(len(times))]
            )
        )
        detail = PICTURE_DETAIL / CELL / scale / shrink
        pictures.append(cv2.resize(grey, None, fx=detail, fy=detail, interpolation=cv2.INTER_AREA))
        earlier = grey
    if not len(table := np.vstack(rows)):
        raise InputError(f"{name}: shows nobody")
    return Walks(name, table, 1 / fps, np.array([[0, 0], size / scale]), pictures)


def like_our_tracks(walks: Walks, rng: np.random.Generator) -> Walks:
    """With 8 cm of noise, one sighting in ten missed, one in twenty false, and a new identity each 5 s or so."""
    table = walks.rows[np.lexsort((walks.rows[:, 1], walks.rows[:, 0])), :4]
    table[:, 0] = np.cumsum((np.diff(table[:, 0], prepend=np.nan) != 0) | (rng.random(len(table)) < walks.period / 5))
    false = table[rng.random(len(table)) < 0.05]
    false[:, 0], false[:, 2:] = -1 - np.arange(len(false)), false[:, 2:] + rng.normal(0, 0.4, (len(false), 2))
    table = np.vstack([table[(rng.random(len(table)) > 0.1) | (table[:, 1] == 0)], false])
    table[:, 2:] = (table[:, 2:] + rng.normal(0, 0.08, (len(table), 2))).clip(*walks.box)
    return Walks(walks.name, walks_of(walks.name, table).rows, walks.period, walks.box)
