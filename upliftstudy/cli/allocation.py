"""allocate."""

from pathlib import Path
from typing import Annotated, Any

import typer

from upliftstudy.api.allocation import allocation_of, request
from upliftstudy.cli.flags import with_flags_of
from upliftstudy.cli.holdouts import All, Cluster, DecisionFormat, File, People, Sheet
from upliftstudy.cli.output import Output, emit, format_for, tell
from upliftstudy.errors import InputError
from upliftstudy.holdout.policy.applying import check_applying, list_bytes, require_list_format
from upliftstudy.report.decisions.allocation import allocation_lines, applied_line
from upliftstudy.saving import Writable, writable, write_files
from upliftstudy.spec.claim import HOLDOUT_REPLICATES
from upliftstudy.spec.roles import TrialColumns


def _option(metavar: str, meaning: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=meaning)


@with_flags_of(TrialColumns)
def allocate(
    file: File,
    scores: Annotated[
        list[str], _option("NAME=COL,COL", "A model's predicted effect of each treated arm. Repeats.", "--score")
    ],
    cost: Annotated[str, _option("X,X", "What each treated arm costs: numbers, or columns.")],
    budget: Annotated[list[float] | None, _option("B", "The mean cost a person, over everyone. Repeats.")] = None,
    value: Annotated[float | None, _option("X", "What one unit of the outcome is worth. Adds the profit.")] = None,
    mu1: Annotated[str | None, _option("COL,COL", "The outcome under each treated arm, as for --mu0.")] = None,
    propensity: Annotated[
        str | None, _option("X,X,X", "Each arm's chance, control first: numbers, or columns.")
    ] = None,
    sheet: Sheet = None,
    cluster: Cluster = None,
    confidence: float = 0.95,
    replicates: int = HOLDOUT_REPLICATES,
    seed: int = 0,
    apply: Annotated[Path | None, _option("FILE", "New people, with their scores, to make a list of.")] = None,
    id: Annotated[str | None, _option("COL", "The new people's ids.")] = None,
    assignments: Annotated[Path | None, _option("FILE", "Where the list goes: .csv, .tsv or .parquet.")] = None,
    deploy: Annotated[str | None, _option("MODEL", "The model of the list. By default the leader.")] = None,
    people: People = None,
    all: All = False,
    format: DecisionFormat = None,
    output: Output = None,
    **roles: Any,
) -> None:
    """Say who gets which of several treatments, within a budget."""
    lists = {"cost": cost, "mu1": mu1, "propensity": propensity}
    given = request(
        **roles, **{name: _split(text) for name, text in lists.items() if text is not None}, scores=_models(scores),
        budget=budget, value=value, sheet=sheet, cluster=cluster, people=people, confidence=confidence,
        replicates=replicates, seed=seed,
    )  # fmt: skip
    if apply and id and assignments:
        check_applying(given, id)
        require_list_format(assignments)
    elif apply or id or assignments or deploy:
        raise InputError("a list of people needs --apply FILE, --id COL and --assignments FILE together.")
    output = writable(output, [file, apply])
    assignments = writable(assignments, [file, apply], other_outputs=[output])
    chosen, allocation = format_for(format, output, ["json", "html"]), allocation_of(file, given)
    files: dict[Writable, bytes | str] = {}
    messages = [f"warning: {warning}" for warning in allocation.warnings]
    if apply and id and assignments:
        applied = allocation._apply(apply, id, deploy)
        files[assignments] = list_bytes(applied, assignments)
        messages += [*(f"warning: {warning}" for warning in applied.warnings), applied_line(applied, assignments)]
    if output:
        files[output] = allocation.summary(all) if chosen == "text" else allocation.render(chosen)
    write_files(files)
    for message in messages:
        tell(message)
    if not output:
        text = allocation_lines(allocation._found, people, all, warnings=False)
        emit(text if chosen == "text" else allocation.render(chosen))


def _split(text: str) -> list[str]:
    return [part.strip() for part in text.split(",")]


def _models(scores: list[str]) -> dict[str, list[str]] | list[str]:
    """Bare columns and patterns stay a list, in which each column is a model."""
    if not any("=" in text for text in scores):
        return scores
    models: dict[str, list[str]] = {}
    for text in scores:
        name, named, columns = (part.strip() for part in text.partition("="))
        if not named and "," in text:
            raise InputError(f"--score {text} needs a name for its model: --score NAME=COL,COL.")
        if name in models:
            raise InputError(f'--score names the model "{name}" twice. Give each its own name.')
        models[name] = _split(columns if named else text)
    return models
