"""The usual split across a poor radio link: its load, and whether anything that matters is lost.

As root, after `make build`, with the workspace sourced: python benchmarks/link.py
It makes two network namespaces, and joins them by a relay that drops packets. Nothing else is on that network.
"""

import fcntl
import json
import os
import random
import re
import select
import struct
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

FPS, SECONDS, LOSS = 5, 60, 0.05
OUTAGE = 20, 30
CRUSH = 19, 23  # so that an alert is raised and cleared while the link is down
PARAMETERS = """/**:
  ros__parameters:
    camera: {height: 24, tilt: 90, field_of_view: 65, latitude: 48, longitude: 11}
    density: {auto_zoom: false}
    safety: {caution: 3, sustain: 2, clear_after: 2}
"""
_TUNSETIFF, _TUN_WITHOUT_HEADER = 0x400454CA, 0x1001


def aboard(folder: Path) -> None:
    import rclpy

    from crowd_perception.frame import SECOND, Frame
    from crowd_perception.io.messages.topics import ALERTS
    from crowd_perception.ros.player import Player
    from crowd_perception.ros.processes import running_nodes
    from crowd_perception.ros.wiring import subscribe
    from crowd_perception.simulation.flight import Flight, fly

    usual, crush = (next(fly(Flight(packed=packed, height=24, tilt=90, speed=0))).picture for packed in (1.53, 4))
    usual_with_crush = usual.copy()
    usual_with_crush[200:340, 410:550] = crush[200:340, 410:550]

    def frames():
        started = time.time()
        (folder / "started").write_text(str(started))
        for index in range(FPS * SECONDS):
            time.sleep(max(0, started + index / FPS - time.time()))
            yield Frame(usual_with_crush if CRUSH[0] <= index / FPS < CRUSH[1] else usual, index * SECOND // FPS)
        report["rate"] = FPS * SECONDS / (time.time() - started)

    rclpy.init()
    report, player = {}, Player("aircraft")
    subscribe(player, ALERTS, lambda message: report.update(alerts=[alert.id for alert in message.alerts]))
    (folder / "mine.yaml").write_text(PARAMETERS)
    with running_nodes("aircraft", params_file=str(folder / "mine.yaml"), log=subprocess.DEVNULL):
        for result in player.play(frames()):
            report.update(total=round(result.tracks.unique_count), tracked=len(result.tracks))
        time.sleep(7)
    (folder / "aboard.json").write_text(json.dumps(report))


def ground(folder: Path) -> None:
    from crowd_perception.ros.processes import running_nodes

    with (folder / "station.log").open("w") as log, running_nodes("aircraft", nodes="station", log=log):
        while not (folder / "aboard.json").exists():
            time.sleep(0.2)


def host(stack: ExitStack, role: str, address: str, folder: Path) -> tuple[int, subprocess.Popen]:
    """Start this script in a namespace of its own. Return the far end of its only network device, and the process."""
    name, device = f"crowd{os.getpid()}{role[0]}", os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(device, _TUNSETIFF, struct.pack("16sH", name.encode(), _TUN_WITHOUT_HEADER))
    subprocess.run(["ip", "netns", "add", name], check=True)
    stack.callback(subprocess.run, ["ip", "netns", "delete", name], check=True)
    subprocess.run(["ip", "link", "set", name, "netns", name], check=True)
    for step in (
        "link set lo up",
        f"addr add {address}/24 dev {name}",
        f"link set {name} up",
        f"route add 224.0.0.0/4 dev {name}",
    ):
        subprocess.run(["ip", "-n", name, *step.split()], check=True)
    # Its own /dev/shm, or the two would meet in shared memory.
    script = 'mount -t tmpfs tmpfs /dev/shm && exec "$@"'
    command = ["ip", "netns", "exec", name, "sh", "-c", script, "sh", sys.executable, __file__, role, folder]
    environment = os.environ | {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET", "ROS_DOMAIN_ID": "77"}
    return device, stack.enter_context(subprocess.Popen(command, env=environment))


def main() -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (near, aircraft), (far, station) = (
            host(stack, "aboard", "10.77.0.1", folder),
            host(stack, "ground", "10.77.0.2", folder),
        )
        stack.callback((folder / "aboard.json").touch)
        load, started, rng = Counter(), None, random.Random(0)
        while aircraft.poll() is None:
            started = started or ((folder / "started").exists() and float((folder / "started").read_text() or 0))
            for source in select.select([near, far], [], [], 0.1)[0]:
                packet, second = os.read(source, 65536), time.time() - started if started else -1
                load[int(second // 1)] += 8 * len(packet) / 1e6
                if rng.random() >= LOSS and not OUTAGE[0] <= second < OUTAGE[1]:
                    os.write(near + far - source, packet)
        station.wait(30)
        report, log = json.loads((folder / "aboard.json").read_text()), (folder / "station.log").read_text()
    heard = sorted({int(one) for one in re.findall(r"Crowd (\d+)", log)})
    rates = [load[second] for second in range(SECONDS)]
    print(f"{report['tracked']} people tracked at {report['rate']:.1f} frames/s")
    print(f"both ways, with IP headers: {sum(rates) / SECONDS:.2f} Mbit/s, {max(rates):.2f} in the busiest second")
    print(f"alerts aboard {report['alerts']}, on the ground {heard}")
    print(f"total aboard {report['total']}, on the ground {re.findall(r'([0-9]+) different', log)[-1:]}\n{log}")


if __name__ == "__main__":
    {"aboard": aboard, "ground": ground}[sys.argv[1]](Path(sys.argv[2])) if sys.argv[1:] else main()
