import cv2
import numpy as np
import pytest

from crowd_perception.density.doubts import find_doubts
from crowd_perception.density.result import Doubt, Heads


@pytest.mark.parametrize(
    ("spoil", "doubt"),
    [
        (lambda picture: cv2.GaussianBlur(picture, (0, 0), 4), "blurred"),
        (lambda picture: cv2.blur(picture, (1, 17)), "blurred"),
        (lambda picture: picture // 8, "dark"),
    ],
)
def test_a_spoilt_picture_is_flagged_and_the_clean_one_is_not(density_stage, frames, spoil, doubt):
    assert density_stage.estimate(frames[0].picture).doubts.names == []
    assert doubt in density_stage.estimate(spoil(frames[0].picture)).doubts.names


@pytest.mark.parametrize(("size", "shrink", "small"), [(10, 1, True), (24, 1, False), (24, 0.5, True), (0, 1, False)])
def test_people_are_too_small_in_the_pixels_that_the_network_gets(frames, size, shrink, small):
    heads = Heads(np.zeros((5, 2)), np.ones(5), np.full(5, size), np.zeros((5, 0)))
    assert (Doubt.SMALL_PEOPLE in find_doubts(frames[0].picture, heads, shrink)) == small
