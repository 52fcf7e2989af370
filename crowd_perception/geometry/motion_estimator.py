"""Follow the camera through a flight."""

import secrets
from dataclasses import dataclass, replace

import numpy as np

from crowd_perception.arrays import Floats
from crowd_perception.frame import SECOND
from crowd_perception.geometry.atlas import Atlas
from crowd_perception.geometry.motion import CameraMotion, MotionQuality
from crowd_perception.geometry.registration import register
from crowd_perception.geometry.thumbnail import Thumbnail

# Between neighbouring frames of a video, walking is too small to tell from the ground's motion. So
# frames are measured against a key frame that is kept for this long, which also slows drift.
_KEY_LIFETIME = 0.3 * SECOND
_LONGEST_GLITCH = 0.75 * SECOND  # frames that fit no earlier one for longer than this are a new scene
_KEY_REACH = 0.15  # of the long side
_MAX_DISTORTION = 1e4  # condition number past which chained homographies begin to lose precision


@dataclass(frozen=True)
class _Key:
    thumbnail: Thumbnail
    stamp: int
    motion: CameraMotion


class MotionEstimator:
    def __init__(self) -> None:
        # A random start keeps a restarted estimator's anchors apart from those of the one before.
        self._last = CameraMotion(MotionQuality.UNKNOWN, secrets.randbits(62), np.eye(3))
        self._atlas = Atlas(self._last.anchor)
        self._key: _Key | None = None
        self._step: Floats | None = None  # between the last two frames
        self._lost_since: int | None = None

    def update(self, thumbnail: Thumbnail, stamp: int) -> CameraMotion:
        if thumbnail.is_blank:
            return replace(self._last, quality=MotionQuality.UNKNOWN)

        motion = self._follow(self._key, thumbnail, stamp) if self._key else None
        if motion is None:
            self._lost_since = stamp if self._lost_since is None else self._lost_since
            if self._key and stamp - self._lost_since < _LONGEST_GLITCH:
                return replace(self._last, quality=MotionQuality.UNKNOWN)
            motion = CameraMotion(MotionQuality.CUT, self._last.anchor + 1, np.eye(3))
            self._key = _Key(thumbnail, stamp, motion)
        self._step = motion.from_earlier(self._last)
        self._last, self._lost_since = motion, None
        return replace(motion, places=self._atlas.update(thumbnail, stamp, self._step))

    def _follow(self, key: _Key, thumbnail: Thumbnail, stamp: int) -> CameraMotion | None:
        so_far = np.linalg.solve(self._last.to_anchor, key.motion.to_anchor)
        found = register(key.thumbnail, thumbnail, guess=so_far if self._step is None else self._step @ so_far)
        if found:
            # Soon after the key frame, a crowd holds together as well as ground does. The last full step knew better.
            too_soon = stamp - key.stamp < _KEY_LIFETIME and key.motion.quality is MotionQuality.CROWD
            homography = found.homography
            quality = MotionQuality.GROUND if found.on_ground and not too_soon else MotionQuality.CROWD
        elif key.thumbnail.is_bare and thumbnail.is_bare and key.thumbnail.size == thumbnail.size:
            homography, quality = so_far, MotionQuality.ASSUMED
        else:
            return None
        to_anchor = key.motion.to_anchor @ np.linalg.inv(homography)
        to_anchor /= np.cbrt(np.linalg.det(to_anchor))
        motion = replace(key.motion, quality=quality, to_anchor=to_anchor)

        to_unit = np.diag([1 / max(thumbnail.size), 1 / max(thumbnail.size), 1]) @ thumbnail.from_picture
        step = to_unit @ homography @ np.linalg.inv(to_unit)
        if stamp - key.stamp >= _KEY_LIFETIME or np.abs(step / step[2, 2] - np.eye(3)).max() > _KEY_REACH:
            if np.linalg.cond(to_unit @ to_anchor @ np.linalg.inv(to_unit)) > _MAX_DISTORTION:
                motion = CameraMotion(quality, motion.anchor + 1, np.eye(3), np.linalg.inv(to_anchor))
            self._key = _Key(thumbnail, stamp, motion)
        return motion
