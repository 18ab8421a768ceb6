"""Other people's files, which we do not ship: found under `UPLIFTSTUDY_DATA` or in the cache, else downloaded."""

import hashlib
import logging
import os
from dataclasses import dataclass
from pathlib import Path

from upliftstudy.errors import InputError
from upliftstudy.files import sha256
from upliftstudy.saving import writable_in, write_file

DOWNLOAD_TIMEOUT = 60


@dataclass(frozen=True)
class RemoteFile:
    folder: str
    name: str
    url: str
    md5: str | None = None
    """A download must have this checksum. A local copy may differ, as a rebuilt data set does."""
    sha256: str | None = None
    """Every copy must have this checksum, wherever it is found."""

    @property
    def cached(self) -> Path:
        cache = os.environ.get("UPLIFTSTUDY_CACHE") or Path.home() / ".cache" / "upliftstudy"
        return Path(cache, self.folder, self.name)

    def _copies(self) -> list[Path]:
        root = os.environ.get("UPLIFTSTUDY_DATA")
        own = [Path(root, folder, self.name) for folder in (self.folder, Path(self.folder).name, "")] if root else []
        return [path for path in dict.fromkeys([*own, self.cached]) if path.is_file()]

    def is_at(self, path: Path) -> bool:
        return path.is_file() and (self.sha256 is None or sha256(path) == self.sha256)

    def find(self) -> Path | None:
        return next(filter(self.is_at, self._copies()), None)

    def fetch(self) -> Path:
        return self.find() or self._download()

    def _download(self) -> Path:
        from http.client import HTTPException
        from urllib.request import urlopen

        target = self.cached
        logging.getLogger("upliftstudy").warning("Downloading %s to %s", self.url, target.parent)
        try:
            with urlopen(self.url, timeout=DOWNLOAD_TIMEOUT) as response:
                content = response.read()
            for algorithm, expected in (("md5", self.md5), ("sha256", self.sha256)):
                if expected and hashlib.new(algorithm, content, usedforsecurity=False).hexdigest() != expected:
                    raise ValueError(f"its {algorithm} checksum is not {expected}")
        except (OSError, ValueError, HTTPException) as error:
            reason = str(error).partition("\n")[0][:300]
            others = "".join(f" {path} is not that file: its checksum differs." for path in self._copies())
            raise InputError(
                f"cannot download {self.url} ({reason}).\nGet {self.name} another way and put it in {target.parent}, "
                f'or in a folder "{self.folder}" under the one that UPLIFTSTUDY_DATA names.{others}'
            ) from error
        write_file(writable_in(target.parent, target.name), content)
        return target
