import numpy as np
import pytest
from builders import association, tracked
from hypothesis import given, settings
from hypothesis import strategies as st

from crowd_perception.geometry.homography import inside
from crowd_perception.tracking.stage import TrackerStage

OUT = [100 * index for index in range(26)]
SPOTS = np.array([(x, y) for x in range(100, 1300, 60) for y in range(60, 500, 60)], float)


def there_and_back(first, second):
    """Each pass is a dictionary from people to their spots on the ground."""
    for index, pan in enumerate(OUT + OUT[::-1]):
        people = first if index < len(OUT) else second
        who, spots = np.array(list(people), int), np.reshape(list(people.values()), (-1, 2))
        shown = inside(spots - [pan, 0], (960, 540))
        yield association(index, spots[shown], pan=pan, who=who[shown], places=OUT[: index + 1])


def scattered(seed, count):
    rng = np.random.default_rng(seed)
    return rng.permutation(SPOTS)[:count] + rng.uniform(-12, 12, (count, 2))


def test_ten_who_stand_still_are_ten_when_the_camera_comes_back():
    people = dict(enumerate(scattered(0, 10)))
    results = tracked(there_and_back(people, people))
    assert results[-1].unique_count == pytest.approx(10)
    assert {person for result in results for person in result.ids} == set(range(1, 11))
    assert tracked(there_and_back(people, people), ground_memory=False)[-1].unique_count == pytest.approx(20)


@settings(max_examples=6)
@given(st.integers(0, 999), st.floats(-40, 40))
def test_newcomers_are_counted_although_all_heads_seem_shifted(seed, parallax):
    spots = scattered(seed, 78)
    second = {person: spots[person] + [0, parallax] for person in range(18, 78)}
    results = tracked(there_and_back(dict(enumerate(spots[:60])), second))
    assert results[len(OUT)].unique_count == pytest.approx(60)
    assert results[-1].unique_count == pytest.approx(78, abs=2)


def test_strangers_on_the_very_spots_of_those_who_left_are_counted():
    spots = scattered(1, 60)
    second = {person + 100 * (person % 4 == 0): spot for person, spot in enumerate(spots)}
    assert tracked(there_and_back(dict(enumerate(spots)), second))[-1].unique_count == pytest.approx(75, abs=1)


def test_who_stands_hidden_for_longer_than_the_memory_keeps_their_identity():
    who = [[] if 10 <= index < 40 else [7] for index in range(50)]
    last = tracked(association(i, [300, 300] * len(one), who=one, places=[0]) for i, one in enumerate(who))[-1]
    assert (last.ids.tolist(), last.unique_count) == ([1], pytest.approx(1))


def test_walkers_who_look_alike_and_take_the_same_path_are_each_counted():
    steps = [(index % 40) * 40.0 for index in range(120)]
    who = [[3] * (x < 960) for x in steps]
    frames = (association(i, [steps[i], 300] * len(one), who=one, places=[0]) for i, one in enumerate(who))
    assert tracked(frames)[-1].unique_count == pytest.approx(3, abs=0.1)


def test_the_memory_is_bounded(monkeypatch):
    monkeypatch.setattr("crowd_perception.tracking.ground_memory.MOST_PEOPLE", 30)
    tracker, people = TrackerStage(), dict(enumerate(scattered(2, 100)))
    for frame in list(there_and_back(people, {}))[: len(OUT)]:
        count = tracker.process(frame).unique_count
    assert count == pytest.approx(100)
    assert 0 < len(tracker._ground) <= 30


def test_who_is_recognised_and_then_walks_off_is_counted_once():
    who = [[] if 25 <= index < 40 else [7] for index in range(55)]
    frames = (
        association(i, [300 + 16 * max(i - 42, 0), 300] * len(one), who=one, places=[0]) for i, one in enumerate(who)
    )
    assert tracked(frames)[-1].unique_count == pytest.approx(1)


def test_the_count_does_not_depend_on_where_the_stamps_start():
    frames = [association(start, [300, 300], who=[1], persons=0.55, places=[0]) for start in (0, 10**6)]
    assert [tracked([one])[0].unique_count for one in frames] == pytest.approx([0.55 + 13 / 18 * 0.55 * 0.45] * 2)


def test_a_faint_walker_over_surveyed_ground_counts_as_on_new_ground():
    def count(wait):
        frames = [association(index, [], places=[0]) for index in range(wait)]
        frames += [
            association(wait + step, [[5 + 14 * step, 200]], who=[0], persons=0.6, places=[0]) for step in range(30)
        ]
        return tracked(frames)[-1].unique_count

    assert count(20) == pytest.approx(count(1), abs=0.15)
