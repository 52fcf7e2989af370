"""Open a recording: a video with any DJI subtitles beside it, a folder of pictures, a bag or a stream."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from crowd_perception.errors import InputError, SettingsError
from crowd_perception.frame import Frame
from crowd_perception.geometry.pose import NOWHERE, Location
from crowd_perception.io.bag_footage import BagFootage
from crowd_perception.io.bags import is_bag
from crowd_perception.io.footage import Footage
from crowd_perception.io.pictures import list_pictures, read_picture
from crowd_perception.io.stream import Stream, is_stream
from crowd_perception.io.video import VideoClock, decode_video, open_video
from crowd_perception.settings import Settings
from crowd_perception.telemetry.locator import Locator
from crowd_perception.telemetry.srt import find_srt, read_srt

FOLDER_FPS = 2.5
"""Assumed for a folder. It is low so that every frame is matched, which is right whatever the true rate."""

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Folder(Footage):
    pictures: list[Path]

    def __iter__(self) -> Iterator[Frame]:
        self.skipped.clear()
        for number, path in enumerate(self.pictures, start=1):
            try:
                yield Frame(read_picture(path), self._stamp(number), number)
            except InputError as error:
                self.skip(number, str(error))
        if len(self.skipped) == len(self.pictures):
            raise InputError(f"{self.path}: none of its pictures can be read")


@dataclass(frozen=True)
class _Video(Footage):
    own_stamps: bool
    telemetry: Locator | Location
    """From its subtitles, or else what holds for every frame."""

    @property
    def caveat(self) -> str:
        return self.telemetry.caveat if isinstance(self.telemetry, Locator) else ""

    def __iter__(self) -> Iterator[Frame]:
        self.skipped.clear()
        clock, number = VideoClock(self.fps), 0
        for number, decoded in enumerate(decode_video(self.path), start=1):
            if decoded is None:
                self.skip(number, f"{self.path}: damaged data")
                continue
            picture, seconds = decoded
            stamp, location = clock.stamp(seconds), self.telemetry
            if isinstance(location, Locator):
                location = location.locate(stamp, (picture.shape[1], picture.shape[0]))
            yield Frame(picture, stamp if self.own_stamps else self._stamp(number), number, location)
        if len(self.skipped) == number:
            raise InputError(f"{self.path}: none of its frames can be decoded")


def open_footage(
    path: Path | str, *, fps: float | None = None, topic: str | None = None, settings: Settings | None = None
) -> Footage:
    """`fps` gives a folder its rate, and overrides a video's own stamps. `topic` chooses among a bag's cameras."""
    if is_stream(path):
        if fps is not None:
            raise SettingsError("a stream has its own stamps; leave fps out")
        return Stream.open(str(path))
    path, settings = Path(path), settings or Settings()
    if path.exists() and is_bag(path):
        if fps is not None:
            raise SettingsError("a bag has its own stamps; leave fps out")
        return BagFootage.open(path, topic=topic, settings=settings)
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
        return _Video(path, rate, stream.frames or None, own_stamps=fps is None, telemetry=_subtitles(path, settings))


def _subtitles(video: Path, settings: Settings) -> Locator | Location:
    if settings.telemetry.autopilot == "none" or not (path := find_srt(video)):
        return NOWHERE
    try:
        return read_srt(path, settings)
    except InputError as error:
        _log.warning("%s", error)
        return Location(None, str(error).replace(str(path), path.name))
