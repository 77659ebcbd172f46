"""Gives a number, a phone number or a date one form, however it is written."""

import re
from collections.abc import Iterator
from datetime import date
from functools import lru_cache

from citewell_indexer.text.words import Variant, fold

# In English, German, French, Spanish, Italian, Portuguese, Dutch, the Scandinavian languages, Polish and
# Russian, as a date has them.
_MONTH_NAMES = (
    "january jan januar jänner janvier janv enero ene gennaio janeiro januari stycznia января",
    "february feb februar février févr febrero febbraio fevereiro februari lutego февраля",
    "march mar märz maerz mrz mars marzo março maart mrt marts marca марта",
    "april apr avril avr abril abr aprile kwietnia апреля",
    "may mai mayo maggio maio mei maj maja мая",
    "june jun juni juin junio giugno junho czerwca июня",
    "july jul juli juillet juil julio luglio julho lipca июля",
    "august aug août agosto augustus augusti sierpnia августа",
    "september sep sept septembre septiembre settembre setembro września сентября",
    "october oct oktober okt octobre octubre ottobre outubro października октября",
    "november nov novembre noviembre novembro listopada ноября",
    "december dec dezember dez décembre diciembre dic dicembre dezembro desember grudnia декабря",
)
_MONTHS = {fold(name): month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}

# Each pattern that scans a whole text opens with a plain character or class, which `re` skips to quickly.
_SPACE = " \u00a0\u2009\u202f"
_GROUPS = re.compile(
    r"[0-9](?<![0-9].)[0-9]*"
    rf"(?:(?:[{_SPACE},.'’/\u2010-\u2013-]|\)[ -]?| ?\(| [/-] |(?<![0-9]{{3}})\. )[0-9]+)+"
)
_INTERNATIONAL = re.compile(r"\+([1-9][0-9]{7,14})(?![0-9])")
_PADDED = re.compile(
    r"0(?:(?<![0-9]0)(?<![0-9][.,]0)(?=[0-9]{3})|(?:(?<=[A-Za-z#]0)|(?<=[A-Za-z][-_/ ]0))"
    r"(?![0-9]+[-./:][0-9]))"
    r"0*([1-9][0-9]*)"
)
_YEAR = re.compile(r"[12](?<![0-9].)(?:(?<=1)[89]|(?<=2)0)[0-9][0-9](?![0-9])")
_SHORT_YEAR = re.compile(r"-(?<=[0-9]-)([A-Za-z]{3})-([0-9][0-9])(?![0-9])")  # As in 14-Mar-25.

_DAY, _MONTH = r"(?P<day>[0-9][0-9]?)(?:st|nd|rd|th|er|º|\.)?", r"(?P<month>[^\W\d_]{3,12})\.?"
_BEFORE_YEAR = (
    re.compile(rf"\b{_DAY}[\s/-]?(?:of\s|de\s|day\sof\s)?{_MONTH},?[\s/-]?(?:del?\s)?\Z", re.IGNORECASE),
    re.compile(rf"\b{_MONTH}[\s-](?:the\s)?{_DAY}(?:,\s?|[\s-])\Z", re.IGNORECASE),
)
_LONGEST_DATE = 30
_DIGIT = re.compile("[0-9]")
_AFTER_YEAR = re.compile(r" ?[年년] ?([0-9][0-9]?) ?[月월] ?([0-9][0-9]?) ?[日号일]?")
_YEAR_FIRST = re.compile(r"(?<![0-9])([0-9]{4})([-/.\u2010-\u2013])([0-9][0-9]?)\2([0-9][0-9]?)(?![0-9])")
_YEAR_LAST = re.compile(
    r"(?<![0-9])(?<![0-9][./])([0-9][0-9]?)([-/]|\. ?)([0-9][0-9]?)\2([0-9]{4}|[0-9][0-9])(?![./]?[0-9])"
)
_THOUSANDS = re.compile(
    r"(?<![0-9])(?<![0-9][.,])[1-9][0-9]{0,2}"
    rf"(?:(?:,[0-9][0-9])+,[0-9]{{3}}|([{_SPACE},.'’])[0-9]{{3}}(?:\1[0-9]{{3}})*)(?![0-9])"
)
_NO_PHONE = re.compile(r"[,'’]|^[0-9]+\.[0-9]+(?![.0-9])|^[12][0-9]{3}\W+[12][0-9]{3}$")
_PHONE_DIGITS = range(7, 21)  # Long enough for a card's or an account's number too.
# No calling code is the start of another, so a number tells its own code's length (ITU-T E.164).
_CALLING_CODE = re.compile(r"[17]|2[07]|3[0-469]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]|...")
_NOT_DIGITS = re.compile(r"\(0\)|[^0-9]")
_LONGEST_REMEMBERED = 40


def figures(text: str) -> list[Variant]:
    """A number's form is its digits with no leading zeros, and a date's is that of ISO 8601."""
    found = [Variant(*match.span(), match[1]) for match in _PADDED.finditer(text)]
    for match in _GROUPS.finditer(text):
        run, at = match[0], match.start()
        read = _remembered if len(run) <= _LONGEST_REMEMBERED else _in_groups
        for start, end, form in read(run, text[at - 1 : at] == "+"):
            found.append(Variant(at + start, at + end, form))
    found += (Variant(*match.span(1), _national(match[1])) for match in _INTERNATIONAL.finditer(text))
    found += _named_dates(text)
    return found


def _in_groups(run: str, after_plus: bool) -> tuple[Variant, ...]:
    """Of digits that punctuation or spaces break up."""
    dates = tuple(_numeric_dates(run))
    forms = [Variant(*match.span(), _NOT_DIGITS.sub("", match[0])) for match in _THOUSANDS.finditer(run)]
    digits = _NOT_DIGITS.sub("", run)
    if not dates and len(digits) in _PHONE_DIGITS and not _NO_PHONE.search(run):
        significant = digits.lstrip("0")
        forms.append(Variant(0, len(run), significant))
        if after_plus or (digits.startswith("00") and len(significant) >= 10):
            forms.append(Variant(0, len(run), _national(significant)))
    return (*dates, *dict.fromkeys(variant for variant in forms if variant.form))


_remembered = lru_cache(1 << 12)(_in_groups)


def _national(digits: str) -> str:
    code = _CALLING_CODE.match(digits)
    return digits[code.end() if code else 0 :].lstrip("0") or digits


def _numeric_dates(run: str) -> Iterator[Variant]:
    for match in _YEAR_FIRST.finditer(run):
        yield from _date(*match.span(), match[1], int(match[3]), match[4])
    for match in _YEAR_LAST.finditer(run):
        first, mark, second, year = match.groups()
        if len(year) == 2 and mark != "/" and len(first + second) < 4:
            continue  # 3.4.12 is a version.
        yield from _date(*match.span(), year, int(second), first)
        if "." not in mark and int(first) != int(second):  # Nothing says whether it is American.
            yield from _date(*match.span(), year, int(first), second)


def _named_dates(text: str) -> Iterator[Variant]:
    for year in _YEAR.finditer(text):
        start, end = year.span()
        if after := _AFTER_YEAR.match(text, end):
            yield from _date(start, after.end(), year[0], int(after[1]), after[2])
        first = max(0, start - _LONGEST_DATE)
        for pattern in _BEFORE_YEAR if _DIGIT.search(text, first, start) else ():
            match = pattern.search(text, first, start)
            if match and (month := _MONTHS.get(fold(match["month"]))):
                yield from _date(match.start(), end, year[0], month, match["day"])
                break
    for match in _SHORT_YEAR.finditer(text):
        start = match.start() - 1
        start -= start > 0 and text[start - 1] in "0123"
        if month := _MONTHS.get(match[1].lower()):
            yield from _date(start, match.end(), match[2], month, text[start : match.start()])


def _date(start: int, end: int, year: str, month: int, day: str) -> list[Variant]:
    """None if there is no such day. Two digits are a year from 1969 to 2068, as in POSIX."""
    century = 0 if len(year) > 2 else 1900 if year >= "69" else 2000
    try:
        return [Variant(start, end, date(century + int(year), month, int(day)).isoformat())]
    except ValueError:
        return []
