"""Make the people of a still picture walk, and some of them vanish."""

import cv2
import numpy as np
from scipy.spatial import KDTree

from crowd_perception.arrays import Floats, Ints, Picture
from crowd_perception.training.augment import log_uniform

_BORDER = 128  # px around the picture, so that no cut-out needs clipping
_MAX_STEP = 45.0
_MAX_RADIUS = 10.0


def move_people(rng: np.random.Generator, picture: Picture, heads: Floats, ids: Ints) -> tuple[Picture, Floats, Ints]:
    """The picture a moment later, with the heads and identities that it then shows."""
    if len(heads):
        picture, heads, ids = _walk(rng, picture, heads, ids)
    return (*_ripple(rng, picture, heads), ids)


def _walk(rng: np.random.Generator, picture: Picture, heads: Floats, ids: Ints) -> tuple[Picture, Floats, Ints]:
    """Cut people out and paste them a step away. Their size is guessed from their distance to each other."""
    spacing = KDTree(heads).query(heads, [2])[0][:, 0]
    radii = np.minimum(0.3 * spacing, rng.uniform(5, _MAX_RADIUS)).clip(3)
    pace = min(log_uniform(rng, 4, 30), np.median(spacing))
    steps = (pace * (rng.normal(0, 0.6, 2) + rng.normal(0, rng.uniform(0.2, 0.8), heads.shape))).round()
    walking = rng.random(len(heads)) < rng.choice([0, 0.3, 0.8, 1])
    vanishing = rng.random(len(heads)) < rng.uniform(0, 0.15)
    steps = steps.clip(-_MAX_STEP, _MAX_STEP) * walking[:, None]

    before = cv2.copyMakeBorder(picture, _BORDER, _BORDER, _BORDER, _BORDER, cv2.BORDER_REPLICATE)
    after = before.copy()
    size = before.shape[1::-1]
    ground = cv2.resize(cv2.medianBlur(np.ascontiguousarray(before[::8, ::8]), 7), size)
    places = (heads + _BORDER).round()
    for person in np.flatnonzero(walking | vanishing):
        _paste(after, ground, places[person], places[person], 1.2 * radii[person])
    if walking.any() or vanishing.any():  # those who stand are pasted too, as their neighbours' holes cut them
        for person in sorted(np.flatnonzero(~vanishing), key=lambda one: heads[one, 1] + steps[one, 1]):
            _paste(after, before, places[person], places[person] + steps[person], radii[person])
    return after[_BORDER:-_BORDER, _BORDER:-_BORDER], (heads + steps)[~vanishing], ids[~vanishing]


def _paste(onto: Picture, source: Picture, head: Floats, to: Floats, radius: float) -> None:
    """Blend in a soft upright oval, from just above the head to about the hips."""
    half, up, down = round(1.8 * radius), round(1.8 * radius), round(5 * radius)
    here, there = (np.s_[int(y) - up : int(y) + down, int(x) - half : int(x) + half] for x, y in (head, to))
    down_oval, across_oval = np.linspace(-1, 1, up + down)[:, None], np.linspace(-1, 1, 2 * half)
    alpha = (4 * (1 - down_oval**4 - across_oval**2)).clip(0, 1).astype(np.float32)
    onto[there] = cv2.blendLinear(source[here], onto[there], alpha, 1 - alpha)


def _ripple(rng: np.random.Generator, picture: Picture, heads: Floats) -> tuple[Picture, Floats]:
    """A smooth distortion that no homography explains, like parallax or a swaying crowd."""
    height, width = picture.shape[:2]
    knots = int(rng.integers(3, 9))
    coarse = rng.normal(0, rng.uniform(0.5, 4), (knots, knots, 2)).astype(np.float32)
    field = cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)
    grid = np.dstack(np.meshgrid(np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32)))
    moved = heads
    for _ in range(3):  # solves moved + field(moved) = heads
        x, y = moved.round().astype(int).clip(0, [width - 1, height - 1]).T
        moved = heads - field[y, x]
    x, y = cv2.split(grid + field)
    return cv2.remap(picture, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE), moved
