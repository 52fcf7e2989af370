import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from overhead import lattice

from crowd_perception.forecast.result import Forecast
from crowd_perception.geometry.raster import Raster
from crowd_perception.safety.early import EarlyWarnings

RASTER = Raster(np.full(2, -12.0), 0.5, (48, 48))


def warnings_for(*crowds, horizons=(0, 2, 5, 10), thresholds=(2, 3.5, 5)):
    persons = np.array([RASTER.spread(one, np.ones(len(one)), 0.5) / 4 for one in crowds])
    forecast = Forecast(0, "", horizons, persons, RASTER, 0)
    return EarlyWarnings(0).update(forecast, lambda at: np.tile(thresholds, (len(at), 1)), origin=None, zones={})


@pytest.mark.parametrize("density", [0.3, 1.3, 6.0])
def test_a_crowd_that_stays_as_it_is_gives_no_warning(density):
    assert warnings_for(*[lattice(density, side=8)] * 4) == ()


def test_the_rim_of_a_growing_jam_is_warned_of():
    (warning,) = warnings_for(*(lattice(3, side=side) for side in (4, 5, 6.5, 9)), thresholds=(2, 5, 6))
    assert (warning.level.name, 1.5 < np.abs(warning.place).max() < 4.5) == ("CAUTION", True)


@given(st.floats(0.3, 8), st.sampled_from([(0, 2, 5, 10), (0, 1, 2, 3), (0, 4, 8, 12)]))
def test_a_plain_rise_is_warned_of_at_any_threshold_and_horizons(threshold, horizons):
    crowds = (lattice(share * threshold, side=10) for share in (0.4, 0.8, 1.3, 2))
    found = warnings_for(*crowds, horizons=horizons, thresholds=(threshold, 90, 99))
    assert found
    assert all(one.density >= threshold and 0 <= one.seconds <= horizons[-1] for one in found)


def test_empty_ground_gives_no_warning():
    assert warnings_for(*[np.empty((0, 2))] * 4) == ()
