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
            nn.TransformerEncoderLayer(width, shape.dustbin_heads, 2 * width, dropout=0.0)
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
        encoded = self.further(self.encoder(torch.cat(tokens)[:, None]))[:, 0]
        score: Tensor = self.score(torch.cat([encoded[0], encoded[tokens[0].shape[0]]]))[0]
        return score


def _even_sample(rows: Tensor) -> Tensor:
    return rows[torch.arange(DUSTBIN_SAMPLE, device=rows.device) * rows.shape[0] // DUSTBIN_SAMPLE]


class Matcher(nn.Module):
    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        width, self.width, self.dense = shape.width, shape.width, shape.dense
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

    def forward(self, earlier: Tensor, later: Tensor, graph: Graph) -> tuple[Tensor, Tensor]:
        """Map (N, width) and (M, width) descriptors to the (E,) scores of the candidate matches and the dustbin's."""
        x, split = self.embed(torch.cat([earlier, later])), earlier.shape[0]  # len() would be traced as a constant
        x = x + self.position_encoder(graph.features[:, :2] if self.dense else graph.features)
        final, scores = (self._over_all if self.dense else self._over_neighbours)(x, split, graph)
        return scores, self.dustbin(final[:split], final[split:])

    def _over_all(self, x: Tensor, split: int, graph: Graph) -> tuple[Tensor, Tensor]:
        for index, layer in enumerate(self.layers):
            x = layer(x, split, index % 2 == 1)
        final = self.project(x)
        return final, (final[:split] @ final[split:].T).flatten() * self.width**-0.5

    def _over_neighbours(self, x: Tensor, split: int, graph: Graph) -> tuple[Tensor, Tensor]:
        views = [(near, offset_features(graph.positions, near)) for near in (graph.same_frame, graph.other_frame)]
        for index, layer in enumerate(self.layers):
            x = layer(x, *views[index % 2])

        final, ends = self.project(x), (graph.earlier, graph.later + split)
        similarity = (gather(final * self.width**-0.5, ends[0]) * gather(final, ends[1])).sum(1)
        (*steps, sureness), places = self.expected_step(x).unbind(1), graph.positions.unbind(1)
        for own, other in (ends, ends[::-1]):
            across, down = (
                gather(at / 8 + step, own) - gather(at / 8, other) for at, step in zip(places, steps, strict=True)
            )
            similarity = (
                similarity - gather(functional.softplus(sureness), own) * (across * across + down * down).log1p()
            )
        return final, similarity
