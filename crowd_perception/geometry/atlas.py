"""Views of the ground that the camera has passed over, by which it knows that it has come back.

Chained homographies drift, so no view is placed on a common map. Each has its own transform to the current picture,
which follows the camera's motion and is measured afresh whenever the view is in sight.
"""

import cv2
import numpy as np

from crowd_perception.arrays import Floats, Ints
from crowd_perception.frame import SECOND
from crowd_perception.geometry.motion import Place
from crowd_perception.geometry.registration import register
from crowd_perception.geometry.thumbnail import Thumbnail

MOST_VIEWS = 1500  # of about 50 kB; an hour at 5 m/s with 40 m in sight
_MOST_REPORTED = 32
_NEW_VIEW = 0.7  # a picture that no view covers this much of becomes one
_LEAST_OVERLAP = 0.12
_TEND_EVERY, _CHECK_EVERY, _TRUST = int(0.3 * SECOND), 3 * SECOND, 6 * SECOND
_DRIFT = 0.03  # picture widths by which a view may be off, for each view made since
_SAMPLES = np.dstack([*np.meshgrid(np.linspace(0.04, 0.96, 8), np.linspace(0.04, 0.96, 8)), np.ones((8, 8))]).reshape(
    -1, 3
)
_TRIES_AT_CUT = 4
_VIEW = np.dtype(
    [
        ("number", np.uint64),
        ("stamp", int),
        ("scene", int),
        ("to_picture", float, (3, 3)),
        ("reckoned", float, (3, 3)),  # the same, never corrected: one poor measurement must not part neighbours
        ("trusted_until", int),
        ("checked", int),  # when its transform was last measured
        ("due", int),  # when to measure it again
        ("failures", int),
        ("retry_overlap", float),  # at which to do so sooner, after a failure
        ("jpeg", object),
    ]
)


class Atlas:
    def __init__(self, first_number: int) -> None:
        self._views, self._next_number = np.zeros(0, _VIEW), first_number
        self._scene, self._size = 0, (0, 0)
        self._tended: int | None = None
        self._shown = np.zeros(0, int)

    def update(self, thumbnail: Thumbnail, stamp: int, step: Floats | None) -> tuple[Place, ...]:
        """The known places in sight, the nearest first. `step` is the motion since the last call; None at a cut."""
        if thumbnail.picture_size != self._size:
            self._views, self._size, self._tended = self._views[:0], thumbnail.picture_size, None
        views = self._views
        if step is None:  # the camera may not have gone far, so the views stay where they were, on trial
            self._scene, self._tended = self._scene + 1, None
            views["trusted_until"], views["due"], views["failures"] = stamp - 1, stamp, 0
        else:
            for name in ("to_picture", "reckoned"):
                views[name] = _normalised(step @ views[name])
        if self._tended is None or stamp - self._tended >= _TEND_EVERY:
            self._tended = stamp
            # After a cut, everybody is counted at once unless their ground is known.
            any(self._check_one(thumbnail, stamp) for _ in range(_TRIES_AT_CUT if step is None else 1))
            self._shown = self._in_sight(thumbnail, stamp)
        return tuple(Place(int(v["number"]), int(v["stamp"]), v["to_picture"]) for v in self._views[self._shown])

    def _check_one(self, thumbnail: Thumbnail, stamp: int) -> bool:
        """Seek the view that most needs it: one in sight, or else one that drift may have put out of sight."""
        views, (overlaps, distances) = self._views, self._overlaps()
        trusted = views["trusted_until"] >= stamp
        astray = (
            ~trusted & (distances < 1 + _DRIFT * np.arange(len(views))[::-1]) & (stamp - views["stamp"] > 4 * _TRUST)
        )
        need = np.where(overlaps >= _LEAST_OVERLAP, 1 + overlaps + ~trusted, astray / (1 + distances))
        need = need * ((views["due"] <= stamp) | (overlaps > views["retry_overlap"]))
        if not need.any():
            return False
        index = int(need.argmax())
        view = views[index]
        guess = view["to_picture"] if overlaps[index] >= _LEAST_OVERLAP else np.eye(3)
        found = register(thumbnail.showing(view["jpeg"], guess), thumbnail, guess=np.eye(3))
        view["failures"] = 0 if found else min(view["failures"] + 1, 5)
        view["due"] = stamp + (_CHECK_EVERY << view["failures"])
        view["retry_overlap"] = 1 if found else overlaps[index] + _LEAST_OVERLAP
        if found:
            # Views made at about the same time have drifted together. One that shows more was measured better.
            alike = np.abs(views["stamp"] - view["stamp"]) <= (stamp - view["stamp"]) / 2
            alike &= views["scene"] == view["scene"]
            alike &= (stamp - views["checked"] > _CHECK_EVERY) | (overlaps <= overlaps[index])
            correction = found.homography @ guess @ np.linalg.pinv(view["reckoned"])
            views["to_picture"][alike] = _normalised(correction @ views["reckoned"][alike])
            view["checked"], view["trusted_until"] = stamp, stamp + _TRUST
        return bool(found)

    def _in_sight(self, thumbnail: Thumbnail, stamp: int) -> Ints:
        """The indices of the views to report, after making one of this picture if none covers it."""
        overlaps = self._overlaps()[0] * (self._views["trusted_until"] >= stamp)
        if not (overlaps >= _NEW_VIEW).any():
            jpeg = cv2.imencode(".jpg", thumbnail.grey, [cv2.IMWRITE_JPEG_QUALITY, 70])[1]
            view = (
                self._next_number,
                stamp,
                self._scene,
                np.eye(3),
                np.eye(3),
                stamp,
                stamp,
                stamp + _CHECK_EVERY,
                0,
                1,
                jpeg,
            )
            self._views, overlaps = np.append(self._views, np.array([view], _VIEW)), np.append(overlaps, 1)
            self._next_number += 1
            if len(overlaps) > MOST_VIEWS:
                stalest = self._views["trusted_until"].argmin()
                self._views, overlaps = np.delete(self._views, stalest), np.delete(overlaps, stalest)
        # The next view along an earlier pass is as well placed as the one before it, and may hold people in sight.
        views, shown = self._views, overlaps > 0
        joined = views["scene"][1:] == views["scene"][:-1]
        shown = shown | np.r_[False, shown[:-1] & joined] | np.r_[shown[1:] & joined, False]
        views["trusted_until"][shown] = stamp + _TRUST
        return np.flatnonzero(shown)[np.argsort(-overlaps[shown], kind="stable")][:_MOST_REPORTED]

    def _overlaps(self) -> tuple[Floats, Floats]:
        """For each view, the share of it and the picture that they have in common, and how many widths off it is."""
        extent, to_picture = np.array([*self._size, 1.0]), self._views["to_picture"]
        to_picture = to_picture * extent / extent[:, None]  # between unit squares
        rows = to_picture.swapaxes(0, 1)
        to_view = np.cross(rows[[1, 2, 0]], rows[[2, 0, 1]]).transpose(1, 2, 0)  # the adjugate, which always exists
        shares = []
        for matrices in (to_view, to_picture):
            mapped = matrices @ _SAMPLES.T
            shares.append(((mapped[:, :2] > 0) & (mapped[:, :2] < mapped[:, 2:])).all(axis=1).mean(axis=1))
        centres = mapped.mean(axis=2)
        distances = np.linalg.norm(centres[:, :2] / np.maximum(centres[:, 2:], 1e-9) - 0.5, axis=1)
        return np.minimum(*shares), distances


def _normalised(matrices: Floats) -> Floats:
    return np.asarray(matrices / np.linalg.norm(matrices, axis=(1, 2), keepdims=True))
