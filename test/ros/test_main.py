import subprocess
import sys

import pytest

pytest.importorskip("crowd_perception.msg", reason="the messages are not built and sourced; run `make test`")

SIGNALS_ITSELF = """
import os, signal, sys, time
import rclpy
from crowd_perception.ros.main import spin
from crowd_perception.ros.stage_node import StageNode
from crowd_perception.ros.wiring import every

class Busy(StageNode):
    def __init__(self):
        super().__init__("busy", [])
        every(self, 0.05, lambda: self.guarded(self.process, None))

    def process(self, message):
        print("begun")
        for _ in range(2):
            os.kill(os.getpid(), getattr(signal, sys.argv[1]))
            time.sleep(0.1)
        print("finished" if rclpy.ok() else "cut off")

spin(Busy)
os.kill(os.getpid(), getattr(signal, sys.argv[1]))
"""


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_signals_let_a_node_finish_its_message_before_ros_shuts_down(ros, name):
    done = subprocess.run([sys.executable, "-c", SIGNALS_ITSELF, name], capture_output=True, text=True, timeout=60)
    assert done.returncode == 0
    assert "Traceback" not in done.stderr
    assert done.stdout.count("finished") == done.stdout.count("begun") > 0
