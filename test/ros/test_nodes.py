"""The installed executables as real processes, over real DDS."""

import os
import shutil
import signal
import subprocess
from array import array
from dataclasses import replace

import cv2
import numpy as np
import pytest

pytest.importorskip("crowd_perception.msg", reason="the messages are not built and sourced; run `make test`")

from builders import raw_encodings
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray
from live import nodes_for, services
from rcl_interfaces.srv import DescribeParameters, GetParameters
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from crowd_perception import msg
from crowd_perception.frame import SECOND, Frame, stamp_of
from crowd_perception.io.messages.images import image_fields
from crowd_perception.io.messages.types import serialised, time_fields


def header(stamp):
    return Header(stamp=Time(**time_fields(stamp)))


def image_message(picture, stamp):
    return serialised("sensor_msgs/msg/Image", image_fields(picture, stamp))


def diagnostics_of(player):
    """A list that fills with the diagnostic messages of the nodes in the player's namespace."""
    texts = []

    def keep(message):
        texts.extend(status.message for status in message.status if status.name.startswith(player.get_namespace()))

    player.create_subscription(DiagnosticArray, "/diagnostics", keep, 50)
    return texts


def assert_same(live, offline):
    for ours, expected in zip(live, offline, strict=True):
        assert ours.density.count == pytest.approx(expected.density.count)
        assert ours.association.entries == pytest.approx(expected.association.entries)
        assert ours.tracks.unique_count == pytest.approx(expected.tracks.unique_count)
        assert ours.tracks.ids.tolist() == expected.tracks.ids.tolist()
        assert ours.tracks.positions == pytest.approx(expected.tracks.positions, abs=0.01)
        assert [(one.id, one.direction) for one in ours.flow.groups] == [
            (one.id, one.direction) for one in expected.flow.groups
        ]
        assert ours.forecast.reason == expected.forecast.reason


@pytest.mark.parametrize("composed", [False, True])
def test_the_nodes_give_the_offline_results_and_stop_cleanly(player, frames, results, composed, tmp_path):
    today = [replace(frame, stamp=frame.stamp + 1_800_000_000 * SECOND) for frame in frames]
    with (tmp_path / "log").open("w") as log, nodes_for(player, composed=composed, log=log) as processes:
        assert_same(list(player.play(today)), results)
        looped = list(player.play(frames))
    assert looped[-1].tracks.unique_count == pytest.approx(results[-1].tracks.unique_count)
    assert [process.returncode for process in processes] == [0] * (1 if composed else 6)
    assert "time jumped back" in (tmp_path / "log").read_text()
    assert "Traceback" not in (tmp_path / "log").read_text()


@pytest.mark.skipif(not shutil.which("ros2"), reason="`ros2 launch` is not installed")
@pytest.mark.parametrize("composed", ["false", "true"])
def test_ros2_launch_gives_the_offline_results(player, frames, results, composed):
    arguments = [f"namespace:={player.get_namespace()}", f"composed:={composed}"]
    launch = subprocess.Popen(
        ["ros2", "launch", "crowd_perception", "full.launch.py", *arguments], start_new_session=True
    )
    try:
        assert_same(list(player.play(frames)), results)
    finally:
        os.killpg(launch.pid, signal.SIGINT)
        launch.wait(30)


def test_every_encoding_is_counted_and_malformed_images_are_survived(player, frames, results):
    picture, texts = frames[0].picture, diagnostics_of(player)
    camera = player.create_publisher(Image, "image_raw", 1)
    with nodes_for(player):
        player.wait_for_nodes(camera)
        camera.publish(Image(header=header(1), width=640, height=368, step=1920, encoding="bgr8", data=b"short"))
        player.wait(lambda: any("needs 706560 bytes, not 5" in text for text in texts), "no diagnostic", seconds=20)

        for index, (encoding, rows) in enumerate(raw_encodings(picture).items(), start=1):
            padded = np.pad(rows, ((0, 0), (0, 5)))
            image = Image(header=header(index * SECOND), width=640, height=368, encoding=encoding, step=padded.shape[1])
            image.data = array("B", padded.tobytes())
            camera.publish(image)
            count = player.result_of(Frame(picture, index * SECOND)).density.count
            assert count == pytest.approx(results[0].density.count, rel=0.3 if "mono" in encoding else 0.06), encoding

        camera.publish(image_message(0 * picture, 99 * SECOND))
        assert len(player.result_of(Frame(picture, 99 * SECOND)).tracks) == 0


@pytest.mark.parametrize("topic", ["camera/image", "camera/image/compressed"])
def test_a_best_effort_compressed_camera_works_by_default(player, frames, results, topic):
    camera = player.create_publisher(CompressedImage, "camera/image/compressed", qos_profile_sensor_data)
    formats = [(".jpg", "rgb8; jpeg compressed bgr8"), (".png", "png"), (".jpg", ""), (".png", "bayer_rggb8; png")]
    with nodes_for(player, composed=True, image_topic=topic):
        player.wait_for_nodes(camera)
        for index, (suffix, text) in enumerate(formats, start=1):
            picture = raw_encodings(frames[0].picture)["bayer_rggb8"] if "bayer" in text else frames[0].picture
            data = cv2.imencode(suffix, picture)[1].tobytes()
            camera.publish(CompressedImage(header=header(index * SECOND), format=text, data=array("B", data)))
            count = player.result_of(Frame(None, index * SECOND)).density.count
            assert count == pytest.approx(results[0].density.count, rel=0.06 if "bayer" in text else 0.03)


def test_a_busy_node_goes_on_with_the_newest_frame(player, frames):
    camera, stamps = player.create_publisher(Image, "image_raw", 20), []
    player.create_subscription(msg.Tracks, "crowd/tracks", lambda one: stamps.append(stamp_of(one.header.stamp)), 20)
    with nodes_for(player, composed=True) as (node,):
        player.wait_for_nodes(camera)
        node.send_signal(signal.SIGSTOP)
        for frame in frames:
            camera.publish(image_message(frame.picture[:96, :96], frame.stamp + SECOND))
        node.send_signal(signal.SIGCONT)
        player.wait(lambda: frames[-1].stamp + SECOND in stamps, "the newest frame was not answered", seconds=30)
    assert len(stamps) < len(frames) / 2


def test_a_mistyped_topic_is_diagnosed_and_parameters_are_described(player, tmp_path):
    (tmp_path / "mine.yaml").write_text("/**:\n  ros__parameters:\n    tracker:\n      memory: 7\n")
    texts, camera = diagnostics_of(player), player.create_publisher(Image, "camera/image", 1)
    with nodes_for(player, image_topic="camera/imgae", params_file=str(tmp_path / "mine.yaml")):
        player.wait(lambda: any("imgae" in text and camera.topic_name in text for text in texts), "silent", seconds=60)
        call = services(
            player, {"tracker/describe_parameters": DescribeParameters, "tracker/get_parameters": GetParameters}
        )
        (descriptor,) = call("tracker/describe_parameters", names=["tracker.memory"]).descriptors
        (value,) = call("tracker/get_parameters", names=["tracker.memory"]).values
    assert "missed person" in descriptor.description
    assert descriptor.floating_point_range[0].to_value == 30
    assert value.integer_value == 7


@pytest.mark.parametrize(
    ("parameter", "cause"),
    [
        ("runtime.weights: /absent.safetensors", "/absent.safetensors: no such weights file"),
        ("safety.zones: /absent.geojson", "/absent.geojson: No such file"),
        ("traker.memory: 2.0", "traker.memory: no such setting"),
        ("tracker.memory: 99.0", "tracker.memory"),
        ("tracker.memroy: 2.0", "tracker.memroy: no such setting"),
    ],
)
def test_a_bad_parameter_stops_the_node_with_one_line(player, tmp_path, parameter, cause):
    (tmp_path / "mine.yaml").write_text(f"/**:\n  ros__parameters:\n    {parameter}\n")
    options = {"composed": True, "params_file": str(tmp_path / "mine.yaml")}
    with (tmp_path / "log").open("w") as log, nodes_for(player, log=log, **options) as (node,):
        assert node.wait(60) == 1
    (line,) = (tmp_path / "log").read_text().splitlines()
    assert cause in line
