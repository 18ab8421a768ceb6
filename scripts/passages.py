"""The passages of the docs that quote our results, so that no figure is copied by hand."""

import re
from pathlib import Path
from typing import Any

from scripts.evidence import as_json, checked, claims_of, specs
from upliftstudy.inference.interval import Estimate
from upliftstudy.report.common.escaping import markdown, markdown_table
from upliftstudy.report.common.numbers import with_interval
from upliftstudy.spec.source import read_source

README_CLAIM = "auuc-over-qini"
HEADLINES = {
    "f1:auuc-over-qini": "**F1**, on IHDP: AUUC tracks effect accuracy better than Qini",
    "f1_absolute:qini-unaligned": "Qini has no detectable alignment there",
    "f1:untuned/auuc-over-qini": "Untuned, AUUC still leads",
    "f1_absolute:untuned/qini-unaligned": "Untuned, Qini still has no detectable alignment",
    "f1_robustness:main-studies": "It leads in 12 analyses: tuned or not, three sets of models, two variants of AUUC",
    "f1_robustness:every-study": "It does so in all five studies of IHDP, two of which have ten realizations",
    "f1_robustness:every-family": "Untuned, it leads in each of IHDP, ACIC and generated revenue",
    "f1:treated-count-weighting": "Dropping Qini's treated-count weighting raises its alignment",
    "f1_mechanism:tuning-lowers-qini": "Tuning lowers Qini's alignment",
    "f1_mechanism:tuning-lowers-qini-without-dr": "It does so without the DR-learner too",
    "f1_mechanism:gap-shrinks": "Untuned, removing the confounding narrows AUUC's lead",
    "paper/boundary:acic-qini": "On ACIC, untuned, Qini does track accuracy",
    "paper/selector_ladder:qini-regret": "**F2**, on Jobs: picking by Qini has regret in policy risk",
    "f2_audit:tuned/regret-at-measured-rho": "It survives the splits' measured correlation, 0.19",
    "f2_audit:tuned/regret-at-measured-covariance": "It survives a stricter measure of that, 0.32",
    "f2:regret-at-measured-rho": "Untuned, it survives their measured correlation, 0.12",
    "paper/selector_ladder:qini-gain": "Picking by Qini is not detectably different from picking at random",
    "paper/calibration:calibration-removes-most": "The share of regret that calibrated thresholds remove is over half",
    "f2_audit:tuned/regret-on-randomized-rows": "The regret survives using only the randomized rows",
    "f2_population:qini-regret": "It holds for the population, with each pick judged on other people",
    "f2_population:risk-beats-random": "There, picking by policy risk beats picking at random",
    "f2_audit:tuned-placebo-gains-nothing": "With treatment shuffled, picking by policy risk gains nothing",
    "f2_audit:placebo-gains-nothing": "It gains nothing there untuned",
}
WHY_QINI_FAILS = {
    "centring-restores/tuned": "**Taking the term out** raises Qini's alignment on tuned IHDP",
    "centring-restores/tuned-without-dr": "It does so without the DR-learner",
    "centring-restores/untuned": "It does so untuned",
    "centring-restores/untuned-without-dr": "It does so untuned and without the DR-learner",
    "refutable-gap-closes/tuned": "Cumulative gain then leads by under 0.1 on tuned IHDP",
    "refutable-gap-closes/untuned": "It then leads by under 0.1 untuned",
    "dose/minus-4": "**Taking 4 off the effect** raises Qini's alignment",
    "dose/plus-4": "Adding 4 lowers it",
    "dose/plus-28": "Adding 28 lowers it further",
    "refutable-dose-leaves-gain/plus-28": "Adding 28 moves that of cumulative gain by under 0.1",
    "refutable-no-effect-no-failure/treated-50": "**In a trial** with no average effect, Qini trails by under 0.1",
    "sweep-fails/effect-4-treated-50": "With an average effect of 4, it trails",
    "sweep-fails/effect-16-treated-50": "With one of 16, it trails",
    "sweep-worsens/fewer-treated": "Treating fewer people widens the gap",
    "sweep-worsens/confounding": "Confounding widens it further",
    "families/share-ihdp-over-acic": "**The term's share** of Qini's variation is larger on IHDP than on ACIC",
    "families/share-acic-over-revenue": "It is larger on ACIC than on generated revenue",
    "share-predicts-gap/tuned": "Across tuned IHDP's realizations, it correlates with cumulative gain's lead",
    "share-predicts-gap/untuned": "It does so untuned",
    "response-model/puc-unequal-arms": "**`puc`** prefers a response model to the true effect, with 85% treated",
}
SELECTORS = ("qini", "auuc", "auuc_gain", "rate_qini_dr", "dr_loss", "r_loss")
SETTINGS = {
    "ihdp-tuned": "IHDP, tuned",
    "ihdp": "IHDP",
    "ihdp-forests": "IHDP, forests as outcome models",
    "ihdp-other-people": "IHDP, judged on other people",
    "acic": "ACIC",
    "revenue": "Generated revenue",
    "synthetic": "Generated binary",
}
VERBS = ("tracks", "picks")
TRUTHS = {"accuracy": "by `sqrt_pehe`", "targeting": "by `true_uplift_at_30`"}


def _row(words: str, claim: dict[str, Any]) -> list[str]:
    reported, paper = claim["details"].get("reported"), ""
    if reported:
        paper = f"{reported['estimate']:g}" + (
            " [{:g}, {:g}]".format(*reported["interval"]) if reported["interval"] else ""
        )
    if claim["kind"] == "identity":
        ours = "error under 1e-9" if claim["verdict"] == "pass" else f"error {claim['estimate']:.1g}"
    else:
        bounds = None if claim["conf_low"] is None else (claim["conf_low"], claim["conf_high"])
        ours = with_interval(Estimate(claim["estimate"], bounds), [0]) if claim["unit"] else f"{claim['estimate']:.2f}"
    verdict = "held" if claim["verdict"] == "pass" else f"**{claim['evidence'].replace('_', ' ')}**"
    if each := claim["details"].get("each"):
        ours += f" in the weakest, {markdown(claim['details']['weakest'])}"
        verdict += f" ({claim['details']['held']} of {len(each)} hold)"
    return [words, paper, ours, verdict]


def _table(rows: list[list[str]]) -> str:
    return markdown_table(["claim", "paper", "ours", "verdict"], rows)


def _headlines() -> str:
    named = ((key.split(":"), words) for key, words in HEADLINES.items())
    return _table([_row(words, claims_of(name)[claim]) for (name, claim), words in named])


def _why_qini_fails() -> str:
    claims = claims_of("why_qini_fails")
    rows = (_row(words, claims[name]) for name, words in WHY_QINI_FAILS.items())
    table = markdown_table(
        ["claim", "estimate", "verdict"], [[words, ours, verdict] for words, _, ours, verdict in rows]
    )
    evidence = [claim["evidence"] for claim in claims.values()]
    counts = [evidence.count(kind) for kind in ("supported", "inconclusive", "contradicted")]
    return "Of {} claims, {} held, {} were inconclusive and {} contradicted. The main ones:\n\n{}".format(
        len(evidence), *counts, table
    )


def _every_claim() -> str:
    results = {spec: as_json(spec) for spec in specs() if "audits" not in spec.parts and spec.stem != "selectors"}
    evidence = [claim["evidence"] for result in results.values() for claim in result["claims"]]
    counts = [
        f"{evidence.count(kind)} {kind.replace('_', ' ')}" for kind in ("inconclusive", "contradicted", "not_evaluable")
    ]
    blocks = [f"Of {len(evidence)} claims, {evidence.count('supported')} held. The rest: {', '.join(counts)}."]
    for spec, result in results.items():
        about = read_source(spec).values
        blocks += [
            f"## {markdown(about['title'])}\n\n`{spec.as_posix()}`. {markdown(about['description'])}",
            _table([_row(markdown(claim["statement"]), claim) for claim in result["claims"]]),
        ]
    return "\n\n".join(blocks)


def _selectors() -> str:
    claims = claims_of("selectors")

    def cell(selector: str, truth: str, setting: str) -> str:
        tracks, picks = (claims.get(f"{selector.replace('_', '-')}-{verb}-{truth}/{setting}") for verb in VERBS)
        if not picks:
            return ""
        excess = f"{picks['estimate']:,.{1 if abs(picks['estimate']) < 0.1 else 0}%}"
        excess = f"**{excess}**" if picks["verdict"] == "pass" else excess
        return f"{excess} ({tracks['estimate']:z.2f})" if tracks else excess

    return "\n\n".join(
        markdown_table(
            [judged, *(f"`{selector}`" for selector in SELECTORS)],
            [[words, *(cell(one, truth, setting) for one in SELECTORS)] for setting, words in SETTINGS.items()],
        )
        for truth, judged in TRUTHS.items()
    )


def _excerpt() -> str:
    paragraphs = checked(Path("specs/f1.yaml")).summary().strip().split("\n\n")
    claim = next(text for text in paragraphs if f" {README_CLAIM}:" in text)
    claim = re.sub(r"(?m)^ +Filter: .*\n", "", claim)  # It points to lines that the excerpt leaves out.
    return f"```text\n{claim}\n...\n{paragraphs[-1]}\n```"


def documents() -> dict[Path, str]:
    """Each document that has a generated passage, as it should now read."""
    passages = {
        Path("README.md"): _excerpt(),
        Path("docs/replication.md"): _headlines(),
        Path("docs/why-qini-fails.md"): _why_qini_fails(),
        Path("docs/selection.md"): _selectors(),
        Path("specs/README.md"): _every_claim(),
    }
    texts = {}
    for path, passage in passages.items():
        before, _, after = re.split("<!-- (?:end of )?generated passage -->", path.read_text("utf-8"))
        texts[path] = f"{before}<!-- generated passage -->\n\n{passage}\n\n<!-- end of generated passage -->{after}"
    return texts
