"""SearXNG and Brave."""

import html
import json
import re
import time
from typing import Any, NamedTuple

from citewell_indexer.errors import UnavailableError
from citewell_indexer.settings import Settings

MAX_WORDS, MAX_CHARACTERS = 50, 400  # Brave's limits.
_RESULTS = 5
_SECONDS = 10
_MAX_BYTES = 5_000_000
_MAX_TITLE, _MAX_TEXT = 200, 2000
_REMEDIES = {
    403: "Allow the json format in its settings.",
    422: "Check CITEWELL_BRAVE_API_KEY.",
    429: "Raise its rate limit.",
}


class WebResult(NamedTuple):
    title: str
    url: str
    text: str


def is_configured(settings: Settings) -> bool:
    return bool(settings.searxng_url or settings.brave_api_key.get_secret_value())


def search_web(settings: Settings, query: str) -> list[WebResult]:
    """Raises UnavailableError."""
    import httpx2

    query = " ".join(query.split()[:MAX_WORDS])[:MAX_CHARACTERS]
    try:
        entries = _searxng(settings.searxng_url, query) if settings.searxng_url else _brave(settings, query)
        results: dict[str, WebResult] = {}
        for title, url, text in entries:
            if re.fullmatch(r"https?://[!-~\u00a1-\ud7ff]{1,2000}", url or "") and len(results) < _RESULTS:
                title = _plain(title)[:_MAX_TITLE] or url
                results.setdefault(url, WebResult(title, url, _plain(text)[:_MAX_TEXT] or title))
    except httpx2.HTTPStatusError as error:
        status = error.response.status_code
        raise UnavailableError(
            f"The search back end answered {status}. {_REMEDIES.get(status, 'Check its URL.')}"
        ) from error
    except (httpx2.HTTPError, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise UnavailableError(
            f"The search back end failed ({type(error).__name__}). Check its URL."
        ) from error
    return list(results.values())


def _searxng(url: str, query: str) -> list[tuple[Any, Any, Any]]:
    # In front of a word, these would choose an engine, a language or a timeout, or redirect.
    query = re.sub(r"(?<!\S)[!:<]+", "", query)
    reply = _get(f"{url.rstrip('/').removesuffix('/search')}/search", {"q": query, "format": "json"}, {})
    if not reply["results"] and reply.get("unresponsive_engines"):
        raise UnavailableError("SearXNG's engines did not answer. Check its log.")
    return [(own.get("title"), own.get("url"), own.get("content")) for own in reply["results"]]


def _brave(settings: Settings, query: str) -> list[tuple[Any, Any, Any]]:
    reply = _get(
        f"{settings.brave_url.rstrip('/')}/res/v1/web/search",
        {"q": query, "count": str(_RESULTS), "text_decorations": "false"},
        {"x-subscription-token": settings.brave_api_key.get_secret_value()},
    )
    return [
        (
            own.get("title"),
            own.get("url"),
            " ".join([own.get("description") or "", *(own.get("extra_snippets") or ())]),
        )
        for own in (reply.get("web") or {}).get("results", ())
    ]


def _get(url: str, parameters: dict[str, str], headers: dict[str, str]) -> Any:
    import httpx2

    body, deadline = bytearray(), time.monotonic() + _SECONDS
    headers = headers | {"accept": "application/json"}
    with httpx2.stream(
        "GET", url, params=parameters, headers=headers, timeout=_SECONDS, follow_redirects=False
    ) as response:
        for piece in response.raise_for_status().iter_bytes():
            body += piece
            if len(body) > _MAX_BYTES or time.monotonic() > deadline:
                raise UnavailableError("The search back end's reply was too long or too slow. Check its URL.")
    return json.loads(body)


def _plain(text: str | None) -> str:
    text = html.unescape(re.sub(r"</?(?:strong|b|em)>", "", text or ""))
    return " ".join(text.encode(errors="replace").decode().split())
