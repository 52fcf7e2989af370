"""The order of frames in time."""

from collections.abc import Callable

from crowd_perception.errors import InputError
from crowd_perception.frame import SECOND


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


class Pacer(Timeline):
    """Picks the frames for a stage that runs at a lower rate than the camera, at that rate on average."""

    def __init__(self, seconds: float, on_restart: Callable[[], None]) -> None:
        super().__init__(on_restart)
        self._interval = round(seconds * SECOND)
        self._due = 0

    def wants(self, stamp: int) -> bool:
        return self._latest is None or stamp < self._latest or stamp >= self._due - self._interval // 20

    def takes(self, stamp: int) -> bool:
        if not self.wants(stamp):
            return False
        before = self._latest
        self.advance(stamp)
        on_time = before is not None and before <= stamp < self._due + self._interval // 2
        self._due = (self._due if on_time else stamp) + self._interval
        return True
