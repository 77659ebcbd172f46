"""Fits sources to a token budget: what an LLM is shown, and what its claims are checked against."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from citewell.answers.summary.citations import Support, support_in
from citewell.answers.summary.quotes import quotable
from citewell.answers.summary.sources import Source
from citewell.answers.verify import Premise, Verdict
from citewell_indexer.domain.documents import MAX_HEADING_LENGTH, Chunk, Document, Sentence
from citewell_indexer.models.tokens import CountTokens
from citewell_indexer.text.spans import Kind, Span

_MOST_FIELDS = 40


class Line(NamedTuple):
    chunk: Chunk
    sentence: Sentence
    text: str  # With nothing that could pass for a marker.


@dataclass(frozen=True)
class Excerpt:
    source: Source
    lines: Sequence[Line]  # In document order.

    @property
    def title(self) -> str:
        return " ".join(self.source.document.title[:MAX_HEADING_LENGTH].split())

    @property
    def premise(self) -> Premise:
        headings = self.lines[0].chunk.headings[-1:] if self.lines else ()
        topic = ": ".join(filter(None, dict.fromkeys([self.title, *headings])))
        return Premise(topic, tuple(line.text for line in self.lines), self.source.language)

    @property
    def text(self) -> str:
        parts, last = [], None
        for chunk, sentence, text in self.lines:
            if (
                chunk.headings
                and sentence.kind is not Kind.HEADING
                and chunk.headings != (last and last.chunk.headings)
            ):
                parts.append(f"\n# {chunk.headings[-1]}\n")
            elif last:
                skips = sentence.start - last.sentence.end > 20
                parts.append("\n...\n" if skips else "\n" if sentence.opens_block else " ")
            parts.append(
                {Kind.HEADING: "# {}", Kind.CODE: "```\n{}\n```"}.get(sentence.kind, "{}").format(text)
            )
            last = Line(chunk, sentence, text)
        return "".join(parts).strip()

    def supports(self, verdict: Verdict, reference: int) -> Iterator[Support]:
        """One for each run of neighbouring sentences."""
        runs: list[list[Line]] = []
        for index in verdict.sentences or self._likeliest():
            line = self.lines[index]
            before = runs[-1][-1] if runs else None
            if before and before is self.lines[index - 1] and _adjoin(before, line):
                runs[-1].append(line)
            else:
                runs.append([line])
        for first, *others in runs:
            span = Span(first.sentence.start, (others or [first])[-1].sentence.end)
            support = support_in(first.chunk, span, first.sentence.page, reference)
            yield support._replace(text=support.text or first.text, checked=verdict.checked)

    def _likeliest(self) -> list[int]:
        starts = [line.sentence.start for line in self.lines]
        best = (starts.index(p.span.start) for p in self.source.passages if p.span.start in starts)
        return [next(best, 0)] if starts else []


def whole(source: Source) -> Excerpt:
    return Excerpt(
        source, [_line(chunk, sentence) for chunk in source.hit.chunks for sentence in chunk.sentences]
    )


def fit(sources: Sequence[Source], budget: int, count: CountTokens) -> list[Excerpt]:
    """Each source takes its next best sentence in turn, the first ones faster, until the budget is spent."""
    queue = sorted(
        (
            (place * (1 + at / 3), at, line)
            for at, own in enumerate(sources)
            for place, line in enumerate(_by_worth(own))
        ),
        key=lambda entry: entry[:2],
    )
    chosen: list[list[Line]] = [[] for _ in sources]
    for _, at, line in queue:
        cost = count(line.text) + (1 if chosen[at] else count(Excerpt(sources[at], ()).title) + 15)
        if cost > budget and chosen[at]:
            break
        if cost <= budget:
            budget -= cost
            chosen[at].append(line)
    return [
        Excerpt(source, sorted(lines, key=lambda line: line.sentence.start))
        for source, lines in zip(sources, chosen, strict=True)
    ]


def _by_worth(source: Source) -> Iterator[Line]:
    """The best passages, each with its table's header and its neighbours, then the rest, nearest first."""
    wanted: dict[Sentence, Chunk] = {}
    for passage in source.passages[:3]:
        around = passage.chunk.sentences[max(0, passage.first - 1) : passage.last + 2]
        for sentence in filter(None, [*passage.sentences, passage.table_header, *around]):
            wanted.setdefault(sentence, passage.chunk)
    centre = source.passages[0].span.start if source.passages else 0
    for chunk in sorted(source.hit.chunks, key=lambda own: not own.start <= centre < own.span.end):
        header = [chunk.table_header.sentence] if chunk.table_header else []
        for sentence in [*header, *sorted(chunk.sentences, key=lambda own: abs(own.start - centre))]:
            wanted.setdefault(sentence, chunk)
    lines = [_line(chunk, sentence) for sentence, chunk in wanted.items()]
    document = source.document
    if lines and isinstance(document, Document) and not document.mime_type:
        lines = _with_field_names(document, lines)
    return iter(lines)


def _with_field_names(record: Document, lines: list[Line]) -> list[Line]:
    """A record's text has only values, and "25" means nothing without "price"."""
    places = {line.text: line for line in lines if line.sentence.kind is not Kind.HEADING}
    nowhere = Line(
        lines[0].chunk, Sentence(0, 0, None, Kind.PARAGRAPH, True), ""
    )  # For a fraction or a flag.
    values = [
        (name, value) for name, value in _short_values(record.shown_fields or {}) if value != record.title
    ]
    named = [
        places.get(value, nowhere)._replace(text=f"{name}: {value}") for name, value in values[:_MOST_FIELDS]
    ]
    taken = {line.sentence for line in named}
    others = [line for line in lines if line.sentence not in taken]
    return [*others[:1], *named, *others[1:]]


def _short_values(value: Any, name: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key in sorted(value):
            yield from _short_values(value[key], f"{name} {key.replace('_', ' ')}".strip())
    elif isinstance(value, list):
        for item in value:
            yield from _short_values(item, name)
    elif isinstance(value, str):
        if value and len(value.split()) < 4 and len(value) < 40:
            yield name, value
    elif value is not None:
        yield name, json.dumps(value).removesuffix(".0")


def _line(chunk: Chunk, sentence: Sentence) -> Line:
    is_code = sentence.kind is Kind.CODE  # It is shown in a fence, where brackets are no markers.
    return Line(
        chunk,
        sentence,
        chunk.slice(sentence.start, sentence.end) if is_code else quotable(chunk, sentence)[1],
    )


def _adjoin(before: Line, line: Line) -> bool:
    inside = (
        before.chunk is line.chunk
        and line.chunk.start <= before.sentence.start < before.sentence.end <= line.sentence.start
    )
    return inside and not line.chunk.slice(before.sentence.end, line.sentence.start).strip()
