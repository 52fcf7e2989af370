"""STATUSTEXT to one MAVLink address."""

import re

from crowd_perception.errors import SettingsError

_ADDRESS = re.compile(r"(udpout|udpin):[\w.-]+:\d{1,5}|/dev/[\w/.:-]+(,\d+)?")  # pymavlink also takes programs to run
_ONBOARD_COMPUTER = 191


class MavlinkLink:
    def __init__(self, address: str, system: int) -> None:
        """A ground station shows a text only if it comes from the `system` number of its aircraft."""
        if not _ADDRESS.fullmatch(address):
            raise SettingsError(
                f"pilot.mavlink: {address!r} is not udpout:HOST:PORT, udpin:HOST:PORT or /dev/PORT,BAUD"
            )
        try:
            from pymavlink import mavutil

            self._link = mavutil.mavlink_connection(address, source_system=system, source_component=_ONBOARD_COMPUTER)
        except ModuleNotFoundError as error:
            raise SettingsError(
                f"pilot.mavlink needs {error.name}; in the checkout, run: pip install '.[mavlink]'"
            ) from error
        except (OSError, OverflowError) as error:
            raise SettingsError(f"pilot.mavlink: cannot open {address} ({error})") from error
        self._names = mavutil.mavlink

    def beat(self) -> None:
        """Call it each second, so that routers know of us, and we of those who call in."""
        for _ in range(100):
            if self._link.recv_msg() is None:
                break
        names = self._names
        self._link.mav.heartbeat_send(
            names.MAV_TYPE_ONBOARD_CONTROLLER, names.MAV_AUTOPILOT_INVALID, 0, 0, names.MAV_STATE_ACTIVE
        )

    def send(self, severity: int, text: str) -> None:
        self._link.mav.statustext_send(severity, text.encode("ascii"))
