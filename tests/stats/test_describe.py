"""Descriptions and pools, held against NumPy, SciPy and exact arithmetic."""

import math
import statistics

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import special, stats

from tholos.stats.describe import (
    Description,
    describe,
    pool_bounds,
    pool_probabilities,
    pool_quantities,
    quantiles,
)

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

ANY_NUMBER = st.floats(allow_nan=False, allow_infinity=False)
HUGE = 1.5 * 2.0**1023


def arrays(elements, least=1):
    return st.lists(elements, min_size=least, max_size=30).map(lambda xs: np.array(xs, float))


@given(arrays(st.integers(-900, 900).map(lambda n: n / 10)), st.integers(0, 100))
def test_quantiles_are_numpys(values, percent):
    for type, method in {6: "weibull", 7: "linear"}.items():
        expected = np.percentile(values, [percent], method=method)
        assert quantiles(values, [percent / 100], type) == approx(expected, abs=1e-9)


@given(arrays(st.integers(1, 900).map(lambda n: n / 10), 2), st.sampled_from([1e-300, 1, 1e300]))
def test_description_at_any_magnitude(values, size):
    for type, method in {6: "weibull", 7: "linear"}.items():
        mean, sd, cv, *quartiles = describe(values * size, type)
        assert mean / size == approx(statistics.mean(values))
        assert sd / size == approx(statistics.stdev(values))
        assert cv == approx(statistics.stdev(values) / statistics.mean(values))
        assert np.array(quartiles) / size == approx(
            np.percentile(values, [25, 50, 75], method=method)
        )


@given(arrays(ANY_NUMBER))
def test_no_figure_is_nan_or_infinite(values):
    figures = [*describe(values, 6), *pool_quantities(values).values()]
    assert all(figure is None or math.isfinite(figure) for figure in figures)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([], Description()),
        ([4], Description(4, None, None, 4, 4, 4)),
        ([0.1] * 3, Description(0.1, 0, 0, 0.1, 0.1, 0.1)),
        ([0, 0], Description(0, 0, None, 0, 0, 0)),
        ([-1, 1, 3], Description(1, 2, None, 0, 1, 2)),
        ([-HUGE, HUGE], Description(0, None, None, -HUGE / 2, 0, HUGE / 2)),
    ],
)
def test_what_is_undefined_is_none(values, expected):
    assert describe(np.array(values, float), 7) == expected


@given(arrays(st.floats(1e-9, 1 - 1e-9)))
def test_pools_are_scipys(values):
    plain = {"mean": np.mean(values), "median": np.median(values)}
    log_odds = special.expit(special.logit(values).mean())
    assert pool_probabilities(values) == approx(plain | {"log_odds": log_odds})
    assert pool_quantities(values) == approx(plain | {"geometric_mean": stats.gmean(values)})


@given(arrays(st.floats(0, 1)))
def test_a_pool_lies_among_the_answers(values):
    assert all(values.min() <= pool <= values.max() for pool in pool_probabilities(values).values())


@pytest.mark.parametrize(
    ("values", "read_as"),
    [([0, 0.5], [0.001, 0.5]), ([1, 0.2], [0.999, 0.2]), ([0, 1e-6, 0.5], [1e-6, 1e-6, 0.5])],
)
def test_certainty_is_moved_in_but_never_past_another_answer(values, read_as):
    expected = special.expit(special.logit(read_as).mean())
    assert pool_probabilities(np.array(values))["log_odds"] == approx(expected)


def test_zero_has_no_geometric_mean():
    assert pool_quantities(np.array([0.0, 4])) == {"mean": 2, "median": 2}


def test_bounds_are_pooled_where_given():
    assert pool_bounds(np.array([1, np.nan, 4]), np.full(3, np.nan)) == {"lower": 2.5}
