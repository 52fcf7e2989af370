from pathlib import Path

import pytest
import yaml

from crowd_perception import Settings
from crowd_perception.errors import SettingsError


def test_the_nodes_parameter_file_holds_every_default():
    document = yaml.safe_load((Path(__file__).parents[1] / "config/nodes.yaml").read_text())
    assert document["/**"]["ros__parameters"] == Settings().model_dump()


def test_a_bearing_is_decimal_and_no_group_is_lost(tmp_path):
    (path := tmp_path / "mine.yaml").write_text("camera:\n  pan: 045\n")
    assert Settings.read(path).camera.pan == 45
    path.write_text("camera:\n  pan: 45\ncamera:\n  tilt: 60\n")
    with pytest.raises(SettingsError, match="line 3: camera is given twice"):
        Settings.read(path)
