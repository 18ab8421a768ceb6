"""Regenerate all that follows from the stored tables. Run `python -m scripts.refresh` from the project's root."""

import io
import shutil
from pathlib import Path

import polars as pl

from scripts.evidence import ROOT, checked, lacks_tables, specs
from scripts.passages import SELECTORS, documents
from scripts.qini_figure import FIGURE, figure_svg
from upliftstudy.api.starter import TUNED_EXTRACT, TUNED_PARTS
from upliftstudy.saving import writable, write_file

HEADLINE_SPECS = ("f1", "f1_robustness", "f2")
"""These get the whole bundle, and the rest only Markdown."""
EXTRACTED = (*SELECTORS, "qini_centered", "uplift_at_30", "sqrt_pehe", "true_uplift_at_30", "upliftstudy_table")


def report_folder(spec: Path) -> Path:
    return Path("reports", *spec.with_suffix("").parts[1:])


def write_report(spec: Path, folder: Path) -> list[Path]:
    if spec.stem in HEADLINE_SPECS:
        return checked(spec).report(folder)
    write_file(path := writable(folder / "report.md", [spec]), checked(spec).render("markdown"))
    return [path]


def tuned_extract() -> pl.DataFrame:
    """What `init --example` writes in place of the tuned parts."""
    whole = pl.concat(pl.read_parquet(path, glob=False) for path in sorted(ROOT.glob(TUNED_PARTS)))
    return whole.select("study", "family", "tuning", "instance", "model", "repeat", "fold", "status", *EXTRACTED)


def main() -> None:
    texts = documents()
    kept = [spec for spec in specs() if lacks_tables(spec)]
    fresh = [spec for spec in specs() if spec not in kept]
    for spec in fresh:  # A faulty spec must stop this before anything is removed.
        checked(spec)
    for spec in kept:
        print(f"Kept the report of {spec}: its tables are not under UPLIFTSTUDY_DATA or in the cache.")
    for folder in {file.parent for file in (ROOT / "reports").rglob("report.md")}:
        if folder.relative_to(ROOT) not in map(report_folder, kept):
            shutil.rmtree(folder)
    for spec in fresh:
        write_report(spec, ROOT / report_folder(spec))
    for path, text in texts.items():
        write_file(writable(path, []), text)
    write_file(writable(FIGURE, []), figure_svg())
    tuned_extract().write_parquet(extract := io.BytesIO())
    write_file(writable(TUNED_EXTRACT, []), extract.getvalue())


if __name__ == "__main__":
    main()
