from dataclasses import replace

import numpy as np
import pytest
from overhead import camera_over, lattice, walking

from crowd_perception.density.result import Doubt
from crowd_perception.flow.field import velocity_field
from crowd_perception.flow.result import Change, Direction
from crowd_perception.flow.stage import FlowStage
from crowd_perception.geometry.motion import MotionQuality

GROUP = lattice(1.5, side=2.5)


def flows(starts, velocities, seconds=2, **options):
    stage = FlowStage()
    return [stage.process(*walking(time, starts, velocities, **options)) for time in np.arange(0, seconds, 0.4)]


@pytest.mark.parametrize("sector", range(8))
def test_directions_are_compass_bearings_whichever_way_the_camera_faces(sector):
    way = np.array([np.sin(sector * np.pi / 4), np.cos(sector * np.pi / 4)])
    first, *_, last = flows(GROUP, way, camera=camera_over(heading=70, tilt=60))
    (group,) = last.groups
    assert first.groups[0].direction is Direction.UNKNOWN
    assert (last.compass, group.id, group.direction) == (True, 1, Direction.NORTH + sector)
    assert (group.persons, *group.velocity) == pytest.approx((len(GROUP), *way), abs=0.01)


@pytest.mark.parametrize("options", [{"on_map": False}, {"origin": None}])
def test_without_a_heading_they_are_picture_directions(options):
    last = flows(GROUP, [1.0, 0], camera=camera_over(heading=90), **options)[-1]
    assert last.groups[0].direction.label(compass=last.compass) == "picture up"


def test_still_people_under_a_pan_keep_their_group_and_are_stationary():
    results = flows(GROUP + np.array([4, 0]), [0.0, 0], seconds=4, on_map=False, pan=75)
    assert {(group.id, group.direction) for flow in results[3:] for group in flow.groups} == {(1, Direction.STATIONARY)}


def test_groups_appear_merge_split_and_leave():
    starts = np.vstack([GROUP + np.array([side, 0]) for side in (-6, 6)])
    results = flows(starts, np.repeat([[1.0, 0], [-1, 0]], len(GROUP), axis=0), seconds=21)
    events = [event for flow in results for event in flow.events]
    assert [event.change for event in events] == [
        *[Change.APPEARED] * 2,
        Change.MERGED,
        Change.SPLIT,
        *[Change.LEFT] * 2,
    ]
    assert ({events[2].group, events[2].other}, events[3].other) == ({1, 2}, events[2].other)


def test_an_empty_scene_has_no_groups_and_a_dark_one_says_so():
    stage, (frame, tracks) = FlowStage(), walking(0, GROUP[:0], [0.0, 0])
    assert (stage.process(frame, tracks).groups, len(stage.process(frame, tracks).field.places)) == ((), 0)
    assert "dark" in FlowStage().process(replace(frame, doubts=Doubt.DARK), tracks).reason


def test_a_crowd_that_hides_the_ground_is_not_called_stationary():
    stage = FlowStage()
    for time in np.arange(0, 2, 0.4):
        frame, tracks = walking(time, GROUP, [0.0, 0], on_map=False)
        flow = stage.process(replace(frame, motion=replace(frame.motion, quality=MotionQuality.CROWD)), tracks)
    assert flow.groups[0].direction is Direction.UNKNOWN


def test_counter_flow_and_pressure_need_enough_people():
    places = np.vstack([lattice(4, side=2, centre=(1, 1)), lattice(1, side=2, centre=(5, 1)), [[9.0, 1]]])
    velocities = np.c_[0.5 * (-1.0) ** np.arange(len(places)), np.zeros(len(places))]
    field = velocity_field(places, velocities, np.ones(len(places)), scale=None)
    assert field.counter_flow == pytest.approx([0.5, 0.5, np.nan], nan_ok=True)
    assert field.pressure == pytest.approx([4 * 0.25, np.nan, np.nan], nan_ok=True)
