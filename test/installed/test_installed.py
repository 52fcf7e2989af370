"""What `colcon test` runs. It needs only what the package itself does."""

import pytest

pytest.importorskip("crowd_perception.msg", reason="the messages are not built and sourced; run `make test`")

import rclpy

from crowd_perception.frame import SECOND, Frame
from crowd_perception.ros.player import Player
from crowd_perception.ros.processes import running_nodes, stay_on_this_machine
from crowd_perception.simulation.flight import Flight, fly


def test_the_installed_nodes_count_a_simulated_crowd():
    shot = next(fly(Flight(packed=0.5, frames=1, size=(640, 368), height=14, tilt=70)))
    if not (running := rclpy.ok()):
        stay_on_this_machine()
        rclpy.init()
    player = Player("installed")
    with running_nodes("installed", composed=True, viewers=False):
        results = list(player.play(Frame(shot.picture, index * SECOND) for index in range(6)))
    player.destroy_node()
    if not running:
        rclpy.shutdown()
    assert results[-1].tracks.unique_count == pytest.approx(len(shot.ids), rel=0.15)
    assert results[-1].flow.groups
    assert not results[-1].forecast.reason
