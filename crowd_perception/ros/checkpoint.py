"""A node's counters on disk, so that it goes on from them if it is restarted. No picture is ever among them."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any


class Checkpoint:
    def __init__(self, path: Path, stages: Mapping[str, Any]) -> None:
        """Resumes the stages, if the file is there."""
        self._path, self._stages, self._saved = path, stages, ""
        path.parent.mkdir(parents=True, exist_ok=True)
        self.resumed = path.exists()
        for name, counters in json.loads(path.read_text()).items() if self.resumed else ():
            stages[name].resume(counters)

    def save(self) -> None:
        """Call it before a result is published, so that no identity that was given out can be given out again."""
        if (text := json.dumps({name: stage.counters for name, stage in self._stages.items()})) != self._saved:
            self._path.with_suffix(".partial").write_text(text)
            self._path.with_suffix(".partial").replace(self._path)
            self._saved = text
