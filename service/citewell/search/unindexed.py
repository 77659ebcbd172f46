"""BM25 for texts that have no index."""

from collections.abc import Sequence

from citewell.traffic.trace import in_turns
from citewell_indexer.text.analysis import analyze, text_stems
from citewell_indexer.text.language import detect_language
from citewell_indexer.text.stopwords import is_stopword
from citewell_indexer.text.words import fold, words


class KeywordScorer:
    def __init__(self, texts: Sequence[str]) -> None:
        from rank_bm25 import BM25Plus  # With numpy, which a keyword server has no other use for.

        self._language, self._count = detect_language(" ".join(texts)), len(texts)
        corpus = [analyze(text, self._language).stems.split() for text in in_turns(texts)]
        # Okapi's IDF is 0 for a word that one text of two has. With no delta, a text with no match gets 0.
        self._index = BM25Plus(corpus, delta=0) if any(corpus) else None

    def scores(self, query: str) -> list[float]:
        """From 0, for a text with none of the query's words, towards 1."""
        found, index = words(query), self._index
        kept = [word for word in found if not is_stopword(fold(word), self._language)] or found
        stems = list(dict.fromkeys(stem for word in kept for stem in text_stems(word, self._language)))
        if not (stems and index):
            return [0.0] * self._count
        rarest = max(index.idf.values())
        weight = sum(index.idf.get(stem, rarest) for stem in stems)
        return [float(score / (score + weight / 2)) for score in index.get_scores(stems)]
