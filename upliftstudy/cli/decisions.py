"""compare and allocate: two front doors to one decision."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import typer

from upliftstudy.api.allocation import allocation_of
from upliftstudy.api.comparison import comparison_of
from upliftstudy.api.decisions import DecisionResult
from upliftstudy.assumptions import AS_A_FLAG
from upliftstudy.cli.flags import with_flags_of
from upliftstudy.cli.output import Output, emit, format_for, tell
from upliftstudy.cli.scoring import At, By, File, Sheet
from upliftstudy.errors import InputError, suggestion
from upliftstudy.holdout.applying import list_bytes, require_list_format
from upliftstudy.holdout.decision import Action
from upliftstudy.holdout.goals import GOALS
from upliftstudy.report.decisions.decision_summary import applied_line
from upliftstudy.saving import Writable, writable, write_files
from upliftstudy.spec.claim import HOLDOUT_REPLICATES
from upliftstudy.spec.roles import Roles, TrialColumns


def _option(metavar: str, meaning: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=meaning)


def _decide(
    result_of: Callable[[Path, dict[str, Any], str, bool], DecisionResult[Any]],
    file: Path,
    *,
    value: Annotated[str | None, _option("X", "What one unit of the outcome is worth: a number, or a column.")] = None,
    cutoff: Annotated[
        float | None, _option("X", "A cutoff that was fixed beforehand, as for a deployed policy.")
    ] = None,
    champion: Annotated[str | None, _option("MODEL", "The model in use now.")] = None,
    guardrail: Annotated[
        list[str] | None,
        _option("COL=LIMIT", "How far another outcome may rise a person, or fall if negative. Repeats."),
    ] = None,
    assume: Annotated[list[str] | None, _option("NAME", "Vouch for an assumption. Repeats.")] = None,
    require: Annotated[list[str] | None, _option("ACTION", "Exit 1 unless this is the action. Repeats.")] = None,
    by: By = None,
    sheet: Sheet = None,
    cluster: Annotated[str | None, _option("COL", "Resample these groups instead of rows.")] = None,
    confidence: float = 0.95,
    replicates: int = HOLDOUT_REPLICATES,
    seed: int = 0,
    apply: Annotated[Path | None, _option("FILE", "New people, with their scores, to make a list of.")] = None,
    apply_sheet: Annotated[str | None, _option("NAME", "The new people's sheet, in a workbook.")] = None,
    id: Annotated[str | None, _option("COL", "The new people's ids.")] = None,
    assignments: Annotated[Path | None, _option("FILE", "Where the list goes: .csv, .tsv or .parquet.")] = None,
    deploy: Annotated[str | None, _option("MODEL", "Make the list by this model, whatever the verdict.")] = None,
    people: Annotated[int | None, _option("N", "Give totals for so many people. [default: 1000]")] = None,
    all: Annotated[bool, typer.Option("--all", help="Show every model, metric and baseline.")] = False,
    format: Annotated[
        Literal["text", "json", "html"] | None,
        typer.Option(help="By default text, or what the output file's ending names."),
    ] = None,
    output: Output = None,
    **arguments: Any,
) -> None:
    for action in require or ():
        if action not in get_args(Action):
            raise InputError(f'--require names no action "{action}". {suggestion(action, get_args(Action))}')
    if apply and id and assignments:
        require_list_format(assignments)
        _refuse_one_sheet_for_both(file, sheet, apply, apply_sheet)
    elif apply or id or assignments or deploy or apply_sheet:
        raise InputError("a list of people needs --apply FILE, --id COL and --assignments FILE together.")
    output = writable(output, [file, apply])
    assignments = writable(assignments, [file, apply], other_outputs=[output])
    chosen = format_for(format, output, ["json", "html"])
    arguments.update(value=value, cutoff=cutoff, champion=champion, guardrail=_limits(guardrail or []), assume=assume)
    arguments.update(by=by, sheet=sheet, cluster=cluster, people=people)
    arguments.update(confidence=confidence, replicates=replicates, seed=seed)
    result = result_of(file, arguments, AS_A_FLAG, bool(apply))
    action, files = result.verdict["action"], dict[Writable, bytes | str]()
    messages = [f"warning: {warning}" for warning in result._warnings(all or chosen == "json")]
    failures = [f"The action is {action}, not {' or '.join(require)}."] if require and action not in require else []
    if apply and id and assignments:
        if action == "undecided" and not deploy:
            where = f" {output} says why." if output else ""
            failures.append(
                f"{assignments} was not written, since the action is undecided.{where} To write it all the same, name "
                "a model with --deploy."
            )
        elif failures:
            failures.append(f"So {assignments} was not written.")
        else:
            applied = result._apply(apply, id, deploy, apply_sheet)
            files[assignments] = list_bytes(applied, assignments)
            messages += [*(f"warning: {warning}" for warning in applied.warnings), applied_line(applied, assignments)]
    if output:
        files[output] = result.render(chosen, all)
    write_files(files)
    for message in messages:
        tell(message)
    if not output:
        emit(result._lines(all) if chosen == "text" else result.render(chosen, all))
    if failures:
        tell(" ".join(failures))
        raise typer.Exit(1)


def _refuse_one_sheet_for_both(file: Path, sheet: str | None, apply: Path, apply_sheet: str | None) -> None:
    if sheet and not apply_sheet and apply.exists() and file.exists() and apply.samefile(file):
        raise InputError(f"--sheet names the trial's sheet of {file}. Name the new people's with --apply-sheet.")


def _limits(guardrails: list[str]) -> dict[str, str]:
    limits = {}
    for text in guardrails:
        outcome, _, limit = (part.strip() for part in text.rpartition("="))
        if not (outcome and limit):
            raise InputError(f'--guardrail "{text}" needs a column and a limit, as in unsubscribed=0.002.')
        if outcome in limits:
            raise InputError(f'--guardrail names "{outcome}" twice. Give it one limit.')
        limits[outcome] = limit
    return limits


@with_flags_of(Roles, _decide)
def compare(
    file: File,
    goal: Annotated[str, _option(f"[{'|'.join(GOALS)}]", "How the model will be used.")] = "ranking",
    at: At = None,
    cost: Annotated[str | None, _option("X", "What one treatment costs: a number, or a column.")] = None,
    **options: Any,
) -> None:
    """Say what to do with some models, from one holdout."""
    _decide(comparison_of, file, goal=goal, at=at, cost=cost, **options)


@with_flags_of(TrialColumns, _decide)
def allocate(
    file: File,
    scores: Annotated[
        list[str], _option("NAME=COL,COL", "A model's predicted effect of each treated arm. Repeats.", "--score")
    ],
    cost: Annotated[str, _option("X,X", "What each treated arm costs: numbers, or columns.")],
    budget: Annotated[list[float] | None, _option("B", "The mean cost a person, over everyone. Repeats.")] = None,
    mu1: Annotated[str | None, _option("COL,COL", "The outcome under each treated arm, as for --mu0.")] = None,
    propensity: Annotated[
        str | None, _option("X,X,X", "Each arm's chance, control first: numbers, or columns.")
    ] = None,
    **options: Any,
) -> None:
    """Say who gets which of several treatments, within a budget."""
    lists = {"cost": cost, "mu1": mu1, "propensity": propensity}
    options |= {name: _split(text) for name, text in lists.items() if text is not None}
    _decide(allocation_of, file, scores=_models(scores), budget=budget, **options)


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
