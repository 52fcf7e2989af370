"""How likely a 2 × 2 m square is to pass a threshold soon, and to stay over it.

The forecast in the square alone cannot tell the rim of a jam that grows from a knot of walkers that will melt away.
So a small network reads the forecast around the square too. `tools/fit_onsets.py` trains it.
"""

from functools import cache

import numpy as np
from safetensors.numpy import load_file

from crowd_perception.arrays import Floats, Ints
from crowd_perception.forecast.result import Forecast
from crowd_perception.weights import SHIPPED_ONSETS

LIKELY = 0.66  # the chance from which a warning is given
HORIZONS = 0.0, 2.0, 5.0, 10.0  # s
THRESHOLDS = 1.5, 5.0  # persons/m²; the range that the network knows
_RING = np.array([(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1) if down or right])
_RADII = 2, 4  # cells
_LEAST_RISE = 0.11  # of the threshold; the rim of a crowd that stands still is always near one
_NEAR = 0.85  # of the threshold; hardly an onset comes where nothing within the first ring reaches it
_PLAIN = 1.5  # of the threshold; a square that is forecast to be so dense needs no second opinion


def surroundings(forecast: Forecast, rows: Ints, columns: Ints) -> Floats:
    """(N, 7, HORIZONS) persons/m² in the squares at these cells, then the most, mean and least in each ring."""
    shares = np.array([np.interp(HORIZONS, forecast.horizons, one) for one in np.eye(len(forecast.horizons))])
    margin = max(_RADII)
    maps = np.pad(forecast.in_squares.transpose(1, 2, 0) @ shares, ((margin, margin), (margin, margin), (0, 0))).clip(0)
    parts = [maps[rows + margin, columns + margin]]
    for radius in _RADII:
        down, right = (margin + radius * _RING).T[:, :, None]
        ring = maps[rows + down, columns + right]
        parts += [ring.max(axis=0), ring.mean(axis=0), ring.min(axis=0)]
    return np.stack(parts, axis=1).astype(np.float32)


def in_question(around: Floats, thresholds: Floats) -> Ints:
    """Those of N squares that are under their (N,) thresholds now, rising, and not far from a density near them."""
    now, rising = around[:, 0, 0], around[:, 0].max(axis=1) - around[:, 0, 0] > _LEAST_RISE * thresholds
    return np.flatnonzero((now < thresholds) & rising & (around[:, :2].max(axis=(1, 2)) > _NEAR * thresholds))


def inputs_of(around: Floats, thresholds: Floats) -> Floats:
    relative = around.reshape(-1, around.shape[1] * around.shape[2]) / thresholds[:, None]
    return np.column_stack([relative.clip(0, 3), np.log(thresholds.clip(*THRESHOLDS) / 3)]).astype(np.float32)


def chances(around: Floats, thresholds: Floats) -> Floats:
    """For each of N squares, that 3 s over its threshold begin within 15 s; 0 if it is over already."""
    asked, found = in_question(around, thresholds), np.zeros(len(around))
    x, weights = inputs_of(around[asked], thresholds[asked]), _weights()
    for layer in (0, 2, 4):
        x = (x.clip(0) if layer else x) @ weights[f"onsets.{layer}.weight"].T + weights[f"onsets.{layer}.bias"]
    plain = around[asked, 0].max(axis=1) >= _PLAIN * thresholds[asked]
    found[asked] = np.where(plain, 1, (1 + np.tanh(x[:, 0] / 2)) / 2)
    return found


@cache
def _weights() -> dict[str, Floats]:
    return dict(load_file(SHIPPED_ONSETS))
