"""Dates in running text, respelt in one way."""

import re

MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905

_MONTH = "(?P<month>" + "|".join(rf"{name}\b|{name[:3]}\b\.?" for name in MONTHS) + r"|Sept\b\.?)"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>[12]\d{3})"
_YEARS = re.compile(r"\b(1\d|20)(\d\d) ?[-–/] ?(\d\d)\b(?![-/.]\d)")
_HINT = re.compile(rf"\d ?[-–/.] ?\d|{'|'.join(name[:3] for name in MONTHS)}")
_TIME = re.compile(r"(?<=\d{4}-\d\d-\d\d)T(?=\d)")
_FORMS = [
    re.compile(rf"(?<![\w./-]){form}(?![\d/]|[.-]\d)")
    for form in (
        rf"{_YEAR}[-/](?P<month>[01]?\d)[-/](?P<day>[0-3]?\d)",
        # A date such as 05/03/2019 can be read in two ways, and stays as it is.
        rf"(?P<day>1[3-9]|2\d|3[01])[/-](?P<month>[01]?\d)[/-]{_YEAR}",
        rf"(?P<month>[01]?\d)[/-](?P<day>1[3-9]|2\d|3[01])[/-]{_YEAR}",
        rf"(?P<day>[0-3]?\d)\.(?P<month>[01]?\d)\.{_YEAR}",
        rf"(?:the )?{_DAY}(?: of)?[ -]{_MONTH}(?:,?[ -]{_YEAR})?",
        rf"{_MONTH} {_DAY}\b(?:,? {_YEAR})?",
        rf"{_MONTH},? {_YEAR}",
    )
]


def dates_spelt_alike(text: str) -> str:
    """Each as in `March 5, 2019`, or `2018–2019`."""
    if not _HINT.search(text):
        return text
    text = _TIME.sub(" ", text)
    for form in _FORMS:
        text = form.sub(_spelt, text)
    return _YEARS.sub(lambda own: f"{own[1]}{own[2]}–{own[1]}{own[3]}" if own[3] > own[2] else own[0], text)


def _spelt(match: re.Match[str]) -> str:
    month, day, year = (match.groupdict().get(part) for part in ("month", "day", "year"))
    assert month
    number = int(month) if month.isdigit() else [name[:3] for name in MONTHS].index(month[:3]) + 1
    if not 1 <= number <= 12:
        return match[0]
    return MONTHS[number - 1] + (f" {int(day)}" if day else "") + (f"{',' if day else ''} {year}" if year else "")
