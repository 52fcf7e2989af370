"""Video files, through PyAV."""

from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np

from crowd_perception.arrays import Picture
from crowd_perception.errors import InputError
from crowd_perception.frame import SECOND
from crowd_perception.limits import MOST_PIXELS, check_size

DECODER_LIMITS = {"max_pixels": str(MOST_PIXELS)}


def open_video(path: Path) -> av.container.InputContainer:
    try:
        # A playlist dressed as a video must not open connections.
        only_files = {"protocol_whitelist": "file"}
        container = av.open(
            str(path.resolve()), container_options=only_files, options=DECODER_LIMITS, metadata_errors="replace"
        )
    except av.FFmpegError as error:
        raise InputError(f"{path}: not a readable video ({error.strerror})") from error
    if not container.streams.video or container.format.name == "tty":  # FFmpeg plays text files as video
        container.close()
        raise InputError(f"{path}: holds no video")
    limit_decoder(container, str(path))
    return container


def limit_decoder(container: av.container.InputContainer, name: str) -> None:
    if (decoder := container.streams.video[0].codec_context) is None:
        raise InputError(f"{name}: its video codec is not known")
    check_size(decoder.width, decoder.height, name)
    decoder.options = dict(DECODER_LIMITS)


def upright(frame: av.VideoFrame) -> Picture:
    return np.ascontiguousarray(np.rot90(frame.to_ndarray(format="bgr24"), round(frame.rotation / 90)))


def decode_video(path: Path) -> Iterator[tuple[Picture, float | None] | None]:
    """Each upright picture with its time in seconds, or None for a damaged frame. Raises if the file ends early."""
    number, decoded, end, longest_step = 0, 0.0, 0.0, 0.25
    with open_video(path) as container:
        video = container.streams.video[0]
        video.thread_type = "AUTO"  # so that it decodes ahead, beside the analysis
        try:
            for packet in container.demux():
                # Steps are taken in the order of decoding, as that of showing leaps over several frames.
                if ticks := [one for one in (packet.dts, packet.pts) if one is not None]:
                    time, shown = (float((ticks[i] + (packet.duration or 0)) * packet.time_base) for i in (0, -1))
                    longest_step = max(longest_step, time - decoded if end else 0)
                    decoded, end = max(decoded, time), max(end, shown)
                if packet.stream is not video:
                    continue
                try:
                    frames = video.decode(packet)
                except av.InvalidDataError:
                    number += 1
                    yield None
                    continue
                for frame in frames:
                    number += 1
                    yield upright(frame), None if frame.pts is None else frame.time
        except av.FFmpegError as error:
            raise InputError(f"{path}: unreadable after frame {number} ({error.strerror})") from error
        if end and end + 2 * longest_step < _promised_seconds(container):
            raise InputError(f"{path}: the file is cut short after frame {number}")


def _promised_seconds(container: av.container.InputContainer) -> float:
    video = container.streams.video[0]
    if container.format.name == "avi" and video.time_base:  # FFmpeg shortens an AVI's duration to fit the file
        return float(video.frames * video.time_base)
    return (container.duration or 0) / av.time_base


class VideoClock:
    """Rising stamps from 0, out of a file's own times, which may be missing, out of order or restart midway."""

    def __init__(self, fps: float) -> None:
        self._period = round(SECOND / fps)
        self._stamp = -self._period
        self._start: int | None = None

    def stamp(self, seconds: float | None) -> int:
        expected = self._stamp + self._period
        if seconds is not None:
            now = round(seconds * SECOND)
            if self._start is None or now - self._start < self._stamp - SECOND:
                self._start = now - expected
            if now - self._start > self._stamp:
                expected = now - self._start
        self._stamp = expected
        return expected
