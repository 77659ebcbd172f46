"""The quick ways through a text find what the plain way finds."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citewell.answers.extract.snippets import _whole_words
from citewell_indexer.text.analysis import analyze, indexed_stems, query_stems, variant_stems, variants
from citewell_indexer.text.prefilter import Prefilter
from citewell_indexer.text.words import word_spans, words

# Among them, the words whose stems end in a letter that the word lacks.
VOCABULARY = (
    "die dying lie lying tying skies sky ugly idly gently only early happy happiness hoping hope cried "
    "ties possibility possibly conformably relational generously valves Valve VALVED a I e y le "
    "xk4471b XK 4471 44 b2b C C++ c# "
    f"C++17 maxValve HTTPValve SKUs sku ? α2 don't café 東京都 x {'pneumono' * 20}"
)
WORDS = st.sampled_from(VOCABULARY.split())
GAPS = st.sampled_from([" ", " ", " ", "", "-", ". ", "\n", "’", " — ", "_", "+"])
TEXTS = st.lists(st.tuples(WORDS, GAPS).map("".join), min_size=1, max_size=12).map("".join)


@pytest.mark.slow
@settings(max_examples=500)
@given(TEXTS, TEXTS, st.sampled_from(["en", "en", "de"]))
def test_screening_keeps_every_word_that_matches(text, query, language):
    stems = {stem for word in words(query) for stem in query_stems(word, ["en", "de"])}
    wanted = {stem.text for stem in stems if stem.applies_to(language)}

    def matching(spans):
        return [(a, b) for a, b in spans if not wanted.isdisjoint(indexed_stems(text[a:b], language))]

    assert matching(Prefilter(stems).candidates(text, language)) == matching(word_spans(text))


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("a non-e-mail way", "emails"),
        ("Wi\u2011Fi", "wifi"),
        ("re_used", "reuse"),
        ("to 18,450", "18450"),
        ("Ask the well-known desk for a set-up of your new co-op card", "setup"),
    ],
)
def test_screening_keeps_the_variants_that_match(text, query):
    stems = query_stems(query, ["en"])
    wanted = {stem.text for stem in stems}
    matching = {own for own in variants(text) if wanted.intersection(variant_stems(own.form, "en"))}
    assert matching
    assert matching <= set(Prefilter(stems).variants(text, "en"))


@settings(max_examples=300)
@given(TEXTS, st.integers(0, 200), st.integers(1, 60))
def test_a_cut_snippet_starts_and_ends_with_whole_words(text, start, length):
    start %= len(text)
    end = min(start + length, len(text))
    inside = [word for word in word_spans(text) if start <= word.start and word.end <= end]
    assert _whole_words(text, start, end) == (
        inside[0].start if inside and start else start,
        inside[-1].end if inside and end < len(text) else end,
    )


@settings(max_examples=300)
@given(
    WORDS | st.text("aeinsuyIJUY019", min_size=1, max_size=9),
    st.sampled_from(["en", "de", "fr", "it", "tr", "ro", "ga", "sr", "xx"]),
)
def test_a_plain_word_gets_the_stems_that_the_long_way_gives(text, language):
    stems = [stem for word in words(text) for stem in indexed_stems(word, language)]
    assert analyze(text, language).stems.split()[: len(stems)] == stems
