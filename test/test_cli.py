import json
import subprocess
import sys

import pytest
from builders import write_video


def run(*arguments):
    command = [sys.executable, "-m", "crowd_perception", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_analyze_a_video(flight, frames, tmp_path):
    video = write_video(tmp_path / "my flight.MP4", [frame.picture for frame in frames])
    done = run("analyze", video, "--out", tmp_path / "out", "--video")
    assert done.returncode == 0, done.stderr
    assert int(done.stdout.split()[0]) == pytest.approx(flight[1], rel=0.15)
    assert "16/16" in done.stderr
    assert (tmp_path / "out/annotated.mp4").stat().st_size > 10_000


def test_count_goes_on_past_a_bad_picture(flight, results, tmp_path):
    done = run("count", tmp_path / "absent.jpg", flight[0] / "1.jpg", "--json")
    assert done.returncode == 1
    assert [row["count"] for row in json.loads(done.stdout)] == [
        None,
        pytest.approx(results[0].density.count, rel=0.005),
    ]
    assert done.stderr.splitlines() == [f"error: {tmp_path}/absent.jpg: No such file or directory"]


def test_simulate_then_evaluate(tmp_path):
    truth = int(run("simulate", tmp_path, "--seed", 3, "--frames", 6).stdout.split()[-3])
    scores = json.loads(run("evaluate", tmp_path, "--json").stdout)
    assert scores["by_clip"]["simulated_3/1"]["truth"] == truth
    assert scores["wrae"] < 15
    assert scores["hota"] > 60
    assert "mae" in run("evaluate", tmp_path, "--task", "density").stdout


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("tracker: {memroy: 2}", "tracker.memroy: no such setting"),
        ("tracker: {memory: -1}", "tracker.memory: Input should be greater"),
        ("tracker: [", "settings.yaml"),
        ("", "no pictures in this folder"),
    ],
)
def test_bad_input_gets_one_line(tmp_path, settings, cause):
    (tmp_path / "settings.yaml").write_text(settings)
    done = run("analyze", tmp_path, "--out", tmp_path / "out", "--settings", tmp_path / "settings.yaml")
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert cause in line
    assert not (tmp_path / "out").exists()
