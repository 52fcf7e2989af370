"""A node's counters on disk, so that it goes on from them if it is restarted. No picture is ever among them."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from crowd_perception.io.rows import write_whole


class Checkpoint:
    def __init__(self, path: Path, stages: Mapping[str, Any]) -> None:
        self._path, self._stages, self._saved = path, stages, ""

    def resume(self) -> bool:
        """Whether there was anything to go on from."""
        self._path.parent.mkdir(parents=True, exist_ok=True)
        found = json.loads(self._path.read_text()) if self._path.exists() else {}
        for name, counters in dict(found).items():
            self._stages[name].resume(counters)
        return bool(found)

    def save(self) -> None:
        """Call it before a result is published, so that no identity that was given out can be given out again."""
        if (text := json.dumps({name: stage.counters for name, stage in self._stages.items()})) != self._saved:
            write_whole(self._path, text)
            self._saved = text
