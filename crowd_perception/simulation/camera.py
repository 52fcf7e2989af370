"""A pinhole camera on the simulated aircraft."""

from dataclasses import dataclass

import numpy as np

from crowd_perception.arrays import Floats

FIELD_OF_VIEW = np.radians(65)  # across the picture


@dataclass(frozen=True)
class Camera:
    position: Floats
    """East, north and up, m."""
    heading: float
    """Clockwise from north, rad."""
    tilt: float
    """Below the horizon, rad."""
    size: tuple[int, int]

    @property
    def focal_length(self) -> float:
        return float(self.size[0] / 2 / np.tan(FIELD_OF_VIEW / 2))

    @property
    def intrinsics(self) -> Floats:
        focal, (width, height) = self.focal_length, self.size
        return np.array([[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]])

    @property
    def matrix(self) -> Floats:
        """The (3, 4) projection from the world to pixels."""
        level = np.array([np.sin(self.heading), np.cos(self.heading), 0])
        forward = np.cos(self.tilt) * level - [0, 0, np.sin(self.tilt)]
        right = np.array([level[1], -level[0], 0])
        rotation = np.stack([right, np.cross(forward, right), forward])
        return np.asarray(self.intrinsics @ np.column_stack([rotation, -rotation @ self.position]))

    @property
    def ground_to_pixels(self) -> Floats:
        return self.matrix[:, [0, 1, 3]]

    def project(self, points: Floats) -> tuple[Floats, Floats]:
        """Pixels (..., 2) and depths (...) of world points (..., 3). Points behind the camera land far outside."""
        matrix = self.matrix
        mapped = points @ matrix[:, :3].T + matrix[:, 3]
        depth = mapped[..., 2].clip(0.01)
        return mapped[..., :2] / depth[..., None], depth
