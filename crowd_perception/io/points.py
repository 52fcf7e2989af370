"""Users' own labels: a table with the columns image, x, y and, for clips, id."""

import csv
import math
import os
from collections import defaultdict
from pathlib import Path

import numpy as np

from crowd_perception.errors import InputError
from crowd_perception.io.labels import Clip, LabelledPicture
from crowd_perception.io.pictures import in_order, size_of
from crowd_perception.io.tables import read_lines

_COLUMNS = {"image", "x", "y"}
_MOST_OUTSIDE = 0.1


def read_points(path: Path) -> list[Clip]:
    """Stills or, with an id column, a clip for each folder of pictures. Pictures with no row are left out."""
    header, rows = _table(path)
    people: dict[Path, list[tuple[float, float, str]]] = defaultdict(list)
    for number, row in rows:
        picture = path.parent / row.get("image", "").replace("\\", "/")
        if picture not in people and not os.path.isfile(picture):  # noqa: PTH113, as pathlib raises for a long name
            hint = "; save the table as UTF-8" * ("\ufffd" in picture.name)
            raise InputError(f"{path}, line {number}: no such picture: {row.get('image', '')[:120]!r}{hint}")
        x, y, name = (row.get(column, "") for column in ("x", "y", "id"))
        here = people[picture]  # a row without a point says that the picture shows nobody
        if x or y:
            if "id" in header and not name:
                raise InputError(f"{path}, line {number}: the id is missing")
            here.append((_number(x, path, number), _number(y, path, number), name))
    if not people:
        raise InputError(f"{path}: no rows under the header")

    points = [point for rows_here in people.values() for point in rows_here]
    if len(points) > 2 and max(max(x, y) for x, y, _ in points) <= 1:
        raise InputError(f"{path}: x and y must be in pixels, not in shares of the picture")
    if sum(_beyond(picture, here) for picture, here in people.items()) > 2 + _MOST_OUTSIDE * len(points):
        raise InputError(f"{path}: many points lie outside their pictures; were those resized after labelling?")
    numbers_rows = len({name for _, _, name in points}) == len(points)
    followed = "id" in header and not numbers_rows
    ids: dict[str, int] = {}
    clips: dict[Path, list[LabelledPicture]] = defaultdict(list)
    for picture in in_order(list(people)):
        heads, names = np.array([row[:2] for row in people[picture]]), [row[2] for row in people[picture]]
        if not followed:
            names = list(map(str, range(len(names))))
        elif len(set(names)) < len(names):
            raise InputError(f"{path}: two heads in {picture.name} have the same id")
        numbers = np.array([ids.setdefault(name, len(ids)) for name in names], int)
        labelled = LabelledPicture(picture, heads.reshape(-1, 2), numbers)
        clips[picture.parent if followed else picture].append(labelled)
    titles = [str(key).removeprefix(f"{path.parent}/") if key != path.parent else "clip" for key in clips]
    return [Clip(title, title, frames) for title, frames in zip(titles, clips.values(), strict=True)]


def _beyond(picture: Path, points: list[tuple[float, float, str]]) -> int:
    """How many lie outside it, whichever way up its EXIF tag turns it."""
    try:
        sides = size_of(picture.read_bytes(), str(picture))
    except OSError as error:
        raise InputError(f"{picture}: {error.strerror}") from error
    return min(sum(x > width or y > height for x, y, _ in points) for width, height in (sides, sides[::-1]))


def _table(path: Path) -> tuple[list[str], list[tuple[int, dict[str, str]]]]:
    """The header, below any title, and the rows that are not empty, each with its line number."""
    lines = read_lines(path)
    try:
        for start, line in enumerate(lines):
            for separator in ",;\t":
                header = [
                    name.strip().lower()
                    for name in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
                ]
                if set(header) >= _COLUMNS:
                    rows = list(
                        enumerate(csv.reader(lines[start + 1 :], delimiter=separator, skipinitialspace=True), start + 2)
                    )
                    return header, [(at, _named(row, header, path, at)) for at, row in rows if "".join(row).strip()]
    except csv.Error as error:
        raise InputError(f"{path}: not comma-separated text ({error})") from error
    raise InputError(f"{path}: no header row with the columns image, x and y; save it as UTF-8 text")


def _named(row: list[str], header: list[str], path: Path, line: int) -> dict[str, str]:
    if "".join(row[len(header) :]).strip():
        raise InputError(f"{path}, line {line}: more values than columns; quote names and numbers that hold commas")
    return dict(zip(header, map(str.strip, row), strict=False))


def _number(text: str, path: Path, line: int) -> float:
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError(f"{path}, line {line}: x and y must be numbers, not {text[:40]!r}")
    return value
