"""Parses and chunks a document, outside any transaction."""

import hashlib
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from citewell_indexer.ingest.chunking import chunk_document
from citewell_indexer.models.tokens import CountTokens
from citewell_indexer.parsers import parse
from citewell_indexer.parsers.record import parse_record
from citewell_indexer.records import Chunking, Prepared, StoreConfig, Submission
from citewell_indexer.text.language import detect_language


def prepare(submission: Submission, config: StoreConfig, count: CountTokens) -> Prepared:
    """Raises UnreadableError if the content cannot be parsed."""
    content = submission.content
    parsed = parse(content.data, content.mime_type) if content else parse_record(submission.fields or {})
    title = parsed.title or (_file_stem(content.uri) if content else "")
    language = detect_language(parsed.text or title)
    chunks = chunk_document(parsed, language, config.chunking or Chunking(), count)
    digest = content_hash(content.data) if content else ""
    return Prepared(submission, title, language, digest, chunks, parsed.notes)


def content_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _file_stem(uri: str) -> str:
    return PurePosixPath(unquote(urlsplit(uri).path)).stem
