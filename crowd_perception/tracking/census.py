"""What each track adds to the number of different people."""

import numpy as np

from crowd_perception.arrays import Floats, Mask
from crowd_perception.frame import SECOND
from crowd_perception.tracking.standing import never_walked
from crowd_perception.tracking.table import Table

_HIDDEN_WALKER, _HIDDEN_STANDER = 1.0, 0.3
_FAINT, _CLEAR = 0.65, 0.95
_MAKE_UP = (25, 70), (1.0, 0.5)  # by a person's height in px
_WALKER = (0.2, 0.7), (0.0, 1.0)  # what a track that has walked far is, by its density
_HALF_SURE = 3  # sightings
_RECOGNITION_TIME = 2 * SECOND


def persons_in(tracks: Table, confirm_sightings: int) -> Floats:
    """Each track's mean density, less while it is seen less than it could be."""
    chances = tracks["sightings"] + tracks["misses"] + tracks["unnoticed"] + tracks["missing"]
    # A walker who is missed is mostly hidden in another's peak, which holds their density meanwhile.
    shared = np.where(never_walked(tracks), _HIDDEN_STANDER, _HIDDEN_WALKER) * tracks["misses"]
    frames = np.maximum(tracks["sightings"] + shared, np.minimum(chances, confirm_sightings))
    persons = tracks["persons"] / frames
    # Somebody who stands and is faint stays faint, and loses density to the haze and to neighbours in every frame.
    made_up = np.interp(tracks["size"], *_MAKE_UP) * never_walked(tracks) * persons * (1 - persons).clip(0)
    # What walks far is no post or shadow, however faint: it is a whole person, or a scrap of somebody else's density.
    sureness = tracks["gone"] * (persons < 1) * tracks["sightings"] / (tracks["sightings"] + _HALF_SURE)
    return np.asarray(persons + made_up + sureness * (np.interp(persons, *_WALKER) - persons))


def uncounted(tracks: Table, persons: Floats, inherited: Floats) -> Floats:
    """How much of their `persons` no earlier track was counted for."""
    # On surveyed ground, somebody who stands and is barely seen was more often missed before than has just come.
    clear = np.where(tracks["surveyed"] & ~tracks["passing"], ((persons - _FAINT) / (_CLEAR - _FAINT)).clip(0, 1), 1)
    new = np.where(tracks["credit"] > 0, np.minimum(persons, 1) - 2 * tracks["credit"], persons)
    return np.asarray(clear * (new - inherited).clip(0))


def undecided(tracks: Table, stamp: int) -> Mask:
    """Young tracks that may yet turn out to be somebody who is remembered."""
    return np.asarray(tracks["awaited"] & (tracks["credit"] == 0) & (stamp - tracks["born"] < _RECOGNITION_TIME))
