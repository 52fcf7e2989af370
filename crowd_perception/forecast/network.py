"""The two-stream forecaster of "Over-crowdedness Alert!": F2D-Net, D2D-Net, attention fusion and a global residual.

The streams read the past once. A light decoder then answers each horizon, with that horizon's priors beside them.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from crowd_perception.architecture import ForecasterShape
from crowd_perception.forecast.inputs import BLENDED, PAST_MAPS, PRIOR_MAPS

_WIDTH = 16


def _convs(inputs: int, outputs: int, count: int, *, stride: int = 1) -> nn.Sequential:
    layers = [
        nn.Conv2d(inputs, outputs, 3, stride, 1),
        *(nn.Conv2d(outputs, outputs, 3, 1, 1) for _ in range(count - 1)),
    ]
    for layer in layers:
        nn.init.kaiming_normal_(layer.weight)
    return nn.Sequential(*(part for layer in layers for part in (layer, nn.ReLU())))


def _compressed(maps: Tensor) -> Tensor:
    """So that a lone walker and a jam both count."""
    return maps * (maps.abs() + 0.3).rsqrt()


class ConvLstm(nn.Module):
    def __init__(self, inputs: int, outputs: int, frames: int) -> None:
        super().__init__()
        self.frames, self.from_input = frames, nn.Conv2d(inputs, 4 * outputs, 1)
        self.from_state = nn.Conv2d(outputs, 4 * outputs, 3, padding=1, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        """Map (B × frames, inputs, H, W) to the last (B, outputs, H, W) state."""
        x, state, cell = torch.unflatten(self.from_input(x), 0, (-1, self.frames)), x.new_zeros(()), x.new_zeros(())
        for frame in range(self.frames):
            keep, take, give, new = (x[:, frame] + self.from_state(state) if frame else x[:, 0]).chunk(4, 1)
            cell = (keep + 1).sigmoid() * cell + take.sigmoid() * new.tanh()
            state = give.sigmoid() * cell.tanh()
        return state


class F2dNet(nn.Module):
    """From grey pictures, PICTURE_DETAIL pixels a cell, to features on the cells."""

    def __init__(self, frames: int) -> None:
        super().__init__()
        self.inception = nn.ModuleList(nn.Conv2d(1, 3, side, 2, side // 2) for side in (1, 3, 5, 7))
        self.encoder = nn.Sequential(nn.ReLU(), _convs(12, 16, 1, stride=2), _convs(16, 24, 1, stride=2))
        self.memory = ConvLstm(24, _WIDTH, frames)
        self.decoder = nn.Sequential(_convs(_WIDTH, 24, 1), nn.ConvTranspose2d(24, _WIDTH, 2, 2), nn.ReLU())

    def forward(self, pictures: Tensor) -> Tensor:
        x = torch.cat([branch(pictures.flatten(0, 1)) for branch in self.inception], 1)
        features: Tensor = self.decoder(self.memory(self.encoder(x)))
        return features


class D2dNet(nn.Module):
    """A U-Net whose bridge is a ConvLSTM over the past maps. The priors enter on its skip connections."""

    def __init__(self, frames: int) -> None:
        super().__init__()
        self.past = nn.Sequential(_convs(PAST_MAPS, 16, 1, stride=2), _convs(16, 24, 1, stride=2))
        self.memory = ConvLstm(24, 24, frames)
        self.fine, self.middle = _convs(PRIOR_MAPS + PAST_MAPS, _WIDTH, 2), _convs(_WIDTH, 32, 2, stride=2)
        self.coarse, self.joined = _convs(32, 40, 1, stride=2), _convs(40 + 24, 48, 1)
        self.coarsest = _convs(48, 48, 3, stride=2)
        self.up = nn.ModuleList([_convs(48, 32, 2), _convs(32, _WIDTH, 2), _convs(_WIDTH, _WIDTH, 1)])

    def forward(self, past: Tensor, priors: Tensor) -> Tensor:
        """(B, frames, PAST_MAPS, H, W) and (B, horizons, PRIOR_MAPS, H, W) to (B × horizons, _WIDTH, H, W)."""
        remembered = _for_each(self.memory(self.past(past.flatten(0, 1))), priors)
        fine = self.fine(torch.cat([priors.flatten(0, 1), _for_each(past[:, -1], priors)], 1))
        middle = self.middle(fine)
        coarse = self.joined(torch.cat([self.coarse(middle), remembered], 1))
        x: Tensor = self.coarsest(coarse)
        for layer, skip in zip(self.up, (coarse, middle, fine), strict=True):
            x = layer((functional.interpolate(x, scale_factor=2.0) + skip) / 2)
        return x


def _for_each(x: Tensor, priors: Tensor) -> Tensor:
    """(B, ...) repeated for each horizon."""
    return x[:, None].expand(-1, priors.shape[1], -1, -1, -1).flatten(0, 1)


class Fusion(nn.Module):
    """Channel attention, then spatial attention."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.channels = nn.Sequential(nn.Conv2d(width, 16, 1), nn.ReLU(), nn.Conv2d(16, width, 1))
        self.places = nn.Conv2d(2, 1, 5, padding=2)

    def forward(self, x: Tensor, weights: Tensor) -> Tensor:
        """Channels are pooled where the people are, so that empty ground around them changes nothing."""
        pooled = (x * weights).sum((2, 3), keepdim=True) / (weights.sum((2, 3), keepdim=True) + 1)
        x = 2 * x * torch.sigmoid(self.channels(pooled))
        attention: Tensor = self.places(torch.cat([x.mean(1, keepdim=True), x.amax(1, keepdim=True)], 1))
        return 2 * x * attention.sigmoid()


class Forecaster(nn.Module):
    def __init__(self, shape: ForecasterShape) -> None:
        super().__init__()
        self.d2d = D2dNet(shape.frames) if shape.streams != "pictures" else None
        self.f2d = F2dNet(shape.frames) if shape.streams != "density" else None
        width = _WIDTH * (1 + (shape.streams == "both"))
        self.fusion, self.head = Fusion(width), nn.Conv2d(width + 2, BLENDED + 1, 1)
        for parameter in self.head.parameters():
            nn.init.zeros_(parameter)

    def forward(self, past: Tensor, priors: Tensor, pictures: Tensor | None = None) -> Tensor:
        """Return (B, horizons, H, W) persons/m², which may dip under 0. H and W are multiples of 8."""
        streams = [self.d2d(_compressed(past), _compressed(priors))] if self.d2d else []
        streams += [_for_each(self.f2d(pictures), priors)] if self.f2d else []
        simple = priors.flatten(0, 1)
        warped, others = simple[:, :1], simple[:, 1:BLENDED] if self.d2d else simple[:, :1]
        x = self.head(torch.cat([self.fusion(torch.cat(streams, 1), warped), simple[:, -2:]], 1))
        # The residual is mostly a blend of the priors, and so holds at densities that were never trained on.
        residual = (x[:, 2:] * (others - warped)).sum(1) + x[:, 0] * warped[:, 0] + 0.3 * x[:, 1]
        density: Tensor = (warped[:, 0] + residual).unflatten(0, (-1, priors.shape[1]))
        return density
