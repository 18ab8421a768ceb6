"""What the columns of a wide table stand for: models, data sets, repeats, or several of those in a header's rows."""

import re
from collections.abc import Sequence
from typing import Any

import polars as pl

from upliftstudy.api.starter import hints
from upliftstudy.api.starter.asking import Interview, Noted
from upliftstudy.errors import InputError, listing
from upliftstudy.tables.stack import Stack
from upliftstudy.tables.steps.lengthening import crossed

MOST_SETTINGS, MOST_LISTED = 8, 12
_LEVELS = ("model", "instance", "metric", "repeat")
_DATA_SETS = re.compile(
    r"(?i)ihdp|jobs|twins|acic|news|criteo|hillstrom|lalonde|lenta|tcga|mimic|mnist|cifar|imagenet|synthetic|setup|"
    r"setting|scenario|data|dgp"
)
_MODELS = re.compile(
    r"(?i)learner|forest|net\b|tree|boost|bart|ols|lasso|linear|knn|cfr|cevae|gan|svm|ours|baseline|dml"
)


def settings_columns(stack: Stack) -> list[str]:
    """Leading columns such as n, d and σ, which take few values each and together tell the rows apart."""
    leading = []
    for column in stack.columns[: min(MOST_SETTINGS, len(stack.columns) - 1)]:
        if hints.like_a_metric(column) or 2 * len(stack.distinct(column)) > stack.height:
            return []
        leading.append(column)
        if pl.DataFrame([stack.labels(name) for name in leading]).n_unique() == stack.height:
            return leading
    return []


def _evident_role(names: Sequence[str]) -> str | None:
    def most(count: int) -> bool:
        return 2 * count >= len(names) > 0

    if most(sum(map(hints.like_a_metric, names))):
        return "metric"
    if most(sum(bool(re.fullmatch(r"(?i)((seed|run|fold|rep|split|resample)\w*\W?)?\d+", name)) for name in names)):
        return "repeat"
    data_sets, models = (sum(bool(pattern.search(name)) for name in names) for pattern in (_DATA_SETS, _MODELS))
    return "model" if models > data_sets else "instance" if data_sets > models else None


def role_of_columns(stack: Stack, names: Sequence[str], labels: Sequence[str], interview: Interview) -> Noted:
    """The rows are the other thing. `labels` are the columns that could name them."""
    given, role = interview.given, _evident_role(names)
    in_files = len(stack.tables) > 1
    has_models = given.get("model") or hints.named_like("model", labels) or stack.find("model")
    has_instances = given.get("instance") or hints.named_like("instance", labels) or stack.find("instance")
    if not given.get("columns"):
        if (has_models and has_instances) or (role == "repeat" and in_files):
            return Noted("repeats")
        # In a paper, the columns beside its models may as well be metrics whose names we do not know.
        if has_instances or (has_models and (role == "instance" or not hints.is_printed(stack))):
            return Noted("instances" if has_models else "models")
    of_rows = _evident_role(stack.distinct(labels[0])) if labels else "instance"
    likely = "instances" if has_models or role == "instance" or (role != "model" and of_rows == "model") else "models"
    question = f"Are the columns {listing(names, 4)} models, instances (data sets) or repeats?"
    return interview.ask("columns", question, likely, ("models", "instances", "repeats"))


def listed(stack: Stack, names: Sequence[str]) -> Any:
    others = [column for column in stack.columns if column not in names]
    return {"not": others} if len(names) > MOST_LISTED > len(others) else list(names)


def _in_one_row(stack: Stack, names: Sequence[str], interview: Interview) -> list[tuple[str, ...]]:
    """The parts of names such as "IHDP PEHE". Unless one part is a metric, they may be no more than names."""
    pairs = list(crossed(names).values())
    roles = [_evident_role(row) for row in zip(*pairs, strict=True)]
    return pairs if interview.given.get("levels") or (hints.is_printed(stack) and roles.count("metric") == 1) else []


def levels_of(stack: Stack, names: Sequence[str], labels: Sequence[str], interview: Interview) -> Noted | None:
    """A role for each row of the header, if it has several over these columns."""
    headings = [stack.tables[0].headings.get(name, ()) for name in names]
    if all(len(own) < 2 for own in headings):
        headings = _in_one_row(stack, names, interview)
    headings = [own for own in headings if len(set(filter(None, own))) == len(own) > 1]
    rows = [list(dict.fromkeys(row)) for row in zip(*headings, strict=True)]
    if not rows or len(rows) > 3 or 2 * len(headings) < len(names):
        return None
    if any(len(row) == 1 for row in rows) and not interview.given.get("levels"):
        return None  # A title over all the columns tells none of them apart.
    of_rows = "instance" if interview.given.get("instance") or hints.named_like("instance", labels) else None
    if interview.given.get("model") or hints.named_like("model", labels):
        of_rows = "model"
    of_rows = of_rows or (_evident_role(stack.distinct(labels[0])) if labels else None)
    roles: list[str | None] = []
    for row in rows:
        roles.append(None if (role := _evident_role(row)) in (*roles, of_rows) else role)
    of_rows = of_rows or ("instance" if "model" in roles else "model")
    left = [role for role in ("model", "instance", "metric", "repeat") if role not in (*roles, of_rows)]
    likely = ",".join(role or left.pop(0) for role in roles)
    shown = "; then ".join(listing(row, 3) for row in rows)
    answer = interview.ask("levels", f"What is in each row of the header ({shown}): {', '.join(_LEVELS)}?", likely)
    if not set(chosen := [role.strip().lower() for role in answer.value.split(",")]) <= set(_LEVELS):
        raise InputError(f'"{answer.value}" is no answer for levels. Join with commas some of: {listing(_LEVELS)}.')
    return Noted(chosen, answer.comment)
