"""Picture files and folders of them."""

import re
from pathlib import Path

import cv2
import numpy as np

from crowd_perception.arrays import Picture
from crowd_perception.errors import InputError

SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff"}


def decode_picture(data: bytes | memoryview, name: str) -> Picture:
    """Decode a JPEG, PNG or the like, upright by its EXIF tag. `name` is for the error message."""
    try:
        picture = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR)
    except cv2.error:  # no bytes, or a header that claims gigapixels
        picture = None
    if picture is None:
        raise InputError(f"{name}: not a readable picture")
    return picture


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
    return sorted(paths, key=_natural_order)


def _natural_order(path: Path) -> list[str | int]:
    parts = re.split(r"(\d+)", path.stem.lower())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]
