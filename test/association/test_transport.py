import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp

from crowd_perception.association.groups import UNMATCHED, reverse_top_k
from crowd_perception.association.transport import sinkhorn

problems = given(st.integers(0, 999), st.integers(1, 9), st.integers(1, 9))


def dense_log_sinkhorn(scores, dustbin, iterations):
    """Eq. 9 to 12 as written."""
    n, m = scores.shape
    cost = np.pad(scores, (0, 1), constant_values=dustbin)
    log_a, log_b, v = np.log([1] * n + [m]), np.log([1] * m + [n]), np.zeros(m + 1)
    for _ in range(iterations):
        u = log_a - logsumexp(cost + v, axis=1)
        v = log_b - logsumexp(cost + u[:, None], axis=0)
    return np.exp(cost + u[:, None] + v)


@problems
def test_sparse_transport_is_the_papers_with_the_other_entries_forbidden(seed, n, m):
    rng = np.random.default_rng(seed)
    scores = np.where(rng.random((n, m)) < 0.6, rng.normal(0, 3, (n, m)), -np.inf)
    rows, columns = np.nonzero(np.isfinite(scores))
    plan = sinkhorn(
        torch.tensor(scores[rows, columns], dtype=torch.float32),
        torch.tensor(0.7),
        rows=torch.tensor(rows),
        columns=torch.tensor(columns),
        shape=(n, m),
        iterations=30,
    )
    expected = dense_log_sinkhorn(scores, 0.7, 30)
    assert plan.matches.numpy() == pytest.approx(expected[rows, columns], abs=1e-4)
    assert plan.outflow.numpy() == pytest.approx(expected[:-1, -1], abs=1e-4)
    assert plan.inflow.numpy() == pytest.approx(expected[-1, :-1], abs=1e-4)


@problems
def test_reverse_top_k_is_equations_13_to_15(seed, n, m):
    plan = np.random.default_rng(seed).random((n, m)) ** 3
    expected = [
        best if plan[row, best] > 0.1 and row in np.argsort(-plan[:, best])[:2] else UNMATCHED
        for row, best in enumerate(plan.argmax(axis=1))
    ]
    rows, columns = np.indices((n, m)).reshape(2, -1)
    assert reverse_top_k(rows, columns, plan.ravel(), count=n, k=2, threshold=0.1).tolist() == expected
