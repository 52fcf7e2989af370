"""The tree of coordinate frames that /tf describes."""

import numpy as np
from scipy.spatial.transform import Rotation

from crowd_perception.arrays import Floats
from crowd_perception.telemetry.series import NoPosition, Series

_MOST_FRAMES = 1000


class FrameTree:
    def __init__(self) -> None:
        self._links: dict[str, tuple[str, bool, Series, Series]] = {}  # by child: parent, static, position, rotation

    def add(self, parent: str, child: str, stamp: int | None, position: list[float], quaternion: list[float]) -> None:
        """A link with no stamp is static."""
        parent, child, static = parent.lstrip("/"), child.lstrip("/"), stamp is None
        if static or self._links.get(child, ())[:2] != (parent, static):
            if len(self._links) >= _MOST_FRAMES:
                return
            name = f"transform from {parent} to {child}"
            self._links[child] = (
                parent,
                static,
                Series(name, patience=0.5, moves=True),
                Series(name, patience=0.5, turns=True),
            )
        for series, value in zip(self._links[child][2:], (position, quaternion), strict=True):
            series.add(stamp or 0, value)

    def ancestry(self, frame: str) -> list[str]:
        """The frame, its parent, and so on to the root."""
        names = [frame.lstrip("/")]
        while names[-1] in self._links and self._links[names[-1]][0] not in names:
            names.append(self._links[names[-1]][0])
        return names

    def lags(self, frame: str, stamp: int) -> bool:
        links = (self._links[name] for name in self.ancestry(frame)[:-1])
        return any(not static and position.lags(stamp) for _, static, position, _ in links)

    def pose(self, frame: str, within: str, stamp: int) -> Floats:
        """The (4, 4) transform from `frame` to its ancestor `within`."""
        names, pose = self.ancestry(frame), np.eye(4)
        if within not in names:
            raise NoPosition(f"/tf does not lead from the camera's frame {frame!r} to {within!r}")
        for name in names[: names.index(within)]:
            (_, static, position, rotation), step = self._links[name], np.eye(4)
            moment = 0 if static else stamp
            step[:3, :3], step[:3, 3] = Rotation.from_quat(rotation.at(moment)).as_matrix(), position.at(moment)
            pose = step @ pose
        return pose
