"""Stage results to messages, and back.

Only Python's own numbers and `array.array` may enter a message: rclpy aborts the process on NumPy's.
"""

from array import array
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from std_msgs.msg import Header

from crowd_perception import msg
from crowd_perception.arrays import Floats
from crowd_perception.association.result import Association, Matching
from crowd_perception.density.result import Density, DensityMap, Descriptors, Doubt, Heads
from crowd_perception.frame import SECOND
from crowd_perception.geometry.motion import CameraMotion, MotionQuality, Place
from crowd_perception.tracking.result import Tracks


def time_message(stamp: int) -> Time:
    return Time(sec=stamp // SECOND, nanosec=stamp % SECOND)


def stamp_of(time: Time) -> int:
    return int(time.sec * SECOND + time.nanosec)


def density_message(density: Density, header: Header) -> msg.Density:
    descriptors = density.descriptors
    return msg.Density(
        **_frame_fields(density, header),
        count=density.count,
        doubts=int(density.doubts),
        map=_map_message(density.map),
        descriptors=msg.Descriptors(
            positions=_packed(descriptors.positions),
            persons=_packed(descriptors.persons),
            size=descriptors.vectors.shape[1],
            vectors=_packed(descriptors.vectors),
        ),
    )


def density_of(message: msg.Density) -> Density:
    sent = message.descriptors
    persons = np.asarray(sent.persons)
    descriptors = Descriptors(
        np.reshape(sent.positions, (len(persons), 2)), persons, np.reshape(sent.vectors, (len(persons), sent.size))
    )
    return Density(
        **_frame_of(message), map=_map_of(message.map), descriptors=descriptors, doubts=Doubt(message.doubts)
    )


_MATCHING_MAPS = "shared", "inflow", "reference_shared", "outflow"


def association_message(association: Association, header: Header) -> msg.Association:
    matchings = [
        msg.Matching(
            reference_stamp=time_message(matching.reference_stamp),
            votes=_packed(matching.votes, "I"),
            **{name: _map_message(getattr(matching, name)) for name in _MATCHING_MAPS},
        )
        for matching in filter(None, [association.matching])
    ]
    return msg.Association(
        **_frame_fields(association, header),
        inflow=association.inflow,
        outflow=association.outflow,
        entries=association.entries,
        matching=matchings,
    )


def association_of(message: msg.Association) -> Association:
    matchings = (
        Matching(
            reference_stamp=stamp_of(sent.reference_stamp),
            votes=np.array(sent.votes, int).reshape(-1, 2),
            **{name: _map_of(getattr(sent, name)) for name in _MATCHING_MAPS},
        )
        for sent in message.matching
    )
    return Association(**_frame_of(message), matching=next(matchings, None), entries=message.entries)


def tracks_message(tracks: Tracks, header: Header) -> msg.Tracks:
    rows = np.column_stack([tracks.positions, tracks.velocities, tracks.confidences]).tolist()
    people = [
        msg.Track(id=person, x=x, y=y, velocity_x=vx, velocity_y=vy, confidence=confidence)
        for person, (x, y, vx, vy, confidence) in zip(tracks.ids.tolist(), rows, strict=True)
    ]
    return msg.Tracks(header=header, unique_count=tracks.unique_count, tracks=people)


def tracks_of(message: msg.Tracks) -> Tracks:
    values = [(one.x, one.y, one.velocity_x, one.velocity_y, one.confidence) for one in message.tracks]
    rows, ids = np.array(values, np.float32).reshape(-1, 5), np.array([one.id for one in message.tracks], int)
    return Tracks(stamp_of(message.header.stamp), ids, rows[:, :2], rows[:, 2:4], rows[:, 4], message.unique_count)


def _frame_fields(result: Density | Association, header: Header) -> dict[str, Any]:
    motion, link = result.motion, result.motion.previous_anchor_to_anchor
    return {
        "header": header,
        "image_width": result.size[0],
        "image_height": result.size[1],
        "heads": msg.Heads(**{name: _packed(values) for name, values in vars(result.heads).items()}),
        "motion": msg.CameraMotion(
            quality=int(motion.quality),
            anchor=motion.anchor,
            to_anchor=motion.to_anchor.ravel().tolist(),
            previous_anchor_to_anchor=[] if link is None else link.ravel().tolist(),
            places=[
                msg.Place(
                    number=place.number, stamp=time_message(place.stamp), to_picture=place.to_picture.ravel().tolist()
                )
                for place in motion.places
            ],
        ),
    }


def _frame_of(message: msg.Density | msg.Association) -> dict[str, Any]:
    motion, link = message.motion, message.motion.previous_anchor_to_anchor
    return {
        "stamp": stamp_of(message.header.stamp),
        "size": (message.image_width, message.image_height),
        "heads": _heads_of(message.heads),
        "motion": CameraMotion(
            MotionQuality(motion.quality),
            motion.anchor,
            np.reshape(motion.to_anchor, (3, 3)),
            np.reshape(link, (3, 3)) if link else None,
            tuple(Place(one.number, stamp_of(one.stamp), np.reshape(one.to_picture, (3, 3))) for one in motion.places),
        ),
    }


def _heads_of(message: msg.Heads) -> Heads:
    count = len(message.persons)
    return Heads(
        positions=np.reshape(message.positions, (count, 2)),
        persons=np.asarray(message.persons),
        sizes=np.asarray(message.sizes) if message.sizes else np.zeros(count, np.float32),
        looks=np.reshape(message.looks, (count, len(message.looks) // max(count, 1))),
    )


def _map_message(density: DensityMap) -> msg.DensityMap:
    height, width = density.persons.shape
    return msg.DensityMap(width=width, height=height, cell_size=density.cell_size, persons=_packed(density.persons))


def _map_of(message: msg.DensityMap) -> DensityMap:
    return DensityMap(np.reshape(message.persons, (message.height, message.width)), message.cell_size)


def _packed(values: Floats, code: str = "f") -> "array[Any]":
    return array(code, np.asarray(values, code).tobytes())
