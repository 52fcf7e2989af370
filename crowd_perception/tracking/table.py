"""The tracker's table: a row a track. Lengths are in the pixels of the latest frame."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from crowd_perception.arrays import Floats
from crowd_perception.density.grid import LOOK_SIZE

Table: TypeAlias = NDArray[Any]

USUAL_LIKENESS = 0.6  # the cosine of two looks that speaks neither for one person nor for two

TRACK = np.dtype(
    [
        ("key", int),  # never shown, and never changed
        ("id", int),  # 0 until the track is first reported
        ("born", int),  # stamp
        ("seen", int),  # stamp
        ("head", float, 2),  # where it was last seen
        ("position", float, 2),  # the same, filtered
        ("velocity", float, 2),
        ("spread", float, 3),  # variance of the position, its covariance with the velocity, and the velocity's variance
        ("size", float),
        ("look", np.float32, LOOK_SIZE),  # a running mean
        ("reference_head", int),  # its head in the last matched frame, or -1
        # These count matched frames.
        ("sightings", int),
        ("persons", float),  # summed over the sightings
        ("misses", int),  # in view but not seen, before its last sighting
        ("missing", int),  # the same since its last sighting
        ("unnoticed", int),  # in which its ground was in view, shortly before it was born
        # These tell a broken track from a new person.
        ("origin", float, 2),  # where it was born
        ("first_velocity", float, 2),
        ("inherited", float),  # the persons of the ended track whose place it took
        # These serve the ground memory.
        ("rest", float, 2),  # the ground on which it last stood
        ("rest_pixel", float, 2),  # where in the picture that was
        ("rest_since", int),  # stamp; that of its birth if it has never walked
        ("gone", bool),  # it has walked well away from where it was found
        ("passing", bool),  # that, or it is walking now
        ("place", np.uint64),
        ("place_position", float, 2),  # where it was last seen, in that place's pixels
        ("surveyed", bool),  # born on ground that an earlier pass saw
        ("awaited", bool),  # near somebody who is remembered there
        ("credit_place", np.uint64),  # where the remembered person whom it turned out to be is kept
        ("credit", float),  # what that person was counted as; 0 if there is none
    ]
)


def confidences(tracks: Table) -> Floats:
    """The density that each track holds on average, up to 1."""
    return np.asarray(np.minimum(tracks["persons"] / tracks["sightings"], 1))


def likeness(looks: Floats, others: Floats) -> Floats:
    """By how much the cosine of each pair of looks exceeds USUAL_LIKENESS; 0 where the weights give no looks."""
    lengths = np.sqrt(np.square(looks).sum(axis=-1) * np.square(others).sum(axis=-1))
    return np.asarray(((looks * others).sum(axis=-1) - USUAL_LIKENESS * lengths) / np.maximum(lengths, 1e-9))
