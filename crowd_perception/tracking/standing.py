"""Who stands still, as seen from a camera that does not."""

import numpy as np

from crowd_perception.arrays import Mask
from crowd_perception.frame import SECOND
from crowd_perception.tracking.table import Table

_SHUFFLE = 0.3  # of a person's height
_PASSING = 1.2  # the same
_BRISK = 0.5  # the same, a second
_MOST_PARALLAX = 0.2  # a head moves further than the ground under it by its height over the camera's: 10 m or more
_DRIFT = 0.05  # of the way that the ground has moved through the picture
_SETTLING = 3 * SECOND


def note_walking(tracks: Table, stamp: int, *, slack: float) -> None:
    """Start the rest anew of tracks that have left their spot. `slack` is the error of the camera's motion, px."""
    travel, walk = tracks["rest"] - tracks["rest_pixel"], tracks["position"] - tracks["rest"]
    parallax = ((walk * travel).sum(axis=1) / (np.square(travel).sum(axis=1) + 1e-9)).clip(0, _MOST_PARALLAX)
    allowed = _SHUFFLE * tracks["size"] + slack + _DRIFT * np.linalg.norm(travel, axis=1)
    left = np.linalg.norm(walk - parallax[:, None] * travel, axis=1) > allowed
    tracks["rest"][left] = tracks["rest_pixel"][left] = tracks["position"][left]
    tracks["rest_since"][left] = stamp
    gone = np.linalg.norm(tracks["position"] - tracks["origin"], axis=1) > _PASSING * tracks["size"] + 2 * slack
    brisk = np.linalg.norm(tracks["velocity"], axis=1) > _BRISK * tracks["size"] + slack
    tracks["gone"] |= left & gone
    tracks["passing"] = tracks["gone"] | brisk


def never_walked(tracks: Table) -> Mask:
    return np.asarray(tracks["rest_since"] == tracks["born"])


def standing(tracks: Table) -> Mask:
    return np.asarray(never_walked(tracks) | (tracks["seen"] - tracks["rest_since"] >= _SETTLING))
