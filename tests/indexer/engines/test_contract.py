"""What every engine must do."""

import math
from dataclasses import replace

import pytest

from citewell_indexer.domain.documents import ChunkKey
from citewell_indexer.domain.filters import NOTHING, Between, Has, Not, OneOf, Or, SortKey
from citewell_indexer.engines.embedded.engine import EmbeddedHost
from citewell_indexer.engines.protocol import Batch, Cursor, KeywordQuery, Matches, Scope
from citewell_indexer.text.analysis import Stem
from tests.helpers.entries import ALL, asking, chunk_keys, entry, filled, keys, term, write

ODD_VALUES = ["", "\0", "a\0b", "a b", "A", '"}]*\\', "é", "\uffff", "😀"]
NUMBERS = [-1e308, -2.5, -5e-324, 0.0, 5e-324, 0.1, math.nextafter(0.1, 1), 2.0**53, 2.0**53 + 2, 1e308]
LONG_WORD = "ب" * 300
MANY = 10_300


@pytest.fixture(scope="module")
def index(host):
    entries = [
        entry(1, "red fox", "lazy dog", "fox fox", title="tales", readers=(("ann", "bob"),), tag=["a", "b"]),
        entry(2, "fox red", "c++ c# cat", readers=(("ann", "bob"), ("staff",), ("paris", "rome")), tag=["b"]),
        entry(3, "roter fuchs cat", language="de", readers=(("eve",),)),
        entry(4, f"vixen {LONG_WORD} 𠀀𠀁", readers=(("ann",), ())),
        entry(5, title="empty"),
        *(entry(100 + n, "odd", **{"o\0.*": [value]}) for n, value in enumerate(ODD_VALUES)),
        *(entry(200 + n, "number", size=[value]) for n, value in enumerate(NUMBERS)),
        entry(300, "wide", **{f"field {n}": [f"text {n}", float(n)] for n in range(3000)}),
    ]
    with filled(host, entries) as engine:
        yield engine.snapshot()


@pytest.fixture(scope="module")
def large(host):
    entries = [
        entry(key, title="same rare" if key == 7 else "same text", id=[f"id{key}"])
        for key in range(1, MANY + 1)
    ]
    with filled(host, entries) as engine:
        yield engine.snapshot()


def test_an_index_that_was_never_written_is_empty(host, engine, name):
    index, query = engine.snapshot(), asking("fox", reader=["ann"])
    assert index.cursor is None
    assert index.documents(query, 0, 10) == index.chunks(ALL, 0, 10) == Matches([], 0)
    assert (index.have_matches([query]), index.totals([query])) == ([False], [0])
    assert index.best_chunks(query, [1], 3) == {1: {}}
    assert index.idfs([term("fox")]) == [pytest.approx(math.log(2))]
    assert index.range_counts(ALL, [Between("size")]) == [0]
    assert not (index.languages(None) or index.text_counts(ALL, "tag") or index.vocabulary("f", range(9)))
    assert not (index.words("f", ALL, 5) or index.known([("stems", "fox"), ("words", "red fox")]))
    assert (index.frequencies([term("fox")]), index.have_terms([term("fox")], Scope())) == ([0], [False])
    assert not index.leading_values(ALL, SortKey("tag", False), 5, of_chunks=True)
    assert not engine.is_damaged()
    assert name not in host.names()


def test_batches_add_replace_and_remove(host, engine, name):
    write(engine, 1, [entry(1, "a", "b", "c"), entry(2, "a", "b", tag=["old"]), entry(3)])
    batch = Batch([0, 1, 2, 3, 4], [entry(2, "a", "b", tag=["new"]), entry(4, "d")], Cursor(2, 7, 3), 2)
    for _ in range(2):
        with engine.lock(10):
            engine.apply(batch)
        index = host.engine(name).snapshot()
        assert index.cursor == Cursor(2, 7, 3)
        assert (keys(index), chunk_keys(index)) == ([2, 4], [(2, 0), (2, 1), (4, 0)])
        assert index.text_counts(ALL, "tag") == {"new": 1}
    assert name in host.names()
    assert not engine.is_damaged()

    engine.clear()
    assert engine.snapshot().cursor is None
    assert name not in host.names()
    assert keys(write(engine, 1, [entry(1, "a")])) == [1]


def test_the_lock_excludes_other_writers(host, engine, name):
    with engine.lock(10), pytest.raises(TimeoutError), host.engine(name).lock(0):
        pass


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (asking("fox cat"), [1, 2, 3]),
        (asking("empty"), [5]),
        (asking("cat", phrases=(("red", "fox"),)), [1]),
        (asking(phrases=(("fox", "lazy"),)), [1]),
        (asking(phrases=(("tales", "red"),)), []),
        (asking(phrases=((LONG_WORD,),)), [4]),
        (asking(phrases=((LONG_WORD[:255],),)), []),
        (asking("vixen", identifiers=(("fox", "red"),)), [2, 4]),
        (asking('f* stems:fox "fox" {{fox}}'), []),
        (KeywordQuery((term("cat", "de"),)), [3]),
        (KeywordQuery((term("dog"), term("cat", admits=False))), [1]),
        (asking("fox", only=frozenset([2, 3])), [2]),
        (asking("fox", only=frozenset()), []),
        (asking("fox", also=frozenset([4]), without=frozenset([1])), [2, 4]),
        (replace(asking("fox"), scope=Scope(hidden=frozenset([2]))), [1]),
        (asking(where=NOTHING), []),
        (asking(reader=["ann"]), [1]),
        (asking(reader=["bob", "staff"]), [1]),
        (asking(reader=["bob", "staff", "rome"]), [1, 2]),
        (asking(reader=["staff", "rome", "paris"]), []),
        (asking(reader=[]), []),
        (asking(where=OneOf("field 2999", frozenset(["text 2999"]))), [300]),
        (asking(where=Between("field 1500", 1499.5, 1500.5)), [300]),
        (asking(where=Between("field 1500", 1500.5)), []),
        (asking(where=Or(tuple(Between("size", -n - 2.0, -n - 1.0) for n in range(500)))), [201]),
    ],
)
def test_what_matches(index, query, expected):
    assert keys(index, query) == expected
    assert (index.totals([query]), index.have_matches([query])) == ([len(expected)], [bool(expected)])


def test_chunks_are_chosen_one_by_one(index):
    assert chunk_keys(index, asking("fox")) == [(1, 0), (1, 2), (2, 0)]
    chosen = asking("fox", also=frozenset([ChunkKey(1, 1)]), without=frozenset([ChunkKey(1, 0)]))
    assert chunk_keys(index, chosen) == [(1, 1), (1, 2), (2, 0)]


def test_best_chunks_put_phrases_first(index):
    best = index.best_chunks(asking("fox", phrases=(("lazy", "dog"),)), [1, 2, 3], 2)
    assert {key: list(scores) for key, scores in best.items()} == {1: [1, 2], 2: [0], 3: []}
    assert best[1][1] == pytest.approx(1000)


def test_a_word_in_a_text_of_average_length_scores_its_idf(large):
    assert large.documents(asking("rare"), 0, 9).hits == [(7, pytest.approx(math.log(MANY / 1.5), rel=1e-3))]


def test_a_synonym_weighs_a_little_less_than_the_word(index):
    word = term("cat", synonyms=frozenset([Stem("vixen", frozenset())]))
    scores = dict(index.chunks(KeywordQuery((word,)), 0, 10).hits)
    assert scores[4, 0] == pytest.approx(0.95 * scores[3, 0], rel=1e-4)


def test_points_take_the_place_of_scores(index):
    points = ((OneOf("tag", frozenset("a")), 100_001), (Has("tag"), 2), (Not(Has("tag")), 0))
    assert index.documents(asking("fox cat", points=points), 0, 9).hits == [(1, 100_003), (2, 2), (3, 0)]


def test_any_text_is_a_value(index):
    for n, value in enumerate(ODD_VALUES):
        assert keys(index, asking(where=index.prepare(OneOf("o\0.*", frozenset([value]))))) == [100 + n]
    assert index.text_counts(ALL, "o\0.*") == dict.fromkeys(ODD_VALUES, 1)
    for descending in (False, True):
        found = index.leading_values(ALL, SortKey("o\0.*", False, descending), 99, of_chunks=False)
        assert [value for value, _ in found] == sorted(ODD_VALUES, reverse=descending)


def test_numbers_are_exact(index):
    assert index.range_counts(ALL, [Between("size", low) for low in NUMBERS]) == list(range(10, 0, -1))
    assert index.range_counts(ALL, [Between("size", high=high) for high in NUMBERS]) == list(range(1, 11))
    assert index.range_counts(ALL, [Between("size", -0.0, -0.0), Between("size", 1.0, -1.0)]) == [1, 0]
    found = index.leading_values(ALL, SortKey("size", True, True), 9, of_chunks=False)
    assert found == [(value, 1) for value in NUMBERS[:0:-1]]


def test_tokens_and_phrases_are_known(index):
    held = {("stems", "fuchs"), ("words", "lazy dog"), ("words", "cat")}
    assert index.known([*held, ("stems", "wolf"), ("words", "dog lazy"), ("words", "lazy wolf")]) == held
    assert index.frequencies([term("fox"), term("wolf")]) == [3, 0]


def test_a_term_is_had_only_by_live_documents_in_scope(engine):
    write(engine, 1, [entry(1, "gone"), entry(2, "kept", readers=(("ann",),)), entry(3, "kept")])
    index, terms = write(engine, 2, removed=[1]), [term("gone"), term("kept"), term("kept", "de")]
    assert index.have_terms(terms, Scope()) == [False, True, False]
    assert index.have_terms(terms, Scope(frozenset(["bob"]), hidden=frozenset([3]))) == [False] * 3


def test_preferred_words_rank_first(index):
    for words, first in [(("red", "fox"), 1), (("fox", "red"), 2)]:
        hits = index.documents(asking("red fox", preferred=((words, 1.0),)), 0, 9).hits
        assert [key for key, _ in hits] == [first, 3 - first]


def test_words_and_languages_respect_the_reader(index):
    assert index.words("f", ALL, 9) == [("fox", 2), ("fuchs", 1)]
    assert index.words("f", asking(reader=["eve"]), 9) == [("fuchs", 1)]
    assert index.words("c", ALL, 2) == [("cat", 2), ("c#", 1)]
    assert (index.languages(None), index.languages(frozenset(["eve"]))) == ({"en", "de"}, {"de"})


@pytest.mark.parametrize(
    ("prefix", "expected"),
    [("c", ["c#", "c++", "cat"]), ("c+", ["c++"]), ("c#", ["c#"]), ("𠀀", ["𠀀𠀁"]), ("c.", []), ("(", [])],
)
def test_a_prefix_is_no_pattern(index, prefix, expected):
    assert sorted(index.vocabulary(prefix, range(9))) == expected
    assert sorted(word for word, _ in index.words(prefix, ALL, 9)) == expected


def test_a_vocabulary_may_take_several_replies(index, monkeypatch):
    monkeypatch.setattr("citewell_indexer.engines.opensearch.snapshot._MOST_WORDS", 1)
    assert sorted(index.vocabulary("c", range(9))) == ["c#", "c++", "cat"]
    assert sorted(index.vocabulary("c", range(3, 4))) == ["c++", "cat"]


def test_pages_of_ties_fit_together_at_any_depth(large):
    query = asking("same")
    whole = large.documents(query, 0, 2 * MANY)
    assert (sorted(key for key, _ in whole.hits), whole.total) == (list(range(1, MANY + 1)), MANY)
    for offset in (0, 7, 9_990, 9_995, 9_999, 10_000, 10_100, MANY - 3, MANY, 10**9):
        assert large.documents(query, offset, 10) == Matches(whole.hits[offset : offset + 10], MANY)


def test_large_sets_and_many_values(large):
    ids = OneOf("id", frozenset(f"id{n}" for n in range(11, 70_000)))
    query = asking(where=ids, without=frozenset(range(MANY, 80_000)))
    assert large.totals([query]) == [MANY - 11]
    assert large.text_counts(ALL, "id") == {f"id{key}": 1 for key in range(1, MANY + 1)}


def test_compacting_changes_no_result(host, engine, name):
    for key in range(1, 6):
        write(engine, key, [entry(key, "red fox", "dog")])
    with engine.lock(10):
        engine.compact()
    index = host.engine(name).snapshot()
    assert (index.cursor, keys(index), len(chunk_keys(index))) == (Cursor(5), [1, 2, 3, 4, 5], 10)
    assert not engine.is_damaged()
    if isinstance(host, EmbeddedHost):
        assert (index._documents.num_segments, index._documents.num_docs) == (2, 6)
