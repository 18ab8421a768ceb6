"""A new statistic, metric, goal, estimator or data set is one definition. The code is that of CONTRIBUTING.md."""

import re
import subprocess
import sys

import pytest

from tests.helpers import ROOT

USE = """
import upliftstudy

study = {"data": {"name": "coin"}, "models": ["first_feature"], "score_columns": ["x2"]}
table = upliftstudy.run(study, jobs=1)
assert table["status"].to_list() == ["ok"] * 54, table["message"]
claim = {"id": "a", "level": "signature", "statement": "New.", "unit": "instance", "expect": {"above": 0}}
claim["statistic"] = {"kind": "spread", "metric": "peak_gain"}
result = upliftstudy.check({"version": 1, "claims": [claim]}, table)
cells = table.pivot("model", index="instance", values="peak_gain", aggregate_function="mean")
assert abs(result.tidy()["estimate"].item() - (cells["first_feature"] - cells["x2"]).abs().mean()) < 1e-6
assert "the highest point" in result.render("html")
people = {"t": [0, 1] * 50, "y": [0, 1, 1, 1] * 25, "s": range(100)}
found = upliftstudy.compare(pl.DataFrame(people), treatment="t", outcome="y", scores="s", goal="peak")
assert found.verdict["metric"] == "peak_gain" and "peak_gain" in found.render("html")
"""


@pytest.mark.slow
def test_the_five_examples_work_end_to_end():
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "CONTRIBUTING.md").read_text("utf-8"), re.DOTALL)
    assert len(examples) == 5
    done = subprocess.run([sys.executable, "-c", "\n".join([*examples, USE])], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
