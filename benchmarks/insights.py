"""Measures what recording a search costs, and how long the insights take.

    python benchmarks/insights.py [POSTGRESQL_URL]

The database gets 200,000 documents, of which 90% have been found, and a million searches in 30 days with
100,000 clicks. Queries follow Zipf's law, and one in seven goes unanswered. Each time is the best of three.
"""

import random
import sys
import tempfile
import time
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from sqlalchemy import insert, select

from citewell.access.callers import OPERATOR
from citewell.answers.spec import ContentSpec
from citewell.app.admin.data_stores import get_data_store
from citewell.app.documents.imports import import_documents
from citewell.app.documents.indexing import ensure_store
from citewell.app.events.insights import PARTS, get_insights, missed_queries
from citewell.app.events.recording import record_search
from citewell.app.installation import Installation
from citewell.app.query.search import SearchParams, search_and_summarize
from citewell_indexer.domain.controls import Target
from citewell_indexer.domain.documents import Content, Submission
from citewell_indexer.settings import Settings
from citewell_indexer.store import events, searches, tables
from citewell_indexer.store.searches import DAY, Outcome, Search

DOCUMENTS, SEARCHES, BATCH = 200_000, 1_000_000, 500
TARGET, RANDOM = Target("s"), random.Random(0)


def query():
    return f"how do i get {int(SEARCHES ** RANDOM.random())} done?"


def fill(installation):
    store, now = get_data_store(installation, "s"), datetime.now(UTC)
    end = searches.microseconds(now)
    with installation.database.write() as connection:
        model = dict(connection.execute(select(tables.documents).limit(1)).mappings().one())
        del model["key"]
        for start in range(0, DOCUMENTS, 10_000):
            ids = [f"{RANDOM.getrandbits(128):032x}" for _ in range(start, start + 10_000)]
            connection.execute(insert(tables.documents), [model | {"id": own} for own in ids])
            searches.mark_found(connection, store.key, ids[1000:], end // DAY)
    for day in range(end // DAY - 29, end // DAY + 1):
        outcomes = RANDOM.choices([Outcome.ANSWERED, Outcome.NO_RESULTS], [6, 1], k=SEARCHES // 30)
        rows = [
            Search(day, RANDOM.getrandbits(63), day * DAY, str(TARGET), "u", "v", query(), own)
            for own in outcomes
        ]
        clicks = [
            events.Event(f"{row.id:032x}", row.target, events.CLICK, now, "u", "v", row.query)
            for row in rows[::10]
        ]
        with installation.database.write() as connection:
            searches.add(connection, rows)
            events.put(connection, [(click, []) for click in clicks])
    if installation.settings.database_url:  # As autovacuum would have by now.
        with installation.database.read() as connection:
            connection.exec_driver_sql("COMMIT")
            connection.exec_driver_sql("VACUUM ANALYZE")


def best(task):
    """Seconds on the clock, and of this thread's CPU."""
    times = []
    for _ in range(3):
        began = time.perf_counter(), time.thread_time()
        task()
        times.append((time.perf_counter() - began[0], time.thread_time() - began[1]))
    return min(own[0] for own in times), min(own[1] for own in times)


def main():
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(data_dir=Path(folder), profile="keyword", database_url="".join(sys.argv[1:]))
        with Installation(settings) as installation:
            ensure_store(installation, "s", print)
            texts = [
                Submission(str(n), Content("text/plain", b"Annual leave is 25 days.")) for n in range(10)
            ]
            import_documents(installation, "s", texts, "", print)
            request = SearchParams(TARGET, "annual leave", ContentSpec(snippet=True), OPERATOR)
            found = search_and_summarize(installation, request, print)
            _, searching = best(
                lambda: [search_and_summarize(installation, request, print) for _ in range(50)]
            )
            print(f"A search of ten documents: {searching / 50 * 1e6:,.0f} µs of CPU")
            fill(installation)
            queueing, writing = [], []
            for _ in range(3):
                requests = [SearchParams(TARGET, query(), request.content, OPERATOR) for _ in range(BATCH)]
                began = time.thread_time()
                for own in requests:
                    record_search(installation, own, found, "visitor")
                queued = time.thread_time()
                installation.audit.flush()
                queueing.append(queued - began)
                writing.append(time.thread_time() - queued)
            print(f"Recording one: {min(queueing) / BATCH * 1e6:.1f} µs of CPU in the request")
            print(f"Writing one, among {BATCH}: {min(writing) / BATCH * 1e6:.1f} µs of CPU in this process")
            tasks = {part: partial(get_insights, installation, TARGET, parts=[part]) for part in PARTS}
            tasks["all"] = partial(get_insights, installation, TARGET)
            tasks["ListMissedQueries"] = partial(missed_queries, installation, 20)
            for name, task in tasks.items():
                print("{}: {:.3f} s, {:.3f} s of CPU in this process".format(name, *best(task)), flush=True)


if __name__ == "__main__":
    main()
