from dataclasses import replace

import numpy as np
import pytest
from builders import association as frame
from builders import tracked as run

from crowd_perception.errors import InputError
from crowd_perception.tracking import census
from crowd_perception.tracking.stage import TrackerStage

TEN = np.array([(400 + 40 * index, 100 + 30 * index) for index in range(10)], float)


def test_still_people_under_a_pan_keep_their_identities_and_have_no_speed():
    last = run(frame(index, TEN, pan=30 * index) for index in range(10))[-1]
    assert last.ids.tolist() == list(range(1, 11))
    assert last.unique_count == pytest.approx(10)
    assert np.abs(last.velocities).max() < 1e-3


def test_votes_decide_where_position_would_be_wrong():
    here = [[100, 100], [120, 100]]
    last = run([frame(0, here), frame(1, here, votes=[(0, 1), (1, 0)] * 4 + [(0, 0)])])[-1]
    assert dict(zip(last.ids, last.positions[:, 0], strict=True)) == {1: 120, 2: 100}


def test_votes_alone_decide_in_the_papers_tracker():
    here = [[100, 100], [160, 100]]
    last = run([frame(0, here), frame(1, here, votes=[(0, 1), (0, 1), (0, 0), (1, 0)])], votes_only=True)[-1]
    assert dict(zip(last.ids, last.positions[:, 0], strict=True)) == pytest.approx({1: 160, 2: 100}, abs=25)


def test_votes_about_a_frame_that_was_lost_are_ignored():
    here = [[100, 100], [120, 100]]
    last = run([frame(0, here), frame(2, here, votes=[(0, 1), (1, 0)] * 4, reference=1)])[-1]
    assert dict(zip(last.ids, last.positions[:, 0], strict=True)) == {1: 100, 2: 120}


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


def test_looks_keep_two_walkers_apart_who_meet_and_turn_back():
    gaps = [(index - 6) ** 2 * 2 + 16 for index in range(13)]
    last = run(frame(index, [[300 - gap, 200], [300 + gap, 200]], who=[0, 1]) for index, gap in enumerate(gaps))[-1]
    assert dict(zip(last.ids, last.positions[:, 0], strict=True)) == {1: 212, 2: 388}


def test_a_track_that_breaks_in_mid_view_adds_nobody():
    who = [[0] if index < 12 else [1] for index in range(30)]  # the look changes too much to be followed
    results = run(frame(index, [200 + 10 * index, 200 + 40 * one[0]], who=one) for index, one in enumerate(who))
    assert results[-1].ids.tolist() == [2]
    assert results[-1].unique_count == pytest.approx(1, abs=0.05)


def test_people_who_come_and_go_through_a_door_in_mid_view_are_each_counted():
    frames = []
    for index in range(60):
        person, step = divmod(index, 12)
        frames.append(frame(index, [400 + 16 * (step if person % 2 else 11 - step), 200], who=[person]))
    assert run(frames)[-1].unique_count == pytest.approx(5, abs=0.05)


def test_tracks_end_although_the_stamps_stand_still():
    last = run(
        replace(frame(index, TEN, pan=60 * index), stamp=5) if index < 7 else replace(frame(index, []), stamp=5)
        for index in range(9)
    )[-1]
    assert (last.stamp, len(last), last.unique_count) == (5, 0, pytest.approx(10))


@pytest.mark.parametrize(("persons", "count"), [(0.75, 1), (0.2, 0), (1.6, 1.6)])
def test_a_track_that_walks_far_is_a_whole_person_or_none(persons, count):
    tracker = TrackerStage()
    for index in range(40):
        tracker.process(frame(index, [100 + 16 * index, 200], who=[0], persons=persons))
    assert census.persons_in(tracker._tracks, 4) == pytest.approx([count], abs=0.03)
