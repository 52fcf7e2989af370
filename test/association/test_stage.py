from dataclasses import replace

import numpy as np
import pytest

from crowd_perception.association.stage import AssociationStage
from crowd_perception.frame import SECOND
from crowd_perception.io.datasets import read_dataset
from crowd_perception.tracking.assignment import pair_by_votes


def matched(results):
    return [result for result in results if result.association.matching]


def test_the_parts_add_up_to_the_global_maps(results):
    by_stamp = {result.frame.stamp: result.density.map.persons for result in results}
    assert len(matched(results)) >= 8
    for result in matched(results)[1:]:
        parts = result.association.matching
        assert np.array_equal(parts.shared.persons + parts.inflow.persons, by_stamp[result.frame.stamp])
        assert np.array_equal(parts.reference_shared.persons + parts.outflow.persons, by_stamp[parts.reference_stamp])


def test_entries_is_the_first_count_plus_every_inflow(results):
    expected = results[0].density.count + sum(result.association.inflow for result in results[1:])
    assert results[-1].association.entries == pytest.approx(expected)


def test_a_repeated_frame_has_almost_no_inflow(results):
    stage, frame = AssociationStage(), results[0].density
    stage.process(frame)
    assert stage.process(replace(frame, stamp=SECOND)).inflow < 0.03 * frame.count


def test_people_on_ground_that_comes_into_view_are_inflow(results):
    earlier, later = results[0].density, results[-1].density
    far_away = replace(later.motion, to_anchor=np.array([[1, 0, 2000], [0, 1, 0], [0, 0, 1.0]]))
    stage = AssociationStage()
    stage.process(earlier)
    association = stage.process(replace(later, motion=far_away))
    assert association.inflow == pytest.approx(later.count, rel=0.02)
    assert association.outflow == pytest.approx(earlier.count, rel=0.02)


def right_votes(densities, labels):
    """The share of DVTrack's pairs that join one and the same person."""
    stage, right = AssociationStage(), []
    names = [
        truth.ids[np.linalg.norm(frame.heads.positions[:, None] - truth.heads, axis=2).argmin(axis=1)]
        for frame, truth in zip(densities, labels, strict=True)
    ]
    for index, frame in enumerate(densities):
        earlier, later = pair_by_votes(stage.process(frame).matching.votes)
        right += list(names[index - 1][earlier] == names[index][later])
    return np.mean(right)


def test_matching_is_right_and_needs_the_descriptors(flight, results):
    labels, densities = read_dataset(flight[0].parents[2])[0].frames[::3], [result.density for result in results[::3]]
    rng = np.random.default_rng(0)
    shuffled = [
        replace(one, descriptors=replace(one.descriptors, vectors=rng.permutation(one.descriptors.vectors)))
        for one in densities
    ]
    assert right_votes(densities, labels) > 0.9
    assert right_votes(shuffled, labels) < right_votes(densities, labels) - 0.1
