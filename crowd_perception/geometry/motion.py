"""Where a picture lies relative to the others of its flight."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from crowd_perception.arrays import Floats


class MotionQuality(IntEnum):
    GROUND = 0
    """Measured on the ground between the people."""
    CROWD = 1
    """Too little ground shows, so it was measured on the people, and includes any walking that they share."""
    CUT = 2
    """The picture starts a new scene: nothing is known of where it lies relative to earlier ones."""
    UNKNOWN = 3
    """The picture is blank, or fits neither the last one nor a new scene. It is left out of matching and tracking."""
    ASSUMED = 4
    """The ground is too bare to measure on, or to tell a cut by, so the camera is taken to hold still."""


@dataclass(frozen=True)
class Place:
    """An earlier picture of ground that is in sight now, or just beside it."""

    number: int
    stamp: int
    to_picture: Floats
    """(3, 3) homography from its pixels to those of the current picture."""


@dataclass(frozen=True)
class CameraMotion:
    quality: MotionQuality
    anchor: int
    """Names the earlier picture in whose pixels the ground stands still."""
    to_anchor: Floats
    """(3, 3) homography from this picture's pixels to the anchor's."""
    previous_anchor_to_anchor: Floats | None = None
    """(3, 3) from the pixels of anchor number `anchor - 1`, unless a cut lies between the two."""
    places: tuple[Place, ...] = ()
    """The nearest first."""

    def is_restart_of(self, earlier: "CameraMotion") -> bool:
        """A density stage that is restarted numbers its anchors afresh, but sees the same people."""
        return abs(self.anchor - earlier.anchor) > 10_000

    def from_earlier(self, earlier: "CameraMotion") -> Floats | None:
        """The homography from an earlier picture's pixels to this one's, or None if they are unrelated."""
        to_anchor = earlier.to_anchor
        if earlier.anchor + 1 == self.anchor and self.previous_anchor_to_anchor is not None:
            to_anchor = self.previous_anchor_to_anchor @ to_anchor
        elif earlier.anchor != self.anchor:
            return None
        return np.asarray(np.linalg.solve(self.to_anchor, to_anchor))


STILL = CameraMotion(MotionQuality.ASSUMED, 0, np.eye(3), places=(Place(1, 0, np.eye(3)),))
"""The motion of a camera that is known to be fixed."""
