"""How far to enlarge or shrink a picture, so that the network sees its people at the size that it knows best."""

from collections import deque

import cv2
import numpy as np

from crowd_perception.arrays import Floats, Picture
from crowd_perception.density.result import Heads
from crowd_perception.geometry.pose import CameraPose

BEST_SIZES = 60.0, 180.0  # px tall
LAG = 5  # frames between a picture and the first whose zoom it sways, so that several can be in the network at once
_RANGE = 0.5, 2.0
_MOST_PIXELS = 1920 * 1080  # that a picture is enlarged to
_STEPS_PER_DOUBLING = 4  # few, as each new picture size costs OpenVINO some set-up
_DOUBT = 1.0  # persons of a good size that are added to those seen, so that an empty picture is left as it is
_SMOOTHING = 0.3


def wished_steps(heads: Heads) -> float:
    """The zoom that suits these people, in steps. The small ones matter more, as they are the ones that get lost."""
    return _steps_for(heads.sizes, heads.persons)


def steps_by_pose(pose: CameraPose) -> float:
    """The same for people all over the view, whose size follows from the ground's resolution."""
    sizes = np.nan_to_num(pose.sizes_of(pose.sample_pixels(5, 5)))
    return _steps_for(sizes, np.ones_like(sizes))


def _steps_for(sizes: Floats, persons: Floats) -> float:
    wishes = np.log2(sizes.clip(*BEST_SIZES) / sizes.clip(1)).clip(-1.5, 1.5)
    weights = persons * (sizes > 0) * 2 ** (wishes / 2)
    return float(_STEPS_PER_DOUBLING * (weights @ wishes) / (weights.sum() + _DOUBT))


def zoom_of(steps: float, picture: Picture, max_side: int) -> float:
    height, width = picture.shape[:2]
    largest = min(_RANGE[1], max(1.0, (_MOST_PIXELS / (height * width)) ** 0.5), max_side / max(height, width))
    return min(max(2.0 ** (round(steps) / _STEPS_PER_DOUBLING), _RANGE[0]), largest)


def zoomed(picture: Picture, zoom: float) -> Picture:
    if zoom == 1:
        return picture
    size = [max(1, round(side * zoom)) for side in picture.shape[1::-1]]
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA if zoom < 0.7 else cv2.INTER_LINEAR)


class ZoomControl:
    """Follows the size of the people through a flight, and changes the zoom seldom."""

    def __init__(self, wish: float) -> None:
        self._smooth = wish
        self._coming = deque([round(self._smooth)] * LAG, LAG)

    def steps(self, ahead: int) -> int:
        """For the next frame to be observed, or for the one `ahead` frames after that."""
        return self._coming[ahead]

    def observe(self, wish: float) -> None:
        self._smooth += _SMOOTHING * (wish - self._smooth)
        latest = self._coming[-1]
        self._coming.append(round(self._smooth) if abs(self._smooth - latest) > 1 else latest)
