"""Passages of real text, and real queries."""

import gzip
import itertools
import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

WORDS = 100
SHELVES, TEAMS = 20, 100
READER_GROUPS = ["staff", *(f"team-{n}" for n in range(9))]
FIRST_YEAR = 2010  # Of the filter, which lets half by.
_PAGES, _PAGE_WORDS, _FILE_WORDS = 10_000, 400, 3000
_SOURCES = ("dictd/gcide.dict.dz", "dictd/wn.dict.dz", "doc/linux-doc*/Documentation/**/*.rst.gz")


class Passage(NamedTuple):
    id: str
    fields: dict
    groups: list[str]


def read_words(share: Path) -> list[str]:
    words = []
    for pattern in _SOURCES:
        if not (paths := sorted(share.glob(pattern))):
            raise SystemExit(f"{share} has no {pattern}. Install dict-gcide, dict-wn and linux-doc.")
        for path in paths:
            words += gzip.decompress(path.read_bytes()).decode(errors="replace").split()
    return words


def passages(words: list[str], count: int) -> Iterator[Passage]:
    """Evenly spaced, so that every size has the same mix of text. Beyond about 140,000, they overlap."""
    draw = random.Random(0)
    for number in draw.sample(range(count), count):
        start = number * (len(words) - WORDS) // count
        yield _labelled(f"p{number}", " ".join(words[start : start + WORDS]), draw)


def files(share: Path, words: list[str]) -> Iterator[Passage]:
    """The same text as long documents: Linux's manual in its own files, and the dictionaries in parts."""
    draw, paths = random.Random(0), sorted(share.glob(_SOURCES[-1]))
    manual = [gzip.decompress(path.read_bytes()).decode(errors="replace") for path in paths]
    end = len(words) - sum(len(text.split()) for text in manual)
    parts = (words[start : start + _FILE_WORDS] for start in range(0, end, _FILE_WORDS))
    paragraphs = ((" ".join(own[at : at + WORDS]) for at in range(0, len(own), WORDS)) for own in parts)
    for number, text in enumerate([*filter(str.strip, manual), *map("\n\n".join, paragraphs)]):
        yield _labelled(f"f{number}", text, draw)


def _labelled(name: str, text: str, draw: random.Random) -> Passage:
    fields = {
        "text": text,
        "shelf": f"shelf-{draw.randrange(SHELVES)}",
        "year": draw.randrange(FIRST_YEAR - 10, FIRST_YEAR + 10),
    }
    return Passage(name, fields, [f"team-{draw.randrange(TEAMS)}", *["staff"] * draw.randrange(2)])


def read_queries(paths: list[Path]) -> list[str]:
    """From JSON Lines with a field `text`. All differ."""
    texts = set()
    for path in paths:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
            texts.update(json.loads(line)["text"] for line in lines)
    return random.Random(0).sample(sorted(texts), len(texts))


def deal(queries: list[str], counts: list[int]) -> list[list[str]]:
    """Lists with no query in common. They shrink in proportion if there are too few."""
    share, rest = min(1, len(queries) / sum(counts)), iter(queries)
    return [list(itertools.islice(rest, int(count * share))) for count in counts]


def books(words: list[str], length: int) -> Iterator[str]:
    """The same pages, bound in documents of `length` pages each."""
    step = len(words) // _PAGES
    pages = (" ".join(words[start : start + _PAGE_WORDS]) for start in range(0, step * _PAGES, step))
    while book := list(itertools.islice(pages, length)):
        yield "\n\n\f".join(book)


def warming_queries(words: list[str], count: int) -> list[str]:
    draw = random.Random(1)
    starts = (draw.randrange(len(words) - WORDS) for _ in range(count))
    runs = ([word for word in words[start : start + 30] if word.isalpha()] for start in starts)
    queries = [" ".join(run[: draw.randint(2, 9)]) for run in runs if run]
    # Every fifth has a slip, as real ones do, so that what spelling loads on first use is loaded.
    return [query if at % 5 else query[:3] + query[4:] for at, query in enumerate(queries)]
