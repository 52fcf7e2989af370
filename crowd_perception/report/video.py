"""The annotated video."""

from fractions import Fraction
from pathlib import Path

import av

from crowd_perception.arrays import Picture
from crowd_perception.frame import SECOND

_TICKS = 90_000  # a second


class VideoWriter:
    """H.264 with each frame's own stamp, in fragments, so that a file cut off by a crash still plays."""

    def __init__(self, path: Path, size: tuple[int, int]) -> None:
        self._container = av.open(str(path.resolve()), "w", options={"movflags": "frag_keyframe+empty_moov"})
        self._stream = self._container.add_stream("libx264", options={"preset": "ultrafast", "crf": "24", "g": "50"})
        self._stream.width, self._stream.height = (side + side % 2 for side in size)
        self._stream.pix_fmt, self._ticks = "yuv420p", -1
        self._stream.codec_context.time_base = Fraction(1, _TICKS)

    def add(self, picture: Picture, stamp: int) -> None:
        frame = av.VideoFrame.from_ndarray(picture, "bgr24")
        self._ticks = max(stamp * _TICKS // SECOND, self._ticks + 1)  # a bag may repeat a stamp
        frame.pts, frame.time_base = self._ticks, Fraction(1, _TICKS)
        self._container.mux(self._stream.encode(frame))

    def close(self) -> None:
        with self._container:
            self._container.mux(self._stream.encode())
