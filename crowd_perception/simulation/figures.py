"""People drawn as upright figures with clothes, a gait and a shadow."""

from dataclasses import dataclass

import cv2
import numpy as np

from crowd_perception.arrays import Floats, Picture
from crowd_perception.geometry.homography import inside
from crowd_perception.simulation.camera import Camera

_SKIN, _HAIR, _TOP, _TROUSERS = range(4)
# Joints of a person 1.7 m tall: metres forward, left and up, then the forward swing at full stride.
_JOINTS = np.array(
    [
        [0.0, 0.09, 0.05, 0.3],  # 0, 1: feet
        [0.0, -0.09, 0.05, -0.3],
        [0.0, 0.08, 0.9, 0.0],  # 2, 3: hips
        [0.0, -0.08, 0.9, 0.0],
        [0.0, 0.17, 1.36, 0.0],  # 4, 5: shoulders
        [0.0, -0.17, 1.36, 0.0],
        [0.03, 0.26, 0.85, -0.2],  # 6, 7: hands
        [0.03, -0.26, 0.85, 0.2],
        [0.03, 0.0, 1.57, 0.0],  # 8: face
        [-0.01, 0.0, 1.61, 0.0],  # 9: crown
    ]
)
_HEAD = 9
# From the ground up, the order in which a camera above sees them overlap: joint, joint, width in m, material.
_LIMBS = [
    (0, 2, 0.14, _TROUSERS),
    (1, 3, 0.14, _TROUSERS),
    (6, 6, 0.09, _SKIN),
    (7, 7, 0.09, _SKIN),
    (4, 6, 0.08, _TOP),
    (5, 7, 0.08, _TOP),
    (2, 4, 0.19, _TOP),
    (3, 5, 0.19, _TOP),
    (4, 5, 0.18, _TOP),
    (8, 8, 0.18, _SKIN),
    (9, 9, 0.19, _HAIR),
]
_SHIFT = 3  # OpenCV draws at 1/8 px


@dataclass(frozen=True)
class Figures:
    stature: Floats
    """(N,) m."""
    colours: Floats
    """(N, 4, 3) skin, hair, top and trousers."""
    facing: Floats
    """(N,) rad, for those who stand."""
    sun: Floats
    """(2,) shadow on the ground for each metre of height."""

    @classmethod
    def random(cls, rng: np.random.Generator, people: int) -> "Figures":
        def tones(low: float, high: float, tint: tuple[float, float, float]) -> Floats:
            return np.outer(rng.uniform(low, high, people), tint)

        colours = [
            tones(100, 235, (0.62, 0.76, 1)),
            tones(0, 1, (1, 1, 1)) ** 4 * [90, 120, 140] + 20,
            tones(30, 225, (1, 1, 1)) + rng.normal(0, 45, (people, 3)),
            tones(25, 130, (1.15, 0.95, 0.85)),
        ]
        return cls(
            stature=rng.normal(1.7, 0.09, people),
            colours=np.stack(colours, axis=1).clip(0, 255),
            facing=rng.uniform(0, 2 * np.pi, people),
            sun=rng.normal(0, 0.35, 2),
        )

    @property
    def head_heights(self) -> Floats:
        return np.asarray(_JOINTS[_HEAD, 2] * self.stature / 1.7)

    def draw(self, picture: Picture, camera: Camera, *, positions: Floats, velocities: Floats, time: float) -> Floats:
        """Draw everybody onto `picture`, and return their (N, 2) head pixels."""
        joints = self._pose(positions, velocities, time)
        pixels, depths = camera.project(joints)
        shadows = camera.project(joints + joints[..., 2:] * [*self.sun, -1])[0]
        scales = camera.focal_length / depths[:, _HEAD]
        shown = np.flatnonzero(inside(pixels[:, _HEAD], camera.size, margin=-0.15 * camera.size[0]))
        shown = shown[np.argsort(-depths[shown, _HEAD])]

        shaded = picture.copy()
        for person in shown:
            _draw_limbs(shaded, shadows[person], scales[person], np.zeros((4, 3)))
        cv2.addWeighted(picture, 0.7, shaded, 0.3, 0, dst=picture)
        for person in shown:
            _draw_limbs(picture, pixels[person], scales[person], self.colours[person])
        return pixels[:, _HEAD]

    def _pose(self, positions: Floats, velocities: Floats, time: float) -> Floats:
        """(N, joints, 3) in the world."""
        speed = np.linalg.norm(velocities, axis=1)
        facing = np.where(speed > 0.1, np.arctan2(velocities[:, 1], velocities[:, 0]), self.facing)
        stride = speed.clip(0, 1) * np.sin(5.7 * time + 9 * self.facing)
        forward, left = _JOINTS[:, 0] + stride[:, None] * _JOINTS[:, 3], _JOINTS[:, 1]
        cos, sin = np.cos(facing)[:, None], np.sin(facing)[:, None]
        east = positions[:, :1] + forward * cos - left * sin
        north = positions[:, 1:] + forward * sin + left * cos
        return np.stack([east, north, _JOINTS[:, 2] * self.stature[:, None] / 1.7], axis=-1)


def _draw_limbs(picture: Picture, pixels: Floats, scale: float, colours: Floats) -> None:
    points, palette = (pixels * 2**_SHIFT).round().astype(int).tolist(), colours.tolist()
    for start, end, width, material in _LIMBS:
        thickness = max(1, round(width * scale) - 1)  # anti-aliasing adds a pixel
        cv2.line(picture, points[start], points[end], palette[material], thickness, cv2.LINE_AA, _SHIFT)
