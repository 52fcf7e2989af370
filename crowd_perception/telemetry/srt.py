"""The subtitle files in which DJI aircraft record their telemetry."""

import math
import re
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from crowd_perception.arrays import Floats, Ints
from crowd_perception.errors import InputError
from crowd_perception.frame import SECOND
from crowd_perception.io.tables import read_lines
from crowd_perception.settings import Settings
from crowd_perception.telemetry.locator import Locator

_NUMBER = r"\s*([-+]?\d{1,9}(?:\.\d+)?)"
_TIMES = re.compile(r"^\s*(\d{1,3}):(\d\d):(\d\d)[,.](\d{1,3})\s*-->", re.MULTILINE)
_RAMP = 5 * SECOND
_SENSOR_WIDTH = 35.0  # mm across the 35 mm equivalent: 34.6 for a 4:3 sensor, 36 for 3:2
_SEA_LEVEL = "the subtitles give only altitude above sea level; set camera.ground_altitude"
_COARSE = "The subtitles give places in steps of 11 m, so zones and alerts may lie 6 m off, on top of GPS's error."
_NO_HEIGHT = "the subtitles give no height; set camera.height"


def find_srt(video: Path) -> Path | None:
    found = [path for path in video.parent.iterdir() if path.name.lower() == f"{video.stem}.srt".lower()]
    return max(found, key=lambda path: path.stem == video.stem, default=None)


def read_srt(path: Path, settings: Settings) -> Locator:
    """Stamps count from the start of the video. Each value is taken only if it is whole, as files get cut short."""
    text = "\n".join(read_lines(path))
    _, *parts = _TIMES.split(text)
    if not parts:
        raise InputError(
            f"{path}: "
            + ("its entries have no subtitle times, or it is not UTF-8 text" if len(text) > 20 else "holds no entries")
        )
    locator, camera = Locator(settings, "srt", kept=math.inf), settings.camera
    cues = [(parts[index : index + 4], parts[index + 4]) for index in range(0, len(parts), 5)]
    positions = [_position(cue) for _, cue in cues]
    if any(positions) and _in_radians([one for one in positions if one]):
        positions = [one and (math.degrees(one[0]), math.degrees(one[1])) for one in positions]
    stamps = [round((3600 * int(h) + 60 * int(m) + float(f"{s}.{part}")) * SECOND) for (h, m, s, part), _ in cues]
    _add_fixes(locator, [(stamp, one) for stamp, one in zip(stamps, positions, strict=True) if one])
    for stamp, (_, cue) in zip(stamps, cues, strict=True):
        if height := _numbers(rf"(?:rel_alt\s*:|BAROMETER\s*[:(]|\bHb\s*:|\bH ){_NUMBER}[^\d.]", cue):
            locator.height.add(stamp, height)
        elif altitude := _numbers(rf"\[altitude\s*:{_NUMBER}\s*\]", cue):
            locator.lacks = _SEA_LEVEL
            if camera.ground_altitude:
                locator.height.add(stamp, [altitude[0] - camera.ground_altitude - camera.takeoff_height])
        if angles := _gimbal_angles(cue):
            locator.gimbal.add(stamp, Rotation.from_euler("ZYX", angles, degrees=True).as_quat())
        if (focal := _numbers(rf"focal_len\s*:{_NUMBER}\s*\]", cue)) and focal[0] > 0:
            millimetres = focal[0] if re.search(r"focal_len\s*:\s*\d+\.", cue) else focal[0] / 10
            locator.field_of_view.add(stamp, [2 * math.degrees(math.atan(_SENSOR_WIDTH / 2 / millimetres))])
        if zoom := _numbers(rf"(?:dzoom_ratio\s*:|DZOOM){_NUMBER}[^\d.]", cue):
            locator.zoom.add(stamp, [max(zoom[0] / 10_000 if zoom[0] > 100 else zoom[0], 1)])
    locator.gimbal_from_north, locator.lacks = True, locator.lacks or _NO_HEIGHT
    if not locator.fix and not locator.height:
        raise InputError(f"{path}: holds no position and no height")
    return locator


def _add_fixes(locator: Locator, fixes: list[tuple[int, tuple[float, float]]]) -> None:
    times, places = np.array([stamp for stamp, _ in fixes]), np.reshape([place for _, place in fixes], (-1, 2))
    if fixes and (places.round(4) == places).all():
        locator.caveat = _COARSE
        if (np.diff(times) >= 0).all():
            places = np.column_stack([_unrounded(times, values) for values in places.T])
    for stamp, place in zip(times.tolist(), places.tolist(), strict=True):
        locator.fix.add(stamp, place)


def _unrounded(times: Ints, values: Floats) -> Floats:
    """Where a rounded value steps, the true one is half way. Far from any step, it is best taken as it is."""
    steps = np.flatnonzero(np.diff(values))
    edges, halves = (np.r_[one[0], (one[steps] + one[steps + 1]) / 2, one[-1]] for one in (times, values))
    long = np.diff(edges) > 2 * _RAMP
    held, knots = values[np.r_[0, steps + 1]][long], np.r_[edges, edges[:-1][long] + _RAMP, edges[1:][long] - _RAMP]
    order = np.argsort(knots, kind="stable")
    return np.asarray(np.interp(times, knots[order], np.r_[halves, held, held][order]))


def _numbers(pattern: str, cue: str) -> list[float] | None:
    found = re.search(pattern, cue)
    return [float(text) for text in found.groups()] if found else None


def _position(cue: str) -> tuple[float, float] | None:
    """Latitude and longitude. Only the Matrice 300, which ends the triple in M, writes them in that order."""
    pair = rf"GPS\s*\({_NUMBER},{_NUMBER},"
    found = _numbers(rf"latitude\s*:{_NUMBER}\s*\]\s*\[longt?itude\s*:{_NUMBER}\s*\]", cue)
    found = found or _numbers(rf"{pair}[-+.\d\s]*M\)", cue) or (_numbers(rf"{pair}[-+.\d\s]*\)", cue) or [])[::-1]
    return (found[0], found[1]) if any(found) and abs(found[0]) <= 90 and abs(found[1]) <= 180 else None


def _in_radians(positions: list[tuple[float, float]]) -> bool:
    """Some Air 2 write radians. As degrees, those would all be in the open sea of the Gulf of Guinea."""
    return bool((np.abs(positions) <= [math.pi / 2, math.pi]).all())


def _gimbal_angles(cue: str) -> list[float] | None:
    """Yaw from north, pitch and roll, in degrees."""
    if angles := _numbers(rf"G\.PRY\s*\({_NUMBER}[^,]*,{_NUMBER}[^,]*,{_NUMBER}[^,)]*\)", cue):
        return [angles[2], *angles[:2]]
    return _numbers(rf"gb_yaw\s*:{_NUMBER}\s*gb_pitch\s*:{_NUMBER}\s*gb_roll\s*:{_NUMBER}\s*\]", cue)
