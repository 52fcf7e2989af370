import socket
import threading
from contextlib import contextmanager, suppress

import pytest
from builders import write_video

from crowd_perception import analyze, open_footage
from crowd_perception.errors import InputError
from crowd_perception.io.stream import public_name


@contextmanager
def serving(*payloads):
    """A server on loopback that gives each connection the next payload, and hangs up."""
    server = socket.create_server(("127.0.0.1", 0))

    def serve():
        with server, suppress(OSError):
            for payload in payloads:
                with server.accept()[0] as connection:
                    if payload.startswith(b"HTTP"):
                        connection.recv(9999)
                    connection.sendall(payload)

    threading.Thread(target=serve, daemon=True).start()
    yield f"127.0.0.1:{server.getsockname()[1]}"


@pytest.fixture
def video(frames, tmp_path, monkeypatch):
    monkeypatch.setattr("crowd_perception.io.stream.PATIENCE", 5)
    return write_video(tmp_path / "live.ts", [frame.picture for frame in frames[:8]]).read_bytes()


def test_a_stream_is_reconnected_and_its_stamps_go_on(video, caplog):
    got = []
    with serving(video, video) as address, pytest.raises(InputError, match="lost after frame 16"):
        got.extend(open_footage(f"TCP://{address}"))
    stamps = [frame.stamp for frame in got]
    assert (len(stamps), stamps) == (16, sorted(set(stamps)))
    assert "reconnecting" in caplog.text


def test_a_password_reaches_neither_the_log_nor_the_results(video, tmp_path, caplog):
    with serving(b"HTTP/1.0 200 OK\r\n\r\n" + video) as address, pytest.raises(InputError) as caught:
        analyze(f"http://pilot:hunter2@{address}/hunter2?key=hunter2", tmp_path / "out")
    stored = "".join(path.read_text() for path in (tmp_path / "out").iterdir())
    assert address in stored
    assert "6,1.000000," in stored
    assert "hunter2" not in stored + caplog.text + str(caught.value) + str(caught.value.__context__)


@pytest.mark.parametrize(
    "rest", ["me:se/cret@host/a", "me:s@cret@host", "host/user=a&password=cret", "host?k=a@cret", "host;cret"]
)
def test_only_a_host_is_named(rest):
    assert "cret" not in public_name(f"rtsp://{rest}")


def test_other_protocols_are_refused():
    with pytest.raises(InputError, match="starts with one of"):
        open_footage("gopher://127.0.0.1/x")
