"""Email as Outlook saves it (MSG)."""

import io
import struct
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from olefile import OleFileIO
from oxmsg.domain import constants as tags
from oxmsg.properties import Properties
from oxmsg.storage import Storage

from citewell_indexer.errors import UnreadableError
from citewell_indexer.parsers.attachments import Attachment, attached, fold, inside
from citewell_indexer.parsers.decoding import decode
from citewell_indexer.parsers.image import is_ornament
from citewell_indexer.parsers.letters import body, is_stub, letter
from citewell_indexer.parsers.parsed import DEFAULTS, Options, Parsed

# The bytes before the properties (MS-OXMSG 2.4.1). oxmsg's own Message knows only the outermost kind.
_MESSAGE_HEADER, _INNER_MESSAGE_HEADER, _ATTACHMENT_HEADER = 32, 24, 8
_INNER_MESSAGE = "__substg1.0_3701000D"
_DAMAGE = (OSError, LookupError, ValueError, OverflowError, RecursionError, struct.error)
_ONLY_RTF = (
    "The body of the message was not read: it is only in Outlook's rich text. Save the message as EML."
)


def parse(data: bytes, options: Options = DEFAULTS) -> Parsed:
    try:
        with OleFileIO(io.BytesIO(data)) as file:
            storage = Storage.from_ole(file)
        return _read(storage, _MESSAGE_HEADER, options)
    except _DAMAGE as error:
        raise UnreadableError(
            "The content is not an Outlook message, or is damaged. Save it again from Outlook."
        ) from error


def _read(storage: Storage, header: int, options: Options) -> Parsed:
    message = Properties(storage, header)
    name = _text(message, tags.PID_SENDER_NAME, tags.PID_SENT_REPRESENTING_NAME)
    address = _text(message, tags.PID_SENDER_SMTP_ADDRESS, tags.PID_SENDER_EMAIL_ADDRESS)
    people = {
        # Within one organisation, the address is a path in its directory.
        "From": f"{name} <{address}>" if "@" in address and address != name else name,
        "To": _text(message, tags.PID_DISPLAY_TO),
        "Cc": _text(message, tags.PID_DISPLAY_CC),
    }
    times = map(message.date_prop_value, (tags.PID_CLIENT_SUBMIT_TIME, tags.PID_MESSAGE_DELIVERY_TIME))
    simple, rich = body(_text(message, tags.PID_BODY), is_html=False), body(_markup(message), is_html=True)
    best = simple if is_stub([rich], [simple]) else rich
    main = letter(_text(message, tags.PID_SUBJECT), people, next(filter(None, times), None), [best])
    present = {found.pid for found in message}
    if present & {tags.PID_RTF_COMPRESSED, tags.PID_BODY, tags.PID_HTML} == {tags.PID_RTF_COMPRESSED}:
        main = replace(main, notes=(_ONLY_RTF,))
    return fold(main, _attachments(storage), inside(options))


def _text(properties: Properties, *candidates: int) -> str:
    """The first of the properties that has any."""
    for tag in candidates:
        try:
            text = properties.str_prop_value(tag) or ""
        except UnicodeDecodeError as error:  # Outlook states the code page of the HTML, and uses another.
            is_wide = error.encoding.startswith("utf-16")
            text = (
                error.object.decode("utf-16-le", "replace") if is_wide else decode(error.object.rstrip(b"\0"))
            )
        except KeyError:  # An empty value may have no stream.
            continue
        if text := text.replace("\0", "").strip():
            return text
    return ""


def _markup(message: Properties) -> str:
    content = message.binary_prop_value(tags.PID_HTML)
    if not content:
        return _text(message, tags.PID_BODY_HTML)
    try:
        return content.decode(message.body_encoding)
    except (LookupError, ValueError):
        return decode(content)


def _attachments(storage: Storage) -> Iterator[Attachment]:
    for folder in storage.iter_attachment_storages():
        properties = Properties(folder, _ATTACHMENT_HEADER)
        names = (tags.PID_ATTACH_LONG_FILENAME, tags.PID_ATTACH_FILENAME, tags.PID_DISPLAY_NAME)
        name = _text(properties, *names) or "attachment"
        streams = {stream.name: stream.bytes_ for stream in folder.streams}
        content, kind = streams.get("__substg1.0_37010102"), _text(properties, tags.PID_ATTACH_MIME_TAG)
        inner = [found for found in folder.storages if found.name == _INNER_MESSAGE]
        if inner and any(stream.name == "__properties_version1.0" for stream in inner[0].streams):
            yield Attachment(name, partial(_read, inner[0], _INNER_MESSAGE_HEADER))
        elif content is None:
            yield attached(
                name, UnreadableError("It is a link or an embedded object. Index the file itself.")
            )
        elif kind == "multipart/signed":  # A signed message keeps its body and its attachments in there.
            yield attached(name, content, "message/rfc822")
        elif not (
            kind.startswith("image/")
            and _text(properties, tags.PID_ATTACH_CONTENT_ID)
            and is_ornament(content)
        ):
            yield attached(name, content, kind)
