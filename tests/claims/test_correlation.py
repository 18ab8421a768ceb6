"""A correlation where a unit holds several instances."""

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy import stats

import upliftstudy
from tests.helpers import claim, per_instance, spec
from upliftstudy import InputError

FIELDS = {"of": {"kind": "mean", "metric": "qini", "model": "a"}, "covariate": "size"}


def points():
    """The units' means rise together, while within a unit one value falls as the other rises."""
    random = np.random.default_rng(0)
    family = np.arange(6).repeat([4, 6, 8, 10, 2, 10])
    within = np.tile([-6, 6], 20) * random.random(20).repeat(2)
    qini = (family - within + random.normal(0, 0.3, 40)).round()
    return per_instance(qini, size=(family + within).round(), family=family).sample(fraction=1, shuffle=True, seed=0)


def spearman(table):
    return stats.spearmanr(table["qini"], table["size"]).statistic


def found(table, **options):
    return upliftstudy.correlation(table, **FIELDS, **{"unit": "family"} | options)


def test_version_1_correlates_the_means_and_says_so_and_version_2_asks():
    table = points()
    old = found(table, version=1)
    assert old.estimate > 0.8 and spearman(table) < -0.3
    assert f'6 units, not their 40 instances. With "across: instances" it is {spearman(table):+.2f}' in old.notes[0]
    assert found(table, version=2, across="units").conf_low == old.conf_low
    with pytest.raises(InputError, match='"across" is required'):
        found(table, version=2)


def test_across_instances_leaves_out_whole_units():
    table = points()
    pooled = found(table, across="instances")
    without = np.arctanh([spearman(table.filter(pl.col("family") != family)) for family in range(6)])
    error = np.sqrt(5 * without.var())
    assert (pooled.estimate, pooled.n_units, pooled.units().height) == (approx(spearman(table)), 6, 40)
    expected = np.tanh(stats.t.interval(0.95, 5, np.arctanh(spearman(table)), error))
    assert (pooled.conf_low, pooled.conf_high) == approx(expected)


def test_the_bootstrap_draws_whole_units():
    table = points()
    parts = [table.filter(family=family) for family in range(6)]
    drawn = np.random.default_rng([0, 6]).integers(6, size=(200, 6))
    expected = np.quantile([spearman(pl.concat([parts[unit] for unit in row])) for row in drawn], [0.025, 0.975])
    pooled = found(table, across="instances", interval={"method": "percentile", "replicates": 200})
    assert (pooled.conf_low, pooled.conf_high) == approx(expected)


def test_with_the_instance_as_the_unit_the_two_are_one():
    first, second = (found(points(), unit="instance", version=2, across=across) for across in (None, "instances"))
    assert (first.conf_low, first.conf_high) == (second.conf_low, second.conf_high)


def test_a_stress_test_drops_a_unit_with_its_instances():
    table = points()
    highs = {str(n): found(table, across="instances", where={"family": {"not": n}}).conf_high for n in range(6)}
    bound = float(np.median([*highs.values()]))
    declared = claim({"kind": "correlation", **FIELDS, "across": "instances"}, unit="family", expect={"below": bound})
    result = upliftstudy.check(spec(declared), table, stress=True)
    flips = result._findings.all[0].details["stress"]["units"]["flips"]
    assert flips.keys() == {name for name, high in highs.items() if (high < bound) != result.passed}
    assert result.render("html").count('class="dot"') == 40
