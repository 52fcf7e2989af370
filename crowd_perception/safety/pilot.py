"""Alerts as the short texts that a pilot's ground station shows."""

import unicodedata
from collections.abc import Sequence

from crowd_perception.frame import SECOND
from crowd_perception.safety.result import Alert, AlertState, EarlyWarning, Level

LONGEST_TEXT = 49
_SEVERITIES = {Level.CAUTION: 4, Level.WARNING: 2, Level.CRITICAL: 1}  # MAVLink's WARNING, CRITICAL and ALERT
_NOTICE = 5
_BLIND_AFTER, _BLIND_REMINDER = 10 * SECOND, 120 * SECOND
_REMINDER = 30 * SECOND  # MAVLink may lose a text, so one that still holds is said again


def text_of(alert: Alert | EarlyWarning) -> str:
    where = unicodedata.normalize("NFKD", alert.zone).encode("ascii", "ignore").decode().strip()
    where = where or ("{}E {}N".format(*map(round, alert.place)) if alert.place else "")
    if isinstance(alert, EarlyWarning):
        soon = f"{alert.level.name} in {max(alert.seconds, 1):.0f}s {alert.density:.1f}/m2"
        return f"Crowd forecast {soon} {where}"[:LONGEST_TEXT].strip()
    if alert.state is AlertState.CLEARED:
        return f"Crowd {alert.id} cleared: {where}"[:LONGEST_TEXT].strip()
    unseen = " unseen" * (alert.state is AlertState.UNSEEN)
    return f"Crowd {alert.id} {alert.level.name} {alert.density:.1f}/m2{unseen} {where}"[:LONGEST_TEXT].strip()


class PilotTexts:
    """One text in each `interval` seconds at most: news before reminders, and the gravest first."""

    def __init__(self, interval: float) -> None:
        self._interval = interval * SECOND
        self._told: dict[tuple[int, int], tuple[int, int]] = {}  # by alert: the level told, 0 if cleared, and when
        self._foretold: dict[int, int] = {}  # by early warning, the level told
        self._sent: int | None = None
        self._blind_due: int | None = None

    def next(
        self, alerts: Sequence[Alert], now: int, *, blind: str = "", warnings: Sequence[EarlyWarning] = ()
    ) -> tuple[int, str] | None:
        """MAVLink's severity and the text to send at this stamp of a steady clock, if any.

        `blind` is why no density is being measured. The pilot must not take silence for safety then.
        """
        self._blind_due = (self._blind_due or now + _BLIND_AFTER) if blind else None
        if self._sent is not None and now - self._sent < self._interval:
            return None
        listed = {(alert.id, alert.raised): alert for alert in alerts}
        self._told = {key: told for key, told in self._told.items() if key in listed}
        waiting = []
        for key, alert in listed.items():
            level, when = self._told.get(key, (None, 0))
            if alert.state is AlertState.CLEARED:
                waiting += [((1, 0, 0), key)] * bool(level)
            elif level is None or alert.level > level:
                waiting.append(((2, int(alert.level), -alert.raised), key))
            elif now - when >= _REMINDER and (alert.state is AlertState.ACTIVE or alert.level is Level.CRITICAL):
                waiting.append(((0, 0, -when), key))
        gravest = max((one.level for one in alerts if one.state is AlertState.ACTIVE), default=0)
        coming = [one for one in warnings if one.level > max(gravest, self._foretold.get(one.id, 0))]
        if coming and not any(rank[0] == 2 for rank, _ in waiting):
            warning = max(coming, key=lambda one: one.level)
            self._foretold[warning.id], self._sent = warning.level, now
            return _SEVERITIES[Level.CAUTION], text_of(warning)
        if self._blind_due and now >= self._blind_due and not any(rank[0] for rank, _ in waiting):
            self._blind_due, self._sent = now + _BLIND_REMINDER, now
            return _NOTICE, f"Crowd blind: {blind}".encode("ascii", "ignore").decode()[:LONGEST_TEXT]
        if not waiting:
            return None
        alert = listed[key := max(waiting)[1]]
        cleared = alert.state is AlertState.CLEARED
        self._told[key], self._sent = (0 if cleared else alert.level, now), now
        return _NOTICE if cleared else _SEVERITIES[alert.level], text_of(alert)
