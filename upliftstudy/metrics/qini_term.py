"""How much of Qini is the term that reads no outcome, measured on the user's own models."""

from collections.abc import Sequence

import numpy as np

from upliftstudy.metrics.sample import Floats

NOTABLE_SHARE = 0.2


def term_share(qini: Floats, centered: Floats) -> float:
    """var(term) / (var(term) + var(centred Qini)) across models. One model alone is compared with chance, at 0."""
    if len(qini) == 1:
        qini, centered = np.append(qini, 0), np.append(centered, 0)
    term, rest = float(np.var(qini - centered)), float(np.var(centered))
    return term / (term + rest) if term > 0 else 0.0


def qini_term_warnings(models: Sequence[str], qini: Floats, centered: Floats) -> list[str]:
    if not (share := term_share(qini, centered)) >= NOTABLE_SHARE:
        return []
    between = "between these models" if len(models) > 1 else "between this model and chance"
    text = (
        f"Qini may mislead here: {share:.0%} of what it sees {between} comes from a term that reads no outcome, only "
        "how early a score puts the people who happened to be treated."
    )
    leader, centered_leader = (models[int(np.argmax(values))] for values in (qini, centered))
    if leader != centered_leader:
        text += f' Qini prefers "{leader}", and without the term it prefers "{centered_leader}".'
    return [f"{text} Read auuc_gain or qini_centered, which are free of it."]
