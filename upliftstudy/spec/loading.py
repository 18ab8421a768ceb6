"""From a spec to its rows: one claim each, with variants expanded and defaults resolved."""

import hashlib
import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeAlias

from upliftstudy.assumptions import IN_A_SPEC
from upliftstudy.errors import InputError
from upliftstudy.files import sha256
from upliftstudy.spec.base import Strict
from upliftstudy.spec.claim import MAX_VARIANTS, Claim, Fault
from upliftstudy.spec.data import Data
from upliftstudy.spec.designs import UnitDesign, design_of
from upliftstudy.spec.each import Choices, Combinations, drop_repeated_faults, name_of
from upliftstudy.spec.model import Spec, plain
from upliftstudy.spec.source import Place, Source, read_source, refuse_many_claims
from upliftstudy.spec.statistic import Method
from upliftstudy.spec.upgrade import SPEC_VERSION, require_version, upgraded_claim
from upliftstudy.spec.validation import validate

SpecLike: TypeAlias = "str | os.PathLike[str] | Spec | Mapping[str, Any]"


@dataclass(frozen=True)
class Declared:
    claim: Claim
    place: Place
    replaced: Mapping[str, Place]
    """Where the keys that a variant or a choice replaces stand. Those within others are joined by dots."""
    design: UnitDesign
    members: tuple[str, ...] = ()
    """The ids of its group."""
    registered_method: Method | None = None
    """The one that its lock records, which it keeps as if the spec had named it."""
    combinations: tuple["Declared", ...] = ()
    """With `each`, a plain claim for every combination of its choices."""
    choices: Choices = ()
    """Of such a plain claim."""
    groups_overlap: bool = False
    """Whether the groups of its `by` share units."""

    @property
    def plain_rows(self) -> tuple["Declared", ...]:
        return self.combinations or (self,)

    @property
    def method(self) -> Method | None:
        return self.claim.interval.method or self.registered_method or self.design.default_method(self.claim)

    @property
    def replicates(self) -> int:
        return self.claim.interval.replicates or self.design.replicates

    @property
    def confidence(self) -> float:
        """After Bonferroni's adjustment for its group."""
        declared = self.claim.interval.confidence
        return 1 - (1 - declared) / len(self.members) if len(self.members) > 1 else declared

    def faults(self, needs_expectation: bool) -> list[Fault]:
        claim = self.claim
        faults = claim.faults(self.design.usual_unit, needs_expectation)
        estimated = claim.level != "identity" and not claim.statistic.exact
        return [*self.design.faults(claim), *faults] if estimated else faults

    def place_of(self, *keys: str) -> Place:
        return _place_of(self.place, self.replaced, keys)


def _place_of(claim: Place, replaced: Mapping[str, Place], keys: Place) -> Place:
    for depth in range(len(keys), 0, -1):
        if (path := ".".join(map(str, keys[:depth]))) in replaced:
            return (*replaced[path], *keys[depth:])
    return (*claim, *keys)


def as_combination(row: Declared, of: str, choices: Choices) -> Declared:
    """Its id is for messages, and to tell it from the other combinations."""
    return replace(row, claim=row.claim.model_copy(update={"id": _id_of(of, choices)}), choices=choices)


def _id_of(claim: str, choices: Choices) -> str:
    return f"{claim} ({name})" if (name := name_of(choices)) else claim


@dataclass(frozen=True)
class Document:
    """A loaded spec. Its faults wait in `source`, so that those found against the data are listed with them."""

    spec: Spec
    rows: list[Declared]
    source: Source
    path: Path | None
    spelling: str = IN_A_SPEC
    """How its author would write a remedy."""

    @property
    def folder(self) -> Path:
        return self.path.parent if self.path else Path()

    @property
    def title(self) -> str:
        return self.spec.title or (self.path.stem if self.path else "Claims")

    @property
    def digest(self) -> str:
        if self.path and self.path.is_file():
            return sha256(self.path)
        return hashlib.sha256(repr(self.source.values).encode()).hexdigest()

    def add_fault(self, row: Declared, message: str, *keys: str) -> None:
        self.source.add_fault(row.place_of(*keys), f'claim "{row.claim.id}": {message}')


def load_spec(
    spec: SpecLike,
    needs_expectations: bool = True,
    is_unit_column: Callable[[Data, Path, str], bool] = lambda section, folder, name: False,
) -> Document:
    """`is_unit_column` looks into the spec's table, which only the upgrade of an older spec may need."""
    if isinstance(spec, str | os.PathLike):
        path, source = Path(spec), read_source(Path(spec))
    elif isinstance(spec, Spec | Mapping):
        values = plain(spec, keep_statistics=True) if isinstance(spec, Spec) else spec
        path, source = None, Source("spec", {"version": SPEC_VERSION, **values})
    else:
        raise InputError(f"expected a spec's path, a Spec or a mapping; got {type(spec).__name__}.")
    version = require_version(source, "spec", SPEC_VERSION)
    claims = source.values.get("claims")
    if not isinstance(claims, list | tuple) or not claims:
        source.add_fault(("claims",), '"claims" must be a list of at least one claim.')
        claims = []
    # Claims are validated one by one, so that a fault in one does not hide the others' faults.
    header = validate(Spec, {**source.values, "claims": []}, source)
    data = header.data if header else validate(Data, source.values.get("data", {}), Source(source.name))
    section = data or Data()
    is_column = cache(partial(is_unit_column, section, path.parent if path else Path()))

    def spelt_out(claim: Claim) -> Claim:
        claim = upgraded_claim(claim, version, bool(section.summaries), is_column)
        if header and header.assume and not claim.statistic.exact:
            return claim.model_copy(update={"assume": sorted({*claim.assume, *header.assume})})
        return claim

    rows = _grouped(_rows(list(claims), source, section, spelt_out))
    document = Document(header or Spec(claims=[]), rows, source, path)
    _check_groups(document)
    if data is not None:  # What a claim may be depends on its data.
        document = replace(document, rows=[row for row in rows if _check(document, row, needs_expectations)])
    drop_repeated_faults(source.placed)
    if header is None:
        source.refuse_faults()
    return document


def _rows(claims: list[Any], source: Source, data: Data, spelt_out: Callable[[Claim], Claim]) -> list[Declared]:
    expanded: list[tuple[Any, Place, dict[Any, Place]]] = []
    for index, claim in enumerate(claims):
        values = plain(claim, keep_statistics=True) if isinstance(claim, Strict) else claim
        expanded += _variants(values, ("claims", index), source)
        refuse_many_claims(len(expanded), source.name)

    def declared(values: Any, place: Place, replaced: Mapping[str, Place], label: str) -> Declared | None:
        faults = Source(source.name)
        found = validate(Claim, values, faults)
        for at, message in faults.placed:
            source.add_fault(_place_of(place, replaced, at), label + message)
        return Declared(claim := spelt_out(found), place, replaced, design_of(data, claim)) if found else None

    rows, seen, count = [], set(), len(expanded)
    for values, place, replaced in expanded:
        name = str(values.get("id", "")) if isinstance(values, Mapping) else ""
        label = f'claim "{name[:80]}": ' if name else f"claim {int(place[1]) + 1}: "
        if name and name in seen:
            source.add_fault((*place, "id"), f'duplicate id "{name[:80]}". Give each claim its own.')
        seen.add(name)
        if not (isinstance(values, Mapping) and values.get("each")):
            rows.append(declared(values, place, replaced, label))
            continue
        grid, at_each = None, _place_of(place, replaced, ("each",))
        with source.blaming(*at_each, label=f"{label}each: "):
            grid = Combinations.of(values, list(Claim.model_fields))
        if grid is not None:
            refuse_many_claims(count := count + len(grid) - 1, source.name)
            chosen = replaced | {".".join(path): (*at_each, field) for field, path in grid.paths.items()}
            rows.append(_with_combinations(grid, partial(declared, place=place, replaced=chosen), name[:80]))
    return [row for row in rows if row]


def _with_combinations(grid: Combinations, declared: Callable[..., Declared | None], name: str) -> Declared | None:
    found = [
        (declared(values, label=f'claim "{_id_of(name, choices)}": '), choices)
        for choices, values in grid.combinations()
    ]
    row = declared(grid.declared(), label=f'claim "{name}": ') if all(one for one, _ in found) else None
    if row is None or row.claim.statistic.exact:
        return row
    return replace(row, combinations=tuple(as_combination(one, row.claim.id, how) for one, how in found if one))


def _variants(values: Any, place: Place, source: Source) -> Iterator[tuple[Any, Place, dict[Any, Place]]]:
    vary = values.get("vary") if isinstance(values, Mapping) else None
    if not vary or not isinstance(vary, Mapping) or "id" not in values:
        yield values, place, {}
        return
    if len(vary) > MAX_VARIANTS:
        source.add_fault((*place, "vary"), f"{len(vary):,} variants are past the limit of {MAX_VARIANTS:,}.")
        return
    for name, fields in vary.items():
        fields = {} if fields is None else fields
        if not isinstance(fields, Mapping) or fields.keys() & {"id", "vary"}:
            source.add_fault(
                (*place, "vary", name), f'variant "{name}" must be a claim\'s keys, other than id and vary.'
            )
            continue
        merged = {key: value for key, value in {**values, **fields}.items() if key != "vary"}
        yield merged | {"id": f"{values['id']}/{name}"}, place, {key: (*place, "vary", name, key) for key in fields}


def _grouped(rows: list[Declared]) -> list[Declared]:
    members: dict[str | None, list[str]] = {}
    for row in rows:
        members.setdefault(row.claim.group, []).append(row.claim.id)
    groups = {group: tuple(sorted(ids)) for group, ids in members.items() if group}

    def joined(row: Declared, ids: tuple[str, ...]) -> Declared:
        return replace(
            row, members=ids, combinations=tuple(joined(combination, ids) for combination in row.combinations)
        )

    return [joined(row, groups[row.claim.group]) if row.claim.group else row for row in rows]


def _check_groups(document: Document) -> None:
    levels = Counter(group for group, _ in {(row.claim.group, row.claim.interval.confidence) for row in document.rows})
    for row in document.rows:
        if row.claim.group and levels[row.claim.group] > 1:
            document.add_fault(row, f'the claims of group "{row.claim.group}" must share one confidence.', "group")


def _check(document: Document, row: Declared, needs_expectation: bool) -> bool:
    """Record its faults, and say whether more can be asked of it."""
    faults = [(plain, fault) for plain in row.plain_rows for fault in plain.faults(needs_expectation)]
    for one, fault in faults:
        document.add_fault(one, fault.message, *fault.keys)
    return not any(fault.fatal for _, fault in faults)
