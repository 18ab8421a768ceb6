import numpy as np
import polars as pl
import pytest

import upliftstudy
from upliftstudy.metrics.qini_term import term_share

COLUMNS = {"treatment": "t", "outcome": "y", "scores": ["true", "lucky"], "replicates": 100}


def holdout(average_effect):
    """The score "lucky" is a little worse than "true", and happens to put the treated a little earlier."""
    random = np.random.default_rng(0)
    effect, treated = random.normal(size=2000), random.random(2000) < 0.5
    outcome = (average_effect + effect) * treated + random.normal(size=2000)
    lucky = effect + random.normal(size=2000) + 0.08 * treated
    return pl.DataFrame({"t": treated, "y": outcome, "true": effect, "lucky": lucky})


def test_the_share_is_of_the_variance_between_models():
    assert term_share(np.array([0.0, 7.0]), np.array([0.0, 4.0])) == pytest.approx(9 / 25)
    assert term_share(np.array([7.0]), np.array([4.0])) == pytest.approx(9 / 25)
    assert term_share(np.array([1.0, 1.0]), np.array([1.0, 1.0])) == 0


def test_a_continuous_outcome_alone_is_no_cause_for_a_warning():
    assert "Qini" not in " ".join(upliftstudy.compare(holdout(0), **COLUMNS).warnings)


def test_a_large_average_effect_misleads_qini_but_not_the_ranking_goal():
    result = upliftstudy.compare(holdout(100), **COLUMNS)
    assert 'Qini prefers "lucky", and without the term it prefers "true"' in " ".join(result.warnings)
    assert result.verdict["model"] == "true"
