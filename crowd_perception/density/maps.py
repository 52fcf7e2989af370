"""What is done to a picture before the network, and to its density map after."""

import cv2
import numpy as np

from crowd_perception.arrays import GREY, Floats, Picture
from crowd_perception.density.grid import INPUT_MULTIPLE

HAZE = 0.02  # persons in 5 × 5 cells


def pad_picture(picture: Picture) -> Picture:
    """Extend a picture down and to the right with grey, to a size that the network takes."""
    below, right = (-side % INPUT_MULTIPLE for side in picture.shape[:2])
    return cv2.copyMakeBorder(picture, 0, below, 0, right, cv2.BORDER_CONSTANT, value=GREY)


def without_haze(density: Floats) -> Floats:
    """Zero the faint density that would add up to people over a large empty area."""
    return np.asarray(density * (cv2.boxFilter(density, -1, (5, 5), normalize=False) >= HAZE))
