from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from overhead import camera_over, lattice, walking

from crowd_perception import Settings
from crowd_perception.density.result import Doubt
from crowd_perception.forecast.stage import ForecastStage
from crowd_perception.geometry.raster import Raster
from crowd_perception.safety.pilot import PilotTexts
from crowd_perception.safety.result import Level
from crowd_perception.safety.stage import SafetyStage

GROUP = lattice(1, side=3, centre=(-8, 0))


def middle(forecast, index):
    persons = np.nan_to_num(forecast.persons[index]) ** 2
    return forecast.raster.places_of(np.tensordot(np.indices(persons.shape), persons)[::-1] / persons.sum())


@given(st.lists(st.tuples(st.floats(-9, 9), st.floats(-9, 9)), min_size=1, max_size=30))
def test_a_raster_keeps_the_people_and_their_middle(points):
    points = np.array(points)
    raster = Raster.around(points, 0.5, margin=1, multiple=8)
    cells = raster.gathered(points, np.ones(len(points)))
    assert cells.sum() == pytest.approx(len(points))
    found = raster.places_of(np.tensordot(np.indices(raster.shape), cells)[::-1] / len(points))
    assert found == pytest.approx(points.mean(axis=0), abs=1e-4)


def test_walkers_are_forecast_ahead_on_the_ground_from_a_moving_camera():
    stage = ForecastStage(Settings(forecast={"horizons": [5, 2]}))
    results = [stage.process(*walking(time, GROUP, [1.0, 0], camera_over(0, time - 6.0))) for time in range(7)]
    assert [bool(one.reason) for one in results] == [True] * 4 + [False] * 3
    assert results[-1].horizons == (0, 2, 5)
    for index, horizon in enumerate(results[-1].horizons):
        assert middle(results[-1], index) == pytest.approx([horizon - 2, 0], abs=0.7)
    assert np.isnan(results[-1].persons[:, 0]).all()


def test_still_people_stay_put_in_a_panning_picture():
    stage = ForecastStage()
    for time in range(7):
        frame, tracks = walking(time, GROUP + np.array([12, 0]), [0.0, 0], on_map=False, pan=30)
        forecast = stage.process(frame, tracks)
    assert forecast.epoch is None
    assert middle(forecast, 2) == pytest.approx(tracks.positions.mean(axis=0), abs=15)
    assert np.nansum(forecast.persons[1]) == pytest.approx(len(GROUP), rel=0.2)


@pytest.mark.parametrize(("time", "options"), [(10, {}), (6, {"epoch": 1}), (8, {"on_map": False}), (0, {})])
def test_there_is_no_forecast_after_a_gap_a_cut_or_a_restart(time, options):
    stage = ForecastStage()
    assert not [stage.process(*walking(second, GROUP, [0.0, 0])) for second in range(6)][-1].reason
    assert "too little history" in stage.process(*walking(time, GROUP, [0.0, 0], **options)).reason


@pytest.mark.parametrize("density", [1.9, 2.5, 3.7, 5.5])
def test_a_crowd_that_stands_still_gives_no_early_warning(density):
    stage, safety, crowd = ForecastStage(), SafetyStage(), lattice(density, side=8)
    for time in range(12):
        frame, tracks = walking(time, crowd, [0.0, 0])
        assert safety.process(frame, tracks, stage.process(frame, tracks)).warnings == ()


def test_a_few_bad_frames_do_not_cost_the_history():
    stage = ForecastStage()
    for index in range(45):
        frame, tracks = walking(index / 5, GROUP, [0.0, 0], on_map=index not in (30, 31))
        forecast = stage.process(replace(frame, doubts=Doubt(index in (25, 35, 36))), tracks)
    assert not forecast.reason


def test_a_forecast_over_a_threshold_is_an_early_warning_until_it_is_stale():
    stage, safety = ForecastStage(), SafetyStage()
    for time in range(6):
        frame, tracks = walking(time, GROUP, [0.0, 0])
        result = safety.process(frame, tracks, forecast := stage.process(frame, tracks))
    assert (result.warnings, result.no_forecast) == ((), "")
    persons = forecast.persons[:1] * np.array([1, 1.6, 3, 3], np.float32)[:, None, None]
    for _ in range(2):
        (warning,) = safety.foresee(replace(forecast, persons=persons)).warnings
    assert (warning.id, warning.level) == (1, Level.WARNING)
    assert (*warning.place, warning.seconds) == pytest.approx((-8, 0, 4), abs=0.6)
    assert PilotTexts(3).next([], 0, warnings=[warning])[1].startswith("Crowd forecast WARNING in 4s")
    late = safety.observe(walking(9, GROUP, [0.0, 0])[0])
    assert (late.warnings, late.no_forecast) == ((), "no recent forecast has come")
