import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from crowd_perception.tracking.assignment import pair_by_votes


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), max_size=40))
def test_votes_are_paired_as_well_as_by_the_dense_hungarian_method(votes):
    votes, table = np.array(votes, int).reshape(-1, 2), np.zeros((7, 7))
    np.add.at(table, tuple(votes.T), 1)
    rows, columns = pair_by_votes(votes)
    assert table[rows, columns].sum() == table[linear_sum_assignment(table, maximize=True)].sum()
    assert len(set(rows)) == len(set(columns)) == np.count_nonzero(table[rows, columns]) == len(rows)
