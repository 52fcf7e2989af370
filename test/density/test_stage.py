import subprocess
import sys

import cv2
import numpy as np
import pytest
import torch

from crowd_perception import DensityStage, Settings
from crowd_perception.errors import InputError
from crowd_perception.io.datasets import read_dataset

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")


def test_heads_sit_on_people(flight, density_stage):
    labelled = read_dataset(flight[0].parents[2])[0].frames[5]
    estimate = density_stage.estimate(labelled.read())
    assert estimate.map.count == pytest.approx(len(labelled.heads), rel=0.15)
    misses = np.linalg.norm(labelled.heads[:, None] - estimate.heads.positions, axis=2).min(axis=1)
    assert np.median(misses) < 1.5


@pytest.mark.parametrize("backend", ["torch", pytest.param("cuda", marks=needs_cuda)])
def test_back_ends_agree(frames, backend):
    ours, other = (
        DensityStage(Settings(runtime={"backend": name})).estimate(frames[0].picture[:301, :555])
        for name in ("openvino", backend)
    )
    assert other.map.count == pytest.approx(ours.map.count, rel=0.02)
    assert other.descriptors.vectors.mean(axis=0) == pytest.approx(ours.descriptors.vectors.mean(axis=0), abs=0.1)


def test_a_shrunk_picture_answers_in_its_own_pixels(frames):
    large = cv2.resize(frames[0].picture, None, fx=3, fy=3, interpolation=cv2.INTER_NEAREST)
    stage = DensityStage(Settings(density={"max_side": 640}, runtime={"backend": "torch"}))
    shrunk, plain = stage.estimate(large), stage.estimate(frames[0].picture)
    assert shrunk.map.cell_size == 12
    assert shrunk.heads.positions == pytest.approx(3 * plain.heads.positions + 1, abs=0.1)


@pytest.mark.parametrize("level", [0, 114, 255])
@pytest.mark.parametrize("size", [(1, 1), (3, 700), (540, 960)])
def test_a_plain_picture_of_any_size_holds_nobody(density_stage, size, level):
    estimate = density_stage.estimate(np.full((*size, 3), level, np.uint8))
    assert estimate.map.count < 0.5
    assert len(estimate.heads) == 0


def test_a_picture_of_the_wrong_type_is_refused(density_stage):
    with pytest.raises(InputError, match="uint8"):
        density_stage.estimate(np.zeros((40, 40, 3)))


def test_openvino_telemetry_is_never_loaded():
    script = "import sys, crowd_perception as c; c.DensityStage(c.Settings(runtime={'backend': 'openvino'}));"
    script += "print([name for name, module in sys.modules.items() if module and 'openvino_telemetry' in name])"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
