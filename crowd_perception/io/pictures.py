"""Picture files and folders of them."""

import io
import re
import warnings
from decimal import Decimal
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from crowd_perception.arrays import Picture
from crowd_perception.errors import InputError
from crowd_perception.io.encodings import to_eight_bits
from crowd_perception.limits import TOO_LARGE, check_size

SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff"}
_FORMATS = "JPEG", "PNG", "WEBP", "BMP", "TIFF", "PPM"


def decode_picture(data: bytes, name: str) -> Picture:
    """Decode a JPEG, PNG or the like, upright by its EXIF tag. `name` is for the error message."""
    check_size(*size_of(data, name), name)
    try:
        picture = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH)
    except cv2.error:
        picture = None
    if picture is None or picture.dtype not in (np.uint8, np.uint16) or _is_cut_jpeg(data):
        raise InputError(f"{name}: not a readable picture")
    return picture if picture.dtype == np.uint8 else to_eight_bits(picture)


def size_of(data: bytes, name: str) -> tuple[int, int]:
    """From the header. OpenCV would first decode gigabytes."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return Image.open(io.BytesIO(data), formats=_FORMATS).size
    except Image.DecompressionBombError as error:
        raise InputError(f"{name}: {TOO_LARGE}") from error
    except (OSError, ValueError, SyntaxError) as error:
        raise InputError(f"{name}: not a readable picture") from error


def _is_cut_jpeg(data: bytes) -> bool:
    """OpenCV 4 fills in the missing part of a JPEG without a word, and the people there would go uncounted."""
    start, end = b"\xff\xd8\xff", b"\xff\xd9"
    return data.startswith(start) and not data.endswith(end) and data.count(start) > data.count(end)


def read_picture(path: Path) -> Picture:
    try:
        return decode_picture(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def list_pictures(folder: Path) -> list[Path]:
    """The pictures in a folder, with numbers in their names in numeric order: 2.jpg before 10.jpg."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    paths = [path for path in folder.iterdir() if path.suffix.lower() in SUFFIXES and not path.name.startswith(".")]
    if not paths:
        raise InputError(f"{folder}: no pictures in this folder ({', '.join(sorted(SUFFIXES))})")
    return in_order(paths)


def in_order(paths: list[Path]) -> list[Path]:
    if all(re.fullmatch(r"\d+(\.\d+)?", path.stem) for path in paths):  # times, where 1.05 comes before 1.1
        return sorted(paths, key=lambda path: Decimal(path.stem))
    return sorted(paths, key=_natural_order)


def _natural_order(path: Path) -> list[str | int]:
    parts = re.split(r"(\d+)", path.stem.lower())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]
