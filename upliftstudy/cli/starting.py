"""init and schema."""

import shlex
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from upliftstudy.api.starter import Starter, schema_text, write_example, write_new
from upliftstudy.cli.output import Output, emit
from upliftstudy.errors import InputError
from upliftstudy.report.escaping import printable
from upliftstudy.spec.claim import refuse_partition


def init(
    table: Annotated[
        str | None, typer.Argument(metavar="[TABLE]", help="A result table: a file, folder or glob.")
    ] = None,
    example: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the F1 spec and its table instead.")
    ] = None,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The spec to write.")] = Path(
        "spec.yaml"
    ),
    unit: Annotated[str | None, typer.Option(metavar="NAME", help="The resampling unit.")] = None,
    direction: Annotated[
        Literal["higher", "lower"] | None, typer.Option(help="Which way the claim's metric is better.")
    ] = None,
    instance: Annotated[str | None, typer.Option(metavar="COL,...", help="The columns that name an instance.")] = None,
    model: Annotated[str | None, typer.Option(metavar="COL,...", help="The columns that name a model.")] = None,
) -> None:
    """Write a starter spec for a table. It asks what it cannot know."""
    if example and not table:
        spec = write_example(example)
        emit(printable(f"Wrote {spec} and its table. Next: upliftstudy check {shlex.quote(str(spec))}\n"))
        return
    if example or not table:
        raise InputError("give either a TABLE, or --example DIR.")
    answers = {"unit": unit, "direction": direction, "instance": instance, "model": model}

    def ask(topic: str, question: str) -> str | None:
        answer = answers[topic]
        if not answer and sys.stdin.isatty():
            answer = typer.prompt(
                printable(f"{question}\n{topic} (or nothing, to decide later)"), "", show_default=False, err=True
            )
        if answer and topic == "unit":
            refuse_partition(answer, answer)
        return answer

    starter = Starter(ask)
    write_new({output: starter.draft(table, output)}, output.parent)
    questions = "".join(f"  {question}\n" for question in starter.open_questions)
    todo = f"Answer these in the file:\n{questions}" if questions else ""
    emit(
        printable(
            f"Wrote {output}. {todo}Edit its claim, then: upliftstudy check --dry-run {shlex.quote(str(output))}\n"
        )
    )


def schema(
    kind: Annotated[Literal["spec", "study"], typer.Argument(help="Which file's schema.")] = "spec",
    output: Output = None,
) -> None:
    """Print the JSON Schema of specs or of studies."""
    emit(schema_text(kind), output)
