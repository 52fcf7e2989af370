"""The homography between two pictures, measured on the ground and not on the people who walk over it."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from crowd_perception.arrays import Floats, Ints, Mask, Picture
from crowd_perception.geometry.homography import inside, transform
from crowd_perception.geometry.peaks import summit_offset
from crowd_perception.geometry.thumbnail import PATCH, Thumbnail

# Lengths are in thumbnail pixels.
_TOLERANCE = 1.5
_MIN_SUPPORT = 12
_OPEN_GROUND = 0.5  # share of the picture; with less, the ground is sought between the people
_WIDE_SEARCH, _NARROW_SEARCH = 18, 4
_RIGID, _SHORT_STEP = 0.45, 8
_MIN_RIGID_PATCHES = 20
_MIN_LIKENESS = 0.65
_FLOW = {"winSize": (11, 11), "maxLevel": 4, "criteria": (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 0.03)}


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
    if found is None and first.ground.mean() >= _OPEN_GROUND:  # large walkers can drown out plain ground
        found = _follow_corners(first.without_people(), second.without_people(), guess)
    if found is None:
        return None
    return found._replace(homography=np.linalg.inv(second.from_picture) @ found.homography @ first.from_picture)


def _follow_corners(first: Thumbnail, second: Thumbnail, guess: Floats) -> Registration | None:
    """Optical flow from `first` to `second`, which is warped by the guess so that roll and zoom do no harm."""
    packed = first.ground.mean() < _OPEN_GROUND
    if packed and (between := _rigid_ground(first, second, guess)) is not None:
        return Registration(between, on_ground=True)
    start = first.corners[inside(transform(guess, first.corners), second.size)]
    if len(start) < _MIN_SUPPORT:
        return None
    warped = _warped(second, guess)
    end, followed, residual = cv2.calcOpticalFlowPyrLK(first.grey, warped, start, None, **_FLOW)  # type: ignore[call-overload]
    followed = (followed.ravel() > 0) & (residual.ravel() < 30)
    tried, start, end = len(start), start[followed], transform(guess, end[followed])

    everything = _fit(start, end, first.size)
    if everything is not None and _agree(everything, start, end, 3 * _TOLERANCE).sum() < 0.15 * tried:
        everything = None
    if everything is not None and packed:
        between = _ground_between_people(first, second, everything)
        return Registration(everything, on_ground=False) if between is None else Registration(between, on_ground=True)
    ground = first.on_ground(start)
    ground_only = _fit(start[ground], end[ground], first.size)
    if ground_only is not None and _agree(ground_only, start[ground], end[ground]).mean() >= 0.25:
        # People who stand still move with the ground, and steady the fit where no ground shows.
        agreeing = _agree(ground_only, start, end)
        refined = _fit(start[agreeing], end[agreeing], first.size)
        return Registration(ground_only if refined is None else refined, on_ground=True)
    return None if everything is None else Registration(everything, on_ground=False)


def _ground_between_people(first: Thumbnail, second: Thumbnail, rough: Floats) -> Floats | None:
    """Seek small patches of ground around where the `rough` motion, which may be the crowd's, puts them.

    Optical flow fails here: its coarse levels see only the people, whose contrast is far stronger.
    """
    start, end = _find_patches(first, second, rough, _WIDE_SEARCH)
    if len(start) < _MIN_SUPPORT:
        return None
    # Relative to the crowd the ground moves simply, so a few patches among many false ones can fix that motion.
    correction = cv2.estimateAffine2D(start, transform(np.linalg.inv(rough), end), ransacReprojThreshold=_TOLERANCE)[0]
    if correction is None or not _is_plausible(closer := rough @ np.vstack([correction, [0, 0, 1]]), first.size):
        return None
    return _rigid_ground(first, second, closer)


def _rigid_ground(first: Thumbnail, second: Thumbnail, guess: Floats) -> Floats | None:
    """The ground's motion, if it is close to the guess."""
    start, end = _find_patches(first, second, guess, _NARROW_SEARCH)
    homography = _fit(start, end, first.size, _RIGID)
    # Shadows and clothes match too, but only ground holds together to a fraction of a pixel.
    if homography is None or (support := _agree(homography, start, end, _RIGID).sum()) < _MIN_RIGID_PATCHES:
        return None
    # A homography can bend to take in some of the people as well, and a short step has no need of one.
    similarity = _similarity(start, end, first.size, _RIGID)
    if similarity is None or not _agree(similarity, start, start, _SHORT_STEP).all():
        return homography
    return similarity if _agree(similarity, start, end, _RIGID).sum() >= 0.8 * support else homography


def _find_patches(first: Thumbnail, second: Thumbnail, guess: Floats, search: int) -> tuple[Floats, Floats]:
    """The gaps of `first` that are found within `search` pixels of the guess, and where in `second`."""
    half = PATCH // 2
    start, reach = first.gaps[inside(first.gaps, first.size, half)].astype(int), half + search
    padded = cv2.copyMakeBorder(_warped(second, guess), reach, reach, reach, reach, cv2.BORDER_CONSTANT, value=(128,))
    likeness = _likeness(_squares(first.grey, start - half, PATCH), _squares(padded, start, 2 * reach + 1))
    likeness, side = likeness.reshape((2 * search + 1) ** 2, len(start)), 2 * search + 1
    best = likeness.argmax(axis=0)
    shifts = np.column_stack([best % side, best // side]) - search
    found = np.flatnonzero((likeness.max(axis=0) > _MIN_LIKENESS) & (np.abs(shifts) < search).all(axis=1))
    around = (likeness[best[found, None] + step * np.array([1, side]), found[:, None]] for step in (-1, 0, 1))
    return start[found].astype(float), transform(guess, start[found] + shifts[found] + summit_offset(*around))


def _squares(grey: Picture, corners: Ints, side: int) -> Floats:
    """(side, side, N) levels around 0."""
    squares = sliding_window_view(grey, (side, side))[corners[:, 1], corners[:, 0]]
    return np.ascontiguousarray(squares.transpose(1, 2, 0), np.float32) - 128


def _likeness(patches: Floats, areas: Floats) -> Floats:
    """The normalised correlation of each patch with its own area, as (shifts down, shifts across, N)."""

    def summed(values: Floats) -> Floats:
        return np.asarray(sliding_window_view(sliding_window_view(values, PATCH, 0).sum(-1), PATCH, 1).sum(-1))

    patches = patches - patches.mean(axis=(0, 1))
    products = np.einsum("yxnij,ijn->yxn", sliding_window_view(areas, (PATCH, PATCH), (0, 1)), patches)
    spreads = (summed(areas**2) - summed(areas) ** 2 / PATCH**2).clip(0) * np.square(patches).sum(axis=(0, 1))
    return np.asarray(products / np.sqrt(spreads + 1))


def _warped(second: Thumbnail, homography: Floats) -> Picture:
    """`second` as the first picture would show it, if `homography` were the motion between them."""
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(second.grey, homography, second.size, flags=flags, borderValue=128)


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
    homography, support = cv2.findHomography(start, end, cv2.USAC_ACCURATE, tolerance, maxIters=600)
    if homography is not None and support.sum() >= 2 * _MIN_SUPPORT and _is_plausible(homography, size):
        hull = cv2.convexHull(start[support.ravel() > 0].astype(np.float32))
        if cv2.contourArea(hull) > 0.25 * size[0] * size[1]:
            return homography
    return _similarity(start, end, size, tolerance)


def _similarity(start: Floats, end: Floats, size: tuple[int, int], tolerance: float) -> Floats | None:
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
