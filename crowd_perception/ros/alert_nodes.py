"""The nodes that tell people of alerts: the pilot by MAVLink, and the team on the ground in a log."""

import time
from dataclasses import replace
from typing import Any

import numpy as np

from crowd_perception.errors import SettingsError
from crowd_perception.io.mavlink import MavlinkLink
from crowd_perception.io.messages import topics
from crowd_perception.io.messages.safety import alerts_of, warnings_of
from crowd_perception.io.messages.types import header_fields
from crowd_perception.ros.stage_node import StageNode
from crowd_perception.ros.wiring import Output, every, message_class, subscribe
from crowd_perception.safety.pilot import PilotTexts, text_of
from crowd_perception.safety.result import Alert, AlertState, EarlyWarning
from crowd_perception.telemetry.inputs import prefix_of

_STATUS_TEXT = "mavros_msgs/msg/StatusText"


class PilotNode(StageNode):
    def __init__(self) -> None:
        super().__init__("pilot", ["pilot", "telemetry"])
        settings, telemetry = self.settings.pilot, self.settings.telemetry
        self._fault = ""
        self.reset()
        if settings.mavlink:
            link = MavlinkLink(settings.mavlink, settings.system)
            self._send = link.send
            every(self, 1.0, lambda: self._beat(link))
        elif telemetry.autopilot == "mavros" and message_class(_STATUS_TEXT):
            prefix = telemetry.prefix.rstrip("/") or prefix_of("mavros")
            self._output, self._send = (
                Output(self, topics.Topic(f"{prefix}/statustext/send", _STATUS_TEXT)),
                self._to_mavros,
            )
        else:
            raise SettingsError(
                "alerts cannot reach the pilot: give mavlink:=ADDRESS, or use MAVROS with mavros_msgs installed"
            )
        subscribe(self, topics.ALERTS, self.receive)
        every(self, 0.25, self._tell)

    def reset(self) -> None:
        self._texts, self._blind = PilotTexts(self.settings.pilot.interval), ""
        self._alerts, self._warnings = list[Alert](), list[EarlyWarning]()

    def lack(self) -> tuple[str, bool]:
        return self._fault, True

    def _beat(self, link: MavlinkLink) -> None:
        link.beat()
        if self._fault and not link.fault:  # the pilot may have heard nothing so far
            self._texts = PilotTexts(self.settings.pilot.interval)
        self._fault = link.fault

    def process(self, message: Any) -> None:
        self._alerts, self._warnings, self._blind = alerts_of(message), warnings_of(message), message.blind

    def _tell(self) -> None:
        if not self.is_active:
            self.reset()
            return
        if self.is_starved:
            self._blind, self._warnings = "no pictures are being analysed", []
            self._alerts = [replace(one, state=max(one.state, AlertState.UNSEEN)) for one in self._alerts]
        if text := self._texts.next(self._alerts, time.monotonic_ns(), blind=self._blind, warnings=self._warnings):
            self._send(*text)

    def _to_mavros(self, severity: int, text: str) -> None:
        header = header_fields(self.get_clock().now().nanoseconds)
        self._output.send({"header": header, "severity": severity, "text": text})


class StationNode(StageNode):
    """The far end of the radio link."""

    warns_of_silence = True

    def __init__(self) -> None:
        super().__init__("station", [])
        self._known: dict[tuple[int, int], int] = {}
        self._foretold: set[tuple[int, int]] = set()
        self._blind, self._said, self._totals = "", "", ["", "", ""]
        subscribe(self, topics.ALERTS, self.receive)
        subscribe(self, topics.TRACKS, self._note_totals)
        subscribe(self, topics.GRID, self._note_grid)
        subscribe(self, topics.ZONES, self._note_zones)
        every(self, 5.0, self._say_totals)

    def silence(self) -> str:
        return "nothing arrives from the aircraft, so the crowd's state is unknown"

    def process(self, message: Any) -> None:
        if message.blind and message.blind != self._blind:
            self.get_logger().warning(f"no density is being measured: {message.blind}")
        alerts, self._blind = alerts_of(message), message.blind
        for alert in alerts:
            if self._known.get((alert.id, alert.raised)) != alert.changed:
                where = " at {:.6f}, {:.6f}".format(*alert.fix) if alert.fix else ""
                was = f", was {alert.peak_level.name}" * (
                    alert.state is AlertState.CLEARED or alert.level < alert.peak_level
                )
                self.get_logger().warning(f"{text_of(alert)}{where}{was}")
        self._known = {(alert.id, alert.raised): alert.changed for alert in alerts}
        for warning in warnings_of(message):
            if (warning.id, warning.level) not in self._foretold:
                self._foretold.add((warning.id, warning.level))
                self.get_logger().warning(text_of(warning))

    def _note_totals(self, message: Any) -> None:
        self._totals[0] = f"{message.unique_count:.0f} different people so far, {len(message.tracks)} tracked now"

    def _note_grid(self, message: Any) -> None:
        self._totals[1] = f"{np.isfinite(message.density).sum() * message.cell_size**2:.0f} m2 mapped"

    def _note_zones(self, message: Any) -> None:
        zones = [
            f"{one.name} {one.count:.0f} in {one.share_in_view:.0%} of it" for one in message.zones if one.share_in_view
        ]
        self._totals[2] = ", ".join(
            [*zones, *(f"{one.name} {one.rightward} right, {one.leftward} left" for one in message.lines)]
        )

    def _say_totals(self) -> None:
        if (text := "; ".join(filter(None, self._totals))) != self._said:
            self.get_logger().info(text)
            self._said = text
