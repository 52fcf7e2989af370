import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from crowd_perception.training.density_task import density_loss, density_target
from crowd_perception.training.match_labels import true_matches
from crowd_perception.training.pairs import Pair, View
from crowd_perception.training.puppets import move_people


@given(st.lists(st.tuples(*[st.floats(0, 127)] * 2), max_size=20))
def test_the_target_sums_to_the_people_in_the_picture_and_has_the_least_loss(heads):
    target = torch.from_numpy(density_target(np.array([*heads, (-9, 50)]), 128))[None]
    assert target.sum() == pytest.approx(len(heads), abs=1e-3)
    assert density_loss(target, target) < density_loss(target + 1e-3, target)


@given(st.integers(0, 999))
def test_moved_people_take_their_labels_with_them(seed):
    heads = np.array([(x, y) for x in (80, 190, 300) for y in (80, 200, 320)], float)
    picture = np.zeros((384, 384, 3), np.uint8)
    for person, (x, y) in enumerate(heads.astype(int)):
        picture[y - 4 : y + 5, x - 4 : x + 5] = 50 + 20 * person
    moved, heads, ids = move_people(np.random.default_rng(seed), picture, heads, np.arange(9))
    x, y = heads.round().astype(int).T
    assert moved[y, x, 0].tolist() == pytest.approx(50 + 20 * ids, abs=3)
    assert not np.isin(moved, 50 + 20 * np.setdiff1d(np.arange(9), ids)).sum() > 3 * 40


def test_descriptors_match_at_the_same_offset_from_the_same_head():
    earlier = View(None, np.array([[20.0, 20], [100, 20]]), np.array([5, 6]))
    later = View(None, np.array([[100.0, 60], [44, 20]]), np.array([7, 5]))
    positions = np.array([[16.0, 20], [24, 20], [100, 20], [200, 200]]), np.array([[48.0, 20], [40, 20], [100, 60]])
    matches, outflow, inflow = true_matches(Pair(earlier, later, np.eye(3)), positions, reach=12)
    assert (matches.tolist(), outflow.tolist(), inflow.tolist()) == ([[0, 1], [1, 0]], [2], [2])
