"""A quantity that is sampled over time."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

import numpy as np

from crowd_perception.arrays import Floats
from crowd_perception.frame import SECOND


class NoPosition(Exception):
    """Says why telemetry gives no ground position."""


class Series:
    def __init__(
        self, name: str, *, patience: float, turns: bool = False, moves: bool = False, kept: float = 20
    ) -> None:
        """A sample holds for `patience` seconds, and is `kept` that long.

        With `turns` the values are quaternions. With `moves` they go on changing after the last sample.
        """
        self.name, self._patience, self._kept = name, patience * SECOND, kept * SECOND
        self._turns, self._moves = turns, moves
        self._stamps: list[int] = []
        self._values: list[Sequence[float]] = []

    def __bool__(self) -> bool:
        return bool(self._stamps)

    @property
    def latest(self) -> int | None:
        return self._stamps[-1] if self._stamps else None

    def add(self, stamp: int, value: Sequence[float]) -> None:
        """NaN says that the quantity is not known."""
        stamps = self._stamps
        restarted = bool(stamps) and stamp <= stamps[-1] - SECOND
        if restarted or (stamps and stamp - stamps[0] > 2 * self._kept):
            old = len(stamps) if restarted else bisect_left(stamps, stamp - self._kept)
            del stamps[:old], self._values[:old]
        index = bisect_right(stamps, stamp)
        stamps.insert(index, stamp)
        self._values.insert(index, value)

    def lags(self, stamp: int) -> bool:
        """Whether a sample that is later than `stamp` should be on its way."""
        return bool(self) and 0 < stamp - self._stamps[-1] < SECOND

    def at(self, stamp: int) -> Floats:
        if not self:
            raise NoPosition(f"no {self.name} has arrived")
        stamps, after = self._stamps, bisect_left(self._stamps, stamp)
        nearest = min((max(after - 1, 0), min(after, len(stamps) - 1)), key=lambda index: abs(stamps[index] - stamp))
        if (gap := abs(stamps[nearest] - stamp)) > self._patience:
            raise NoPosition(
                f"the {self.name} is "
                + ("stale" if gap < 3600 * SECOND else "stamped on another clock than the pictures")
            )
        after -= self._moves and after == len(stamps)
        value = np.array(self._values[nearest], float)
        if gap and 0 < after < len(stamps) and 0 < (span := stamps[after] - stamps[after - 1]) <= 2 * self._patience:
            first, second = np.array(self._values[after - 1 : after + 1], float)
            second *= -1 if self._turns and first @ second < 0 else 1
            value = first + (second - first) * min((stamp - stamps[after - 1]) / span, 3)
        if not np.isfinite(value).all() or (self._turns and not 0.5 < np.linalg.norm(value) < 1.5):
            raise NoPosition(f"the {self.name} is not valid")
        return value
