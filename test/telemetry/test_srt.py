import math
from pathlib import Path

import numpy as np
import pytest
from builders import put, write_video
from hypothesis import given
from hypothesis import strategies as st

from crowd_perception import Settings, open_footage
from crowd_perception.errors import InputError
from crowd_perception.frame import SECOND
from crowd_perception.telemetry.srt import read_srt

SAMPLES = Path(__file__).parents[3] / "shared/data/dji_srt"
SETTINGS = Settings(camera={"tilt": 60, "field_of_view": 70})
CUE = "[focal_len: 24.00] [latitude: 52.5] [longitude: -13.25] [rel_alt: 31.500 abs_alt: 90.1]"
CUE += " [gb_yaw: 90.0 gb_pitch: -90.0 gb_roll: 0.0]"


def subtitles(cue):
    return "".join(f"{at + 1}\r\n00:00:0{at},000 --> 00:00:0{at + 1},000\r\n{cue}\r\n\r\n" for at in range(2))


@pytest.mark.parametrize(
    "cue",
    [
        CUE,
        "HOME(-13.2,52.4) GPS(-13.25,52.5,17) BAROMETER:31.5\r\nISO:100",
        "GPS(52.5,-13.25,0.0M) BAROMETER:31.5M",
        "F/2.8, GPS (-13.25, 52.5, 17), D 20.00m, H 31.50m, H.S n/a, V.S n/a",
        f"[latitude : {math.radians(52.5):.9f}] [longtitude : {math.radians(-13.25):.9f}] [rel_alt: 31.5 abs_alt: 9]",
    ],
)
def test_each_dialect_gives_position_and_height(tmp_path, cue):
    location = read_srt(put(tmp_path / "a.srt", "\ufeff" + subtitles(cue)), SETTINGS).locate(SECOND // 2, (160, 90))
    assert location.aircraft == pytest.approx((52.5, -13.25, 31.5))
    assert location.pose.position[2] == 31.5


def test_altitude_above_sea_level_is_never_taken_for_height(tmp_path):
    path = put(
        tmp_path / "a.srt", subtitles("[focal_len : 280] [latitude : 52.5] [longtitude : 13.2] [altitude: 117.0]")
    )
    assert "camera.ground_altitude" in read_srt(path, SETTINGS).locate(0, (160, 90)).reason
    pose = read_srt(path, Settings(camera={"tilt": 60, "ground_altitude": 80})).locate(0, (160, 90)).pose
    assert (pose.position[2], pose.lens.focal_length) == pytest.approx((37, 160 * 28 / 35))


@pytest.mark.parametrize("zoom", ["DZOOM 2.000,", "[dzoom_ratio: 2.00]", "[dzoom_ratio: 20000, delta:0]"])
def test_digital_zoom_narrows_a_stated_field_of_view(tmp_path, zoom):
    plain, zoomed = (
        read_srt(put(tmp_path / "a.srt", subtitles(f"{one} {CUE}")), SETTINGS).locate(0, (160, 90)).pose.lens
        for one in ("", zoom)
    )
    assert zoomed.focal_length == pytest.approx(2 * plain.focal_length)


def test_places_in_coarse_steps_give_a_smooth_path_and_a_caveat(tmp_path):
    truth = 52.5 + 1.3e-5 * np.arange(50)
    text = "".join(f"1\n00:00:{at:02},000 -->\nGPS (13.25, {one:.4f}, 9), H 30m\n\n" for at, one in enumerate(truth))
    locator = read_srt(put(tmp_path / "a.srt", text), SETTINGS)
    assert [locator.fix.at(at * SECOND)[0] for at in range(5, 42)] == pytest.approx(truth[5:42], abs=1e-5)
    assert "steps of 11 m" in locator.caveat


@given(st.integers(0, len(subtitles(CUE))))
def test_a_file_cut_anywhere_gives_no_wrong_value(tmp_path_factory, length):
    try:
        locator = read_srt(put(tmp_path_factory.getbasetemp() / "a.srt", subtitles(CUE)[:length]), SETTINGS)
    except InputError as error:
        assert "holds no" in str(error) or "no subtitle times" in str(error)
    else:
        found = np.array(locator.locate(SECOND, (160, 90)).aircraft)
        assert (np.isnan(found) | (found == [52.5, -13.25, 31.5])).all()


def test_subtitles_beside_a_video_place_its_frames(tmp_path):
    video = write_video(tmp_path / "dji 1.MP4", [np.zeros((90, 160, 3), np.uint8)] * 2)
    put(tmp_path / "DJI 1.SRT", subtitles(CUE))
    pose = next(iter(open_footage(video))).location.pose
    east, north = pose.to_ground(np.array([[79.5, 0]]), 0)[0]  # the top of the picture is where the gimbal points
    assert (east, north, pose.origin) == (
        pytest.approx(31.5 * 44.5 / 160 * 35 / 24),
        pytest.approx(0, abs=1e-6),
        (52.5, -13.25),
    )
    put(tmp_path / "DJI 1.SRT", "")
    assert next(iter(open_footage(video))).location.reason == "DJI 1.SRT: holds no entries"


# The first entry's second, and its values as read off the file; or the cause that the message must name.
REAL = {
    "MAVIC3.srt": (0, 3.41531, -3.3744, -2.4, "not above the heads"),
    "air2s.srt": (0, 41.424724, 2.234156, math.nan, "above sea level"),
    "broken_empty.SRT": "holds no entries",
    "broken_empty2.SRT": "holds no entries",
    "broken_incomplete.SRT": (1, -34.7383, -58.4563, 20.1, ""),
    "broken_incomplete2.SRT": (0, -34.86995, -57.823395, math.nan, "above sea level"),
    "matrice_300.srt": (4, 36.6146, -6.112, 4.1, ""),
    "mavic_2_style.SRT": "no subtitle times",
    "mavic_2pro_new.SRT": (0, -35.080155, -60.286702, math.nan, "no height"),
    "mavic_air.SRT": "no position and no height",
    "mavic_mini.SRT": (0, 48.0771, -121.7458, 200.7, ""),
    "mavic_pro.SRT": (1, -20.2533, 149.0251, 1.9, "not above the heads"),
    "mix_p4rtk_mavic2pro.srt": (904.904, -34.6502, -59.409424, 17.39, ""),
    "p4_rtk.SRT": (0, -34.237922, -58.851745, 85.8, ""),
    "p4p_sample.SRT": (0, 47.4692, 8.209, 45.6, ""),
}


@pytest.mark.skipif(not SAMPLES.exists(), reason="the DJI samples are not beside the checkout")
@pytest.mark.parametrize("name", REAL)
def test_real_files(name):
    if isinstance(REAL[name], str):
        with pytest.raises(InputError, match=REAL[name]):
            read_srt(SAMPLES / name, SETTINGS)
        return
    second, *aircraft, reason = REAL[name]
    location = read_srt(SAMPLES / name, SETTINGS).locate(round(second * SECOND), (160, 90))
    assert location.aircraft == pytest.approx(aircraft, abs=1e-7, nan_ok=True)
    assert reason in location.reason and bool(reason) == (location.pose is None)
