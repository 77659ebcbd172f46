"""Parses and chunks a document, outside any transaction."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from citewell_indexer.domain.documents import Gaps, Prepared, Submission, field_texts
from citewell_indexer.domain.schema import Schema, sorted_json
from citewell_indexer.domain.stores import Chunking, StoreConfig
from citewell_indexer.ingest.chunking import chunk_document
from citewell_indexer.models.tokens import CountTokens
from citewell_indexer.parsers import parse, parser_version
from citewell_indexer.parsers.parsed import DEFAULTS, Options, Parsed
from citewell_indexer.parsers.record import parse_record
from citewell_indexer.text.analysis import analyze
from citewell_indexer.text.language import detect_language

_LONGEST_ANALYZED = 2_000_000  # The tokens of more would count against the limits of parsing.


def prepare(
    submission: Submission,
    config: StoreConfig,
    count: CountTokens,
    options: Options = DEFAULTS,
    tools: str = "",
    schema: Schema | None = None,
) -> Prepared:
    """Raises UnreadableError if the content cannot be parsed."""
    return prepare_all([submission], config, count, options, tools, schema or Schema())[0]


def prepare_all(
    submissions: Sequence[Submission],
    config: StoreConfig,
    count: CountTokens,
    options: Options,
    tools: str,
    schema: Schema,
    *,
    with_tokens: bool = False,
) -> list[Prepared]:
    """Each step is done for all before the next, which keeps its tables in the processor's cache."""
    chunking = config.chunking or Chunking()
    texts = [_parse(submission, options, schema) for submission in submissions]
    languages = [
        detect_language(" ".join([text.parsed.text or text.title, *text.unquoted])) for text in texts
    ]
    chunked = [
        chunk_document(text.parsed, language, chunking, count)
        for text, language in zip(texts, languages, strict=True)
    ]
    prepared = []
    for submission, text, language, chunks in zip(submissions, texts, languages, chunked, strict=True):
        content, parsed = submission.content, text.parsed
        is_analyzed = with_tokens and len(parsed.text) <= _LONGEST_ANALYZED
        prepared.append(
            Prepared(
                replace(submission, content=replace(content, data=b""))
                if content and content.uri
                else submission,
                text.title,
                language,
                text.content_hash,
                chunks,
                parsed.author,
                parsed.date.isoformat()[:10] if parsed.date else "",
                Gaps(list(parsed.notes), tools, parsed.locked) if parsed.notes else None,
                text.version,
                parsed.front_matter or None,
                tuple([(*analyze(chunk.text, language),) for chunk in chunks]) if is_analyzed else None,
            )
        )
    return prepared


class _Text(NamedTuple):
    parsed: Parsed
    title: str
    unquoted: list[str]
    version: str
    content_hash: str


def _parse(submission: Submission, options: Options, schema: Schema) -> _Text:
    if content := submission.content:
        parsed, unquoted = parse(content.data, content.mime_type, options), []
        version = parser_version(content.mime_type, options)
    else:
        # What is not in the text cannot be quoted by anything. The index takes the rest from the fields.
        fields = submission.fields or {}
        parsed, version = parse_record(schema.keeping("quotable", fields)), schema.stamp(fields)
        unquoted = field_texts(schema.keeping("unquotable", fields)) if schema.withholds_any else []
    name = submission.origin.name or (unquote(content.uri) if content else "")
    title = parsed.title or (name and PurePosixPath(name).stem)
    return _Text(parsed, title, unquoted, version, content_hash(submission))


def content_hash(submission: Submission) -> str:
    """Of what its text is made from."""
    content = submission.content
    data = content.data if content else sorted_json(submission.fields).encode()
    return hashlib.sha256(data).hexdigest()
