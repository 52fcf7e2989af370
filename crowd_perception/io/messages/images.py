"""Image and video messages to pictures."""

import re
from collections.abc import Iterator
from typing import Any

import av
import numpy as np

from crowd_perception.arrays import Picture
from crowd_perception.errors import InputError
from crowd_perception.io.encodings import decode_raw, demosaic
from crowd_perception.io.messages.types import Fields, header_fields
from crowd_perception.io.pictures import decode_picture

IMAGE_TYPES = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
VIDEO_TYPES = "ffmpeg_image_transport_msgs/msg/FFMPEGPacket", "foxglove_msgs/msg/CompressedVideo"
_CODECS = {"h264": r"[hx]\.?264", "hevc": r"[hx]\.?265|hevc"}


def picture_of(message: Any) -> Picture:
    """Of an Image or a CompressedImage."""
    if hasattr(message, "format"):
        if "compressedDepth" in message.format:
            raise InputError("the topic carries depth, not camera pictures")
        # The bytes say what they are. `format` names the encoding before compression, if anything.
        picture = decode_picture(bytes(message.data), f"compressed image {message.format!r}")
        is_mosaic = message.format.startswith("bayer_") and (picture[..., 0] == picture[..., 2]).all()
        return demosaic(picture[..., 0], message.format) if is_mosaic else picture
    return decode_raw(
        memoryview(message.data),
        encoding=message.encoding,
        width=message.width,
        height=message.height,
        step=message.step,
        big_endian=bool(message.is_bigendian),
    )


def image_fields(picture: Picture, stamp: int, frame: str = "") -> Fields:
    height, width = picture.shape[:2]
    shape = {"height": height, "width": width, "step": 3 * width}
    return {"header": header_fields(stamp, frame), "encoding": "bgr8", "data": picture} | shape


class ImageDecoder:
    """For the messages of one topic, in order. A video's pictures may come out later than their packets go in."""

    def __init__(self) -> None:
        self._codec: Any = None

    def decode(self, message: Any, number: int) -> Iterator[tuple[Picture, int]]:
        """Pictures, each with the `number` of its message."""
        named = getattr(message, "format", None) or getattr(message, "encoding", "")
        codec = next((name for name, pattern in _CODECS.items() if re.search(pattern, named.lower())), None)
        if codec is None and message.__msgtype__ in VIDEO_TYPES:
            raise InputError(f"the video is {named[:40]!r}, not H.264 or H.265")
        if codec is None:
            yield picture_of(message), number
        elif len(message.data):  # an empty packet would end the stream
            self._codec = self._codec or av.CodecContext.create(codec, "r")
            packet = av.Packet(np.asarray(message.data).tobytes())
            packet.pts = number
            yield from self._pictures(packet)

    def finish(self) -> Iterator[tuple[Picture, int]]:
        return self._pictures(None) if self._codec else iter(())

    def _pictures(self, packet: Any) -> Iterator[tuple[Picture, int]]:
        try:
            yield from ((frame.to_ndarray(format="bgr24"), frame.pts) for frame in self._codec.decode(packet))
        except av.FFmpegError as error:
            raise InputError("a video packet is damaged, or comes before the first key frame") from error
