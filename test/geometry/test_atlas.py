from itertools import pairwise

import cv2
import numpy as np
import pytest
from builders import shift

from crowd_perception.frame import SECOND
from crowd_perception.geometry.atlas import Atlas
from crowd_perception.geometry.homography import transform
from crowd_perception.geometry.thumbnail import Thumbnail
from crowd_perception.simulation.ground import paint_ground

GROUND, OTHER_GROUND = (paint_ground(np.random.default_rng(seed)) for seed in (0, 1))
CENTRE = np.array([[240.0, 135]])


def thumbnail(corner, ground=GROUND):
    return Thumbnail.of(cv2.warpPerspective(ground, shift(*-corner), (480, 270)), np.zeros((68, 120), np.float32))


def route(*corners):
    legs = pairwise(corners)
    return np.vstack([np.linspace(a, b, round(np.abs(np.subtract(a, b)).max() / 40), endpoint=False) for a, b in legs])


def fly(corners, drift=(0, 0)):
    """The places at each frame, when each step of the camera is measured `drift` px wrong."""
    atlas, steps = Atlas(1), [None, *(shift(*step + drift) for step in -np.diff(corners, axis=0))]
    return [atlas.update(thumbnail(corners[i]), i * SECOND // 2, step) for i, step in enumerate(steps)]


@pytest.mark.parametrize(
    "corners",
    [
        route((100, 300), (1200, 300), (100, 300)),
        route((100, 300), (1200, 300), (1200, 480), (100, 480)),
        route((100, 100), (1200, 100), (1200, 800), (100, 800), (100, 100), (260, 100)),
    ],
    ids=["back along the line", "the next lane", "round a loop"],
)
def test_drift_is_corrected_where_the_camera_returns(corners):
    first = next(place for place in fly(corners, drift=(0.8, -0.8))[-1] if place.stamp == 0)
    assert transform(first.to_picture, CENTRE) == pytest.approx(CENTRE + corners[0] - corners[-1], abs=5)


@pytest.mark.parametrize("seed", range(4))
def test_errors_of_perspective_do_not_lose_the_start_of_a_long_pass(seed):
    rng, corners, atlas = np.random.default_rng(seed), route((60, 300), (1500, 300), (60, 300)), Atlas(1)
    atlas.update(thumbnail(corners[0]), 0, None)
    for index, step in enumerate(np.diff(corners, axis=0), start=1):
        keystone = shift(*CENTRE[0]) @ [[1, 0, 0], [0, 1, 0], [*rng.normal(0, 8e-5, 2), 1]] @ shift(*-CENTRE[0])
        places = atlas.update(thumbnail(corners[index]), index * SECOND // 2, keystone @ shift(*-step))
    first = next(place for place in places if place.stamp == 0)
    points = CENTRE + np.array([[-150, -100], [150, 100]])
    assert transform(first.to_picture, points) == pytest.approx(points + corners[0] - corners[-1], abs=12)


def test_a_hovering_camera_keeps_one_view_and_a_return_adds_none():
    assert {place.number for places in fly(np.full((40, 2), 300.0)) for place in places} == {1}
    out_and_back = fly(route((100, 300), (1200, 300), (100, 300)))
    assert max(place.number for place in out_and_back[28]) == max(p.number for ps in out_and_back for p in ps)


@pytest.mark.parametrize(("ground", "known"), [(GROUND, True), (OTHER_GROUND, False)])
def test_after_a_cut_only_the_same_ground_is_known(ground, known):
    atlas = Atlas(1)
    atlas.update(thumbnail(np.array([300, 300])), 0, None)
    places = atlas.update(thumbnail(np.array([340, 310]), ground), 9 * SECOND, None)
    assert [place.number for place in places] == [1 if known else 2]


def test_the_views_are_bounded(monkeypatch):
    monkeypatch.setattr("crowd_perception.geometry.atlas.MOST_VIEWS", 4)
    assert all(place.stamp > 0 for place in fly(route((100, 300), (1200, 300), (100, 300)))[-1])
