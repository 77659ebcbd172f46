"""What every document must satisfy, however it arrives."""

import math
import re
from typing import Any

from citewell_indexer.domain.acl import Acl
from citewell_indexer.domain.documents import Submission
from citewell_indexer.domain.schema import Fields
from citewell_indexer.domain.stores import DataStore
from citewell_indexer.errors import InvalidArgumentError, InvalidDocumentError, quoted

MAX_FIELDS_BYTES = 1_000_000
_ID = re.compile(r"[A-Za-z0-9_-]{1,128}")
_MAX_ENTRIES, _MAX_PRINCIPALS, _MAX_PRINCIPAL_LENGTH = 100, 3000, 1000
_MAX_DEPTH = 20  # Protobuf parsers stop at 100 nested messages, and each level of a Struct takes three.


def check_submission(store: DataStore, submission: Submission) -> None:
    if not _ID.fullmatch(submission.id):
        raise InvalidArgumentError(
            f"The document_id {quoted(submission.id)} is not valid. Use 1 to 128 of A-Z, a-z, 0-9, _ and -."
        )
    if store.config.content_required and submission.content is None:
        raise InvalidDocumentError(
            submission.id,
            f"has no content, and the data store {store.id!r} is "
            "CONTENT_REQUIRED. Set content.mime_type, and content.raw_bytes or content.uri.",
        )
    if not store.config.content_required and submission.content is not None:
        raise InvalidDocumentError(
            submission.id,
            f"has content, and the data store {store.id!r} is NO_CONTENT. "
            "Send struct_data alone, or create a store with content_config CONTENT_REQUIRED.",
        )
    check_labels(store, submission)


def check_labels(store: DataStore, submission: Submission) -> None:
    """Of what can change while the text stays."""
    if submission.parent_id and not _ID.fullmatch(submission.parent_id):
        raise InvalidDocumentError(
            submission.id,
            f"has the parent_document_id {quoted(submission.parent_id)}. Use a document's id, not its name.",
        )
    check_readers(store, submission)


def check_readers(store: DataStore, submission: Submission) -> None:
    config = store.config
    if submission.readers is not None and not config.acl_enabled:
        raise InvalidDocumentError(
            submission.id,
            f"has acl_info, which the data store {store.id!r} would not "
            "enforce. Create a store with acl_enabled, or index with --acl.",
        )
    if submission.readers is not None:
        _check_size(submission.readers)
    elif config.acl_enabled and not (config.has_access_map or submission.keep_readers):
        raise InvalidDocumentError(
            submission.id,
            f"has no acl_info, and the data store {store.id!r} has acl_enabled. Say who may read it.",
        )


def _check_size(readers: Acl) -> None:
    principals = [principal for entry in readers for principal in entry]
    if (
        len(readers) > _MAX_ENTRIES
        or len(principals) > _MAX_PRINCIPALS
        or max(map(len, principals), default=0) > _MAX_PRINCIPAL_LENGTH
    ):
        raise InvalidArgumentError(
            f"acl_info is too large. Keep it to {_MAX_ENTRIES} entries and {_MAX_PRINCIPALS:,} principals, "
            f"each of at most {_MAX_PRINCIPAL_LENGTH:,} characters."
        )


def checked_fields(value: Any, depth: int = _MAX_DEPTH) -> Fields:
    """Raises ValueError for what could be stored, but never returned in a Struct."""
    if not isinstance(value, dict):
        raise ValueError("it is not an object")
    try:
        if (size := _checked_size(value, depth)) > MAX_FIELDS_BYTES:
            raise ValueError(f"it has {size:,} bytes, and the limit is {MAX_FIELDS_BYTES:,}")
    except OverflowError as error:
        raise ValueError("a number in it is too large") from error
    return value


def _checked_size(value: Any, depth: int) -> int:
    if isinstance(value, str):
        return len(value) if value.isascii() else len(value.encode())  # Half of a surrogate pair raises.
    if isinstance(value, (dict, list)):
        if depth <= 0 and value:
            raise ValueError(f"it is nested more than {_MAX_DEPTH} deep")
        items = [*value, *value.values()] if isinstance(value, dict) else value
        return sum([_checked_size(item, depth - 1) for item in items])
    if isinstance(value, (int, float)) and not math.isfinite(value):
        raise ValueError(f"{value} is not a finite number")
    return 1
