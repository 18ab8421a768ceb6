"""run and datasets."""

from importlib.metadata import entry_points
from pathlib import Path
from typing import Annotated, Literal

import polars as pl
import typer

from upliftstudy.claims.findings import RESULT_VERSION
from upliftstudy.cli.output import emit, tell
from upliftstudy.errors import InputError, counted
from upliftstudy.extras import require_extra
from upliftstudy.report.common.escaping import json_text, printable
from upliftstudy.report.common.text import paragraph
from upliftstudy.saving import writable, write_file
from upliftstudy.tables.writing import table_bytes


def run(
    study: Annotated[Path, typer.Argument(metavar="STUDY", help="A study.yaml, or its folder.")],
    jobs: Annotated[
        int | None, typer.Option(metavar="N", help="Worker processes. By default, one for each core.")
    ] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Fit on this dask cluster.")] = None,
    export_folds: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the folds, for fitting elsewhere, and fit nothing.")
    ] = None,
    export_predictions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write every prediction.")
    ] = None,
) -> None:
    """Fit, predict, score and store a study. A stopped run resumes."""
    require_extra("bench", "run")
    from upliftstudy.bench.exchange import folds_table, predictions_table
    from upliftstudy.bench.running import Runner
    from upliftstudy.spec.study import RESULTS

    if export_folds and export_predictions:
        raise InputError("--export-folds fits nothing, so give --export-predictions in a run of its own.")
    runner = Runner(study)
    export_folds, export_predictions = (
        writable(export, runner.inputs, other_outputs=runner.outputs) for export in (export_folds, export_predictions)
    )
    for export in filter(None, (export_folds, export_predictions)):
        table_bytes(pl.DataFrame({"tried": [0]}), export)  # An unknown format is refused before hours of fitting.
    for note in runner.data.notes:
        tell(note)
    if export_folds:
        write_file(export_folds, table_bytes(folds_table(runner.splits, runner.disjoint), export_folds))
        emit(printable(f"Wrote {counted(len(runner.splits), 'fold')} to {export_folds}\n"))
        return
    try:
        finished = runner.run(jobs, scheduler)
    except KeyboardInterrupt:
        tell("Interrupted. Finished cells are kept: run the same command to resume.")
        raise
    if export_predictions:
        write_file(
            export_predictions, table_bytes(predictions_table(finished.outcomes, runner.disjoint), export_predictions)
        )
    for failure in finished.failures:
        tell(f"warning: {failure}")
    statuses = ", ".join(
        f"{count:,} {name}" for name, count in finished.table["status"].value_counts().sort("status").rows()
    )
    emit(printable(f"Wrote {runner.folder / RESULTS}: {statuses}.\n"))


def datasets(format: Literal["text", "json"] = "text") -> None:
    """List the data sets: source, terms, design, and whether each is present."""
    from upliftstudy.bench.datasets import DATASETS
    from upliftstudy.bench.datasets.loading import ENTRY_POINTS

    rows = [
        {"name": name, "design": one.design, "source": one.source, "terms": one.terms}
        | {
            "present": all(file.find() for file in one.files),
            "files": [f"{file.folder}/{file.name}" for file in one.files],
        }
        for name, one in DATASETS.items()
    ]
    rows += [
        {
            "name": entry.name,
            "design": None,
            "source": entry.value,
            "terms": "its package's",
            "present": True,
            "files": [],
        }
        for entry in entry_points(group=ENTRY_POINTS)
    ]
    if format == "json":
        emit(json_text({"version": RESULT_VERSION, "datasets": rows}))
        return
    lines = []
    for row in rows:
        state = "present" if row["present"] else "not present; run downloads it"
        lines.append(paragraph(f"{row['name']}: {row['design'] or 'installed'}; {state}", style="bold"))
        lines.append(paragraph(f"Source: {row['source']}. Terms: {row['terms']}.", 2))
    emit(lines)
