import numpy as np
import pytest
from builders import shift

from crowd_perception.association.result import Association, Matching
from crowd_perception.density.result import DensityMap, Heads
from crowd_perception.errors import InputError
from crowd_perception.frame import SECOND
from crowd_perception.geometry.motion import CameraMotion, MotionQuality
from crowd_perception.tracking.stage import TrackerStage

STEP = 2 * SECOND // 5
NO_MAP = DensityMap(np.zeros((1, 1), np.float32), 4.0)
TEN = np.array([(400 + 40 * index, 100 + 30 * index) for index in range(10)], float)


def frame(index, heads, *, votes=(), pan=0.0, anchor=0, persons=1.0, reference=None):
    heads = np.reshape(heads, (-1, 2)) - [pan, 0]
    reference = STEP * (index - 1 if reference is None else reference)
    matching = Matching(reference, NO_MAP, NO_MAP, NO_MAP, NO_MAP, np.array(votes, int).reshape(-1, 2))
    motion = CameraMotion(MotionQuality.GROUND, anchor, shift(pan, 0))
    return Association(STEP * index, (960, 540), Heads(heads, np.full(len(heads), persons)), motion, matching, 0.0)


def run(frames):
    tracker = TrackerStage()
    return [tracker.process(one) for one in frames]


def test_still_people_under_a_pan_keep_their_identities_and_have_no_speed():
    last = run(frame(index, TEN, pan=30 * index) for index in range(10))[-1]
    assert last.ids.tolist() == list(range(1, 11))
    assert last.unique_count == pytest.approx(10)
    assert np.abs(last.velocities).max() < 1e-3


def test_votes_decide_where_position_would_be_wrong():
    here = [[100, 100], [160, 100]]
    last = run([frame(0, here), frame(1, here, votes=[(0, 1), (0, 1), (0, 0), (1, 0)])])[-1]
    assert dict(zip(last.ids, last.positions[:, 0], strict=True)) == pytest.approx({1: 160, 2: 100}, abs=25)


def test_votes_about_a_frame_that_was_lost_are_ignored():
    here = [[100, 100], [160, 100]]
    last = run([frame(0, here), frame(2, here, votes=[(0, 1), (1, 0)], reference=1)])[-1]
    assert dict(zip(last.ids, last.positions[:, 0], strict=True)) == {1: 100, 2: 160}


def test_a_walker_who_is_hidden_for_a_while_is_counted_once():
    frames = [
        frame(index, [] if 8 <= index < 12 else [100 + 12 * index, 200], votes=[(0, 0)] * (0 < index < 8))
        for index in range(16)
    ]
    last = run(frames)[-1]
    assert last.ids.tolist() == [1]
    assert last.unique_count == pytest.approx(1)
    assert last.velocities[0] == pytest.approx([30, 0], abs=1)


def test_a_flicker_counts_for_little_and_merged_heads_for_all_they_hold():
    assert run(frame(index, [300, 300] if index == 3 else []) for index in range(20))[-1].unique_count < 0.5
    assert run(frame(index, [300, 300], persons=3.0) for index in range(9))[-1].unique_count == pytest.approx(3)


def test_a_cut_keeps_the_count_and_gives_new_identities():
    last = run(frame(index, TEN, anchor=index // 5) for index in range(10))[-1]
    assert last.unique_count == pytest.approx(20)
    assert last.ids.min() == 11


def test_time_that_jumps_back_starts_a_new_count_without_reusing_identities():
    last = run(frame(index % 5, TEN) for index in range(10))[-1]
    assert last.unique_count == pytest.approx(10)
    assert last.ids.min() == 11


def test_a_late_frame_is_refused_straight_after_a_restart_too():
    with pytest.raises(InputError, match="earlier"):
        run(frame(index, TEN) for index in (10, 11, 2, 1))
