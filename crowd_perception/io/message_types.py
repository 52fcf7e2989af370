"""Our ROS messages, for bags, without ROS."""

from pathlib import Path

from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

PACKAGE = "crowd_perception/msg/"
VERSION = 2
_DEFINITIONS = Path(__file__).with_name("definitions")
# Fields are only ever added, so an earlier version is today's without those that came after it.
_ADDED_IN = {2: {"Heads.sizes", "Heads.looks", "CameraMotion.places", "Density.doubts"}}


def message_types(version: int = VERSION) -> Typestore:
    """ROS 2's standard types, and ours as they were in this version."""
    later = {field for added, fields in _ADDED_IN.items() if added > version for field in fields}
    ours = {}
    for path in _DEFINITIONS.glob("*.msg"):
        constants, fields = get_types_from_msg(path.read_text("utf-8"), PACKAGE + path.stem)[PACKAGE + path.stem]
        ours[PACKAGE + path.stem] = constants, [field for field in fields if f"{path.stem}.{field[0]}" not in later]
    store = get_typestore(Stores.ROS2_JAZZY)
    store.register(ours)
    return store
