"""Scores as text."""

from collections.abc import Mapping
from typing import Any


def as_text(document: Mapping[str, Any]) -> str:
    """A table for each group of rows in `document`, and last a table of its own figures."""
    groups = [value for value in document.values() if isinstance(value, dict)]
    overall = {name: value for name, value in document.items() if not isinstance(value, dict)}
    return "\n\n".join(_table(rows) for rows in [*reversed(groups), *[{"all": overall}] * bool(overall)])


def _table(rows: Mapping[str, Mapping[str, float | None]]) -> str:
    widths = {name: max(len(name), 6) + 2 for name in next(iter(rows.values()))}
    indent = max(map(len, rows))
    lines = [" " * indent + "".join(name.rjust(width) for name, width in widths.items())]
    for label, row in rows.items():
        lines.append(label.ljust(indent) + "".join(_cell(row[name]).rjust(widths[name]) for name in widths))
    return "\n".join(lines)


def _cell(value: float | None) -> str:
    return "-" if value is None else str(round(value, 3 if abs(value) < 1 else 1))
