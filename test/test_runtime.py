import os
import subprocess
import sys

import pytest

from crowd_perception import DensityStage, Pipeline, Settings
from crowd_perception.benchmark import measure
from crowd_perception.errors import OutputError
from crowd_perception.runtime import Source, load_program
from crowd_perception.runtime.export import TOLERANCE, export
from crowd_perception.weights import SHIPPED


def test_the_fast_path_gives_what_torch_does_in_f32(frames, results):
    exact = list(Pipeline(Settings(runtime={"backend": "torch"})).run(frames))
    assert [one.density.count for one in results] == pytest.approx([one.density.count for one in exact], rel=0.02)
    for ours, theirs in ((results[-1], exact[-1]),):
        assert ours.tracks.unique_count == pytest.approx(theirs.tracks.unique_count, rel=0.02)
        assert ours.association.entries == pytest.approx(theirs.association.entries, rel=0.02)


@pytest.mark.skipif(os.path.exists("/dev/nvidiactl"), reason="a GPU needs torch")  # noqa: PTH110
def test_torch_is_not_loaded_after_the_first_run(pipeline):
    script = "import sys, crowd_perception; crowd_perception.Pipeline(); print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


def test_the_first_run_gives_what_later_ones_do(frames, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    stages = DensityStage(), DensityStage()
    first, later = ([stage.process(frame).count for frame in frames[:4]] for stage in stages)
    assert first == later


def test_a_damaged_or_unwritable_cache_only_costs_time(tmp_path, monkeypatch):
    def load():
        return load_program(Source("look", SHIPPED), Settings(runtime={"backend": "openvino"}).runtime)

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    load()
    (path,) = tmp_path.glob("*/*.xml")
    whole = path.read_bytes()
    path.write_bytes(whole[:500])
    load()
    assert len(path.read_bytes()) > 500
    monkeypatch.setenv("XDG_CACHE_HOME", str(path))
    assert load()


def test_every_network_is_exported_and_agrees_with_torch(tmp_path):
    found = {path.stem: difference for path, difference in export(Settings(), tmp_path)}
    assert list(found) == ["frame", "look", "matcher", "centroid", "forecaster"]
    assert max(found.values()) < TOLERANCE
    with pytest.raises(OutputError, match="exists already"):
        next(export(Settings(), tmp_path))


def test_the_benchmark_names_every_stage(frames):
    found = measure(lambda: frames, 2, Settings())
    assert list(found["stage_ms"]) == ["reading", "density", "association", "tracker", "flow", "forecast", "safety"]
    assert found["picture"] == "640x368"
