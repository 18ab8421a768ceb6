"""The columns that come one for each arm: which they are, and their numbers in a holdout or among new people."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from upliftstudy.errors import InputError, listing
from upliftstudy.inference.arrays import Floats
from upliftstudy.metrics.sample import refuse_rows
from upliftstudy.predictions.patterns import expanded
from upliftstudy.predictions.predictions import Predictions, SeveralArms
from upliftstudy.spec.allocation import LARGEST_AMOUNT, SMALLEST_AMOUNT, Allocating
from upliftstudy.spec.roles import is_pattern
from upliftstudy.tables.people import Assigned, People
from upliftstudy.tables.table import Table

ROUNDED_CHANCE = 0.005
"""How far a chance that was printed to two places may be off."""


def columns_by_arm(
    table: Table, given: Allocating, arms: Sequence[str], taken: Sequence[str | None], notes: list[str]
) -> dict[str, list[str]]:
    """Each model's column for each treated arm. Patterns pass over those that are `taken`."""
    if isinstance(given.scores, list):
        return {column: [column] for column in expanded(table, given.scores, taken, notes)}
    models = {}
    for model, names in given.scores.items():
        patterned = len(names) == 1 and is_pattern(names[0]) and not table.find(names[0])
        columns = expanded(table, names, taken, notes) if patterned else names
        given.require_each(f'the score "{model}"', columns)
        models[model] = _by_name(names[0], columns, arms) if patterned and len(arms) > 1 else columns
    return models


def require_each_arm(assigned: Assigned, given: Allocating) -> None:
    where = f'column "{given.treatment}" of {assigned.people.table.name}'
    if len(assigned.labels) < 2:
        raise InputError(f'{where} holds no arm but the control, "{given.control}".')
    if len(assigned.labels) <= len(given.treated):
        raise InputError(f"the treated arms {listing(given.treated)} name one arm twice.")
    rows = np.bincount(assigned.arm, minlength=len(assigned.labels))
    if empty := [label for label, count in zip(assigned.labels, rows, strict=True) if not count]:
        raise InputError(f"{where} has no rows of the arm {listing(empty)}.")


def with_arms_apart(predictions: Predictions, assigned: Assigned, given: Allocating) -> Predictions:
    """With each arm's own outcome model and propensity. It adds to the notes."""
    people, arms, notes = assigned.people, assigned.labels, predictions.notes
    notes += order_notes([*predictions.labels.columns.values(), given.cost, given.mu1], arms[1:])
    notes += order_notes([given.propensity], arms)
    return replace(predictions, several=SeveralArms(assigned.arm) if len(arms) > 2 else None).with_models(
        _chances(people, given.propensity, notes) if given.propensity else None,
        np.column_stack([people.numbers(name) for name in (given.mu0, *given.mu1)]) if given.mu0 else None,
    )


def _chances(people: People, names: list[str], notes: list[str]) -> Floats:
    chances = np.column_stack([people.chances(name) for name in names])
    if len(names) == 1:
        return np.column_stack([1 - chances, chances])
    total, slack = chances.sum(axis=1), ROUNDED_CHANCE * len(names)
    refuse_rows(total > 1 + slack, f"the sum of the propensities {listing(names)}", "above 1", people.rows)
    if total.min() < 1 - slack:
        notes.append(
            f"The propensities add up to as little as {total.min():.3g}, as when an arm is left out. They were scaled "
            "to add up to 1 over the arms that are kept."
        )
    return np.asarray(chances / total[:, None])


def order_notes(lists: Sequence[Sequence[float | str]], arms: Sequence[str]) -> list[str]:
    """Columns go to the arms by position, so their names are the only sign of a slip."""
    for columns in lists:
        if len(columns) == len(arms) and _places(list(map(str, columns)), arms) not in (None, list(range(len(arms)))):
            return [
                f"The columns {listing(columns)} are taken for the arms {listing(arms)}, in that order, but their "
                "names suggest another."
            ]
    return []


def _by_name(pattern: str, columns: list[str], arms: Sequence[str]) -> list[str]:
    if (places := _places(columns, arms)) is None:
        raise InputError(
            f'the score pattern "{pattern}" matches {listing(columns)}, whose names do not say which arm each is for. '
            f"List them in the order of {listing(arms)}."
        )
    return [columns[place] for place in places]


def _places(columns: list[str], arms: Sequence[str]) -> list[int] | None:
    """Each arm's column, if just one holds the words that set that arm apart."""
    named, held = ([set(re.findall(r"[^\W_]+", name.casefold())) for name in names] for names in (arms, columns))
    common = set.intersection(*named)
    found = [[place for place, words in enumerate(held) if own - common <= words] for own in named]
    places = [each[0] for each in found if len(each) == 1]
    return places if len(set(places)) == len(arms) else None


def read_scores(people: People, columns: Sequence[str], flipped: bool) -> Floats:
    """One a person, or people × arms if there are several columns."""
    scores = people.numbers(columns[0]) if len(columns) == 1 else np.column_stack([*map(people.numbers, columns)])
    return 0 - scores if flipped else scores


def read_prices(people: People, price: float | str, kind: str = "cost") -> Floats:
    """Each person's cost or value, from a column or one number."""
    if not isinstance(price, str):
        return np.broadcast_to(price, len(people))
    prices, name = people.numbers(price), f'the {kind} in column "{price}" of {people.table.name}'
    refuse_rows(prices < 0, name, "negative", people.rows)
    span = f"outside {SMALLEST_AMOUNT:g} to {LARGEST_AMOUNT:g}"
    refuse_rows((prices > 0) & (prices < SMALLEST_AMOUNT) | (prices > LARGEST_AMOUNT), name, span, people.rows)
    return prices
