"""The maps that the forecaster reads, drawn from the last moments of a crowd."""

from collections.abc import Sequence

import cv2
import numpy as np

from crowd_perception.arrays import Floats
from crowd_perception.frame import SECOND
from crowd_perception.geometry.raster import Raster
from crowd_perception.tracking.walkers import Walkers

CELL, SIGMA = 0.5, 0.5  # m
MULTIPLE = 8  # cells
MEMORY = 24  # moments, about a second apart
PAST_MAPS, PRIOR_MAPS = 4, 15
BLENDED = 6  # the first priors, which are forecasts in their own right
PICTURE_DETAIL = 4  # pixels a cell
_STEP = 0.5  # s
_SETTLING = 2.0  # s in which people fall in with a stream
_TRODDEN = 0.03  # persons/m² on average, from which a place has a usual velocity
_FADING = 0.93  # a moment


def density_of(walkers: Walkers, raster: Raster) -> Floats:
    return raster.spread(walkers.places, walkers.persons, SIGMA)


def past_maps(history: Sequence[Walkers], raster: Raster, frames: int) -> Floats:
    """(frames, PAST_MAPS, rows, columns) density, its flow along x and y, and what was in view. The oldest is first."""
    maps = np.zeros((frames, PAST_MAPS, *raster.shape), np.float32)
    for layers, walkers in zip(maps[::-1], reversed(history), strict=False):
        layers[:3] = raster.spread(walkers.places, _with_flows(walkers.persons, walkers.velocities), SIGMA)
        layers[3] = raster.covered(walkers.outline)
    return maps


def prior_maps(history: Sequence[Walkers], raster: Raster, horizons: Sequence[float]) -> Floats:
    """(horizons, PRIOR_MAPS, rows, columns) simple forecasts, and how they have fared. `horizons` rise.

    The first is the present density, warped by the flow. Its error in the past shows where people enter and queue.
    """
    now, sizes = history[-1], [len(one.persons) for one in history]
    ages = np.array([(now.stamp - one.stamp) / SECOND for one in history])
    places, velocities, persons = (
        np.concatenate([getattr(one, name) for one in history]) for name in ("places", "velocities", "persons")
    )
    moment, fading = np.repeat(np.arange(len(history)), sizes), _FADING ** np.arange(len(history))[::-1]
    seen, present = np.array([raster.covered(one.outline) for one in history]), moment == len(history) - 1
    ever_seen = seen.max(axis=0).clip(1e-3)

    def mean(at: Floats, values: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """Over the moments, as far as each place was in view; and that share."""
        weights = weights / max(weights.sum(), 1e-6)
        share = np.einsum("m,mrc->rc", weights.astype(np.float32), seen)
        return raster.spread(at, values * weights[moment], SIGMA) / np.where(share > 0.05, share / ever_seen, 1), share

    usual, share = mean(
        places, np.vstack([_with_flows(persons, velocities), persons * np.hypot(*velocities.T)]), fading
    )
    density, maps = density_of(now, raster), []
    for horizon, (ends, speeds) in zip(horizons, _steered(places, velocities, usual, raster, horizons), strict=True):
        warped = raster.spread(ends[present], _with_flows(now.persons, speeds[present]), SIGMA)
        due, since = ages >= horizon - 0.3, ages <= ages[0] - horizon + 0.3
        expected, checked = mean(ends, persons, fading * due)
        error = (mean(places, persons, fading * since)[0] - expected) * due.any()
        blurred = raster.spread(ends[present], now.persons, SIGMA + 0.12 * horizon)
        straight = raster.spread(now.places + horizon * now.velocities, now.persons, SIGMA)
        flat = [np.full(raster.shape, value) for value in (np.log(horizon) - 1.5, min(due.sum() / 10, 1))]
        priors = warped[0], blurred, straight, density, usual[0], warped[0] + error
        maps.append([*priors, *warped[1:], *usual[1:3], share, checked, seen[-1], *flat])
    return np.array(maps, np.float32)


def _with_flows(persons: Floats, velocities: Floats) -> Floats:
    return np.vstack([persons, persons * velocities.T])


def _steered(
    places: Floats, velocities: Floats, usual: Floats, raster: Raster, horizons: Sequence[float]
) -> list[tuple[Floats, Floats]]:
    """Places and velocities at each horizon, of people who turn and slow down where those before them did."""
    along_x, along_y, speed = usual[1:] / (usual[0] + 1e-4)
    trodden = usual[0] / (usual[0] + _TRODDEN)
    streaming = trodden * (np.hypot(along_x, along_y) / (speed + 0.05)) ** 4
    field, count = np.dstack([along_x, along_y, streaming, trodden]).astype(np.float32), len(places)
    # As rows of x and of y, in cells, and folded, as cv2.remap takes no long rows.
    at, moving = np.zeros((2, 2, count // 256 + 1, 256), np.float32)
    at.reshape(2, -1)[:, :count], moving.reshape(2, -1)[:, :count] = raster.cells_of(places).T, velocities.T

    def field_here() -> Floats:
        return np.array(cv2.split(cv2.remap(field, at[0], at[1], cv2.INTER_LINEAR)))

    found, time, here = [], 0.0, field_here()
    for horizon in horizons:
        while (step := float(min(_STEP, horizon - time))) > 1e-6:
            at += step / raster.cell_size * moving
            before, here, time = here, field_here(), time + step
            moving += before[2] * here[3] * (here[:2] - before[:2])
            moving += step / _SETTLING * here[2] * (here[:2] - moving)
        found.append((raster.places_of(at.reshape(2, -1)[:, :count].T), moving.reshape(2, -1)[:, :count].T.copy()))
    return found
