"""DVTrack, extended with a memory, so that a person who is missed or passed again keeps their identity."""

from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from crowd_perception.arrays import Ints, Mask
from crowd_perception.association.result import Association, Matching
from crowd_perception.density.grid import LOOK_SIZE
from crowd_perception.density.result import Heads
from crowd_perception.frame import SECOND
from crowd_perception.geometry.homography import transform
from crowd_perception.geometry.motion import CameraMotion, MotionQuality
from crowd_perception.settings import Settings
from crowd_perception.timeline import Timeline
from crowd_perception.tracking import census, evidence, kalman, sightings
from crowd_perception.tracking.assignment import best_pairs, pair_by_votes
from crowd_perception.tracking.ground_memory import GroundMemory, surveyed
from crowd_perception.tracking.placing import Placer
from crowd_perception.tracking.result import Tracks
from crowd_perception.tracking.standing import note_walking
from crowd_perception.tracking.succession import successions
from crowd_perception.tracking.table import TRACK, confidences

_SIZE_PER_RADIUS = 3.0  # where the weights tell no sizes
_USUAL_STEP = SECOND // 3
_SLACK = 0.01  # of the long side; how far the ground may seem to move


class TrackerStage:
    def __init__(self, settings: Settings | None = None) -> None:
        self._settings = (settings or Settings()).tracker
        self._last_id = self._last_key = 0
        self._timeline = Timeline(self.reset)
        self.reset()

    def reset(self) -> None:
        """Start a new count. Identities go on from where they were."""
        self._timeline.clear()
        self._tracks, self._ground, self._placer = np.zeros(0, TRACK), GroundMemory(), Placer()
        self._previous: CameraMotion | None = None
        self._reference: tuple[int, int] | None = None  # its stamp, and how many heads it had
        self._lately: deque[tuple[int, CameraMotion]] = deque(maxlen=32)
        self._first: int | None = None
        self._stamp: int | None = None
        self._skew = 0  # of the tracker's own clock, which goes on where the stamps stand still
        self._ended = self._unique_count = 0.0

    @property
    def counters(self) -> dict[str, Any]:
        """What `resume` needs, as JSON values."""
        return {"unique_count": self._unique_count, "in_view": self._in_view(), "last_id": self._last_id}

    def resume(self, counters: Mapping[str, Any]) -> None:
        """Go on from a tracker that was stopped. The people whom it had in view are about to be found again."""
        self._unique_count, self._last_id = counters["unique_count"], counters["last_id"]
        self._ended = self._unique_count - counters["in_view"]

    def _in_view(self) -> float:
        recent = self._tracks[self._tracks["reference_head"] >= 0]
        found = max(self._unique_count - self._ended, 0) if not len(self._tracks) else 0
        return found + min(float(census.persons_in(recent, self._settings.confirm_sightings).sum()), self._unique_count)

    def process(self, frame: Association) -> Tracks:
        self._timeline.advance(frame.stamp)
        self._skew += _USUAL_STEP * (frame.stamp == self._stamp)
        self._stamp, frame = frame.stamp, replace(frame, stamp=frame.stamp + self._skew, heads=self._completed(frame))
        if frame.motion.quality is MotionQuality.UNKNOWN:
            return self._report(np.zeros(len(self._tracks), bool), frame)

        self._first = frame.stamp if self._first is None else self._first
        self._follow_camera(frame.motion, frame.stamp)
        rows, heads = self._pairs(frame)
        seen = self._tracks[rows]
        kalman.correct(seen, frame.heads.positions[heads], frame.stamp)
        self._tracks[rows] = seen
        if frame.matching:
            sightings.record(self._tracks, frame, rows, heads)
            self._start_tracks(frame)
            self._consult_ground(frame)
            self._count(frame.stamp, ending=frame.stamp - self._tracks["seen"] > self._settings.memory * SECOND)
            self._reference = self._stamp, len(frame.heads)
            self._lately.append((frame.stamp, frame.motion))
        return self._report(self._tracks["seen"] == frame.stamp, frame)

    def _completed(self, frame: Association) -> Heads:
        """The heads, with stand-ins for the sizes and looks that the weights do not tell."""
        heads, usual = frame.heads, _SIZE_PER_RADIUS * self._settings.search_radius * max(frame.size)
        looks = heads.looks if heads.looks.shape[1] else np.zeros((len(heads), LOOK_SIZE), np.float32)
        return replace(heads, sizes=np.where(heads.sizes > 0, heads.sizes, usual), looks=looks)

    def _follow_camera(self, motion: CameraMotion, stamp: int) -> None:
        previous, self._previous = self._previous, motion
        if (step := motion.from_earlier(previous) if previous else None) is None:
            again = self._in_view() if previous and motion.is_restart_of(previous) else 0
            self._count(stamp, ending=np.ones(len(self._tracks), bool))
            self._ended -= again
        else:
            kalman.follow_camera(self._tracks, step)

    def _pairs(self, frame: Association) -> tuple[Ints, Ints]:
        """Tracks, and the heads that continue them."""
        if not len(self._tracks) or not frame.heads:
            return np.empty(0, int), np.empty(0, int)
        votes = self._votes(frame.matching)
        if self._settings.votes_only:
            return pair_by_votes(votes)
        rows, heads, terms = evidence.candidates(self._tracks, frame.heads, votes, frame.stamp)
        odds = terms @ evidence.WEIGHTS
        return best_pairs(rows[odds > 0], heads[odds > 0], odds[odds > 0])

    def _votes(self, matching: Matching | None) -> Ints:
        """(V, 2) tracks and heads. Votes about a reference frame that never arrived here are of no use."""
        if not matching or not self._reference or matching.reference_stamp != self._reference[0]:
            return np.empty((0, 2), int)
        in_reference = np.flatnonzero(self._tracks["reference_head"] >= 0)
        row_of = np.full(self._reference[1], -1)
        row_of[self._tracks["reference_head"][in_reference]] = in_reference
        votes = np.column_stack([row_of[matching.votes[:, 0]], matching.votes[:, 1]])
        return np.asarray(votes[votes[:, 0] >= 0])

    def _start_tracks(self, frame: Association) -> None:
        lately = frame.stamp - round(self._settings.memory * SECOND)
        motions = (frame.motion.from_earlier(earlier) for stamp, earlier in self._lately if stamp >= lately)
        new = sightings.new_tracks(self._tracks, frame, since=[motion for motion in motions if motion is not None])
        new["key"] = self._last_key + 1 + np.arange(len(new))
        if self._settings.ground_memory and self._first is not None and lately > self._first:
            new["surveyed"] = surveyed(new["head"], frame.motion.places, before=lately, size=frame.size)
        self._tracks, self._last_key = np.concatenate([self._tracks, new]), self._last_key + len(new)

    def _consult_ground(self, frame: Association) -> None:
        tracks, places = self._tracks, frame.motion.places
        note_walking(tracks, frame.stamp, slack=_SLACK * max(frame.size))
        if self._settings.ground_memory and places:
            seen = tracks["seen"] == frame.stamp
            tracks["place"][seen] = places[0].number
            tracks["place_position"][seen] = transform(np.linalg.inv(places[0].to_picture), tracks["position"][seen])
            self._ground.meet(tracks, places, stamp=frame.stamp, size=frame.size)

    def _count(self, stamp: int, *, ending: Mask) -> None:
        """Bring the count up to date, and take the tracks that are `ending` off the table."""
        tracks = self._tracks
        persons, inherited = census.persons_in(tracks, self._settings.confirm_sightings), tracks["inherited"].copy()
        lost, successors = successions(tracks)
        inherited[successors] = persons[lost]
        settled = successors[ending[lost]]  # the others may still be seen again
        tracks["inherited"][settled] = inherited[settled]

        new = census.uncounted(tracks, persons, inherited)
        total = self._ended + new[ending | ~census.undecided(tracks, stamp)].sum()
        self._unique_count = max(self._unique_count, float(total))
        if ending.any():
            self._ended += float(new[ending].sum())
            self._ground.keep(tracks[ending], np.maximum(persons, tracks["credit"])[ending])
            self._tracks = tracks[~ending]

    def _report(self, seen: Mask, frame: Association) -> Tracks:
        tracks, sureness = self._tracks, confidences(self._tracks)
        # Somebody who may be remembered waits a moment, so as not to get a second identity.
        waits = census.undecided(tracks, frame.stamp) & (tracks["id"] == 0) & (tracks["sightings"] < 3)
        shown = seen & (sureness >= self._settings.report_threshold) & ~waits
        unnamed = np.flatnonzero(shown & (tracks["id"] == 0))
        tracks["id"][unnamed] = self._last_id + 1 + np.arange(len(unnamed))
        self._last_id += len(unnamed)
        heads, velocities, pose = tracks["head"][shown], tracks["velocity"][shown], frame.location.pose
        return Tracks(
            stamp=frame.stamp - self._skew,
            ids=tracks["id"][shown],
            positions=heads.astype(np.float32),
            velocities=velocities.astype(np.float32),
            confidences=sureness[shown].astype(np.float32),
            unique_count=self._unique_count,
            ground=self._placer.place(heads, velocities, pose, frame.motion, frame.stamp) if pose else None,
        )
