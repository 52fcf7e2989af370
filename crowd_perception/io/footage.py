"""What every kind of recording has in common."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from crowd_perception.frame import Frame, stamp_at

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Footage(ABC):
    """Iterate over it for the frames."""

    path: Path
    fps: float
    length: int | None
    """Frames, if the file says."""
    skipped: list[int] = field(default_factory=list, init=False)
    """The numbers of the frames that could not be read so far."""

    @property
    def name(self) -> str:
        return self.path.resolve().name.encode(errors="replace").decode()

    @property
    def caveat(self) -> str:
        """What the reader of its results should know; empty if nothing."""
        return ""

    @abstractmethod
    def __iter__(self) -> Iterator[Frame]: ...

    def _stamp(self, number: int) -> int:
        return stamp_at(number - 1, self.fps)

    def skip(self, number: int, reason: str) -> None:
        self.skipped.append(number)
        _log.warning("%s; frame %d is left out", reason, number)
