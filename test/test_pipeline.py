from dataclasses import replace

import cv2
import numpy as np
import pytest

from crowd_perception import Frame
from crowd_perception.errors import InputError
from crowd_perception.frame import SECOND
from crowd_perception.simulation.flight import Flight, fly
from crowd_perception.simulation.survey import Survey


def unique_count(pipeline, frames):
    return list(pipeline.run(frames))[-1].tracks.unique_count


def test_a_flight_is_counted(flight, results):
    assert results[-1].tracks.unique_count == pytest.approx(flight[1], rel=0.15)


def test_frame_by_frame_gives_what_run_gives(pipeline, frames, results):
    pipeline.reset()
    for frame, expected in zip(frames, results, strict=True):
        tracks = pipeline.process(frame).tracks
        assert tracks.unique_count == pytest.approx(expected.tracks.unique_count)
        assert tracks.positions == pytest.approx(expected.tracks.positions, abs=0.01)


def test_the_count_holds_at_any_frame_rate_and_with_frames_dropped(pipeline):
    shots = fly(Flight(seed=8, people=400, frames=97, fps=30, size=(640, 368), height=13, speed=2))
    frames = [Frame(shot.picture, index * SECOND // 30) for index, shot in enumerate(shots)]
    full = unique_count(pipeline, frames)
    kept = np.random.default_rng(0).random(len(frames)) < 0.5
    assert unique_count(pipeline, frames[::12]) == pytest.approx(full, rel=0.05)
    assert unique_count(pipeline, [frames[index] for index in np.flatnonzero(kept)]) == pytest.approx(full, rel=0.05)


def test_blank_frames_count_nobody_twice(pipeline, frames, results):
    blinking = [replace(one, picture=0 * one.picture) if one.number in (6, 7) else one for one in frames]
    found = list(pipeline.run(blinking))
    assert len(found[5].tracks) == 0
    assert found[-1].tracks.unique_count == pytest.approx(results[-1].tracks.unique_count, rel=0.07)
    assert found[-1].association.entries < 1.2 * results[-1].association.entries


def test_a_frame_that_comes_late_is_refused_and_the_count_goes_on(pipeline, frames, results):
    list(pipeline.run(frames[:-1]))
    with pytest.raises(InputError, match="earlier"):
        pipeline.process(frames[-3])
    assert pipeline.process(frames[-1]).tracks.unique_count == pytest.approx(results[-1].tracks.unique_count)


def test_a_change_of_picture_size_is_a_cut(pipeline, frames):
    resized = [replace(one, picture=one.picture[:300, :500]) if one.number > 3 else one for one in frames[:9]]
    found = list(pipeline.run(resized))
    assert len(found[-1].tracks) > 0
    assert not set(found[2].tracks.ids) & set(found[-1].tracks.ids)


def test_a_few_people_on_featureless_ground_are_followed_and_counted_once(pipeline, monkeypatch):
    monkeypatch.setattr("crowd_perception.simulation.flight.paint_ground", lambda _: np.full((9, 9, 3), 150, np.uint8))
    shots = list(fly(Flight(seed=3, people=30, frames=15, speed=0)))
    found = list(pipeline.run(Frame(shot.picture, index * SECOND // 5) for index, shot in enumerate(shots)))
    assert all(len(result.tracks) for result in found)
    assert found[-1].tracks.unique_count == pytest.approx(len({one for shot in shots for one in shot.ids}), abs=1)


def test_empty_ground_has_nobody(pipeline):
    shots = fly(Flight(seed=9, people=0, frames=5, size=(640, 368)))
    last = list(pipeline.run(Frame(shot.picture, index * SECOND // 5) for index, shot in enumerate(shots)))[-1]
    assert len(last.tracks) == 0
    assert last.tracks.unique_count < 0.5


def test_a_second_pass_counts_only_the_newcomers(pipeline):
    flight = Flight(seed=11, people=300, fps=2.5, size=(640, 368), height=12, tilt=70).surveying(Survey())
    shots = list(fly(flight))
    found = pipeline.run(Frame(shot.picture, index * 2 * SECOND // 5) for index, shot in enumerate(shots))
    counts, turn = [result.tracks.unique_count for result in found], len(shots) // 2
    before, total = (len({one for shot in part for one in shot.ids}) for part in (shots[:turn], shots))
    assert counts[turn] == pytest.approx(before, rel=0.15)
    assert counts[-1] - counts[turn] == pytest.approx(total - before, rel=0.2)


def test_a_cut_away_and_back_counts_nobody_who_stands_twice(pipeline):
    shots = list(
        fly(Flight(seed=12, people=1200, frames=24, size=(640, 368), height=12, speed=1, survey=Survey(turnover=0)))
    )
    frames = [Frame(shot.picture, index * SECOND // 5) for index, shot in enumerate(shots)]
    elsewhere = next(fly(Flight(seed=13, people=0, size=(640, 368)))).picture
    lost = [Frame(elsewhere, second * SECOND) for second in (5, 6)]
    found = list(pipeline.run(frames + lost + [replace(one, stamp=one.stamp + 20 * SECOND) for one in frames]))
    assert sum(result.density.motion.quality.name == "CUT" for result in found) == 3
    at_break = found[len(frames) + len(lost)].tracks.unique_count
    assert at_break > 10
    assert found[-1].tracks.unique_count == pytest.approx(at_break, rel=0.1)


def test_a_link_that_lowers_its_resolution_does_not_stop_the_count(pipeline, frames):
    sizes = [(1280, 736)] * 2 + [(640, 368)] * 2
    resized = [Frame(cv2.resize(frames[0].picture, size), index * SECOND // 30) for index, size in enumerate(sizes)]
    found = list(pipeline.run(resized))
    assert found[-1].tracks.unique_count == pytest.approx(found[0].tracks.unique_count, rel=0.05)
