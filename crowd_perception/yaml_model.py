"""Typed groups of settings that people write as YAML."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from crowd_perception.errors import SettingsError

Self = TypeVar("Self", bound="YamlModel")


class YamlModel(BaseModel):
    """Frozen, and strict about names, so that a mistyped setting is never silently ignored."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def parse(cls: type[Self], values: Mapping[str, Any], source: str) -> Self:
        """Validate `values`. `source` says in an error message where they came from."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            first = error.errors()[0]
            reason = "no such setting" if first["type"] == "extra_forbidden" else first["msg"]
            raise SettingsError(f"{source}: {'.'.join(map(str, first['loc'])) or 'top level'}: {reason}") from error

    @classmethod
    def read(cls: type[Self], path: Path) -> Self:
        try:
            values = yaml.safe_load(path.read_bytes())
        except (OSError, yaml.YAMLError) as error:
            raise SettingsError(f"{path}: {' '.join(str(error).split())}") from error
        return cls.parse(values or {}, str(path))
