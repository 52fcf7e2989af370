"""Recorded frames: a video file, or a folder of pictures."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from crowd_perception.errors import InputError, SettingsError
from crowd_perception.frame import Frame, stamp_at
from crowd_perception.io.pictures import list_pictures, read_picture
from crowd_perception.io.video import VideoClock, decode_video, open_video

FOLDER_FPS = 2.5
"""Assumed for a folder. It is low so that every frame is matched, which is right whatever the true rate."""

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

    @abstractmethod
    def __iter__(self) -> Iterator[Frame]: ...

    def _stamp(self, number: int) -> int:
        return stamp_at(number - 1, self.fps)

    def _skip(self, number: int, reason: str) -> None:
        self.skipped.append(number)
        _log.warning("%s; frame %d is left out", reason, number)


@dataclass(frozen=True)
class _Folder(Footage):
    pictures: list[Path]

    def __iter__(self) -> Iterator[Frame]:
        self.skipped.clear()
        for number, path in enumerate(self.pictures, start=1):
            try:
                yield Frame(read_picture(path), self._stamp(number), number)
            except InputError as error:
                self._skip(number, str(error))
        if len(self.skipped) == len(self.pictures):
            raise InputError(f"{self.path}: none of its pictures can be read")


@dataclass(frozen=True)
class _Video(Footage):
    own_stamps: bool

    def __iter__(self) -> Iterator[Frame]:
        self.skipped.clear()
        clock, number = VideoClock(self.fps), 0
        for number, decoded in enumerate(decode_video(self.path), start=1):
            if decoded is None:
                self._skip(number, f"{self.path}: damaged data")
                continue
            picture, seconds = decoded
            yield Frame(picture, clock.stamp(seconds) if self.own_stamps else self._stamp(number), number)
        if len(self.skipped) == number:
            raise InputError(f"{self.path}: none of its frames can be decoded")


def open_footage(path: Path | str, *, fps: float | None = None) -> Footage:
    """Open a video or a folder of frames. `fps` gives a folder its rate, and overrides a video's own stamps."""
    path = Path(path)
    if fps is not None and not 0.01 <= fps <= 1000:
        raise SettingsError(f"fps must be between 0.01 and 1000, not {fps}")
    if path.is_dir():
        pictures = list_pictures(path)
        if fps is None:
            _log.warning("%s: assuming %g frames a second; give the true rate with --fps", path, FOLDER_FPS)
        return _Folder(path, fps or FOLDER_FPS, len(pictures), pictures)
    if not path.is_file():
        raise InputError(f"{path}: no such file or folder")
    with open_video(path) as container:
        stream = container.streams.video[0]
        rate = fps or float(stream.average_rate or stream.guessed_rate or FOLDER_FPS)
        return _Video(path, rate, stream.frames or None, own_stamps=fps is None)
