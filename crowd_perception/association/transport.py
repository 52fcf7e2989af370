"""Optimal transport with a dustbin (Eq. 9 to 12), over a sparse set of candidate matches."""

from typing import NamedTuple

from torch import Tensor, nn

from crowd_perception.association.graph import Graph
from crowd_perception.association.network import Matcher

_SCORE_RANGE = 20.0  # around the dustbin's score; keeps every product inside float32


class Plan(NamedTuple):
    """Probabilities. Each descriptor's matches and its dustbin entry add up to 1."""

    matches: Tensor  # (E,)
    outflow: Tensor  # (N,)
    inflow: Tensor  # (M,)


class Matching(nn.Module):
    """From the descriptors of two frames to the probabilities of their matches, in use and in training alike."""

    def __init__(self, matcher: Matcher, iterations: int) -> None:
        super().__init__()
        self.matcher, self.iterations = matcher, iterations

    def forward(self, earlier: Tensor, later: Tensor, *fields: Tensor) -> Plan:
        """`fields` are those of a Graph."""
        graph, shape = Graph(*fields), (earlier.shape[0], later.shape[0])
        scores, dustbin = self.matcher(earlier, later, graph)
        rows, columns = graph.earlier.long(), graph.later.long()
        return sinkhorn(scores, dustbin, rows=rows, columns=columns, shape=shape, iterations=self.iterations)


def sinkhorn(
    scores: Tensor, dustbin: Tensor, *, rows: Tensor, columns: Tensor, shape: tuple[int, int], iterations: int
) -> Plan:
    """Solve for the (N, M) matrix that has `scores` at (`rows`, `columns`) and no other entries."""
    count_rows, count_columns = shape
    kernel = (scores - dustbin).clamp(-_SCORE_RANGE, _SCORE_RANGE).exp()  # so every dustbin entry is 1
    u, v, v_bin = scores.new_ones(count_rows), scores.new_ones(count_columns), scores.new_ones(())
    u_bin = v_bin
    for _ in range(iterations):
        u = 1 / v_bin.expand(count_rows).scatter_add(0, rows, kernel * v.index_select(0, columns))
        u_bin = count_columns / (v.sum() + v_bin)
        v = 1 / u_bin.expand(count_columns).scatter_add(0, columns, kernel * u.index_select(0, rows))
        v_bin = count_rows / (u.sum() + u_bin)
    return Plan(u.index_select(0, rows) * kernel * v.index_select(0, columns), u * v_bin, v * u_bin)
