"""The centroid networks of "Density-based clustering with fully-convolutional networks for crowd flow detection"."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from crowd_perception.architecture import CentroidShape
from crowd_perception.density.network import Bottleneck, Conv

FEATURES = 16


class SharedCentroids(nn.Module):
    """A second output of the density network. It reads that one's people, on cells of a quarter of the bandwidth."""

    def __init__(self, width: int = 24) -> None:
        super().__init__()
        self.first = nn.Conv2d(3, width, 7, padding=3)
        self.layers = nn.ModuleList(nn.Conv2d(width, width, 3, padding=gap, dilation=gap) for gap in (1, 2, 3, 2, 1))
        self.head = nn.Conv2d(width, 1, 1)
        self.head.bias = nn.Parameter(torch.full((1,), -3.0))

    def forward(self, persons: Tensor) -> Tensor:
        """Map (B, H, W) persons a cell to (B, H, W) heat, 1 at a sure centroid."""
        x = persons[:, None]
        around = functional.avg_pool2d(functional.avg_pool2d(x, 5, 1, 2), 5, 1, 2)
        relative = x / (around + 0.01)  # Mean Shift does not care how many people there are
        x = self.first(torch.cat([relative / 2, relative.sqrt(), (around * 50).log1p() / 2], 1))
        for layer in self.layers:
            x = x + layer(x.relu())
        heat: Tensor = self.head(x.relu())[:, 0].sigmoid()
        return heat


def _small_fcn() -> nn.Module:
    down = [(Conv(a, b, 3), nn.MaxPool2d(2)) for a, b in ((3, 16), (16, 32), (32, 64), (64, 128))]
    up = [
        (nn.ConvTranspose2d(a, b, 3, 2, 1, 1, bias=False), nn.BatchNorm2d(b), nn.ReLU())
        for a, b in ((128, 128), (128, 64), (64, 32), (32, FEATURES))
    ]
    return nn.Sequential(*(layer for block in (*down, *up) for layer in block))


class _MobileCount(nn.Module):
    """Pooling first, four stages of inverted residual blocks, and a light RefineNet."""

    def __init__(self) -> None:
        super().__init__()
        self.stem, self.stages = nn.Sequential(Conv(3, 32, 3, stride=2), nn.MaxPool2d(3, 2, 1)), nn.ModuleList()
        for blocks, (inputs, outputs) in enumerate(((32, 32), (32, 64), (64, 128), (128, 256)), start=1):
            first = Bottleneck(
                inputs, inputs * (6 if blocks > 1 else 1), outputs, start=0, middle=3, stride=min(blocks, 2)
            )
            rest = (Bottleneck(outputs, 6 * outputs, outputs, start=0, middle=3) for _ in range(blocks - 1))
            self.stages.append(nn.Sequential(first, *rest))
        self.laterals = nn.ModuleList(Conv(width, FEATURES) for width in (32, 64, 128, 256))
        self.pools = nn.ModuleList(nn.Sequential(nn.MaxPool2d(5, 1, 2), Conv(FEATURES, FEATURES)) for _ in range(4))

    def forward(self, x: Tensor) -> Tensor:
        x, levels = self.stem(x), []
        for stage, lateral in zip(self.stages, self.laterals, strict=True):
            levels.append(lateral(x := stage(x)))
        merged = 0 * levels[-1]
        for level, pool in zip(reversed(levels), self.pools, strict=True):
            merged = level + functional.interpolate(merged, level.shape[2:], mode="bilinear")
            merged = merged + pool(merged)
        return functional.interpolate(merged, scale_factor=4.0, mode="bilinear")


class PictureCentroids(nn.Module):
    def __init__(self, shape: CentroidShape) -> None:
        super().__init__()
        branches = 1 + (shape.form == "dbmo")
        self.branches = nn.ModuleList(
            _small_fcn() if shape.backbone == "fcn" else _MobileCount() for _ in range(branches)
        )
        self.centroids = nn.Conv2d(branches * FEATURES, 1, 1)
        self.crowd = nn.Conv2d(FEATURES, 1, 1) if shape.form != "sbso" else None

    def forward(self, pictures: Tensor) -> Tensor:
        """Map (B, H, W, 3) uint8 pictures to (B, 1, H, W) centroid maps, and in the MO forms a crowd map after each."""
        features = [branch(pictures.permute(0, 3, 1, 2).float() / 255) for branch in self.branches]
        maps = [self.centroids(torch.cat(features, 1)), *([self.crowd(features[-1])] if self.crowd else [])]
        return torch.cat(maps, 1) / 10


def centroid_network(shape: CentroidShape) -> nn.Module:
    return SharedCentroids() if shape.backbone == "shared" else PictureCentroids(shape)
