"""How much of a section to quote for a passage: enough to be read alone, and no more than is asked."""

from citewell.answers.extract.candidates import Candidate
from citewell.answers.extract.passages import Passage, leans_back
from citewell.answers.extract.sections import blocks_of
from citewell.answers.forms import wants_number
from citewell.answers.questions import content_words
from citewell_indexer.domain.documents import Sentence
from citewell_indexer.text.analysis import text_stems
from citewell_indexer.text.spans import Kind


def sentences_to_quote(candidate: Candidate, language: str, *, may_trim: bool) -> list[Sentence]:
    passage = candidate.passage
    section, indexes = passage.section, passage.indexes
    blocks = blocks_of(section.sentences)
    if may_trim and (fact := _fact(candidate, blocks)):
        indexes = fact
    elif passage.whole:
        indexes = passage.whole
    start, stop = indexes.start, indexes.stop
    if leans_back(section, start):
        start -= 1
    if leans_back(section, stop):
        stop += 1
    quoted = Passage(section, range(start, stop))
    sentences = [*quoted.lead_in, *quoted.sentences]
    return _with_named_rows(candidate, sentences, language) if may_trim else sentences


def _fact(candidate: Candidate, blocks: list[range]) -> range | None:
    """The sentence that answers, with its neighbours in its paragraph. A list or a table completes it."""
    best, sentences = candidate.best_index, candidate.passage.section.sentences
    block = next(block for block in blocks if best in block)
    is_prose = all(
        own.kind is Kind.PARAGRAPH for own in (sentences[best], *sentences[block.stop : block.stop + 1])
    )
    has_list = any(own.kind is not Kind.PARAGRAPH for own in candidate.passage.sentences)
    if not (candidate.is_pinpointed and is_prose) or (has_list and not wants_number(candidate.question.text)):
        return None
    return range(max(block.start, best - 1), min(block.stop, best + 2))


def _with_named_rows(candidate: Candidate, sentences: list[Sentence], language: str) -> list[Sentence]:
    """Without a table's other rows, if the latest turn to name any has named some by their first cell."""
    section, question = candidate.passage.section, candidate.question

    def stems(text: str) -> set[str]:
        return {stem for word in content_words(text) for stem in text_stems(word, language)}

    def text_of(sentence: Sentence) -> str:
        return section.slice(sentence.start, sentence.end)

    headers = [text_of(own) for own in sentences if own.kind is Kind.TABLE_HEADER]
    rows = [own for own in sentences if own.kind is Kind.TABLE_ROW]
    if len(headers) != 1 or not rows or not all(row.opens_block for row in rows):
        return sentences
    labels = {row: stems(text_of(row).partition(" | ")[0]) for row in rows}
    general = stems(" ".join([*headers, *section.headings]))
    for text in (question.text, *(turn.text for turn in question.earlier)):
        asked = stems(text) - general
        named = {row for row, label in labels.items() if asked & label}
        fullest = max(rows, key=lambda row: (len(asked & stems(text_of(row))), row in named))
        if fullest in named and len(named) < len(rows):
            return [own for own in sentences if own in named or own not in labels]
    return sentences
