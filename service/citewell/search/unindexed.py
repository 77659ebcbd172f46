"""BM25 for texts that have no index."""

from collections.abc import Sequence

from rank_bm25 import BM25Plus

from citewell_indexer.text.analysis import analyze, text_stems
from citewell_indexer.text.language import detect_language
from citewell_indexer.text.stopwords import is_stopword
from citewell_indexer.text.words import fold, words


def keyword_scores(query: str, texts: Sequence[str]) -> list[float]:
    """From 0, for a text with none of the query's words, towards 1."""
    language = detect_language(" ".join(texts))
    found = words(query)
    kept = [word for word in found if not is_stopword(fold(word), language)] or found
    stems = list(dict.fromkeys(stem for word in kept for stem in text_stems(word, language)))
    corpus = [analyze(text, language).stems.split() for text in texts]
    if not (stems and any(corpus)):
        return [0.0] * len(texts)
    # Okapi's IDF is 0 for a word that one text of two has. With no delta, a text with no match gets 0.
    index = BM25Plus(corpus, delta=0)
    weight = sum(index.idf.get(stem, max(index.idf.values())) for stem in stems)
    return [float(score / (score + weight / 2)) for score in index.get_scores(stems)]
