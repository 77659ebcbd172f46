"""A sentence as a summary quotes it, and whether two quotes say the same."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import regex

from citewell.answers.extract.passages import Passage
from citewell.answers.summary.citations import Support, support_in
from citewell_indexer.domain.documents import Chunk, Sentence
from citewell_indexer.text.analysis import text_stems
from citewell_indexer.text.spans import Kind, Span, trim
from citewell_indexer.text.stopwords import is_stopword
from citewell_indexer.text.words import fold, words

_BRACKETED = r"\[\s*\d+(?:\s*[,;–-]\s*\d+)*\s*\]"
_LEADING_NOTES = re.compile(rf"(?:{_BRACKETED}\s*|[•*–-]\s+)*")
_TRAILING_NOTES = re.compile(rf"(?<=[.!?\"”’。])(?:\s*{_BRACKETED})+\Z")
_FOOTNOTES = re.compile(r"(?<=[^\W\d][.,;!?\"”’。，])(?:\[\d{1,3}\])+")
_FIGURE = regex.compile(r"[-−+]?\d+(?:[.,:]\d+)*|[\p{Sc}\p{Sm}%‰°]")
_NEGATION = re.compile(
    r"\b(?:no|not|never|none|cannot|without|except|nicht|kein\w*|nie|ohne|pas|jamais|sans|non|nunca|sin|não"
    r"|niet|geen|не|нет|לא|אין|لا|لم|لن)\b|n['’]t\b|[不没未]|ない|ません|ไม่",
    re.IGNORECASE,
)
_ARTICLES = ("a", "an", "the")
_REPEAT_NOVELTY = 0.2


@dataclass(frozen=True)
class Quote:
    text: str
    support: Support
    words: tuple[str, ...]  # Folded, without articles.
    stems: frozenset[str]  # Without stop words.
    figures: tuple[str, ...]  # Numbers with their signs and units, and a "not".

    def says(self, other: "Quote") -> bool:
        """Whether it may be cited for the other. One word or sign can turn a sentence round."""
        return (self.words, self.figures) == (other.words, other.figures)

    def repeats(self, earlier: "Quote") -> bool:
        """Whether it adds next to nothing. Another figure, or one word for another, may be a disagreement."""
        new, missing = self.stems - earlier.stems, earlier.stems - self.stems
        if ("not" in self.figures) != ("not" in earlier.figures) or not {*self.figures} <= {*earlier.figures}:
            return False
        return not new or (not missing and len(new) <= _REPEAT_NOVELTY * len(self.stems))


def quotes(passage: Passage, reference: int, language: str) -> Iterator[Quote]:
    """One for each sentence. A table row comes after its header, without which it is only numbers."""
    for sentence in filter(None, [passage.table_header, *passage.sentences]):
        span, text = quotable(passage.chunk, sentence)
        if found := words(text):
            kept = [word for word in found if not is_stopword(fold(word), language)] or found
            yield Quote(
                text,
                support_in(passage.chunk, span, sentence.page, reference),
                tuple(word for word in map(fold, found) if word not in _ARTICLES),
                frozenset(text_stems(word, language)[0] for word in kept),
                (*_FIGURE.findall(text), *["not"] * bool(_NEGATION.search(text))),
            )


def quotable(chunk: Chunk, sentence: Sentence) -> tuple[Span, str]:
    """The sentence with nothing that could pass for a marker.

    In prose, a number in brackets after punctuation is a footnote, and goes. Any other may mean something,
    as in argv[1], so it stays, in parentheses.
    """
    text = chunk.slice(sentence.start, sentence.end)
    start, end = 0, len(text)
    if sentence.kind is not Kind.CODE:
        leading, trailing = _LEADING_NOTES.match(text), _TRAILING_NOTES.search(text)
        start = leading.end() if leading else 0
        start, end = trim(text, start, max(start, trailing.start() if trailing else end))
        text = _FOOTNOTES.sub("", text[start:end])
    disarmed = re.sub(_BRACKETED, lambda number: f"({number[0][1:-1]})", text)
    return Span(sentence.start + start, sentence.start + end), disarmed
