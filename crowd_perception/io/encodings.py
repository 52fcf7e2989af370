"""Raw camera buffers, in the encodings that sensor_msgs names."""

import re

import cv2
import numpy as np

from crowd_perception.arrays import Ints, Picture
from crowd_perception.errors import InputError

# Channels a pixel, and the conversion to BGR. OpenCV names a Bayer pattern by its second row and column.
_PACKED: dict[str, tuple[int, int | None]] = {
    "bgr": (3, None),
    "rgb": (3, cv2.COLOR_RGB2BGR),
    "bgra": (4, cv2.COLOR_BGRA2BGR),
    "rgba": (4, cv2.COLOR_RGBA2BGR),
    "mono": (1, cv2.COLOR_GRAY2BGR),
    "bayer_rggb": (1, cv2.COLOR_BayerBG2BGR),
    "bayer_bggr": (1, cv2.COLOR_BayerRG2BGR),
    "bayer_gbrg": (1, cv2.COLOR_BayerGR2BGR),
    "bayer_grbg": (1, cv2.COLOR_BayerGB2BGR),
    "uyvy": (2, cv2.COLOR_YUV2BGR_UYVY),
    "yuyv": (2, cv2.COLOR_YUV2BGR_YUY2),
    "nv12": (1, cv2.COLOR_YUV2BGR_NV12),
    "nv21": (1, cv2.COLOR_YUV2BGR_NV21),
}
_ALIASES = {"yuv422": "uyvy", "yuv422_yuy2": "yuyv", "8uc1": "mono8", "8uc3": "bgr8", "8uc4": "bgra8"}


def to_eight_bits(pixels: Ints) -> Picture:
    """Narrow 16-bit samples. Sensors often fill only the low 10, 12 or 14 bits, a few hot pixels apart."""
    bits = max(8, int(np.percentile(pixels[::5, ::5], 99.5)).bit_length())
    return np.asarray(np.minimum(pixels >> (bits + bits % 2 - 8), 255).astype(np.uint8))


def demosaic(mosaic: Picture, encoding: str) -> Picture:
    """Colour from a (height, width) Bayer mosaic, with `encoding` such as bayer_rggb8."""
    height, width = mosaic.shape
    return decode_raw(mosaic.tobytes(), encoding=f"{encoding[:10]}8", width=width, height=height, step=width)


def decode_raw(
    data: bytes | memoryview, *, encoding: str, width: int, height: int, step: int, big_endian: bool = False
) -> Picture:
    """`step` is the bytes from one row to the next, padding included."""
    name = _ALIASES.get(encoding.lower(), encoding.lower())
    layout = re.sub(r"(8|16)$", "", name)
    if layout not in _PACKED:
        raise InputError(f"image encoding {encoding!r} is not supported")
    (channels, conversion), depth = _PACKED[layout], 2 if name.endswith("16") else 1
    planar = layout.startswith("nv")
    rows, row_bytes = height * 3 // 2 if planar else height, width * channels * depth

    described = f"a {width}x{height} {encoding} image"
    if min(width, height) < 2 or ((planar or channels == 2) and width % 2) or (planar and height % 2):
        raise InputError(f"{described} has an impossible size")
    if step < row_bytes:
        raise InputError(f"{described} needs a step of at least {row_bytes} bytes, not {step}")
    if len(data) < rows * step:
        raise InputError(f"{described} with step {step} needs {rows * step} bytes, not {len(data)}")

    pixels = np.ascontiguousarray(np.frombuffer(data, np.uint8, rows * step).reshape(rows, step)[:, :row_bytes])
    if depth == 2:
        pixels = to_eight_bits(pixels.view(">u2" if big_endian else "<u2"))
    pixels = pixels.reshape(rows, width, channels)
    return pixels if conversion is None else cv2.cvtColor(pixels, conversion)
