from pathlib import Path

import numpy as np
import pytest

from crowd_perception import Settings
from crowd_perception.errors import InputError
from crowd_perception.evaluation.forecast import evaluate_forecast
from crowd_perception.io.walks import read_walks, walks_of

TRAJECTORIES = Path(__file__).parents[3] / "shared/data/trajectories/test"
ROWS = np.array(
    [[person, time, person % 3 + time, person // 3] for person in range(9) for time in np.arange(0, 9, 0.25)]
)


def test_steady_walkers_are_forecast_exactly_by_constant_velocity():
    scores = evaluate_forecast([walks_of("run", ROWS)], Settings())["horizons"]
    assert list(scores) == ["2", "5"]
    assert scores["2"]["constant_velocity"] == 0 < scores["2"]["model"] < scores["2"]["persistence"] / 2


def test_a_moment_knows_nothing_of_later_rows():
    changed = ROWS + (ROWS[:, 1:2] > 4.1) * np.array([0, 0, -1, 0.5])
    for time in (4, 4.1):
        ours, other = (walks_of("run", rows).at(time) for rows in (ROWS, changed))
        assert np.array_equal(ours.places, other.places)
        assert np.array_equal(ours.velocities, other.velocities)


def test_a_table_as_a_spreadsheet_saves_it_gives_the_same_rows(tmp_path):
    lines = [f"{t:g};{x:g};{y:g};{person:g}".replace(".", ",") for person, t, x, y in ROWS[::-1]]
    (tmp_path / "Run 1.CSV").write_bytes("\r\n".join(["\ufeffMy run", "T;X;Y;ID", ";;;", *lines]).encode())
    (run,) = read_walks(tmp_path)
    assert np.array_equal(run.rows, walks_of("run", ROWS).rows, equal_nan=True)


def test_frame_numbers_are_not_taken_for_seconds(tmp_path):
    np.savetxt(tmp_path / "run.txt", ROWS[:, [1, 0, 2, 3]], header="time id x[m] y[m]")
    assert read_walks(tmp_path)[0].duration == pytest.approx(8.75, abs=0.01)
    np.savetxt(tmp_path / "run.txt", ROWS, header="id frame x y")
    with pytest.raises(InputError, match="must name the columns id, t, x, y"):
        read_walks(tmp_path)


def test_a_dropped_frame_does_not_empty_the_scene():
    assert walks_of("run", ROWS[ROWS[:, 1] != 4]).at(4).places == pytest.approx(walks_of("run", ROWS).at(4).places)


def test_pixels_taken_for_metres_are_refused():
    with pytest.raises(InputError, match="give its scale"):
        walks_of("run", ROWS * [1, 1, 100, 100])


@pytest.mark.skipif(not TRAJECTORIES.exists(), reason="the trajectories are not beside the checkout")
def test_the_baselines_have_their_known_errors_and_the_model_beats_them():
    scores = evaluate_forecast(read_walks(TRAJECTORIES), Settings(forecast={"horizons": [2]}), every=2)["horizons"]["2"]
    assert (scores["persistence"], scores["constant_velocity"]) == pytest.approx((0.300, 0.288), abs=0.008)
    assert scores["model"] < 0.7 * 0.288
