"""Labelled data sets, read in the layouts in which they are published."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from scipy.io import loadmat
from scipy.io.matlab import MatReadError

from crowd_perception.arrays import GREY, Floats, Ints, Picture
from crowd_perception.errors import InputError
from crowd_perception.io.pictures import list_pictures, read_picture
from crowd_perception.io.tables import read_table

VISDRONE_UNLABELLED, VISDRONE_PEOPLE = 0, (1, 2)


@dataclass(frozen=True)
class LabelledPicture:
    path: Path
    heads: Floats
    """(N, 2) pixels."""
    ids: Ints
    """(N,) identities, which hold within one clip."""
    unlabelled: Ints = field(default_factory=lambda: np.empty((0, 4), int))
    """(R, 4) boxes x, y, width, height in which people were not labelled."""

    def read(self) -> Picture:
        """The picture, with its unlabelled regions painted grey."""
        picture = read_picture(self.path)
        for x, y, width, height in self.unlabelled.clip(0):
            picture[y : y + height, x : x + width] = GREY
        return picture


@dataclass(frozen=True)
class Clip:
    """Consecutive frames, or one still."""

    name: str
    scene: str
    """Clips of one scene look alike, so they must stay on one side of a training and validation split."""
    frames: list[LabelledPicture]


def read_dataset(path: Path) -> list[Clip]:
    """Read a data set's folder, or a MovingDroneCrowd split file such as `test.txt`."""
    if path.is_file():
        return _read_moving_drone_crowd(path.parent, split=path)
    if not path.is_dir():
        raise InputError(f"{path}: no such data set")
    layouts: dict[str, Callable[[Path], list[Clip]]] = {
        "frames": _read_moving_drone_crowd,
        "ground[-_]truth": _read_shanghaitech,
        "annotations": _read_visdrone,
        "gt/gt.txt": lambda folder: [_read_motchallenge(folder)],
        "*/gt/gt.txt": lambda folder: [_read_motchallenge(gt.parent) for gt in sorted(folder.glob("*/gt"))],
    }
    for marker, read in layouts.items():
        if any(path.glob(marker)):
            return read(path)
    raise InputError(f"{path}: not a MovingDroneCrowd, ShanghaiTech, VisDrone or MOTChallenge folder")


def heads_of_boxes(boxes: Floats) -> Floats:
    """Head points (N, 2) of body boxes (N, 4) given as x, y, width, height."""
    x, y, width, height = boxes.T
    below_top = np.maximum(0.1 * height, np.minimum(0.35 * width, 0.5 * height))
    return np.column_stack([x + width / 2, y + below_top])


def _still(path: Path, scene: str, heads: Floats, **unlabelled: Ints) -> Clip:
    return Clip(path.stem, scene, [LabelledPicture(path, heads, np.arange(len(heads)), **unlabelled)])


def _read_shanghaitech(folder: Path) -> list[Clip]:
    labels, clips = next(folder.glob("ground[-_]truth")), []
    for path in list_pictures(folder / "images"):
        mat = labels / f"GT_{path.stem}.mat"
        try:
            heads = loadmat(str(mat))["image_info"][0, 0][0, 0][0]
        except (OSError, ValueError, LookupError, MatReadError) as error:
            raise InputError(f"{mat}: no ShanghaiTech head points could be read ({error})") from error
        clips.append(_still(path, path.stem, heads.astype(float).reshape(-1, 2)))
    return clips


def _read_visdrone(folder: Path) -> list[Clip]:
    clips = []
    for path in list_pictures(folder / "images"):
        rows = read_table(folder / "annotations" / f"{path.stem}.txt", columns=6)
        heads = heads_of_boxes(rows[np.isin(rows[:, 5], VISDRONE_PEOPLE), :4])
        unlabelled = rows[rows[:, 5] == VISDRONE_UNLABELLED, :4].astype(int)
        clips.append(_still(path, path.stem.partition("_")[0], heads, unlabelled=unlabelled))
    return clips


def _frames(folder: Path, numbers: Floats, ids: Floats, heads: Floats) -> list[LabelledPicture]:
    """Deal label rows out to the pictures of a folder by their frame `numbers`, which start at 0."""
    paths = list_pictures(folder)
    if len(numbers) and not 0 <= numbers.min() <= numbers.max() < len(paths):
        raise InputError(f"{folder}: its labels name frames outside its {len(paths)} pictures")
    order = np.argsort(numbers, kind="stable")
    rows = np.split(order, np.searchsorted(numbers[order], np.arange(1, len(paths))))
    return [LabelledPicture(path, heads[here], ids[here].astype(int)) for path, here in zip(paths, rows, strict=True)]


def _read_motchallenge(folder: Path) -> Clip:
    rows = read_table(folder / "gt" / "gt.txt", columns=7)
    rows = rows[rows[:, 6] != 0]  # 0 marks a row that is not to be scored
    frames = _frames(folder / "img1", rows[:, 0] - 1, rows[:, 1], heads_of_boxes(rows[:, 2:6]))
    return Clip(folder.name, folder.name, frames)


def _read_moving_drone_crowd(root: Path, split: Path | None = None) -> list[Clip]:
    labels = root / "annotations"
    names = [path.relative_to(labels).with_suffix("").as_posix() for path in sorted(labels.glob("*/*.csv"))]
    if split:
        listed = split.read_text("utf-8-sig", "replace").split()
        known = {*names, *(name.partition("/")[0] for name in names)}
        if unknown := [entry for entry in listed if entry not in known]:
            raise InputError(f"{split}: lists {unknown[0][:60]!r}, which has no labels in {labels}")
        names = [name for name in names if name in listed or name.partition("/")[0] in listed]
    if not names:
        raise InputError(f"{split or labels}: no labelled clips")
    clips = []
    for name in names:
        rows = read_table(labels / f"{name}.csv", columns=6)
        frames = _frames(root / "frames" / name, rows[:, 0], rows[:, 1], rows[:, 2:4] + rows[:, 4:6] / 2)
        clips.append(Clip(name, name.partition("/")[0], frames))
    return clips
