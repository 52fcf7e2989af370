"""The centroids of a crowd, read off the centroid network's map."""

import cv2
import numpy as np

from crowd_perception.architecture import CentroidShape
from crowd_perception.arrays import Floats, Picture
from crowd_perception.geometry.peaks import summit_offset
from crowd_perception.geometry.raster import Raster
from crowd_perception.runtime import Source, load_program
from crowd_perception.settings import Settings
from crowd_perception.weights import architecture_in

PAPER_SIZE = 640, 512
PAPER_SIGMA = 10.0  # px
CELLS_IN_BANDWIDTH = 4


class CentroidFinder:
    def __init__(self, settings: Settings) -> None:
        self._network = load_program(Source("centroid", settings.flow.weights_path), settings.runtime)
        self.reads_pictures = architecture_in(settings.flow.weights_path, CentroidShape).backbone != "shared"

    def among(self, places: Floats, persons: Floats, bandwidth: float) -> tuple[Floats, Floats]:
        """The (K, 2) peaks of the map, and their (K,) heights. τ applies to those as they are, from 0 to 1."""
        if not len(places):
            return np.empty((0, 2)), np.empty(0)
        raster = Raster.around(places, bandwidth / CELLS_IN_BANDWIDTH, margin=CELLS_IN_BANDWIDTH, multiple=8)
        heat = self._network.fetch(self._network(raster.gathered(places, persons)[None])[0][0])
        cells, heights = _peaks(heat, reach=2)
        return raster.places_of(cells), heights

    def in_picture(self, picture: Picture) -> tuple[Floats, Floats]:
        """The same at PAPER_SIZE, with the paper's min-max scaling, which gives even an empty scene a centroid."""
        heat = self._network.fetch(
            self._network(cv2.resize(picture, PAPER_SIZE, interpolation=cv2.INTER_AREA)[None])[0][0, 0]
        )
        heat = cv2.GaussianBlur(heat, (0, 0), PAPER_SIGMA)
        return _peaks((heat - heat.min()) / (np.ptp(heat) + 1e-9), reach=round(3 * PAPER_SIGMA))


def _peaks(heat: Floats, *, reach: int) -> tuple[Floats, Floats]:
    rows, columns = np.nonzero((heat == cv2.dilate(heat, np.ones((2 * reach + 1,) * 2, np.uint8))) & (heat > 0.01))
    logs = np.log(np.pad(heat, 1, "edge") + 1e-6)
    around = (
        np.column_stack([logs[rows + 1, columns + 1 + step], logs[rows + 1 + step, columns + 1]]) for step in (-1, 0, 1)
    )
    return np.column_stack([columns, rows]) + summit_offset(*around).clip(-0.5, 0.5), heat[rows, columns]
