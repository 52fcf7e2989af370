"""The results of the flow and forecast stages as messages, and back."""

from typing import Any

import numpy as np

from crowd_perception.flow.result import Change, Direction, Event, Field, Flow, Group
from crowd_perception.forecast.result import Forecast
from crowd_perception.frame import stamp_of
from crowd_perception.geometry.raster import Raster
from crowd_perception.io.messages.types import Fields, header_fields


def flow_fields(flow: Flow, frame: str) -> Fields:
    parts = {"groups": list(map(vars, flow.groups)), "events": list(map(vars, flow.events))}
    return vars(flow) | parts | {"header": header_fields(flow.stamp, frame), "field": flow.field and vars(flow.field)}


def flow_of(message: Any) -> Flow:
    events, sent = (Event(Change(one.change), one.group, one.other) for one in message.events), message.field
    places, velocities = (np.reshape(one, (-1, 2)) for one in (sent.places, sent.velocities))
    field = Field(sent.cell_size, places, velocities, np.array(sent.counter_flow), np.array(sent.pressure))
    stamp = stamp_of(message.header.stamp)
    return Flow(
        stamp,
        message.reason,
        message.on_map,
        message.compass,
        tuple(map(_group_of, message.groups)),
        tuple(events),
        None if message.reason else field,
    )


def _group_of(sent: Any) -> Group:
    values = {name: getattr(sent, name) for name in ("id", "persons", "bearing", "pixel_radius")}
    values |= {name: tuple(getattr(sent, name).tolist()) for name in ("pixel", "pixel_velocity", "place", "velocity")}
    return Group(**values, direction=Direction(sent.direction))


def forecast_fields(forecast: Forecast, frame: str) -> Fields:
    (height, width), epoch = forecast.raster.shape, [] if forecast.epoch is None else [forecast.epoch]
    own = {"header": header_fields(forecast.stamp, frame), "width": width, "height": height, "epoch": epoch}
    return vars(forecast) | vars(forecast.raster) | own


def forecast_of(message: Any) -> Forecast:
    shape, horizons = (message.height, message.width), tuple(map(float, message.horizons))
    return Forecast(
        stamp=stamp_of(message.header.stamp),
        reason=message.reason,
        horizons=horizons,
        persons=np.reshape(message.persons, (len(horizons), *shape)),
        raster=Raster(np.array(message.corner), message.cell_size, shape),
        epoch=next(map(int, message.epoch), None),
    )
