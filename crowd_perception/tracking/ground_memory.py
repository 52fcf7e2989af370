"""The people who were left standing, kept by the place in which they were last seen."""

from collections.abc import Sequence

import numpy as np

from crowd_perception.arrays import Floats, Mask
from crowd_perception.frame import SECOND
from crowd_perception.geometry.homography import inside, transform
from crowd_perception.geometry.motion import Place
from crowd_perception.tracking.recognition import recognise
from crowd_perception.tracking.standing import never_walked, standing
from crowd_perception.tracking.table import TRACK, Table

# Past either, the places that were in sight longest ago are forgotten. A person takes 128 bytes.
MOST_PEOPLE, _MOST_PLACES = 300_000, 2000
_GONE_AFTER = 30 * SECOND  # in which their spot is in view, and they are not
_SHARED_FIELDS = "id", "seen", "position", "size", "look"
_PERSON = np.dtype(
    [
        *((name, TRACK[name]) for name in _SHARED_FIELDS),
        ("counted", float),
        ("holder", int),  # the key of the track that is this person now, or 0
        ("absent", int),  # ns
    ]
)


class GroundMemory:
    def __init__(self) -> None:
        self._places: dict[int, Table] = {}  # in the order in which they were last used
        self._stamp: int | None = None

    def __len__(self) -> int:
        return sum(map(len, self._places.values()))

    def keep(self, tracks: Table, counted: Floats) -> None:
        """Take in tracks that have ended, with what each was counted as. Those who walked away are forgotten."""
        for number in self._places.keys() & set(tracks["credit_place"].tolist()):
            self._places[number] = self._places[number][~np.isin(self._places[number]["holder"], tracks["key"])]
        people = np.zeros(len(tracks), _PERSON)
        for name in _SHARED_FIELDS:
            people[name] = tracks[name]
        people["position"], people["counted"] = tracks["place_position"], counted
        still = standing(tracks) & (tracks["gone"] | ~tracks["passing"]) & (tracks["place"] > 0)
        for number in np.unique(tracks["place"][still]).tolist():
            self._places[number] = np.r_[
                self._places.pop(number, people[:0]), people[still & (tracks["place"] == number)]
            ]
        excess = len(self) - MOST_PEOPLE
        while excess > 0 or len(self._places) > _MOST_PLACES:
            excess -= len(self._places.pop(next(iter(self._places))))

    def meet(self, tracks: Table, places: Sequence[Place], *, stamp: int, size: tuple[int, int]) -> None:
        """Give the tracks that are remembered people their identities, and the credit of having been counted."""
        elapsed, self._stamp = 0 if self._stamp is None else min(stamp - self._stamp, SECOND), stamp
        tracks["awaited"] = False
        known = [place for place in places if place.number in self._places]
        if not known:
            return
        tables = [self._places.pop(place.number) for place in known]
        people = np.concatenate(tables)
        here = people.copy()
        here["position"] = np.vstack(
            [transform(p.to_picture, t["position"]) for p, t in zip(known, tables, strict=True)]
        )
        people["absent"] += elapsed * (inside(here["position"], size) & (people["holder"] == 0))

        near = np.flatnonzero(inside(here["position"], size, margin=-0.1 * max(size)))
        rows = np.flatnonzero((tracks["missing"] <= 1) & never_walked(tracks) & ~tracks["passing"])
        if len(near) and len(rows):
            found, matched, tracks["awaited"][rows] = recognise(here[near], tracks[rows])
            found, matched = near[found], rows[matched]
            new = (
                (people["holder"][found] == 0)
                & (tracks["credit_place"][matched] == 0)
                & (tracks["sightings"][matched] > 1)
            )
            found, matched = found[new], matched[new]
            people["holder"][found], tracks["credit"][matched] = tracks["key"][matched], people["counted"][found]
            numbers = np.repeat([place.number for place in known], [len(table) for table in tables])
            tracks["credit_place"][matched] = numbers[found]
            tracks["id"][matched] = np.where(people["id"][found], people["id"][found], tracks["id"][matched])

        for place, table in zip(known, np.split(people, np.cumsum([len(t) for t in tables])), strict=False):
            if len(table := table[table["absent"] < _GONE_AFTER]):
                self._places[place.number] = table


def surveyed(points: Floats, places: Sequence[Place], *, before: int, size: tuple[int, int]) -> Mask:
    """Which points lie on ground that was in view at a stamp earlier than `before`."""
    seen = np.zeros(len(points), bool)
    for place in places:
        if place.stamp < before:
            seen |= inside(transform(np.linalg.inv(place.to_picture), points), size)
    return seen
