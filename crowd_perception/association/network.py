"""GD³A's matcher: position encoder, attentional GNN and dustbin score predictor (Eq. 5 to 11)."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from crowd_perception.architecture import Architecture
from crowd_perception.association.attention import DenseAttention, NeighbourAttention, gather, mlp, offset_features
from crowd_perception.association.graph import NODE_FEATURES, Graph

DUSTBIN_SAMPLE = 48  # descriptors of each frame that the dustbin predictor reads, unless the matcher is dense


class DustbinPredictor(nn.Module):
    """Eq. 11: how alike two descriptors of this pair of frames must be to count as one person."""

    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        width, self.reads_all = shape.width, shape.dense
        self.query = nn.Parameter(torch.randn(1, width))
        self.frame = nn.Parameter(0.1 * torch.randn(2, 1, width))  # tells the two frames' tokens apart
        self.encoder, *further = (
            nn.TransformerEncoderLayer(width, shape.dustbin_heads, 2 * width, dropout=0.0, batch_first=True)
            for _ in range(shape.dustbin_layers)
        )
        self.further = nn.Sequential(*further)
        self.score = mlp(2 * width, width, 1)

    def forward(self, earlier: Tensor, later: Tensor) -> Tensor:
        """Map (N, width) and (M, width) association descriptors to one score."""
        tokens = [
            torch.cat([self.query, descriptors if self.reads_all else _even_sample(descriptors)]) + mark
            for descriptors, mark in zip((earlier, later), self.frame, strict=True)
        ]
        encoded = self.further(self.encoder(torch.cat(tokens)[None]))[0]
        score: Tensor = self.score(encoded[[0, len(tokens[0])]].flatten())[0]
        return score


def _even_sample(rows: Tensor) -> Tensor:
    return rows[torch.arange(DUSTBIN_SAMPLE, device=rows.device) * len(rows) // DUSTBIN_SAMPLE]


class Matcher(nn.Module):
    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        width, self.dense = shape.width, shape.dense
        self.embed = nn.Linear(width, width)
        # The position encoder doubles its width from 32 values on. The paper's reads the position alone.
        hidden = [size for size in (32, 64, 128, 256) if size < width] or [width]
        sizes = pairwise([2 if self.dense else NODE_FEATURES, *hidden, width])
        self.position_encoder = nn.Sequential(*[part for ends in sizes for part in (nn.Linear(*ends), nn.ReLU())][:-1])
        attention = DenseAttention if self.dense else NeighbourAttention
        self.layers = nn.ModuleList(attention(width, shape.heads) for _ in range(shape.layers))
        self.project = nn.Linear(width, width)
        if not self.dense:
            self.expected_step = nn.Linear(width, 3)  # where the partner should be, and how surely
        self.dustbin = DustbinPredictor(shape)

    def forward(self, descriptors: Tensor, graph: Graph) -> tuple[Tensor, Tensor]:
        """Map (N + M, width) descriptors to the (E,) scores of the candidate matches and the dustbin's."""
        x = self.embed(descriptors) + self.position_encoder(graph.features[:, :2] if self.dense else graph.features)
        final, scores = (self._over_all if self.dense else self._over_neighbours)(x, graph)
        return scores, self.dustbin(final[: graph.split], final[graph.split :])

    def _over_all(self, x: Tensor, graph: Graph) -> tuple[Tensor, Tensor]:
        for index, layer in enumerate(self.layers):
            x = layer(x, graph.split, index % 2 == 1)
        final = self.project(x)
        return final, (final[: graph.split] @ final[graph.split :].T).flatten() * x.shape[1] ** -0.5

    def _over_neighbours(self, x: Tensor, graph: Graph) -> tuple[Tensor, Tensor]:
        views = [
            (neighbours, offset_features(gather(graph.positions, neighbours) - graph.positions[:, None]))
            for neighbours in (graph.same_frame, graph.other_frame)
        ]
        for index, layer in enumerate(self.layers):
            x = layer(x, *views[index % 2])

        final, ends = self.project(x), (graph.earlier, graph.later + graph.split)
        similarity = (gather(final, ends[0]) * gather(final, ends[1])).sum(1) * x.shape[1] ** -0.5
        step, sureness = self.expected_step(x).split([2, 1], 1)
        expected, sureness = graph.positions + 8 * step, functional.softplus(sureness[:, 0])
        for own, other in (ends, ends[::-1]):
            miss = (gather(expected, own) - gather(graph.positions, other)).square().sum(1)
            similarity = similarity - gather(sureness, own) * (miss / 64).log1p()
        return final, similarity
