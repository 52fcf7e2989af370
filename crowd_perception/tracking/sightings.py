"""What a matched frame adds to the tracker's table."""

from collections.abc import Iterable

import numpy as np

from crowd_perception.arrays import Floats, Ints
from crowd_perception.association.result import Association
from crowd_perception.geometry.homography import inside, transform
from crowd_perception.tracking import kalman
from crowd_perception.tracking.table import TRACK, Table

_LEAST_GAIN = 0.15  # of a new sighting, in a track's size and look
_YOUNG = 3  # sightings
_EDGE = 0.45  # of their height; who was nearer to the border than this may only just have come into view


def record(tracks: Table, frame: Association, rows: Ints, heads: Ints) -> None:
    """Note that these rows were seen as these heads, and the others not."""
    tracks["misses"][rows] += tracks["missing"][rows]
    tracks["missing"] += inside(kalman.predict(tracks, frame.stamp)[0], frame.size)
    tracks["reference_head"] = -1
    tracks["reference_head"][rows], tracks["missing"][rows] = heads, 0
    tracks["sightings"][rows] += 1
    tracks["persons"][rows] += frame.heads.persons[heads]
    young = rows[tracks["sightings"][rows] <= _YOUNG]
    tracks["first_velocity"][young] = tracks["velocity"][young]
    gains = np.maximum(1 / tracks["sightings"][rows], _LEAST_GAIN)
    tracks["size"][rows] += gains * (frame.heads.sizes[heads] - tracks["size"][rows])
    tracks["look"][rows] += gains[:, None] * (frame.heads.looks[heads] - tracks["look"][rows])


def new_tracks(tracks: Table, frame: Association, *, since: Iterable[Floats]) -> Table:
    """Rows for the heads that no track has. `since` is the camera's motion from each recent matched frame."""
    heads, found = np.setdiff1d(np.arange(len(frame.heads)), tracks["reference_head"]), frame.heads
    new = np.zeros(len(heads), TRACK)
    new["head"] = new["position"] = new["origin"] = new["rest"] = new["rest_pixel"] = found.positions[heads]
    new["born"] = new["seen"] = new["rest_since"] = frame.stamp
    new["size"], new["look"], new["persons"] = found.sizes[heads], found.looks[heads], found.persons[heads]
    new["reference_head"], new["sightings"] = heads, 1
    kalman.start(new, tracks[(tracks["seen"] == frame.stamp) & (tracks["sightings"] >= _YOUNG)])
    for motion in since:
        new["unnoticed"] += inside(
            transform(np.linalg.inv(motion), new["head"]), frame.size, _EDGE * new["size"][:, None]
        )
    return new
