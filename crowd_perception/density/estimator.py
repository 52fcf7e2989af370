"""What one picture shows by itself."""

from dataclasses import dataclass

import numpy as np

from crowd_perception.arrays import Floats, Picture
from crowd_perception.density.doubts import find_doubts
from crowd_perception.density.grid import DENSITY_STRIDE, DESCRIPTOR_STRIDE, LOOK_SIZE, cells_to_pixels
from crowd_perception.density.heads import descriptor_cells, find_heads, sizes_at
from crowd_perception.density.looks import patches
from crowd_perception.density.maps import pad_picture, without_haze, without_strays
from crowd_perception.density.result import DensityMap, Descriptors, Doubt, Heads
from crowd_perception.density.zoom import zoomed
from crowd_perception.errors import InputError
from crowd_perception.geometry.thumbnail import Thumbnail
from crowd_perception.limits import MOST_PEOPLE
from crowd_perception.runtime import Pace, Source, load_program
from crowd_perception.settings import Settings
from crowd_perception.weights import networks_in

_LOOK_BATCH = 128  # each new shape costs OpenVINO more than the network itself


@dataclass(frozen=True)
class Estimate:
    size: tuple[int, int]
    map: DensityMap
    heads: Heads
    descriptors: Descriptors
    thumbnail: Thumbnail
    doubts: Doubt


class Estimator:
    """Keeps no state. At `Pace.CONCURRENT`, call it from several threads at once."""

    def __init__(self, settings: Settings) -> None:
        self._settings, path = settings.density, settings.runtime.weights_path
        self._network, held = load_program(Source("frame", path), settings.runtime), networks_in(path)
        self._knows_sizes = "size" in held
        self._look = load_program(Source("look", path), settings.runtime) if {"size", "look"} <= held else None

    def __call__(self, picture: Picture, zoom: float, pace: Pace = Pace.SINGLE) -> Estimate:
        seen = zoomed(picture, zoom)
        fetch = self._network.fetch
        density, log_sizes, vectors = (x[0] for x in self._network(pad_picture(seen)[None], pace=pace))
        rows, columns = (-(-side // DENSITY_STRIDE) for side in seen.shape[:2])
        density = without_haze(fetch(density[:rows, :columns]))
        points, persons = find_heads(density, self._settings.head_threshold)
        if len(points) > MOST_PEOPLE:
            raise InputError(f"a picture seems to show more than {MOST_PEOPLE:,} people, which is the limit")
        density, kept = without_strays(density, points, persons)
        points, persons = points[kept], persons[kept]
        cells, cell_persons = descriptor_cells(density, self._settings.descriptor_threshold)

        sizes = sizes_at(fetch(log_sizes), points) * self._knows_sizes
        heads = Heads(
            positions=cells_to_pixels(points, 1 / zoom).astype(np.float32),
            persons=persons,
            sizes=sizes / np.float32(zoom),
            looks=self._looks(seen, points, sizes),
        )
        return Estimate(
            size=(picture.shape[1], picture.shape[0]),
            map=DensityMap(density, DENSITY_STRIDE / zoom),
            heads=heads,
            descriptors=Descriptors(
                positions=cells_to_pixels(cells, DESCRIPTOR_STRIDE / zoom).astype(np.float32),
                persons=cell_persons,
                vectors=fetch(vectors[:, cells[:, 1], cells[:, 0]].T),
            ),
            thumbnail=Thumbnail.of(
                picture, density * max(zoom, 1) ** 2, np.column_stack([heads.positions, heads.sizes])
            ),
            doubts=find_doubts(seen if zoom < 1 else picture, heads, min(zoom, 1)),
        )

    def _looks(self, picture: Picture, heads: Floats, sizes: Floats) -> Floats:
        if self._look is None or not len(heads):
            return np.zeros((len(heads), LOOK_SIZE if self._look else 0), np.float32)
        colours = np.pad(patches(picture, heads, sizes), ((0, -len(heads) % _LOOK_BATCH), (0, 0), (0, 0)))
        return self._look.fetch(self._look(colours)[0][: len(heads)])
