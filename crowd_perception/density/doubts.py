"""Signs that a picture's count is too low.

Each limit is about where held-out pictures, degraded step by step, had lost a quarter of their count.
"""

import numpy as np

from crowd_perception.arrays import Floats, Picture
from crowd_perception.density.grid import DENSITY_STRIDE
from crowd_perception.density.result import DensityMap, Doubt, Heads
from crowd_perception.geometry.pose import CameraPose

_DARK = 40  # the level, of 255, that nine tenths of the picture are under
SMALLEST_PERSON, _LARGE = 16.0, 60.0  # px tall
_BLURRED, _BLURRED_FOR_LARGE = 0.42, 0.32
_FEW = 3  # heads, too few to tell the size of the rest
_NEAR, _FAR = 2, 8  # px
_SAMPLES = 120  # along the long side


def sharpness(picture: Picture) -> float:
    """How much of the edges' rise over _FAR pixels happens within _NEAR, in the most smeared of four directions.

    It is about 0.65 for a sharp picture, and falls toward 0.25.
    """
    height, width = picture.shape[:2]
    if min(height, width) <= 4 * _FAR:
        return 1.0
    step = -(-max(height, width) // (2 * _SAMPLES))

    def levels(down: int, right: int) -> Picture:
        return picture[_FAR + down : height - _FAR + down : step, _FAR + right : width - _FAR + right : step, 1]

    centre, ratios = levels(0, 0).astype(np.float32), []
    for down, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
        # The fourth power lets edges outweigh noise.
        near, far = (np.square(np.square(levels(k * down, k * right) - centre)).mean() for k in (_NEAR, _FAR))
        ratios.append(((near + 1e-6) / (far + 1e-6)) ** 0.25)
    return float(min(ratios))


def sizes_seen(pose: CameraPose, pixels: Floats, density: DensityMap) -> Floats:
    """How tall people at these pixels would be for the network, without any enlarging; 0 near the horizon."""
    return np.asarray(np.nan_to_num(pose.sizes_of(pixels)) * min(1.0, DENSITY_STRIDE / density.cell_size))


def doubts_by_pose(pose: CameraPose, density: DensityMap) -> Doubt:
    """A pose tells of people who are too small even to be found."""
    return Doubt(Doubt.SMALL_PEOPLE * bool(sizes_seen(pose, pose.sample_pixels(5, 5), density).max() < SMALLEST_PERSON))


def find_doubts(picture: Picture, heads: Heads, shrink: float) -> Doubt:
    """`picture` is the camera's, or its copy for the network if that was shrunk, by `shrink` ≤ 1."""
    sizes = shrink * heads.sizes[heads.sizes > 0]
    known = len(sizes) >= _FEW
    large = known and np.quantile(sizes, 0.25) > _LARGE
    step = -(-max(picture.shape) // _SAMPLES)
    found = {
        Doubt.BLURRED: sharpness(picture) < (_BLURRED_FOR_LARGE if large else _BLURRED),
        Doubt.DARK: np.quantile(picture[::step, ::step, 1], 0.9) < _DARK,
        Doubt.SMALL_PEOPLE: known and np.median(sizes) < SMALLEST_PERSON,
    }
    return Doubt(sum(doubt for doubt, applies in found.items() if applies))
