"""From the last moments of a crowd to its density at each horizon."""

from collections.abc import Sequence

import numpy as np

from crowd_perception.architecture import ForecasterShape
from crowd_perception.arrays import Floats
from crowd_perception.forecast.inputs import CELL, MULTIPLE, past_maps, prior_maps
from crowd_perception.geometry.raster import Raster
from crowd_perception.runtime import Source, load_program
from crowd_perception.settings import Settings
from crowd_perception.tracking.walkers import Walkers
from crowd_perception.weights import architecture_in


def raster_for(outline: Floats) -> Raster:
    return Raster.around(outline, CELL, margin=3, multiple=MULTIPLE)


class DensityForecaster:
    def __init__(self, settings: Settings) -> None:
        path = settings.forecast.weights_path
        self._network = load_program(Source("forecaster", path), settings.runtime)
        self.shape = architecture_in(path, ForecasterShape)

    def __call__(
        self, history: Sequence[Walkers], raster: Raster, horizons: Sequence[float], pictures: Floats | None = None
    ) -> Floats:
        """(horizons, rows, columns) persons on each unit of area. `pictures` are for weights that have F2D-Net."""
        inputs = past_maps(history, raster, self.shape.frames), prior_maps(history, raster, horizons), pictures
        density = self._network(*(one[None] for one in inputs if one is not None))[0]
        return np.asarray(self._network.fetch(density[0]).clip(0))
