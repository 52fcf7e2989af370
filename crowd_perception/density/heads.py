"""Heads and the descriptors that belong to them, read off a density map."""

import cv2
import numpy as np
from scipy import ndimage

from crowd_perception.arrays import Floats, Ints
from crowd_perception.density.grid import DENSITY_STRIDE, DESCRIPTOR_STRIDE, cells_to_pixels, pixels_to_cells
from crowd_perception.geometry.peaks import summit_offset

_SMOOTHING = 0.7  # cells; joins the twin peaks of one large head
_MIN_PEAK = 0.004  # persons a cell
_READ_BEFORE = np.array([[1, 1, 1], [1, 0, 0], [0, 0, 0]], np.uint8)
_REACH = 5  # cells from its peak within which density belongs to a head


def find_heads(density: Floats, threshold: float) -> tuple[Floats, Floats]:
    """Sub-cell peak positions (N, 2) in pixels, and the persons (N,) that the density around each adds up to.

    Peaks that hold less than `threshold` are dropped. One that holds well over 1 is several merged heads.
    """
    smooth = cv2.GaussianBlur(density, (5, 5), _SMOOTHING)
    peaks = (smooth == cv2.dilate(smooth, np.ones((3, 3), np.uint8))) & (smooth > _MIN_PEAK)
    peaks &= cv2.dilate(peaks.view(np.uint8), _READ_BEFORE) == 0  # a plateau is one peak
    rows, columns = np.divmod(np.flatnonzero(peaks), density.shape[1])
    distance, nearest = nearest_marked(peaks)
    near = (distance <= _REACH) & (density > 0)
    persons = np.bincount(nearest[near], density[near], minlength=len(rows))
    kept = persons >= threshold
    rows, columns = rows[kept], columns[kept]

    # The logarithm of a Gaussian is a parabola, whose top three samples give exactly.
    around = np.arange(-1, 2)[:, None]
    across = smooth[rows, (columns + around).clip(0, density.shape[1] - 1)]
    down = smooth[(rows + around).clip(0, density.shape[0] - 1), columns]
    shift = summit_offset(*np.log(np.stack([across, down], axis=-1) + 1e-9))
    cells = np.column_stack([columns, rows]) + shift.clip(-0.5, 0.5)
    return cells_to_pixels(cells, DENSITY_STRIDE), persons[kept].astype(np.float32)


def sizes_at(log_sizes: Floats, heads: Floats) -> Floats:
    """How tall the people with these (N, 2) heads are, from the size head's map."""
    cells = pixels_to_cells(heads, DESCRIPTOR_STRIDE).T[::-1]
    return np.asarray(np.exp(ndimage.map_coordinates(log_sizes, cells, order=1, mode="nearest").clip(1, 7)))


def nearest_marked(marked: Floats) -> tuple[Floats, Ints]:
    """For each cell, the distance to the nearest marked cell, and that cell's rank among them in reading order."""
    distance, labels = cv2.distanceTransformWithLabels(
        (marked == 0).view(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    return distance, labels - 1


def descriptor_cells(density: Floats, threshold: float) -> tuple[Ints, Floats]:
    """Eq. 4: the stride-8 cells (M, 2), as column and row, that hold over `threshold` persons, and those persons."""
    even = cv2.copyMakeBorder(density, 0, density.shape[0] % 2, 0, density.shape[1] % 2, cv2.BORDER_CONSTANT)
    coarse = 4 * cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    rows, columns = np.nonzero(coarse > threshold)
    return np.column_stack([columns, rows]), coarse[rows, columns]
