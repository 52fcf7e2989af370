"""From the descriptors of two frames to the probabilities of their matches, in use and in training alike."""

from torch import Tensor

from crowd_perception.arrays import Floats
from crowd_perception.association.graph import Graph, build_graph
from crowd_perception.association.network import Matcher
from crowd_perception.association.transport import Plan, sinkhorn
from crowd_perception.settings import AssociationSettings


def match(
    matcher: Matcher,
    vectors: Tensor,
    positions: tuple[Floats, Floats],
    persons: tuple[Floats, Floats],
    *,
    motion: Floats,
    size: tuple[float, float],
    settings: AssociationSettings,
) -> tuple[Graph, Plan]:
    """`vectors` are the earlier frame's descriptors, then the later's. Lengths are in the network's pixels."""
    graph = build_graph(
        positions,
        persons,
        motion=motion,
        size=size,
        neighbours=settings.neighbours,
        all_pairs=matcher.dense,
        device=vectors.device,
    )
    return graph, sinkhorn(
        *matcher(vectors, graph),
        rows=graph.earlier,
        columns=graph.later,
        shape=(len(persons[0]), len(persons[1])),
        iterations=settings.sinkhorn_iterations,
    )
