"""The ground on which a picture can show people."""

from typing import Any

import cv2
import numpy as np
import shapely

from crowd_perception.density.doubts import SMALLEST_PERSON, sizes_seen
from crowd_perception.density.result import DensityMap
from crowd_perception.geometry.pose import CameraPose

TOO_FAR = "people would be too small to see from this far"
_SAMPLES = 65, 37


def footprint(pose: CameraPose, density: DensityMap) -> Any | None:
    """The polygon of ground on which people's heads are in view, and large enough to be found."""
    pixels = pose.sample_pixels(*_SAMPLES)
    sizes = sizes_seen(pose, pixels, density)
    usable = (sizes >= SMALLEST_PERSON).reshape(_SAMPLES[::-1]).view(np.uint8)
    outline = max(cv2.findContours(usable, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0], key=len, default=None)
    if outline is None or cv2.contourArea(outline) < 1:
        return None
    return shapely.Polygon(pose.places_of(pixels[np.asarray(outline[:, 0] @ [1, _SAMPLES[0]], int)])).buffer(0)
