"""Telemetry in and alerts out, with the installed executables over real DDS."""

import json
import time

import numpy as np
import pytest

pytest.importorskip("crowd_perception.msg", reason="the messages are not built and sourced; run `make test`")

import rclpy
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from live import heard, nodes_for, services
from overhead import ORIGIN, camera_over, lattice, pose_of, seen
from scipy.spatial.transform import Rotation

from crowd_perception import Settings, analyze
from crowd_perception.frame import SECOND, stamp_of
from crowd_perception.geometry.earth import map_on_earth, to_wgs84
from crowd_perception.geometry.pose import Location
from crowd_perception.io.messages import topics
from crowd_perception.io.messages.images import image_fields
from crowd_perception.io.messages.safety import SafetyMessages, alerts_of
from crowd_perception.io.messages.types import header_fields, pose_fields
from crowd_perception.ros.graph import describe_replay
from crowd_perception.ros.player import SETTLING
from crowd_perception.ros.processes import running_nodes
from crowd_perception.ros.telemetry import Subscriptions
from crowd_perception.ros.wiring import Output, message_class
from crowd_perception.safety.stage import SafetyStage
from crowd_perception.telemetry.inputs import inputs_of
from crowd_perception.telemetry.locator import Locator


def needs(kind):
    return pytest.mark.skipif(not message_class(kind), reason=f"{kind.partition('/')[0]} is not installed")


def send_alert(player):
    stage = SafetyStage()
    results = [stage.observe(seen(index / 5, lattice(6))) for index in range(20)]
    Output(player, topics.ALERTS).send(dict(SafetyMessages(player.settings).of(results[-1]))[topics.ALERTS])


def test_replay_gives_what_analyze_does_and_scores_it(player, packed_bag, tmp_path):
    alerts, grids, keep_outs = (heard(player, topic) for topic in (topics.ALERTS, topics.GRID, topics.KEEP_OUT))
    options = {"graph_of": describe_replay, "bag": str(packed_bag), "out": str(tmp_path / "1: live")}
    with running_nodes(player.get_namespace().lstrip("/"), **options) as processes:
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
        time.sleep(SETTLING)
        for tick in range(3000):  # 50 Hz poses, 200 ms late
            stamp = 100 * SECOND + tick * SECOND // 50
            poses.send(fields_of(stamp - SECOND // 5, east=(tick - 10) * 0.5))
            if tick % 2 and tick > 20:
                camera.send(image_fields(0 * frames[0].picture[:96, :96], stamp + SECOND // 100))
            time.sleep(0.02)
            rclpy.spin_once(player, timeout_sec=0)
            if len(densities) > 40:
                break
    assert len(densities) > 40
    for density in densities:
        assert density.location.pose[0].position[0] == pytest.approx(
            (stamp_of(density.header.stamp) / SECOND - 100) * 25, abs=0.001
        )


def test_a_backlog_of_telemetry_is_read_in_the_order_of_sending(player):
    locator = Locator(Settings(camera={"tilt": 90, "field_of_view": 65}), "mavros")
    inputs = [one for one in inputs_of(locator) if one.topic.endswith(("pose", "odom", "rel_alt"))]
    subscriptions = Subscriptions(player, [(one.topic, one) for one in inputs])
    poses, odometry, heights = (Output(player, topics.Topic(one.topic, one.type)) for one in inputs)
    player.wait(lambda: poses.wanted and odometry.wanted and heights.wanted, "no match", seconds=30)
    for tick in range(30):  # a climb, with a jump of the estimator
        pose = mavros_pose((1000 + tick) * SECOND // 10, east=9 * (tick > 15))
        poses.send(pose)
        odometry.send(pose | {"pose": {"pose": pose["pose"]}})
        heights.send({"data": 10 + 0.3 * tick})
        rclpy.spin_once(player, timeout_sec=0)

    def caught_up():
        subscriptions.catch_up()
        return locator.height.latest == 1029 * SECOND // 10

    player.wait(caught_up, "telemetry is missing", seconds=30)
    assert locator.locate(102 * SECOND, (640, 368)).pose.position == pytest.approx([0, 0, 16])


def test_an_alert_reaches_a_mavlink_client_while_the_node_is_active(player):
    mavutil = pytest.importorskip("pymavlink.mavutil")
    client = mavutil.mavlink_connection("udpin:127.0.0.1:0")
    with nodes_for(player, nodes="pilot", mavlink=f"udpout:127.0.0.1:{client.port.getsockname()[1]}"):
        call = services(player, {"pilot/change_state": ChangeState})
        send_alert(player)
        while not (text := client.recv_match(type="STATUSTEXT", blocking=True, timeout=60)).text.startswith("Crowd 1"):
            pass
        assert call("pilot/change_state", transition=Transition(id=Transition.TRANSITION_DEACTIVATE)).success
        while client.recv_msg():
            pass
        assert not client.recv_match(type="STATUSTEXT", blocking=True, timeout=14)  # longer than blindness is borne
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

    after_a_jump = Location(pose_of(camera_over(), offset=np.array([5.0, 0, 0])), "")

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
        densities.send(density_fields(seen(seconds, lattice(1), location=after_a_jump), "optical"))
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
    assert [getattr(links()["earth", "map"].translation, axis) for axis in "xyz"] == pytest.approx(
        map_on_earth(to_wgs84(np.array([[-5.0, 0]]), ORIGIN)[0])[:3, 3], abs=0.01
    )
