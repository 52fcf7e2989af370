"""Settings as ROS parameters, such as `tracker.memory`, with their descriptions and ranges."""

from collections.abc import Sequence
from difflib import get_close_matches
from functools import partial
from typing import Any

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor, SetParametersResult
from rclpy.exceptions import ParameterException
from rclpy.node import Node

from crowd_perception.errors import SettingsError
from crowd_perception.settings import TUNABLE, Settings
from crowd_perception.yaml_model import no_such_setting


def declare_settings(node: Node, groups: Sequence[str]) -> Settings:
    """Declare the parameters of these groups of settings, and return the values that the node was given."""
    values: dict[str, dict[str, Any]] = {group: {} for group in groups}
    for given, override in node._parameter_overrides.items():  # so that a mistyped name is refused, not ignored
        group, _, name = given.partition(".")
        if group in values:
            values[group][name] = override.value
        elif group not in Settings.model_fields and get_close_matches(group, Settings.model_fields, cutoff=0.8):
            raise SettingsError(f"parameters: {given}: {no_such_setting(given, Settings.names())}")
    for group in groups:
        for name, schema in getattr(Settings(), group).model_json_schema()["properties"].items():
            try:
                parameter = node.declare_parameter(
                    f"{group}.{name}", schema["default"], _descriptor(schema, group, name)
                )
            except ParameterException as error:
                raise SettingsError(f"parameter {group}.{name}: {error.args[0]}") from error
            values[group][name] = parameter.value
    settings = Settings.parse(values, "parameters")
    node.add_on_set_parameters_callback(partial(_retune, settings))
    return settings


def _retune(settings: Settings, parameters: Sequence[Any]) -> SetParametersResult:
    values = settings.model_dump()
    changes = [(*one.name.split(".", 1), one.value) for one in parameters if one.name in Settings.names()]
    for group, name, value in changes:
        values[group][name] = value
    try:
        checked = Settings.parse(values, "parameters")
    except SettingsError as error:
        return SetParametersResult(successful=False, reason=str(error))
    for group, name, _ in changes:  # in place, as the stages hold these very objects
        vars(getattr(settings, group))[name] = getattr(getattr(checked, group), name)
    return SetParametersResult(successful=True)


def _descriptor(schema: dict[str, Any], group: str, name: str) -> ParameterDescriptor:
    # Dynamic typing lets a user write 3 for 3.0. Settings checks the type.
    fixed = name not in TUNABLE.get(group, ())
    descriptor = ParameterDescriptor(description=schema["description"], read_only=fixed, dynamic_typing=True)
    if schema["type"] == "integer":
        descriptor.integer_range = [IntegerRange(from_value=schema["minimum"], to_value=schema["maximum"], step=1)]
    elif schema["type"] == "number":
        low, high = float(schema["minimum"]), float(schema["maximum"])
        descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
    elif "enum" in schema:
        descriptor.additional_constraints = f"one of {', '.join(schema['enum'])}"
    return descriptor
