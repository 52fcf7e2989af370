"""The labelled pictures that one training process draws from."""

import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from crowd_perception.arrays import Floats, Picture
from crowd_perception.errors import InputError
from crowd_perception.io.datasets import read_dataset
from crowd_perception.io.labels import Clip, LabelledPicture
from crowd_perception.training.recipe import Source


def is_held_out(scene: str, share: float) -> bool:
    """Decided by the scene's name alone, so that adding data never moves a scene across the split."""
    return zlib.crc32(scene.encode()) % 1000 < 1000 * share


class Corpus:
    """Sources split for training and validation. Processes divide the clips, and so the memory, among them."""

    def __init__(self, sources: Sequence[Source], *, root: Path, cache_gb: float, rank: int, processes: int) -> None:
        self.sources = sources
        self.tells_sizes = False
        self.training: list[list[Clip]] = []
        self.validation: list[list[Clip]] = []
        for source in sources:
            clips = read_dataset(root / source.path)
            share = source.held_out * (len({clip.scene for clip in clips}) > 1)  # a lone scene cannot be spared
            kept = [clip for clip in clips if not is_held_out(clip.scene, share)]
            if not kept:
                raise InputError(f"{root / source.path}: every scene is held out; lower this source's held_out")
            self.tells_sizes |= source.packed or kept[0].frames[0].sizes is not None
            self.training.append(kept[rank::processes] or kept)
            self.validation.append([clip for clip in clips if is_held_out(clip.scene, share)])
        self.favour({})
        self._source_shares = _shares([source.share for source in sources])
        self._cache: dict[Path, Picture] = {}
        self._cache_room = cache_gb * 1e9

    def favour(self, suspects: Mapping[Path, Floats]) -> None:
        """Draw clips with many suspects, or else many heads, more often. They teach more, but all must appear."""
        self.suspects = suspects
        firsts = [[clip.frames[0] for clip in clips] for clips in self.training]
        self._appeal = [
            _shares([np.sqrt(4 + len(suspects.get(first.path, first.heads))) for first in source]) for source in firsts
        ]

    def draw(self, rng: np.random.Generator) -> tuple[Source, Clip]:
        index = rng.choice(len(self.sources), p=self._source_shares)
        clips = self.training[index]
        return self.sources[index], clips[rng.choice(len(clips), p=self._appeal[index])]

    def picture(self, labelled: LabelledPicture) -> Picture:
        """The decoded picture, which callers must not change."""
        if labelled.path in self._cache:
            return self._cache[labelled.path]
        picture = labelled.read()
        if picture.nbytes <= self._cache_room:
            self._cache[labelled.path] = picture
            self._cache_room -= picture.nbytes
        return picture


def _shares(weights: Sequence[float]) -> list[float]:
    total = sum(weights)
    return [weight / total for weight in weights]
