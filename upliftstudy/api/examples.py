"""The tables and the spec that serve as examples."""

from pathlib import Path

import polars as pl

from upliftstudy.errors import InputError, suggestion
from upliftstudy.tables.published import PREFIX, PUBLISHED, published_names

EXAMPLES = {
    "ihdp": "studies/ihdp/results.parquet",
    "jobs": "studies/jobs/results.parquet",
    "yablochnikovds": "published:yablochnikovds",
}


def example_file(name: str) -> Path:
    """A wheel holds copies of some of the checkout's files, under the same relative names."""
    package = Path(__file__).resolve().parent.parent
    return next(root for root in (package / "_examples", package.parent) if root.is_dir()) / name


def load_example(name: str) -> pl.DataFrame:
    """A stored result table.

    "ihdp" and "jobs" are our own runs. "yablochnikovds" is the published results of
    github.com/yablochnikovds/uplift-bench, under the MIT licence. Those are found under `UPLIFTSTUDY_DATA` or in the
    cache, or else downloaded.

    >>> upliftstudy.load_example("ihdp")["instance"].n_unique()
    100
    """
    if name not in EXAMPLES:
        raise InputError(f'no example "{name}". {suggestion(name, EXAMPLES)}')
    if EXAMPLES[name].startswith(PREFIX):
        files = [PUBLISHED[one].fetch() for one in published_names(EXAMPLES[name])]
        return pl.concat([pl.read_csv(file.read_bytes()) for file in files], how="diagonal_relaxed")
    return pl.read_parquet(example_file(EXAMPLES[name]), glob=False)
