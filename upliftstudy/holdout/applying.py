"""A decision's policy, carried from the holdout to a table of new people."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from upliftstudy.errors import InputError, counted, listing, suggestion
from upliftstudy.holdout.judgement import Judgement
from upliftstudy.holdout.policy import assigning
from upliftstudy.holdout.policy.hull import Arms
from upliftstudy.holdout.terms import Terms
from upliftstudy.inference.arrays import Floats
from upliftstudy.predictions.by_arm import read_prices, read_scores
from upliftstudy.tables.people import People
from upliftstudy.tables.reading import PARQUET, WORKBOOKS
from upliftstudy.tables.table import Table
from upliftstudy.tables.totals.of_people import refuse_total_rows

ARM = "arm"
DRIFT = 0.1
"""A list that is this far from the holdout's policy, as a share of it, is worth a warning."""
FORMULA = r"^\s*(?:[=@]|[+-].*[^\d\s.,%])"
"""What a spreadsheet would work out. Unlike our tables, a list is for other programs, so a label such as -10% stays."""
_SEPARATORS = {".csv": ",", ".tsv": "\t"}


@dataclass(frozen=True)
class Applied:
    model: str | None
    assignments: pl.DataFrame
    counts: dict[str, int]
    """By arm, with the control first."""
    cost: float
    warnings: list[str]


def check_applying(terms: Terms, names_a_policy: bool = True) -> None:
    if not names_a_policy:
        raise InputError("a list of people needs a policy. Add --goal budget, --goal threshold or --cutoff X.")
    if len(terms.budgets) > 1:
        raise InputError(f"a list of people is made at one budget, but there are {len(terms.budgets)}. Keep one.")


def require_list_format(path: Path) -> None:
    if path.suffix.lower() not in (*_SEPARATORS, *PARQUET):
        raise InputError(f"cannot tell a list's format from the name {path}. End it in .csv, .tsv or .parquet.")


def list_bytes(applied: Applied, path: Path) -> bytes:
    """In text, an arm's label is guarded against spreadsheets. Ids are not, since a program must match them."""
    content, ids = io.BytesIO(), applied.assignments.to_series()
    if not (separator := _SEPARATORS.get(path.suffix.lower())):
        applied.assignments.cast({ARM: pl.String}).write_parquet(content)
        return content.getvalue()
    if ids.dtype == pl.Duration:
        raise InputError(f'the ids in "{ids.name}" are durations, which {path} cannot hold. End its name in .parquet.')
    labels = pl.Series(ARM, list(applied.counts))
    guarded = ("'" + labels).zip_with(labels.str.contains(FORMULA), labels).alias(ARM).cast(pl.Categorical)
    arms = guarded.gather(applied.assignments[ARM].to_physical())
    pl.DataFrame([ids, arms]).write_csv(content, separator=separator)
    return content.getvalue()


def apply_policy(found: Judgement, table: Table, id: str, deploy: str | None) -> Applied:
    """The policy that the decision recommends, or that of the model to `deploy`."""
    decision, labels, people = found.decision, list(found.labels.arms), People(table, None)
    check_applying(found.terms, found.names_a_policy)
    if len(labels) > len(found.arms) + 1:
        raise InputError(
            f"the arms {listing(labels[1:])} are pooled, so a list cannot say which to give. Use allocate."
        )
    if deploy is not None and deploy not in found.models:
        raise InputError(f'no model "{deploy}" to deploy. {suggestion(deploy, found.models)}')
    if deploy is None and decision.action == "undecided":
        raise InputError("the action is undecided, so there is no policy to follow. Name a model to deploy.")
    model, ids = deploy or decision.model, _ids(people, id)
    refuse_total_rows(table, [id, *(found.labels.columns[model] if model else ())])
    arms, cost = _by_model(found, model, people, ids) if model else _with_no_model(found, people, ids)
    counts = dict(zip(labels, np.bincount(arms, minlength=len(labels)).tolist(), strict=True))
    assignments = pl.DataFrame([ids, pl.Series(ARM, labels, pl.Enum(labels)).gather(arms)])
    notes = [note.replace("--sheet", "--apply-sheet") for note in table.notes]
    drift = _policy_warnings(found, model, cost, 1 - counts[labels[0]] / len(ids)) if model else ()
    return Applied(model, assignments, counts, cost, [*notes, *drift, *_text_warnings(ids, labels, table.path)])


def _ids(people: People, id: str) -> pl.Series:
    if (ids := people.keys(id)).name == ARM:
        raise InputError(f'the list has its own column "{ARM}", so the id cannot have that name. Rename it.')
    return ids


def _by_model(found: Judgement, model: str, people: People, ids: pl.Series) -> tuple[Arms, float]:
    terms, margin = found.terms, found.margins[model, found.decision.leader.budget]

    def offer(column: str, cost: float | str) -> tuple[Floats, Floats]:
        scores = read_scores(people, [column], found.labels.flipped)
        if isinstance(terms.value, str) and not terms.by_score:
            scores = scores * read_prices(people, terms.value, "value")
        return scores, _costs(people, cost, needed=not terms.by_score)

    offers = map(offer, found.labels.columns[model], terms.costs)
    if terms.by_score:
        return assigning.by_score(*next(offers), margin).settled(ids, found.settings.seed)
    return assigning.by_return(len(people), offers, margin).settled(ids, found.settings.seed)


def _costs(people: People, cost: float | str, needed: bool) -> Floats:
    """Where the rule does not read them, a column of costs may be absent, and the list's cost is then unknown."""
    absent = isinstance(cost, str) and not needed and not people.table.find(cost)
    return read_prices(people, np.nan if absent else cost)


def _with_no_model(found: Judgement, people: People, ids: pl.Series) -> tuple[Arms, float]:
    plan = found.decision.plan
    arms = assigning.at_random(ids, plan.shares if plan else [], found.settings.seed)
    costs = (_costs(people, cost, needed=False)[arms == arm].sum() for arm, cost in enumerate(found.terms.costs, 1))
    return arms, float(sum(costs)) / len(arms)


def _policy_warnings(found: Judgement, model: str, cost: float, share: float) -> Iterator[str]:
    decision = found.decision
    if decision.model is None:
        yield f'The list follows "{model}", although the verdict does not recommend a model.'
    elif model != decision.model:
        yield f'The list follows "{model}", whereas the verdict and its totals describe "{decision.model}".'
    planned_cost, planned_share = found.planned[model, decision.leader.budget]
    listed, planned = (cost, planned_cost) if found.terms.allocates else (share, planned_share)
    if abs(listed - planned) > DRIFT * planned:
        drift = f"treats {listed:.1%} of people, and the holdout's policy {planned:.1%}"
        if found.terms.allocates:
            drift = f"costs {listed:.3g} a person, and the holdout's policy {planned:.3g}"
        yield (
            f"The list {drift}. The cutoff is carried over, not the budget: the new people are few, or their scores or "
            "costs differ from the holdout's."
        )


def _text_warnings(ids: pl.Series, labels: list[str], source: Path | None) -> Iterator[str]:
    # Sorted hashes take a small part of the memory that a table of the ids would.
    if repeats := len(ids) - ids.hash().sort().n_unique():
        yield f'"{ids.name}" repeats an earlier id in {counted(repeats, "row")}. Each row has its own arm.'
    if formulas := [label for label in labels if pl.Series([label]).str.contains(FORMULA).item()]:
        yield f"A spreadsheet would run the arm {listing(formulas)} as a formula, so in CSV an apostrophe precedes it."
    if ids.dtype not in (pl.String, pl.Categorical, pl.Enum):
        return
    if count := int((text := ids.cast(pl.String)).str.contains(FORMULA).sum()):
        yield f"A spreadsheet may run {counted(count, 'id')} as a formula. Ids are kept as given: import them as text."
    if source and source.suffix.lower() in WORKBOOKS and text.str.contains(r"^[1-9]\d*$").any():
        yield (
            f'Ids in "{ids.name}" that the workbook stores as numbers are written without their format, so 00007 '
            "becomes 7. If leading zeros matter, store the ids as text."
        )
