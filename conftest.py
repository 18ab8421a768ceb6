"""Names that the docstrings' examples use, and settings for every test."""

import os

import numpy as np
import polars as pl
import pytest
from hypothesis import settings

import upliftstudy

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")
# Tests run side by side, so the processes that they start need no threads, and one worker unless they ask for more.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", LOKY_MAX_CPU_COUNT="1")

PLAN = """version: 2
data: {path: results.parquet}
claims:
  - id: gain
    statement: The T-learner has a positive Qini.
    statistic: {kind: mean, metric: qini, model: t_learner}
    unit: instance
    expect: {above: 0}
"""


@pytest.fixture(scope="session")
def ihdp():
    return upliftstudy.load_example("ihdp")


@pytest.fixture(scope="session")
def jobs():
    return upliftstudy.load_example("jobs")


@pytest.fixture(scope="session", autouse=True)
def _example_names(doctest_namespace, ihdp, jobs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    ihdp.select("instance", "model", "repeat", "fold", "qini").write_parquet(folder / "results.parquet")
    (plan := folder / "plan.yaml").write_text(PLAN)
    doctest_namespace.update(upliftstudy=upliftstudy, np=np, pl=pl, ihdp=ihdp, jobs=jobs, folder=folder, plan=plan)


def pytest_addoption(parser):
    parser.addoption("--rewrite-public", action="store_true", help="Rewrite tests/fixtures/public.txt, and stop.")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--rewrite-public"):
        items[:] = [item for item in items if item.name == "test_the_public_surface_is_the_listed_one"]
