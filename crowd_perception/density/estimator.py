"""What one picture shows by itself."""

from dataclasses import dataclass

import numpy as np
import torch

from crowd_perception.arrays import Floats, Picture
from crowd_perception.density.backends import load_backend
from crowd_perception.density.doubts import find_doubts
from crowd_perception.density.grid import DENSITY_STRIDE, DESCRIPTOR_STRIDE, cells_to_pixels
from crowd_perception.density.heads import descriptor_cells, find_heads, sizes_at
from crowd_perception.density.looks import LookNetwork, patches
from crowd_perception.density.maps import pad_picture, without_haze, without_strays
from crowd_perception.density.network import FrameNetwork
from crowd_perception.density.result import DensityMap, Descriptors, Doubt, Heads
from crowd_perception.density.zoom import zoomed
from crowd_perception.geometry.thumbnail import Thumbnail
from crowd_perception.networks import Networks
from crowd_perception.runtime import one_torch_thread
from crowd_perception.settings import Settings
from crowd_perception.weights import architecture_in, load_network


@dataclass(frozen=True)
class Estimate:
    size: tuple[int, int]
    map: DensityMap
    heads: Heads
    descriptors: Descriptors
    thumbnail: Thumbnail
    doubts: Doubt


class Estimator:
    """Keeps no state. With `concurrent`, call it from several threads at once."""

    def __init__(self, settings: Settings) -> None:
        self._settings, path = settings.density, settings.runtime.weights_path
        networks = Networks(architecture_in(path))
        held = networks.load(path)
        load_network(networks.descriptor, "descriptor", path)  # the file must hold this one
        self._backend = load_backend(
            FrameNetwork(networks.density, networks.size, networks.descriptor), settings.runtime
        )
        self._knows_sizes = "size" in held
        self._look = networks.look if {"size", "look"} <= held else None

    def __call__(self, picture: Picture, zoom: float, *, concurrent: bool = False) -> Estimate:
        seen = zoomed(picture, zoom)
        density, log_sizes, descriptors_at = self._backend(pad_picture(seen), concurrent=concurrent)
        rows, columns = (-(-side // DENSITY_STRIDE) for side in seen.shape[:2])
        density = without_haze(density[:rows, :columns])
        points, persons = find_heads(density, self._settings.head_threshold)
        density, kept = without_strays(density, points, persons)
        points, persons = points[kept], persons[kept]
        cells, cell_persons = descriptor_cells(density, self._settings.descriptor_threshold)

        sizes = sizes_at(log_sizes, points) * self._knows_sizes
        heads = Heads(
            positions=cells_to_pixels(points, 1 / zoom).astype(np.float32),
            persons=persons,
            sizes=sizes / np.float32(zoom),
            looks=_looks(self._look, seen, points, sizes),
        )
        return Estimate(
            size=(picture.shape[1], picture.shape[0]),
            map=DensityMap(density, DENSITY_STRIDE / zoom),
            heads=heads,
            descriptors=Descriptors(
                positions=cells_to_pixels(cells, DESCRIPTOR_STRIDE / zoom).astype(np.float32),
                persons=cell_persons,
                vectors=descriptors_at(cells),
            ),
            thumbnail=Thumbnail.of(picture, density, np.column_stack([heads.positions, heads.sizes])),
            doubts=find_doubts(seen if zoom < 1 else picture, heads, min(zoom, 1)),
        )


@torch.inference_mode()
@one_torch_thread()
def _looks(network: LookNetwork | None, picture: Picture, heads: Floats, sizes: Floats) -> Floats:
    if network is None:
        return np.zeros((len(heads), 0), np.float32)
    return np.asarray(network(torch.from_numpy(patches(picture, heads, sizes))))
