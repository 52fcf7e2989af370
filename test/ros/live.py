"""What the tests of running nodes share."""

import time

from crowd_perception.ros.player import SETTLING
from crowd_perception.ros.processes import running_nodes
from crowd_perception.ros.wiring import subscribe


def nodes_for(player, tmp_path=None, text="", **options):
    if text:
        (tmp_path / "mine.yaml").write_text(f"/**:\n  ros__parameters:\n    {text}\n")
        options["params_file"] = str(tmp_path / "mine.yaml")
    return running_nodes(player.get_namespace().lstrip("/"), **{"viewers": False} | options)


def heard(player, topic):
    messages = []
    subscribe(player, topic, messages.append, depth=100)
    return messages


def services(player, kinds):
    """A function that calls any of these by name. A server drops its answer to a client that it has not yet found."""
    clients = {name: player.create_client(kind, name) for name, kind in kinds.items()}
    assert all(client.wait_for_service(120) for client in clients.values())
    time.sleep(SETTLING)

    def call(name, **fields):
        future = clients[name].call_async(kinds[name].Request(**fields))
        player.wait(future.done, f"{name} did not answer", seconds=30)
        return future.result()

    return call
