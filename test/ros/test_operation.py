"""Lifecycle, services, live parameters, restarts and the viewers, with the installed executables."""

import importlib.util
import os
import shutil
import signal
import subprocess
import time
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("crowd_perception.msg", reason="the messages are not built and sourced; run `make test`")

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from live import heard, nodes_for, services
from overhead import lattice, walking
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from rclpy.qos import qos_profile_sensor_data
from std_srvs.srv import SetBool, Trigger

from crowd_perception.frame import SECOND, stamp_of
from crowd_perception.io.messages import topics
from crowd_perception.io.messages.images import image_fields, picture_of
from crowd_perception.io.messages.movement import forecast_of
from crowd_perception.io.messages.perception import density_fields, tracks_fields
from crowd_perception.io.messages.types import header_fields, pose_fields, serialised
from crowd_perception.ros.player import SETTLING, Player
from crowd_perception.ros.wiring import Output, message_class


def statuses_of(player):
    found = []

    def keep(message):
        found.extend(one for one in message.status if one.name.startswith(player.get_namespace() + "/"))

    player.create_subscription(DiagnosticArray, "/diagnostics", keep, 50)
    return found


def test_lifecycle_pause_reset_and_live_thresholds(player, frames, tmp_path):
    def state():
        return call("pipeline/get_state").current_state.label

    def tune(name, value):
        parameters = [Parameter(name, value=value).to_parameter_msg()]
        return call("pipeline/set_parameters", parameters=parameters).results[0].successful

    def show(frame, seconds):
        camera.send(image_fields(frame.picture, seconds * SECOND))
        return player.result_of(replace(frame, stamp=seconds * SECOND)).tracks

    camera, statuses = Output(player, topics.IMAGE), statuses_of(player)
    with nodes_for(player, tmp_path, "node.autostart: false", composed=True):
        own = {"get_state": GetState, "change_state": ChangeState, "set_parameters": SetParameters}
        kinds = {f"pipeline/{name}": kind for name, kind in own.items()}
        call = services(player, kinds | {"crowd/pause": SetBool, "crowd/reset": Trigger})
        assert state() == "unconfigured"
        for transition in (Transition.TRANSITION_CONFIGURE, Transition.TRANSITION_ACTIVATE):
            assert call("pipeline/change_state", transition=Transition(id=transition)).success
        player.wait_for_nodes(camera.publisher)
        first = show(frames[0], 1)
        assert (call("crowd/pause", data=True).message, state()) == ("paused", "inactive")
        assert (call("crowd/pause", data=False).message, state()) == ("running", "active")
        assert show(frames[-1], 3).unique_count >= first.unique_count
        assert call("crowd/reset").success
        assert state() == "active"
        again = show(frames[0], 5)
        assert (again.unique_count, len(again)) == (first.unique_count, len(first))
        assert again.ids.min() > first.ids.max()

        assert [
            tune("safety.caution", 9.0),
            tune("safety.zones", "other.json"),
            tune("tracker.report_threshold", 1.0),
        ] == [False, False, True]
        assert len(show(frames[0], 7)) < 0.8 * len(first)
        statuses.clear()
        player.wait(lambda: statuses, "no diagnostics", seconds=20)
    assert {one.key for one in statuses[-1].values} == {"frames", "failures", "dropped", "rate (1/s)", "latency (ms)"}


def test_frames_that_a_busy_node_misses_are_counted(player, frames):
    camera, statuses = Output(player, topics.IMAGE, depth=30), statuses_of(player)

    def accounted_for(total):
        figures = {one.key: one.value for one in statuses[-1].values} if statuses else {}
        return int(figures.get("frames", 0)) + int(figures.get("dropped", 0)) == total and figures

    with nodes_for(player, nodes="density") as (node,):
        player.wait(lambda: statuses and camera.wanted, "the node did not start", seconds=120)
        camera.send(image_fields(frames[0].picture[:96, :96], SECOND))
        player.wait(lambda: accounted_for(1), "no frame was counted", seconds=30)
        node.send_signal(signal.SIGSTOP)
        for frame in frames:
            camera.send(image_fields(frame.picture[:96, :96], 2 * SECOND + frame.stamp))
        node.send_signal(signal.SIGCONT)
        player.wait(lambda: accounted_for(17), "frames are missing from the count", seconds=30)
    assert int(accounted_for(17)["dropped"]) > 0


def test_diagnostics_count_failures_and_name_what_is_missing(player, frames):
    camera, statuses = Output(player, topics.IMAGE), statuses_of(player)
    player.create_publisher(message_class("std_msgs/msg/Empty"), "fmu/out/vehicle_odometry_v9", 1)

    def says(*parts):
        camera.send(image_fields(frames[0].picture[:96, :96], time.monotonic_ns()))
        time.sleep(0.05)
        return statuses and all(part in statuses[-1].message for part in parts)

    with nodes_for(player, nodes="density", autopilot="px4"):
        cause = (
            "does not match the firmware"
            if message_class("px4_msgs/msg/VehicleOdometry")
            else "px4_msgs is not installed"
        )
        player.wait(lambda: says("running; no ground position", cause), "not diagnosed", seconds=60)
        camera.send({"header": {"stamp": {"sec": 1}}, "encoding": "no such"})
        player.wait(lambda: "frame skipped" in statuses[-1].message, "not reported", seconds=20)
    assert {one.key: one.value for one in statuses[-1].values}["failures"] == "1"


def test_fast_best_effort_telemetry_does_not_pile_up(player, frames, tmp_path):
    poses = player.create_publisher(PoseStamped, "mavros/local_position/pose", qos_profile_sensor_data)
    camera, densities = Output(player, topics.IMAGE), heard(player, topics.DENSITY)
    with nodes_for(player, tmp_path, "camera: {tilt: 90, field_of_view: 65}", nodes="density", autopilot="mavros"):
        player.wait(lambda: camera.wanted and poses.get_subscription_count(), "the node did not start", seconds=120)
        for tick in range(1500):  # 500 Hz
            stamp, pose = 100 * SECOND + tick * SECOND // 500, pose_fields([0, 0, 20], [0, 0, 0, 1])
            poses.publish(serialised("geometry_msgs/msg/PoseStamped", {"header": header_fields(stamp), "pose": pose}))
            if tick % 20 == 19:
                camera.send(image_fields(frames[0].picture, stamp))
            time.sleep(0.002)
        player.wait(lambda: densities and stamp_of(densities[-1].header.stamp) == stamp, "it fell behind", seconds=30)
    assert densities[-1].location.pose


def flight_with_a_restart(player, frames, restart):
    """The results before and after."""
    before = list(player.play(frames[:8]))
    restart()
    tracks, camera = heard(player, topics.TRACKS), Output(player, topics.IMAGE)
    back = None
    for index in range(900):  # hover until the node is back, and the others have found it
        camera.send(image_fields(frames[7].picture, frames[7].stamp + 1 + index))
        for _ in range(20):
            rclpy.spin_once(player, timeout_sec=0.01)
        back = back or (time.monotonic() if tracks else None)
        if len(tracks) > 12 and time.monotonic() - back > SETTLING:
            break
    return before, [
        player.result_of(frame) for frame in frames[8:] if not camera.send(image_fields(frame.picture, frame.stamp))
    ]


def test_a_killed_tracker_goes_on_from_its_counters(player, frames, results, tmp_path):
    settings = f"node.checkpoints: {tmp_path}"
    with ExitStack() as stack:
        tracker = stack.enter_context(nodes_for(player, tmp_path, settings))[2]

        def restart():
            tracker.kill()
            stack.enter_context(nodes_for(player, tmp_path, settings, nodes="tracker"))

        before, after = flight_with_a_restart(player, frames, restart)
    assert after[-1].tracks.unique_count == pytest.approx(results[-1].tracks.unique_count, rel=0.1)
    assert after[0].tracks.ids.min() > max(one.tracks.ids.max() for one in before)


@pytest.mark.skipif(not shutil.which("ros2"), reason="`ros2 launch` is not installed")
@pytest.mark.parametrize("victim", ["density", "association", "tracker"])
def test_launch_restarts_a_killed_node(player, frames, results, victim):
    def kill():
        for child in Path(f"/proc/{launch.pid}/task").glob("*/children"):
            for pid in child.read_text().split():
                if f"crowd_perception/{victim}\0" in Path(f"/proc/{pid}/cmdline").read_text():
                    os.kill(int(pid), signal.SIGKILL)
                    time.sleep(0.5)
                    return
        pytest.fail("the node is not running")

    command = ["ros2", "launch", "crowd_perception", "full.launch.py", f"namespace:={player.get_namespace()}"]
    with subprocess.Popen(command, start_new_session=True) as launch:
        try:
            _, after = flight_with_a_restart(player, frames, kill)
        finally:
            os.killpg(launch.pid, signal.SIGINT)
    assert after[-1].tracks.unique_count == pytest.approx(results[-1].tracks.unique_count, rel=0.1)


def test_two_namespaces_started_together_do_not_hear_each_other(player, frames):
    other = Player(player.get_namespace() + "_other")
    overheard = heard(other, topics.TRACKS)
    for _ in range(10):
        with nodes_for(player, composed=True), nodes_for(other, composed=True):
            (ours,) = player.play([frames[0]])
            (theirs,) = other.play([replace(frames[0], picture=0 * frames[0].picture, stamp=5)])
        assert (len(ours.tracks) > 20, len(theirs.tracks), max(len(one.tracks) for one in overheard)) == (True, 0, 0)
    other.destroy_node()


def test_forecasts_and_markers_follow_from_density_and_tracks(player):
    markers, forecasts, maps = (heard(player, topic) for topic in (topics.MARKERS, topics.FORECAST, topics.DENSITY_MAP))
    densities, tracks, started = Output(player, topics.DENSITY), Output(player, topics.TRACKS), time.monotonic()

    def names():
        return {one.ns for one in markers[-1].markers} if markers else set()

    def step():
        frame, found = walking(0, lattice(3, side=4), [1.0, 0])
        stamp = round(3 * (time.monotonic() - started) * SECOND)
        densities.send(density_fields(replace(frame, stamp=stamp), ""))
        tracks.send(tracks_fields(replace(found, stamp=stamp), ""))
        time.sleep(0.1)
        for _ in range(8):
            rclpy.spin_once(player, timeout_sec=0)
        return maps and forecasts and not forecasts[-1].reason and names() >= {"people", "groups", "alerts"}

    with nodes_for(player, nodes="flow,forecast,safety,markers"):
        player.wait(step, "something never came", seconds=90)
    assert np.nansum(forecast_of(forecasts[-1]).persons[0]) == pytest.approx(49, abs=0.5)
    assert (min(maps[-1].data), max(maps[-1].data)) == (-1, pytest.approx(49, abs=3))


def test_the_optional_nodes_work_or_say_what_they_lack(player, frames, results, tmp_path):
    has_detections = message_class(topics.DETECTIONS.type)
    has_overlay = all(map(importlib.util.find_spec, ("cv_bridge", "message_filters")))
    detections, pictures = heard(player, topics.DETECTIONS) if has_detections else [], heard(player, topics.OVERLAY)
    with (tmp_path / "log").open("w") as log, nodes_for(player, composed=True, viewers=True, log=log) as nodes:
        player.wait(lambda: (tmp_path / "log").read_text().count("\n") >= len(nodes), "they did not start", seconds=120)
        assert len(list(player.play(frames))) == len(frames)
        player.wait(
            lambda: (bool(detections), bool(pictures)) == (bool(has_detections), has_overlay), "none came", seconds=20
        )
    said = (tmp_path / "log").read_text()
    assert ("vision_msgs.msg cannot be imported" in said, "crowd/overlay is not" in said) == (
        not has_detections,
        not has_overlay,
    )
    assert [node.returncode for node in nodes] == [0] * 4
    if has_detections:
        sent = next(one.tracks for one in results if one.frame.stamp == stamp_of(detections[-1].header.stamp))
        assert [int(one.id) for one in detections[-1].detections] == sent.ids.tolist()
        assert detections[-1].detections[0].bbox.center.position.x == pytest.approx(sent.positions[0, 0])
    if has_overlay:
        assert picture_of(pictures[-1]).shape == frames[0].picture.shape
