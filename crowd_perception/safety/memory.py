"""What the safety stage keeps through a restart."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import BaseModel

from crowd_perception.arrays import Floats
from crowd_perception.safety.hot_cells import CELL
from crowd_perception.safety.result import Alert, LineState


class Remembered(BaseModel):
    cells: list[tuple[int, int, int, int]]
    """The hot ones: number east and north, level and alert."""
    alerts: Sequence[Alert]
    lines: Sequence[LineState]
    epoch: int | None
    ids: tuple[int, int]
    """Of the last alert, and the last early warning."""

    @classmethod
    def of(cls, cells: Floats, **rest: Any) -> "Remembered":
        hot = cells[cells["level"] > 0]
        return cls(cells=np.column_stack([hot["number"], hot["level"], hot["alert"]]).tolist(), **rest)

    def hot_cells(self) -> Floats:
        cells, rows = np.zeros(len(self.cells), CELL), np.reshape(self.cells, (-1, 4))
        cells["number"], cells["level"], cells["alert"], cells["unseen"] = rows[:, :2], rows[:, 2], rows[:, 3], 1
        return cells
