import os
import uuid

import pytest

from crowd_perception.ros.processes import stay_on_this_machine


@pytest.fixture(scope="session")
def ros():
    import rclpy

    stay_on_this_machine()
    os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"
    rclpy.init()
    yield
    rclpy.try_shutdown()


@pytest.fixture
def player(ros):
    """A node in a namespace of its own, which is `player.get_namespace()`."""
    from crowd_perception.ros.player import Player

    node = Player(f"test_{uuid.uuid4().hex}")
    yield node
    node.destroy_node()
