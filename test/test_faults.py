"""Kills, full disks, huge input and mangled files."""

import contextlib
import csv
import json
import resource
import shutil
import signal
import struct
import subprocess
import sys
import time
import zlib

import cv2
import pytest
from builders import put, write_video
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from overhead import box, feature

from crowd_perception import CrowdPerceptionError, Settings
from crowd_perception.errors import SettingsError
from crowd_perception.io.points import read_points
from crowd_perception.io.walks import read_walks
from crowd_perception.safety.zones import read_features
from crowd_perception.telemetry.srt import read_srt

COMMAND = [sys.executable, "-m", "crowd_perception"]


def assert_readable_and_incomplete(out):
    summary = json.loads((out / "summary.json").read_text())
    rows, tracks = (list(csv.reader((out / name).read_text().splitlines())) for name in ("frames.csv", "tracks.txt"))
    assert not summary["complete"]
    assert ({len(row) for row in rows}, {len(row) for row in tracks}) == ({12}, {10})
    assert int(tracks[-1][0]) >= len(rows) - 1 >= max(summary["frames"], 1)
    return summary


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_run_leaves_its_frames(pipeline, frames, tmp_path, number):
    video, out = (
        write_video(tmp_path / "flight.mp4", [one.picture for one in frames + frames[::-1]] * 4),
        tmp_path / "out",
    )
    with subprocess.Popen([*COMMAND, "analyze", video, "--out", out], stderr=subprocess.DEVNULL) as run:
        while run.poll() is None and not (
            out.joinpath("frames.csv").exists() and (out / "frames.csv").stat().st_size > 300
        ):
            time.sleep(0.01)
        run.send_signal(number)
    assert_readable_and_incomplete(out)
    assert (out / "report.html").exists() == (number == signal.SIGTERM)


@pytest.mark.skipif(
    not shutil.which("unshare") or subprocess.call(["unshare", "-rm", "true"]), reason="no private mounts"
)
def test_a_full_disk_leaves_the_frames_before_it(pipeline, flight, tmp_path):
    (tmp_path / "disk").mkdir()
    script = 'mount -t tmpfs -o size=1056k none disk && "$@"; cp -r disk kept'
    command = [
        "unshare",
        "-rm",
        "sh",
        "-c",
        script,
        "sh",
        *COMMAND,
        "analyze",
        flight[0],
        "--fps",
        "5",
        "--out",
        "disk",
    ]
    assert "No space left" in subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr
    assert assert_readable_and_incomplete(tmp_path / "kept")["frames"] < 16
    assert "Incomplete" in (tmp_path / "kept/report.html").read_text()


@pytest.mark.parametrize("side", [12_000, 30_000])
def test_a_huge_picture_is_refused_under_a_memory_cap(frames, tmp_path, side):
    data = bytearray(cv2.imencode(".png", frames[0].picture[:8, :8])[1])
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    (tmp_path / "huge.png").write_bytes(data)
    run = subprocess.run(
        [*COMMAND, "analyze", tmp_path, "--fps", "1", "--out", tmp_path / "out"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2 << 30,) * 2),
        capture_output=True,
        text=True,
    )
    assert "more than 120 million pixels" in run.stderr


@pytest.mark.skipif(not shutil.which("strace"), reason="strace is not installed")
def test_a_run_opens_no_connection(flight, tmp_path):
    trace = ["strace", "-f", "-e", "trace=%network", "-o", tmp_path / "trace", "env", f"XDG_CACHE_HOME={tmp_path}"]
    subprocess.run([*trace, *COMMAND, "analyze", flight[0], "--out", tmp_path / "out"], check=True, capture_output=True)
    calls = (tmp_path / "trace").read_text().splitlines()
    assert [call for call in calls if "AF_INET" in call and ("connect(" in call or "send" in call)] == []


@pytest.mark.parametrize(
    ("text", "nearest"),
    [("tracker: {memroy: 2}", "tracker.memory"), ("Tracker: {memory: 2}", "tracker"), ("tilt: 60", "camera.tilt")],
)
def test_a_mistyped_setting_is_refused_with_the_nearest_name(tmp_path, text, nearest):
    with pytest.raises(SettingsError, match=f"no such setting; the nearest is {nearest}$"):
        Settings.read(put(tmp_path / "mine.yaml", text))


def test_a_nodes_parameter_file_serves_as_settings(tmp_path):
    text = "\ufeff/**:\r\n  ros__parameters:\r\n    camera:\r\n    tracker: {memory: 2}\r\n"
    text += "/safety:\n  ros__parameters:\n    safety.caution: 1\n"
    assert Settings.read(put(tmp_path / "mine.yaml", text)) == Settings(tracker={"memory": 2}, safety={"caution": 1})


CUE = "{0}\n00:00:0{0},000 --> 00:00:0{0},900\n"
CUE += "[latitude: 48.1] [longitude: 11.5] [rel_alt: 30.0 abs_alt: 5] [gb_yaw: 1 gb_pitch: -90]\n\n"
PARSERS = {
    "mine.yaml": ("tracker:\n  memory: 2\nforecast: {horizons: [2, 5]}\n", Settings.read),
    "points.csv": ("image,x,y,id\n1.jpg,4.5,30,1\n1.jpg,20,5,2\n", read_points),
    "walks.csv": ("id,t,x,y\n1,0,0.5,1\n1,0.5,1,1\n2,0,3,1\n2,0.5,3,2\n", read_walks),
    "flight.srt": ("".join(map(CUE.format, range(1, 4))), lambda path: read_srt(path, Settings())),
    "zones.json": (
        json.dumps({"features": [feature("gate", box(11, 48, 11.001, 48.001), caution=1)]}),
        lambda path: read_features(Settings(safety={"zones": str(path)}).safety),
    ),
}
SCRAPS = st.sampled_from([*"\n\t\0,;:-.\"'[]{}09é ", "", "nan", "1e999", "null", "9" * 30, "\ufeff"])


@pytest.mark.parametrize("name", PARSERS)
@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(edits=st.lists(st.tuples(st.integers(0, 999), st.integers(0, 6), SCRAPS), max_size=4))
def test_a_mangled_file_is_read_or_refused_in_one_line(tmp_path, name, edits):
    text, read = PARSERS[name]
    put(tmp_path / "1.jpg")
    for start, length, scrap in edits:
        text = text[: start % len(text)] + scrap + text[start % len(text) + length :]
    with contextlib.suppress(*[CrowdPerceptionError] * bool(edits)):
        try:
            assert read(put(tmp_path / name, text))
        except CrowdPerceptionError as error:
            assert name in str(error)
            assert "\n" not in str(error)
            raise
