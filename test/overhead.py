"""Views from above of people at known places, without any picture or network."""

import json
from dataclasses import replace

import numpy as np

from crowd_perception import Settings
from crowd_perception.density.result import Density, DensityMap, Descriptors, Doubt, Heads
from crowd_perception.frame import SECOND
from crowd_perception.geometry.homography import inside
from crowd_perception.geometry.lens import Lens
from crowd_perception.geometry.motion import STILL
from crowd_perception.geometry.pose import CameraPose, Location
from crowd_perception.simulation.camera import Camera
from crowd_perception.tracking.result import GroundTracks, Tracks

ORIGIN = 48.0, 11.0
NO_HEADS = Heads(np.zeros((0, 2)), np.zeros(0), np.zeros(0), np.zeros((0, 0)))
NO_DESCRIPTORS = Descriptors(np.zeros((0, 2)), np.zeros(0), np.zeros((0, 32)))


def camera_over(east=0.0, north=0.0, *, height=20.0, tilt=90.0, heading=0.0, size=(960, 540)):
    """The simulator's camera, looking at this point of the ground."""
    back, heading = height / np.tan(np.radians(tilt)), np.radians(heading)
    position = np.array([east - back * np.sin(heading), north - back * np.cos(heading), height])
    return Camera(position, heading, np.radians(tilt), size)


def pose_of(camera, **more):
    rotation = (np.linalg.inv(camera.intrinsics) @ camera.matrix)[:, :3].T
    return CameraPose(camera.position, rotation, Lens(camera.size, camera.intrinsics), 1.6, **{"origin": ORIGIN} | more)


def heads_of(camera, places):
    return camera.project(np.column_stack([places, np.full(len(places), 1.6)]))[0]


def seen(seconds, places, camera=None, *, persons=1.0, doubts=0, location=None):
    """The density stage's result for people at these (N, 2) places."""
    camera = camera or camera_over()
    heads, density = heads_of(camera, places), np.zeros([side // 4 for side in camera.size[::-1]], np.float32)
    np.add.at(density, tuple(((heads[inside(heads, camera.size)] + 0.5) // 4).astype(int).T[::-1]), persons)
    location = location or Location(pose_of(camera), "")
    return Density(
        round(seconds * SECOND),
        camera.size,
        DensityMap(density, 4),
        NO_HEADS,
        NO_DESCRIPTORS,
        STILL,
        Doubt(doubts),
        location,
    )


def lattice(density, side=6.0, centre=(0, 0)):
    """People at `density` a m² on a square."""
    steps = np.arange(-side / 2, side / 2, density**-0.5) + density**-0.5 / 2
    return np.dstack(np.meshgrid(steps, steps)).reshape(-1, 2) + centre


def feature(name, coordinates, **properties):
    """A polygon if its ends meet, else a line."""
    closed = coordinates[0] == coordinates[-1]
    geometry = {"type": "Polygon" if closed else "LineString", "coordinates": [coordinates] if closed else coordinates}
    return {"type": "Feature", "properties": {"name": name} | properties, "geometry": geometry}


def box(west, south, east, north):
    return [[west, south], [east, south], [east, north], [west, north], [west, south]]


def with_zones(folder, *features, units="metres", **groups):
    path = folder / "zones.geojson"
    path.write_text(json.dumps({"type": "FeatureCollection", "units": units, "features": features}))
    return Settings(safety={"zones": str(path)}, **groups)


def walking(seconds, starts, velocities, camera=None, *, on_map=True, pan=0.0, **pose):
    """The density and the tracks of people who walk in straight lines. Off the map, the picture pans by `pan` px/s."""
    camera, velocities = camera or camera_over(), np.broadcast_to(velocities, np.shape(starts))
    places, shift = starts + seconds * velocities, np.array([pan * seconds, 0])
    shown = inside(heads_of(camera, places) - shift, camera.size)
    places, velocities, count = places[shown], velocities[shown], shown.sum()
    heads = heads_of(camera, places) - shift
    frame = seen(seconds, places, camera, location=Location(pose_of(camera, **pose), "") if on_map else Location())
    frame = replace(
        frame,
        heads=Heads(heads, np.ones(count), np.full(count, 70.0), np.zeros((count, 0))),
        motion=replace(STILL, to_anchor=np.c_[np.eye(3, 2), [*shift, 1]]),
    )
    ground = GroundTracks(places, velocities, places) if on_map else None
    seeming = heads_of(camera, places + velocities) - heads - shift
    return frame, Tracks(frame.stamp, np.flatnonzero(shown) + 1, heads, seeming, np.ones(count), 0.0, ground)
