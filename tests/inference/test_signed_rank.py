import itertools

import numpy as np
import pytest
from pytest import approx

from upliftstudy.inference import signed_rank
from upliftstudy.inference.signed_rank import signed_rank_cdf, signed_rank_depth, walsh_averages


def test_the_law_is_that_of_every_choice_of_signs():
    sums = np.array(list(itertools.product((0, 1), repeat=9))) @ np.arange(1, 10)
    assert signed_rank_cdf(9) == approx([np.mean(sums <= w) for w in range(46)])


def test_the_normal_law_takes_over_smoothly(monkeypatch):
    monkeypatch.setattr(signed_rank, "MOST_EXACT", 0)
    assert signed_rank_cdf(500)[signed_rank_depth(500, 0.025) - 1] == approx(0.025, abs=1e-4)


@pytest.mark.parametrize("digits", [0, 1, 12])
@pytest.mark.parametrize("most_listed", [0, 100])
def test_listed_and_counted_averages_are_those_of_a_loop(digits, most_listed, monkeypatch):
    monkeypatch.setattr(signed_rank, "MOST_LISTED", most_listed)
    values = np.random.default_rng(digits).standard_cauchy(15).round(digits)
    slow = sorted((a + b) / 2 for a, b in itertools.combinations_with_replacement(values, 2))
    found = walsh_averages(values, list(range(len(slow))))
    assert found == approx(slow, rel=1e-12)
    assert (np.sign(found) == np.sign(slow)).all()
