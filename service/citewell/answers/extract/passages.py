"""A passage is a run of whole sentences in one chunk, so whatever quotes it is verbatim."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from citewell_indexer.domain.documents import Chunk, Sentence
from citewell_indexer.text.spans import Kind, Span

MAX_PASSAGE_LENGTH = 500
_ITEMS = (Kind.LIST_ITEM, Kind.CODE, Kind.TABLE_HEADER, Kind.TABLE_ROW)

# "This is" and "It was" lean on the sentence before. "This policy" and "It is possible to" do not.
_BARE_PRONOUN = re.compile(
    r"(?:He|She|They|His|Her|Their|Its|Er|Ihr(?:e[nrs]?)?|Sein(?:e[nrs]?)?|Dies|Dazu|Dort|Ils?|Elles?|Él|Ella"
    r"|Ellos|On[aoie]|Jego|Jej|Он|Она|Они|הוא|היא|הם)\s"
    r"|Diese[rs]? [a-zäöü]+ (?![A-ZÄÖÜ])"
    r"|It\s(?!(?:is|was) (?:\w+ ){1,2}(?:to|that)\s)"
    r"|(?:This|That|These|Those) (?:is|are|was|were|has|have|can|may|must|will|means|includes?|applies)\s"
    r"|[他她它]|这(?:是|些|使|意味)|此类|其(?![实他])|เขา|พวกเขา|เธอ"
)


@dataclass(frozen=True)
class Passage:
    chunk: Chunk
    first: int  # Indexes into the chunk's sentences, both included.
    last: int
    score: float  # In [0, 1]: how well it answers the query.
    answers: bool = False  # Whether that is well enough for a caller who wants no summary over a weak one.
    under_lead: bool = False  # Whether only the heading or question just before it has the query's words.
    was_read: bool = False  # Whether a model had a say in its score.

    @property
    def sentences(self) -> Sequence[Sentence]:
        return self.chunk.sentences[self.first : self.last + 1]

    @property
    def span(self) -> Span:
        return Span(self.chunk.sentences[self.first].start, self.chunk.sentences[self.last].end)

    @property
    def text(self) -> str:
        return self.chunk.slice(*self.span)

    @property
    def page(self) -> int | None:
        return self.chunk.sentences[self.first].page

    @property
    def table_header(self) -> Sentence | None:
        """The header above it, if it starts with a table row."""
        if self.sentences[0].kind is Kind.TABLE_ROW:
            above = next(
                (s for s in self.chunk.sentences[self.first :: -1] if s.kind is not Kind.TABLE_ROW), None
            )
            if above is None and self.chunk.table_header:
                return self.chunk.table_header.sentence
            if above and above.kind is Kind.TABLE_HEADER:
                return above
        return None

    def overlaps(self, other: "Passage") -> bool:
        """Both must be of one document."""
        return self.span.start < other.span.end and other.span.start < self.span.end


def is_question(text: str) -> bool:
    return text.endswith(("?", "？", "؟"))


def widen(passage: Passage) -> Passage:
    """The passage with what it needs to be read alone: its pronoun's sentence, or the list that it opens."""
    sentences = passage.chunk.sentences
    opening = sentences[passage.first]
    if passage.first > 0 and not opening.opens_block and _BARE_PRONOUN.match(passage.text):
        passage = _within_limit(passage, replace(passage, first=passage.first - 1))
    following = sentences[passage.last + 1 : passage.last + 2]
    if passage.text.endswith((":", "：")) and following:
        step = 2 if following[0].kind is Kind.TABLE_HEADER else 1
        passage = _within_limit(passage, replace(passage, last=min(passage.last + step, len(sentences) - 1)))
        for last in range(passage.last + 1, len(sentences)):
            if (
                last > passage.last + 1
                or sentences[last].kind not in _ITEMS
                or following[0].kind not in _ITEMS
            ):
                break
            passage = _within_limit(passage, replace(passage, last=last))
    return passage


def join(passage: Passage, other: Passage) -> Passage:
    """The passage with the other one, if that is next to it in its paragraph and the two are short enough."""
    early, late = sorted([passage, other], key=lambda p: p.span.start)
    chunk, start = early.chunk, late.first
    if late.chunk.ordinal == chunk.ordinal + 1:
        # A chunk may end in mid-paragraph. In Thai, which takes many tokens, nearly all do.
        start += len(chunk.sentences)
        chunk = replace(
            chunk, text=chunk.text + late.chunk.text, sentences=chunk.sentences + late.chunk.sentences
        )
    elif late.chunk.ordinal != chunk.ordinal:
        return passage
    if start != early.last + 1 or late.sentences[0].opens_block:
        return passage
    last = start + late.last - late.first
    return _within_limit(passage, replace(passage, chunk=chunk, first=early.first, last=last))


def distinct(passages: Iterable[Passage], limit: int) -> list[Passage]:
    """The first passages that neither overlap nor repeat each other."""
    chosen: list[Passage] = []
    for passage in passages:
        if len(chosen) == limit:
            break
        if not any(passage.overlaps(other) or passage.text == other.text for other in chosen):
            chosen.append(passage)
    return chosen


def _within_limit(passage: Passage, wider: Passage) -> Passage:
    return wider if len(wider.text) <= MAX_PASSAGE_LENGTH else passage
