"""Serves the page. Its files hold no data, so they need no key."""

import hashlib
from functools import cache
from importlib.resources import files
from pathlib import PurePosixPath

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

# With Trusted Types and no policy, the browser refuses to turn any string into markup or code.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)
_HEADERS = {
    "content-security-policy": _POLICY,
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",  # The URL holds the query.
    "cross-origin-opener-policy": "same-origin",
    "cache-control": "no-cache",
}
# Not the system's table, which on Windows may call a script plain text.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


@cache
def _contents() -> dict[str, tuple[bytes, str]]:
    """Each file with its entity tag."""
    folder = files(__package__) / "static"
    found = {
        own.name: own.read_bytes() for own in folder.iterdir() if PurePosixPath(own.name).suffix in _TYPES
    }
    return {name: (data, f'"{hashlib.sha256(data).hexdigest()[:20]}"') for name, data in found.items()}


async def _serve(request: Request) -> Response:
    if (name := request.path_params.get("name", "index.html")) not in _contents():
        raise HTTPException(404)
    data, tag = _contents()[name]
    if request.headers.get("if-none-match") == tag:
        return Response(None, 304, _HEADERS | {"etag": tag})
    return Response(data, 200, _HEADERS | {"etag": tag}, _TYPES[PurePosixPath(name).suffix])


PAGE_ROUTES = (Route("/", _serve), Route("/static/{name}", _serve))
