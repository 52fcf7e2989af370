"""Typed groups of settings that people write as YAML."""

import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from crowd_perception.errors import SettingsError

Self = TypeVar("Self", bound="YamlModel")


class _Loader(yaml.SafeLoader):  # type: ignore[misc]
    """PyYAML would keep only the last of two groups of one name, and read a bearing of 045 as octal."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        names = set()
        for key, _ in node.value:
            if (name := str(key.value)) in names:
                raise ValueError(f"line {key.start_mark.line + 1}: {name[:80]} is given twice; join the two")
            names.add(name)
        return dict(super().construct_mapping(node, deep))

    def construct_yaml_int(self, node: yaml.ScalarNode) -> int:
        return int(node.value) if re.fullmatch(r"[-+]?\d+", node.value) else int(super().construct_yaml_int(node))


_Loader.add_constructor("tag:yaml.org,2002:int", _Loader.construct_yaml_int)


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
            name = ".".join(map(str, first["loc"]))
            reason = no_such_setting(name, cls.names()) if first["type"] == "extra_forbidden" else first["msg"]
            raise SettingsError(f"{source}: {' '.join(name.split())[:80] or 'top level'}: {reason}") from error

    @classmethod
    def names(cls) -> list[str]:
        """Of all its groups and settings, with dots between."""
        found = []
        for name, field in cls.model_fields.items():
            kinds = (kind for kind in (field.annotation, *get_args(field.annotation)) if type(kind) is type(YamlModel))
            found += [name, *(f"{name}.{inner}" for kind in kinds for inner in kind.names())]
        return found

    @classmethod
    def read(cls: type[Self], path: Path) -> Self:
        try:
            values = yaml.load(path.read_bytes(), _Loader)
        except (OSError, yaml.YAMLError, ValueError, RecursionError) as error:
            raise SettingsError(f"{path}: {' '.join(str(error).split())}") from error
        return cls.parse(_nested(values) if isinstance(values, dict) else values or {}, str(path))


def _nested(values: Mapping[Any, Any]) -> dict[str, Any]:
    """Also from a node's parameter file, with its sections and dotted names. An empty group is left out."""
    found: dict[str, Any] = {}
    for name, value in values.items():
        if isinstance(value, dict) and "ros__parameters" in value:
            entries = _nested(value["ros__parameters"]) if isinstance(value["ros__parameters"], dict) else {}
        else:
            group, dot, rest = str(name).partition(".")
            entries = {} if value is None else {group: {rest: value} if dot else value}
        for group, new in entries.items():
            mergeable = isinstance(found.get(group), dict) and isinstance(new, dict)
            found[group] = found[group] | new if mergeable else new
    return found


def no_such_setting(name: str, names: Sequence[str]) -> str:
    """With the nearest right name, which may also be in another group."""
    elsewhere = [one for one in names if one.rpartition(".")[2] == name.rpartition(".")[2].lower()]
    nearest = get_close_matches(name[:200].lower(), elsewhere or names, 1, 0)
    return f"no such setting; the nearest is {nearest[0]}"
