"""What is done to a picture before the network, and to its density map after."""

import cv2
import numpy as np

from crowd_perception.arrays import GREY, Floats, Mask, Picture
from crowd_perception.density.grid import DENSITY_STRIDE, INPUT_MULTIPLE, pixels_to_cells

HAZE = 0.02  # persons in 5 × 5 cells
_ALONE = 0.7  # persons that a head must hold if it is the only one
_COMPANY = 4.0  # clear heads that ease that by 1/e
_AROUND_HEAD = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (11, 11))


def pad_picture(picture: Picture) -> Picture:
    """Extend a picture down and to the right with grey, to a size that the network takes."""
    below, right = (-side % INPUT_MULTIPLE for side in picture.shape[:2])
    return cv2.copyMakeBorder(picture, 0, below, 0, right, cv2.BORDER_CONSTANT, value=GREY)


def without_haze(density: Floats) -> Floats:
    """Zero the faint density that would add up to people over a large empty area."""
    return np.asarray(density * (cv2.boxFilter(density, -1, (5, 5), normalize=False) >= HAZE))


def without_strays(density: Floats, heads: Floats, persons: Floats) -> tuple[Floats, Mask]:
    """The map without the faint heads of a picture that has few clear ones, and which heads are kept.

    The network judges each patch alone, as if people were as common as in its training. Where next to nobody
    is about, something that looks half like a person is far more often a post or a lamp.
    """
    least = _ALONE * np.exp(-(np.minimum(persons, 1) ** 3).sum() / _COMPANY)
    kept = persons >= least
    if least < 0.1:
        return density, kept
    marks = np.zeros(density.shape, np.uint8)
    x, y = pixels_to_cells(heads[kept], DENSITY_STRIDE).round().astype(int).clip(0, np.array(marks.shape[::-1]) - 1).T
    marks[y, x] = 1
    return density * cv2.dilate(marks, _AROUND_HEAD), kept
