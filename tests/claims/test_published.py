"""`unit: published`."""

import polars as pl
import pytest
from pytest import approx
from scipy import stats

import upliftstudy
from tests.helpers import claim, spec
from upliftstudy import InputError

PRINTED = pl.DataFrame({"model": ["a", "b", "c"], "sqrt_pehe": ["0.50 ± 0.10", "0.70 ± 0.20", "0.65 ± 0.05"]})
SD = {"spread": "sd", "n": 10}


def found(function=upliftstudy.model_difference, table=PRINTED, summaries=SD, **options):
    options = ({"baseline": "b"} if function is upliftstudy.model_difference else {}) | {"unit": "published"} | options
    options.setdefault("assume", "independent_units")
    return function(table, metric="sqrt_pehe", model="a", summaries=summaries, **options)


def with_b(text):
    return PRINTED.with_columns(pl.col("sqrt_pehe").replace({"0.70 ± 0.20": text}))


def test_a_mean_is_t_with_n_and_otherwise_normal():
    sized, bare = found(upliftstudy.mean), found(upliftstudy.mean, summaries={"spread": "se"})
    assert (sized.method, sized.n_units, bare.method, bare.n_units) == ("t", 10, "normal", None)
    assert (sized.conf_low, sized.conf_high) == approx(stats.t.interval(0.95, 9, 0.5, 0.1 / 10**0.5))
    assert (bare.conf_low, bare.conf_high) == approx(stats.norm.interval(0.95, 0.5, 0.1))
    assert found(upliftstudy.mean).assumptions["independent_units"] == "assumed"


def test_a_difference_touches_0_at_the_level_of_welchs_test():
    level = 1 - stats.ttest_ind_from_stats(0.5, 0.1, 5, 0.7, 0.2, 20, equal_var=False).pvalue
    table = PRINTED.with_columns(runs=pl.Series([5, 20, 3]))
    lead = found(table=table, summaries={"spread": "sd", "n": "runs"}, interval={"confidence": level})
    assert (lead.estimate, lead.conf_low, lead.n_units) == approx((0.2, 0, 5), abs=1e-9)


def test_best_takes_the_least_bounds():
    best, plain = found(upliftstudy.best), [found(baseline=rival) for rival in "bc"]
    wide = [found(baseline=rival, interval={"confidence": 0.975}) for rival in "bc"]
    assert (best.estimate, best.details["rival"]) == (approx(0.15), "c")
    assert (best.conf_low, best.conf_high) == (min(one.conf_low for one in plain), min(one.conf_high for one in wide))


def test_what_is_not_printed_is_not_made_up():
    assert found(upliftstudy.best, with_b("0.70"), expect={"above": 0}).evidence == "not_evaluable"
    assert found(upliftstudy.best, with_b("-")).assumptions["failures_at_random"] == "doubted"
    rounded, most = found(table=with_b("0.75 ± 0.00")), found(table=with_b("0.75 ± 0.005"), summaries={"spread": "se"})
    assert "may hide 0.005" in " ".join(rounded.notes)
    assert found(table=with_b("0.75 ± 0.00"), summaries={"spread": "se"}).conf_low == approx(most.conf_low)
    assert found(upliftstudy.mean, PRINTED.with_columns(sqrt_pehe=pl.lit("1 ± 0"))).conf_low is None


def test_one_table_serves_a_claim_on_each_data_set_and_one_across_them():
    table = pl.concat([with_b(f"0.{digit} ± 0.20").with_columns(instance=digit) for digit in (6, 7, 9)])
    assert found(table=table, where={"instance": 7}).conf_low == found().conf_low
    assert found(table=table, unit="instance").units()["value"].to_list() == approx([0.1, 0.2, 0.4])
    long = table.rename({"sqrt_pehe": "score"}).with_columns(name=pl.lit("sqrt_pehe"))
    columns = {"metric": "name", "value": "score"}
    assert found(table=long, where={"instance": 7}, columns=columns).conf_low == found().conf_low


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"table": with_b("-")}, '"b" has no estimate'),
        ({"table": pl.concat([PRINTED, PRINTED])}, "several rows"),
        ({"table": PRINTED.with_columns(instance="model")}, 'have the instances "a", "b"'),
        ({"summaries": None}, "needs the spread"),
        ({"summaries": None, "version": 2}, "needs the spread"),
        ({"summaries": {"spread": "se"}, "interval": {"method": "t"}}, "needs the number of runs"),
        ({"interval": {"method": "bca"}}, "the method is t or normal"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        found(**options)


def test_every_format_shows_it(tmp_path):
    statistic = {"kind": "best", "metric": "sqrt_pehe", "model": "a"}
    claims = spec(claim(statistic, unit="published", assume="independent_units"), data={"summaries": {"spread": "se"}})
    result = upliftstudy.check(claims, PRINTED, stress=True)
    assert result.report(tmp_path)
    assert all("Vouched for" in result.render(name) for name in ("text", "markdown", "html", "latex", "csv", "json"))
    assert "From the published estimates and spreads" in result.render("markdown")
    assert not upliftstudy.power(claims, PRINTED).tidy()["power"].count()
