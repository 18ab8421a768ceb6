"""The stored rates, and the manual's table of them."""

import json
import re
from pathlib import Path

from tests.helpers import ROOT
from tests.simulations.harness import design_files

RESULTS = Path(__file__).parent / "results"
PAGE = ROOT / "docs" / "error-rates.md"
_TABLE = re.compile(r"(?<=<!-- table -->\n).*(?=<!-- end of table -->)", re.DOTALL)


def stored(file):
    """By design, its `trials`, its `cpu_seconds` and its `rates`."""
    path = RESULTS / f"{file}.json"
    return json.loads(path.read_text("utf-8")) if path.exists() else {}


def store(file, results):
    (RESULTS / f"{file}.json").write_text(json.dumps(results, indent=1, ensure_ascii=False) + "\n", "utf-8")


def unmeasured():
    """The files whose designs or rates are not those that were stored."""
    return [
        file
        for file, module in design_files().items()
        if {one.name: [rate.name for rate in one.rates] for one in module.SIMULATIONS}
        != {name: list(result["rates"]) for name, result in stored(file).items()}
    ]


def rows_of(simulation, shares):
    for place, rate in enumerate(simulation.rates):
        share, figure = shares[rate.name], f"{100 * shares[rate.name]:.1f}"
        target = "" if rate.target is None else f"{'≥' if rate.power else '≤'} {100 * rate.target:g}"
        if rate.known_to_fail:
            target = "not a default"
        elif not rate.meets(share):
            figure, target = f"**{figure}**", f"{target}, **missed**"
        yield f"| {'' if place else simulation.name} | {rate.name} | {figure} | {target} |"


def page():
    lines, lacking, seconds = ["", "| design | what is counted | % | target |", "|---|---|--:|---|"], unmeasured(), 0
    for file, module in design_files().items():
        if file in lacking:
            continue
        lines.append(f"| **{module.TITLE}** | | | |")
        for simulation, result in ((one, stored(file)[one.name]) for one in module.SIMULATIONS):
            lines += rows_of(simulation, result["rates"])
            seconds += result["cpu_seconds"]
    lines += ["", f"The whole table took {seconds / 60:.0f} CPU-minutes on a shared two-core Linux machine.", "", ""]
    return _TABLE.sub(lambda _: "\n".join(lines), PAGE.read_text("utf-8"))
