"""Stages go on from their counters."""

import json
from dataclasses import replace

import numpy as np
import pytest
from builders import association
from overhead import lattice, seen

from crowd_perception import Settings
from crowd_perception.ros.checkpoint import Checkpoint
from crowd_perception.safety.result import AlertState
from crowd_perception.safety.stage import SafetyStage
from crowd_perception.telemetry.locator import Locator
from crowd_perception.tracking.stage import TrackerStage

HEADS = np.array([[100.0 + 80 * index, 200] for index in range(10)])


def test_a_restarted_tracker_keeps_the_total_and_gives_new_identities(tmp_path):
    last = []
    for start in (0, 20, 40):
        tracker = TrackerStage()
        checkpoint = Checkpoint(tmp_path / "tracker.json", {"tracker": tracker})
        assert checkpoint.resume() == bool(start)
        last.append([tracker.process(association(start + index, HEADS)) for index in range(10)][-1])
        checkpoint.save()
    assert [tracks.unique_count for tracks in last] == pytest.approx([10] * 3)
    assert np.concatenate([tracks.ids for tracks in last]).tolist() == list(range(1, 31))


@pytest.mark.parametrize(("anchor", "total"), [(2**40, 10), (1, 20)])
def test_a_restarted_density_stage_is_not_a_new_scene(anchor, total):
    tracker = TrackerStage()
    for index in range(20):
        tracks = tracker.process(association(index, HEADS, anchor=anchor * (index >= 10)))
    assert tracks.unique_count == pytest.approx(total)


def test_an_alert_outlasts_a_restart_until_it_is_seen_to_clear(tmp_path):
    before, after = SafetyStage(), SafetyStage()
    checkpoint = Checkpoint(tmp_path / "safety.json", {"safety": before})
    (alert,) = [before.observe(seen(index / 5, lattice(6))) for index in range(20)][-1].alerts
    checkpoint.save()
    Checkpoint(tmp_path / "safety.json", {"safety": after}).resume()
    (unseen,) = after.observe(
        replace(seen(5, lattice(6)), doubts=seen(0, lattice(1), doubts=2).doubts, map=seen(0, lattice(0.1)).map)
    ).alerts
    assert (unseen.id, unseen.level, unseen.state) == (alert.id, alert.level, AlertState.UNSEEN)
    (cleared,) = [after.observe(seen(6 + index / 5, lattice(0.2))) for index in range(40)][-1].alerts
    assert (cleared.id, cleared.state) == (alert.id, AlertState.CLEARED)


def test_a_restarted_locator_keeps_the_map_where_it_was():
    def place(locator, latitude):
        locator.fix.add(0, [latitude, 11.0])
        locator.height.add(0, [20.0])
        return locator.locate(0, (960, 540)).pose

    settings = Settings(camera={"tilt": 90, "field_of_view": 65})
    before, after = Locator(settings, "srt"), Locator(settings, "srt")
    first = place(before, 48.0)
    after.resume(json.loads(json.dumps(before.counters)))
    later = place(after, 48.001)
    assert (later.epoch, later.position[1]) == (first.epoch, pytest.approx(111.2, abs=0.1))
