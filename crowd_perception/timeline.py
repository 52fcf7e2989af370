"""The order of frames in time."""

from crowd_perception.errors import InputError
from crowd_perception.frame import SECOND


class Timeline:
    """Tells a recording that starts again from a frame that merely came late."""

    def __init__(self) -> None:
        self._latest: int | None = None

    def starts_anew(self, stamp: int) -> bool:
        """Whether time has jumped back by a second or more. A smaller step back is refused, and changes nothing."""
        behind = 0 if self._latest is None else self._latest - stamp
        if 0 < behind < SECOND:
            raise InputError("its stamp is earlier than that of the frame before")
        self._latest = stamp
        return behind > 0
