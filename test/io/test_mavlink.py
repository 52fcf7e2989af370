import os
import tempfile
from pathlib import Path

import pytest

from crowd_perception.errors import SettingsError
from crowd_perception.io.mavlink import MavlinkLink

pytest.importorskip("pymavlink")
pytest.importorskip("serial")


def test_a_serial_port_may_come_late_and_go_and_come_again():
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        port = Path(folder, "radio")
        link = MavlinkLink(f"{port},57600", 1)
        for _ in range(2):
            assert str(port) in link.fault
            link.send(4, "lost")
            far, near = os.openpty()
            port.symlink_to(os.ttyname(near))
            link.beat()
            assert not link.fault
            link.send(4, "arrived")
            received = b""
            while b"arrived" not in received:
                received += os.read(far, 999)
            os.close(far)
            os.close(near)
            port.unlink()
            link.beat()


@pytest.mark.parametrize("address", ["udpin:127.0.0.1:99999", "ls"])
def test_an_address_that_can_never_work_is_refused(address):
    with pytest.raises(SettingsError, match=address):
        MavlinkLink(address, 1)
