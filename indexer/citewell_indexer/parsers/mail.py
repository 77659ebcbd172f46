"""Email in the Internet format (EML)."""

import base64
from collections.abc import Iterator
from datetime import datetime
from email.message import Message
from email.utils import parsedate_to_datetime
from functools import partial
from mimetypes import guess_extension

from citewell_indexer.errors import UnreadableError
from citewell_indexer.parsers import mime
from citewell_indexer.parsers.attachments import Attachment, attached, fold, inside
from citewell_indexer.parsers.image import is_ornament
from citewell_indexer.parsers.letters import body, is_stub, letter
from citewell_indexer.parsers.parsed import DEFAULTS, Options, Parsed

_PEOPLE = ("From", "To", "Cc")
_SIGNATURES = ("pkcs7-signature", "x-pkcs7-signature", "pgp-signature")


def parse(data: bytes, options: Options = DEFAULTS) -> Parsed:
    try:
        message = mime.load(data)
        if not any(name in message for name in (*_PEOPLE, "Subject", "Date", "Content-Type")):
            raise UnreadableError("The content is not an email. Give it the extension of its real format.")
        return _read(message, options)
    except mime.MALFORMED as error:
        raise UnreadableError("The email is damaged. Save it again from the mail program.") from error


def _read(message: Message, options: Options) -> Parsed:
    options, parts = inside(options), list(_parts(message))
    people = {name: mime.header(message, name) for name in _PEOPLE}
    main = letter(mime.header(message, "Subject"), people, _sent(message), _bodies(parts))
    return fold(main, [part for part in parts if isinstance(part, Attachment)], options)


def _sent(message: Message) -> datetime | None:
    try:
        return parsedate_to_datetime(mime.header(message, "Date"))
    except (ValueError, OverflowError):
        return None


def _bodies(parts: list[Parsed | Attachment]) -> list[Parsed]:
    return [part for part in parts if isinstance(part, Parsed)]


def _parts(part: Message) -> Iterator[Parsed | Attachment]:
    kind, name = part.get_content_type(), part.get_filename() or ""
    is_inline = part.get_content_disposition() != "attachment"
    children = (
        [child for child in part.get_payload() if isinstance(child, Message)] if part.is_multipart() else []
    )
    if kind == "message/rfc822" and children:
        yield _forwarded(part, children[0], name)
    elif kind == "multipart/alternative" and children:
        yield from _best(children)
    elif children:
        for child in children:
            yield from _parts(child)
    # A multipart whose boundary never comes has its text where the parts should be.
    elif kind.startswith(("text/plain", "text/html", "multipart/")) and is_inline and not name:
        yield body(mime.text_of(part), is_html=kind == "text/html")
    elif part.get_content_subtype() not in _SIGNATURES:
        content = mime.content_of(part)
        if not (is_inline and kind.startswith("image/") and is_ornament(content)):
            yield attached(name or f"attachment{guess_extension(kind) or ''}", content, kind)


def _best(alternatives: list[Message]) -> list[Parsed | Attachment]:
    """They run from the simplest to the richest. An invitation ends with one for calendars, with no body."""
    best: list[Parsed | Attachment] = []
    for alternative in alternatives:
        parts = list(_parts(alternative))
        if not is_stub(_bodies(parts), _bodies(best)):
            best = parts
        elif alternative.is_multipart():
            best += [part for part in parts if isinstance(part, Attachment)]
    return best


def _forwarded(part: Message, message: Message, name: str) -> Attachment:
    if mime.header(part, "Content-Transfer-Encoding").lower() == "base64":  # Forbidden, but done.
        return Attachment(
            name or "message.eml", lambda options: parse(base64.b64decode(bytes(message)), options)
        )
    return Attachment(name or "message.eml", partial(_read, message))
