"""The light network that turns a picture into a density map and descriptors.

The backbone is MobileNetV4-conv-small up to stride 16, with its stem narrowed from 32 to 16 channels:
at stride 2 the wider stem costs a sixth of the whole pass.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from crowd_perception.density.grid import LOOK_SIZE
from crowd_perception.density.looks import SAMPLES

STEM_CHANNELS = 16
PYRAMID_CHANNELS = 48
PIXEL_MEAN, PIXEL_SCALE = 114.0, 58.0


class Features(NamedTuple):
    """Feature maps of a batch of H × W pictures."""

    pixels: Tensor  # (B, 3, H, W) normalised
    fine: Tensor  # (B, 64, H/8, W/8)
    coarse: Tensor  # (B, 96, H/16, W/16)
    merged: Tensor  # (B, 48, H/8, W/8)


class Conv(nn.Module):
    """Convolution, batch normalisation and an optional ReLU."""

    def __init__(
        self, inputs: int, outputs: int, kernel: int = 1, *, stride: int = 1, groups: int = 1, relu: bool = True
    ) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False)
        self.bn = nn.BatchNorm2d(outputs)
        self.relu = relu

    def forward(self, x: Tensor) -> Tensor:
        if self.conv.kernel_size[0] == 5 and torch.is_autocast_enabled("cpu"):
            with torch.autocast("cpu", enabled=False):  # their gradients take ten times as long in bf16
                return self.forward(x.float()).to(x.dtype)
        if self.bn.training:
            x = self.bn(self.conv(x))
        else:  # fixed statistics fold into the kernel, which saves a pass over the features
            conv, bn = self.conv, self.bn
            gain = bn.weight * (bn.get_buffer("running_var") + bn.eps).rsqrt()
            kernel, bias = conv.weight * gain[:, None, None, None], bn.bias - gain * bn.get_buffer("running_mean")
            x = functional.conv2d(x, kernel, bias, conv.stride, conv.padding, groups=conv.groups)
        return functional.relu(x, inplace=True) if self.relu else x


class Bottleneck(nn.Module):
    """MobileNetV4's inverted bottleneck. A kernel size of 0 leaves that depthwise convolution out."""

    def __init__(self, inputs: int, hidden: int, outputs: int, *, start: int, middle: int, stride: int = 1) -> None:
        super().__init__()
        self.dw_start = Conv(inputs, inputs, start, groups=inputs, relu=False) if start else nn.Identity()
        self.pw_exp = Conv(inputs, hidden)
        self.dw_mid = Conv(hidden, hidden, middle, stride=stride, groups=hidden) if middle else nn.Identity()
        self.pw_proj = Conv(hidden, outputs, relu=False)
        self.residual = stride == 1 and inputs == outputs

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = self.pw_proj(self.dw_mid(self.pw_exp(self.dw_start(x))))
        return x + y if self.residual else y


def separable(inputs: int, outputs: int, kernel: int) -> nn.Sequential:
    return nn.Sequential(Conv(inputs, inputs, kernel, groups=inputs, relu=False), Conv(inputs, outputs))


def doubled(x: Tensor) -> Tensor:
    return functional.interpolate(x, scale_factor=2.0)


class DensityNetwork(nn.Module):
    """Backbone, feature pyramid and density head."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = Conv(3, STEM_CHANNELS, 3, stride=2)
        self.blocks = nn.ModuleList(
            [
                nn.Sequential(Conv(STEM_CHANNELS, 32, 3, stride=2), Conv(32, 32)),
                nn.Sequential(Conv(32, 96, 3, stride=2), Conv(96, 64)),
                nn.Sequential(
                    Bottleneck(64, 192, 96, start=5, middle=5, stride=2),
                    *(Bottleneck(96, 192, 96, start=0, middle=3) for _ in range(4)),
                    Bottleneck(96, 384, 96, start=3, middle=0),
                ),
            ]
        )
        width = PYRAMID_CHANNELS
        self.lateral_fine = Conv(64, width, relu=False)
        # Each coarse cell speaks separately for its four fine cells, which keeps heads sharp.
        self.lateral_coarse = nn.Sequential(Conv(96, 4 * width, relu=False), nn.PixelShuffle(2))
        self.merge = nn.Sequential(nn.ReLU(inplace=True), separable(width, width, 3), separable(width, width, 3))
        self.head = nn.Conv2d(width, 4, 1)
        self.head.bias = nn.Parameter(torch.full((4,), -5.0))  # start from nearly empty ground

    def forward(self, pictures: Tensor) -> tuple[Tensor, Features]:
        """Map (B, H, W, 3) uint8 BGR pictures to (B, H/4, W/4) persons a cell. H and W are multiples of 16."""
        rows = (pictures.flatten(2).float() - PIXEL_MEAN) / PIXEL_SCALE  # OpenVINO is slow on rows of three values
        x = torch.unflatten(rows, 2, (-1, 3)).permute(0, 3, 1, 2)
        fine = self.blocks[1](self.blocks[0](self.stem(x)))
        coarse = self.blocks[2](fine)
        merged = self.merge(self.lateral_fine(fine) + self.lateral_coarse(coarse))
        density = functional.softplus(functional.pixel_shuffle(self.head(merged).float(), 2)[:, 0]) / 4
        return density, Features(x, fine, coarse, merged)


class DescriptorHead(nn.Module):
    """What each stride-8 cell and its surroundings look like."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.fine = nn.Conv2d(64, size, 1)
        self.coarse = nn.Conv2d(96, size, 1)
        self.merged = nn.Conv2d(PYRAMID_CHANNELS, size, 1)
        self.mix = nn.Sequential(nn.Conv2d(size, size, 5, padding=2, groups=size), nn.ReLU(), nn.Conv2d(size, size, 1))

    def forward(self, features: Features) -> Tensor:
        """Return (B, size, H/8, W/8) descriptors."""
        x: Tensor = self.fine(features.fine) + doubled(self.coarse(features.coarse)) + self.merged(features.merged)
        mixed: Tensor = self.mix(x)
        return x + mixed


class SizeHead(nn.Module):
    """How tall a person whose head is in each stride-8 cell is."""

    def __init__(self) -> None:
        super().__init__()
        self.coarse = nn.Conv2d(96, 1, 1)
        self.merged = nn.Conv2d(PYRAMID_CHANNELS, 1, 1)
        for parameter in self.parameters():
            nn.init.zeros_(parameter)

    def forward(self, features: Features) -> Tensor:
        """Return (B, H/8, W/8) natural logarithms of pixels."""
        x: Tensor = doubled(self.coarse(features.coarse)) + self.merged(features.merged)
        return 3.5 + x[:, 0].float() / 4


class LookNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(3 * SAMPLES, 128), nn.ReLU(), nn.Linear(128, 64), nn.ReLU(), nn.Linear(64, LOOK_SIZE)
        )

    def forward(self, colours: Tensor) -> Tensor:
        """Map (N, samples, 3) uint8 patches to (N, LOOK_SIZE) unit vectors."""
        colours = colours.transpose(1, 2).float()
        grey = colours.mean(1, keepdim=True)
        # Clothes differ far less in tint than in brightness, which the light changes.
        x = (torch.log1p(grey / 16) * PIXEL_SCALE - PIXEL_MEAN + 4 * (colours - grey)) / PIXEL_SCALE
        return functional.normalize(self.layers(x.transpose(1, 2).flatten(1)))


class FrameNetwork(nn.Module):
    """The one pass that the density stage makes over a frame."""

    def __init__(self, density: DensityNetwork, size: SizeHead, descriptor: nn.Module) -> None:
        super().__init__()
        self.density, self.size, self.descriptor = density, size, descriptor

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Map (B, H, W, 3) pictures to density, the logarithms of sizes, and descriptors."""
        density, features = self.density(pictures)
        return density, self.size(features), self.descriptor(features)
