import numpy as np
import pytest
from overhead import box, camera_over, feature, lattice, pose_of, seen, with_zones

from crowd_perception.density.result import Doubt
from crowd_perception.frame import SECOND
from crowd_perception.geometry.pose import Location
from crowd_perception.safety.pilot import PilotTexts
from crowd_perception.safety.result import EarlyWarning, Level
from crowd_perception.safety.stage import SafetyStage

NOBODY, DENSE = np.empty((0, 2)), lattice(4)


def watch(*spells, settings=None):
    """Each spell is its seconds and the arguments of `seen`. Returns the result at each fifth of a second."""
    stage, results = SafetyStage(settings), []
    for seconds, places, options in spells:
        results += [
            stage.observe(seen(index / 5, places, **options))
            for index in range(len(results), len(results) + round(5 * seconds))
        ]
    return results


def story(results):
    """Each change of the alerts, with its second."""
    lists = [[(alert.id, alert.state.name, alert.level.name) for alert in result.alerts] for result in results]
    return [
        (index / 5, *now) for index, (before, now) in enumerate(zip([[], *lists], lists, strict=False)) if now != before
    ]


def test_an_empty_scene_and_a_brief_crush_raise_nothing():
    assert story(watch((5, NOBODY, {}), (2.6, DENSE, {}), (1, NOBODY, {}), (2.6, DENSE, {}))) == []


def test_an_alert_is_raised_graded_and_cleared():
    results = watch((5, lattice(2.6), {}), (5, lattice(6), {}), (7, lattice(1), {}))
    assert [change[1] for change in story(results)] == [
        (1, "ACTIVE", "CAUTION"),
        (1, "ACTIVE", "CRITICAL"),
        (1, "CLEARED", "CRITICAL"),
    ]
    assert [change[0] for change in story(results)] == pytest.approx([3, 8, 15], abs=0.3)
    assert results[45].alerts[0].fix == pytest.approx((48, 11), abs=5e-5)


def test_a_density_that_wavers_around_a_threshold_gives_one_alert():
    spells = [(0.6, DENSE, {"persons": 0.5 * (1 + 0.05 * (-1) ** index)}) for index in range(60)]
    assert [change[1:] for change in story(watch(*spells))] == [((1, "ACTIVE", "CAUTION"),)]


def test_two_places_give_two_alerts():
    assert len(watch((4, np.vstack([lattice(4, 3, (-7, 0)), lattice(4, 3, (7, 0))]), {}))[-1].alerts) == 2


@pytest.mark.parametrize(
    "blind",
    [
        {"camera": camera_over(500)},
        {"camera": camera_over(height=150)},
        {"doubts": Doubt.BLURRED},
        {"location": Location(None, "the position is stale")},
    ],
    ids=["flown away", "too high", "blurred", "no telemetry"],
)
def test_losing_sight_never_clears(blind):
    results = watch((4, DENSE, {}), (12, NOBODY, blind), (1, DENSE, {}), (12, NOBODY, blind), (6, NOBODY, {}))
    assert [change[1][:2] for change in story(results)] == [
        (1, state) for state in ("ACTIVE", "UNSEEN", "ACTIVE", "UNSEEN", "ACTIVE", "CLEARED")
    ]


def test_seeing_half_of_a_place_empty_does_not_clear_it():
    (alert,) = watch((4, DENSE, {}), (12, NOBODY, {"camera": camera_over(11.5)}))[-1].alerts
    assert alert.state.name == "UNSEEN"


def test_a_new_map_strands_an_alert_and_does_not_clear_it():
    moved = Location(pose_of(camera_over(), epoch=1), "")
    (alert,) = watch((4, DENSE, {}), (12, NOBODY, {"location": moved}))[-1].alerts
    assert alert.state.name == "UNSEEN"
    texts, warning = PilotTexts(3), EarlyWarning(1, Level.CAUTION, "", 2.5, 4.0, 4.0, (0, 0), None, 0)
    assert "unseen" in texts.next([alert], 0, warnings=[warning])[1]
    assert "forecast" in texts.next([alert], 3 * SECOND, warnings=[warning])[1]


def test_a_dark_picture_can_still_raise_an_alert():
    last = watch((4, DENSE, {"doubts": Doubt.DARK}))[-1]
    assert (len(last.alerts), last.reason, last.grid) == (1, "the picture is dark", None)


def test_a_zone_names_its_alerts_and_has_its_own_thresholds(tmp_path):
    zones = feature("Stairs", box(-9, -4, -4, 4), critical=1.2), feature("Pit", box(2, -5, 11, 5), caution=4.5)
    crowds = np.vstack([lattice(1.5, 4, (-6.5, 0)), lattice(4, 4, (6.5, 0))])
    (alert,) = watch((4, crowds, {}), settings=with_zones(tmp_path, *zones))[-1].alerts
    assert (alert.zone, alert.level.name) == ("Stairs", "CRITICAL")


def test_the_pilot_hears_the_gravest_first_and_not_too_often(tmp_path):
    crowds = np.vstack([lattice(2.6, 4, (-7, 0)), lattice(6, 4, (7, 0))])
    settings = with_zones(tmp_path, feature("Südtor " + "x" * 50, box(3, -4, 11, 4)))
    texts, results = PilotTexts(interval=3), watch((20, crowds, {}), (15, NOBODY, {}), settings=settings)
    sent = [(one.stamp / SECOND, *text) for one in results if (text := texts.next(one.alerts, one.stamp))]
    assert [(severity, text.split()[2]) for _, severity, text in sent] == [
        (1, "CRITICAL"),
        (4, "CAUTION"),
        (5, "cleared:"),
        (5, "cleared:"),
    ]
    assert np.diff([one[0] for one in sent]).min() >= 3
    assert "Sudtor" in sent[0][2] and len(sent[0][2]) == 49


@pytest.mark.parametrize("glitch", [{"location": Location(None, "the position is stale")}, {"doubts": Doubt.BLURRED}])
def test_a_bad_frame_now_and_then_only_delays_an_alert(glitch):
    assert story(watch(*[(2, DENSE, {}), (0.2, NOBODY, glitch)] * 2))[0][0] == pytest.approx(3.2, abs=0.3)


def test_a_dense_group_that_walks_raises_one_alert():
    results = watch(*[(0.2, lattice(5, 2.4, (0.24 * step - 6, 0)), {}) for step in range(30)])
    assert [alert.id for alert in results[-1].alerts] == [1]


def test_a_zone_that_cannot_be_placed_is_named(tmp_path):
    settings = with_zones(tmp_path, feature("Pit", box(11, 48, 11.001, 48.001)), units="degrees")
    nowhere = Location(pose_of(camera_over(), origin=None), "")
    assert [watch((1, DENSE, options), settings=settings)[-1].unplaced for options in ({}, {"location": nowhere})] == [
        (),
        ("Pit",),
    ]


def test_a_zone_in_pixels_may_reach_the_horizon(tmp_path):
    settings = with_zones(tmp_path, feature("All", box(0, 0, 959, 539), critical=1.2), units="pixels")
    (alert,) = watch((4, lattice(1.6), {"camera": camera_over(height=8, tilt=25)}), settings=settings)[-1].alerts
    assert (alert.zone, alert.level.name) == ("All", "CRITICAL")


def test_the_pilot_is_told_of_lasting_blindness():
    texts = PilotTexts(interval=3)
    sent = {
        second: text[1]
        for second in range(1, 200)
        if (text := texts.next([], second * SECOND, blind="set camera.tilt"))
    }
    assert sent == {11: "Crowd blind: set camera.tilt", 131: "Crowd blind: set camera.tilt"}


def test_an_alert_names_a_zone_that_it_covers_though_its_worst_spot_is_outside(tmp_path):
    crowd = np.vstack([lattice(4, side=8), lattice(0.5, side=2, centre=(2, 2))])
    settings = with_zones(tmp_path, feature("Pit", box(-4, -4, -1, -1)), units="metres")
    assert [alert.zone for alert in watch((4, crowd, {}), settings=settings)[-1].alerts] == ["Pit"]
