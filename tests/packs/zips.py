"""Reading packs, and altering them as an author might."""

import hashlib
import json
import zipfile


def members(path="pack.zip"):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def write_zip(files, path="pack.zip", method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def rehashed(files):
    """With the list of hashes made to fit, as anyone who edits a pack can."""
    hashes = {name: hashlib.sha256(content).hexdigest() for name, content in files.items() if name != "pack.json"}
    return files | {"pack.json": json.dumps(json.loads(files["pack.json"]) | {"sha256": hashes}).encode()}


def replaced(files, name, old, new):
    assert old.encode() in files[name]
    return files | {name: files[name].replace(old.encode(), new.encode(), 1)}


def with_json(files, name, change):
    values = json.loads(files[name])
    change(values)
    return files | {name: (json.dumps(values, indent=2) + "\n").encode()}


def said(done):
    return " ".join((done.out + done.err).split())
