"""What each person looks like, as a short vector by which they can be told from their neighbours later.

Descriptors only mean something to the matcher. Looks are compared by a dot product, so the tracker can keep them.
They hold little more than the colours of clothes, and cannot pick a person out of a crowd.
"""

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from crowd_perception.arrays import Floats, Picture
from crowd_perception.density.grid import LOOK_SIZE
from crowd_perception.density.network import PIXEL_MEAN, PIXEL_SCALE

# Where a person is sampled, in their heights from their head.
_ACROSS, _DOWN = (
    grid.ravel().astype(np.float32) for grid in np.meshgrid(np.linspace(-0.2, 0.2, 9), np.linspace(-0.15, 0.7, 16))
)
_MOST_ROWS = 30_000  # that cv2.remap takes


def patches(picture: Picture, heads: Floats, sizes: Floats) -> Picture:
    """(N, samples, 3) colours from head to knees, for (N, 2) heads of people (N,) pixels tall."""
    x, y = ((heads[:, [axis]] + sizes[:, None] * grid).astype(np.float32) for axis, grid in enumerate((_ACROSS, _DOWN)))
    found = np.empty((*x.shape, 3), np.uint8)
    for rows in (np.s_[start : start + _MOST_ROWS] for start in range(0, len(x), _MOST_ROWS)):
        found[rows] = cv2.remap(picture, x[rows], y[rows], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return found


class LookNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(3 * len(_DOWN), 128), nn.ReLU(), nn.Linear(128, 64), nn.ReLU(), nn.Linear(64, LOOK_SIZE)
        )

    def forward(self, colours: Tensor) -> Tensor:
        """Map (N, samples, 3) uint8 patches to (N, LOOK_SIZE) unit vectors."""
        grey = colours.float().mean(2, keepdim=True)
        # Clothes differ far less in tint than in brightness, which the light changes.
        x = (torch.log1p(grey / 16) * PIXEL_SCALE - PIXEL_MEAN + 4 * (colours - grey)) / PIXEL_SCALE
        return functional.normalize(self.layers(x.flatten(1)))
