"""GD³A's matcher: position encoder, attentional GNN and dustbin score predictor (Eq. 5 to 11)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from crowd_perception.association.graph import NODE_FEATURES, Graph
from crowd_perception.density.grid import DESCRIPTOR_SIZE

WIDTH = 32
HEADS = 2
LAYERS = 4  # self and cross attention in turn
OFFSET_FEATURES = 4
DUSTBIN_SAMPLE = 48  # descriptors of each frame that the dustbin predictor reads


def mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


def offset_features(offsets: Tensor) -> Tensor:
    """Describe (..., 2) offsets in pixels, finely when short and coarsely when long, as (..., OFFSET_FEATURES)."""
    length = (offsets.square().sum(-1, keepdim=True) + 4).sqrt()
    return torch.cat([offsets / (length + 16) * 2, (length / 16).log(), 8 / (length + 2)], -1)


def gather(rows: Tensor, indices: Tensor) -> Tensor:
    """`rows[indices]`, by the route that is fastest on a CPU in both directions."""
    return rows.index_select(0, indices.flatten()).view(*indices.shape, *rows.shape[1:])


class AttentionLayer(nn.Module):
    """Eq. 6 and 7 over each descriptor's K neighbours, with their offsets as part of key and value.

    The projections of keys and values are folded into the query and into the MLP, so that each
    neighbour is fetched once.
    """

    def __init__(self) -> None:
        super().__init__()
        seen = HEADS * (WIDTH + OFFSET_FEATURES)
        self.norm = nn.LayerNorm(WIDTH)
        self.query = nn.Linear(WIDTH, seen)
        self.update = mlp(WIDTH + seen, 2 * WIDTH, WIDTH)

    def forward(self, x: Tensor, neighbours: Tensor, offsets: Tensor) -> Tensor:
        """x: (N, WIDTH); neighbours: (N, K); offsets: (N, K, OFFSET_FEATURES). Returns (N, WIDTH)."""
        normed = self.norm(x)
        others = gather(normed, neighbours)
        by_look, by_offset = self.query(normed).view(len(x), HEADS, -1).split([WIDTH, OFFSET_FEATURES], -1)
        attention = (by_look @ others.mT * WIDTH**-0.5 + by_offset @ offsets.mT).softmax(-1)
        message = [(attention @ others).flatten(1), (attention @ offsets).flatten(1)]
        update: Tensor = self.update(torch.cat([normed, *message], 1))
        return x + update


class DustbinPredictor(nn.Module):
    """Eq. 11: how alike two descriptors of this pair of frames must be to count as one person."""

    def __init__(self) -> None:
        super().__init__()
        self.query = nn.Parameter(torch.randn(1, WIDTH))
        self.frame = nn.Parameter(0.1 * torch.randn(2, 1, WIDTH))  # tells the two frames' tokens apart
        self.encoder = nn.TransformerEncoderLayer(WIDTH, 4, 2 * WIDTH, dropout=0.0, batch_first=True)
        self.score = mlp(2 * WIDTH, WIDTH, 1)

    def forward(self, earlier: Tensor, later: Tensor) -> Tensor:
        """Map (N, WIDTH) and (M, WIDTH) association descriptors to one score."""
        tokens = [torch.cat([self.query, _even_sample(descriptors)]) for descriptors in (earlier, later)]
        encoded = self.encoder((torch.stack(tokens) + self.frame).view(1, -1, WIDTH)).view(2, -1, WIDTH)
        score: Tensor = self.score(encoded[:, 0].flatten())[0]
        return score


def _even_sample(rows: Tensor) -> Tensor:
    return rows[torch.arange(DUSTBIN_SAMPLE, device=rows.device) * len(rows) // DUSTBIN_SAMPLE]


class Matcher(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Linear(DESCRIPTOR_SIZE, WIDTH)
        self.position_encoder = mlp(NODE_FEATURES, WIDTH, WIDTH)
        self.layers = nn.ModuleList(AttentionLayer() for _ in range(LAYERS))
        self.project = nn.Linear(WIDTH, WIDTH)
        self.expected_step = nn.Linear(WIDTH, 3)  # where the partner should be, and how surely
        self.dustbin = DustbinPredictor()

    def forward(self, descriptors: Tensor, graph: Graph) -> tuple[Tensor, Tensor]:
        """Map (N + M, DESCRIPTOR_SIZE) descriptors to the (E,) scores of the candidate matches and the dustbin's."""
        x = self.embed(descriptors) + self.position_encoder(graph.features)
        views = [
            (neighbours, offset_features(gather(graph.positions, neighbours) - graph.positions[:, None]))
            for neighbours in (graph.same_frame, graph.other_frame)
        ]
        for index, layer in enumerate(self.layers):
            x = layer(x, *views[index % 2])

        final, ends = self.project(x), (graph.earlier, graph.later + graph.split)
        similarity = (gather(final, ends[0]) * gather(final, ends[1])).sum(1) * WIDTH**-0.5
        step, sureness = self.expected_step(x).split([2, 1], 1)
        expected, sureness = graph.positions + 8 * step, functional.softplus(sureness[:, 0])
        for own, other in (ends, ends[::-1]):
            miss = (gather(expected, own) - gather(graph.positions, other)).square().sum(1)
            similarity = similarity - gather(sureness, own) * (miss / 64).log1p()
        return similarity, self.dustbin(final[: graph.split], final[graph.split :])
