"""The order in which people expect groups to be listed."""

import re
from collections.abc import Iterable
from typing import Any

_NUMBER = re.compile(r"((?:^-)?[0-9]+(?:\.[0-9]+)?)")


def natural_order(labels: Iterable[object]) -> list[Any]:
    """A sort key that takes numbers by their size, within text too, so that week 2 comes before week 10."""
    parts = (_NUMBER.split(str(label).casefold()) for label in labels)
    return [[float(part) if place % 2 else part for place, part in enumerate(label)] for label in parts]
