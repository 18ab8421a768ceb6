"""The one error that users are meant to see, and the phrases that its messages share."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Bad input: a spec, table, study or argument that cannot be used. The command line exits with status 2."""


def listing(values: Iterable[object], limit: int = 12) -> str:
    """Quote the first few values and count the rest."""
    texts = [f'"{str(value)[:80]}"' for value in values]
    shown = ", ".join(texts[:limit]) or "none"
    return shown if len(texts) <= limit else f"{shown} and {len(texts) - limit:,} more"


def suggestion(name: object, known: Iterable[object]) -> str:
    """A sentence with the known names nearest to a wrong one, or with the known names when none is near."""
    by_folded = {str(item).casefold(): str(item) for item in known}
    nearest = difflib.get_close_matches(str(name).casefold()[:200], list(by_folded)[:5000], n=3)
    if not nearest:
        return f"Choose from: {listing(by_folded.values())}."
    return "Did you mean " + " or ".join(f'"{by_folded[match]}"' for match in nearest) + "?"


def counted(count: int, noun: str) -> str:
    """A count with its regular noun: 1 row, 2 rows."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
