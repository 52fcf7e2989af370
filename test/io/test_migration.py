import sqlite3
from contextlib import closing

import numpy as np
import pytest
import yaml
from rosbags.convert.converter import default_message
from rosbags.highlevel import AnyReader
from rosbags.rosbag2 import StoragePlugin, Writer

from crowd_perception.errors import InputError, OutputError
from crowd_perception.io.messages.migration import migrate_bag
from crowd_perception.io.messages.types import VERSION, message_types

DENSITY, ASSOCIATION, TRACKS = (f"crowd_perception/msg/{name}" for name in ("Density", "Association", "Tracks"))
# ROS 2's type hashes of each released version. One that changes needs a new version in types.py.
HASHES = {1: ["201aed2908d8", "ee3ea4858311", "34ac485ad8bc"], 2: ["5baef1339893", "c0dbac9d0546", "d73929476fc3"]}


def write_bag(path, version, storage):
    types = message_types(version)
    with Writer(path, version=8, storage_plugin=storage) as writer:
        for name in (DENSITY, ASSOCIATION, "sensor_msgs/msg/Image"):
            message = default_message(types, name)
            message.header.frame_id = "camera"
            if name != "sensor_msgs/msg/Image":
                message.heads.persons, message.motion.anchor = np.array([0.5, 2], np.float32), 7
                message.image_width = 640
            connection = writer.add_connection(f"/{name.rpartition('/')[2].lower()}", name, typestore=types)
            writer.write(connection, 5, types.serialize_cdr(message, name))
    return path


def without_definitions(bag):
    """As Humble records it."""
    metadata = yaml.safe_load((bag / "metadata.yaml").read_text())
    for topic in metadata["rosbag2_bagfile_information"]["topics_with_message_count"]:
        topic["topic_metadata"]["type_description_hash"] = ""
    (bag / "metadata.yaml").write_text(yaml.safe_dump(metadata))
    with closing(sqlite3.connect(next(bag.glob("*.db3")))) as database:
        database.executescript("DELETE FROM message_definitions; UPDATE topics SET type_description_hash = ''")
    return bag


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_released_definitions_stay_as_they_were(version):
    assert [message_types(version).hash_rihs01(name)[7:19] for name in (DENSITY, ASSOCIATION, TRACKS)] == HASHES[
        version
    ]


@pytest.mark.parametrize(("version", "storage"), [(1, "MCAP"), (1, "SQLITE3"), (1, "bare"), (VERSION, "MCAP")])
def test_a_bag_of_any_version_opens_whole(tmp_path, version, storage):
    old = write_bag(tmp_path / "old", version, StoragePlugin["SQLITE3" if storage == "bare" else storage])
    assert migrate_bag(without_definitions(old) if storage == "bare" else old, tmp_path / "new") == 3
    with AnyReader([tmp_path / "new"]) as reader:
        found = {one.topic: message_types().deserialize_cdr(data, one.msgtype) for one, _, data in reader.messages()}
    assert [message.header.frame_id for message in found.values()] == ["camera"] * 3
    for message in (found["/density"], found["/association"]):
        assert (message.heads.persons.tolist(), message.motion.anchor, message.image_width) == ([0.5, 2], 7, 640)
        assert len(message.heads.sizes) == len(message.motion.places) == 0


def test_nothing_is_overwritten_or_left_half_done(tmp_path):
    old = write_bag(tmp_path / "old", 1, StoragePlugin.MCAP)
    with pytest.raises(OutputError, match="exists"):
        migrate_bag(old, old)
    next(old.glob("*.mcap")).write_bytes(b"not a bag")
    with pytest.raises(InputError, match="cannot be migrated"):
        migrate_bag(old, tmp_path / "new")
    assert [path.name for path in tmp_path.iterdir()] == ["old"]
