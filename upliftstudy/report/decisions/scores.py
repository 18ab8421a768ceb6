"""A table of scores, as text and as a record."""

from collections.abc import Iterator
from typing import Any

from rich.text import Text

from upliftstudy.claims.findings import RESULT_VERSION
from upliftstudy.metrics.catalog import find_column
from upliftstudy.predictions.scoring import ScoreTable
from upliftstudy.report.common.numbers import ABSENT
from upliftstudy.report.common.text import columns, paragraph
from upliftstudy.report.decisions.overlap import overlap_record, overlap_sentences

MODELS_ACROSS = 4


def score_lines(scored: ScoreTable) -> Iterator[Text]:
    """Metrics down and models across, since there are usually many of the first and few of the second."""
    by = scored.keys[:-1]
    for index, group in enumerate(scored.table.partition_by(by) if by else [scored.table]):
        for start in range(0, group.height, MODELS_ACROSS):
            models = group.slice(start, MODELS_ACROSS)
            if index or start:
                yield Text()
            if by:
                yield paragraph(", ".join(f"{name} {models[name][0]}" for name in by), style="bold")
            rows = [
                [
                    column.name,
                    known.metric.better or "",
                    *(ABSENT if value is None else f"{value:z.5g}" for value in column.round(12)),
                ]
                for column in models.drop(scored.keys)
                if (known := find_column(column.name))
            ]
            yield from columns(["metric", "better", *models["model"]], rows, left=2)
    if scored.overlap:
        yield Text()
        yield from map(paragraph, overlap_sentences(scored.overlap))


def score_record(scored: ScoreTable) -> dict[str, Any]:
    rows, overlap = scored.table.to_dicts(), overlap_record(scored.overlap)
    return {"version": RESULT_VERSION, "rows": rows, "overlap": overlap, "warnings": scored.warnings}
