"""The results of the density, association and tracker stages as messages, and back."""

from typing import Any

import numpy as np

from crowd_perception.association.result import Association, Matching
from crowd_perception.density.result import Density, DensityMap, Descriptors, Doubt, Heads
from crowd_perception.frame import stamp_of
from crowd_perception.geometry.lens import Lens
from crowd_perception.geometry.motion import CameraMotion, MotionQuality, Place
from crowd_perception.geometry.pose import CameraPose, Location
from crowd_perception.io.messages.types import Fields, header_fields, time_fields
from crowd_perception.tracking.result import GroundTracks, Tracks

_MATCHING_MAPS = "shared", "inflow", "reference_shared", "outflow"
_TRACK = "x", "y", "velocity_x", "velocity_y", "confidence"
_GROUND_TRACK = "east", "north", "velocity_east", "velocity_north", "latitude", "longitude"


def density_fields(density: Density, frame: str) -> Fields:
    descriptors = vars(density.descriptors) | {"size": density.descriptors.vectors.shape[1]}
    own = {
        "count": density.count,
        "map": _map_fields(density.map),
        "descriptors": descriptors,
        "doubts": density.doubts,
    }
    return _frame_fields(density, frame) | own


def density_of(message: Any) -> Density:
    sent = message.descriptors
    persons = np.asarray(sent.persons)
    descriptors = Descriptors(
        np.reshape(sent.positions, (len(persons), 2)), persons, np.reshape(sent.vectors, (len(persons), sent.size))
    )
    return Density(
        **_frame_of(message), map=_map_of(message.map), descriptors=descriptors, doubts=Doubt(message.doubts)
    )


def association_fields(association: Association, frame: str) -> Fields:
    matchings = [
        {"reference_stamp": time_fields(matching.reference_stamp), "votes": matching.votes}
        | {name: _map_fields(getattr(matching, name)) for name in _MATCHING_MAPS}
        for matching in filter(None, [association.matching])
    ]
    counts = {name: getattr(association, name) for name in ("inflow", "outflow", "entries")}
    return _frame_fields(association, frame) | counts | {"matching": matchings}


def association_of(message: Any) -> Association:
    matchings = (
        Matching(
            reference_stamp=stamp_of(sent.reference_stamp),
            votes=np.array(sent.votes, int).reshape(-1, 2),
            **{name: _map_of(getattr(sent, name)) for name in _MATCHING_MAPS},
        )
        for sent in message.matching
    )
    return Association(**_frame_of(message), matching=next(matchings, None), entries=message.entries)


def tracks_fields(tracks: Tracks, frame: str) -> Fields:
    rows = np.column_stack([tracks.positions, tracks.velocities, tracks.confidences]).tolist()
    return {
        "header": header_fields(tracks.stamp, frame),
        "unique_count": tracks.unique_count,
        "tracks": [
            dict(zip(_TRACK, row, strict=True), id=one) for one, row in zip(tracks.ids.tolist(), rows, strict=True)
        ],
        "ground": [
            dict(zip(_GROUND_TRACK, row, strict=True))
            for row in (tracks.ground.rows().tolist() if tracks.ground else ())
        ],
    }


def tracks_of(message: Any) -> Tracks:
    def table(items: Any, names: tuple[str, ...], dtype: type) -> Any:
        return np.array([[getattr(one, name) for name in names] for one in items], dtype).reshape(-1, len(names))

    rows, ground = (
        table(message.tracks, _TRACK, np.float32),
        table(getattr(message, "ground", ()), _GROUND_TRACK, float),
    )
    return Tracks(
        stamp=stamp_of(message.header.stamp),
        ids=table(message.tracks, ("id",), int)[:, 0],
        positions=rows[:, :2],
        velocities=rows[:, 2:4],
        confidences=rows[:, 4],
        unique_count=message.unique_count,
        ground=GroundTracks(*np.hsplit(ground, 3)) if len(ground) else None,
    )


def _frame_fields(result: Density | Association, frame: str) -> dict[str, Any]:
    places = [vars(place) | {"stamp": time_fields(place.stamp)} for place in result.motion.places]
    poses = [vars(pose) | vars(pose.lens) for pose in filter(None, [result.location.pose])]
    return {
        "header": header_fields(result.stamp, frame),
        "image_width": result.size[0],
        "image_height": result.size[1],
        "heads": vars(result.heads),
        "motion": vars(result.motion) | {"places": places},
        "location": vars(result.location) | {"pose": poses},
    }


def _frame_of(message: Any) -> dict[str, Any]:
    motion, link, size = (
        message.motion,
        message.motion.previous_anchor_to_anchor,
        (message.image_width, message.image_height),
    )
    return {
        "stamp": stamp_of(message.header.stamp),
        "size": size,
        "heads": _heads_of(message.heads),
        "motion": CameraMotion(
            MotionQuality(motion.quality),
            motion.anchor,
            np.reshape(motion.to_anchor, (3, 3)),
            np.reshape(link, (3, 3)) if len(link) else None,
            tuple(Place(one.number, stamp_of(one.stamp), np.reshape(one.to_picture, (3, 3))) for one in motion.places),
        ),
        "location": _location_of(message.location, size),
    }


def _heads_of(message: Any) -> Heads:
    count = len(message.persons)
    return Heads(
        positions=np.reshape(message.positions, (count, 2)),
        persons=np.asarray(message.persons),
        sizes=np.asarray(message.sizes) if len(message.sizes) else np.zeros(count, np.float32),
        looks=np.reshape(message.looks, (count, len(message.looks) // max(count, 1))),
    )


def _location_of(message: Any, size: tuple[int, int]) -> Location:
    poses = (
        CameraPose(
            position=np.array(sent.position),
            rotation=np.reshape(sent.rotation, (3, 3)),
            lens=Lens(size, np.reshape(sent.matrix, (3, 3)), np.array(sent.distortion), sent.fisheye),
            head_height=sent.head_height,
            origin=tuple(sent.origin) or None,
            epoch=sent.epoch,
            velocity=np.array(sent.velocity),
            offset=np.array(sent.offset),
        )
        for sent in message.pose
    )
    pose = next(poses, None)
    return Location(pose, "" if pose else message.reason or Location.reason, tuple(message.aircraft) or None)


def _map_fields(density: DensityMap) -> Fields:
    height, width = density.persons.shape
    return vars(density) | {"width": width, "height": height}


def _map_of(message: Any) -> DensityMap:
    return DensityMap(np.reshape(message.persons, (message.height, message.width)), message.cell_size)
