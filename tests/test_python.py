import inspect
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import upliftstudy
from tests.helpers import ROOT, results, spec
from upliftstudy import Claim, Data, Expect, InputError, Interval, Spec, kinds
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
    assert lines == ["tested", "data", "estimate", "95% studentized interval", "unit"]
    assert result.verdict is None
    assert "<table>" in result._repr_html_()
    assert result.plot()._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(InputError, match="needs an expectation"):
        result.to_spec()
    assert upliftstudy.check(result.to_spec(expect={"above": 0}), results()).passed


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


def test_every_estimated_kind_is_a_function_with_its_fields():
    for name, kind in KINDS.items():
        if not kind.exact:
            assert (
                kind.model_fields.keys() - {"kind"} <= inspect.signature(getattr(upliftstudy, name)).parameters.keys()
            )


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
        (lambda: upliftstudy.score(results(), treatment=None, outcome="y", scores="s"), '"treatment" is required'),
        (lambda: upliftstudy.compare(results(), treatment="t", outcome="y", scores={"m": [1]}), "expected text"),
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
