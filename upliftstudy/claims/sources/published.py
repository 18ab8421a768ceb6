"""Estimates and spreads as a paper printed them. There are no units to resample, so they are taken on trust."""

from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from upliftstudy.claims.assumptions import ClaimBasis, assumptions_of
from upliftstudy.claims.auditing import estimated, settings_of
from upliftstudy.claims.findings import Finding
from upliftstudy.claims.kinds.base import Weights
from upliftstudy.claims.scope import Scope
from upliftstudy.claims.sources.evaluator import DesignEvaluator, PendingFinding
from upliftstudy.claims.verdict import expectation_notes, weigh
from upliftstudy.errors import InputError, listing
from upliftstudy.inference.interval import Estimate, Settings
from upliftstudy.inference.two_samples import Figure, sum_interval
from upliftstudy.metrics.sample import LARGEST_VALUE
from upliftstudy.spec.loading import Declared

UNPAIRED_NOTE = "A difference between published figures is unpaired, which tends to widen its interval."


def _half_of_last_digit(estimates: pl.Series) -> float:
    """The most that rounds to 0 in a table that prints these."""
    decimals = max(len(np.format_float_positional(value, 12).partition(".")[2]) for value in estimates)
    return 0.5 / 10.0**decimals


class AsPublished(DesignEvaluator):
    def prepare(self, row: Declared) -> PendingFinding:
        statistic, scope = estimated(row.claim.statistic), self.scope(row)
        metric = getattr(statistic, statistic.metric_fields[0])
        read, named = statistic.reads(scope), [getattr(statistic, field) for field in statistic.model_name_fields]
        printed = self._printed(read, metric)
        names = {label: name for name in named for label in self.table.held("model", name)}
        sign = scope.sign(metric) if statistic.directed else 1
        figures = {
            names.get(model, model): Figure(sign * estimate, error, n, sign * skew)
            for model, estimate, error, n, skew in printed.select("model", "estimate", "se", "n", "skew").iter_rows()
        }
        if lacking := sorted(set(named) - figures.keys()):
            raise InputError(f'{listing(lacking)} has no estimate of "{metric}" in these rows.')
        if len(figures) == 1 and read[0].candidates_only:
            raise InputError(f'no rival has an estimate of "{metric}" in these rows.')
        exact = [model for model, figure in figures.items() if figure.error == 0]
        if 0 < len(exact) < len(figures):  # If all are 0, there is no interval.
            hidden = _half_of_last_digit(printed["estimate"])
            figures |= {model: replace(figures[model], error=hidden) for model in exact}
            scope.note(f"The spread of {listing(exact)} is printed as 0, which may hide {hidden:g}. That is used.")
        settings = replace(settings_of(row, self.document.spec.seed), method=self._method(row, printed))
        return partial(self._evaluate, ClaimBasis(row, scope, None, self.document.spelling), figures, settings)

    def _printed(self, read: list[Scope], metric: str) -> pl.DataFrame:
        """The one row of each model that has an estimate."""
        name, keys = self.table.metric(metric), []
        for scope in read:
            scope.select()  # For its notes.
            long_metric = name if self.table.long else None
            keys.append(self.reader.unique_rows(scope.filters, scope.candidates_only, "evaluate", long_metric))
        rows = pl.concat(keys).with_columns(pl.col("model").cast(pl.String))
        for role in ("instance", "repeat", "fold"):
            if len(held := rows[role].unique().sort()) > 1:
                raise InputError(
                    f'"unit: published" needs one row for each model, but these rows have the {role}s '
                    f'{listing(held, 3)}. Keep one with "where"'
                    + ('; or, for a claim across them, use "unit: instance".' if role == "instance" else ".")
                )
        rows = rows.hstack(self.table.printed(metric)[rows["row"]]).drop_nulls("estimate")
        if (extreme := rows.filter(pl.any_horizontal(pl.col("estimate", "se").abs() > LARGEST_VALUE))).height:
            raise InputError(f'"{metric}" is infinite, or beyond {LARGEST_VALUE:g}, in {self._origin(extreme)}.')
        return rows

    def _method(self, row: Declared, printed: pl.DataFrame) -> str:
        summaries = self.document.spec.data.summaries
        method = row.method or ("t" if summaries and summaries.n else "normal")
        if method == "t" and (unsized := printed.filter(pl.col("n").is_null(), pl.col("se").is_not_null())).height:
            raise InputError(
                f'method "t" needs the number of runs, which {self._origin(unsized)} lacks. Give "n" under '
                'data.summaries, or use "interval: {method: normal}".'
            )
        return method

    def _origin(self, rows: pl.DataFrame) -> str:
        return self.table.origin(rows["row"][0])

    def _evaluate(self, basis: ClaimBasis, figures: dict[str, Figure], settings: Settings, stressed: bool) -> Finding:
        def infer(weights: Weights, settings: Settings) -> Estimate:
            return sum_interval([(figures[model], weight) for model, weight in weights], settings)

        claim, assumptions = basis.row.claim, assumptions_of(basis)
        estimate, details = estimated(claim.statistic).from_sums(list(figures), infer, settings)
        notes = [] if assumptions.doubts else expectation_notes(estimate, claim.expect)
        notes += [*([UNPAIRED_NOTE] if len(figures) > 1 else []), *basis.scope.log.notes, *basis.scope.log.gaps]
        if stressed:
            notes.append("Stress tests drop units, so none apply to published summaries.")
        sizes = [int(figure.n) for figure in figures.values() if figure.n]
        return Finding(
            self.document.source.name,
            claim,
            estimate,
            weigh(estimate, claim.expect) if claim.expect else None,
            settings,
            min(sizes, default=None),
            notes=notes,
            details=details | {"published": True},
        ).under(assumptions)
