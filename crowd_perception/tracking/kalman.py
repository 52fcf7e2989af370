"""Where a track is going: a constant-velocity Kalman filter whose noise scales with the person's size."""

import numpy as np

from crowd_perception.arrays import Floats
from crowd_perception.frame import SECOND
from crowd_perception.geometry.homography import transform
from crowd_perception.tracking.assignment import nearest_points
from crowd_perception.tracking.table import Table

# Lengths are in the person's heights.
_HEAD_ERROR, _PIXEL_ERROR = 0.03, 1.5
_SWAY, _SWERVE = 0.1, 0.35  # change of velocity in a second: anybody's, and as a share of their speed
_FIRST_SPEED = 0.6  # a second
_NEIGHBOURS = 5


def follow_camera(tracks: Table, motion: Floats) -> None:
    """Move the tracks into the pixels of the next frame."""
    ahead = transform(motion, tracks["position"] + tracks["velocity"])
    for field in ("position", "origin", "rest"):
        tracks[field] = transform(motion, tracks[field])
    tracks["velocity"] = ahead - tracks["position"]


def predict(tracks: Table, stamp: int) -> tuple[Floats, Floats]:
    """The (N, 2) positions and (N, 3) spreads at `stamp`."""
    time = (stamp - tracks["seen"]) / SECOND
    noise = (_SWAY * tracks["size"]) ** 2 + _SWERVE**2 * np.square(tracks["velocity"]).sum(axis=1)
    position, both, velocity = tracks["spread"].T
    spread = (
        position + 2 * time * both + time**2 * velocity + noise * time**3 / 3,
        both + time * velocity + noise * time**2 / 2,
        velocity + noise * time,
    )
    return tracks["position"] + tracks["velocity"] * time[:, None], np.column_stack(spread)


def head_variance(sizes: Floats) -> Floats:
    return np.asarray((_HEAD_ERROR * sizes) ** 2 + _PIXEL_ERROR**2)


def correct(tracks: Table, heads: Floats, stamp: int) -> None:
    """Take in that each track was seen at its row of `heads`."""
    predicted, spread = predict(tracks, stamp)
    gains = spread[:, :2] / (spread[:, 0] + head_variance(tracks["size"]))[:, None]
    tracks["position"] = predicted + gains[:, :1] * (heads - predicted)
    tracks["velocity"] += gains[:, 1:] * (heads - predicted)
    tracks["spread"] = spread - gains[:, [0, 0, 1]] * spread[:, [0, 1, 1]]
    tracks["head"], tracks["seen"] = heads, stamp


def start(new: Table, neighbours: Table) -> None:
    """Expect new tracks to move as the established tracks nearest to them do."""
    variance = (_FIRST_SPEED * new["size"]) ** 2
    if len(neighbours) >= _NEIGHBOURS:
        velocities = neighbours["velocity"][nearest_points(new["position"], neighbours["position"], _NEIGHBOURS)[1]]
        agreement = variance / (variance + 4 * velocities.var(axis=1).sum(axis=1))
        new["velocity"] = agreement[:, None] * velocities.mean(axis=1)
        variance *= 1 - 0.8 * agreement
    new["spread"][:, 0], new["spread"][:, 2] = head_variance(new["size"]), variance
