"""Documents and queries as engines see them."""

import secrets
from contextlib import contextmanager

from citewell_indexer.domain.filters import EVERYTHING
from citewell_indexer.engines.protocol import Batch, Cursor, Entry, KeywordQuery, Scope, Term
from citewell_indexer.text.analysis import Stem, Tokens

ALL = KeywordQuery()


def entry(key, *chunks, title="", language="en", readers=None, **attributes):
    """Each word is its own stem."""
    texts = [(Tokens("", ""), Tokens(text, text)) for text in chunks]
    return Entry(key, language, Tokens(title, title), Tokens("", ""), texts, attributes, readers)


def term(word, *languages, **options):
    return Term(frozenset([Stem(word, frozenset(languages))]), **options)


def asking(text="", *, reader=None, where=EVERYTHING, **options):
    scope = Scope(None if reader is None else frozenset(reader), where)
    return KeywordQuery(tuple(map(term, text.split())), scope=scope, **options)


def write(engine, position, added=(), removed=()):
    """As a follower does. Returns the snapshot that follows."""
    with engine.lock(10):
        engine.apply(Batch([*removed, *(own.key for own in added)], added, Cursor(position), position))
    return engine.snapshot(reload=True)


def keys(snapshot, query=ALL):
    return sorted(key for key, _ in snapshot.documents(query, 0, 1000).hits)


def chunk_keys(snapshot, query=ALL):
    return sorted(key for key, _ in snapshot.chunks(query, 0, 1000).hits)


@contextmanager
def filled(host, entries):
    engine = host.engine(f"test-{secrets.token_hex(6)}")
    try:
        write(engine, 1, entries)
        yield engine
    finally:
        engine.clear()
