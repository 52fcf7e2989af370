import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowd_perception.density.heads import descriptor_cells, find_heads, nearest_marked
from crowd_perception.density.maps import without_haze, without_strays
from crowd_perception.training.density_task import density_target


@given(st.integers(0, 999))
def test_heads_are_found_to_a_fraction_of_a_cell(seed):
    grid = np.array([(x, y) for y in (24, 60, 100) for x in (20, 56, 96)])
    heads = grid + np.random.default_rng(seed).uniform(-4, 4, grid.shape)
    found, persons = find_heads(density_target(heads, 128), threshold=0.3)
    assert len(found) == 9
    assert np.linalg.norm(found[:, None] - heads, axis=2).min(axis=0).max() < 0.3
    assert persons == pytest.approx(1, abs=0.01)


def test_merged_heads_keep_their_count():
    _, persons = find_heads(density_target(np.array([[60.0, 60], [63, 61], [61, 63]]), 128), threshold=0.3)
    assert persons == pytest.approx([3], abs=0.01)


def test_a_head_midway_between_cells_is_one_head():
    found, persons = find_heads(density_target(np.array([[63.5, 63.5]]), 128), threshold=0.2)
    assert found.tolist() == [pytest.approx([63.5, 63.5], abs=0.3)]
    assert persons == pytest.approx([1], abs=0.01)


def test_empty_ground_has_no_heads_or_descriptors():
    density = without_haze(np.full((31, 45), 2e-4, np.float32))
    assert density.sum() == 0
    assert find_heads(density, 0.2)[0].shape == descriptor_cells(density, 0.02)[0].shape == (0, 2)


@given(st.integers(0, 999))
def test_marked_cells_are_ranked_in_reading_order(seed):
    marked = np.random.default_rng(seed).random((9, 13)) < 0.2
    assert nearest_marked(marked)[1][marked].tolist() == list(range(marked.sum()))


@pytest.mark.parametrize(("clear", "count"), [(0, 0), (1, 1), (5, 5.4)])
def test_a_faint_head_counts_only_among_clear_ones(clear, count):
    others = np.array([(14.0 + 24 * index, 20) for index in range(clear)]).reshape(-1, 2)
    density = density_target(others, 128) + 0.4 * density_target(np.array([[64.0, 100]]), 128)
    assert without_strays(density, *find_heads(density, 0.2))[0].sum() == pytest.approx(count, abs=0.01)
