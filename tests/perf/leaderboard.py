"""`leaderboard` beside autorank. Run with `python -m tests.perf.leaderboard`.

It needs `pip install autorank`. On such data autorank runs Friedman's test and Nemenyi's, which need only the mean
ranks. The leaderboard tests every pair on its own instances, so the same job is also timed in SciPy.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from tests.helpers import COMMAND
from tests.perf.measuring import medians, process

WIDE = (
    "import sys, pandas; wide = pandas.read_csv(sys.argv[1]).pivot(index='instance', columns='model', values='loss');"
)
AUTORANK = WIDE + "import autorank; autorank.autorank(wide, order='ascending', force_mode='nonparametric')"
SCIPY = WIDE + (
    "import itertools, numpy, scipy.stats, statsmodels.stats.multitest as many;"
    "pairs = itertools.combinations(numpy.log(wide.to_numpy().T), 2);"
    "many.multipletests([scipy.stats.wilcoxon(*pair).pvalue for pair in pairs], method='holm')"
)


def leaderboards(folder):
    for models, instances in ((6, 24), (100, 1000)):
        model, instance = np.divmod(np.arange(models * instances), instances)
        loss = np.random.default_rng(0).lognormal(model / models)
        pl.DataFrame({"instance": instance, "model": model, "loss": loss}).write_csv(path := folder / "t.csv")
        ours, autorank, scipy = medians(
            process(*COMMAND, "leaderboard", path, "--metric", "loss", "--better", "lower"),
            *(process(sys.executable, "-c", code, path) for code in (AUTORANK, SCIPY)),
            rounds=3,
        )
        print(
            f"{models} models on {instances:,} instances: {ours:.1f} s, {autorank / ours:.1f} times as fast as "
            f"autorank ({autorank:.1f} s), and {scipy / ours:.1f} times SciPy's loop ({scipy:.1f} s)",
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        leaderboards(Path(name))
