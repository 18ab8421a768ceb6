import inspect
import pickle
import subprocess
import sys
from typing import Literal

import numpy as np
import pandas as pd
import polars as pl
import pytest

import upliftstudy
from tests.helpers import ROOT, claim, results, spec, write_spec
from upliftstudy import Claim, Data, Expect, InputError, Interval, Spec, kinds
from upliftstudy.api.statistics.options import estimate
from upliftstudy.spec.statistic import KINDS

GAP = {"metric": "auuc", "baseline": "qini", "reference": "sqrt_pehe"}


def test_frames_paths_and_specs_give_one_result(cli):
    table = results()
    table.write_parquet("t.parquet")
    indexed = (
        pd.DataFrame(table.to_dict(as_series=False))
        .assign(junk=object(), day=np.datetime64("2020-01-01"))
        .set_index("instance")
    )
    found = [
        upliftstudy.paired_gap(data, **GAP, unit="instance", expect={"above": 0})
        for data in (table, indexed, "t.parquet")
    ]
    assert found[0].tidy().equals(found[1].tidy())
    assert upliftstudy.check(found[0].to_spec(), table).tidy().equals(found[2].tidy())
    found[2].to_spec("specs/gap.yaml")
    assert cli("check", "specs/gap.yaml", "--format", "json").json["claims"][0]["conf_low"] == found[0].conf_low


def test_a_result_prints_like_a_test_and_shows_itself():
    result = upliftstudy.paired_gap(results(), **GAP, unit="instance")
    lines = [line.partition(":")[0] for line in repr(result).splitlines() if ":" in line]
    assert lines == ["tested", "data", "estimate", "95% padded interval", "unit"]
    assert result.verdict is None
    assert "<table>" in result._repr_html_()
    assert result.plot()._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(InputError, match="needs an expectation"):
        result.to_spec()
    assert upliftstudy.check(result.to_spec(expect={"above": -1}), results()).passed


def test_a_spec_built_from_classes_equals_its_yaml(tmp_path):
    statistic = kinds.DesignEffect(of=kinds.PairedGap(**GAP, where={"model": {"not": ["a"]}}), rho=0.1)
    fields = {"id": "gap", "level": "signature", "statement": "A claim.", "unit": "instance"}
    built = Spec(
        version=1,
        data=Data(where={"fold": {"max": 0}}),
        claims=[Claim(**fields, statistic=statistic, expect=Expect(above=0), interval=Interval(method="t"))],
    )
    (tmp_path / "s.yaml").write_text(built.to_yaml())
    direct, loaded = (upliftstudy.check(one, results()).tidy().drop("spec") for one in (built, tmp_path / "s.yaml"))
    assert direct.equals(loaded)
    assert direct["kind", "method"].row(0) == ("design_effect", "t")


@pytest.mark.parametrize("name", [name for name, kind in KINDS.items() if not kind.exact])
def test_each_kind_is_a_real_function_that_passes_on_all_its_arguments(name, monkeypatch):
    function, fields = getattr(upliftstudy, name), KINDS[name].model_fields
    assert pickle.loads(pickle.dumps(function)) is function
    assert f"def {name}(" in inspect.getsource(function)
    parameters = inspect.signature(function).parameters
    own = fields.keys() - {"kind", "where"}
    assert all(parameters[field].default == fields[field].default for field in own if not fields[field].is_required())
    signature = inspect.signature(estimate)
    monkeypatch.setattr(inspect.getmodule(function), "estimate", lambda *given: signature.bind(*given).arguments)
    passed = function(**{parameter: parameter for parameter in parameters})
    assert passed.pop("statistic") == {"kind": name} | {field: field for field in own}
    assert passed.pop("options") | passed == {parameter: parameter for parameter in parameters.keys() - own}
    assert all(f"`{option}`" in function.__doc__ for option in parameters.keys() - own)


def test_a_kind_can_be_defined_late_and_a_subclass_replaces_nothing(monkeypatch):
    monkeypatch.setattr("upliftstudy.spec.statistic.KINDS", dict(KINDS))
    plain = upliftstudy.mean(results(), metric="qini", model="a", unit="instance").estimate

    class Doubled(kinds.Mean):
        def values(self, scope):
            return super().values(scope).with_columns(pl.col("value") * 2)

    class Twice(Doubled):
        kind: Literal["twice"] = "twice"

    fields = {"metric": "qini", "model": "a"}
    statistics = [{"kind": "mean", **fields}, Doubled(**fields), {"kind": "twice", **fields}]
    statistics.append({"kind": "difference", "of": statistics[2], "minus": statistics[0]})
    found = upliftstudy.check(spec(*(claim(one, id=str(n)) for n, one in enumerate(statistics))), results())
    assert found.tidy()["estimate"].to_list() == pytest.approx([plain, 2 * plain, 2 * plain, plain])


def test_power_and_leaderboard_are_the_commands(cli):
    name = write_spec(claim(interval={"method": "t"}))
    power, board = upliftstudy.power(name, units=[10, 20]), upliftstudy.leaderboard(results())
    assert repr(power) == cli("power", name, "--units", 10, "--units", 20).out
    assert power.tidy().equals(upliftstudy.power(name, results(), units=np.array([10, 20]), claims="gap").tidy())
    assert power.plot().axes[0].lines[0].get_ydata().tolist() == power.tidy()["power"].to_list()
    assert repr(board) == cli("leaderboard", "results.csv").out
    assert board.plot().axes[0].lines[0].get_xdata().tolist() == board.tidy()["mean_rank"].to_list()


def test_every_public_function_has_an_example():
    for module in (upliftstudy, upliftstudy.metrics):
        functions = filter(inspect.isfunction, (getattr(module, name) for name in module.__all__))
        assert not [function for function in functions if ">>>" not in function.__doc__]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: upliftstudy.paired_gap(results(), **GAP), '"unit" is required'),
        (lambda: upliftstudy.paired_gap(results(), **GAP, unit="instance", expects={}), 'Did you mean "expect"'),
        (lambda: upliftstudy.check(spec()), "need data"),
        (lambda: upliftstudy.check(spec(), {"a": [1]}), "Polars or pandas"),
        (lambda: upliftstudy.score(results(), treatment=None, outcome="y", scores="s"), "give --treatment"),
        (lambda: upliftstudy.compare(results(), treatment="t", outcome="y", scores={"m": [1]}), "one number for each"),
        (lambda: upliftstudy.power(spec(), mean=1), "need data"),
        (lambda: upliftstudy.power(spec(), mean=1, sd=1, units=2.5), "whole number"),
        (lambda: upliftstudy.leaderboard(results(), metric="qini", better="up"), "higher or lower"),
        (lambda: upliftstudy.leaderboard(results(), columns={"modle": "m"}), 'Did you mean "model"'),
        (lambda: upliftstudy.load_example("ihpd"), 'Did you mean "ihdp"'),
    ],
)
def test_misuse_is_an_input_error(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_checking_loads_no_heavy_library():
    heavy = "sklearn statsmodels lightgbm xgboost matplotlib scipy pandas upliftstudy.bench".split()  # noqa: SIM905
    code = "import sys, upliftstudy.cli; upliftstudy.check('specs/f1.yaml').summary();"
    code += f"print(set({heavy}) & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).strip() == "set()"
