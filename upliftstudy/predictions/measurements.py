"""Measurements that were saved as text: amounts with a currency or a unit, and dates in any common spelling."""

from collections.abc import Callable

import polars as pl

from upliftstudy.errors import InputError
from upliftstudy.tables.cells.decimals import marks_of, respell
from upliftstudy.tables.table import parse_numbers

SECONDS_A_DAY = 86_400
_CURRENCY = r"[A-Z]{0,2}\p{Sc}|(?:USD|EUR|GBP|JPY|CHF|CAD|AUD|CNY|INR|BRL|SEK|NOK|DKK|PLN|RUB|Rs\.?|kr\.?)"
_AMOUNT = (
    rf"^(?<open>\()?(?<sign>[-+−])?\s*(?<currency>{_CURRENCY})?\s*(?<late_sign>[-−])?"
    r"(?<digits>(?:\d[\d.,'’\s]*)?[.,]?\d+(?:[eE][-+]?\d+)?)\s*(?<unit>[^\d()+]{0,12}?)(?<close>\))?$"
)
_MOMENT = (
    r"(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s+)?(?<day>.*?)"
    r"(?:(?:^|[T,\s]\s*)(?<hour>\d\d?):(?<minute>[0-5]\d)(?::(?<second>[0-5]\d(?:\.\d+)?))?\s*(?<half>[ap]m)?"
    r"\s*(?:Z|UTC|GMT)?\s*(?:(?<east>[-+])(?<hours>\d\d):?(?<minutes>\d\d)?)?(?:\s*[A-Z]{3,4})?)?$"
)
_DAYS = {
    r"\d{4}[-/. ]\d\d?[-/. ]\d\d?": ["%Y %m %d"],
    r"\d\d?[-/ ]\d\d?[-/ ]\d{4}": ["%m %d %Y", "%d %m %Y"],
    r"\d\d?\. ?\d\d?\. ?\d{4}": ["%d %m %Y"],
    r"\d\d?[-/]\d\d?[-/]\d\d": ["%m %d %y", "%d %m %y", "%y %m %d"],
    r"\d\d?\W*[A-Za-z]{3,9}\W*\d{4}": ["%d %B %Y"],
    r"\d\d?\W*[A-Za-z]{3,9}\W*\d\d": ["%d %B %y"],
    r"[A-Za-z]{3,9}\W+\d\d?\W+\d{4}": ["%B %d %Y"],
    r"\d{4}[-/]\d\d": ["%Y %m"],
    r"\d\d?/\d{4}": ["%m %Y"],
    r"[A-Za-z]{3,9}\W+\d{4}": ["%B %Y"],
}
"""The shapes that a day or a month is written in, each with the formats that it could mean."""


def read_amounts(text: pl.Series, in_file: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """The numbers of `$1,234.50`, `(12 €)`, `12.3%` or `36 months`. Null where a cell is not in the commonest unit.

    `in_file` is the table's own rule for decimal marks.
    """
    parts = text.str.extract_groups(_AMOUNT).struct.unnest()
    # "1 month" and "2 months" share a unit.
    unit = parts["currency"].fill_null("") + parts["unit"].str.strip_chars().str.replace(r"(\w\w)s$", "$1")
    if not unit.count():
        return unit.cast(pl.Float64)
    commonest = unit.drop_nulls().mode().min()
    # A bare 0 is the same in every unit, and a spreadsheet often leaves a currency or a percent sign off it.
    same = (unit == commonest) | (unit.eq("") & parts["digits"].str.contains(r"^[0.,]+$"))
    digits = parts.select(pl.when(same).then("digits").alias(text.name)).to_series()
    if commonest in ("$", "£", "USD", "GBP") and "." in marks_of(digits):  # These are written with decimal points.
        digits = digits.str.replace_all(",", "", literal=True)
    # A frame's text has no file to say what its marks mean, so then the column alone must show it.
    numbers, _ = parse_numbers(respell(in_file(digits), ",", set, "the data", []))
    negative = parts.select(
        pl.col("sign").is_in(["-", "−"]).fill_null(False)
        | pl.col("late_sign").is_not_null()
        | (pl.col("open").is_not_null() & pl.col("close").is_not_null())
    ).to_series()
    return numbers * (1 - 2 * negative.cast(pl.Float64))


def read_dates(text: pl.Series) -> pl.Series:
    """Days since 1970, with the time of day as a fraction. Null where a cell is not in a spelling that we know."""
    parts = text.str.extract_groups(_MOMENT).struct.unnest()
    day = parts["day"].str.replace(r"(\d)(?:st|nd|rd|th)\b", "$1").alias(text.name)
    days = pl.Series(text.name, [None] * len(text), dtype=pl.Float64)
    if (day.fill_null("") == "").all():  # A time of day alone.
        days = parts.select(pl.when(pl.col("hour").is_not_null()).then(0.0).alias(text.name)).to_series()
    for shape, formats in _DAYS.items():
        if (fits := day.str.contains(f"^{shape}$")).any():
            days = days.fill_null(_days(day.to_frame().select(pl.when(fits).then(pl.first())).to_series(), formats))

    def number(name: str) -> pl.Expr:
        return pl.col(name).cast(pl.Float64).fill_null(0)

    afternoon = pl.col("half").str.to_lowercase() == "pm"
    hour = pl.when(afternoon.is_null()).then(number("hour")).otherwise(number("hour") % 12 + 12 * afternoon)
    zone = (60 * number("hours") + number("minutes")) * pl.when(pl.col("east") == "-").then(-1).otherwise(1)
    seconds = parts.select(60 * (60 * hour + number("minute") - zone) + number("second").floor()).to_series()
    return (days * SECONDS_A_DAY + seconds) / SECONDS_A_DAY


def _days(day: pl.Series, formats: list[str]) -> pl.Series:
    """By the format that reads the most cells. The column as a whole must show which comes first, day or month."""
    words = day.str.extract_all(r"\d+|[A-Za-z]+").list.eval(pl.element().str.replace(r"^([A-Za-z]{3}).*", "$1"))
    spaced = words.list.join(" ")
    readings = {
        one: (spaced if "%d" in one else spaced + " 1").str.to_date(one if "%d" in one else f"{one} %d", strict=False)
        for one in formats
    }
    chosen, dates = max(readings.items(), key=lambda reading: reading[1].count())
    days = dates.cast(pl.Int32).cast(pl.Float64)
    doubts = [other != dates for other in readings.values() if other.count() == dates.count()]
    if "%y" in chosen:
        # Two digits are taken for 1969 to 2068, so birth dates on both sides of 1969 would be a century out of order.
        doubts.append(days.to_frame().select(pl.first() - pl.first().min() > 50 * 365).to_series())
    for doubt in doubts:
        if doubt.any():
            raise InputError(
                f'feature "{day.name}" is ambiguous: "{day.filter(doubt)[0]}" could be more than one date. Write its '
                "dates like 2024-01-31."
            )
    return days
