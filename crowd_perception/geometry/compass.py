"""Find north for a camera with no heading, by comparing its way over the pictures with its way by GPS."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from crowd_perception.arrays import Floats
from crowd_perception.geometry.pose import CameraPose

_BASELINE = 25.0  # m


class Compass:
    """Places are complex numbers, east + i north."""

    def __init__(self) -> None:
        self.oriented = False
        self._seen = self._place = 0j  # the way so far, and the camera's place, by the pictures
        self._start: complex | None = None

    def orient(self, measured: CameraPose, pixels: Floats, carried: Floats | None) -> tuple[CameraPose, bool]:
        """The pose with a heading, and whether that has just been set anew. `carried` is the ground at `pixels`."""
        fix, turn = complex(*measured.position[:2]), 1 + 0j
        self._start = fix if self._start is None else self._start
        if carried is not None:
            known = np.isfinite(carried[:, 0])
            around, target = measured.to_ground(pixels[known], 0) @ [1, 1j] - fix, carried[known] @ [1, 1j]
            turn = np.exp(1j * np.angle(np.vdot(around - around.mean(), target)))
            place = (target - turn * around).mean()
            self._seen, self._place = self._seen + place - self._place, place
        flown, turned = fix - self._start, False
        if abs(flown) >= _BASELINE and measured.origin:
            if turned := 0.6 < abs(self._seen) / abs(flown) < 1.6:
                turn, self._place = turn * np.exp(1j * np.angle(flown / self._seen)), fix
            self.oriented, self._start, self._seen = self.oriented or turned, fix, 0j
        place = fix if self.oriented else self._place
        return replace(
            measured,
            position=np.array([place.real, place.imag, measured.position[2]]),
            rotation=Rotation.from_euler("z", np.angle(turn)).as_matrix() @ measured.rotation,
            origin=measured.origin if self.oriented else None,
        ), turned
