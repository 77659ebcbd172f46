"""MIME, the envelope of both emails and saved web pages."""

import codecs
from email import message_from_bytes, policy
from email.headerregistry import HeaderRegistry, UnstructuredHeader
from email.message import Message

from citewell_indexer.errors import UnreadableError
from citewell_indexer.parsers.decoding import decode

# The strict parsers for addresses and dates raise, or drop text, on much that mail programs write.
_HEADERS = HeaderRegistry()
for _name in ("from", "to", "cc", "date"):
    _HEADERS.map_to_type(_name, UnstructuredHeader)  # type: ignore[arg-type]
_POLICY = policy.default.clone(header_factory=_HEADERS)
# Programs that name the first of these write the second, which has more characters.
_SUPERSETS = {"iso-8859-1": "cp1252", "gb2312": "gb18030", "shift_jis": "cp932", "ks_c_5601-1987": "cp949"}
# What the standard library raises on a malformed header, or on parts nested without end.
MALFORMED = (AttributeError, IndexError, RecursionError, TypeError, ValueError)


def load(data: bytes) -> Message:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # Saved again by an editor.
        data = decode(data).encode()
    return message_from_bytes(data.removeprefix(codecs.BOM_UTF8).lstrip(), policy=_POLICY)


def header(message: Message, name: str) -> str:
    return ", ".join(map(str, message.get_all(name, [])))


def content_of(part: Message) -> bytes:
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


def text_of(part: Message) -> str:
    """By the stated charset, unless that is missing, unknown or wrong."""
    content, charset = content_of(part), part.get_content_charset("")
    try:
        return content.decode(_SUPERSETS.get(charset, charset)).encode(errors="replace").decode()
    except (LookupError, ValueError):
        try:
            return decode(content)
        except UnreadableError:
            return content.decode(errors="replace")
