"""Early warnings: ground that is likely soon to pass a threshold."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from scipy import ndimage

from crowd_perception.arrays import Floats
from crowd_perception.forecast.result import Forecast
from crowd_perception.frame import SECOND
from crowd_perception.geometry.earth import Fix
from crowd_perception.safety.alerts import fix_of, zone_at
from crowd_perception.safety.onsets import LIKELY, chances, surroundings
from crowd_perception.safety.result import EarlyWarning, Level

_SAME_PLACE = 4.0  # m
_REMEMBERED = 10 * SECOND  # a warning that returns within this keeps its number
_BOLDNESS = 1.5  # a forecast is the middle of what may come, and a jam mostly grows faster


def _seconds_until(densities: Floats, horizons: Floats, threshold: Floats) -> Floats:
    """When (horizons, N) densities pass their (N,) thresholds; the last horizon if they do not."""
    over = densities >= threshold
    first, columns = over.argmax(axis=0).clip(1), np.arange(densities.shape[1])
    before, after = densities[first - 1, columns], densities[first, columns]
    share = ((threshold - before) / np.maximum(after - before, 1e-6)).clip(0, 1)
    seconds = horizons[first - 1] + share * np.diff(horizons)[first - 1]
    return np.asarray(np.where(over.any(axis=0), seconds, horizons[-1]))


class EarlyWarnings:
    def __init__(self, last_id: int) -> None:
        self.last_id = last_id
        self._known: dict[int, tuple[EarlyWarning, int]] = {}

    def update(
        self,
        forecast: Forecast,
        thresholds_at: Callable[[Floats], Floats],
        *,
        origin: Fix | None,
        zones: Mapping[str, Any],
    ) -> tuple[EarlyWarning, ...]:
        """One for each patch of such ground, about the gravest level in it."""
        rows, columns = np.nonzero(np.nan_to_num(forecast.persons[0], nan=-1) >= 0)
        busy = ndimage.maximum_filter(forecast.in_squares.max(axis=0), 5)[rows, columns] > 0.05
        rows, columns = rows[busy], columns[busy]
        places, around = (
            forecast.raster.places_of(np.column_stack([columns, rows])),
            surroundings(forecast, rows, columns),
        )
        thresholds = thresholds_at(places).T
        likelihoods = np.array([chances(around, one) for one in thresholds])
        levels = ((likelihoods >= LIKELY) * np.arange(1, 1 + len(Level))[:, None]).max(axis=0)
        marked = np.zeros(forecast.raster.shape, bool)
        marked[rows, columns] = levels > 0
        patches = ndimage.label(ndimage.maximum_filter(marked, 5))[0][rows, columns] * (levels > 0)

        self._known = {number: one for number, one in self._known.items() if forecast.stamp - one[1] < _REMEMBERED}
        warnings: dict[int, EarlyWarning] = {}
        for patch in np.unique(patches[patches > 0]):
            level = levels[patches == patch].max()
            cells = np.flatnonzero((patches == patch) & (levels == level))
            cell, limits = cells[likelihoods[level - 1, cells].argmax()], thresholds[level - 1, cells]
            foreseen = forecast.in_squares[:, rows[cells], columns[cells]]
            outlook = foreseen[0] + _BOLDNESS * (foreseen - foreseen[0])
            place = float(places[cell, 0]), float(places[cell, 1])
            number, raised = self._identify(place, forecast.stamp, taken=warnings)
            warnings[number] = EarlyWarning(
                id=number,
                level=Level(level),
                zone=zone_at(place, zones),
                density=float(np.maximum(outlook[1:], limits).max()),
                seconds=float(_seconds_until(outlook, np.array(forecast.horizons), limits).min()),
                area=len(cells) * forecast.raster.cell_size**2,
                place=place,
                fix=fix_of(place, origin),
                raised=raised,
            )
        self._known |= {number: (warning, forecast.stamp) for number, warning in warnings.items()}
        return tuple(warnings.values())

    def _identify(self, place: tuple[float, float], stamp: int, *, taken: Mapping[int, object]) -> tuple[int, int]:
        """The number of a recent warning near this place, and when that was raised; else new ones."""
        for known, _ in self._known.values():
            if known.id not in taken and np.hypot(*np.subtract(known.place, place)) < _SAME_PLACE:
                return known.id, known.raised
        self.last_id += 1
        return self.last_id, stamp
