import numpy as np
import pytest

from crowd_perception.evaluation.tracking import combine, tally_clip
from crowd_perception.evaluation.video import ClipScore, summarise

HEAD = np.array([[50.0, 50]])
TRUTH = [(np.array([4]), HEAD)] * 10


def test_a_track_that_changes_identity_half_way():
    scores = combine([tally_clip(TRUTH, [(np.array([1 + index // 5]), HEAD) for index in range(10)])])
    assert (scores.det_a, scores.ass_a, scores.mota, scores.idf1) == pytest.approx((100, 50, 90, 50))
    assert scores.hota == pytest.approx(100 * 0.5**0.5)


def test_a_track_that_is_off_to_one_side():
    # 4 px off gives an overlap of 16/24, which passes 13 of HOTA's 19 thresholds.
    assert combine([tally_clip(TRUTH, [(np.array([1]), HEAD + np.array([4, 0]))] * 10)]).hota == pytest.approx(
        1300 / 19
    )


def test_wrae_weighs_clips_by_their_frames():
    tally = tally_clip(TRUTH, TRUTH)
    scores = summarise([ClipScore("a", 30, 100, 110, 100, tally), ClipScore("b", 10, 10, 5, 20, tally)])
    assert (scores.mae, scores.wrae, scores.entries_wrae) == pytest.approx((7.5, 20, 25))
