"""Records a search. This is on the path of every one, so it only appends to a queue."""

import re
import time
from collections.abc import Sequence
from hashlib import blake2b
from secrets import randbits

from citewell.answers.summary.selection import Skipped, SkipReason
from citewell.answers.summary.sources import Source
from citewell.app.installation import Installation
from citewell.app.query.search import SearchParams, SearchResults
from citewell_indexer.store.searches import DAY, Outcome, Search

_TOKEN = re.compile(r"cw([0-9a-f]{5})([0-7][0-9a-f]{15})")
# The other reasons are refusals, which say nothing about the documents.
_VERDICTS = {
    SkipReason.NO_RELEVANT_CONTENT,
    SkipReason.OUT_OF_DOMAIN_QUERY_IGNORED,
    SkipReason.LOW_GROUNDED_ANSWER,
}


def record_search(
    installation: Installation, request: SearchParams, found: SearchResults, visitor: str = ""
) -> str:
    """Returns its attribution token."""
    sources = [result.source for result in found.results]
    skipped = found.summary if isinstance(found.summary, Skipped) else None
    if found.pinned:
        outcome, sources = Outcome.ANSWERED, [*sources, *found.pinned.sources]
    elif not (found.total or found.links.redirect_uri or _is_refusal(skipped)):
        outcome = _without_results(request)
    else:
        outcome = _verdict(found.sources, skipped) if found.content.summary else Outcome.RESULTS
    searched = found.question.spelt_out if request.earlier else request.query
    return _record(installation, request, searched, sources, outcome, visitor)


def record_answer(
    installation: Installation,
    request: SearchParams,
    searched: str,
    sources: Sequence[Source],
    skipped: Skipped | None,
    visitor: str,
    *,
    is_pinned: bool,
) -> str:
    """`searched` is the question, spelt out if it is a follow-up. Returns the attribution token."""
    if is_pinned:
        outcome = Outcome.ANSWERED
    else:
        outcome = _verdict(sources, skipped) if sources or _is_refusal(skipped) else _without_results(request)
    stored = [source for source in sources if not source.is_external]
    return _record(
        installation, request, searched if request.earlier else request.query, stored, outcome, visitor
    )


def search_id(target: str, user_id: str, visitor: str, questions: Sequence[str]) -> int:
    """The same on any server, so that a visitor's calls about one question make one row."""
    digest = blake2b(repr((target, user_id, visitor, *questions)).encode(), digest_size=8).digest()
    return int.from_bytes(digest) >> 1


def read_token(token: str) -> tuple[int, int] | None:
    """The day and the id of its search. None if it is not one of ours."""
    parts = _TOKEN.fullmatch(token)
    return (int(parts[1], 16), int(parts[2], 16)) if parts else None


def _record(
    installation: Installation,
    request: SearchParams,
    query: str,
    sources: Sequence[Source],
    outcome: Outcome,
    visitor: str,
) -> str:
    now, target, user_id = (
        time.time_ns() // 1000,
        str(request.target) if request.target.id else "",
        request.caller.user_id,
    )
    questions = (*request.earlier[-1:], request.query)
    day, own_id = now // DAY, search_id(target, user_id, visitor, questions) if visitor else randbits(63)
    if query.strip():  # An empty one lists the store, and finds nothing.
        search = (
            None if request.offset else Search(day, own_id, now, target, user_id, visitor, query, outcome)
        )
        documents = [source.stored.document for source in sources]
        installation.audit.record_search(search, [(own.key, own.store.key, own.id) for own in documents])
    return f"cw{day:05x}{own_id:016x}"


def _verdict(sources: Sequence[Source], skipped: Skipped | None) -> Outcome:
    if _is_refusal(skipped):
        return Outcome.RESULTS
    if any(source.answers for source in sources):
        return Outcome.NO_ANSWER if skipped else Outcome.ANSWERED
    is_near = not skipped and any(source.candidates for source in sources)
    return Outcome.NEAR_ANSWER if is_near else Outcome.NO_ANSWER


def _is_refusal(skipped: Skipped | None) -> bool:
    return skipped is not None and _VERDICTS.isdisjoint(skipped.reasons)


def _without_results(request: SearchParams) -> Outcome:
    selection = request.selection
    is_filtered = selection.filter or any(spec.filter for spec in selection.stores.values())
    return Outcome.FILTERED_OUT if is_filtered else Outcome.NO_RESULTS
