from types import SimpleNamespace

import numpy as np
import pytest

from crowd_perception.evaluation.density import hits
from crowd_perception.evaluation.tables import as_text
from crowd_perception.evaluation.tracking import combine, tally_clip
from crowd_perception.evaluation.video import ClipScore, score_clip, score_document, summarise
from crowd_perception.io.labels import Clip, LabelledPicture
from crowd_perception.tracking.result import Tracks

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


def test_inflow_and_outflow_are_scored_between_matched_frames():
    shown = [[1, 2], [9], [2, 3, 4], [9], [4]]
    clip = Clip("a", "a", [LabelledPicture(None, np.zeros((len(ids), 2)), np.array(ids)) for ids in shown])
    nobody = Tracks(0, np.zeros(0, int), np.zeros((0, 2)), None, None, 4.0)
    flows = [SimpleNamespace(matching=True, inflow=inflow, outflow=1, entries=5) for inflow in (2, 3, 0)]
    score = score_clip(clip, [(flow, nobody) for flow in flows], every=2)
    assert (score.truth, score.flow_errors) == (5, [(1, 0), (0, -1)])
    assert (summarise([score]).miae, summarise([score]).moae) == (0.5, 0.5)


def test_clips_are_grouped_by_density_level():
    tally = tally_clip(TRUTH, TRUTH)
    document = score_document([ClipScore(f"a/{truth}", 9, truth, 200, 0, tally) for truth in (199, 200, 399, 700)])
    assert {level: row["mae"] for level, row in document["by_density"].items()} == {"D0": 1, "D1": 99.5, "D3": 500}
    assert "D3" in as_text(document)


def test_a_found_head_hits_one_true_head_at_most():
    truth = np.array([[0.0, 0], [10, 0], [50, 50]])
    assert hits(truth, np.array([[4.0, 0], [0, 0], [1, 1], [50, 59]])) == 2
    assert hits(truth, truth[:0]) == hits(truth[:0], truth) == 0
