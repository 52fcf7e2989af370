"""Bring a bag of an earlier release's messages up to date, so that ROS can play it to today's nodes."""

import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

from rosbags.convert.converter import migrate_bytes
from rosbags.interfaces import Connection, ConnectionExtRosbag2
from rosbags.rosbag2 import Reader, ReaderError, StoragePlugin, Writer
from rosbags.serde import SerdeError
from rosbags.typesys import TypesysError

from crowd_perception.errors import InputError, OutputError
from crowd_perception.io.messages.types import PACKAGE, VERSION, message_types

_NO_HASH = "RIHS01_" + "0" * 64


def migrate_bag(source: Path, target: Path) -> int:
    """Write an MCAP copy in which new fields are empty or 0, and all else is as it was. Return its messages."""
    if target.exists():
        raise OutputError(f"{target}: exists already; choose another folder")
    try:
        with Reader(source) as reader, Writer(target, version=8, storage_plugin=StoragePlugin.MCAP) as writer:
            routes = {connection.id: _route(connection, writer) for connection in reader.connections}
            for connection, stamp, data in reader.messages():
                output, convert = routes[connection.id]
                writer.write(output, stamp, convert(data))
            return reader.message_count
    except (ReaderError, SerdeError, TypesysError, FileNotFoundError) as error:
        shutil.rmtree(target, ignore_errors=True)
        raise InputError(f"{source}: cannot be migrated: {error}") from error


def _route(connection: Connection, writer: Writer) -> tuple[Connection, Callable[[bytes], bytes | memoryview]]:
    """Where a topic's messages go, and what is done to each."""
    assert isinstance(connection.ext, ConnectionExtRosbag2)
    name, today = connection.msgtype, message_types()
    add = partial(
        writer.add_connection, connection.topic, name, offered_qos_profiles=connection.ext.offered_qos_profiles
    )
    if not name.startswith(PACKAGE) and not connection.digest and name not in today.types:
        return add(msgdef=connection.msgdef.data, rihs01=_NO_HASH), bytes
    if not name.startswith(PACKAGE):
        return add(typestore=today, msgdef=connection.msgdef.data or None, rihs01=connection.digest or None), bytes
    for version in range(1, VERSION + 1):
        then = message_types(version)
        if connection.digest in ("", then.hash_rihs01(name)):  # Humble's bags hold no hashes
            return add(typestore=today), partial(migrate_bytes, then, today, name, name, {}, src_is2=True, dst_is2=True)
    raise TypesysError(f"{connection.topic} needs a newer crowd_perception")
