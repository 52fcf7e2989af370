import numpy as np
import pytest
import torch
from safetensors.numpy import load_file, save_file

from crowd_perception import Pipeline, Settings
from crowd_perception.errors import WeightsError
from crowd_perception.weights import METADATA, SHIPPED


def rewritten(change, metadata=METADATA):
    return lambda path: save_file(change(load_file(SHIPPED)), path, metadata)


FAULTS = {
    "no such weights file": lambda path: None,
    "damaged": lambda path: path.write_bytes(SHIPPED.read_bytes()[:200_000]),
    "not a safetensors file": lambda path: torch.save({"weight": torch.ones(3)}, path),
    "not crowd_perception weights": rewritten(dict, metadata=None),
    "needs a newer": rewritten(dict, metadata=METADATA | {"format_version": "99"}),
    "holds no matcher": rewritten(lambda tensors: {k: v for k, v in tensors.items() if "matcher" not in k}),
    "other layers": rewritten(lambda tensors: tensors | {"density.head.bias": np.ones(9, np.float32)}),
    "not finite": rewritten(lambda tensors: tensors | {"density.head.bias": np.full(4, np.nan, np.float32)}),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_bad_weights_file_gets_one_line_with_its_path(tmp_path, cause):
    path = tmp_path / "weights.safetensors"
    FAULTS[cause](path)
    with pytest.raises(WeightsError, match=cause) as caught:
        Pipeline(Settings(runtime={"weights": str(path), "backend": "torch"}))
    assert str(caught.value).startswith(str(path))
    assert "\n" not in str(caught.value)


def test_weights_without_sizes_and_looks_still_count_and_track(flight, frames, tmp_path):
    path = tmp_path / "weights.safetensors"
    rewritten(lambda tensors: {k: v for k, v in tensors.items() if not k.startswith(("size.", "look."))})(path)
    last = list(Pipeline(Settings(runtime={"weights": str(path), "backend": "torch"})).run(frames))[-1]
    assert last.tracks.unique_count == pytest.approx(flight[1], rel=0.15)
    assert (last.density.heads.sizes.max(), last.density.heads.looks.size, last.density.map.cell_size) == (0, 0, 4)
