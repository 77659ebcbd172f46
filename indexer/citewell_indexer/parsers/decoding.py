"""From bytes to text, for every format that is a text file."""

import re

from citewell_indexer.errors import UnreadableError

# ASCII that chardet takes for binary: a first word such as BMW (a bitmap starts with BM), and the colour
# codes in a log. The letters go in pairs, which keeps UTF-16 aligned.
_MISLEADING = re.compile(rb"\A(?:[A-Za-z]{2})+|\x1b\[[0-9;]*m")


def decode(data: bytes) -> str:
    """The text, with LF for every line end, and no byte-order mark or NUL."""
    import chardet  # Here, since a run over unchanged files decodes nothing.

    # Leaves out UTF-7 and HZ, which ASCII can resemble, and DOS and mainframe code pages, which junk can.
    eras = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO
    encoding = chardet.detect(
        _MISLEADING.sub(b"", data),
        encoding_era=eras,
        max_bytes=len(data) + 1,
        prefer_superset=True,
        compat_names=False,
    )["encoding"]
    if encoding is None:
        raise UnreadableError(
            "The content cannot be decoded as text: it looks like binary data. "
            "Save it as UTF-8, or give it the extension or mime_type of its real format."
        )
    text = data.decode(encoding, errors="replace").removeprefix("\ufeff")
    return text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")
