"""From a cell as it is typeset to plain text, such that a number is read exactly or not at all.

Each format marks where its type changes and what is raised or lowered. Only this file says what those mean.
"""

import re
import unicodedata

from upliftstudy.tables.documents.listed import MAX_CELL_CHARACTERS, require_within

SEAM, RAISED, LOWERED, LEVEL = "\x01\x02\x03\x04"
"""A seam is where the type changes, or something was dropped. A raised or lowered text ends at `LEVEL`."""
_MARKERS = dict.fromkeys(range(5))
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+")
_SAME = {"−": "-", "∗": "*", "⋆": "*", "⋅": "×", "·": "×", "ϵ": "ε"} | dict.fromkeys(
    "\u200b\u00ad\u2061\u2062\ufeff", ""
)
_SPELLINGS = str.maketrans(_SAME)
_SCRIPT = re.compile(f"([{RAISED}{LOWERED}])([^{RAISED}{LOWERED}{LEVEL}]*){LEVEL}")
_FOOTNOTE = re.compile(r"[(\[]?(?:(?:[*†‡§¶#∘•◊⋄‖]+|[a-z](?![a-z])|\d\d?(?!\d))[, ]?)*[)\]]?")
_TEN = re.compile(r"(?<![\d.,])10$")
_POWER = re.compile(r"(?:(?<=\d)\s*[×x*]\s*|(?<![\d.,]))10\^([-+]?\d+)")
_SHARED_POWER = re.compile(r"^\( ?(-?[\d.]+) ?± ?([\d.]+) ?\) ?[×x] ?10\^([-+]?\d+)$")
_TWO_LINES = re.compile(rf"^([\s{SEAM}]*-?\d{{1,3}})\s*{SEAM}[\s{SEAM}]*(?=\d{{3}}(?!\d))")
"""A space alone would make them one number in groups of three digits."""
_NOTHING = re.compile(r"(?i)[-–—‑/]+|n\.?/?a\.?")


def unmarked(text: str) -> str:
    """A document's own control characters must not pass for ours."""
    return text.translate(_MARKERS)


def cell_text(marked: str) -> str:
    require_within(len(marked), MAX_CELL_CHARACTERS, "characters in a cell")
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺]+", lambda raised: RAISED + raised[0].translate(_SUPERSCRIPTS) + LEVEL, marked)
    text, count = text.translate(_SPELLINGS), 1
    while count:
        text, count = _SCRIPT.subn(_script, text)
    text = re.sub(r"(?<=\d)[\u2009\u202f](?=\d{3}(?!\d))", "", re.sub("[†‡]+", SEAM, text))
    # Digits that only their type keeps apart, as in a value and a smaller spread, are no one number.
    text = re.sub(rf"(?<=\d){SEAM}+(?=\.?\d)", "|", _TWO_LINES.sub(r"\1|", text)).replace(SEAM, "")
    text = " ".join(unicodedata.normalize("NFC", text).split())
    text = re.sub(r"(?<=\d)([eE])(?:\^[-–]|–)(?=\d)", r"\1-", _SHARED_POWER.sub(r"\1e\3 ± \2e\3", text))
    text = _POWER.sub(lambda power: f"{'1' * power[0].startswith('10')}e{power[1]}", text)
    text = re.sub(r"^[-–‑]\s?(?=\.?\d)", "-", re.sub(r"^\+ (?=\d*\.\d+$)", "+", text))
    return "" if _NOTHING.fullmatch(text) else text


def _script(found: re.Match[str]) -> str:
    base = found.string[max(found.start() - 40, 0) : found.start()].replace(SEAM, "").rstrip()
    script, after_a_digit = found[2].replace(SEAM, "").strip(), base[-1:].isdigit()
    if re.match(r"±|\+/?-|\(\s*±?\s*\d*\.\d", script):
        return f" {script}"
    if found[1] == LOWERED:
        return f" ({script})" if after_a_digit and re.fullmatch(r"\d*\.\d+", script) else f"_{script}" * bool(script)
    if re.fullmatch(r"[-+–]?\s*\d+", script):
        if _TEN.search(base) or (re.search(r"(?<![\d.,])\d+$", base) and not re.search(r"[^\W\d]-?\d+$", base)):
            return "^" + re.sub(r"\s", "", script).replace("–", "-")  # 2^10 is no footnote either, and stays unread.
        if re.search(r"(?<![^\W\d_])[^\W\d_]$", base) and script.isdigit():
            return script  # As in R².
    return SEAM if len(script) < 20 and _FOOTNOTE.fullmatch(script) else f"^{script}"
