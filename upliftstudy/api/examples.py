"""The tables and the spec that ship inside the package."""

from pathlib import Path

import polars as pl

from upliftstudy.errors import InputError, suggestion

EXAMPLES = ("ihdp", "jobs")


def example_file(name: str) -> Path:
    """A wheel holds copies of some of the checkout's files, under the same relative names."""
    package = Path(__file__).resolve().parent.parent
    return next(root for root in (package / "_examples", package.parent) if root.is_dir()) / name


def load_example(name: str) -> pl.DataFrame:
    """A stored result table of our own run: "ihdp" or "jobs".

    >>> upliftstudy.load_example("ihdp")["instance"].n_unique()
    100
    """
    if name not in EXAMPLES:
        raise InputError(f'no example "{name}". {suggestion(name, EXAMPLES)}')
    return pl.read_parquet(example_file(f"studies/{name}/results.parquet"), glob=False)
