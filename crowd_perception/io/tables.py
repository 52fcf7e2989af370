"""Label files that hold a row of numbers a line."""

import csv
import gzip
import math
import re
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from crowd_perception.arrays import Floats
from crowd_perception.errors import InputError


def read_lines(path: Path) -> list[str]:
    try:
        data = gzip.decompress(path.read_bytes()) if path.suffix.lower() == ".gz" else path.read_bytes()
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from error
    return data.decode("utf-8-sig", "replace").splitlines()


def read_table(path: Path, *, columns: int, names: Sequence[str] = ()) -> Floats:
    """The first `columns` numbers of every row, as (rows, columns).

    Commas, semicolons, tabs or spaces separate them. Empty rows, and title or header rows above the
    first number, are passed over. If a header holds all the `names`, their columns are taken, in that order.
    """
    lines = read_lines(path)
    rows: list[list[float]] = []
    chosen = list(range(columns))
    for number, line in enumerate(lines, start=1):
        fields = _fields(line)
        if not any(fields) or (not rows and not re.fullmatch(r"[-+.\deE]+", fields[0])):
            header = [re.split(r"[^a-z]", text.lower().lstrip("# "))[0] for text in fields if text != "#"]
            header = ["t" if name == "time" else name for name in header]
            if names and set(names) <= set(header):
                chosen = [header.index(name) for name in names]
            elif len(set(names) & set(header)) > 1:
                raise InputError(f"{path}, line {number}: the header must name the columns {', '.join(names)}")
            continue
        try:
            row = [float(fields[column]) for column in chosen]
        except (ValueError, IndexError):
            row = []
        if len(row) < columns or not all(map(math.isfinite, row)):
            raise InputError(f"{path}, line {number}: expected {columns} numbers, found {line[:60]!r}")
        rows.append(row)
    if not rows and any(character.isdigit() for line in lines for character in line):
        raise InputError(f"{path}: no row starts with a number; save it as UTF-8 comma-separated text")
    return np.array(rows, float).reshape(-1, columns)


def _fields(line: str) -> list[str]:
    separator = next((mark for mark in ";\t," if mark in line), None)
    texts = line.split(separator)
    if separator and '"' in line:
        with suppress(csv.Error):
            texts = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [text.strip(' "').replace(",", ".") for text in texts]  # a comma that is left is a decimal mark
