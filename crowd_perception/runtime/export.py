"""The networks as ONNX files, each checked against torch."""

import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
import torch

from crowd_perception.errors import OutputError
from crowd_perception.runtime import Source, sources_of
from crowd_perception.runtime.modules import build
from crowd_perception.runtime.on_openvino import run_file
from crowd_perception.settings import Settings

TOLERANCE = 1e-3  # of an output's largest value


def export(settings: Settings, folder: Path) -> Iterator[tuple[Path, float]]:
    """Each file, with its largest difference from torch on random inputs of another size than it was traced with."""
    paths = {source: folder / f"{source.name}.onnx" for source in sources_of(settings)}
    if taken := [path for path in paths.values() if path.exists()]:
        raise OutputError(f"{taken[0]}: exists already; choose another folder")
    folder.mkdir(parents=True, exist_ok=True)
    for source, path in paths.items():
        if not (difference := _export(source, path)) <= TOLERANCE:
            path.unlink()
            raise OutputError(f"{path}: differed from torch by {difference:.1e}, and was removed")
        yield path, difference


def _export(source: Source, path: Path) -> float:
    built = build(source)
    axes = {
        one.name: {axis: side for axis, side in enumerate(one.shape) if isinstance(side, str)} for one in built.inputs
    }
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about tracing, whose result is checked below
        torch.onnx.export(
            built.module,
            built.examples(),
            path,
            input_names=list(axes),
            output_names=built.outputs,
            dynamic_axes=axes,
            opset_version=17,
            dynamo=False,
        )
    onnx.checker.check_model(path)
    inputs = built.examples(larger=3)
    expected = built.module(*inputs)
    pairs = zip(
        [expected] if torch.is_tensor(expected) else expected, run_file(path, [x.numpy() for x in inputs]), strict=True
    )
    return float(np.max([np.abs(ours.numpy() - theirs).max() / (ours.abs().max() + 1e-9) for ours, theirs in pairs]))
