"""Read and write ROS bags, without ROS."""

import logging
import struct
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from apsw import Error as SqliteError
from rosbags.highlevel import AnyReader, AnyReaderError
from rosbags.interfaces import Connection
from rosbags.rosbag1 import ReaderError as Ros1Error
from rosbags.rosbag2 import ReaderError as Ros2Error
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys.store import Typestore

from crowd_perception.errors import InputError, OutputError
from crowd_perception.io.cut_mcap import MendedPath, is_cut
from crowd_perception.io.messages.types import Fields, message_types, serialised
from crowd_perception.io.pictures import in_order

if sys.version_info >= (3, 14):
    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError

_STORAGE = ".mcap", ".db3"
_REMEDIES = {".zstd": "unpack it with `zstd -d`", ".active": "repair it with `rosbag reindex`, and name it .bag"}
_DAMAGE = AnyReaderError, Ros1Error, Ros2Error, SqliteError, ZstdError, struct.error, UnicodeDecodeError, EOFError
_log = logging.getLogger(__name__)


def is_bag(path: Path) -> bool:
    if path.is_dir():
        return (path / "metadata.yaml").exists() or any(file.suffix in (*_STORAGE, ".zstd") for file in path.iterdir())
    return path.suffix in (*_STORAGE, *_REMEDIES, ".bag")


def _files_of(path: Path) -> list[Path]:
    """What to read: the bag as a whole, or its storage files if its metadata is missing or wrong."""
    files = [path]
    if path.is_dir():
        metadata, stored = (
            path / "metadata.yaml",
            [file for file in path.iterdir() if file.suffix in (*_STORAGE, ".zstd")],
        )
        if metadata.exists() and metadata.stat().st_size and not any(map(is_cut, stored)):
            return files
        files = (
            in_order([file for file in stored if file.stat().st_size and file.with_suffix("") not in stored]) or files
        )
    for file in files:
        if file.suffix in _REMEDIES:
            raise InputError(f"{file}: cannot be read by itself; {_REMEDIES[file.suffix]}")
    return files


@contextmanager
def open_bag(path: Path, *, warn: bool = False) -> Iterator[AnyReader]:
    """A ROS 2 bag's folder or one of its files, or a ROS 1 bag."""
    paths: list[Any] = [MendedPath(file) if file.is_file() and is_cut(file) else file for file in _files_of(path)]
    if warn and paths != [path]:
        _log.warning("%s: the recording was cut off; its readable part is used", path)
    try:
        with AnyReader(paths, default_typestore=message_types()) as reader:
            yield reader
    except (*_DAMAGE, FileNotFoundError) as error:
        raise InputError(f"{path}: not a readable bag, or one that is cut short ({error})") from error


def read_messages(reader: AnyReader, connections: Sequence[Connection]) -> Iterator[tuple[Connection, int, Any]]:
    """In the order of recording, each with the stamp of that. A message that is malformed is None."""
    for connection, arrival, data in reader.messages(connections) if connections else ():
        try:
            message = reader.deserialize(data, connection.msgtype)
        except (AnyReaderError, KeyError):
            message = None
        yield connection, arrival, message


class BagWriter:
    """Writes rosbag2, as MCAP."""

    def __init__(self, path: Path, types: Typestore | None = None) -> None:
        if path.exists():
            raise OutputError(f"{path}: exists already; choose another folder")
        self._writer, self._types = Writer(path, version=8, storage_plugin=StoragePlugin.MCAP), types or message_types()
        self._connections: dict[str, Connection] = {}
        self._writer.open()

    def write(self, topic: str, kind: str, stamp: int, fields: Fields) -> None:
        if topic not in self._connections:
            self._connections[topic] = self._writer.add_connection(f"/{topic.lstrip('/')}", kind, typestore=self._types)
        self._writer.write(self._connections[topic], stamp, serialised(kind, fields, self._types))

    def close(self) -> None:
        self._writer.close()
