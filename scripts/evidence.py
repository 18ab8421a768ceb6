"""The project's own specs, each checked once. Paths are from the project's root."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import upliftstudy
from upliftstudy.claims.engine import load
from upliftstudy.tables.published import PREFIX, PUBLISHED, published_names

ROOT = Path(__file__).resolve().parent.parent


def specs() -> list[Path]:
    found = (path.relative_to(ROOT) for path in (ROOT / "specs").rglob("*.yaml"))
    return sorted(found, key=lambda path: (len(path.parts), path.parent, path.stem))


def lacks_tables(spec: Path) -> bool:
    """Whether it names a published table of which this machine has no copy. Nothing here downloads one."""
    patterns = [one for one in load(ROOT / spec).spec.data.files if one.startswith(PREFIX)]
    return not all(PUBLISHED[name].find() for pattern in patterns for name in published_names(pattern))


@cache
def checked(spec: Path) -> upliftstudy.CheckResult:
    return upliftstudy.check(spec)


@cache
def as_json(spec: Path) -> Any:
    return json.loads(checked(spec).render("json"))


def claims_of(name: str) -> dict[str, dict[str, Any]]:
    """By id, for a name such as `paper/tuning`."""
    return {claim["id"]: claim for claim in as_json(Path("specs", f"{name}.yaml"))["claims"]}
