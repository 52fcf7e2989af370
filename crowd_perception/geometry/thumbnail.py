"""A small grey copy of a frame, and the places in it from which the camera's motion can be measured."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from crowd_perception.arrays import Floats, Mask, Picture
from crowd_perception.geometry.homography import scaling

THUMBNAIL_SIDE = 640
PATCH = 9  # thumbnail pixels, like the lengths below
_BLOCKS_ACROSS = 24
_MIN_CONTRAST = 8  # grey levels of the smoothed detail
# A person covers this much around their head: sideways and above, and further below.
_BODY, _HEAD_IN_BODY = np.ones((35, 19), np.uint8), (9, 27)
_NOBODY = np.empty((0, 3))


@dataclass(frozen=True)
class Thumbnail:
    grey: Picture
    crowd: Mask
    """uint8, 1 where heads are."""
    from_picture: Floats
    """(3, 3) from the full picture's pixels."""
    people: Floats
    """(N, 3) head and height of each person whose size is known."""

    @classmethod
    def of(cls, picture: Picture, density: Floats, people: Floats = _NOBODY) -> "Thumbnail":
        """`density` is a map of persons a cell that spans the picture. `people` are in the picture's pixels."""
        height, width = picture.shape[:2]
        shrink = -(-max(height, width) // THUMBNAIL_SIDE)  # whole factors take OpenCV's fast path
        size = max(1, width // shrink), max(1, height // shrink)
        grey = cv2.resize(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), size, interpolation=cv2.INTER_AREA)
        crowd = cv2.resize((density > 0.01).view(np.uint8), size, interpolation=cv2.INTER_NEAREST)
        # Optical flow assumes constant brightness, which auto-exposure breaks.
        detail = cv2.addWeighted(grey, 1.5, cv2.blur(grey, (41, 41)), -1.5, 128)
        return cls(detail, crowd, scaling(size[0] / width, size[1] / height), people / shrink)

    @property
    def size(self) -> tuple[int, int]:
        return self.grey.shape[1], self.grey.shape[0]

    @property
    def picture_size(self) -> tuple[int, int]:
        width, height = (self.size / self.from_picture.diagonal()[:2]).round().astype(int).tolist()
        return width, height

    def showing(self, jpeg: Picture, to_picture: Floats) -> "Thumbnail":
        """This view as an earlier thumbnail saw it. `to_picture` maps that one's full picture to this one's."""
        earlier = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE))
        matrix = self.from_picture @ to_picture @ np.linalg.inv(self.from_picture)
        return replace(self, grey=cv2.warpPerspective(earlier, matrix, self.size, borderValue=128))

    @property
    def is_blank(self) -> bool:
        """Whether it holds nothing but noise: a lens cap, a white-out or a lost video link."""
        return min(self.size) < 32 or int(np.count_nonzero(self._detail)) < 20

    @property
    def is_bare(self) -> bool:
        """Whether it shows little but a few people, as on snow or sand."""
        return bool(self.ground.mean() > 0.5 and self._detail[self.ground > 0].mean() < 0.12)

    @cached_property
    def _detail(self) -> Mask:
        return np.abs(cv2.blur(self.grey, (5, 5)).astype(np.int16) - 128) > _MIN_CONTRAST

    @cached_property
    def ground(self) -> Mask:
        ground = 1 - cv2.dilate(self.crowd, _BODY, anchor=_HEAD_IN_BODY)
        for x, y, height in self.people[self.people[:, 2] > len(_BODY)].tolist():
            corners = (
                (round(x - 0.25 * height), round(y - 0.15 * height)),
                (round(x + 0.25 * height), round(y + 1.05 * height)),
            )
            cv2.rectangle(ground, *corners, (0,), -1)
        return np.asarray(ground)

    def without_people(self) -> "Thumbnail":
        """With the people painted out, softly, so that their outlines make no corners."""
        weight = cv2.blur(cv2.erode(self.ground, np.ones((7, 7))).astype(np.float32), (7, 7))
        return replace(self, grey=(128 + weight * (self.grey - np.float32(128))).astype(np.uint8))

    @cached_property
    def corners(self) -> Floats:
        """(N, 2) points that can be followed. Ground has its own quota, as people have the stronger corners."""
        found = [
            cv2.goodFeaturesToTrack(self.grey, quota, 0.01, 12, mask=mask)
            for quota, mask in ((200, self.ground), (120, 1 - self.ground))
        ]
        return np.vstack([np.empty((0, 2), np.float32), *(one.reshape(-1, 2) for one in found if one is not None)])

    @cached_property
    def gaps(self) -> Floats:
        """(N, 2) in each block of the picture, the calmest patch. Amid people, that is ground showing between them."""
        contrast = cv2.blur(np.abs(self.grey.astype(np.float32) - cv2.blur(self.grey, (5, 5))), (PATCH + 2, PATCH + 2))
        contrast += 1000 * cv2.dilate(self.crowd, np.ones((PATCH, PATCH), np.uint8)).astype(np.float32)
        side = max(self.size) // _BLOCKS_ACROSS
        rows, columns = (length // side for length in contrast.shape)
        blocks = contrast[: rows * side, : columns * side].reshape(rows, side, columns, side).swapaxes(1, 2)
        y, x = np.divmod(blocks.reshape(rows, columns, -1).argmin(axis=2), side)
        y, x = y + side * np.arange(rows)[:, None], x + side * np.arange(columns)
        return np.column_stack([x[contrast[y, x] < 1000], y[contrast[y, x] < 1000]]).astype(np.float32)

    def on_ground(self, points: Floats) -> Mask:
        x, y = points.round().astype(int).clip(0, np.array(self.size) - 1).T
        return np.asarray(self.ground[y, x] > 0)
