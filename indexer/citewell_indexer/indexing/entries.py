"""Makes a document into what an engine indexes."""

from collections.abc import Sequence
from pathlib import PurePosixPath
from urllib.parse import unquote

from citewell_indexer.domain.documents import MAX_HEADING_LENGTH, Chunk, Document, field_texts
from citewell_indexer.engines.protocol import Entry
from citewell_indexer.indexing.attributes import indexed_attributes
from citewell_indexer.text.analysis import Tokens, analyze
from citewell_indexer.text.written import written_tokens

_MAX_PATH_LENGTH = 400  # It is repeated for every chunk.


def entry_of(
    document: Document, texts: Sequence[Chunk], tokens: Sequence[tuple[str, str]] | None = None
) -> Entry:
    """`tokens` are those of the texts, if they are at hand."""
    language, title, path = document.language, document.title[:MAX_HEADING_LENGTH], _path(document)
    unquoted = "" if document.mime_type else document.unquoted_text
    shown = f"{_metadata(document)} {path}" if document.mime_type else ""
    fields = analyze(shown or unquoted, language)
    quotable = [title, *(chunk.text for chunk in texts), "" if document.store.schema.withholds_any else shown]
    if written := written_tokens(quotable):
        fields = fields._replace(words=f"{fields.words} {written}".strip())
    contexts = [_context(chunk, unquoted, path) for chunk in texts]
    analyzed = {text: analyze(text, language) for text in {title, *contexts}}
    bodies = map(Tokens._make, tokens) if tokens else (analyze(chunk.text, language) for chunk in texts)
    return Entry(
        document.key,
        language,
        analyzed[title],
        fields,
        [(analyzed[context], body) for context, body in zip(contexts, bodies, strict=True)],
        indexed_attributes(document),
        document.readers,
    )


def _metadata(document: Document) -> str:
    """Of a file. A title counts as the title."""
    fields = {
        name: value
        for name, value in document.store.schema.keeping("searchable", document.all_fields or {}).items()
        if name != "title" or value != document.title or len(str(value)) > MAX_HEADING_LENGTH
    }
    return " ".join(field_texts(fields))


def _path(document: Document) -> str:
    """A file's folders below the root of its source, and its name unless that is the title."""
    origin = document.origin
    if not document.mime_type:
        return ""
    # The folders of an upload are those that its sender named. A source's begin with the root's own name.
    folders = origin.folder if origin.name else origin.folder.partition("/")[2]
    name = PurePosixPath(origin.name or unquote(document.uri)).stem
    return f"{folders}/{'' if name == document.title else name}".strip("/")[-_MAX_PATH_LENGTH:]


def _context(chunk: Chunk, unquoted: str, path: str) -> str:
    """What finds it, besides its text. A record's first chunk stands for the fields that are never shown."""
    header = chunk.table_header.text if chunk.table_header else ""
    return " ".join([path, *chunk.headings, header, "" if chunk.ordinal else unquoted]).strip(" ")
