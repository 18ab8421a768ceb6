"""`pack.json`: which specs a pack holds, what made it, and the hash of each of its files."""

import json
from importlib.metadata import version
from typing import Annotated, Literal

from pydantic import Field

from upliftstudy._version import __version__
from upliftstudy.errors import InputError
from upliftstudy.packs.archive import Archive, stays_inside
from upliftstudy.spec.base import Strict
from upliftstudy.spec.upgrade import refuse_later_version

PACK_VERSION = 1
INDEX, README, REPORT = "pack.json", "README.txt", "report.json"
SOURCES = "files"
"""The folder of all that the report was made from. The pages lie beside it."""
MAX_INDEX_BYTES = 20_000_000
_LIBRARIES = ("numpy", "scipy", "polars", "matplotlib")

Release = Annotated[str, Field(pattern=r"^[\w.+!-]{1,60}$")]


class Index(Strict):
    version: Literal[1]
    upliftstudy: Release
    libraries: dict[Release, Release]
    specs: list[str] = Field(min_length=1)
    stress: bool
    sha256: dict[str, str]
    """Of every other file."""

    @classmethod
    def of(cls, specs: list[str], stress: bool, sha256: dict[str, str]) -> "Index":
        return cls(version=1, upliftstudy=__version__, libraries=libraries(), specs=specs, stress=stress, sha256=sha256)


def libraries() -> dict[str, str]:
    return {name: version(name) for name in _LIBRARIES}


def read_index(archive: Archive) -> Index:
    if INDEX not in archive.sizes:
        again = any(name.endswith(f"/{INDEX}") for name in archive.sizes)
        advice = "It seems to have been unpacked and zipped again. Use the zip as it was sent." if again else ""
        raise InputError(f"{archive.path} is no pack: it has no {INDEX} at its top. {advice}".strip())
    text = archive.read(INDEX, MAX_INDEX_BYTES)
    try:
        refuse_later_version(values := json.loads(text), PACK_VERSION, f"{archive.path} is a pack")
        index = Index.model_validate(values)
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"{INDEX} in {archive.path} is damaged. Ask for the pack again.") from error
    for name in (*index.specs, *index.sha256):
        if not stays_inside(name):
            raise InputError(f'{INDEX} in {archive.path} names "{name[:200]}", which could lie outside the pack.')
    return index
