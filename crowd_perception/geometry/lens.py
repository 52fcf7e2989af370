"""Between a camera's pixels and the directions that they see."""

from dataclasses import dataclass, field, replace
from typing import Any

import cv2
import numpy as np

from crowd_perception.arrays import Floats
from crowd_perception.geometry.homography import scaling, transform

_ITERATIONS = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 30, 0.01  # OpenCV's own five fall short in corners


@dataclass(frozen=True)
class Lens:
    size: tuple[int, int]
    matrix: Floats
    """(3, 3) CameraInfo's K."""
    distortion: Floats = field(default_factory=lambda: np.zeros(0))
    """OpenCV's coefficients."""
    fisheye: bool = False

    @classmethod
    def of_view(cls, size: tuple[int, int], degrees: float) -> "Lens":
        """A perfect lens that sees this angle across the picture's width."""
        focal = size[0] / 2 / np.tan(np.radians(degrees) / 2)
        return cls(size, np.array([[focal, 0, (size[0] - 1) / 2], [0, focal, (size[1] - 1) / 2], [0, 0, 1]]))

    @property
    def focal_length(self) -> float:
        return float(self.matrix[0, 0])

    def resized(self, size: tuple[int, int]) -> "Lens":
        return replace(self, size=size, matrix=scaling(size[0] / self.size[0], size[1] / self.size[1]) @ self.matrix)

    def pixels(self, rays: Floats) -> Floats:
        """The reverse of `rays`, for (N, 3) directions ahead."""
        project: Any = cv2.fisheye.projectPoints if self.fisheye else cv2.projectPoints
        distortion = self.distortion if len(self.distortion) else np.zeros(4)
        return np.reshape(
            project(rays[None].astype(float), np.zeros(3), np.zeros(3), self.matrix, distortion)[0], (-1, 2)
        )

    def rays(self, pixels: Floats) -> Floats:
        """(N, 3) directions right, down and forward, with forward 1."""
        points = np.array(pixels, float).reshape(-1, 1, 2)
        if len(points) and self.fisheye:
            points = cv2.fisheye.undistortPoints(points, self.matrix, self.distortion, P=self.matrix)
        elif len(points) and self.distortion.any():
            points = cv2.undistortImagePoints(points, self.matrix, self.distortion, None, _ITERATIONS)
        return np.column_stack([transform(np.linalg.inv(self.matrix), points.reshape(-1, 2)), np.ones(len(points))])
