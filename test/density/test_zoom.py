import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowd_perception import DensityStage, Settings
from crowd_perception.density.result import Heads
from crowd_perception.density.zoom import LAG, ZoomControl, wished_steps, zoom_of


def people(size, count=50):
    return Heads(np.zeros((count, 2)), np.ones(count), np.full(count, float(size)), np.zeros((count, 0)))


@given(st.floats(-20, 20), st.integers(1, 5000), st.integers(1, 5000), st.integers(256, 4096))
def test_no_zoom_goes_past_the_longest_side_or_enlarges_past_1080p(steps, width, height, max_side):
    zoom = zoom_of(steps, np.broadcast_to(0, (height, width, 3)), max_side)
    assert 0 < zoom * max(width, height) <= max_side + 1e-6
    assert zoom**2 * width * height <= max(1920 * 1080, width * height) + 1e-3


def test_only_people_of_an_awkward_size_change_the_zoom():
    assert wished_steps(people(20)) > 3
    assert wished_steps(people(400)) < -3
    assert wished_steps(people(100)) == wished_steps(people(0)) == wished_steps(people(20, count=0)) == 0


def test_the_zoom_ignores_a_flicker_and_follows_a_climb():
    control, steps = ZoomControl(0), []
    for size in [100, 40, 100, 100, *[100] * LAG, *[25] * 15]:
        control.observe(wished_steps(people(size)))
        steps.append(control.steps(0))
    assert set(steps[: 4 + LAG]) == {0}
    assert steps[-1] >= 4


def test_small_people_are_counted_better_with_it(density_stage, frames, results):
    small = cv2.resize(frames[0].picture, None, fx=0.3, fy=0.3, interpolation=cv2.INTER_AREA)
    plain = DensityStage(Settings(density={"auto_zoom": False}, runtime={"backend": "torch"}))
    errors = [abs(stage.estimate(small).map.count - results[0].density.count) for stage in (density_stage, plain)]
    assert errors[0] < errors[1]
    assert np.median(density_stage.estimate(small).heads.sizes) == pytest.approx(
        0.3 * np.median(results[0].density.heads.sizes), rel=0.6
    )
