"""Textured ground: paving, lawns, markings and things that are not people."""

import cv2
import numpy as np

from crowd_perception.arrays import Floats, Picture
from crowd_perception.simulation.camera import Camera

PIXELS_PER_METRE = 25
_WIDTH, _HEIGHT = 1800, 1200


def paint_ground(rng: np.random.Generator) -> Picture:
    """The ground from straight above, centred on the origin."""
    tile = int(rng.integers(12, 50))
    slabs = rng.normal(0, rng.uniform(2, 8), (_HEIGHT // tile + 1, _WIDTH // tile + 1)).astype(np.float32)
    shade = slabs.repeat(tile, 0).repeat(tile, 1)[:_HEIGHT, :_WIDTH]
    shade[::tile] -= 14
    shade[:, ::tile] -= 14
    ground = shade[..., None] + (rng.uniform(95, 175) + rng.normal(0, 5, 3) + [-5, 0, 4]).astype(np.float32)
    ground[_noise(rng, 260) > 1.0] = rng.normal([65, 115, 85], 8)

    for _ in range(14):
        start = rng.integers((_WIDTH, _HEIGHT))
        end = start + rng.integers(100, 600) * np.eye(2, dtype=int)[rng.integers(2)]
        cv2.line(ground, start.tolist(), end.tolist(), (rng.uniform(60, 220),) * 3, int(rng.integers(2, 6)))
    for _ in range(140):  # drain covers, benches and the like
        centre, extent = rng.integers((_WIDTH, _HEIGHT)), rng.integers(5, 28, 2)
        colour = (rng.uniform(50, 200) + rng.normal(0, 14, 3)).tolist()
        if rng.random() < 0.4:
            cv2.circle(ground, centre.tolist(), int(extent[0] // 2), colour, -1)
        else:
            cv2.rectangle(ground, centre.tolist(), (centre + extent).tolist(), colour, -1)

    stains = 7 * _noise(rng, 90) + 4 * _noise(rng, 14) + rng.uniform(2, 6) * _noise(rng, 3)
    return np.asarray((ground + stains[..., None]).clip(0, 255).astype(np.uint8))


def view_ground(ground: Picture, camera: Camera) -> Picture:
    to_metres = np.array([[1, 0, -_WIDTH / 2], [0, -1, _HEIGHT / 2], [0, 0, PIXELS_PER_METRE]])
    return cv2.warpPerspective(ground, camera.ground_to_pixels @ to_metres, camera.size, borderMode=cv2.BORDER_REFLECT)


def _noise(rng: np.random.Generator, grain: int) -> Floats:
    coarse = rng.standard_normal((_HEIGHT // grain + 2, _WIDTH // grain + 2), np.float32)
    return cv2.resize(coarse, (_WIDTH, _HEIGHT), interpolation=cv2.INTER_CUBIC)
