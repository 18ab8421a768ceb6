"""The paper's diagnostic: do Qini, AUUC and uplift-at-k tell the same story?"""

from dataclasses import dataclass
from itertools import combinations

import polars as pl

from upliftstudy.metrics.sample import Floats

WEAK_AGREEMENT = 0.5


@dataclass(frozen=True)
class Agreement:
    winners: dict[str, list[str]]
    correlations: dict[tuple[str, str], float | None]

    @property
    def same_winner(self) -> bool:
        return not self.winners or bool(set.intersection(*(set(models) for models in self.winners.values())))

    @property
    def unstable(self) -> bool:
        return not self.same_winner or any(
            rho is not None and rho < WEAK_AGREEMENT for rho in self.correlations.values()
        )


def agreement(metrics: dict[str, Floats], models: list[str]) -> Agreement:
    values = pl.DataFrame(metrics).fill_nan(None).select(pl.all().round_sig_figs(12))
    winners = {
        column.name: [model for model, value in zip(models, column, strict=True) if value == column.max()]
        for column in values
        if column.count()
    }
    correlations = {
        pair: values.select(pair).drop_nulls().select(pl.corr(*pair, method="spearman").fill_nan(None)).item()
        for pair in combinations(winners, 2)
    }
    return Agreement(winners, correlations)
