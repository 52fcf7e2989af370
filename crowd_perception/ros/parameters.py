"""Settings as ROS parameters, such as `tracker.memory`, with their descriptions and ranges."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.exceptions import ParameterException
from rclpy.node import Node

from crowd_perception.errors import SettingsError
from crowd_perception.settings import Settings


def declare_settings(node: Node, groups: Sequence[str]) -> Settings:
    """Declare the parameters of these groups of settings, and return the values that the node was given."""
    values: dict[str, dict[str, Any]] = {group: {} for group in groups}
    for given, override in node._parameter_overrides.items():  # so that a mistyped name is refused, not ignored
        group, _, name = given.partition(".")
        if group in values:
            values[group][name] = override.value
        elif group not in Settings.model_fields and get_close_matches(group, Settings.model_fields, cutoff=0.8):
            raise SettingsError(f"parameters: {given}: no such setting")
    for group in groups:
        for name, schema in getattr(Settings(), group).model_json_schema()["properties"].items():
            try:
                parameter = node.declare_parameter(f"{group}.{name}", schema["default"], _descriptor(schema))
            except ParameterException as error:
                raise SettingsError(f"parameter {group}.{name}: {error.args[0]}") from error
            values[group][name] = parameter.value
    return Settings.parse(values, "parameters")


def _descriptor(schema: dict[str, Any]) -> ParameterDescriptor:
    # Dynamic typing lets a user write 3 for 3.0. Settings checks the type.
    descriptor = ParameterDescriptor(description=schema["description"], read_only=True, dynamic_typing=True)
    if schema["type"] == "integer":
        descriptor.integer_range = [IntegerRange(from_value=schema["minimum"], to_value=schema["maximum"], step=1)]
    elif schema["type"] == "number":
        low, high = float(schema["minimum"]), float(schema["maximum"])
        descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
    elif "enum" in schema:
        descriptor.additional_constraints = f"one of {', '.join(schema['enum'])}"
    return descriptor
