"""The order of frames in time."""

from collections.abc import Callable

from crowd_perception.errors import InputError
from crowd_perception.frame import SECOND

_NEVER, _RETRY_AFTER = -(2**62), SECOND // 5


class Timeline:
    """Tells a recording that starts again from a frame that merely came late."""

    def __init__(self, on_restart: Callable[[], None]) -> None:
        self._on_restart = on_restart
        self._latest: int | None = None

    def advance(self, stamp: int) -> None:
        """A jump back of a second or more calls `on_restart`. A smaller step back is refused, and changes nothing."""
        behind = 0 if self._latest is None else self._latest - stamp
        if behind >= SECOND:
            self._on_restart()
        elif behind > 0:
            raise InputError("its stamp is earlier than that of the frame before")
        self._latest = stamp

    def clear(self) -> None:
        """Accept any stamp next."""
        self._latest = None


class Pacer:
    """Picks the frames for a stage that runs at a lower rate than the camera, at that rate on average.

    The density stage has refused the late frames, so any step back is a restart.
    """

    def __init__(self, seconds: float, on_restart: Callable[[], None]) -> None:
        self._interval, self._on_restart = round(seconds * SECOND), on_restart
        self.clear()

    def clear(self) -> None:
        self._taken, self._due = _NEVER, _NEVER

    def wants(self, stamp: int) -> bool:
        return not self._taken <= stamp < self._due - self._interval // 20

    def takes(self, stamp: int) -> bool:
        if not self.wants(stamp):
            return False
        if stamp < self._taken:
            self._on_restart()
        on_time = self._taken <= stamp < self._due + self._interval
        self._taken, self._due = stamp, (self._due if on_time else stamp) + self._interval
        return True

    def retry(self) -> None:
        """The frame that was taken was of no use."""
        self._due = self._taken + min(self._interval, _RETRY_AFTER)
