"""The layers of the attentional GNN (Eq. 6 and 7): over neighbours, or as in the paper over everybody."""

import torch
from torch import Tensor, nn
from torch.nn import functional

OFFSET_FEATURES = 4


def mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


def offset_features(positions: Tensor, neighbours: Tensor) -> Tensor:
    """Describe the offsets to (N, K) neighbours, finely when short and coarsely when long: (N, OFFSET_FEATURES, K)."""
    x, y = (gather(axis, neighbours) - axis[:, None] for axis in positions.unbind(1))
    length = (x * x + y * y + 4).sqrt()
    return torch.stack([2 * x / (length + 16), 2 * y / (length + 16), (length / 16).log(), 8 / (length + 2)], 1)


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
        self.width, self.heads, seen = width, heads, heads * (width + OFFSET_FEATURES)
        self.norm = nn.LayerNorm(width)
        self.query = nn.Linear(width, seen)
        self.update = mlp(width + seen, 2 * width, width)

    def forward(self, x: Tensor, neighbours: Tensor, offsets: Tensor) -> Tensor:
        """x: (N, width); neighbours: (N, K); offsets: (N, OFFSET_FEATURES, K). Returns (N, width)."""
        normed = self.norm(x)
        others = gather(normed, neighbours)
        # Slicing the weights is quicker than slicing their result.
        weight, bias = self.query.weight.view(self.heads, -1, self.width), self.query.bias.view(self.heads, -1)
        by_look, by_offset = (
            functional.linear(normed, gain * weight[:, part].flatten(0, 1), gain * bias[:, part].flatten()).view(
                x.shape[0], self.heads, -1
            )
            for gain, part in ((self.width**-0.5, slice(self.width)), (1.0, slice(self.width, None)))
        )
        attention = (by_look @ others.transpose(1, 2) + by_offset @ offsets).softmax(-1)
        message = [(attention @ others).flatten(1), (attention @ offsets.transpose(1, 2)).flatten(1)]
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
        parts = self.project(normed)[None].unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        frames = parts[:, :, :, :split], parts[:, :, :, split:]
        messages = [
            functional.scaled_dot_product_attention(own[0], other[1], other[2])[0].transpose(0, 1).flatten(1)
            for own, other in zip(frames, frames[::-1] if cross else frames, strict=True)
        ]
        update: Tensor = self.update(torch.cat([normed, torch.cat(messages)], 1))
        return x + update
