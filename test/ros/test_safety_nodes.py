"""Telemetry in and alerts out, with the installed executables over real DDS."""

import json
import socket
import time

import numpy as np
import pytest

pytest.importorskip("crowd_perception.msg", reason="the messages are not built and sourced; run `make test`")

import rclpy
from overhead import lattice, seen
from scipy.spatial.transform import Rotation

from crowd_perception import analyze
from crowd_perception.frame import SECOND, stamp_of
from crowd_perception.io.messages import topics
from crowd_perception.io.messages.images import image_fields
from crowd_perception.io.messages.safety import SafetyMessages, alerts_of
from crowd_perception.io.messages.types import header_fields, pose_fields
from crowd_perception.ros.graph import describe_replay
from crowd_perception.ros.processes import running_nodes
from crowd_perception.ros.wiring import Output, message_class, subscribe
from crowd_perception.safety.stage import SafetyStage


def nodes_for(player, **options):
    return running_nodes(player.get_namespace().lstrip("/"), **options)


def heard(player, topic):
    messages = []
    subscribe(player, topic, messages.append, depth=100)
    return messages


def needs(kind):
    return pytest.mark.skipif(not message_class(kind), reason=f"{kind.partition('/')[0]} is not installed")


def send_alert(player):
    stage = SafetyStage()
    results = [stage.observe(seen(index / 5, lattice(6))) for index in range(20)]
    Output(player, topics.ALERTS).send(dict(SafetyMessages(player.settings).of(results[-1]))[topics.ALERTS])


def test_replay_gives_what_analyze_does_and_scores_it(player, packed_bag, tmp_path):
    alerts, grids, keep_outs = (heard(player, topic) for topic in (topics.ALERTS, topics.GRID, topics.KEEP_OUT))
    with nodes_for(player, graph_of=describe_replay, bag=str(packed_bag), out=str(tmp_path / "1: live")) as processes:
        player.wait(lambda: processes[-1].poll() is not None, "the replay did not end", seconds=180)
    assert processes[-1].returncode == 0
    live, offline = (
        json.loads((tmp_path / "1: live/summary.json").read_text()),
        analyze(packed_bag, tmp_path / "offline"),
    )
    assert (live["unique_count"], live["peak_density"]) == pytest.approx(
        (offline.unique_count, offline.peak_density), rel=0.02
    )
    assert json.loads((tmp_path / "1: live/scores.json").read_text())["wrae"] < 15
    assert [alert.level.name.lower() for alert in alerts_of(alerts[-1])] == [offline.alerts[0].peak_level]
    assert np.nanmax(grids[-1].density) > 2
    assert (grids[-1].header.frame_id, max(keep_outs[-1].data)) == ("map", 100)


def mavros_pose(stamp, east):
    pose = pose_fields([east, 0, 20], [0, 0, 0, 1])
    return {"header": header_fields(stamp), "pose": pose}


def px4_pose(stamp, east):
    facing_east = np.roll(Rotation.from_euler("z", 90, degrees=True).as_quat(), 1)
    return {"timestamp": stamp // 1000, "pose_frame": 1, "position": [0, east, -20], "q": facing_east}


@pytest.mark.parametrize(
    ("autopilot", "topic", "fields_of"),
    [
        ("mavros", topics.Topic("mavros/local_position/pose", "geometry_msgs/msg/PoseStamped"), mavros_pose),
        pytest.param(
            "px4",
            topics.Topic("fmu/out/vehicle_odometry", "px4_msgs/msg/VehicleOdometry"),
            px4_pose,
            marks=needs("px4_msgs/msg/VehicleOdometry"),
        ),
    ],
)
def test_each_frame_gets_the_pose_of_its_own_stamp_though_that_comes_late(
    player, frames, tmp_path, autopilot, topic, fields_of
):
    (tmp_path / "mine.yaml").write_text(
        "/**:\n  ros__parameters:\n    camera: {tilt: 90, field_of_view: 65}\n"
        "    density: {camera_motion: false}\n    telemetry: {wait: 1.0}\n"
    )
    densities, camera, poses = (
        heard(player, topics.DENSITY),
        Output(player, topics.IMAGE),
        Output(player, topic, depth=50),
    )
    with nodes_for(player, autopilot=autopilot, nodes="density", params_file=str(tmp_path / "mine.yaml")):
        player.wait(lambda: camera.wanted and poses.wanted, "the node did not start", seconds=120)
        for tick in range(200):  # 50 Hz poses, 200 ms late
            stamp = 100 * SECOND + tick * SECOND // 50
            poses.send(fields_of(stamp - SECOND // 5, east=(tick - 10) * 0.5))
            if tick % 2 and 20 < tick < 180:
                camera.send(image_fields(0 * frames[0].picture[:96, :96], stamp + SECOND // 100))
            time.sleep(0.02)
            rclpy.spin_once(player, timeout_sec=0)
        player.wait(lambda: len(densities) > 3, "no results", seconds=30)
    for density in densities:
        assert density.location.pose[0].position[0] == pytest.approx(
            (stamp_of(density.header.stamp) / SECOND - 100) * 25, abs=0.001
        )


def test_an_alert_reaches_a_mavlink_client(player):
    mavutil = pytest.importorskip("pymavlink.mavutil")
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    client = mavutil.mavlink_connection(f"udpin:127.0.0.1:{port}")
    send_alert(player)
    with nodes_for(player, nodes="pilot", mavlink=f"udpout:127.0.0.1:{port}"):
        text = client.recv_match(type="STATUSTEXT", blocking=True, timeout=60)
    client.close()
    assert (text.severity, text.get_srcSystem()) == (mavutil.mavlink.MAV_SEVERITY_ALERT, 1)
    assert text.text.startswith("Crowd 1 CRITICAL 6.")


@needs("mavros_msgs/msg/StatusText")
def test_an_alert_reaches_mavros(player):
    texts = heard(player, topics.Topic("mavros/statustext/send", "mavros_msgs/msg/StatusText"))
    send_alert(player)
    with nodes_for(player, nodes="pilot", autopilot="mavros"):
        player.wait(lambda: texts, "no text", seconds=60)
    assert texts[0].text.startswith("Crowd 1 CRITICAL 6.")


@needs("tf2_msgs/msg/TFMessage")
@pytest.mark.parametrize("others_publish", [False, True])
def test_missing_links_reach_tf(player, others_publish):
    from crowd_perception.io.messages.perception import density_fields

    tf = topics.Topic("/tf", "tf2_msgs/msg/TFMessage")
    messages, densities, other = heard(player, tf), Output(player, topics.DENSITY), Output(player, tf)
    mount = {"header": header_fields(0, "base_link"), "child_frame_id": "optical", "transform": {"rotation": {"w": 1}}}
    Output(player, topics.Topic("/tf_static", tf.type, latched=True)).send({"transforms": [mount]})

    def links():
        return {
            (one.header.frame_id, one.child_frame_id): one.transform
            for message in messages
            for one in message.transforms
        }

    def step():
        seconds = time.monotonic()
        if others_publish:
            other.send(
                {
                    "transforms": [
                        mount | {"header": header_fields(int(seconds * SECOND), "map"), "child_frame_id": "base_link"}
                    ]
                }
            )
        densities.send(density_fields(seen(seconds, lattice(1)), "optical"))
        for _ in range(10):
            rclpy.spin_once(player, timeout_sec=0.01)
        return ("earth", "map") in links()

    with nodes_for(player, nodes="safety"):
        player.wait(step, "nothing on /tf", seconds=60)
    heights = {
        one.transform.translation.z
        for message in messages
        for one in message.transforms
        if one.child_frame_id == "base_link"
    }
    assert heights == ({0} if others_publish else {20})
