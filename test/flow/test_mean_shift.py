import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crowd_perception.evaluation.flow import mcme, mppr
from crowd_perception.flow.mean_shift import default_bandwidth, mean_shift


@settings(max_examples=8)
@given(st.integers(0, 10**6))
def test_mean_shift_agrees_with_scikit_learn(seed):
    cluster = pytest.importorskip("sklearn.cluster")
    rng = np.random.default_rng(seed)
    points = rng.uniform(0, 600, (4, 2))[rng.integers(4, size=47)] + rng.normal(0, 50, (47, 2))
    assert default_bandwidth(points) == pytest.approx(cluster.estimate_bandwidth(points))
    assert mean_shift(points, default_bandwidth(points)) == pytest.approx(
        cluster.MeanShift().fit(points).cluster_centers_
    )


def test_mcme_takes_each_nearest_pair_once():
    truth, found = np.array([[0.0, 0], [100, 0]]), np.array([[0.0, 30], [100, 40], [100, 50]])
    assert mcme(found, truth) == pytest.approx(40 / np.hypot(640, 512))
    assert mcme(found[:0], truth) == 1


def test_mppr_counts_the_patches_that_hold_a_centroid():
    truth, found = np.array([[300.0, 300]]), np.array([[300.0, 300], [600, 300]])
    assert mppr(found, truth, np.random.default_rng(0)) == pytest.approx((0.5, 1), abs=0.07)
