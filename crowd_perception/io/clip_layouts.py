"""Data sets of clips with identities, as they are published."""

import re
from pathlib import Path

import numpy as np

from crowd_perception.arrays import Floats
from crowd_perception.errors import InputError
from crowd_perception.io.labels import Clip, LabelledPicture, centres_of_boxes, heads_of_boxes, sizes_of_boxes
from crowd_perception.io.pictures import list_pictures
from crowd_perception.io.tables import read_lines, read_table

_TALLEST_HEAD = 1.25  # height ÷ width; a sequence whose boxes are mostly taller shows bodies
_CROHD, _CROHD_NOT_PEOPLE = "HT21", (2, 3)  # its classes for likenesses such as statues, and for regions to ignore


def read_motchallenge(labels: Path) -> Clip:
    folder = labels.parents[1]
    info = read_lines(folder / "seqinfo.ini") if (folder / "seqinfo.ini").exists() else []
    rate = re.search(r"frameRate\s*=\s*([1-9]\d*\.?\d*)", "\n".join(info), re.IGNORECASE)
    frames = motchallenge_frames(labels, list_pictures(folder / "img1"))
    return Clip(folder.name, folder.name, frames, float(rate[1]) if rate else None)


def motchallenge_frames(labels: Path, pictures: list[Path]) -> list[LabelledPicture]:
    """From rows with body boxes or, as in CroHD, head boxes."""
    crohd = labels.resolve().parent.parent.name.startswith(_CROHD)
    rows = read_table(labels, columns=7 + crohd)
    rows = rows[(rows[:, 6] != 0) & ~(crohd & np.isin(rows[:, -1], _CROHD_NOT_PEOPLE))]  # 0 marks a row not to score
    boxes = rows[:, 2:6]
    bodies = not crohd and 2 * np.count_nonzero(boxes[:, 3] > _TALLEST_HEAD * boxes[:, 2]) > len(boxes)
    heads, sizes = (heads_of_boxes(boxes), sizes_of_boxes(boxes)) if bodies else (centres_of_boxes(boxes), None)
    return _frames(labels, pictures, rows[:, 0] - 1, rows[:, 1], heads, sizes)


def read_moving_drone_crowd(frames: Path, split: Path | None) -> list[Clip]:
    labels, clips = frames.parent / "annotations", []
    for name in _chosen(labels, "*/*.csv", split):
        rows = read_table(labels / f"{name}.csv", columns=6)
        pictures = _frames(
            frames / name, list_pictures(frames / name), rows[:, 0], rows[:, 1], centres_of_boxes(rows[:, 2:])
        )
        clips.append(Clip(name, name.partition("/")[0], pictures))
    return clips


def read_vscrowd(videos: Path, split: Path | None) -> list[Clip]:
    labels, clips = videos.parent / "annotations", []
    for name in _chosen(labels, "*.txt", split):
        people = _vscrowd_people(labels / f"{name}.txt")
        # Frames without a line were not labelled.
        paths = [path for path in list_pictures(videos / name) if path.stem.lstrip("0") in people]
        if len(paths) < len(people) or not paths:
            raise InputError(f"{videos / name}: its pictures are not the frames that its labels name")
        found = [people[path.stem.lstrip("0")] for path in paths]
        frames = [
            LabelledPicture(path, rows[:, 1:], rows[:, 0].astype(int)) for path, rows in zip(paths, found, strict=True)
        ]
        clips.append(Clip(name, name, frames))
    return clips


def _vscrowd_people(path: Path) -> dict[str, Floats]:
    """Each frame's (N, 3) identity, x and y, by its number.

    A line is `FRAME (id x1 y1 x2 y2 x y)…`, or in the SenseCrowd release `PICTURE w h (x1 y1 x2 y2 x y id)…`.
    """
    people = {}
    for number, fields in enumerate(map(str.split, read_lines(path)), start=1):
        if fields:
            frame = Path(fields[0])
            first, columns = (3, [6, 4, 5]) if frame.suffix else (1, [0, 5, 6])
            try:
                rows = np.asarray_chkfinite(fields[first:], float).reshape(-1, 7)
            except ValueError as error:
                raise InputError(f"{path}, line {number}: expected seven numbers for each head") from error
            people[frame.stem.lstrip("0")] = rows[:, columns]
    return people


def _chosen(labels: Path, pattern: str, split: Path | None) -> list[str]:
    """The names of the label files, or of those that `split` lists by name or by scene."""
    names = [path.relative_to(labels).with_suffix("").as_posix() for path in sorted(labels.glob(pattern))]
    if split:
        listed = [fields[0] for fields in map(str.split, read_lines(split)) if fields]
        known = {*names, *(name.partition("/")[0] for name in names)}
        if unknown := [entry for entry in listed if entry not in known]:
            raise InputError(f"{split}: lists {unknown[0][:60]!r}, which has no labels in {labels}")
        names = [name for name in names if name in listed or name.partition("/")[0] in listed]
    if not names:
        raise InputError(f"{split or labels}: no labelled clips")
    return names


def _frames(
    source: Path, paths: list[Path], numbers: Floats, ids: Floats, heads: Floats, sizes: Floats | None = None
) -> list[LabelledPicture]:
    """Deal label rows out to pictures by their frame `numbers`, which start at 0."""
    strays = [path.name for path in paths if not path.stem.isdigit()]
    if 0 < len(strays) < len(paths):
        raise InputError(f"{source}: {strays[0]} is not named by a number, as the other frames are")
    if len(numbers) and not 0 <= numbers.min() <= numbers.max() < len(paths):
        raise InputError(f"{source}: the labels name frames outside the {len(paths)} pictures")
    order = np.argsort(numbers, kind="stable")
    rows = np.split(order, np.searchsorted(numbers[order], np.arange(1, len(paths))))
    return [
        LabelledPicture(path, heads[here], ids[here].astype(int), None if sizes is None else sizes[here])
        for path, here in zip(paths, rows, strict=True)
    ]
