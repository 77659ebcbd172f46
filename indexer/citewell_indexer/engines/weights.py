"""What the parts of a query weigh, in every engine."""

import math
from collections.abc import Callable

from citewell_indexer.engines.protocol import Phrase, Term
from citewell_indexer.text.analysis import Stem

IDENTIFIER_BOOST = 3.0
PHRASE_SCORE = 1000.0  # More than any words can score.
_SYNONYM_SHARE = 0.95  # Just short of 1, so that the word that was typed wins a tie.

Idf = Callable[[str, str], float]  # Of a token, after its field: "stems" or "words".


def inverse_frequency(frequency: int, rows: int) -> float:
    """As BM25 has it."""
    frequency = min(rows, frequency)  # Deleted rows may count until a merge.
    return math.log(1 + (rows - frequency + 0.5) / (frequency + 0.5))


def term_idf(term: Term, idf: Idf) -> float:
    return min((idf("stems", stem.text) for stem in term.stems), default=1.0)


def synonym_boosts(term: Term, idf: Idf) -> list[tuple[Stem | Phrase, float]]:
    """Each gets the term's IDF in place of its own, which for a phrase is the sum of its words'."""
    found: list[tuple[Stem | Phrase, float]] = [
        *((stem, idf("stems", stem.text)) for stem in sorted(term.synonyms)),
        *((words, sum(idf("words", word) for word in words)) for words in sorted(term.synonym_phrases)),
    ]
    return [(form, _SYNONYM_SHARE * term_idf(term, idf) / own) for form, own in found]
