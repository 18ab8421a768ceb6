"""Poor tables that would otherwise get a confident verdict."""

import numpy as np
import polars as pl
import pytest
from pytest import approx

import upliftstudy
from tests.helpers import A_OVER_B, claim, spec


@pytest.mark.parametrize(("metric", "sign"), [("qini", 1), ("sqrt_pehe", -1)])
def test_a_lopsided_printed_interval_stays_lopsided(metric, sign):
    table = pl.DataFrame({"model": ["a", "b"], metric: ["0.30 [0.01, 0.33]", "0.10 [0.06, 0.20]"]})
    statistics = {"kind": "mean", "metric": metric, "model": "a"}, A_OVER_B | {"metric": metric}
    claims = (claim(one, id=one["kind"], unit="published", assume="independent_units") for one in statistics)
    found = upliftstudy.check(spec(*claims, data={"path": "unused.csv", "summaries": {"spread": "interval"}}), table)
    mean, lead = found.tidy().select("conf_low", "conf_high").rows()
    assert mean == approx((0.01, 0.33))
    assert lead == approx(sorted([sign * (0.2 - np.hypot(0.29, 0.1)), sign * (0.2 + np.hypot(0.03, 0.04))]))
