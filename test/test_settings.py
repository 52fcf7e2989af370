from pathlib import Path

import yaml

from crowd_perception import Settings


def test_the_nodes_parameter_file_holds_every_default():
    document = yaml.safe_load((Path(__file__).parents[1] / "config/nodes.yaml").read_text())
    assert document["/**"]["ros__parameters"] == Settings().model_dump()
