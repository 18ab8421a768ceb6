"""`check`: its start-up, and how it grows. Run with `python -m tests.perf.check`."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from tests.helpers import COMMAND, GAP, claim, spec
from tests.perf.measuring import medians, process, time_and_memory
from upliftstudy.spec.model import yaml_text


def start_up():
    imports = process(sys.executable, "-c", "import polars, numpy, pydantic, rich.table")
    base, ours = medians(imports, process(*COMMAND, "check", "specs/f1.yaml"), rounds=11)
    print(f"check specs/f1.yaml: {ours:.2f} s, {ours / base:.1f} times the bare imports ({base:.2f} s)")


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
        growth(Path(name))
