"""DVTrack, extended with a memory, so that a missed person keeps their identity and is counted once."""

import numpy as np

from crowd_perception.arrays import Floats, Ints, Mask
from crowd_perception.association.result import Association, Matching
from crowd_perception.frame import SECOND
from crowd_perception.geometry.homography import inside, transform
from crowd_perception.geometry.motion import MotionQuality
from crowd_perception.settings import Settings
from crowd_perception.timeline import Timeline
from crowd_perception.tracking.assignment import pair_by_distance, pair_by_votes
from crowd_perception.tracking.result import Tracks

# Positions and velocities are in the pixels of the latest frame.
_TRACK = np.dtype(
    [
        ("id", int),  # 0 until the track is first reported
        ("position", float, 2),  # where it was last seen
        ("seen", int),  # stamp
        ("velocity", float, 2),
        ("matched_position", float, 2),  # the same two for matched frames only, which are far enough
        ("matched", int),  # apart to give a velocity
        ("reference_head", int),  # its head in the last matched frame, or -1
        ("sightings", int),  # matched frames in which it was seen
        ("chances", int),  # matched frames in which it could have been
        ("persons", float),  # summed over the sightings
    ]
)
_VELOCITY_GAIN = 0.5
_RADIUS_GROWTH = 0.5  # of the search radius, for each second unseen
_WALK_DOUBT = 0.25  # of the distance that the track is predicted to have walked


class TrackerStage:
    def __init__(self, settings: Settings | None = None) -> None:
        self._settings = (settings or Settings()).tracker
        self._last_id = 0
        self._timeline = Timeline(self.reset)
        self.reset()

    def reset(self) -> None:
        """Start a new count. Identities go on from where they were."""
        self._timeline.clear()
        self._tracks = np.zeros(0, _TRACK)
        self._previous: Association | None = None
        self._reference: Association | None = None
        self._retired = self._unique_count = 0.0

    def process(self, frame: Association) -> Tracks:
        self._timeline.advance(frame.stamp)
        if frame.motion.quality is MotionQuality.UNKNOWN:
            return self._report(np.zeros(len(self._tracks), bool), frame)

        self._remove_camera_motion(frame)
        rows, heads = self._by_votes(frame.matching)
        rows, heads = self._add_by_position(frame, rows, heads)
        self._tracks["position"][rows], self._tracks["seen"][rows] = frame.heads.positions[heads], frame.stamp
        if frame.matching:
            self._record_sightings(frame, rows, heads)
            self._start_tracks(frame, np.setdiff1d(np.arange(len(frame.heads)), heads))
            self._retire(frame.stamp - self._tracks["seen"] > self._settings.memory * SECOND)
            self._unique_count = max(self._unique_count, self._retired + self._persons().sum())
            self._reference = frame
        self._previous = frame
        return self._report(self._tracks["seen"] == frame.stamp, frame)

    def _remove_camera_motion(self, frame: Association) -> None:
        motion = frame.motion.from_earlier(self._previous.motion) if self._previous else None
        if motion is None:
            self._retire(np.ones(len(self._tracks), bool))
            return
        tracks = self._tracks
        ahead = transform(motion, tracks["position"] + tracks["velocity"])
        tracks["position"] = transform(motion, tracks["position"])
        tracks["matched_position"] = transform(motion, tracks["matched_position"])
        tracks["velocity"] = ahead - tracks["position"]

    def _by_votes(self, matching: Matching | None) -> tuple[Ints, Ints]:
        """Tracks and their heads. Votes about a reference frame that never arrived here are of no use."""
        if not matching or not self._reference or matching.reference_stamp != self._reference.stamp:
            return np.empty(0, int), np.empty(0, int)
        reference_heads, heads = pair_by_votes(matching.votes)
        in_reference = np.flatnonzero(self._tracks["reference_head"] >= 0)
        row_of = np.full(len(self._reference.heads), -1)
        row_of[self._tracks["reference_head"][in_reference]] = in_reference
        rows = row_of[reference_heads]
        return rows[rows >= 0], heads[rows >= 0]

    def _add_by_position(self, frame: Association, rows: Ints, heads: Ints) -> tuple[Ints, Ints]:
        """Give the heads that no vote claimed to the tracks that are expected near them."""
        free_rows = np.setdiff1d(np.arange(len(self._tracks)), rows)
        free_heads = np.setdiff1d(np.arange(len(frame.heads)), heads)
        tracks = self._tracks[free_rows]
        unseen = (frame.stamp - tracks["seen"]) / SECOND
        radii = self._settings.search_radius * max(frame.size) * (1 + _RADIUS_GROWTH * unseen)
        radii += _WALK_DOUBT * np.linalg.norm(tracks["velocity"], axis=1) * unseen
        priority = np.minimum(tracks["sightings"], 3) / (1 + unseen)
        predicted = self._predicted(frame.stamp)[free_rows]
        found_rows, found_heads = pair_by_distance(predicted, radii, frame.heads.positions[free_heads], priority)
        return np.r_[rows, free_rows[found_rows]], np.r_[heads, free_heads[found_heads]]

    def _predicted(self, stamp: int) -> Floats:
        tracks = self._tracks
        return np.asarray(tracks["position"] + tracks["velocity"] * ((stamp - tracks["seen"]) / SECOND)[:, None])

    def _record_sightings(self, frame: Association, rows: Ints, heads: Ints) -> None:
        tracks = self._tracks
        elapsed = np.maximum((frame.stamp - tracks["matched"][rows]) / SECOND, 0.1)[:, None]
        measured = (tracks["position"][rows] - tracks["matched_position"][rows]) / elapsed
        tracks["velocity"][rows] += _VELOCITY_GAIN * (measured - tracks["velocity"][rows])
        tracks["matched_position"][rows], tracks["matched"][rows] = tracks["position"][rows], frame.stamp
        tracks["reference_head"] = -1
        tracks["reference_head"][rows] = heads
        tracks["sightings"][rows] += 1
        tracks["persons"][rows] += frame.heads.persons[heads]
        tracks["chances"] += inside(self._predicted(frame.stamp), frame.size)

    def _start_tracks(self, frame: Association, heads: Ints) -> None:
        new = np.zeros(len(heads), _TRACK)
        new["position"] = new["matched_position"] = frame.heads.positions[heads]
        new["seen"] = new["matched"] = frame.stamp
        new["reference_head"], new["persons"] = heads, frame.heads.persons[heads]
        new["sightings"] = new["chances"] = 1
        if self._reference and (motion := frame.motion.from_earlier(self._reference.motion)) is not None:
            # Somebody who turns up on ground that was in view before is more often a false alarm.
            margin = self._settings.search_radius * max(frame.size)
            was_in_view = inside(transform(np.linalg.inv(motion), new["position"]), frame.size, margin)
            new["chances"][was_in_view] = self._settings.confirm_sightings
        self._tracks = np.concatenate([self._tracks, new])

    def _persons(self) -> Floats:
        """What each track adds to the unique count: its mean density, less while it is seen less than it could be."""
        tracks = self._tracks
        needed = np.minimum(tracks["chances"], self._settings.confirm_sightings)
        return np.asarray(tracks["persons"] / np.maximum(tracks["sightings"], needed))

    def _retire(self, gone: Mask) -> None:
        self._retired += float(self._persons()[gone].sum())
        self._tracks = self._tracks[~gone]

    def _report(self, shown: Mask, frame: Association) -> Tracks:
        tracks = self._tracks
        confidences = np.minimum(tracks["persons"] / tracks["sightings"], 1)
        shown = shown & (confidences >= self._settings.report_threshold)
        unnamed = np.flatnonzero(shown & (tracks["id"] == 0))
        tracks["id"][unnamed] = self._last_id + 1 + np.arange(len(unnamed))
        self._last_id += len(unnamed)
        return Tracks(
            stamp=frame.stamp,
            ids=tracks["id"][shown],
            positions=tracks["position"][shown].astype(np.float32),
            velocities=tracks["velocity"][shown].astype(np.float32),
            confidences=confidences[shown].astype(np.float32),
            unique_count=float(self._unique_count),
        )
