"""Pairs of views with known identities: from labelled clips, or from one still whose people are moved about."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from crowd_perception.arrays import Floats, Ints, Picture
from crowd_perception.density.grid import DENSITY_STRIDE
from crowd_perception.geometry.homography import inside, transform
from crowd_perception.geometry.registration import register
from crowd_perception.geometry.thumbnail import Thumbnail
from crowd_perception.io.labels import LabelledPicture
from crowd_perception.settings import Settings
from crowd_perception.training import augment
from crowd_perception.training.corpus import Corpus
from crowd_perception.training.puppets import move_people
from crowd_perception.training.recipe import Source


@dataclass(frozen=True)
class View:
    picture: Picture
    heads: Floats
    ids: Ints


@dataclass(frozen=True)
class Pair:
    earlier: View
    later: View
    motion: Floats
    """(3, 3) the camera's, from the earlier view's pixels to the later's, with a realistic error."""


class PairMaker:
    def __init__(self, corpus: Corpus, crop: int, settings: Settings) -> None:
        self._corpus, self._crop, self._compensated = corpus, crop, settings.density.camera_motion
        self._motions: dict[tuple[Path, Path], Floats] = {}

    def make(self, rng: np.random.Generator, source: Source, frames: list[LabelledPicture]) -> Pair:
        gap = min(int(rng.integers(source.gap[0], source.gap[1] + 1)), len(frames) - 1)
        start = rng.integers(len(frames) - gap)
        first, second = frames[start], frames[start + gap]
        crop, zoom = self._crop, augment.log_uniform(rng, *source.zoom)
        centre = augment.random_centre(rng, self._corpus.picture(first), first.heads, span=crop / zoom, on_people=1)
        to_earlier = augment.view_matrix(centre, size=crop, zoom=zoom, mirror=rng.random() < 0.5)
        motion = _random_motion(rng, crop, shift=25, turn=0.03)
        to_later = motion @ to_earlier @ np.linalg.inv(self._motion_between(first, second))

        earlier, later = self._view(first, to_earlier), self._view(second, to_later)
        if first is second:
            later = View(*move_people(rng, later.picture, later.heads, later.ids))
        if rng.random() < 0.5:  # run backwards, those who vanished appear
            earlier, later, motion = later, earlier, np.linalg.inv(motion)
        error = _random_motion(rng, crop, shift=rng.choice([1, 1, 4]), turn=0.003)
        return Pair(
            self._finish(rng, earlier), self._finish(rng, later), error @ motion if self._compensated else np.eye(3)
        )

    def _view(self, labelled: LabelledPicture, matrix: Floats) -> View:
        picture = augment.render_view(self._corpus.picture(labelled), matrix, self._crop)
        heads = transform(matrix, labelled.heads)
        near = inside(heads, (self._crop, self._crop), margin=-16)
        return View(picture, heads[near], labelled.ids[near])

    def _finish(self, rng: np.random.Generator, view: View) -> View:
        return View(augment.degrade(rng, view.picture, colour=0.35), view.heads, view.ids)

    def _motion_between(self, first: LabelledPicture, second: LabelledPicture) -> Floats:
        if first is second or not self._compensated:
            return np.eye(3)
        key = first.path, second.path
        if key not in self._motions:
            found = register(self._thumbnail(first), self._thumbnail(second), guess=np.eye(3))
            self._motions[key] = found.homography if found else np.eye(3)
        return self._motions[key]

    def _thumbnail(self, labelled: LabelledPicture) -> Thumbnail:
        picture = self._corpus.picture(labelled)
        density = np.zeros([side // DENSITY_STRIDE + 1 for side in picture.shape[:2]], np.float32)
        x, y = (labelled.heads[inside(labelled.heads, picture.shape[1::-1])] / DENSITY_STRIDE).astype(int).T
        density[y, x] = 1
        return Thumbnail.of(picture, cv2.blur(density, (3, 3)))


def _random_motion(rng: np.random.Generator, size: int, *, shift: float, turn: float) -> Floats:
    centre = size / 2 + rng.normal(0, shift, 2)
    return augment.view_matrix(centre, size=size, zoom=np.exp(rng.normal(0, turn)), angle=rng.normal(0, turn))
