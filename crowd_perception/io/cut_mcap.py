"""Read an MCAP file that lost its end, as when the power fails. The file is neither changed nor copied."""

import io
import struct
from pathlib import Path
from typing import Any

_MAGIC = b"\x89MCAP0\r\n"
_RECORD = struct.Struct("<BQ")  # its kind and its length
_FOOTER_KIND = 2
_ENDING = _RECORD.pack(_FOOTER_KIND, 20) + bytes(20) + _MAGIC  # a footer that points to no index


class MendedPath:
    """Stands in for the path of an MCAP file. It opens as the file's whole records, followed by an ending."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def __getattr__(self, name: str) -> Any:
        return getattr(self._path, name)

    def __str__(self) -> str:
        return str(self._path)

    def open(self, _: str) -> io.BufferedReader:
        return io.BufferedReader(_Mended(self._path))


def is_cut(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(len(_MAGIC))
        file.seek(max(path.stat().st_size - len(_MAGIC), len(_MAGIC)))
        return start == _MAGIC and file.read() != _MAGIC


class _Mended(io.FileIO):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        size, self._end = path.stat().st_size, len(_MAGIC)
        while super().seek(self._end) + _RECORD.size <= size:
            kind, length = _RECORD.unpack(super().read(_RECORD.size))
            if kind in (0, _FOOTER_KIND) or self._end + _RECORD.size + length > size:
                break
            self._end += _RECORD.size + length
        super().seek(0)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return (
            super().seek(self._end + len(_ENDING) + offset) if whence == io.SEEK_END else super().seek(offset, whence)
        )

    def readinto(self, buffer: Any) -> int:
        if (left := self._end - self.tell()) > 0:
            return super().readinto(memoryview(buffer)[:left]) or 0
        part = _ENDING[-left:][: len(buffer)]
        buffer[: len(part)] = part
        super().seek(len(part), io.SEEK_CUR)
        return len(part)

    def readall(self) -> bytes:
        return b"".join(iter(self._some, b""))

    def _some(self) -> bytes:
        buffer = bytearray(io.DEFAULT_BUFFER_SIZE)
        return bytes(buffer[: self.readinto(buffer)])
