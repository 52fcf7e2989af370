"""The layers of the attentional GNN (Eq. 6 and 7): over neighbours, or as in the paper over everybody."""

import torch
from torch import Tensor, nn
from torch.nn import functional

OFFSET_FEATURES = 4


def mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


def offset_features(offsets: Tensor) -> Tensor:
    """Describe (..., 2) offsets in pixels, finely when short and coarsely when long, as (..., OFFSET_FEATURES)."""
    length = (offsets.square().sum(-1, keepdim=True) + 4).sqrt()
    return torch.cat([offsets / (length + 16) * 2, (length / 16).log(), 8 / (length + 2)], -1)


def gather(rows: Tensor, indices: Tensor) -> Tensor:
    """`rows[indices]`, by the route that is fastest on a CPU in both directions."""
    return rows.index_select(0, indices.flatten()).view(*indices.shape, *rows.shape[1:])


class NeighbourAttention(nn.Module):
    """Attention over each descriptor's K neighbours, with their offsets as part of key and value.

    The projections of keys and values are folded into the query and into the MLP, so that each
    neighbour is fetched once.
    """

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads, seen = heads, heads * (width + OFFSET_FEATURES)
        self.norm = nn.LayerNorm(width)
        self.query = nn.Linear(width, seen)
        self.update = mlp(width + seen, 2 * width, width)

    def forward(self, x: Tensor, neighbours: Tensor, offsets: Tensor) -> Tensor:
        """x: (N, width); neighbours: (N, K); offsets: (N, K, OFFSET_FEATURES). Returns (N, width)."""
        normed = self.norm(x)
        others = gather(normed, neighbours)
        by_look, by_offset = self.query(normed).view(len(x), self.heads, -1).split([x.shape[1], OFFSET_FEATURES], -1)
        attention = (by_look @ others.mT * x.shape[1] ** -0.5 + by_offset @ offsets.mT).softmax(-1)
        message = [(attention @ others).flatten(1), (attention @ offsets).flatten(1)]
        update: Tensor = self.update(torch.cat([normed, *message], 1))
        return x + update


class DenseAttention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads, self.norm = heads, nn.LayerNorm(width)
        self.project = nn.Linear(width, 3 * width)
        self.update = mlp(2 * width, 2 * width, width)

    def forward(self, x: Tensor, split: int, cross: bool) -> Tensor:
        """x: (N + M, width), of which `split` = N are the earlier frame's. Returns the same shape."""
        normed = self.norm(x)
        frames = self.project(normed).view(1, len(x), 3, self.heads, -1).permute(2, 0, 3, 1, 4).tensor_split([split], 3)
        messages = [
            functional.scaled_dot_product_attention(own[0], other[1], other[2])[0].transpose(0, 1).flatten(1)
            for own, other in zip(frames, frames[::-1] if cross else frames, strict=True)
        ]
        update: Tensor = self.update(torch.cat([normed, torch.cat(messages)], 1))
        return x + update
