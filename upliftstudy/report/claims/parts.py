"""Files whose names differ in one place, such as the parts of a table, under one name."""

from collections.abc import Sequence
from dataclasses import dataclass

LONGEST_LIST = 60


@dataclass(frozen=True)
class Parts:
    before: str
    members: dict[str, str]
    """For each whole name, the piece in which it differs from the others."""
    after: str

    def __str__(self) -> str:
        pieces = list(self.members.values())
        if len(pieces) == 1:
            return next(iter(self.members))
        if len(pieces) > 3 and len(", ".join(pieces)) > LONGEST_LIST:
            pieces = [pieces[0], "...", pieces[-1]]
        return f"{self.before}{{{', '.join(pieces)}}}{self.after}"


def grouped(names: Sequence[str]) -> list[Parts]:
    """In their order. Fewer than three alike stay apart, since their own names are then as short."""
    alike: dict[tuple[str, str], dict[str, str]] = {}
    for name in names:
        for before, piece, after in _cuts(name):
            alike.setdefault((before, after), {})[name] = piece
    groups: dict[object, Parts] = {}
    for name in names:
        before, piece, after = max(_cuts(name), key=lambda cut: len(alike[cut[0], cut[2]]))
        key = (before, after) if len(alike[before, after]) > 2 else name
        groups.setdefault(key, Parts(before, {}, after)).members[name] = piece
    return list(groups.values())


def _cuts(name: str) -> list[tuple[str, str, str]]:
    """Each way to take one folder, or the file's name, out of a path."""
    pieces = name.split("/")
    return [
        ("".join(f"{one}/" for one in pieces[:at]), piece, "".join(f"/{one}" for one in pieces[at + 1 :]))
        for at, piece in enumerate(pieces)
    ]
