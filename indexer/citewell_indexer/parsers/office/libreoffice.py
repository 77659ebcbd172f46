"""Converting old formats with LibreOffice, since no library reads them well."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from citewell_indexer.errors import MissingToolError, UnreadableError

_TIMEOUT = 120  # Seconds.
_PROGRAMS = (
    "soffice",
    "libreoffice",
    "/Applications/LibreOffice.app/Contents/MacOS/soffice",
    r"C:\Program Files\LibreOffice\program\soffice.exe",
    r"C:\Program Files (x86)\LibreOffice\program\soffice.exe",
)
# No macros, and nothing fetched from where a document's links point. "Never" is 2 in Writer and 1 in Calc.
_SETTINGS = (
    ("Common/Security/Scripting", "DisableMacrosExecution", "true"),
    ("Common/Security/Scripting", "MacroSecurityLevel", "3"),
    ("Common/Security/Scripting", "DisableActiveContent", "true"),
    ("Common/Security/Scripting", "BlockUntrustedRefererLinks", "true"),
    ("Writer/Content/Update", "Link", "2"),
    ("Calc/Content/Update", "Link", "1"),
)


def program() -> str | None:
    return next(filter(None, map(shutil.which, _PROGRAMS)), None)


def convert(data: bytes, import_filter: str, extension: str) -> bytes:
    """The file in the format of the extension. Left to choose a filter, LibreOffice reads junk as text."""
    soffice = program()
    if soffice is None:
        raise MissingToolError(
            "This file is read through LibreOffice, which is not installed. "
            f"Install it so that soffice is on the PATH, or save the file as {extension.upper()}."
        )
    with TemporaryDirectory(prefix="citewell-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        source, result = folder / "file", folder / f"file.{extension}"
        source.write_bytes(data)
        # Runs that shared a profile would hand their work to the first one, and return at once.
        profile = f"-env:UserInstallation={_new_profile(folder).as_uri()}"
        conversion = [f"--infilter={import_filter}", "--convert-to", extension, "--outdir", name, str(source)]
        remedy = f"Open the file and save it as {extension.upper()}."
        try:
            _run([soffice, profile, "--headless", "--norestore", *conversion], folder)
        except subprocess.TimeoutExpired:
            raise UnreadableError(f"LibreOffice took more than {_TIMEOUT} seconds. {remedy}") from None
        if not result.exists():
            raise UnreadableError(
                "LibreOffice could not convert the file: it is damaged, or LibreOffice was installed "
                f"without the program for it (Writer, Calc or Impress). {remedy}"
            )
        return result.read_bytes()


def _new_profile(folder: Path) -> Path:
    items = "".join(
        f'<item oor:path="/org.openoffice.Office.{path}">'
        f'<prop oor:name="{name}" oor:op="fuse"><value>{value}</value></prop></item>'
        for path, name, value in _SETTINGS
    )
    user = folder / "profile" / "user"
    user.mkdir(parents=True)
    (user / "registrymodifications.xcu").write_text(
        f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>', encoding="utf-8"
    )
    return user.parent


def _run(command: list[str], folder: Path) -> None:
    process = subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"TMPDIR": str(folder)},
        start_new_session=True,
    )
    try:
        process.wait(_TIMEOUT)
    except BaseException:
        # soffice only launches the process that does the work, and both have to go.
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
        else:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        raise
