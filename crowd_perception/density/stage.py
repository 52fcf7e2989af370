"""From a frame to everything that later stages need of it."""

from dataclasses import dataclass

import cv2
import numpy as np

from crowd_perception.arrays import Picture
from crowd_perception.density.backends import load_backend
from crowd_perception.density.grid import DENSITY_STRIDE, DESCRIPTOR_STRIDE, cells_to_pixels
from crowd_perception.density.heads import descriptor_cells, find_heads
from crowd_perception.density.maps import pad_picture, without_haze
from crowd_perception.density.result import Density, DensityMap, Descriptors, Heads
from crowd_perception.errors import InputError
from crowd_perception.frame import Frame
from crowd_perception.geometry.motion_estimator import MotionEstimator
from crowd_perception.geometry.thumbnail import Thumbnail
from crowd_perception.settings import Settings
from crowd_perception.timeline import Timeline


@dataclass(frozen=True)
class Estimate:
    """What one picture shows by itself."""

    size: tuple[int, int]
    map: DensityMap
    heads: Heads
    descriptors: Descriptors
    thumbnail: Thumbnail


class DensityStage:
    def __init__(self, settings: Settings | None = None) -> None:
        settings = settings or Settings()
        self._settings = settings.density
        self._backend = load_backend(settings.runtime)
        self._timeline = Timeline(self.reset)
        self.reset()

    def reset(self) -> None:
        """Forget all earlier frames."""
        self._motion = MotionEstimator()
        self._timeline.clear()

    def process(self, frame: Frame) -> Density:
        return self.place(self.estimate(frame.picture), frame.stamp)

    def estimate(self, picture: Picture, *, concurrent: bool = False) -> Estimate:
        """The part of `process` that keeps no state. With `concurrent`, call it from several threads at once."""
        if picture.dtype != np.uint8 or picture.ndim != 3 or picture.shape[2] != 3 or not picture.size:
            raise InputError(f"a picture must be (height, width, 3) uint8, not {picture.shape} {picture.dtype}")
        shrink = max(1.0, max(picture.shape) / self._settings.max_side)
        seen = _shrunk(picture, shrink)

        density, descriptors_at = self._backend(pad_picture(seen), concurrent=concurrent)
        rows, columns = (-(-side // DENSITY_STRIDE) for side in seen.shape[:2])
        density = without_haze(density[:rows, :columns])
        heads, head_persons = find_heads(density, self._settings.head_threshold)
        cells, cell_persons = descriptor_cells(density, self._settings.descriptor_threshold)

        return Estimate(
            size=(picture.shape[1], picture.shape[0]),
            map=DensityMap(density, DENSITY_STRIDE * shrink),
            heads=Heads(cells_to_pixels(heads, shrink).astype(np.float32), head_persons),
            descriptors=Descriptors(
                positions=cells_to_pixels(cells, DESCRIPTOR_STRIDE * shrink).astype(np.float32),
                persons=cell_persons,
                vectors=descriptors_at(cells),
            ),
            thumbnail=Thumbnail.of(picture, density),
        )

    def place(self, estimate: Estimate, stamp: int) -> Density:
        """The rest of `process`: relate the picture to those before it. Call it in the order of the frames."""
        self._timeline.advance(stamp)
        motion = self._motion.update(estimate.thumbnail, stamp)
        return Density(stamp, estimate.size, estimate.map, estimate.heads, estimate.descriptors, motion)


def _shrunk(picture: Picture, shrink: float) -> Picture:
    if shrink == 1:
        return picture
    size = [max(1, round(side / shrink)) for side in picture.shape[1::-1]]
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
