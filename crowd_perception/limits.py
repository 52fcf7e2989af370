"""Limits far above real use. Past them, input is refused before it costs time or memory."""

from crowd_perception.errors import InputError

MOST_PIXELS = 120_000_000
TOO_LARGE = f"has more than {MOST_PIXELS // 10**6} million pixels"
MOST_PEOPLE = 20_000  # in a frame


def check_size(width: int, height: int, name: str) -> None:
    if width * height > MOST_PIXELS:
        raise InputError(f"{name}: {TOO_LARGE}")
