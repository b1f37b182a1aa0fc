import numpy as np
import pytest

from tholos.stats.uncertainty import resampled, share_interval
from tholos.stats.voices import recurring, voices_if_bias, voices_if_signal

ITEMS, PANEL = 200, 6


def noise(seed, columns=PANEL):
    return np.random.default_rng(seed).normal(size=(ITEMS, columns))


@pytest.mark.parametrize(
    ("values", "if_bias", "if_signal"),
    [
        (noise(1), 6, 6),
        (noise(1, 1).repeat(PANEL, axis=1) + np.arange(PANEL), 1, 1),  # clones, some harsher
        (noise(1, 2).repeat(3, axis=1), 2, 2),  # two blocs
        (noise(1) + 5 * noise(2, 1), 1, 6),  # independent judges of very different items
    ],
)
def test_voices_of_panels_whose_truth_is_known(values, if_bias, if_signal):
    assert voices_if_bias(values, 0).estimate == pytest.approx(if_bias, rel=0.25)
    assert voices_if_signal(values, 0).estimate == pytest.approx(if_signal, rel=0.25)


def test_answers_that_never_vary_have_no_number():
    same = np.ones((10, 1)) * np.arange(4)
    assert voices_if_bias(same, 0) is voices_if_signal(same, 0) is None


def test_only_lasting_differences_recur():
    found = recurring(noise(1) + noise(2), noise(1) + noise(3), 0)
    assert 0.4 < found.low < 0.5 < found.high < 0.6


def test_an_interval_on_five_items_seldom_finds_what_is_not_there():
    samples = np.random.default_rng(0).normal(size=(100, 5))
    found = [resampled(sample, np.mean, seed) for seed, sample in enumerate(samples)]
    assert sum(not each.low < 0 < each.high for each in found) <= 10


def test_the_exact_interval_matches_its_closed_form():
    assert share_interval(6, 6) == pytest.approx((1, 0.025 ** (1 / 6), 1))
    assert share_interval(0, 6) == pytest.approx((0, 0, 1 - 0.025 ** (1 / 6)))


def test_a_crowd_of_three_blocs_is_three_voices():
    crowd = noise(1, 3)[:40].repeat(100, axis=1)
    assert voices_if_signal(crowd, 0).estimate == pytest.approx(3, rel=0.1)
    kish = crowd.var(axis=0).mean() / crowd.mean(axis=1).var()
    assert voices_if_bias(crowd, 0).estimate == pytest.approx(kish)
