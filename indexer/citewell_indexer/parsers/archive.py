"""ZIP archives: their files one by one, or all of them as one text."""

import io
import lzma
import re
import stat
import struct
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from zipfile import BadZipFile, ZipFile, ZipInfo

import chardet
import pyzipper

from citewell_indexer import parsers
from citewell_indexer.errors import LockedError, UnreadableError
from citewell_indexer.parsers import ZIP, mime_type_of
from citewell_indexer.parsers.attachments import Attachment, attached, fold, inside
from citewell_indexer.parsers.members import Member, unpacked
from citewell_indexer.parsers.parsed import DEFAULTS, Options, Parsed
from citewell_indexer.parsers.secrets import reason_by_name

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800  # Flag bits.
_AES = 99  # In place of the compression method.
_CODE_PAGES = ("utf-8", "cp850", "cp932", "cp949", "gb18030", "big5hkscs")
_HIDDEN = re.compile(r"(?:^|/)(?:\.|~\$|__MACOSX/|(?:Thumbs\.db|desktop\.ini)$)", re.IGNORECASE)
_DAMAGE = (
    *(BadZipFile, pyzipper.BadZipFile, zlib.error, lzma.LZMAError, struct.error),
    *(EOFError, OSError, OverflowError, ValueError),
)


def parse(data: bytes, options: Options = DEFAULTS) -> Parsed:
    rest = replace(inside(options), max_unpacked_bytes=_room_left(data, options, options.max_unpacked_bytes))
    files = map(_attached, unpacked(_Archive(data, options).members, options))
    return fold(Parsed("", ()), files, rest)


def _attached(member: Member) -> Attachment:
    if isinstance(content := member.content, bytes) and (mime_type := member.mime_type):
        return Attachment(member.name, lambda options: parsers.parse(content, mime_type, options))
    return attached(member.name, content)


def documents(
    data: bytes, options: Options = DEFAULTS, wanted: Callable[[str], bool] = lambda _: True
) -> Iterator[Member]:
    """Like `members`, with each file's type, and with a mailbox or an export cut into its documents."""
    _room_left(data, options, options.max_unpacked_bytes)
    return unpacked(_Archive(data, options).members, options, wanted)


def members(
    data: bytes, options: Options = DEFAULTS, wanted: Callable[[str], bool] = lambda _: True
) -> Iterator[tuple[str, bytes | UnreadableError]]:
    """Each visible file's name, with its bytes or the reason why they cannot be had, if it is wanted.

    An archive within the archive is unpacked too, and gives names such as "2024.zip/report.pdf".
    If the whole is unreadable or over a limit, this call raises UnreadableError before any file is given.
    """
    _room_left(data, options, options.max_unpacked_bytes)
    return _Archive(data, options).members(wanted)


def _room_left(data: bytes, options: Options, room: int) -> int:
    """Takes the unpacked size from `room`. Declared sizes will do, since no file is read past its own."""
    pending = [iter([_Archive(data, options)])]
    while pending:
        if (archive := next(pending[-1], None)) is None:
            pending.pop()
            continue
        inside(archive.options)
        room -= sum(info.file_size for info in archive.files.values())
        if room < 0:
            raise UnreadableError(
                f"The archive unpacks to more than the limit of {options.max_unpacked_bytes:,} bytes. "
                "Unpack it, and index the files."
            )
        pending.append(archive.inner_archives())
    return room


class _Archive:
    def __init__(self, data: bytes, options: Options) -> None:
        try:
            self._zip = ZipFile(io.BytesIO(data))
        except (*_DAMAGE, NotImplementedError) as error:
            raise UnreadableError(
                "The ZIP archive is damaged or incomplete. Pack or download it again."
                if data.startswith(b"PK")
                else "The content is not a ZIP file. Give it the extension of its real format."
            ) from error
        self._data = data
        self._aes_zip: pyzipper.AESZipFile | None = None
        self.options = options
        self.files = _visible(self._zip.infolist())

    def members(
        self, wanted: Callable[[str], bool] = lambda _: True, folder: str = ""
    ) -> Iterator[tuple[str, bytes | UnreadableError]]:
        for name in self.files:
            path = folder + name
            if mime_type_of(name) != ZIP and not wanted(path):
                continue
            content = self._open(name)
            if isinstance(content, _Archive):
                yield from content.members(wanted, f"{path}/")
            elif wanted(path):
                yield path, content

    def inner_archives(self) -> Iterator["_Archive"]:
        for name in self.files:
            if mime_type_of(name) == ZIP and isinstance(content := self._open(name), _Archive):
                yield content

    def _open(self, name: str) -> "bytes | _Archive | UnreadableError":
        try:
            data = self._read(self.files[name])
            return _Archive(data, self.options.nested()) if mime_type_of(name) == ZIP else data
        except UnreadableError as error:
            return error

    def _read(self, info: ZipInfo) -> bytes:
        is_locked = info.flag_bits & _ENCRYPTED
        for password in self.options.passwords if is_locked else ("",):
            try:
                return self._unpack(info, password.encode(errors="replace"))
            except NotImplementedError as error:
                raise UnreadableError(
                    "The file is packed by a method that is not supported. Pack it again with Deflate."
                ) from error
            except (*_DAMAGE, RuntimeError):
                continue  # One wrong password in 256 passes the first check, and then looks like damage.
        if is_locked:
            raise LockedError("The file is password-protected. Pass its password with --password.")
        raise UnreadableError("The file is damaged within its archive. Pack or download the archive again.")

    def _unpack(self, info: ZipInfo, password: bytes) -> bytes:
        if info.compress_type == _AES:
            self._aes_zip = self._aes_zip or pyzipper.AESZipFile(io.BytesIO(self._data))
            file = self._aes_zip.open(info.filename, pwd=password)
        else:
            file = self._zip.open(info, pwd=password)
        with file:
            # With no size, a file that lies about its own would be inflated before it was cut short.
            return bytes(file.read(info.file_size + 1))


def _visible(infos: list[ZipInfo]) -> dict[str, ZipInfo]:
    """The files by name. Of two with the same name the later one counts, as it does on unpacking."""
    # Windows writes names in the code page of its console, and macOS in UTF-8, and neither says so.
    unmarked = {
        info: info.orig_filename.encode("cp437")
        for info in infos
        if not (info.flag_bits & _UTF8_NAME or info.orig_filename.isascii())
    }
    encoding = _encoding_of(b"\n".join(unmarked.values())) if unmarked else ""
    files = {}
    for info in infos:
        written = unmarked[info].decode(encoding, "replace") if info in unmarked else info.filename
        parts = written.replace("\0", "").replace("\\", "/").split("/")
        name = "/".join(part for part in parts if part not in ("", ".", ".."))
        is_shown = not _HIDDEN.search(name) or reason_by_name(name)  # So that the report can name it.
        if name and parts[-1] and is_shown and not stat.S_ISLNK(info.external_attr >> 16):
            files[name] = info
    return files


def _encoding_of(names: bytes) -> str:
    # Names are short, and a lone é would pass for a Cyrillic letter.
    candidates = (*_CODE_PAGES, "cp866") if re.search(rb"[\x80-\xff]{3}", names) else _CODE_PAGES
    found = chardet.detect(names, include_encodings=candidates, no_match_encoding="cp850", compat_names=False)
    return found["encoding"] or "cp850"
