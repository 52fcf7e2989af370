"""Optimal transport with a dustbin (Eq. 9 to 12), over a sparse set of candidate matches."""

from typing import NamedTuple

from torch import Tensor

_SCORE_RANGE = 20.0  # around the dustbin's score; keeps every product inside float32


class Plan(NamedTuple):
    """Probabilities. Each descriptor's matches and its dustbin entry add up to 1."""

    matches: Tensor  # (E,)
    outflow: Tensor  # (N,)
    inflow: Tensor  # (M,)


def sinkhorn(
    scores: Tensor, dustbin: Tensor, *, rows: Tensor, columns: Tensor, shape: tuple[int, int], iterations: int
) -> Plan:
    """Solve for the (N, M) matrix that has `scores` at (`rows`, `columns`) and no other entries."""
    count_rows, count_columns = shape
    kernel = (scores - dustbin).clamp(-_SCORE_RANGE, _SCORE_RANGE).exp()  # so every dustbin entry is 1
    u, v, v_bin = scores.new_ones(count_rows), scores.new_ones(count_columns), scores.new_ones(())
    u_bin = v_bin
    for _ in range(iterations):
        u = 1 / v_bin.expand(count_rows).index_add(0, rows, kernel * v.index_select(0, columns))
        u_bin = count_columns / (v.sum() + v_bin)
        v = 1 / u_bin.expand(count_columns).index_add(0, columns, kernel * u.index_select(0, rows))
        v_bin = count_rows / (u.sum() + u_bin)
    return Plan(u.index_select(0, rows) * kernel * v.index_select(0, columns), u * v_bin, v * u_bin)
