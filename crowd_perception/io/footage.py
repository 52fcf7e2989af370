"""Recorded frames: a video file, or a folder of pictures."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import av
import numpy as np

from crowd_perception.errors import InputError, SettingsError
from crowd_perception.frame import SECOND, Frame
from crowd_perception.io.pictures import list_pictures, read_picture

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
        return round((number - 1) * SECOND / self.fps)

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
        number, stamp, start, packets = 0, -1, None, 0
        with _open_video(self.path) as container:
            try:
                for packet in container.demux(video=0):
                    packets += packet.size > 0
                    try:
                        decoded = packet.decode()
                    except av.InvalidDataError:
                        number += 1
                        self._skip(number, f"{self.path}: damaged data")
                        continue
                    for frame in decoded:
                        number += 1
                        if not self.own_stamps or frame.pts is None:
                            stamp = self._stamp(number)
                        else:
                            now = round(frame.time * SECOND)
                            if start is None or now - start <= stamp:  # joined recordings restart their clock
                                start = now - (0 if start is None else stamp + self._stamp(2))
                            stamp = now - start
                        picture = np.rot90(frame.to_ndarray(format="bgr24"), round(frame.rotation / 90))
                        yield Frame(np.ascontiguousarray(picture), stamp, number)
            except av.FFmpegError as error:
                raise InputError(f"{self.path}: unreadable after frame {number} ({error.strerror})") from error
            if stamp < 0:
                raise InputError(f"{self.path}: none of its frames can be decoded")
            if self.own_stamps and _is_cut_short(container, packets, (stamp + (start or 0)) / SECOND):
                raise InputError(f"{self.path}: the file is cut short after frame {number}")


def _is_cut_short(container: av.container.InputContainer, packets: int, end: float) -> bool:
    """Whether fewer frames were found, and over less time, than the file's header promises."""
    stream = container.streams.video[0]
    if stream.frames:
        return (
            packets < stream.frames and end + 2 / (stream.average_rate or 1) < (container.duration or 0) / av.time_base
        )
    return len(container.streams) == 1 and end + 3 < (container.duration or 0) / av.time_base


def _open_video(path: Path) -> av.container.InputContainer:
    try:
        # A playlist dressed as a video must not open connections.
        container = av.open(str(path.resolve()), options={"protocol_whitelist": "file"}, metadata_errors="replace")
    except av.FFmpegError as error:
        raise InputError(f"{path}: not a readable video ({error.strerror})") from error
    if not container.streams.video or container.format.name == "tty":  # FFmpeg plays text files as video
        container.close()
        raise InputError(f"{path}: holds no video")
    return container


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
    with _open_video(path) as container:
        stream = container.streams.video[0]
        rate = fps or float(stream.average_rate or stream.guessed_rate or FOLDER_FPS)
        return _Video(path, rate, stream.frames or None, own_stamps=fps is None)
