"""Ties a pinned answer to passages, and finds those again in the documents as they are now."""

import hashlib
import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from citewell.answers.summary.citations import Support, support_in
from citewell_indexer.domain.documents import Chunk, Document
from citewell_indexer.domain.pins import CitedPassage, PinSource
from citewell_indexer.text.spans import Span

_MARGIN = 300  # Characters on each side of a passage. An edit so near may limit or undo it.


class State(Enum):
    """From the best to the worst. Only the first two are served."""

    CURRENT = auto()
    SOURCE_EDITED = auto()  # But not at the passages that are cited.
    SOURCE_CHANGED = auto()
    SOURCE_REMOVED = auto()
    NO_READERS = auto()

    @property
    def is_served(self) -> bool:
        return self in (State.CURRENT, State.SOURCE_EDITED)


def version_of(document: Document) -> str:
    return f"{document.content_hash}:{document.parser_version}"


@dataclass(frozen=True)
class WholeText:
    document: Document
    chunks: Sequence[Chunk]  # All of them, in order.

    @cached_property
    def text(self) -> str:
        return "".join(chunk.text for chunk in self.chunks)

    @cached_property
    def text_hash(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()

    def chunk_at(self, offset: int) -> Chunk:
        return self.chunks[bisect_right(self.chunks, offset, key=lambda chunk: chunk.start) - 1]

    def find(self, quote: str, near: int) -> Span | None:
        """White space makes no difference. Of several places, the one that starts nearest is taken."""
        matches = re.finditer(r"\s+".join(map(re.escape, quote.split())), self.text)
        spans = (Span(*match.span()) for match in matches)
        return min(spans, key=lambda span: abs(span.start - near), default=None)

    def as_source(self, cited: Iterable[tuple[int, Span]]) -> PinSource:
        """`cited` has each span after the index of its claim."""
        text = self.text
        passages = (
            CitedPassage(
                claim,
                start,
                text[start:end],
                text[max(0, start - _MARGIN) : start],
                text[end : end + _MARGIN],
                self.chunk_at(start).headings,
            )
            for claim, (start, end) in cited
        )
        return PinSource(self.document.id, version_of(self.document), self.text_hash, tuple(passages))

    def state_of(self, source: PinSource) -> State:
        if self.document.out_of_date:
            return State.SOURCE_CHANGED
        if self.text_hash == source.text_hash:
            return State.CURRENT
        is_intact = source.passages and all(self._start_of(own) is not None for own in source.passages)
        return State.SOURCE_EDITED if is_intact else State.SOURCE_CHANGED

    def support(self, passage: CitedPassage, reference: int) -> Support:
        """For a source that is served."""
        start = self._start_of(passage)
        start = passage.start if start is None else start
        chunk, span = self.chunk_at(start), Span(start, start + len(passage.text))
        page = next((own for own in chunk.sentences if own.end > start), chunk.sentences[-1]).page
        return support_in(chunk, span, page, reference)._replace(text=passage.text)

    def _start_of(self, passage: CitedPassage) -> int | None:
        """What is added right after a passage at the very end changes its surroundings too."""
        around = passage.before + passage.text + passage.after
        is_first, is_last = len(passage.before) < _MARGIN, len(passage.after) < _MARGIN
        pattern = r"\A" * is_first + re.escape(around) + r"\Z" * is_last
        starts = (match.start() + len(passage.before) for match in re.finditer(pattern, self.text))
        alike = (start for start in starts if self.chunk_at(start).headings == passage.headings)
        return min(alike, key=lambda start: abs(start - passage.start), default=None)
