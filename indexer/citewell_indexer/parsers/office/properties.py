"""A file's title, author and date, without what programs put there when nobody has."""

import re
from contextlib import suppress
from datetime import date as Date
from typing import NamedTuple

from lxml import etree

from citewell_indexer.parsers.office.package import Package

_JUNK_TITLE = re.compile(
    r"[\W\d_]*(?:untitled(?: \w+)?|title|normal|(?:word )?do[ck]ument[oe]?|(?:work)?book|sheet|slide|folie"
    r"|diapositiv[ae]|(?:powerpoint[ -])?pr[eéä]sentation(?: powerpoint)?|presentación de powerpoint"
    r"|pptxgenjs presentation|powerpoint 演示文稿|powerpoint プレゼンテーション|презентация powerpoint)?"
    r"[\W\d_]*|.*\.(?:do[ct]|ppt|xls)[xm]?",
    re.IGNORECASE,
)
_JUNK_AUTHOR = re.compile(
    r"(?:(?:microsoft office|windows|valued \w+) )?(?:user|customer)|admin(?:istrator)?|author|owner|unknown"
    r"|un-named|apache poi|openpyxl|pptxgenjs|python-(?:docx|pptx)",
    re.IGNORECASE,
)
# When the blank templates of Office and of the libraries that write its files were made.
_JUNK_TIMES = (
    "0",
    "1601",
    "1970-01-01",
    "2006-08-16T00:00",
    "2006-09-16T00:00",
    "2013-01-27T09:1",
    "2013-12-23T23:15",
)


class Properties(NamedTuple):
    title: str = ""
    author: str = ""
    date: Date | None = None


def cleaned(title: str | None, author: str | None, *times: str | None) -> Properties:
    """The times are in ISO 8601, and the first that is real gives the date."""
    title, author = ((text or "").strip()[:500] for text in (title, author))
    dates = (_date(time) for time in times if time and not time.startswith(_JUNK_TIMES))
    return Properties(
        "" if _JUNK_TITLE.fullmatch(title) else title,
        "" if _JUNK_AUTHOR.fullmatch(author) else author,
        next(filter(None, dates), None),
    )


def properties_of(package: Package) -> Properties:
    try:
        core = package.linked_xml("", "core-properties")
    except etree.XMLSyntaxError:  # Exporters forget to escape a title, and the text matters more.
        return Properties()
    return cleaned(*(core.findtext("{*}" + name) for name in ("title", "creator", "created", "modified")))


def _date(time: str) -> Date | None:
    with suppress(ValueError):
        return Date.fromisoformat(time[:10])
    return None
