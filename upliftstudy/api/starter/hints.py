"""What a table's names and cells suggest. These only draft a spec, in which the user sees each guess."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from upliftstudy.errors import InputError
from upliftstudy.spec.metrics import direction_of
from upliftstudy.tables.results import ROLES
from upliftstudy.tables.stack import Stack
from upliftstudy.tables.summaries import WITH_INTERVAL, WITH_SPREAD, undecorated
from upliftstudy.tables.totals.by_name import named_as_totals

_ROLES = {
    "instance": "data_?set|data|task|benchmark|problem|corpus|reali[sz]ation|scenario|dgp",
    "model": "model|method|algorithm|algo|estimator|learner|framework|approach|classifier",
    "fold": "(cv_|k_?|outer_)?fold",
    "seed": "(random_)?seed|random_state|split|run|rep|repetition|replicate|replication|trial|iteration|resample",
}
_METRIC = re.compile(
    r"(^|_)(acc|accuracy|auc|auroc|auuc|qini|f1|precision|recall|r2|r?mse|mae|pehe|bias|loss|logloss|error|risk|score"
    r"|result|value|time|seconds|coverage|regret|bleu|rouge|wer|ece|nll|brier|ndcg|mrr|top_[15])(_|$)"
)
_ASIDE = re.compile(r"(?i)^Δ|\b(param(eter)?s?|[gmt]?flops|size|time|speed|latency|memory|gain)\b")
_MARKS = {
    "se": "se|sem|stderr|std_?err(?:or)?|standard_error",
    "sd": "sd|std|std_?dev|stdev|standard_deviation",
    "unknown": "err|pm",
    "low": r"(?:ci\d*_?|conf_)?(?:low|lower|lo|lb)(?:_ci|_bound)?",
    "high": r"(?:ci\d*_?|conf_)?(?:high|upper|hi|ub)(?:_ci|_bound)?",
}


def plain_words(column: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", column).casefold()))


def named_like(role: str, columns: Iterable[str]) -> list[str]:
    pattern = re.compile(rf"(params?_|tags_|config_)?({_ROLES[role]})s?(_(name|id|idx|index|no|number))?")
    return [column for column in columns if pattern.fullmatch(plain_words(column))]


def like_a_metric(column: str) -> bool:
    marked = _METRIC.search(plain_words(column)) or re.search("[↑↓]|(?<![a-z])(ATE|ATT)(?![a-z])", column)
    return bool(marked) or direction_of(column, {}) is not None


def like_a_total(column: str) -> bool:
    return bool(named_as_totals(["", column]))


def alike(table: Stack, columns: Sequence[str]) -> list[str]:
    """Those that could hold one metric. Beside its data sets, a paper also prints sizes, times and gains."""
    names = [column for column in columns if not like_a_total(column)]
    plain = [name for name in names if not _ASIDE.search(name)]
    return plain if is_printed(table) and 2 * len(plain) > len(names) else names


def bare(column: str) -> str:
    """Without what a data set's name may carry, as in MRPC (F1) ↑."""
    return re.sub(r"\(.*\)|[↑↓]", "", column).strip() or column


def is_printed(table: Stack) -> bool:
    return bool(table.tables[0].printed_as)


def _mostly(table: Stack, column: str, pattern: str) -> bool:
    cells = table.labels(column).drop_nulls().head(200).str.replace_all(r"\\[A-Za-z]+", "")
    return 2 * cells.str.contains(pattern).sum() > len(cells)


def _prints_figures(table: Stack, column: str) -> bool:
    """In a document, a few cells that cannot be read, such as OOM, do not make a column one of labels."""
    return is_printed(table) and _mostly(table, column, r"^\PL*\.\d\pL?\PL*$")


def measured(table: Stack) -> list[str]:
    """Whole numbers are taken for ids and settings, unless the table has nothing else."""
    return [column for column in table.columns if _is_measured(table, column, False)] or [
        column for column in table.columns if _is_measured(table, column, True)
    ]


def _has_role(column: str) -> bool:
    return plain_words(column) in (*ROLES, "id", "column_1") or any(named_like(role, [column]) for role in _ROLES)


def _is_measured(table: Stack, column: str, whole: bool) -> bool:
    if _has_role(column):
        return False
    if _prints_figures(table, column):
        return not _mostly(table, column, r"\d\s*/\s*\d")  # Two figures in a cell.
    try:
        numbers = table.numbers(column)
    except InputError:
        return printed_form(table, column) is not None
    return bool((numbers % 1 != 0).any() or (numbers.count() and (whole or like_a_metric(column))))


def is_label(table: Stack, column: str) -> bool:
    try:
        figures = _is_measured(table, column, False) or (_prints_figures(table, column) and not _has_role(column))
        return bool(table.distinct(column)) and not figures
    except InputError:  # A nested column has no labels.
        return False


def numbers_the_rows(table: Stack, column: str) -> bool:
    """As pandas and R do, in a first column with no heading."""
    return column == "column_1" and bool(table.labels(column).str.contains(r"^\d+$").all())


def printed_form(table: Stack, column: str) -> str | None:
    """What most cells hold beside their estimate, if anything: an "interval", or an "unknown" spread."""
    try:
        cells = undecorated(table.labels(column).drop_nulls().head(200))
    except InputError:
        return None
    forms = {"unknown": WITH_SPREAD, "interval": WITH_INTERVAL}
    return next((form for form, pattern in forms.items() if 2 * cells.str.contains(pattern).sum() > len(cells)), None)


@dataclass(frozen=True)
class Spread:
    metric: str
    kind: str
    """se, sd, interval or unknown."""
    columns: list[str]
    """None if it stands in the metric's own cells."""


def spreads(table: Stack, measured: Sequence[str]) -> list[Spread]:
    """Columns such as auc_std or se, each with the column that it describes, and cells such as 0.53 ± 0.02."""
    found = [Spread(column, form, []) for column in measured if (form := printed_form(table, column))]
    stems = {_without("mean|avg|average|estimate", column): column for column in reversed(measured)}
    beside: dict[str, dict[str, str]] = {}
    last = None
    for column in measured:
        for mark, pattern in _MARKS.items():
            stem = _without(pattern, column)
            if stem != plain_words(column) and (metric := stems.get(stem) if stem else last) and metric != column:
                beside.setdefault(metric, {})[mark] = column
                break
        else:
            last = column
    for metric, marks in beside.items():
        found += [Spread(metric, "se", [marks["se"]])] if "se" in marks else []
        found += [Spread(metric, "interval", [marks["low"], marks["high"]])] if {"low", "high"} <= set(marks) else []
        found += [Spread(metric, mark, [marks[mark]]) for mark in ("sd", "unknown") if mark in marks]
    return found


def _without(words: str, column: str) -> str:
    return re.sub(rf"^(?:{words})(?:_|$)|_(?:{words})$", "", plain_words(column), count=1)
