"""Models ranked by the proper objective of each family, and which of them can be told apart."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from upliftstudy.assumptions import Assessments
from upliftstudy.claims.board_assumptions import Vouching, basis_of
from upliftstudy.claims.kinds.standing import ranks_of_all
from upliftstudy.claims.reader import Reader, rounded_mean
from upliftstudy.claims.scope import Scope, require_direction
from upliftstudy.errors import InputError, listing
from upliftstudy.inference.arrays import Floats
from upliftstudy.inference.interval import Estimate, Settings
from upliftstudy.inference.location import mean_interval
from upliftstudy.inference.pairwise import PairTests, compare_pairs, critical_difference
from upliftstudy.metrics.definitions import Direction
from upliftstudy.metrics.sample import LARGEST_VALUE
from upliftstudy.spec.metrics import direction_of
from upliftstudy.spec.model import Spec
from upliftstudy.spec.where import Condition
from upliftstudy.tables.results import ResultTable

MOST_MODELS = 500
MOST_DIFFERENCES = 500_000_000
MOST_DATA_SETS = 10
"""A board of so few instances also keeps each one's figures, for a paper's table."""
MOST_RESAMPLED = 5_000
"""Instances."""
MOST_FULLY_RESAMPLED = 20_000
"""Models times instances."""
UNFINISHED = ("skipped", "timeout", "error")


@dataclass(frozen=True)
class BoardRow:
    model: str
    estimate: float | None
    conf_low: float | None
    conf_high: float | None
    sd: float | None
    """Between instances."""
    n_units: int
    skipped: int
    timeout: int
    error: int
    missing: int
    """Rows that finished without a value, and instances in which it has no row at all."""
    mean_rank: float | None
    wins: int | None = None
    rank_low: int | None = None
    rank_high: int | None = None


@dataclass(frozen=True)
class Pair:
    model: str
    baseline: str
    wins: int
    ties: int
    losses: int
    p_value: float | None
    apart: bool | None
    """None if an assumption is doubted."""
    leader: str | None
    """The better of the two, if they are apart."""


@dataclass(frozen=True)
class Board:
    family: str
    study: str
    metric: str
    better: Direction
    instances: int
    rows: list[BoardRow]
    pairs: list[Pair]
    on_ratios: bool
    """Whether pairs were tested on log ratios, and not on differences."""
    critical_difference: float | None
    assumptions: Assessments
    notes: list[str]
    data_sets: dict[str, dict[str, tuple[float, float | None]]]
    """By instance and model, the mean and the standard deviation of the runs. Empty if instances are many."""


def leaderboards(
    table: ResultTable, spec: Spec, metric: str | None, better: Direction | None, vouching: Vouching
) -> list[Board]:
    """A board for each family, and within it for each study, since studies are never averaged."""
    if better not in (None, "higher", "lower") or (better and not metric):
        raise InputError('"better" is higher or lower. It is the direction of a metric, so name that too (--metric).')
    directions = table.directions | spec.metrics | ({metric: better} if metric and better else {})
    if metric and not direction_of(table.metric(metric), directions):
        raise InputError(f'"{metric}" is not a built-in metric, so say if higher or lower is better (--better).')
    whole = Scope(Reader(table), directions).within(spec.data.where)
    vouching = replace(vouching, names={*vouching.names, *spec.assume})
    return [
        _board(scope, group, metric or _objective(scope, spec.metrics), spec.seed, vouching)
        for group, scope in _studies(whole)
    ]


def _studies(whole: Scope) -> Iterator[tuple[dict[str, str | None], Scope]]:
    table, rows = whole.reader.table, whole.reader.kept(whole.filters)["row"]
    columns = [name for name in ("family", "study") if table.find(name) and table.distinct(name)]
    labels = pl.DataFrame([table.labels(name).gather(rows).alias(name) for name in columns])
    for group in labels.unique().sort(columns, nulls_last=True).to_dicts() if columns else [{}]:
        # A null cannot be listed, but `not` keeps it.
        filters = {
            (name, Condition(tuple(table.distinct(name)), negated=True) if value is None else Condition((value,)))
            for name, value in group.items()
        }
        yield group, replace(whole, filters=whole.filters | filters)


def _objective(scope: Scope, declared: Mapping[str, object]) -> str:
    """The true error where it is known, the trial's policy risk on Jobs-like data, and else a ranking metric."""
    table, rows = scope.reader.table, scope.reader.select(scope.filters, False).rows["row"]

    def has(metric: str) -> bool:
        if table.long:
            return metric in table.labels("metric").gather(rows)
        return bool(table.find(metric)) and table.numbers(metric).gather(rows).count() > 0

    design = set(table.labels("design").gather(rows)) if table.find("design") else set()
    ranking = "qini" if has("policy_risk") or not has("auuc_gain") else "auuc_gain"
    # We give every binary outcome a policy risk, even where scores only rank. Others give it when they mean it.
    by_risk = "mixed" in design or has("qini_randomized") or not (table.scored_here or design - {None})
    options = ["sqrt_pehe", *(["policy_risk"] if by_risk else []), f"{ranking}_weighted", ranking]
    if found := next(filter(has, options), None) or (rows.is_empty() and ranking):
        return found
    names = table.distinct("metric") if table.long else table.columns
    directed = [name for name in declared if has(name)] or [
        name for name in names if direction_of(name, scope.directions)
    ]
    if len(directed) == 1:
        return directed[0]
    choices = f", such as {listing(directed, 6)}" if directed else ""
    raise InputError(
        f"{table.name} has none of sqrt_pehe, policy_risk and qini. Name the objective with --metric{choices}."
    )


def _board(scope: Scope, group: Mapping[str, str | None], metric: str, seed: int, vouching: Vouching) -> Board:
    better, selection = require_direction(metric, scope.directions), scope.selection
    names = group.get("family") or "", group.get("study") or ""
    _refuse_too_many(len(scope.candidates().selection.models), selection.instances)
    instances, mean_ranks = _mean_ranks(scope, metric)
    values, left_out = _values(scope, scope.sums(metric)), _left_out(scope, metric)
    basis = basis_of(scope, metric, [model for model in values if not np.isnan(values[model]).all()], vouching)
    assumptions, extremes = basis.assumptions, _extremes(scope, metric, basis.stand_ins)
    settings = None if assumptions.doubts else _settings(len(values), selection.instances, seed)
    rows = [
        _row(model, [one[model] for one in (values, *extremes)], left_out[model], mean_ranks.get(model), settings)
        # Models with equally many values share their draws, and few sets of draws are kept.
        for model in sorted(values, key=lambda model: np.isnan(values[model]).sum())
    ]
    sign = scope.sign(metric)
    rows.sort(key=lambda row: (row.mean_rank or np.inf, row.estimate is None, -sign * (row.estimate or 0), row.model))

    candidates = scope.candidates().selection.models if instances else []
    models = [row.model for row in rows if row.n_units and row.model in candidates]
    # An error grows with the scale of its instance, which a ratio cancels.
    on_ratios = better == "lower" and not any((values[model] <= 0).any() for model in models)

    def turned(by_model: Mapping[str, Floats]) -> Floats:
        matrix = np.array([by_model[model] for model in models]).reshape(len(models), selection.instances)
        with np.errstate(divide="ignore"):
            return sign * (np.log(np.maximum(matrix, 0)) if on_ratios else matrix)

    oriented, ends, trusted = turned(values), list(map(turned, extremes)), not assumptions.doubts
    tests = compare_pairs(oriented, (np.minimum(*ends), np.maximum(*ends)) if ends else None)
    standings = dict(zip(models, _standings(oriented, tests, trusted), strict=True))
    rows = [replace(row, **standings.get(row.model, {})) for row in rows]
    testable = trusted and len(mean_ranks) > 1 and instances > 1
    distance = critical_difference(len(mean_ranks), instances) if testable else None
    return Board(
        *names, metric, better, instances, rows, _pairs(models, tests, trusted), on_ratios, distance, assumptions,
        _notes(scope, instances, rows), _data_sets(scope, metric) if 1 < instances <= MOST_DATA_SETS else {},
    )  # fmt: skip


def _settings(models: int, instances: int, seed: int) -> Settings:
    """Those of a `mean` claim. On a large board its draws would take far longer than all the tests of pairs."""
    if instances > MOST_RESAMPLED:
        return Settings("t")
    settings = Settings("guarded", seed=seed)
    return settings if max(models, 20) * instances <= MOST_FULLY_RESAMPLED else replace(settings, replicates=2000)


def _refuse_too_many(models: int, instances: int) -> None:
    if models > MOST_MODELS or models * (models - 1) // 2 * instances > MOST_DIFFERENCES:
        raise InputError(
            f"{models:,} models on {instances:,} instances are past a leaderboard's limit of {MOST_MODELS} models, and "
            f'of {MOST_DIFFERENCES:,} pairs times instances. Choose among them with "where", under a spec\'s data.'
        )


def _values(scope: Scope, sums: pl.DataFrame) -> dict[str, Floats]:
    """Each model's mean in every instance, in one order, and NaN where it has none."""
    selection = scope.selection
    matrix = np.full((len(selection.models), selection.instances), np.nan)
    means = sums.select(
        pl.col("model").cast(pl.String).cast(pl.Enum(selection.models)).to_physical(),
        pl.col("instance").rank("dense") - 1,
        value=rounded_mean(pl.col("total"), pl.col("count")),
    )
    matrix[means["model"].to_numpy(), means["instance"].to_numpy()] = means["value"].to_numpy()
    return dict(zip(selection.models, matrix, strict=True))


def _extremes(scope: Scope, metric: str, stand_ins: pl.DataFrame) -> list[dict[str, Floats]]:
    """The values again, with every lost run counted low, and then high. None if no run is to be allowed for."""
    if stand_ins.is_empty():
        return []
    seen = scope.sums(metric).drop("rows")
    added = (
        stand_ins.select("instance", "model", total=side, count="count").cast(seen.schema) for side in ("low", "high")
    )
    return [_values(scope, pl.concat([seen, one]).group_by("instance", "model").sum()) for one in added]


def _row(
    model: str, ways: list[Floats], left_out: list[int], mean_rank: float | None, settings: Settings | None
) -> BoardRow:
    """`ways` holds its values as seen, and then at each extreme. Without settings there is no interval."""
    values, *extremes = (way[~np.isnan(way)] for way in ways)
    mean = spread = low = high = None
    if len(values) and (np.abs(values) <= LARGEST_VALUE).all():
        mean, spread = float(values.mean()), float(values.std(ddof=1)) if len(values) > 1 else None
        distinct = [values, *(way for way in extremes if not np.array_equal(way, values))]
        if settings and all((np.abs(way) <= LARGEST_VALUE).all() for way in distinct):
            intervals = (mean_interval(way, settings, np.column_stack([way, way])) for way in distinct)
            low, high = Estimate.holding(*intervals).bounds or (None, None)
    skipped, timeout, error, missing = left_out
    return BoardRow(model, mean, low, high, spread, len(values), skipped, timeout, error, missing, mean_rank)


def _standings(oriented: Floats, tests: PairTests, trusted: bool) -> Iterator[dict[str, Any]]:
    """Each model's `wins`, the instances in which it is strictly the best of two or more, and its rank interval."""
    best = oriented == np.fmax.reduce(oriented, axis=0, initial=-np.inf)
    won = best & (best.sum(axis=0) == 1) & (np.sum(~np.isnan(oriented), axis=0) > 1)
    for wins, low, high in zip(
        won.sum(axis=1).tolist(), tests.rank_low.tolist(), tests.rank_high.tolist(), strict=True
    ):
        yield {"wins": wins} | ({"rank_low": low, "rank_high": high} if trusted else {})


def _pairs(models: list[str], tests: PairTests, trusted: bool) -> list[Pair]:
    pairs = []
    for one, other in zip(*np.triu_indices(len(models), 1), strict=True):
        record = int(tests.wins[one, other]), int(tests.ties[one, other]), int(tests.wins[other, one])
        leader = models[one] if tests.beats[one, other] else models[other] if tests.beats[other, one] else None
        verdict = (float(tests.p_values[one, other]), leader is not None, leader) if trusted else (None, None, None)
        pairs.append(Pair(models[one], models[other], *record, *verdict))
    return pairs


def _mean_ranks(scope: Scope, metric: str) -> tuple[int, dict[str, float]]:
    """The number of instances, and the mean ranks of the models that meet in all of them. No others are comparable."""
    if scope.selection.rows.is_empty():
        return 0, {}
    ranks = ranks_of_all(scope, metric)
    instances = ranks["instance"].n_unique()
    meeting = ranks.filter(pl.len().over("model") == instances)["model"].unique()
    if len(meeting) * instances < ranks.height:
        ranks = ranks_of_all(scope.of_models(*meeting), metric) if len(meeting) else ranks.clear()
    return instances, dict(ranks.group_by("model").agg(pl.col("value").mean()).iter_rows())


def _left_out(scope: Scope, metric: str) -> dict[str, list[int]]:
    """For each model, its count of each unfinished status, and then what is missing."""
    status = pl.col("status").cast(pl.String).str.extract("^(ok$|skipped|timeout)").fill_null("error")
    judged = scope.reader.kept(scope.filters).filter(pl.col("stage").cast(pl.String) == "evaluate").with_columns(status)
    counts = Counter({(model, kind): count for model, kind, count in judged.group_by("model", "status").len().rows()})
    sums, keys = scope.sums(metric), ["instance", "model"]
    empty = Counter(dict(sums.group_by("model").agg((pl.col("rows") - pl.col("count")).sum()).iter_rows()))
    accounted = Counter(pl.concat([sums[keys], judged.filter(pl.col("status") != "ok")[keys]]).unique()["model"])
    instances = scope.selection.instances
    return {
        model: [*(counts[model, kind] for kind in UNFINISHED), empty[model] + instances - accounted[model]]
        for model in scope.selection.models
    }


def _data_sets(scope: Scope, metric: str) -> dict[str, dict[str, tuple[float, float | None]]]:
    table, metric = scope.reader.table, scope.reader.table.metric(metric)
    runs = scope.reader.unique_rows(scope.filters, False, "evaluate", metric if table.long else None)
    runs = runs.with_columns(value=table.numbers("value" if table.long else metric).gather(runs["row"]))
    cells = runs.group_by("instance", "model", maintain_order=True).agg(
        mean=pl.col("value").mean(), sd=pl.col("value").std().fill_nan(None)
    )
    found: dict[str, dict[str, tuple[float, float | None]]] = {}
    for instance, model, mean, spread in cells.drop_nulls("mean").iter_rows():
        found.setdefault(instance, {})[model] = mean, spread
    return found


def _notes(scope: Scope, instances: int, rows: list[BoardRow]) -> list[str]:
    notes = []
    if instances < 3:
        notes.append(
            "There are too few instances for intervals. To resample people, run the study with --export-predictions, "
            "and give that file to compare."
        )
    if any(row.mean_rank is None and row.n_units for row in rows):
        notes.append("Yardsticks, and models that lack a result in some instance, have no mean rank, and come last.")
    if any(row.estimate is None and row.n_units for row in rows):
        notes.append("A model with an infinite value has a rank, but no mean.")
    for role, names in scope.candidates().selection.lookalikes.items() if instances else ():
        notes += [f"{listing(names)} differ only in how they are typed, but are separate {role}s."] if names else []
    return notes + scope.reader.table.notes
