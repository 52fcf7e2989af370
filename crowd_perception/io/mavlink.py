"""STATUSTEXT to one MAVLink address."""

import re
from contextlib import suppress
from typing import Any

from crowd_perception.errors import SettingsError

_ADDRESS = re.compile(r"(udpout|udpin):[\w.-]+:\d{1,5}|/dev/[\w/.:-]+(,\d+)?")  # pymavlink also takes programs to run
_ONBOARD_COMPUTER = 191


class MavlinkLink:
    """A serial port may come late, and go and come again."""

    def __init__(self, address: str, system: int) -> None:
        """A ground station shows a text only if it comes from the `system` number of its aircraft."""
        if not _ADDRESS.fullmatch(address):
            raise SettingsError(
                f"pilot.mavlink: {address!r} is not udpout:HOST:PORT, udpin:HOST:PORT or /dev/PORT,BAUD"
            )
        self._address, self._system = address, system
        self._link: Any = None
        self.fault = ""
        """Why texts cannot be sent, as of the last beat."""
        try:
            self.beat()
        except ModuleNotFoundError as error:
            raise SettingsError(
                f"pilot.mavlink needs {error.name}; in the checkout, run: pip install '.[mavlink]'"
            ) from error
        if self.fault and not address.startswith("/dev/"):
            raise SettingsError(f"pilot.mavlink: {self.fault}")

    def beat(self) -> None:
        """Call it each second, so that routers know of us, and we of those who call in."""
        from pymavlink import mavutil

        names = mavutil.mavlink
        try:
            self._link = self._link or mavutil.mavlink_connection(
                self._address, source_system=self._system, source_component=_ONBOARD_COMPUTER
            )
            for _ in range(100):
                if self._link.recv_msg() is None:
                    break
            self._link.mav.heartbeat_send(
                names.MAV_TYPE_ONBOARD_CONTROLLER, names.MAV_AUTOPILOT_INVALID, 0, 0, names.MAV_STATE_ACTIVE
            )
            self.fault = ""
        except (OSError, OverflowError) as error:
            if self._link:
                with suppress(OSError):
                    self._link.close()
            self._link, self.fault = None, f"cannot open {self._address} ({error})"

    def send(self, severity: int, text: str) -> None:
        """The text is lost while there is a fault."""
        if self._link:
            self._link.mav.statustext_send(severity, text.encode("ascii"))
