"""Where the camera is over the ground. The map's axes are east, north and up, in metres, and the ground is z = 0."""

from dataclasses import dataclass, field

import numpy as np

from crowd_perception.arrays import Floats
from crowd_perception.geometry.earth import Fix
from crowd_perception.geometry.lens import Lens

LEAST_DEPRESSION = np.radians(10)  # nearer the horizon, one degree of tilt moves a point by a tenth of its distance


@dataclass(frozen=True)
class CameraPose:
    position: Floats
    """(3,)."""
    rotation: Floats
    """(3, 3) from the camera's right, down and forward to the map."""
    lens: Lens
    head_height: float
    origin: Fix | None = None
    """Where the map lies on the earth. Without it, the map's north is arbitrary."""
    epoch: int = 0
    """Changes when the map does: positions of different epochs are unrelated."""
    velocity: Floats = field(default_factory=lambda: np.zeros(2))
    """(2,) m/s."""
    offset: Floats = field(default_factory=lambda: np.zeros(3))
    """(3,) from the map to the autopilot's own frame, whose z = 0 is not the ground and which may have jumped."""

    def to_ground(self, pixels: Floats, height: float | Floats) -> Floats:
        """The (N, 2) places of things seen at these pixels and known to be this high; NaN too near the horizon."""
        rays, drop = self.lens.rays(pixels) @ self.rotation.T, self.position[2] - height
        steep = (-rays[:, 2] > np.sin(LEAST_DEPRESSION) * np.linalg.norm(rays, axis=1)) & (drop > 0)
        return np.asarray(self.position[:2] + rays[:, :2] * (drop / np.where(steep, -rays[:, 2], np.nan))[:, None])

    def places_of(self, heads: Floats) -> Floats:
        """Where the people with these (N, 2) head pixels stand."""
        return self.to_ground(heads, self.head_height)

    def head_pixel(self, place: tuple[float, float]) -> Floats | None:
        """Where somebody's head at this place would be; None if that is far outside the picture."""
        ray = (np.array([*place, self.head_height]) - self.position) @ self.rotation
        widest = np.abs(self.lens.rays(self.sample_pixels(2, 2))).max(axis=0)
        return self.lens.pixels(ray[None])[0] if (np.abs(ray) <= 1.1 * widest * ray[2]).all() else None

    def sizes_of(self, heads: Floats) -> Floats:
        """How tall, in pixels, people with their heads here seem. From straight above they look 1 m tall."""
        offsets = self.places_of(heads) - self.position[:2]
        offsets = np.column_stack([offsets, np.full(len(heads), self.head_height - self.position[2])])
        side_on = np.linalg.norm(offsets[:, :2], axis=1) / np.linalg.norm(offsets, axis=1)
        return np.asarray((1 + 0.7 * side_on) * self.lens.focal_length / (offsets @ self.rotation[:, 2]))

    def sample_pixels(self, across: int, down: int) -> Floats:
        """(down × across, 2) pixels, evenly from border to border."""
        width, height = self.lens.size
        return np.dstack(np.meshgrid(np.linspace(0, width, across), np.linspace(0, height, down))).reshape(-1, 2) - 0.5


@dataclass(frozen=True)
class Location:
    """What telemetry says about a frame."""

    pose: CameraPose | None = None
    reason: str = "there is no telemetry"
    """Why there is no ground position; empty with a pose."""
    aircraft: tuple[float, float, float] | None = None
    """Latitude, longitude and height above the ground, each NaN if unknown."""
    heading_known: bool = True
    """If not, the pose's heading is arbitrary, though its position may not be. The density stage then finds it."""


NOWHERE = Location()
