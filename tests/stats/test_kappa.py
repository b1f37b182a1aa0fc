import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from tholos.stats.kappa import cohen_kappa

CELLS = np.divmod(np.arange(9), 3)


def by_scikit_learn(weights):
    return cohen_kappa_score(*CELLS, sample_weight=np.ravel(weights))


@pytest.mark.filterwarnings("ignore")  # where it is undefined
@given(st.lists(st.sampled_from([0, 0, 0, 1, 2, 40]), min_size=9, max_size=9).filter(any))
def test_kappa_is_scikit_learns(counts):
    found = cohen_kappa(np.reshape(counts, (3, 3)).tolist())
    expected = by_scikit_learn(counts)
    assert (found.value if found else np.nan) == pytest.approx(expected, nan_ok=True)


def test_the_interval_is_the_delta_methods_on_scikit_learns_kappa():
    table = np.array([[30, 4, 9], [2, 5, 6], [5, 8, 131]])
    shares, step = table.ravel() / table.sum(), 1e-6 * np.eye(9)
    slopes = np.array([by_scikit_learn(shares + h) - by_scikit_learn(shares - h) for h in step])
    slopes /= 2e-6
    margin = 1.96 * np.sqrt((shares @ slopes**2 - (shares @ slopes) ** 2) / table.sum())
    kappa, interval = cohen_kappa(table.tolist())
    assert interval == pytest.approx((kappa - margin, kappa + margin), abs=1e-5)


def test_where_it_or_its_interval_is_undefined():
    assert cohen_kappa([[0, 0], [0, 0]]) is None
    assert cohen_kappa([[0, 0], [0, 9]]) is None
    assert cohen_kappa([[3, 0], [0, 9]]) == (1, None)
    assert cohen_kappa([[3, 1], [0, 9]]).interval[1] == 1
