"""init and schema."""

import shlex
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from upliftstudy.api.starter import refuse_existing, schema_text, write_example, write_new
from upliftstudy.api.starter.asking import Interview
from upliftstudy.api.starter.drafting import draft
from upliftstudy.api.starter.holdout import draft_holdout, holdout_at
from upliftstudy.cli.output import Output, emit
from upliftstudy.errors import InputError
from upliftstudy.report.common.escaping import printable
from upliftstudy.saving import writable, writable_in
from upliftstudy.spec.claim import refuse_partition
from upliftstudy.tables.locating import table_inputs

USUAL_SPEC = Path("spec.yaml")


def init(
    table: Annotated[
        str | None, typer.Argument(metavar="[TABLE]", help="A result table or a holdout: a file, folder or glob.")
    ] = None,
    example: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the F1 spec and its tables instead.")
    ] = None,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The spec to write.")] = USUAL_SPEC,
    unit: Annotated[str | None, typer.Option(metavar="NAME", help="The resampling unit.")] = None,
    direction: Annotated[
        Literal["higher", "lower"] | None, typer.Option(help="Which way the claim's metric is better.")
    ] = None,
    instance: Annotated[str | None, typer.Option(metavar="COL,...", help="The columns that name an instance.")] = None,
    model: Annotated[str | None, typer.Option(metavar="COL,...", help="The columns that name a model.")] = None,
    seeds: Annotated[
        Literal["data", "splits"] | None, typer.Option(help="Whether a seed draws new data, or splits one sample.")
    ] = None,
    test_share: Annotated[
        str | None, typer.Option(metavar="Q", help="The share of the sample that each split judges.")
    ] = None,
    spread: Annotated[
        Literal["se", "sd", "interval"] | None, typer.Option(help="What a printed table gives beside each estimate.")
    ] = None,
    runs: Annotated[str | None, typer.Option(metavar="N|COL", help="The runs behind each printed estimate.")] = None,
    wide: Annotated[
        str | None, typer.Option(metavar="METRIC", help="Each column of numbers holds this, for one model or data set.")
    ] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="A workbook's sheet.")] = None,
    chosen: Annotated[
        str | None, typer.Option("--table", metavar="NAME", help="A document's table: its number, label or caption.")
    ] = None,
    header: Annotated[int | None, typer.Option(min=0, max=10, metavar="N", help="The header's rows, or 0.")] = None,
    columns: Annotated[
        Literal["models", "instances", "repeats"] | None, typer.Option(help="What a wide table's columns are.")
    ] = None,
    levels: Annotated[
        str | None, typer.Option(metavar="ROLE,...", help="What each row of the header is, as in instance,metric.")
    ] = None,
    assume: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Vouch for an assumption. Repeats.")] = None,
    treatment: Annotated[str | None, typer.Option(metavar="COL", help="In a holdout, each person's arm.")] = None,
    control: Annotated[str | None, typer.Option(metavar="LABEL", help="In a holdout, the control arm.")] = None,
    outcome: Annotated[str | None, typer.Option(metavar="COL", help="In a holdout, the outcome.")] = None,
    score: Annotated[list[str] | None, typer.Option(metavar="COL", help="In a holdout, a model. Repeats.")] = None,
) -> None:
    """Write a starter spec for a table. It asks what it cannot know."""
    if example and not table:
        spec = write_example(example)
        emit(printable(f"Wrote {spec} and its tables. Next: upliftstudy check {shlex.quote(str(spec))}\n"))
        return
    if example or not table:
        raise InputError("give either a TABLE, or --example DIR.")
    answers = {"unit": unit, "direction": direction, "instance": instance, "model": model, "seeds": seeds}
    answers |= {"test_share": test_share, "spread": spread, "runs": runs, "wide": wide, "sheet": sheet}
    answers |= {"treatment": treatment, "control": control, "outcome": outcome, "scores": "\n".join(score or ())}
    answers |= {"table": chosen, "header": None if header is None else str(header), "columns": columns}
    answers |= {"levels": levels, "assume": "\n".join(assume or ())}
    refuse_existing([output])
    if unit:
        refuse_partition(unit, unit)
    interview = Interview(answers, _prompt)
    inputs = table_inputs([table], Path())
    target = writable_in(Path(), output.name, inputs) if output == USUAL_SPEC else writable(output, inputs)
    holdout = holdout_at(table, interview)
    text, rows = (draft_holdout(holdout, table, output, interview), "") if holdout else draft(table, output, interview)
    write_new({target: text}, output.parent, inputs)
    lists = {"Check these guesses in the file": interview.assumed, "Answer these in the file": interview.unanswered}
    todo = "".join(f"{title}:\n" + "".join(f"  {item}\n" for item in items) for title, items in lists.items() if items)
    following = f"Edit its claim, then: upliftstudy check --dry-run {shlex.quote(str(output))}"
    emit(printable(f"{rows}Wrote {output}. {todo}{following}\n"))


def _prompt(topic: str, question: str, default: str) -> str | None:
    if not sys.stdin.isatty():
        return None
    blank = f'nothing, for "{default}"' if default else "nothing, to decide later"
    return str(typer.prompt(printable(f"{question}\n{topic} (or {blank})"), "", show_default=False, err=True))


def schema(
    kind: Annotated[Literal["spec", "study"], typer.Argument(help="Which file's schema.")] = "spec",
    output: Output = None,
) -> None:
    """Print the JSON Schema of specs or of studies."""
    emit(schema_text(kind), writable(output, []))
