"""Labels such as Average, Wins or mean (exact)."""

import re
from collections.abc import Sequence
from itertools import takewhile

import polars as pl

_CERTAIN = (
    "average[sd]?|avg|ave|means?|medians?|(?:geo|g|h)mean|(?:sub)?totals?|overall|std|stde?v|stderr|deviation|wins"
    "|(?:avg|mean)rank|durchschnitt|mittelwert|gesamt|summe|moyenne|promedio|среднее|итого|平均|合计|总计"
)
# These could name a data set or a place, so they count only as the first or last labels.
_AT_AN_END = "all|sums?|ranks?|ranking|win|losses|ties|draws|wtl|improv|improvement|pvalue"
# SD and SE are also a state and a country, so these count only beside one of the above.
_BESIDE = r"sd|se|sem|var|variance|min|max|minimum|maximum|best|worst|count|\d\d%"
_QUALIFYING = (
    "grand|macro|micro|weighted|unweighted|geometric|geo|geom|arithmetic|harmonic|standard|dev|err|error|relative|rel"
    "|normali[sz]ed|friedman|of|over|across|on|the|and|no|num|number|rate|tie|loss|draw|lose|row|result|results|value"
    "|score|acc|accuracy|auc|auuc|qini|pehe|r?mse|mae|f1|performance|gain|exact"
)
_UNITS = "data|(?:data)?sets|tasks|folds|seeds|runs|splits|models|methods|instances|settings|benchmarks|reali[sz]ations"
# These are usual names of baselines, such as predicting the mean or treating all.
_BASELINE = re.compile(r"(?!.*(?:rank|std|sd|total))(?:.*(?:mean|median)|all$|best$|min$|max$|var$)").match
_ANY = f"{_CERTAIN}|{_AT_AN_END}|{_BESIDE}"


def named_as_totals(labels: Sequence[str], *, of_models: bool = False) -> list[str]:
    """Those of some distinct labels, in the table's order, whose names say that they sum up the others."""
    words = {label: _words(label) for label in _likely(labels)}
    words = {label: found for label, found in words.items() if found and not (of_models and _BASELINE(" ".join(found)))}
    ends = {*takewhile(words.__contains__, labels), *takewhile(words.__contains__, reversed(labels))}
    sure = {label for label in words if _has(_CERTAIN, words[label])}
    sure |= {label for label in ends if _has(_AT_AN_END, words[label])}
    totals = [label for label in words if label in sure or (sure & ends and label in ends)]
    return totals if len(totals) < len(labels) else []


def _likely(labels: Sequence[str]) -> list[str]:
    """A quick sieve, since a column of ids may hold millions."""
    column = pl.Series(labels, dtype=pl.String)
    return column.filter(column.str.contains(rf"(?i)(?:^|[\W_]|\p{{Ll}})(?:{_ANY}|w/[tdl]|p.value|st\W+dev)")).to_list()


def _words(label: str) -> list[str]:
    """The label's words, if each is one that a summary's name may hold."""
    text = re.sub(r"\(.*?\)|\[.*?]", " ", re.sub(r"(?<=[a-z]{3})(?=[A-Z])", " ", label[:200])).casefold()
    text = re.sub(r"\bw/[tdl]/[tdl]\b", "wtl", re.sub(r"\bp.value", "pvalue", re.sub(r"\bst\W+dev", "std", text)))
    words = re.findall(r"\d\d%|[^\W_]+", text)
    # The number in "Average of 5 sets" counts them, whereas that in mean_5 names a setting.
    allowed = f"{_ANY}|{_QUALIFYING}|{_UNITS}" + (r"|\d+" if _has(f"of|over|across|{_UNITS}", words) else "")
    return words if _has(_ANY, words) and all(re.fullmatch(allowed, word) for word in words) else []


def _has(pattern: str, words: Sequence[str]) -> bool:
    return any(re.fullmatch(pattern, word) for word in words)
