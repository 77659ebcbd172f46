"""Checks tantivy's files against the CRC that ends each, which tantivy itself does not do as it reads."""

import json
import struct
import zlib
from contextlib import suppress
from pathlib import Path

_PARTS = ("idx", "pos", "term", "store", "fast", "fieldnorm")
_TAIL = struct.Struct("<II")  # The length of the footer, and a magic number.
_LONGEST_FOOTER = 10_000
_BLOCK_BYTES = 1 << 20


class Checksums:
    """A file never changes once it is committed, so each is read once, unless it has been touched."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.sound: set[tuple[Path, int, int]] = set()

    def hold(self) -> bool:
        sound = set()
        for meta in self._folder.glob("*/meta.json"):
            for path in _committed(meta):
                with suppress(FileNotFoundError):
                    status = path.stat()
                    state = path, status.st_size, status.st_ctime_ns
                    if state in self.sound or _matches(path, status.st_size):
                        sound.add(state)
                        continue
                if path in _committed(meta):  # Or else it was merged away meanwhile.
                    return False
        self.sound = sound
        return True


def _committed(meta: Path) -> list[Path]:
    paths = []
    with suppress(OSError, ValueError, LookupError, TypeError):  # Then the index does not open either.
        for segment in json.loads(meta.read_bytes())["segments"]:
            deletions = [f"{segment['deletes']['opstamp']}.del"] if segment["deletes"] else []
            name = segment["segment_id"].replace("-", "")
            paths += [meta.with_name(f"{name}.{part}") for part in (*_PARTS, *deletions)]
    return paths


def _matches(path: Path, size: int) -> bool:
    with path.open("rb") as file:
        try:
            file.seek(size - _TAIL.size)
            length, _ = _TAIL.unpack(file.read())
            body = file.seek(size - _TAIL.size - length)
            expected = json.loads(file.read(min(length, _LONGEST_FOOTER)))["crc"]
            crc = file.seek(0)
            for start in range(0, body, _BLOCK_BYTES):
                crc = zlib.crc32(file.read(min(_BLOCK_BYTES, body - start)), crc)
        except (OSError, ValueError, LookupError, TypeError):
            return False
    return bool(crc == expected)
