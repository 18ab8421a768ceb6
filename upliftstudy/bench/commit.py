"""The commit of the repository that holds a study, found without running anything that the repository names.

A repository's configuration can name commands (a file monitor, a filter, a way to fetch missing objects), which
`git diff` would run. So only `git rev-parse`, which reads no object and no tracked file, sees that configuration. The
comparison is made from an empty repository of ours that borrows the other's objects and index.
"""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from upliftstudy.spec.study import MANIFEST, RESULTS

TIMEOUT = 60


def commit_of(folder: Path) -> dict[str, Any]:
    """The commit, and whether any tracked file but results has changed since. None where that is not known."""
    found: dict[str, Any] = {"commit": None, "uncommitted_changes": None}
    try:
        asked = ("--show-toplevel", "--show-object-format", "--git-path", "objects", "--git-path", "index", "HEAD")
        top, algorithm, objects, index, commit = _git(folder, dict(os.environ), "rev-parse", *asked).splitlines()
        found["commit"] = commit
        changed = _changed_files(Path(top), algorithm, folder / objects, folder / index, commit)
        found["uncommitted_changes"] = any(Path(name).name not in (MANIFEST, RESULTS) for name in changed)
    except (OSError, ValueError, subprocess.SubprocessError):
        pass
    return found


def _changed_files(top: Path, algorithm: str, objects: Path, index: Path, commit: str) -> list[str]:
    # The user's own configuration is left out too, since a .gitattributes file could call a filter that it defines.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    with tempfile.TemporaryDirectory() as scratch:
        _git(Path(scratch), environment, "init", "--bare", "--template=", f"--object-format={algorithm}")
        shutil.copy2(index, Path(scratch, "index"))
        environment |= {"GIT_DIR": scratch, "GIT_WORK_TREE": str(top), "GIT_OBJECT_DIRECTORY": str(objects.resolve())}
        # A submodule has a configuration of its own.
        options = ("--name-only", "-z", "--no-renames", "--ignore-submodules=all")
        return _git(top, environment, "diff", *options, commit, "--").split("\0")[:-1]


def _git(folder: Path, environment: dict[str, str], *arguments: str) -> str:
    program = shutil.which("git")
    if program is None or not Path(program).is_absolute():  # Else it was found in the working folder.
        raise FileNotFoundError("git")
    command = [program, "-c", "core.fsmonitor=false", *arguments]
    done = subprocess.run(
        command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True, check=True, timeout=TIMEOUT
    )
    return os.fsdecode(done.stdout)
