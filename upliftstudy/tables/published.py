"""Result tables that others published. A spec names one as `published:NAME`, or `published:NAME/FILE`."""

from pathlib import Path

from upliftstudy.downloads import RemoteFile
from upliftstudy.errors import InputError, suggestion

PREFIX = "published:"
_GITHUB = "https://raw.githubusercontent.com"
_REALCAUSE = f"{_GITHUB}/bradyneal/realcause/eec60053f1fa80e84ae9ad6cc47d76ccd433e9c2"
_UPLIFT_BENCH = f"{_GITHUB}/yablochnikovds/uplift-bench/7f3ac57eb472701908ecce5755a0d1514fa90eba/results/per_dataset"


def _files(source: str, address: str, checksums: dict[str, str]) -> dict[str, RemoteFile]:
    return {
        f"{PREFIX}{source}/{name}": RemoteFile(f"published/{source}", name, f"{address}/{name}", sha256=checksum)
        for name, checksum in checksums.items()
    }


PUBLISHED = _files(
    "realcause",
    _REALCAUSE,
    {"causal-predictive-analysis.csv": "06f3475e88f2f9a4f2b91a3832eabf07eeb30bc9a4b71682793dc74ab1cbeff4"},
) | _files(
    "yablochnikovds",
    _UPLIFT_BENCH,
    {
        "criteo.csv": "1fb9275b79da84c57ea166d89fca9169738230a13bb830a367cf3e14f6afab43",
        "hillstrom.csv": "061dbe792dbbbb8d445b7d79220f66e8c0311458f13663fb4f07cbdfbbcb8788",
        "synthetic.csv": "f73619232a2daefc6de33859f4b04ccbd182e9137a275544e9ac61ad75cdfe4e",
    },
)


def published_names(pattern: str) -> list[str]:
    """The full name of each file that `published:...` stands for."""
    if found := [name for name in PUBLISHED if pattern in (name, name.rpartition("/")[0])]:
        return found
    sources = sorted({name.rpartition("/")[0] for name in PUBLISHED})
    raise InputError(f"no table {pattern}. {suggestion(pattern, [*sources, *PUBLISHED])}")


def copy_beside(name: str, folder: Path) -> Path:
    """Where a pack keeps its copy, so that verifying it needs nothing else."""
    return folder / PUBLISHED[name].folder / PUBLISHED[name].name


def file_named(name: str, folder: Path) -> Path:
    """The file behind one of `matching_files`. A published one is downloaded if there is no copy."""
    if name not in PUBLISHED:
        return folder / name
    return beside if PUBLISHED[name].is_at(beside := copy_beside(name, folder)) else PUBLISHED[name].fetch()
