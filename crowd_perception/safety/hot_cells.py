"""The cells of the ground that are too dense, or are about to count as such.

A cell's clocks run only while it is in view, and it is let go only when it is seen to have thinned out.
"""

import numpy as np
from scipy import ndimage

from crowd_perception.arrays import Floats, Ints
from crowd_perception.safety.view import ALERT_SQUARE, View
from crowd_perception.settings import SafetySettings

CELL = np.dtype(
    [
        ("number", int, 2),  # east and north
        ("level", int),  # 0 until its density has lasted
        ("above", float, 3),  # seconds over each threshold
        ("below", float),  # seconds well under that of its level
        ("density", float),
        ("in_view", bool),
        ("alert", int),
    ]
)


class HotCells:
    def __init__(self, settings: SafetySettings) -> None:
        self._settings, self.cells = settings, np.zeros(0, CELL)

    def lose_sight(self) -> None:
        self.cells = self.cells[self.cells["level"] > 0]
        self.cells["in_view"] = False

    def update(self, view: View, thresholds: Floats, *, elapsed: float, trusted: bool, last_alert: int) -> None:
        """`thresholds` are (rows, columns, 3). A density that is not `trusted` may be too low, so it can only raise."""
        density, settings = view.in_squares, self._settings
        spot = self.cells["number"] - view.corner
        inside = ((spot >= 0) & (spot < density.shape[::-1])).all(axis=1)
        self.cells["in_view"] = False
        fresh = density >= thresholds[..., 0]
        fresh[spot[inside, 1], spot[inside, 0]] = False
        new = np.zeros(np.count_nonzero(fresh), CELL)
        new["number"], new["above"] = np.argwhere(fresh)[:, ::-1] + view.corner, -elapsed

        cells = np.concatenate([self.cells[inside], new])
        at = tuple((cells["number"] - view.corner).T[::-1])
        now, limits = density[at][:, None], thresholds[at]
        thin = now < settings.release * limits
        cells["in_view"] = ~np.isnan(now[:, 0]) & (trusted | ~thin[np.arange(len(cells)), (cells["level"] - 1).clip(0)])
        cells["density"] = np.where(cells["in_view"], now[:, 0], cells["density"])
        cells["above"] = np.where(thin, 0, cells["above"] + elapsed * (now >= limits)).clip(0)
        lasting = ((cells["above"] >= settings.sustain) & (now >= limits)).sum(axis=1)
        cells["level"] = np.maximum(cells["level"], lasting)

        holds = (~thin).sum(axis=1)
        cells["below"] = (cells["below"] + elapsed * cells["in_view"]) * (holds < cells["level"])
        cells["level"] = np.where(
            (cells["below"] >= settings.clear_after) & cells["in_view"],
            np.minimum(holds, cells["level"]),
            cells["level"],
        )
        cells = cells[(cells["level"] > 0) | (cells["in_view"] & (holds > 0))]
        cells["alert"] = _alerts_of(cells, view, last_alert)
        self.cells = np.concatenate([self.cells[~inside & (self.cells["level"] > 0)], cells])


def _alerts_of(cells: Floats, view: View, last_alert: int) -> Ints:
    """A cell that has just become hot joins the oldest alert that it is near, or else begins a new one."""
    hot, alerts = cells["level"] > 0, cells["alert"] * (cells["level"] > 0)
    if (orphans := hot & (alerts == 0)).any():
        at, raster = tuple((cells["number"] - view.corner).T[::-1]), np.zeros(view.seen.shape, bool)
        raster[at] = hot
        patches, count = ndimage.label(ndimage.maximum_filter(raster, 2 * round(ALERT_SQUARE / view.cell_size) + 1))
        oldest = np.full(count + 1, last_alert + 1)
        np.minimum.at(oldest, patches[at][alerts > 0], alerts[alerts > 0])
        unclaimed = np.flatnonzero(oldest[1:] > last_alert) + 1
        oldest[unclaimed] += np.arange(len(unclaimed))
        alerts[orphans] = oldest[patches[at][orphans]]
    return np.asarray(alerts)
