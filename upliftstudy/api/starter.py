"""First files for a new user: a starter spec for their table, the F1 example, and the schemas that editors read."""

import json
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from upliftstudy.api.examples import EXAMPLES, example_file
from upliftstudy.claims.reader import Reader
from upliftstudy.errors import InputError, listing
from upliftstudy.files import write_files
from upliftstudy.report.escaping import one_line
from upliftstudy.spec.loading import direction_of
from upliftstudy.spec.model import Spec
from upliftstudy.spec.study import Study
from upliftstudy.tables.layouts import is_upliftbench
from upliftstudy.tables.locating import locate
from upliftstudy.tables.reading import open_table
from upliftstudy.tables.results import ROLES, ResultTable
from upliftstudy.tables.stack import Stack
from upliftstudy.tables.writing import VERSION_COLUMN

SCHEMA_FILE = "spec.schema.json"
_POINTER = f"# yaml-language-server: $schema={SCHEMA_FILE}\n"


def schema_text(kind: Literal["spec", "study"]) -> str:
    schema = (Spec if kind == "spec" else Study).model_json_schema()
    for definition in (schema, *schema["$defs"].values()):
        if "description" in definition:
            definition["description"] = definition["description"].partition("\n\n")[0]  # Without the Python example.
        if "kind" in definition["properties"] and definition["title"] != "Protocol":
            definition["required"] = ["kind", *definition.get("required", [])]
    return json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}, indent=1) + "\n"


def write_new(files: dict[Path, bytes | str], folder: Path) -> None:
    if existing := [path for path in files if path.exists()]:
        raise InputError(f"{existing[0]} already exists. Move it, or choose another place.")
    write_files(files | {folder / SCHEMA_FILE: schema_text("spec")})


def write_example(folder: Path) -> Path:
    table = EXAMPLES["ihdp"]
    spec = _POINTER + example_file("specs/f1.yaml").read_text("utf-8").replace(f"../{table}", "results.parquet")
    write_new({folder / "f1.yaml": spec, folder / "results.parquet": example_file(table).read_bytes()}, folder)
    return folder / "f1.yaml"


@dataclass
class Starter:
    """Drafts a spec. What a table cannot show is asked, and left blank in the draft if there is no answer."""

    ask: Callable[[str, str], str | None]
    """From a topic and a question to the answer, if there is one."""
    open_questions: list[str] = field(default_factory=list)

    def draft(self, pattern: str, output: Path) -> str:
        tables = [open_table(name) for name in locate([pattern], Path())]
        stack = Stack(tables)
        known = set(ROLES) if is_upliftbench(tables[0]) else {role for role in ROLES if stack.find(role)}
        mapped, lines = {}, []
        for role, meaning in (("instance", "one data set, realization or split"), ("model", "the model")):
            if role not in known:
                choices = listing(stack.columns, 30)
                question = f"Which column names {meaning}? Several may be joined with commas. There are {choices}."
                names = [
                    stack.column(name.strip()) for name in (self.ask(role, question) or "").split(",") if name.strip()
                ]
                mapped[role] = names
                lines += self._field("    ", role, names[0] if len(names) == 1 else names or None, question)
        if stack.find("metric") and stack.find("value"):
            mapped |= {"metric": [stack.column("metric")], "value": [stack.column("value")]}
            lines += [f"    {role}: {_yaml(mapped[role][0])}" for role in ("metric", "value")]
        table = ResultTable(tables, mapped) if all(mapped.values()) else None
        path = Path(os.path.relpath(pattern, output.parent)).as_posix()
        return _POINTER + "\n".join([
            "version: 1",
            f"title: {_yaml(f'Claims about {Path(pattern).name}')}",
            "data:",
            f"  path: {_yaml(path)}  # relative to this file",
            *(["  columns:", *lines] if lines else []),
            "  # where: {COLUMN: VALUE}  # keeps only some rows",
            *self._claims(table or stack, mapped),
        ]) + "\n"  # fmt: skip

    def _claims(self, table: Stack, mapped: dict[str, list[str]]) -> list[str]:
        used = {name for names in mapped.values() for name in names} | {*ROLES, VERSION_COLUMN}
        metrics = (
            table.distinct("metric")
            if "metric" in mapped
            else [name for name in table.columns if name not in used and _measured(table, name)]
        )
        if not metrics:
            raise InputError(f"{table.name} has no column of measurements. Its columns are {listing(table.columns)}.")
        given = table.directions if isinstance(table, ResultTable) else {}
        metric = next((name for name in metrics if direction_of(name, given)), metrics[0])
        lines = []
        for name in dict.fromkeys(metrics):
            if not direction_of(name, given):
                question = f'Is a higher or a lower "{name}" better?'
                lines += (
                    self._field("  ", name, self.ask("direction", question), question)
                    if name == metric
                    else [f"  # {_yaml(name)}: higher or lower"]
                )
        lines = (
            [
                "metrics:"
                if not direction_of(metric, given)
                else "# metrics:  # say which way these are better before you use them",
                *lines[:60],
            ]
            if lines
            else []
        )
        models = table.distinct("model") if isinstance(table, ResultTable) else []
        model, baseline = models[:2] if len(models) > 1 else ("MODEL", "BASELINE")
        units = listing(_units(table))
        question = f"What is independent, and may be resampled? Never a fold or a repeat. It could be {units}."
        return [
            *lines,
            "claims:",
            "  # A pattern to edit. Decide what you claim before you look at its result.",
            f"  # Metrics: {one_line(listing(metrics, 20))}",
            *([f"  # Models: {one_line(listing(models, 20))}"] if models else []),
            "  - id: first-claim",
            "    level: signature  # identity, signature or mechanism",
            f"    statement: {_yaml(f'{model} is better than {baseline} on {metric}.')}",
            "    statistic:",
            "      kind: model_difference  # or alignment, paired_gap, selector_regret and others",
            f"      metric: {_yaml(metric)}",
            f"      model: {_yaml(model)}",
            f"      baseline: {_yaml(baseline)}",
            *self._field("    ", "unit", self.ask("unit", question), question),
            "    expect: {above: 0}  # or {below: x}, {within: [a, b]}, {covers: x, max_width: w}",
        ]

    def _field(self, indent: str, key: str, answer: Any, question: str) -> list[str]:
        if answer:
            return [f"{indent}{_yaml(key)}: {_yaml(answer)}"]
        self.open_questions.append(f"{key}: {question}")
        return [f"{indent}# TO ANSWER: {one_line(question)}", f"{indent}{_yaml(key)}:"]


def _yaml(value: str | Sequence[str]) -> str:
    """JSON is YAML, and needs no thought about which texts are safe unquoted."""
    bare = (
        isinstance(value, str)
        and value.isascii()
        and value.isidentifier()
        and value.lower() not in ("true", "false", "null")
    )
    return str(value) if bare else json.dumps(value)


def _measured(table: Stack, column: str) -> bool:
    try:
        return bool((table.numbers(column) % 1 != 0).any()) or direction_of(column, {}) is not None
    except InputError:
        return False


def _units(table: Stack) -> list[str]:
    """`instance`, and the labels that group instances."""
    if not isinstance(table, ResultTable):
        return ["instance"]
    reader, instances, units = Reader(table), table.keys["instance"].n_unique(), ["instance"]
    for column in table.columns:
        with suppress(InputError):  # A nested column has no labels.
            pairs = reader.per_instance(frozenset(), False, column, False)
            if pairs.height == instances and 1 < pairs["value"].n_unique() < instances and not _measured(table, column):
                units.append(column)
    return units
