"""The grids that the network works on. Pixel coordinates have (0, 0) at the centre of the top left pixel."""

from crowd_perception.arrays import Floats

DENSITY_STRIDE = 4
DESCRIPTOR_STRIDE = 8
INPUT_MULTIPLE = 16
LOOK_SIZE = 16


def cells_to_pixels(cells: Floats, stride: float) -> Floats:
    """The pixel coordinates of cell centres."""
    return (cells + 0.5) * stride - 0.5


def pixels_to_cells(pixels: Floats, stride: float) -> Floats:
    """Fractional cell coordinates, whole at cell centres."""
    return (pixels + 0.5) / stride - 0.5
