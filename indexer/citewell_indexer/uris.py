"""The one URI of a file, and the path behind it."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote, unquote

MEMBER = "!/"  # Between an archive's URI and the path of a file in it.
_SCHEME = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]+://")
_BUCKETS = ("s3://", "s3a://", "gs://", "gcs://", "az://", "abfs://")
# A user may be a mail address, and a password may have @ or / in it. Digits before a slash are a port.
_PASSWORD = re.compile(r"\A([^:]*://[^/:\[]*):(?:[^/]*|(?!\d*/)[^@]*)@")


def is_remote(location: str) -> bool:
    """A location is a local path, or the URL of a file on another system."""
    return bool(_SCHEME.match(location)) and not location.startswith("file://")


def is_in_bucket(uri: str) -> bool:
    """There a folder is only a prefix of keys, and nothing can be mounted on it."""
    return uri.startswith(_BUCKETS)


def server_of(url: str) -> str:
    """The URL up to its path."""
    return "/".join(url.split("/", 3)[:3])


def without_user(uri: str) -> str:
    """Whoever signs in, it is the same place."""
    return re.sub(r"\A([^:/]*://)[^/]*@", r"\1", uri)


def local_path(name: str) -> Path:
    if not name.startswith("file://"):
        return Path(name)
    from urllib.request import url2pathname  # It brings a whole HTTP client with it.

    # Whatever follows the host is the path: a file may have ? or # in its name.
    host, _, path = name.removeprefix("file://").partition("/")
    return Path(
        url2pathname(f"/{path}") if host in ("", "localhost") else f"//{host}{url2pathname(f'/{path}')}"
    )


def uri_of(name: str) -> str:
    """The one URI of a path or URL, however it was written. It holds no password."""
    if is_remote(name):
        return _PASSWORD.sub(r"\1@", name).rstrip("/")
    path = local_path(name)
    # A link to a file keeps its own name, as it does when it is met inside a folder.
    return (path.resolve() if os.path.isdir(path) else path.parent.resolve() / path.name).as_uri()  # noqa: PTH112


def is_under(uri: str, root: str) -> bool:
    return uri == root or uri.startswith(root.rstrip("/") + "/")


def outwards(uri: str) -> Iterator[str]:
    """The URI, and then each folder or archive around it."""
    while uri:
        yield uri
        if uri.endswith("!"):  # The archive that the path led into.
            yield uri[:-1]
        uri = uri.rpartition("/")[0]


def readable(uri: str) -> str:
    """A local file by its whole path. Only for showing, since bytes that are no text are lost."""
    return unquote(uri.removeprefix("file://")) if uri.startswith("file://") else uri


def short_name(uri: str) -> str:
    """A local file by its path from here."""
    if not uri.startswith("file://"):
        return uri
    path = local_path(uri)
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def uris_of(typed: str) -> list[str]:
    """Those that a URL or a path, as someone types it, may be stored under."""
    if "://" in typed:
        return [typed, quote(typed, safe=":/")]
    return [Path(typed).absolute().as_uri(), Path(typed).resolve().as_uri()]
