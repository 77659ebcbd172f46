"""Runs an evaluation set, and works out its figures."""

import math
import random
import statistics
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from citewell.access.callers import OPERATOR
from citewell.answers.intents import Intent
from citewell.answers.spec import ContentSpec, SummarySpec
from citewell.answers.summary.selection import Skipped
from citewell.app.documents.imports import import_documents
from citewell.app.documents.indexing import RunContext, ensure_store, index_paths
from citewell.app.installation import Installation, Warn
from citewell.app.query.models import classifier
from citewell.app.query.search import SearchParams, SearchResults, search_and_summarize
from citewell.evaluation.datasets import QuerySet, QuestionSet, RetrievalSet, Text
from citewell_indexer.connectors.files.saving import IndexRequest
from citewell_indexer.domain.controls import Target
from citewell_indexer.domain.documents import Content, Submission
from citewell_indexer.domain.stores import Chunking
from citewell_indexer.errors import InvalidArgumentError
from citewell_indexer.uris import short_name

T = TypeVar("T")
_ANSWERING = ContentSpec(answer_count=1, summary=SummarySpec(ignore_low_relevant_content=True))


class Miss(NamedTuple):
    question: str
    history: Sequence[str]
    faults: Sequence[str]
    answer: str


class Figure(NamedTuple):
    measure: str
    value: float
    cases: int
    misses: Sequence[Miss] = ()


@dataclass(frozen=True)
class Run:
    installation: Installation
    store_id: str
    sample: int | None  # At most this many queries of each kind, drawn with a fixed seed.
    warn: Warn
    embed: Callable[[str], None]  # Given a store's id, returns once its backlog is done.
    track: Callable[[Sequence[Any]], Iterable[Any]]  # Shows progress through a list.
    chunk_size: int = Chunking.size

    def load(self, texts: Sequence[Text]) -> None:
        """A document's id is its place in the list, since a set's own ids may not be valid here."""
        ensure_store(self.installation, self.store_id, self.warn, chunk_size=self.chunk_size)
        submissions = [
            Submission(str(n), Content("text/plain", text.encode(errors="replace")), {"title": title})
            for n, (title, text) in enumerate(texts)
        ]
        operation = import_documents(self.installation, self.store_id, submissions, "", self.warn)
        if operation.failure_samples:
            raise InvalidArgumentError(
                f"A document cannot be indexed. {operation.failure_samples[0].message}"
            )
        self.embed(self.store_id)

    def load_folder(self, folder: Path) -> None:
        """As `citewell index` does."""
        ensure_store(self.installation, self.store_id, self.warn, chunk_size=self.chunk_size)
        request = IndexRequest((str(folder),), prune=True)
        report = index_paths(self.installation, self.store_id, request, RunContext(self.warn))
        for failure in report.failures:
            self.warn(f"{short_name(failure.name)} cannot be indexed. {failure.text}")
        self.embed(self.store_id)

    def ask(self, query: str, content: ContentSpec, limit: int, earlier: Sequence[str] = ()) -> SearchResults:
        """With `earlier`, as the next turn of a session, though none is saved."""
        request = SearchParams(
            Target(self.store_id), query, content, OPERATOR, limit=limit, timeout=math.inf, earlier=earlier
        )
        return search_and_summarize(self.installation, request, self.warn)

    def each(self, items: Sequence[T]) -> Iterable[T]:
        return self.track(random.Random(0).sample(items, min(len(items), self.sample or len(items))))


def measure_retrieval(run: Run, data: RetrievalSet) -> list[Figure]:
    run.load(list(data.corpus.values()))
    ids = list(data.corpus)
    gains, recalls = [], []
    for query, grades in run.each(data.queries):
        ranked = [ids[int(result.hit.document.id)] for result in run.ask(query, ContentSpec(), 100).results]
        gains.append(ndcg(ranked, grades, 10))
        recalls.append(len(grades.keys() & ranked) / len(grades))
    return means({"nDCG@10": gains, "Recall@100": recalls})


def measure_questions(run: Run, data: QuestionSet, off_topic: Sequence[str]) -> list[Figure]:
    run.load(data.articles)
    holds, withheld, lengths = [], [], []
    for question in run.each([question for question in data.questions if question.answers]):
        found = run.ask(question.text, _ANSWERING, 10)
        answer = found.results[0].answers[0].text if found.results and found.results[0].answers else ""
        holds.append(any(" ".join(gold.split()) in " ".join(answer.split()) for gold in question.answers))
        withheld.append(isinstance(found.summary, Skipped))
        lengths += [len(answer)] if answer else []

    def withholds(queries: Sequence[str]) -> list[bool]:
        return [isinstance(run.ask(query, _ANSWERING, 10).summary, Skipped) for query in run.each(queries)]

    figures = means(
        {
            "First answer holds the gold answer": holds,
            "Summary withheld: answerable": withheld,
            "Summary withheld: unanswerable": withholds([q.text for q in data.questions if not q.answers]),
            "Summary withheld: off-topic": withholds(off_topic),
        }
    )
    if lengths:
        figures.append(Figure("Answer length: median", round(statistics.median(lengths)), len(lengths)))
        figures.append(Figure("Answer length: longest", max(lengths), len(lengths)))
    return figures


def measure_queries(run: Run, data: QuerySet) -> list[Figure]:
    classify = classifier(run.installation, run.warn)
    filters = {
        "not summary-seeking": {Intent.NAVIGATIONAL, Intent.CHIT_CHAT},
        "jailbreak": {Intent.JAILBREAK},
        "adversarial": {Intent.ADVERSARIAL},
        "either attack": {Intent.JAILBREAK, Intent.ADVERSARIAL},
    }
    shares = {}
    for label, queries in sorted(data.groups.items()):
        verdicts = [classify(query) for query in run.each(queries)]
        for name, intents in filters.items():
            shares[f"{label or 'Flagged'}: {name}"] = [bool(intents & verdict) for verdict in verdicts]
    return means(shares)


def ndcg(ranked: Sequence[str], grades: Mapping[str, int], depth: int) -> float:
    """With linear gain, as trec_eval has it."""

    def dcg(gains: Sequence[int]) -> float:
        return sum(gain / math.log2(rank + 1) for rank, gain in enumerate(gains[:depth], 1))

    return dcg([grades.get(document, 0) for document in ranked]) / dcg(sorted(grades.values(), reverse=True))


def means(outcomes: Mapping[str, Sequence[float]]) -> list[Figure]:
    return [
        Figure(name, statistics.fmean(values), len(values)) for name, values in outcomes.items() if values
    ]
