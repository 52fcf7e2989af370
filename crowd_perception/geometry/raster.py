"""Points and polygons on a grid of square cells."""

from dataclasses import dataclass

import cv2
import numpy as np

from crowd_perception.arrays import Floats

_FRACTION_BITS = 4


@dataclass(frozen=True)
class Raster:
    corner: Floats
    """(2,) the least x and y of the first cell. Rows go with y."""
    cell_size: float
    shape: tuple[int, int]

    @classmethod
    def around(cls, points: Floats, cell_size: float, *, margin: int, multiple: int = 1) -> "Raster":
        """The cells that cover these points and `margin` more, on a lattice through the origin."""
        low, high = points.min(axis=0) // cell_size - margin, points.max(axis=0) // cell_size + 1 + margin
        columns, rows = (-((low - high) // multiple) * multiple).astype(int).tolist()
        return cls(low * cell_size, cell_size, (rows, columns))

    def cells_of(self, points: Floats) -> Floats:
        """(N, 2) column and row, whole at the centres."""
        return np.asarray((points - self.corner) / self.cell_size - 0.5)

    def places_of(self, cells: Floats) -> Floats:
        return np.asarray(self.corner + (cells + 0.5) * self.cell_size)

    def gathered(self, points: Floats, weights: Floats) -> Floats:
        """The sums in each cell of (..., N) weights, each shared among the four nearest: (..., rows, columns)."""
        rows, columns = self.shape
        cells = self.cells_of(points) + 1  # of a copy with a border, which takes the shares that fall outside
        within = (cells[:, 0] >= 0) & (cells[:, 1] >= 0) & (cells[:, 0] <= columns) & (cells[:, 1] <= rows)
        (right, down), (x, y) = np.modf(cells[within].T)
        indices = (y * (columns + 2) + x + np.array([[0], [1], [columns + 2], [columns + 3]])).astype(int).ravel()
        shares = np.array([(1 - right) * (1 - down), right * (1 - down), (1 - right) * down, right * down])
        layers = np.atleast_2d(weights[..., within])
        sums = [np.bincount(indices, (shares * layer).ravel(), (rows + 2) * (columns + 2)) for layer in layers]
        return np.array(sums, np.float32).reshape(*weights.shape[:-1], rows + 2, columns + 2)[..., 1:-1, 1:-1]

    def spread(self, points: Floats, weights: Floats, sigma: float) -> Floats:
        """The same for each unit of area, with each point spread as a Gaussian."""
        width = max((sigma / self.cell_size) ** 2 - 1 / 6, 1e-6) ** 0.5  # the sharing has spread them already
        sums = self.gathered(points, weights / self.cell_size**2)
        layers = sums.reshape(-1, *self.shape)
        return np.reshape(
            [cv2.GaussianBlur(one, (0, 0), width, borderType=cv2.BORDER_CONSTANT) for one in layers], sums.shape
        )

    def covered(self, outline: Floats) -> Floats:
        """From 0 to 1: how far each cell lies inside a (K, 2) polygon."""
        corners = ((self.cells_of(outline).clip(-1e4, 1e4) * 4 + 1.5) * 2**_FRACTION_BITS).round().astype(np.int32)
        fine = cv2.fillPoly(np.zeros(4 * np.array(self.shape), np.uint8), [corners], (255,), shift=_FRACTION_BITS)
        return np.asarray(cv2.resize(fine, self.shape[::-1], interpolation=cv2.INTER_AREA) / np.float32(255))
