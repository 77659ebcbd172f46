"""Completes what someone is typing, from the documents that they may read."""

from collections import Counter, defaultdict
from typing import NamedTuple

from citewell.search.views import View
from citewell_indexer.domain.filters import is_shortened
from citewell_indexer.engines.protocol import KeywordQuery
from citewell_indexer.text.words import fold, folded_words, word_spans

SUGGESTIONS = 10
_CANDIDATES = 50
_LONGEST_TAIL = 3  # Words.


class Completion(NamedTuple):
    text: str
    fields: tuple[str, ...] = ()


def complete_words(view: View, typed: str, *, tail: bool) -> tuple[list[Completion], bool]:
    """The last word, finished so that the phrase occurs. And whether only the last few words do."""
    spans = word_spans(typed)
    if not spans:
        return [], False
    *before, last = (fold(typed[start:end]) for start, end in spans)
    starts = [0, *range(max(1, len(before) - _LONGEST_TAIL + 1), len(before) + 1)] if tail else [0]
    for start in starts:
        context = tuple(before[start:])
        holders = KeywordQuery(phrases=(context,) if context else (), scope=view.scope)
        counts = dict(view.index.words(last, holders, _CANDIDATES))
        if context or view.store.schema.withholds_any:
            counts = dict(zip(counts, view.count_phrases((*context, word) for word in counts), strict=True))
        found = sorted((word for word in counts if counts[word]), key=lambda word: (-counts[word], word))
        if found:
            # Indexed words have lost their accents, so what was typed stays as it was.
            head = typed[: spans[-1].end].lstrip()
            return [Completion(head + word[len(last) :]) for word in found[:SUGGESTIONS]], start > 0
    return [], False


def complete_values(view: View, typed: str) -> list[Completion]:
    """Values of the completable fields in which a word starts with what was typed."""
    wanted = _folded(typed)
    counts, sources = Counter[str](), defaultdict[str, list[str]](list)
    for name, field in view.store.schema.fields.items():
        if field.completable:
            for value, count in view.index.text_counts(KeywordQuery(scope=view.scope), name).items():
                if wanted.strip() and not is_shortened(value) and wanted in _folded(value):
                    counts[value] += count
                    sources[value].append(name)
    best = sorted(counts, key=lambda value: (not _folded(value).startswith(wanted), -counts[value], value))
    return [Completion(value, tuple(sources[value])) for value in best[:SUGGESTIONS]]


def _folded(text: str) -> str:
    return " " + " ".join(folded_words(text))
