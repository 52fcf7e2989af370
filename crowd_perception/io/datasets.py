"""Tell which layout a labelled data set has, and read it."""

from collections.abc import Callable
from pathlib import Path

from crowd_perception.errors import InputError
from crowd_perception.io import clip_layouts, still_layouts
from crowd_perception.io.labels import Clip
from crowd_perception.io.points import read_points

# By a file or folder that marks them. The first that fits is taken.
_LAYOUTS: dict[str, Callable[[Path, Path | None], list[Clip]]] = {
    "[Pp][Oo][Ii][Nn][Tt][Ss].[Cc][Ss][Vv]": lambda marker, _: read_points(marker),
    "frames": clip_layouts.read_moving_drone_crowd,
    "videos": clip_layouts.read_vscrowd,
    "ground[-_]truth": lambda marker, _: still_layouts.read_shanghaitech(marker),
    "annotations": lambda marker, _: still_layouts.read_visdrone(marker),
    "gt/gt.txt": lambda marker, _: [clip_layouts.read_motchallenge(marker)],
    "*/gt/gt.txt": lambda marker, _: [
        clip_layouts.read_motchallenge(labels) for labels in sorted(marker.parents[2].glob("*/gt/gt.txt"))
    ],
}
_WITH_SPLITS = "frames", "videos"


def read_dataset(path: Path) -> list[Clip]:
    """Read a data set's folder, a file of points, or a split file such as `test.txt`."""
    if not path.exists():
        raise InputError(f"{path}: no such data set")
    if path.suffix.lower() == ".csv":
        return read_points(path)
    folder, split = (path.parent, path) if path.is_file() else (path, None)
    for pattern in _WITH_SPLITS if split else _LAYOUTS:
        if marker := next(folder.glob(pattern), None):
            return _LAYOUTS[pattern](marker, split)
    if split:
        raise InputError(f"{path}: a split file belongs beside the frames or videos folder of its data set")
    raise InputError(
        f"{path}: no points.csv, and not a MovingDroneCrowd, VSCrowd, MOTChallenge, VisDrone or ShanghaiTech folder"
    )
