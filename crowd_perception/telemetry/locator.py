"""Gather an aircraft's telemetry, and say where its camera was at a stamp."""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from crowd_perception.arrays import Floats
from crowd_perception.frame import SECOND
from crowd_perception.geometry.earth import Fix, to_map, to_wgs84
from crowd_perception.geometry.lens import Lens
from crowd_perception.geometry.pose import CameraPose, Location
from crowd_perception.settings import Settings
from crowd_perception.telemetry import axes
from crowd_perception.telemetry.frames import FrameTree
from crowd_perception.telemetry.series import NoPosition, Series

_LOWEST = 1.0  # m above the heads
_ORIGIN_SLACK, _MOST_SLIP = 2.0, 10.0  # m by which the map may slip on the earth before it is moved, and given up
_FIX_FOLLOWS = 3 * SECOND  # within which the fix may jump as the position did


class Locator:
    """Sources fill whichever series they have. Attitudes are x, y, z, w."""

    def __init__(self, settings: Settings, source: str, *, kept: float = 20) -> None:
        """`source` is mavros, px4, tf, srt, or none for a fixed camera."""
        self._camera, self.source, self.map_frame = settings.camera, source, settings.telemetry.map_frame
        self.position = Series("position", patience=0.5, moves=True, kept=kept)  # east, north, up
        self.attitude = Series("attitude", patience=0.5, turns=True, kept=kept)  # FLU to ENU
        self.fix = Series("GPS fix", patience=1.5, moves=source != "srt", kept=kept)
        self.height = Series("height", patience=1.5, kept=kept)  # above take-off
        self.gimbal = Series("gimbal attitude", patience=1.5, turns=True, kept=kept)  # FRD, as MAVLink gives it
        self.gimbal_from_north = False
        self.north_known = True
        self.frames = FrameTree()
        self.lens: Lens | None = None
        self.field_of_view = Series("focal length", patience=1.5, kept=kept)  # degrees across the long side
        self.zoom = Series("zoom", patience=1.5, kept=kept)  # digital, on top of the field of view
        self.lacks = self.caveat = ""
        """What the source itself knows to be missing, and to be rough."""
        self.jumps = np.zeros(3)
        """Of the autopilot's position, taken out of `position`."""
        self._last_jump = 0, 0.0  # stamp and length
        self._origin: Fix | None = None
        self._epoch, self._by_fix = 0, False

    @property
    def counters(self) -> dict[str, Any]:
        """What keeps the map where it is, through a restart."""
        return {"origin": self._origin, "epoch": self._epoch, "by_fix": self._by_fix, "jumps": self.jumps.tolist()}

    def resume(self, counters: Mapping[str, Any]) -> None:
        self._origin, self.jumps = counters["origin"] and tuple(counters["origin"]), np.array(counters["jumps"])
        self._epoch, self._by_fix = counters["epoch"], counters["by_fix"]

    def take_out(self, jump: Floats, stamp: int) -> None:
        self.jumps, self._last_jump = self.jumps + jump, (stamp, float(np.linalg.norm(jump)))

    def start_new_map(self) -> None:
        self._origin, self._epoch = None, self._epoch + 1

    def lags(self, stamp: int, frame: str) -> bool:
        """Whether telemetry for this stamp is still to come."""
        quick = self.attitude, self.gimbal, self.position or self.fix
        return self.frames.lags(frame, stamp) if self.source == "tf" else any(series.lags(stamp) for series in quick)

    def locate(self, stamp: int, size: tuple[int, int], frame: str = "") -> Location:
        """For a picture of this size, whose header names this optical frame."""
        aircraft = None
        if self.source != "none":
            fix, height = (math.nan, math.nan), math.nan
            with suppress(NoPosition):
                fix = self._fix(stamp)
            with suppress(NoPosition):
                height = self._height(stamp, frame)
            aircraft = *fix, height
        try:
            pose = self._pose(stamp, size, frame)
        except NoPosition as reason:
            return Location(None, str(reason), aircraft)
        return Location(pose, "", aircraft, heading_known=self.source != "srt" or bool(self.gimbal))

    def _pose(self, stamp: int, size: tuple[int, int], frame: str) -> CameraPose:
        camera = self._camera
        if self.source == "none" and not camera.height:
            raise NoPosition("there is no telemetry, and no camera.height for a fixed camera")
        position = np.array([*self._place(stamp, frame), self._height(stamp, frame)])
        rotation, lens = self._rotation(stamp, frame), self._lens(stamp, size)
        if position[2] < camera.head_height + _LOWEST:
            raise NoPosition(
                "the camera is not above the heads; if it took off from higher ground, set camera.takeoff_height"
            )
        origin = self._origin if self.north_known else None
        above_origin = self.position.at(stamp)[2] if self.position else position[2] - camera.takeoff_height
        offset = self.jumps + np.array([0, 0, above_origin - position[2]])
        pose = CameraPose(position, rotation, lens, camera.head_height, origin, self._epoch, offset=offset)
        if np.isnan(pose.to_ground(pose.sample_pixels(3, 3), 0)).all():
            raise NoPosition("the camera looks at or above the horizon")
        return pose

    def _fix(self, stamp: int) -> Fix:
        latitude, longitude = self.fix.at(stamp).tolist()
        return latitude, longitude

    def _place(self, stamp: int, frame: str) -> Floats:
        """East and north. It also ties the map to the earth."""
        camera = self._camera
        if self.source == "none" or (self.source == "srt" and not self.fix):
            self._origin = (camera.latitude, camera.longitude) if camera.latitude or camera.longitude else None
            return np.zeros(2)
        by_fix = self.source != "tf" and not self.position and bool(self.fix)
        if by_fix != self._by_fix and (self.position or self.fix):
            self._by_fix = by_fix
            self.start_new_map()
        if by_fix:
            self._origin = self._origin or self._fix(stamp)
            return np.asarray(to_map(self.fix.at(stamp)[None], self._origin)[0])
        place = (
            self.frames.pose(frame, self.map_frame, stamp)[:2, 3]
            if self.source == "tf"
            else self.position.at(stamp)[:2]
        )
        with suppress(NoPosition):
            fix = self._fix(stamp)
            slip = np.linalg.norm(to_map(np.array([fix]), self._origin) - place) if self._origin else 0
            jumped, length = self._last_jump
            if slip > _MOST_SLIP + length * (abs(stamp - jumped) < _FIX_FOLLOWS):
                self.start_new_map()
            if not self._origin or slip > _ORIGIN_SLACK:
                latitude, longitude = to_wgs84(-place[None], fix)[0].tolist()
                self._origin = latitude, longitude
        return place

    def _height(self, stamp: int, frame: str) -> float:
        if self.source == "tf":
            above_takeoff = self.frames.pose(frame, self.map_frame, stamp)[2, 3]
        elif self.height or self.position:
            above_takeoff = self.height.at(stamp)[0] if self.height else self.position.at(stamp)[2]
        elif self._camera.height:
            return self._camera.height
        else:
            raise NoPosition(self.lacks or "no height above take-off has arrived")
        return float(above_takeoff + self._camera.takeoff_height)

    def _rotation(self, stamp: int, frame: str) -> Floats:
        camera = self._camera
        if self.source == "tf":
            rotation = self.frames.pose(frame, self.map_frame, stamp)[:3, :3]
            if "optical" not in frame and max(abs(rotation[2, 0]), rotation[2, 1]) > 0.4:
                raise NoPosition(f"the images' frame {frame!r} is not an optical one, with z forward and y down")
            return rotation

        def body() -> Rotation:
            return axes.FACING_NORTH if self.source in ("none", "srt") else Rotation.from_quat(self.attitude.at(stamp))

        if self.gimbal and self.gimbal_from_north:
            looking = axes.from_ned(self.gimbal.at(stamp))
        elif self.gimbal:
            looking = (
                axes.levelled(body()) * axes.FRD_TO_FLU * Rotation.from_quat(self.gimbal.at(stamp)) * axes.FRD_TO_FLU
            )
        elif camera.tilt:
            looking = (axes.levelled(body()) if camera.stabilised else body()) * axes.mounted(camera.tilt, camera.pan)
        else:
            raise NoPosition("nothing says how far down the camera looks; set camera.tilt")
        return np.asarray((looking * axes.OPTICAL_TO_FLU).as_matrix())

    def _lens(self, stamp: int, size: tuple[int, int]) -> Lens:
        def of_view(degrees: float, share: float = 1) -> Lens:
            half = np.tan(np.radians(degrees) / 2) * share / (self.zoom.at(stamp)[0] if self.zoom else 1)
            return Lens.of_view(size, 2 * np.degrees(np.arctan(half)))

        if self._camera.field_of_view:
            return of_view(self._camera.field_of_view)
        if lens := self.lens:
            if abs(size[0] * lens.size[1] / (size[1] * lens.size[0]) - 1) > 0.02:
                raise NoPosition(f"the camera info is for pictures of another shape, {lens.size[0]} × {lens.size[1]}")
            return lens.resized(size)
        if self.field_of_view:
            return of_view(self.field_of_view.at(stamp)[0], size[0] / max(size))
        raise NoPosition("there is no calibrated camera info; set camera.field_of_view")
