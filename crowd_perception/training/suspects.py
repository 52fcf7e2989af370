"""Where a density network suspects people, rightly or not.

Crops placed on labelled heads teach that whatever looks a little like a person is one. Crops placed on suspects
depend on the picture alone, so they leave the odds as they are, and they skip ground that is plainly empty.
"""

from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import load_file, save_file
from tqdm import tqdm

from crowd_perception.arrays import Floats
from crowd_perception.density.heads import find_heads
from crowd_perception.density.maps import pad_picture
from crowd_perception.density.network import DensityNetwork
from crowd_perception.training.corpus import Corpus

_FAINTEST = 0.1  # persons


@torch.no_grad()
def find_suspects(network: DensityNetwork, corpus: Corpus, store: Path) -> dict[Path, Floats]:
    """The (N, 2) suspects of each picture whose source asks for them.

    They are kept in `store`, so that a resumed run draws the same crops.
    """
    sources = zip(corpus.sources, corpus.training, strict=True)
    pictures = [frame for source, clips in sources if source.on_suspects for clip in clips for frame in clip.frames]
    known = load_file(store) if store.exists() else {}
    device = next(network.eval().parameters()).device
    if missing := [picture for picture in pictures if str(picture.path) not in known]:
        for picture in tqdm(missing, "suspects", unit="picture", disable=None):
            density = network(torch.from_numpy(pad_picture(picture.read())[None]).to(device))[0]
            known[str(picture.path)] = find_heads(density[0].cpu().numpy(), _FAINTEST)[0].astype(np.float32)
        store.parent.mkdir(parents=True, exist_ok=True)
        save_file(known, store.with_suffix(".partial"))
        store.with_suffix(".partial").replace(store)
    return {picture.path: known[str(picture.path)] for picture in pictures}
