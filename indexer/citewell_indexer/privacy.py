"""Keeps files from the machine's other users."""

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path

_OTHERS = stat.S_IRWXG | stat.S_IRWXO


def create_private_file(path: Path) -> None:
    """One that exists is not opened, since closing it would drop SQLite's locks on it."""
    with suppress(OSError):  # Whoever opens it next tells what is wrong.
        path.touch(0o600, exist_ok=False)


def make_private(path: Path) -> None:
    """As far as it can be. One of another owner is left alone: its group may be how a service gets in."""
    with suppress(OSError):
        status = path.stat()
        if sys.platform != "win32" and status.st_mode & _OTHERS and status.st_uid == os.geteuid():
            path.chmod(stat.S_IMODE(status.st_mode) & ~_OTHERS)


def make_tree_private(folder: Path) -> None:
    """The folder comes last, so that a private one has private contents."""
    for parent, _, names in os.walk(folder, topdown=False):
        for path in (Path(parent, name) for name in names):
            if not path.is_symlink():
                make_private(path)
        make_private(Path(parent))


def others_may(path: Path, rights: int = _OTHERS) -> bool:
    """Whether its mode has any of the rights. Windows has no modes."""
    try:
        return sys.platform != "win32" and bool(path.stat().st_mode & rights)
    except OSError:
        return False
