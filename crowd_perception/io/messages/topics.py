"""Our topics. Their names are relative, so that a namespace gives each aircraft its own."""

from typing import NamedTuple


class Topic(NamedTuple):
    name: str
    type: str
    latched: bool = False
    """Each message tells the whole state, and the last is kept for subscribers that come late or were cut off."""


IMAGE = Topic("image_raw", "sensor_msgs/msg/Image")
CAMERA_INFO = Topic("camera_info", "sensor_msgs/msg/CameraInfo")
DENSITY = Topic("crowd/density", "crowd_perception/msg/Density")
ASSOCIATION = Topic("crowd/association", "crowd_perception/msg/Association")
TRACKS = Topic("crowd/tracks", "crowd_perception/msg/Tracks")
TRUTH = Topic("crowd/truth", TRACKS.type)
FLOW = Topic("crowd/flow", "crowd_perception/msg/Flow")
FORECAST = Topic("crowd/forecast", "crowd_perception/msg/Forecast")
GRID = Topic("crowd/grid", "crowd_perception/msg/GroundGrid", latched=True)
ZONES = Topic("crowd/zones", "crowd_perception/msg/Zones", latched=True)
ALERTS = Topic("crowd/alerts", "crowd_perception/msg/Alerts", latched=True)
KEEP_OUT = Topic("crowd/keep_out", "nav_msgs/msg/OccupancyGrid", latched=True)
STAND_OFF = Topic("crowd/stand_off", "geometry_msgs/msg/PoseStamped")
RESET = Topic("crowd/resets", "std_msgs/msg/Empty")
MARKERS = Topic("crowd/markers", "visualization_msgs/msg/MarkerArray")
DENSITY_MAP = Topic("crowd/density_map", "nav_msgs/msg/OccupancyGrid", latched=True)
DETECTIONS = Topic("crowd/detections", "vision_msgs/msg/Detection2DArray")
OVERLAY = Topic("crowd/overlay", IMAGE.type)
SAFETY = ALERTS, ZONES, GRID, KEEP_OUT, STAND_OFF


def camera_info_beside(image_topic: str) -> str:
    """Where image_transport's drivers publish a camera's info."""
    parts = image_topic.split("/")
    transport = len(parts) > 1 and parts[-1] in ("compressed", "ffmpeg", "foxglove", "h264", "h265")
    return "/".join([*parts[: -1 - transport], CAMERA_INFO.name])
