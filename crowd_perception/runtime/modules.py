"""The torch module behind each program, and the arrays that it takes."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from crowd_perception.architecture import Architecture, CentroidShape, ForecasterShape
from crowd_perception.association.graph import NODE_FEATURES
from crowd_perception.association.network import Matcher
from crowd_perception.association.transport import Matching
from crowd_perception.density.looks import SAMPLES
from crowd_perception.density.network import FrameNetwork, LookNetwork
from crowd_perception.flow.finder import PAPER_SIZE
from crowd_perception.flow.network import centroid_network
from crowd_perception.forecast.inputs import PAST_MAPS, PRIOR_MAPS
from crowd_perception.forecast.network import Forecaster
from crowd_perception.networks import Networks
from crowd_perception.runtime import Source
from crowd_perception.weights import architecture_in, load_network, require

# All different, so that a tracer cannot take one for another.
_EXAMPLE_SIDES = {"height": 32, "width": 48, "people": 5, "earlier": 6, "later": 7, "both": 13, "edges": 42}
_EXAMPLE_SIDES |= {
    "near": 4,
    "far": 9,
    "horizons": 3,
    "rows": 16,
    "columns": 24,
    "picture_rows": 64,
    "picture_columns": 96,
}


class Input(NamedTuple):
    name: str
    shape: tuple[int | str, ...]
    """A side that may vary has a name."""
    dtype: torch.dtype = torch.float32


class Built(NamedTuple):
    module: nn.Module
    inputs: list[Input]
    outputs: list[str]

    def examples(self, *, larger: int = 1) -> tuple[Tensor, ...]:
        """Random inputs. Whole numbers that are not colours are indices."""
        rng, found = torch.Generator().manual_seed(0), []
        for one in self.inputs:
            shape = [larger * _EXAMPLE_SIDES[side] if isinstance(side, str) else side for side in one.shape]
            top = {torch.uint8: 256, torch.int32: _EXAMPLE_SIDES["earlier"]}.get(one.dtype, 1)
            found.append((top * torch.rand(shape, generator=rng)).to(one.dtype))
        return tuple(found)


def build(source: Source) -> Built:
    built = _BUILDERS[source.name](source)
    built.module.eval().requires_grad_(False)
    return built


def _frame(source: Source) -> Built:
    networks = Networks(architecture_in(source.weights, Architecture))
    networks.load(source.weights)
    load_network(networks.descriptor, "descriptor", source.weights)  # the file must hold this one
    return Built(
        FrameNetwork(networks.density, networks.size, networks.descriptor),
        [Input("pictures", (1, "height", "width", 3), torch.uint8)],
        ["density", "log_sizes", "descriptors"],
    )


def _look(source: Source) -> Built:
    network = load_network(LookNetwork(), "look", source.weights)
    return Built(network, [Input("colours", ("people", SAMPLES, 3), torch.uint8)], ["looks"])


def _matcher(source: Source) -> Built:
    shape = architecture_in(source.weights, Architecture)
    inputs = [
        Input("earlier_vectors", ("earlier", shape.width)),
        Input("later_vectors", ("later", shape.width)),
        Input("positions", ("both", 2)),
        Input("features", ("both", NODE_FEATURES)),
        Input("same_frame", ("both", "near"), torch.int32),
        Input("other_frame", ("both", "far"), torch.int32),
        Input("earlier_ends", ("edges",), torch.int32),
        Input("later_ends", ("edges",), torch.int32),
    ]
    matching = Matching(load_network(Matcher(shape), "matcher", source.weights), source.iterations)
    return Built(matching, inputs, ["matches", "outflow", "inflow"])


def _centroid(source: Source) -> Built:
    require("centroid", source.weights)
    shape = architecture_in(source.weights, CentroidShape)
    network = load_network(centroid_network(shape), "centroid", source.weights)
    if shape.backbone == "shared":
        return Built(network, [Input("persons", (1, "rows", "columns"))], ["heat"])
    return Built(network, [Input("pictures", (1, *PAPER_SIZE[::-1], 3), torch.uint8)], ["maps"])


def _forecaster(source: Source) -> Built:
    require("forecaster", source.weights)
    shape = architecture_in(source.weights, ForecasterShape)
    inputs = [
        Input("past", (1, shape.frames, PAST_MAPS, "rows", "columns")),
        Input("priors", (1, "horizons", PRIOR_MAPS, "rows", "columns")),
        Input("pictures", (1, shape.frames, 1, "picture_rows", "picture_columns")),
    ]
    network = load_network(Forecaster(shape), "forecaster", source.weights)
    return Built(network, inputs[: 2 if shape.streams == "density" else 3], ["density"])


_BUILDERS = {"frame": _frame, "look": _look, "matcher": _matcher, "centroid": _centroid, "forecaster": _forecaster}
