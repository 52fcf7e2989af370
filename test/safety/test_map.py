import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from overhead import ORIGIN, box, camera_over, feature, heads_of, lattice, pose_of, seen, with_zones

from crowd_perception import Settings
from crowd_perception.frame import SECOND
from crowd_perception.geometry.earth import to_wgs84
from crowd_perception.geometry.motion import STILL
from crowd_perception.geometry.pose import NOWHERE
from crowd_perception.safety.advice import FREE, KEEP_OUT, UNKNOWN, keep_out, stand_off
from crowd_perception.safety.stage import SafetyStage
from crowd_perception.tracking.placing import Placer
from crowd_perception.tracking.result import Tracks

NOBODY = np.empty((0, 2))


def at(raster, corner, east, north):
    return raster[int((north - corner[1]) / 0.5), int((east - corner[0]) / 0.5)]


@settings(max_examples=15)
@given(st.floats(15, 35), st.floats(45, 90), st.floats(0, 360))
def test_the_grid_holds_the_same_crowd_from_any_side(height, tilt, heading):
    grid = (
        SafetyStage()
        .observe(seen(0, lattice(4, 5, (0, 1)), camera_over(height=height, tilt=tilt, heading=heading)))
        .grid
    )
    assert np.nansum(grid.density) * 0.25 == pytest.approx(100, rel=0.02)
    assert at(grid.density, grid.corner, 0.2, 1.2) == pytest.approx(4, rel=0.1)  # heads are rounded to 4 px


def test_unseen_is_not_empty_and_what_was_seen_ages():
    stage = SafetyStage(Settings(safety={"forget": 20}))
    stage.observe(seen(0, lattice(1)))
    grid = stage.observe(seen(10, NOBODY, camera_over(60))).grid
    assert [at(grid.density, grid.corner, east, 0) for east in (0, 30, 60)] == pytest.approx(
        [1, np.nan, 0], abs=0.1, nan_ok=True
    )
    assert [at(grid.age, grid.corner, east, 0) for east in (0, 60)] == [10, 0]
    assert np.nanmax(stage.observe(seen(25, NOBODY, camera_over(60))).grid.density) == 0


def test_the_grid_stays_bounded_on_a_long_flight():
    stage = SafetyStage()
    shapes = [
        stage.observe(seen(second, NOBODY, camera_over(15 * second, -9 * second))).grid.density.shape
        for second in range(40)
    ]
    assert np.max(shapes) == 400


def test_ground_where_people_would_be_too_small_is_unknown():
    near = SafetyStage().observe(seen(0, NOBODY, camera_over(height=25, tilt=25)))
    assert near.grid.centres(*np.nonzero(~np.isnan(near.grid.density)))[:, 1].max() < 35
    assert "too small" in SafetyStage().observe(seen(0, NOBODY, camera_over(height=120))).reason


def test_zones_give_count_density_and_share_in_view(tmp_path):
    def in_degrees(corners):
        return to_wgs84(np.array(corners, float), ORIGIN)[:, ::-1].tolist()

    boxes = {"whole": box(-2, -2, 2, 2), "half": box(0, -2, 23, 2), "away": box(90, 0, 99, 9)}
    stage = SafetyStage(
        with_zones(tmp_path, *(feature(name, in_degrees(one)) for name, one in boxes.items()), units="degrees")
    )
    found = [(zone.count, zone.density, zone.share_in_view) for zone in stage.observe(seen(0, lattice(4, 30))).zones]
    assert np.array(found) == pytest.approx(
        np.array([(64, 4, 1), (184, 4, 0.5), (np.nan, np.nan, 0)]), rel=0.03, nan_ok=True
    )


def test_a_zone_in_pixels_counts_without_a_scale_but_gives_no_density(tmp_path):
    stage = SafetyStage(with_zones(tmp_path, feature("left", box(0, 0, 480, 539)), units="pixels"))
    blind, placed = (
        stage.observe(seen(second, lattice(1), location=where)).zones[0] for second, where in enumerate([NOWHERE, None])
    )
    assert (blind.count, placed.count) == (18, 18)
    assert np.isnan(blind.density) and placed.density > 0


@pytest.mark.parametrize("units", ["metres", "pixels"])
def test_a_line_counts_crossings_by_direction_and_not_those_who_linger_on_it(tmp_path, units):
    northward = [[0, -3], [0, 0], [0, 3]] if units == "metres" else [[480, 390], [480, 150]]
    stage, camera = SafetyStage(with_zones(tmp_path, feature("gate", northward), units=units)), camera_over()
    for step, east in enumerate(np.linspace(-2, 2, 21)):
        places = np.array([[east, 0], [east, 1], [-east, -1], [east, 5], [0.08 * (-1) ** step, 2]])
        heads, frame = heads_of(camera, places), seen(step / 5, places, location=NOWHERE if units == "pixels" else None)
        ground = Placer().place(heads, 0 * heads, pose_of(camera), STILL, 0) if units == "metres" else None
        (line,) = stage.process(frame, Tracks(step * SECOND // 5, np.arange(5), heads, None, None, 5, ground)).lines
    assert (line.rightward, line.leftward) == (2, 1)


def test_a_line_that_was_never_in_view_has_no_crossings_to_tell(tmp_path):
    lines = feature("near", [[0, -3], [0, 3]]), feature("far", [[200, -3], [200, 3]])
    safety = SafetyStage(with_zones(tmp_path, *lines, units="metres")).observe(seen(0, lattice(1)))
    assert ([line.name for line in safety.lines], safety.unseen) == (["near"], ("far",))


def test_keep_out_and_stand_off():
    safety = SafetyStage().observe(seen(0, lattice(3, 4, (-10, 0)), camera_over(height=35)))
    cells, corner = keep_out(safety, safety.grid, margin=10)
    assert [at(cells, corner, east, 0) for east in (-10, 0, 8, 28)] == [KEEP_OUT, KEEP_OUT, FREE, UNKNOWN]
    position, yaw = stand_off(safety, safety.grid, margin=10)
    assert position[2] == 35
    assert np.linalg.norm(position[:2] - [-10, 0]) == pytest.approx(35, abs=2.5)
    assert position[:2] + 35 * np.array([np.cos(yaw), np.sin(yaw)]) == pytest.approx([-10, 0], abs=2)
    empty = SafetyStage().observe(seen(0, NOBODY))
    assert stand_off(empty, empty.grid, margin=10) is None


def test_the_grid_agrees_with_pedpy():
    pedpy, pandas = pytest.importorskip("pedpy"), pytest.importorskip("pandas")
    places = np.random.default_rng(0).normal(0, [3, 1.5], (150, 2)).clip([-8, -4], [8, 4])
    grid = SafetyStage().observe(seen(0, places)).grid
    (reference,) = pedpy.compute_density_profile(
        data=pandas.DataFrame({"id": range(150), "frame": 0, "x": places[:, 0], "y": places[:, 1]}),
        walkable_area=pedpy.WalkableArea(box(-10, -5, 10, 5)),
        grid_size=0.5,
        density_method=pedpy.DensityMethod.GAUSSIAN,
        gaussian_width=0.5 * 2.3548,  # at half its height
    )
    row, column = int((-5 - grid.corner[1]) / 0.5), int((-10 - grid.corner[0]) / 0.5)
    assert np.abs(grid.density[row : row + 20, column : column + 40] - reference[::-1]).sum() < 0.05 * reference.sum()
