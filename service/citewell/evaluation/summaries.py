"""Measures the summaries that people get: on questions about a handbook, and in conversations."""

import math
import statistics
import time
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import unquote

from citewell.answers.spec import ContentSpec, SummarySpec
from citewell.answers.summary.citations import marked_text, plain_text
from citewell.answers.summary.extractive import NO_ANSWER
from citewell.answers.summary.selection import Summary
from citewell.app.documents.sources import list_sources
from citewell.app.query.search import SearchResults
from citewell.evaluation.datasets import ConversationSet
from citewell.evaluation.handbooks import PAGES, Case, Handbook
from citewell.evaluation.measures import Figure, Miss, Run, means
from citewell_indexer.domain.documents import Document
from citewell_indexer.uris import is_under

_DEFAULT_REPLY = ContentSpec(summary=SummarySpec(include_citations=True))
_STRAIGHT = str.maketrans("\u2018\u2019\u02bc\u201c\u201d", "'''\"\"")


@dataclass(frozen=True)
class Reply:
    case: Case
    text: str  # With no markers. Empty if there was no summary.
    shown: str
    cited: Sequence[str]  # The names of the first page that it cites.
    seconds: float

    @property
    def is_withheld(self) -> bool:
        """`ignore_low_relevant_content` withholds the replies that begin so, so one request measures both."""
        return not self.text or self.text.startswith(NO_ANSWER)

    @property
    def missing(self) -> list[tuple[str, ...]]:
        return [phrases for phrases in self.case.must if not any(map(self._holds, phrases))]

    @property
    def misleading(self) -> list[str]:
        return list(filter(self._holds, self.case.must_not))

    @property
    def cites_right_page(self) -> bool:
        return not set(map(_composed, self.cited)).isdisjoint(map(_composed, self.case.paths))

    def faults(self) -> Iterator[str]:
        if self.case.paths and self.is_withheld:
            yield "Withheld, though a page answers"
        if not (self.case.paths or self.is_withheld):
            yield "Answered, though no page does"
        for phrases in self.missing:
            yield "Lacks " + " or ".join(f'"{phrase}"' for phrase in phrases)
        for phrase in self.misleading:
            yield f'Holds "{phrase}"'
        if self.case.paths and self.cited and not self.cites_right_page:
            yield f"Cites {self.cited[0]}, not {self.case.paths[0]}"

    def _holds(self, phrase: str) -> bool:
        return _comparable(phrase) in _comparable(self.text)


def measure_handbook(run: Run, data: Handbook) -> list[Figure]:
    if data.pages:
        run.load_folder(data.pages)
    roots = [source.uri for store_id, source in list_sources(run.installation) if store_id == run.store_id]
    answerable = [_reply(run, case, roots) for case in run.each([c for c in data.cases if c.paths])]
    unanswerable = [_reply(run, case, roots) for case in run.each([c for c in data.cases if not c.paths])]
    replies = answerable + unanswerable
    shares = {
        "Complete summaries": [not reply.missing for reply in answerable if reply.case.must],
        "Lists and procedures complete": [
            not reply.missing for reply in answerable if reply.case.kind in ("list", "procedure")
        ],
        "First citation is the right page": [reply.cites_right_page for reply in answerable],
        "Holds a must_not phrase": [bool(reply.misleading) for reply in replies if reply.case.must_not],
        "Withheld or admitted: answerable": [reply.is_withheld for reply in answerable],
        "Withheld or admitted: unanswerable": [reply.is_withheld for reply in unanswerable],
    }
    by_kind = {
        f"Complete: {kind}": [not reply.missing for reply in answerable if reply.case.kind == kind]
        for kind in sorted({reply.case.kind for reply in answerable} - {""})
    }
    misses = [
        Miss(reply.case.question, reply.case.history, faults, reply.shown)
        for reply in sorted(replies, key=lambda reply: data.cases.index(reply.case))
        if (faults := list(reply.faults()))
    ]
    return [
        *means(shares),
        *_spread("Characters", [len(reply.text) for reply in answerable if reply.text]),
        *_spread("Milliseconds", [1000 * reply.seconds for reply in replies]),
        *means(by_kind),
        Figure("Misses", len(misses), len(replies), misses),
    ]


def measure_conversations(run: Run, data: ConversationSet) -> list[Figure]:
    run.load(list(data.passages.values()))
    ids = list(data.passages)
    shares: defaultdict[str, list[bool]] = defaultdict(list)
    for turn in run.each(data.turns):
        for way, earlier in (("in conversation", turn.history), ("last turn alone", ())):
            found = run.ask(turn.question, _DEFAULT_REPLY, 10, earlier)
            top = found.results[0].hit.document if found.results else None
            for place, document in (("first", top), ("cited first", _first_cited(found))):
                is_right = document is not None and ids[int(document.id)] in turn.passages
                shares[f"Right passage {place}: {way}"].append(is_right)
    return means(shares)


def _reply(run: Run, case: Case, roots: Sequence[str]) -> Reply:
    began = time.perf_counter()
    found = run.ask(case.question, _DEFAULT_REPLY, 10, case.history)
    seconds = time.perf_counter() - began
    if not isinstance(summary := found.summary, Summary):
        return Reply(case, "", summary.text if summary else "", (), seconds)
    cited = _names(document, roots) if (document := _first_cited(found)) else []
    return Reply(case, plain_text(summary.claims), marked_text(summary.claims), cited, seconds)


def _first_cited(found: SearchResults) -> Document | None:
    if not isinstance(summary := found.summary, Summary):
        return None
    cited = (index for claim in summary.claims for index in claim.references)
    return next((summary.references[index].document for index in cited), None)


def _names(document: Document, roots: Sequence[str]) -> list[str]:
    """What a question may call it. The folder that a store was filled from stands for `pages`."""
    names = []
    for root in (root.rstrip("/") for root in roots if is_under(document.uri, root)):
        with_folder = unquote(document.uri[root.rfind("/") + 1 :])
        inside = with_folder.partition("/")[2] or with_folder
        names += [with_folder, inside, f"{PAGES}/{inside}"]
    return list(filter(None, [*names, document.link, document.uri, document.id]))


def _spread(name: str, values: Sequence[float]) -> list[Figure]:
    if not values:
        return []
    p95 = sorted(values)[math.ceil(0.95 * len(values)) - 1]
    return [
        Figure(f"{name}: median", round(statistics.median(values)), len(values)),
        Figure(f"{name}: p95", round(p95), len(values)),
    ]


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _comparable(text: str) -> str:
    return " ".join(_composed(text).lower().translate(_STRAIGHT).split())
