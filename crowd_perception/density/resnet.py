"""The paper's descriptors: ResNet-50 and a feature pyramid, apart from the density network."""

from torch import Tensor, nn
from torch.nn import functional

from crowd_perception.density.network import Conv, Features

_STAGES = (64, 3), (128, 4), (256, 6), (512, 3)  # hidden channels, blocks


class _Block(nn.Module):
    def __init__(self, inputs: int, hidden: int, stride: int) -> None:
        super().__init__()
        self.conv1, self.conv2 = Conv(inputs, hidden), Conv(hidden, hidden, 3, stride=stride)
        self.conv3 = Conv(hidden, 4 * hidden, relu=False)
        self.downsample = Conv(inputs, 4 * hidden, stride=stride, relu=False) if inputs != 4 * hidden else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        return functional.relu(self.conv3(self.conv2(self.conv1(x))) + self.downsample(x))


class ResNetDescriptors(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.backbone, inputs = nn.ModuleDict({"conv1": Conv(3, 64, 7, stride=2)}), 64
        for number, (hidden, blocks) in enumerate(_STAGES, start=1):
            rest = (_Block(4 * hidden, hidden, 1) for _ in range(blocks - 1))
            self.backbone[f"layer{number}"] = nn.Sequential(_Block(inputs, hidden, min(number, 2)), *rest)
            inputs = 4 * hidden
        self.laterals = nn.ModuleList(nn.Conv2d(4 * hidden, width, 1) for hidden, _ in _STAGES[1:])
        self.output = nn.Conv2d(width, width, 3, padding=1)

    def forward(self, features: Features) -> Tensor:
        """Return (B, width, H/8, W/8) descriptors."""
        stem, *stages = self.backbone.values()
        levels = [functional.max_pool2d(stem(features.pixels), 3, 2, 1)]
        for stage in stages:
            levels.append(stage(levels[-1]))
        *finer, merged = (lateral(level) for lateral, level in zip(self.laterals, levels[2:], strict=True))
        for level in reversed(finer):
            merged = level + functional.interpolate(merged, level.shape[2:])
        descriptors: Tensor = self.output(merged)
        return descriptors
