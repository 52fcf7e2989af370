"""The homography between two pictures, measured on the ground and not on the people who walk over it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from crowd_perception.arrays import Floats, Mask, Picture
from crowd_perception.geometry.homography import inside, scaling, transform

THUMBNAIL_SIDE = 640
# Lengths below are in thumbnail pixels.
_TOLERANCE = 1.5
_MIN_SUPPORT = 12
_MIN_CONTRAST = 8  # grey levels of the smoothed detail
_FLOW = {"winSize": (11, 11), "maxLevel": 4, "criteria": (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 0.03)}
# A person covers this much around their head: sideways and above, and further below.
_BODY, _HEAD_IN_BODY = np.ones((35, 19), np.uint8), (9, 27)


@dataclass(frozen=True)
class Thumbnail:
    grey: Picture
    crowd: Mask
    """uint8, 1 where heads are."""
    from_picture: Floats
    """(3, 3) from the full picture's pixels."""

    @classmethod
    def of(cls, picture: Picture, density: Floats) -> "Thumbnail":
        """`density` is a map of persons a cell that spans the picture."""
        height, width = picture.shape[:2]
        shrink = -(-max(height, width) // THUMBNAIL_SIDE)  # whole factors take OpenCV's fast path
        size = max(1, width // shrink), max(1, height // shrink)
        grey = cv2.resize(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), size, interpolation=cv2.INTER_AREA)
        crowd = cv2.resize((density > 0.01).view(np.uint8), size, interpolation=cv2.INTER_NEAREST)
        # Optical flow assumes constant brightness, which auto-exposure breaks.
        detail = cv2.addWeighted(grey, 1.5, cv2.blur(grey, (41, 41)), -1.5, 128)
        return cls(detail, crowd, scaling(size[0] / width, size[1] / height))

    @property
    def size(self) -> tuple[int, int]:
        return self.grey.shape[1], self.grey.shape[0]

    @property
    def is_blank(self) -> bool:
        """Whether it holds nothing but noise: a lens cap, a white-out or a lost video link."""
        smooth = cv2.blur(self.grey, (5, 5))
        return min(self.size) < 32 or int(np.count_nonzero(np.abs(smooth.astype(np.int16) - 128) > _MIN_CONTRAST)) < 20

    @cached_property
    def ground(self) -> Mask:
        return np.asarray(1 - cv2.dilate(self.crowd, _BODY, anchor=_HEAD_IN_BODY))

    @cached_property
    def corners(self) -> Floats:
        """(N, 2) points that can be followed. Ground has its own quota, as people have the stronger corners."""
        found = [
            cv2.goodFeaturesToTrack(self.grey, quota, 0.01, 12, mask=mask)
            for quota, mask in ((200, self.ground), (120, 1 - self.ground))
        ]
        return np.vstack([np.empty((0, 2), np.float32), *(one.reshape(-1, 2) for one in found if one is not None)])

    def on_ground(self, points: Floats) -> Mask:
        x, y = points.round().astype(int).clip(0, np.array(self.size) - 1).T
        return np.asarray(self.ground[y, x] > 0)


class Registration(NamedTuple):
    homography: Floats
    """From the first picture's pixels to the second's."""
    on_ground: bool


def register(first: Thumbnail, second: Thumbnail, guess: Floats) -> Registration | None:
    """Measure the motion from `first` to `second`, starting at `guess`. None if they share no view."""
    if first.size != second.size:
        return None
    guess = second.from_picture @ guess @ np.linalg.inv(first.from_picture)
    found = _follow_corners(first, second, guess)
    if found is None and (rough := _match_features(first, second)) is not None:
        found = _follow_corners(first, second, rough)
    if found is None:
        return None
    return found._replace(homography=np.linalg.inv(second.from_picture) @ found.homography @ first.from_picture)


def _follow_corners(first: Thumbnail, second: Thumbnail, guess: Floats) -> Registration | None:
    """Optical flow from `first` to `second`, which is warped by the guess so that roll and zoom do no harm."""
    start = first.corners[inside(transform(guess, first.corners), second.size)]
    if len(start) < _MIN_SUPPORT:
        return None
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    warped = cv2.warpPerspective(second.grey, guess, first.size, flags=flags, borderValue=128)
    end, followed, residual = cv2.calcOpticalFlowPyrLK(first.grey, warped, start, None, **_FLOW)  # type: ignore[call-overload]
    followed = (followed.ravel() > 0) & (residual.ravel() < 30)
    tried, start, end = len(start), start[followed], transform(guess, end[followed])

    everything = _fit(start, end, first.size)
    if everything is not None and _agree(everything, start, end, 3 * _TOLERANCE).sum() < 0.15 * tried:
        everything = None
    ground = first.on_ground(start)
    ground_only = _fit(start[ground], end[ground], first.size)
    if ground_only is not None and _agree(ground_only, start[ground], end[ground]).mean() >= 0.25:
        # People who stand still move with the ground, and steady the fit where no ground shows.
        agreeing = _agree(ground_only, start, end)
        refined = _fit(start[agreeing], end[agreeing], first.size)
        return Registration(ground_only if refined is None else refined, on_ground=True)
    return None if everything is None else Registration(everything, on_ground=False)


def _match_features(first: Thumbnail, second: Thumbnail) -> Floats | None:
    """A rough motion for jumps and turns that are beyond optical flow."""
    orb = cv2.ORB.create(1000, fastThreshold=10)
    (points, descriptors), (other_points, others) = (orb.detectAndCompute(one.grey, None) for one in (first, second))
    if not points or not other_points:
        return None
    matches = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(descriptors, others)
    start = np.array([points[match.queryIdx].pt for match in matches])
    end = np.array([other_points[match.trainIdx].pt for match in matches])
    return _fit(start, end, first.size, 2 * _TOLERANCE)


def _fit(start: Floats, end: Floats, size: tuple[int, int], tolerance: float = _TOLERANCE) -> Floats | None:
    """A homography where its support spans the picture; else a similarity, which is safe to extrapolate."""
    if len(start) < _MIN_SUPPORT:
        return None
    homography, support = cv2.findHomography(start, end, cv2.RANSAC, tolerance, maxIters=600)
    if homography is not None and support.sum() >= 2 * _MIN_SUPPORT and _is_plausible(homography, size):
        hull = cv2.convexHull(start[support.ravel() > 0].astype(np.float32))
        if cv2.contourArea(hull) > 0.25 * size[0] * size[1]:
            return homography
    similarity, support = cv2.estimateAffinePartial2D(start, end, ransacReprojThreshold=tolerance)
    if similarity is None or support.sum() < _MIN_SUPPORT:
        return None
    homography = np.vstack([similarity, [0, 0, 1]])
    return homography if _is_plausible(homography, size) else None


def _agree(homography: Floats, start: Floats, end: Floats, tolerance: float = _TOLERANCE) -> Mask:
    return np.asarray(np.linalg.norm(transform(homography, start) - end, axis=1) < tolerance)


def _is_plausible(homography: Floats, size: tuple[int, int]) -> bool:
    """Whether no corner of the picture is mirrored, or has its area changed more than fourfold."""
    depths = np.array([[0, 0, 1], [size[0], 0, 1], [0, size[1], 1], [*size, 1]]) @ homography[2]
    area_change = np.linalg.det(homography) / depths**3
    return bool(((area_change > 0.25) & (area_change < 4)).all())
