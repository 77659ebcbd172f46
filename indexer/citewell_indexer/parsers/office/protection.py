"""Opening Office files that have a password."""

from contextlib import suppress
from io import BytesIO

from citewell_indexer.errors import LockedError, UnreadableError
from citewell_indexer.parsers.parsed import Options

# The container of DOC, XLS and PPT, and of newer files once they are encrypted.
OLE_SIGNATURE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

_READ_ONLY = "VelvetSweatshop"  # Excel's published password for a workbook that opens without asking for one.
_RIGHTS_MANAGED = "DRMEncryptedDataSpace".encode("utf-16-le")


def unlocked(data: bytes, options: Options) -> bytes:
    """The file as it would be with no password."""
    if not data.startswith(OLE_SIGNATURE):
        return data
    import msoffcrypto  # Slow to load, and few files need it.

    if _RIGHTS_MANAGED in data:
        raise UnreadableError(
            "The file is encrypted by rights management or a sensitivity label. Index a copy without it."
        )
    # The library has no one error for what it cannot read. Damage is for the file's own parser to report.
    try:
        file = msoffcrypto.OfficeFile(BytesIO(data))
        if not file.is_encrypted():
            return data
    except Exception:
        return data
    for password in (*options.passwords, _READ_ONLY):
        with suppress(Exception):
            plain = BytesIO()
            file.load_key(password=password, **({"verify_password": True} if file.format == "ooxml" else {}))
            file.decrypt(plain)
            return plain.getvalue()
    tried = ", and none of the passwords given opens it" if options.passwords else ""
    raise LockedError(f"The file is password-protected{tried}. Pass its password with --password.")
