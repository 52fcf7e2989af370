"""What each person looks like, as a short vector by which they can be told from their neighbours later.

Descriptors only mean something to the matcher. Looks are compared by a dot product, so the tracker can keep them.
They hold little more than the colours of clothes, and cannot pick a person out of a crowd.
"""

import cv2
import numpy as np

from crowd_perception.arrays import Floats, Picture

# Where a person is sampled, in their heights from their head.
_ACROSS, _DOWN = (
    grid.ravel().astype(np.float32) for grid in np.meshgrid(np.linspace(-0.2, 0.2, 9), np.linspace(-0.15, 0.7, 16))
)
SAMPLES = len(_DOWN)
_MOST_ROWS = 30_000  # that cv2.remap takes


def patches(picture: Picture, heads: Floats, sizes: Floats) -> Picture:
    """(N, samples, 3) colours from head to knees, for (N, 2) heads of people (N,) pixels tall."""
    x, y = ((heads[:, [axis]] + sizes[:, None] * grid).astype(np.float32) for axis, grid in enumerate((_ACROSS, _DOWN)))
    found = np.empty((*x.shape, 3), np.uint8)
    for rows in (np.s_[start : start + _MOST_ROWS] for start in range(0, len(x), _MOST_ROWS)):
        found[rows] = cv2.remap(picture, x[rows], y[rows], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return found
