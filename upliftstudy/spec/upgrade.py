"""All that is known of older versions of specs, studies and locks.

A version says only how a file is spelt. What an older one left unsaid is spelt out here, once, so that no other module
knows how versions differ. Old default intervals are not kept: only a registration keeps a method.
"""

from collections.abc import Callable, Mapping
from typing import Any, Literal

from upliftstudy.errors import InputError
from upliftstudy.spec.claim import Claim
from upliftstudy.spec.source import Source

SPEC_VERSION = 2
STUDY_VERSION = 2

# Version 1 took a column of one of these names for the unit. Today the word in lower case is the design, and any
# other spelling finds the column.
_COLUMN_SPELLINGS = {"split": "Split", "published": "Published"}


def require_version(source: Source, noun: str, current: int) -> int:
    """Checked before all else, since the other keys of an unknown version mean nothing."""
    if not isinstance(source.values, Mapping):
        raise InputError(f'{source.name}: not a {noun}. A {noun} is keys and values, starting "version: {current}".')
    if "version" not in source.values:
        source.add_fault(("version",), f'"version" is required. Start the {noun} with "version: {current}".')
    known = {str(version): version for version in range(1, current + 1)}
    given = str(source.values.get("version", current))
    if given not in known:
        source.placed.clear()
        source.add_fault(
            ("version",),
            f"unknown {noun} version {given[:40]}. This release reads version {' and '.join(known)}; "
            "a later one needs a newer upliftstudy.",
        )
        source.refuse_faults()
    source.values = {**source.values, "version": known[given]}
    return known[given]


def refuse_later_version(values: object, current: int, what: str) -> None:
    """Of a JSON file of ours. A version of many digits is damage, which validation reports."""
    version = values.get("version") if isinstance(values, dict) else None
    if isinstance(version, int) and current < version < 1000:
        raise InputError(f"{what} of version {version}, and needs a newer upliftstudy.")


def upgraded_claim(claim: Claim, version: int, has_summaries: bool, is_unit_column: Callable[[str], bool]) -> Claim:
    """The claim as today's version spells it. The table is asked only where the old spelling had two meanings."""
    if version == SPEC_VERSION:
        return claim
    changes: dict[str, Any] = {}
    statistic, interval = claim.statistic, claim.interval
    if statistic.kind == "correlation" and claim.unit != "instance" and not dict(statistic)["across"]:
        changes["statistic"] = statistic.model_copy(update={"across": "units"})
    is_design = {"split": interval.test_share or interval.method == "corrected_t", "published": has_summaries}
    if claim.unit in _COLUMN_SPELLINGS and not is_design[claim.unit] and is_unit_column(claim.unit):
        changes["unit"] = _COLUMN_SPELLINGS[claim.unit]
    return claim.model_copy(update=changes)


def upgraded_meaning(stored: dict[str, Any], units: set[str | None]) -> dict[str, Any]:
    """What a lock records of a claim, as it would be recorded today. `units` are those that the spec now has."""
    meaning = {key: value for key, value in stored.items() if key != "version"}
    unit, interval = stored.get("unit"), stored.get("interval")
    if "version" in stored or not isinstance(unit, str) or not isinstance(interval, dict):
        return meaning
    if interval.get("method") in ("corrected_t", "refit_t", None):
        return meaning
    if unit in _COLUMN_SPELLINGS and _COLUMN_SPELLINGS[unit] in units:
        return meaning | {"unit": _COLUMN_SPELLINGS[unit]}
    if unit == "split" and interval["method"] in ("studentized", "exact"):
        # Release 1.1.0 recorded the default of instances for these claims, though it used this method.
        return meaning | {"interval": interval | {"method": "corrected_t"}}
    return meaning


def default_estimator_propensity(version: int) -> Literal["known", "fitted"]:
    """It is not written into the study, since manifests hold a hash of the study as it was spelt."""
    return "known" if version == STUDY_VERSION else "fitted"


def records_runs(manifest_version: int) -> bool:
    """The first manifests did not say which study or models made their table."""
    return manifest_version > 1
