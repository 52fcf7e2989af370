"""The result files that have rows. Those but the first two are made only if there is something to put in them."""

import math
from pathlib import Path

import numpy as np

from crowd_perception.io.rows import RowFile, as_text, number
from crowd_perception.result import FrameResult
from crowd_perception.tracking.result import HEAD_BOX

HEADERS = {
    "frames.csv": "frame,stamp,count,inflow,outflow,unique_count,camera_motion,doubts,"
    "latitude,longitude,height,peak_density",
    "tracks.txt": "",
    "ground_tracks.csv": "frame,id,east,north,velocity_east,velocity_north,latitude,longitude",
    "zones.csv": "frame,stamp,zone,count,density,share_in_view",
    "lines.csv": "frame,stamp,line,rightward,leftward",
    "groups.csv": "frame,stamp,id,persons,direction,bearing,x,y,east,north,velocity_east,velocity_north",
    "group_events.csv": "frame,stamp,change,group,other",
    "forecast.csv": "frame,stamp,horizon,count,peak_density,east,north",
}


class TableWriter:
    def __init__(self, folder: Path) -> None:
        self._files = {name.partition(".")[0]: RowFile(folder / name, header) for name, header in HEADERS.items()}
        self._stamps: dict[str, int] = {}
        for always in ("frames", "tracks"):
            self._files[always].add_text("")

    def add(self, result: FrameResult, seconds: str) -> None:
        """The frame's own row comes last, so that all else is there for every frame that has one."""
        when = result.frame.number, seconds
        self._add_tracks(result)
        if self._is_new("safety", result.safety.stamp):
            zones, lines = result.safety.zones, result.safety.lines
            self._files["zones"].add(
                [*when, as_text(one.name), *map(number, (one.count, one.density, one.share_in_view))] for one in zones
            )
            self._files["lines"].add([*when, as_text(one.name), one.rightward, one.leftward] for one in lines)
        if self._is_new("flow", result.flow.stamp):
            self._add_flow(result, when)
        if self._is_new("forecast", result.forecast.stamp):
            self._add_forecast(result, when)
        density, association, densest = result.density, result.association, result.safety.densest
        row = (
            *when,
            *map(number, (density.count, association.inflow, association.outflow, result.tracks.unique_count)),
            association.motion.quality.name.lower(),
            " ".join(density.doubts.names),
            *map(number, density.location.aircraft or [math.nan] * 3, (7, 7, 2)),
            number(densest[0]) if densest else "",
        )
        self._files["frames"].add([row])

    def close(self) -> None:
        for file in self._files.values():
            file.close()

    def _is_new(self, name: str, stamp: int) -> bool:
        before, self._stamps[name] = self._stamps.get(name), stamp
        return stamp != before

    def _add_tracks(self, result: FrameResult) -> None:
        tracks, frame = result.tracks, result.frame.number
        rows = np.column_stack([tracks.ids, tracks.positions - HEAD_BOX / 2, tracks.confidences])
        row = f"{frame},%d,%.1f,%.1f,{HEAD_BOX},{HEAD_BOX},%.2f,-1,-1,-1\n"
        self._files["tracks"].add_text(row * len(rows) % tuple(rows.ravel().tolist()))
        if tracks.ground and len(tracks):
            rows, row = (
                np.column_stack([tracks.ids, tracks.ground.rows()]),
                f"{frame},%d,%.2f,%.2f,%.2f,%.2f,%.7f,%.7f\n",
            )
            self._files["ground_tracks"].add_text((row * len(rows) % tuple(rows.ravel().tolist())).replace("nan", ""))

    def _add_flow(self, result: FrameResult, when: tuple[int, str]) -> None:
        flow = result.flow
        self._files["groups"].add(
            [*when, one.id, number(one.persons), one.direction.label(compass=flow.compass), *map(number, figures)]
            for one in flow.groups
            for figures in [(one.bearing, *one.pixel, *one.place, *one.velocity)]
        )
        self._files["group_events"].add(
            [*when, one.change.name.lower(), one.group, one.other or ""] for one in flow.events
        )

    def _add_forecast(self, result: FrameResult, when: tuple[int, str]) -> None:
        forecast, rows = result.forecast, []
        for horizon, persons, squares in zip(forecast.horizons, forecast.persons, forecast.in_squares, strict=True):
            cell = np.array(np.unravel_index(squares.argmax(), squares.shape))[::-1]
            peak = (math.nan,) * 3 if forecast.epoch is None else (squares.max(), *forecast.raster.places_of(cell))
            rows.append([*when, f"{horizon:g}", *map(number, (np.nansum(persons), *peak))])
        self._files["forecast"].add(rows)
