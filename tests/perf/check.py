"""`check`: its start-up, and how it grows. Run with `python -m tests.perf.check`."""

import itertools
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from tests.helpers import COMMAND, GAP, ROOT, claim, spec
from tests.perf.measuring import medians, process, time_and_memory
from upliftstudy.spec.model import yaml_text


def start_up():
    imports = process(sys.executable, "-c", "import polars, numpy, pydantic, rich.table")
    specs = ("specs/f1.yaml", "specs/selectors.yaml")
    base, *times = medians(imports, *(process(*COMMAND, "check", name) for name in specs), rounds=11)
    for name, ours in zip(specs, times, strict=True):
        print(f"check {name}: {ours:.2f} s, {ours / base:.1f} times the bare imports ({base:.2f} s)")


def combinations(folder):
    """200 combinations on the F1 tables: 2 studies, 10 sets of models and 10 metrics."""
    paths = [str(ROOT / "studies" / name / "results.parquet") for name in ("ihdp", "ihdp_tuned_qini/*")]
    pairs = list(itertools.combinations(["s_learner", "t_learner", "x_learner", "r_learner", "dr_learner"], 2))
    metrics = ["auuc", "auuc_gain", "rate_autoc", "rate_qini", "qini_weighted", "qini_residual"]
    metrics += [f"uplift_at_{percent}" for percent in (10, 20, 30, 50)]
    each = {"by": "study", "where.model": [{"not": list(pair)} for pair in pairs], "metric": metrics}
    for name, fields in (("one", {"where": {"study": "ihdp_tuned_qini"}}), ("all", {"each": each})):
        values = spec(claim(expect={"above": -1}, **fields), data={"path": paths})
        (folder / f"{name}.yaml").write_text(yaml_text(values))
    one, many = medians(*(process(*COMMAND, "check", folder / f"{name}.yaml") for name in ("one", "all")), rounds=5)
    print(f"200 combinations: {many:.2f} s, {many / one:.1f} times one claim's command ({one:.2f} s)")


def growth(folder):
    metrics = [f"uplift_at_{percent}" for percent in range(1, 11)]
    for rows, claims, method in (
        (5_400, 10, "studentized"),
        (54_000, 10, "studentized"),
        (54_000, 100, "studentized"),
        (540_000, 10, "t"),
        (5_400_000, 10, "t"),
        (5_400_000, 1000, "t"),
    ):
        row, random = np.arange(rows), np.random.default_rng(0)
        keys = {"instance": row // 54, "model": row // 9 % 6, "repeat": row // 3 % 3, "fold": row % 3}
        values = {name: random.random(rows) for name in ("qini", "sqrt_pehe", *metrics)}
        pl.DataFrame(keys | values).write_parquet(folder / "t.parquet")
        declared = [
            claim(GAP | {"metric": metrics[n % 10]}, id=f"c{n}", interval={"method": method}) for n in range(claims)
        ]
        (folder / "s.yaml").write_text(yaml_text(spec(*declared, data={"path": "t.parquet"})))
        took, memory = time_and_memory("check", folder / "s.yaml", "--format", "json")
        print(f"{rows:,} rows, {claims:,} claims, {method}: {took:.1f} s, {memory:.2f} GB", flush=True)


if __name__ == "__main__":
    start_up()
    with tempfile.TemporaryDirectory() as name:
        combinations(Path(name))
        growth(Path(name))
