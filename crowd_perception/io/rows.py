"""Writing that survives a kill or a full disk."""

import csv
import io
import math
from collections.abc import Iterable, Sequence
from pathlib import Path


def number(value: float, digits: int = 2) -> str:
    """Empty if it is unknown."""
    return "" if math.isnan(value) else f"{value:.{digits}f}"


def as_text(name: str) -> str:
    """So that a spreadsheet does not take it for a formula."""
    return f"'{name}" if name.startswith(("=", "+", "-", "@")) else name


def write_whole(path: Path, text: str) -> None:
    """The file is replaced, or left as it was."""
    partial = path.with_name(f"{path.name}.partial")
    try:
        partial.write_text(text, "utf-8")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


class RowFile:
    """It is made when its first row comes, and always ends with a whole row."""

    def __init__(self, path: Path, header: str = "") -> None:
        self._path, self._header = path, header and f"{header}\n"
        self._file: io.FileIO | None = None

    def add(self, rows: Iterable[Sequence[object]]) -> None:
        csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
        if text.tell():
            self.add_text(text.getvalue())

    def add_text(self, text: str) -> None:
        if self._file is None:
            self._file, text = io.FileIO(self._path, "w"), self._header + text
        end, data = self._file.tell(), text.encode()
        try:
            while data:
                data = data[self._file.write(data) :]
        except OSError:
            self._file.truncate(end)
            raise

    def close(self) -> None:
        if self._file:
            self._file.close()
