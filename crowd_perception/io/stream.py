"""Live video, such as RTSP. Its address may hold a password anywhere, so only its host is ever named."""

import logging
import re
import threading
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import av

from crowd_perception.errors import InputError
from crowd_perception.frame import SECOND, Frame
from crowd_perception.io.footage import Footage
from crowd_perception.io.video import DECODER_LIMITS, VideoClock, limit_decoder, upright

PATIENCE = 30.0  # s without a picture, after which a stream is given up
_TIMEOUT, _RETRY_AFTER = 5.0, 0.5  # s
_BACKLOG = 30  # frames
_PROTOCOLS = "rtsp", "rtsps", "rtmp", "rtmps", "srt", "udp", "tcp", "http", "https"

_log = logging.getLogger(__name__)


def is_stream(source: object) -> bool:
    return (
        isinstance(source, str)
        and re.match(rf"\s*([a-z][\w+]*://|({'|'.join(_PROTOCOLS)})(:/|//|:\\))", source, re.I) is not None
    )


def public_name(url: str) -> str:
    scheme, _, rest = url.partition("://")
    before, _, host = rest.rpartition("@")
    # Where the @ follows a slash or a query, the password may be on either side of it.
    return f"{scheme}://{'stream' if re.search('[/?]', before) else re.split('[/?#;&]', host)[0]}"


@dataclass(frozen=True)
class Stream(Footage):
    url: str = field(repr=False)

    @classmethod
    def open(cls, url: str) -> "Stream":
        scheme, _, rest = url.strip().partition("://")
        if scheme.lower() not in _PROTOCOLS:
            raise InputError(f"a stream's address starts with one of {', '.join(_PROTOCOLS)}, and then ://")
        return cls(Path(), 0.0, None, f"{scheme.lower()}://{rest}")

    @property
    def name(self) -> str:
        return public_name(self.url)

    def __iter__(self) -> Iterator[Frame]:
        receiver = _Receiver(self)
        receiver.start()
        try:
            while (item := receiver.take()) is not None:
                yield Frame(upright(item[0]), *item[1:])
        finally:
            receiver.stop()


class _Receiver(threading.Thread):
    """Decodes as the pictures come, and lets the oldest go if they are not taken in time."""

    def __init__(self, stream: Stream) -> None:
        super().__init__(daemon=True)
        self.stopped, self._stream, self._number = False, stream, 0
        self._frames: deque[tuple[av.VideoFrame, int, int]] = deque(maxlen=_BACKLOG)
        self._changed, self._failure = threading.Condition(), ""
        self._last = 0, time.monotonic()  # the latest frame's stamp, and when it came

    def take(self) -> tuple[av.VideoFrame, int, int] | None:
        with self._changed:
            self._changed.wait_for(lambda: self._frames or self.stopped)
            self._changed.notify()
            if not self._frames and self._failure:
                raise InputError(self._failure)
            return self._frames.popleft() if self._frames else None

    def run(self) -> None:
        name, warned = self._stream.name, 0
        try:
            while not self.stopped and (cause := self._receive()):
                if not self._number:
                    raise InputError(f"{name}: no video could be read ({cause})")
                if time.monotonic() - self._last[1] > PATIENCE:
                    raise InputError(
                        f"{name}: lost after frame {self._number}, and not back in {PATIENCE:g} s ({cause})"
                    )
                if warned != (warned := self._number):
                    _log.warning("%s: %s after frame %d; reconnecting", name, cause, self._number)
                time.sleep(_RETRY_AFTER)
        except Exception as error:
            self._failure = str(error) if isinstance(error, InputError) else f"{name}: {type(error).__name__}"
        self.stop()

    def stop(self) -> None:
        with self._changed:
            self.stopped = True
            self._changed.notify()

    def _receive(self) -> str:
        """One connection. Return why it broke, or nothing if it was a file that has ended."""
        options = {"protocol_whitelist": ",".join([*_PROTOCOLS, "rtp", "tls", "crypto"]), "rtsp_flags": "prefer_tcp"}
        is_file = False
        try:
            with av.open(
                self._stream.url,
                container_options=options,
                options=DECODER_LIMITS,
                timeout=_TIMEOUT,
                metadata_errors="replace",
            ) as container:
                if not container.streams.video:
                    return "it holds no video"
                limit_decoder(container, self._stream.name)
                self._decode(container, is_file := bool(container.duration))
                return "" if is_file else "it ended"
        except av.FFmpegError as error:
            if is_file:  # to start again would count it twice
                raise InputError(f"{self._stream.name}: cut short after frame {self._number}") from None
            return str(error.strerror)

    def _decode(self, container: av.container.InputContainer, is_file: bool) -> None:
        video, start = container.streams.video[0], None
        clock = VideoClock(float(video.average_rate or video.guessed_rate or 25))
        for packet in container.demux(video):
            try:
                frames = video.decode(packet)
            except av.InvalidDataError:
                frames = []
                self._skip()
            if not is_file and time.monotonic() - self._last[1] > PATIENCE:
                return
            for frame in frames:
                if start is None:  # the outage lasted as long as the wall clock says
                    start = self._last[0] + round((time.monotonic() - self._last[1]) * SECOND) if self._number else 0
                self._number += 1
                self._last = start + clock.stamp(None if frame.pts is None else frame.time), time.monotonic()
                with self._changed:
                    self._changed.wait_for(lambda: not is_file or len(self._frames) < _BACKLOG or self.stopped)
                    self._frames.append((frame, self._last[0], self._number))
                    self._changed.notify()
            if self.stopped:
                return
        if is_file and self._last[0] / SECOND + _TIMEOUT < (container.duration or 0) / av.time_base:
            raise InputError(f"{self._stream.name}: cut short after frame {self._number}")

    def _skip(self) -> None:
        if self._number:  # before that, the decoder is only waiting for a key frame
            self._number += 1
            self._stream.skip(self._number, f"{self._stream.name}: damaged data")
