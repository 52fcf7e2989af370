"""A node's rate, latency, drops and failures."""

import time
from collections import deque

from crowd_perception.frame import SECOND

_WINDOW = 5.0  # s


class Health:
    def __init__(self) -> None:
        self.frames = self.failures = self.dropped = 0
        self._recent: deque[tuple[float, int]] = deque(maxlen=1000)
        self._number: int | None = None

    def hear(self, number: int | None) -> None:
        """`number` is the publisher's own count of its messages, where the middleware tells it."""
        if number is not None and self._number is not None:
            self.dropped += max(number - self._number - 1, 0)
        self._number = number

    def finish(self, age: int) -> None:
        self.frames += 1
        self._recent.append((time.monotonic(), age))

    def figures(self) -> dict[str, str]:
        now = time.monotonic()
        recent = [(when, age) for when, age in self._recent.copy() if now - when < _WINDOW]
        rate = (len(recent) - 1) / (now - recent[0][0]) if len(recent) > 1 else 0
        latency = f"{1000 * sum(age for _, age in recent) / len(recent) / SECOND:.0f}" if recent else "unknown"
        counts = {name: str(getattr(self, name)) for name in ("frames", "failures")}
        counts |= {} if self._number is None else {"dropped": str(self.dropped)}
        return counts | {"rate (1/s)": f"{rate:.1f}", "latency (ms)": latency}
