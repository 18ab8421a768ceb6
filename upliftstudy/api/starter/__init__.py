"""First files for a new user: a starter spec for their table, the F1 example, and the schemas that editors read."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from upliftstudy.api.examples import EXAMPLES, example_file
from upliftstudy.errors import InputError
from upliftstudy.saving import Inputs, Writable, writable_in, write_files
from upliftstudy.spec.model import Spec
from upliftstudy.spec.study import Study

SCHEMA_FILE = "spec.schema.json"
SCHEMA_POINTER = f"# yaml-language-server: $schema={SCHEMA_FILE}\n"
TUNED_PARTS = "studies/why_qini_fails/ihdp_tuned_*/results.parquet"
TUNED_EXTRACT = Path(__file__).with_name("tuned.parquet")
"""Every row of those parts, with their main metrics: whole, they would be half of the wheel. See scripts/refresh.py."""


def schema_text(kind: Literal["spec", "study"]) -> str:
    schema = (Spec if kind == "spec" else Study).model_json_schema()
    for definition in (schema, *schema["$defs"].values()):
        if "description" in definition:
            definition["description"] = definition["description"].partition("\n\n")[0]  # Without the Python example.
        if "kind" in definition["properties"] and definition["title"] != "Protocol":
            definition["required"] = ["kind", *definition.get("required", [])]
        if "vary" in definition["properties"]:
            # The variants may supply every key but the id.
            definition |= {
                "required": ["id"],
                "if": {"required": ["vary"]},
                "else": {"required": definition["required"]},
            }
    return json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}, indent=1) + "\n"


def refuse_existing(paths: Iterable[Path]) -> None:
    if existing := [path for path in paths if path.exists()]:
        raise InputError(f"{existing[0]} already exists. Move it, or choose another place.")


def write_new(files: dict[Writable, bytes | str], folder: Path, inputs: Inputs = ()) -> None:
    refuse_existing(files)
    write_files(files | {writable_in(folder, SCHEMA_FILE, inputs): schema_text("spec")})


def write_example(folder: Path) -> Path:
    untuned = EXAMPLES["ihdp"]
    spec = example_file("specs/f1.yaml").read_text("utf-8")
    spec = spec.replace(f"../{untuned}", "results.parquet").replace(f"../{TUNED_PARTS}", TUNED_EXTRACT.name)
    write_new(
        {
            writable_in(folder, "f1.yaml"): SCHEMA_POINTER + spec,
            writable_in(folder, "results.parquet"): example_file(untuned).read_bytes(),
            writable_in(folder, TUNED_EXTRACT.name): TUNED_EXTRACT.read_bytes(),
        },
        folder,
    )
    return folder / "f1.yaml"
