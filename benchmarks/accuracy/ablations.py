"""The pipeline with one part taken out. The weights stay as they are: nothing is trained without the part."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import torch

from crowd_perception import Settings
from crowd_perception.association.network import Matcher
from crowd_perception.association.result import Association
from crowd_perception.association.stage import AssociationStage
from crowd_perception.density.result import Density
from crowd_perception.geometry.motion import STILL
from crowd_perception.tracking.result import Tracks
from crowd_perception.tracking.stage import TrackerStage


def without_positions(matcher: Matcher) -> None:
    """Only the choice of neighbours still knows where a descriptor is."""

    def blind(_: Matcher, inputs: Any) -> Any:
        *vectors, graph = inputs
        return *vectors, graph._replace(positions=0 * graph.positions, features=graph.features * torch.eye(4)[2])

    matcher.register_forward_pre_hook(blind)


def without_attention(matcher: Matcher) -> None:
    del matcher.layers[:]


def with_fixed_dustbin(matcher: Matcher) -> None:
    """Every pair of frames gets the score of the clip's first."""
    first: dict[str, torch.Tensor] = {}
    matcher.dustbin.register_forward_hook(lambda _, __, score: first.setdefault("score", score))


def shuffled_descriptors(frame: Density) -> Density:
    vectors = np.random.default_rng(frame.stamp).permutation(frame.descriptors.vectors)
    return replace(frame, descriptors=replace(frame.descriptors, vectors=vectors))


def shuffled_appearance(frame: Density) -> Density:
    looks = np.random.default_rng(frame.stamp).permutation(frame.heads.looks)
    return replace(shuffled_descriptors(frame), heads=replace(frame.heads, looks=looks))


def without_votes(frame: Association) -> Association:
    return replace(frame, matching=frame.matching and replace(frame.matching, votes=frame.matching.votes[:0]))


@dataclass(frozen=True)
class Variant:
    settings: dict[str, dict[str, Any]] = field(default_factory=dict)
    every: int = 1
    on_density: Callable[[Density], Density] = lambda frame: frame
    on_matcher: Callable[[Matcher], None] | None = None
    on_association: Callable[[Association], Association] = lambda frame: frame

    def run(self, frames: Sequence[Density], weights: str) -> Iterator[tuple[Association, Tracks]]:
        settings = Settings(
            runtime={"weights": weights, "backend": "torch" if self.on_matcher else "auto"}, **self.settings
        )
        stage, tracker = AssociationStage(settings), TrackerStage(settings)
        if self.on_matcher:
            self.on_matcher(stage.matcher.module.matcher)
        for frame in frames[:: self.every]:
            association = self.on_association(stage.process(self.on_density(frame)))
            yield association, tracker.process(association)


WHOLE = "Nothing"
NO_GROUND_MEMORY = Variant({"tracker": {"ground_memory": False}})
VARIANTS = {
    WHOLE: Variant(),
    "Position": Variant(on_matcher=without_positions),
    "AGNN": Variant(on_matcher=without_attention),
    "Group association (K = 1)": Variant({"association": {"group_size": 1}}),
    "Adaptive dustbin": Variant(on_matcher=with_fixed_dustbin),
    "Voting": Variant(on_association=without_votes),
    "Motion compensation": Variant(on_density=lambda frame: replace(frame, motion=STILL)),
    "Memory": Variant({"tracker": {"memory": 0, "ground_memory": False}}),
    "Every other frame (0.8 s)": Variant(every=2),
    "Three frames in four (1.6 s)": Variant(every=4),
    "Descriptors (shuffled)": Variant(on_density=shuffled_descriptors),
    "Descriptors and looks (shuffled)": Variant(on_density=shuffled_appearance),
}
