"""What an interval rests on. Where that fails, we allow for it or give no verdict: a note is never enough.

Each assumption is one `Assumption`: a name, and a test that says what follows from the data. The definitions stand
beside the data that they read, such as those of result tables in `claims/assumptions.py`.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Generic, Literal, TypeAlias, TypeVar, cast

from upliftstudy.errors import InputError, suggestion

AssumptionName: TypeAlias = Literal[
    "independent_units", "separate_people", "failures_at_random", "randomized", "overlap", "held_out", "unconfounded"
]
AssumptionStatus: TypeAlias = Literal["checked", "assumed", "allowed_for", "doubted"]
Subject = TypeVar("Subject")

MEANINGS: dict[AssumptionName, str] = {
    "independent_units": "the units are independent",
    "separate_people": "the people who judge a pick did not choose it",
    "failures_at_random": "the lost runs are like the others",
    "randomized": "treatment was given at random",
    "overlap": "everyone could have been in any arm",
    "held_out": "no model was trained or tuned on these people",
    "unconfounded": "the features hold all that decided who was treated",
}
"""Each is a clause, to follow words such as "It is assumed that"."""
CANNOT_BE_VOUCHED: dict[AssumptionName, str] = {
    "separate_people": 'the table shows who judged each pick. Add "select" rows, or say "about: sample"',
}


@dataclass(frozen=True)
class Assessment:
    """What a test made of one assumption."""

    status: AssumptionStatus
    seen: str = ""
    """What the data showed, in whole sentences. Empty if there is nothing to tell."""
    remedies: tuple[str, ...] = ()
    """A sentence each, with the exact line or flag to add. Vouching is added by `Assumption.assess`."""
    vouched: bool = False
    """Whether it rests on the author's word, which every format shows beside the verdict."""

    @property
    def message(self) -> str:
        return " ".join(filter(None, (self.seen, *self.remedies)))


CHECKED = Assessment("checked")
ASSUMED = Assessment("assumed")


def doubted(seen: str, *remedies: str) -> Assessment:
    return Assessment("doubted", seen, remedies)


def allowed_for(seen: str, *remedies: str) -> Assessment:
    return Assessment("allowed_for", seen, remedies)


@dataclass(frozen=True)
class Assumption(Generic[Subject]):
    name: AssumptionName
    test: Callable[[Subject], Assessment | None]
    """None where the assumption does not apply."""
    true_if: str = ""
    """When an author may rightly vouch for it, as a clause. By default its meaning."""
    waivable: bool = False
    """Whether vouching also lifts the allowance that an interval makes for it."""

    def assess(self, subject: Subject, assume: Collection[str], spelling: str) -> Assessment | None:
        found = self.test(subject)
        if found is None or found.status == "checked" or found.vouched or self.name in CANNOT_BE_VOUCHED:
            return found
        if found.status == "allowed_for" and not self.waivable:
            return found
        if self.name in assume:
            return Assessment("assumed", found.seen, vouched=True)
        if found.status == "assumed":
            return found
        vouch = f"If {self.true_if or MEANINGS[self.name]}, vouch for that with {spelling.format(self.name)}."
        return replace(found, remedies=(*found.remedies, vouch))


IN_A_SPEC, IN_PYTHON, AS_A_FLAG = '"assume: [{}]"', 'assume=["{}"]', "--assume {}"
"""How each front door spells vouching."""


@dataclass(frozen=True)
class Assessments:
    """Each assumption that applies to one verdict."""

    found: tuple[tuple[AssumptionName, Assessment], ...] = ()

    def __iter__(self) -> Iterator[tuple[AssumptionName, Assessment]]:
        return iter(self.found)

    def having(self, status: AssumptionStatus) -> dict[AssumptionName, Assessment]:
        return {name: assessment for name, assessment in self if assessment.status == status}

    @property
    def doubts(self) -> dict[AssumptionName, Assessment]:
        """If there is any, estimates stand, intervals are null, and there is no verdict."""
        return self.having("doubted")

    @property
    def vouched(self) -> dict[AssumptionName, Assessment]:
        return {name: assessment for name, assessment in self if assessment.vouched}

    def statuses(self) -> dict[str, AssumptionStatus]:
        """The JSON's `assumptions`."""
        return {name: assessment.status for name, assessment in self}

    def explanations(self) -> dict[str, dict[str, Any]]:
        """For the JSON, what was seen and the remedies, of each that has something to tell."""
        return {
            name: {"seen": found.seen or None, "remedies": list(found.remedies), "vouched": found.vouched}
            for name, found in self
            if found.message or found.vouched
        }


def assess(
    assumptions: Iterable[Assumption[Subject]],
    subject: Subject,
    assume: Collection[str] = (),
    spelling: str = IN_A_SPEC,
) -> Assessments:
    """Test each assumption. Those named in `assume` are taken on the author's word where the data do not clear them."""
    tested = ((assumption.name, assumption.assess(subject, assume, spelling)) for assumption in assumptions)
    return Assessments(tuple((name, found) for name, found in tested if found is not None))


def vouchable(names: Iterable[str] | str | None) -> list[AssumptionName]:
    """The names that a user gave to `assume`, sorted and once each, or a refusal."""
    given = (
        sorted(set(map(str, names)))
        if isinstance(names, Iterable) and not isinstance(names, str)
        else [str(names)] * bool(names)
    )
    known = [name for name in MEANINGS if name not in CANNOT_BE_VOUCHED]
    for name in given:
        if name not in MEANINGS:
            raise InputError(f'no assumption "{name[:80]}". {suggestion(name, known)}')
        if name in CANNOT_BE_VOUCHED:
            raise InputError(f'"{name}" cannot be vouched for: {CANNOT_BE_VOUCHED[name]}.')
    return cast(list[AssumptionName], given)
