"""`citewell worker` takes parsing and embedding from the database."""

import json
import threading
from dataclasses import replace

import pytest

from citewell.app.admin.status import store_status
from citewell_indexer.connectors.files.records import upsert_of
from citewell_indexer.domain.documents import Content, Submission
from citewell_indexer.errors import CitewellError
from citewell_indexer.ingest.locations import Locator
from citewell_indexer.ingest.pool import remote_tasks as messages
from citewell_indexer.ingest.pool.dispatcher import ParseDispatcher
from citewell_indexer.ingest.pool.remote_worker import RemoteWorker
from citewell_indexer.ingest.pool.worker import Task, job_for, run_task
from citewell_indexer.parsers.parsed import Options
from citewell_indexer.store import parse_tasks
from citewell_indexer.store.tables import errands as table
from tests.helpers.embeddings_server import embeddings_server
from tests.helpers.harness import EXAMPLES, eventually, index, run, start
from tests.helpers.notes import note, store_of
from tests.helpers.word_embedder import WordEmbedder


class Busy:
    """One process here, which the first list of tasks keeps busy until it is told to go on."""

    size = 1

    def __init__(self):
        self.begun, self.go_on, self.ids = threading.Event(), threading.Event(), []

    def run(self, job, tasks, stop):
        self.begun.set()
        assert self.go_on.wait(120)
        self.ids += [task.submission.id for task in tasks]
        return [run_task(job, task) for task in tasks]


@pytest.fixture
def job(sql_installation):
    return job_for(store_of(sql_installation), sql_installation.settings)


@pytest.fixture
def busy():
    return Busy()


@pytest.fixture
def dispatcher(sql_installation, busy):
    dispatcher = ParseDispatcher(sql_installation.database, busy)
    yield dispatcher
    busy.go_on.set()
    dispatcher.close()


def occupy(dispatcher, busy, job):
    dispatcher.submit(job, [Task(note("first", "x"))], 1)
    assert busy.begun.wait(120)


def offered(installation):
    with installation.database.read() as connection:
        return connection.execute(table.select()).all()


def test_a_worker_gives_what_parsing_here_would(sql_installation, dispatcher, busy, job):
    locator = Locator.of(sql_installation.settings, confined=False)
    files = [Submission(path.stem, Content("", uri=path.as_uri())) for path in sorted(EXAMPLES.iterdir())]
    record = Submission("r", fields={"a": [0.1, 2**60, None, "\0é"]}, readers=(("user:u",), ()))
    items = [upsert_of("", own, locator) for own in (*files, record, note("n", "Inline."))]
    tasks = [Task(item.submission, item.location) for item in items]
    with RemoteWorker(sql_installation.database, sql_installation.workers, sql_installation.settings):
        occupy(dispatcher, busy, job)
        assert dispatcher.submit(job, tasks, 1).result(120) == [run_task(job, task) for task in tasks]
    assert not offered(sql_installation)


def test_what_fails_there_or_cannot_travel_is_done_here(sql_installation, dispatcher, busy, job, tmp_path):
    bad = Task(Submission("bad", Content("application/pdf", b"no")))
    missing = Task(Submission("missing", Content("text/plain", uri="x")), str(tmp_path / "missing"))
    odd = Task(replace(note("odd", "x"), source="\udcff"))
    with RemoteWorker(
        sql_installation.database, sql_installation.workers, sql_installation.settings
    ) as helper:
        occupy(dispatcher, busy, job)
        mixed = dispatcher.submit(job, [Task(note("good", "x")), bad], 1)
        eventually(lambda: helper.parsed == 2)
        others = [
            dispatcher.submit(job, [missing], 1),
            dispatcher.submit(job, [odd], 1),
            dispatcher.submit(job, [Task(note("large", "x"))], messages.MOST_BYTES + 1),
            dispatcher.submit(replace(job, options=Options(("hunter2",))), [Task(note("locked", "x"))], 1),
        ]
        busy.go_on.set()
        failed = [isinstance(own, CitewellError) for done in (mixed, *others) for own in done.result(120)]
    assert failed == [False, True, True, False, False, False]
    assert sorted(busy.ids) == ["bad", "first", "large", "locked", "missing", "odd"]


@pytest.mark.parametrize("claimed", [False, True])
def test_a_batch_is_taken_back_from_a_worker_that_dies(sql_installation, dispatcher, busy, job, claimed):
    with sql_installation.database.write(parse_tasks.SCOPE) as connection:
        parse_tasks.announce(connection, "w", messages.abilities(job.tools), 1)
    occupy(dispatcher, busy, job)
    pending = dispatcher.submit(job, [Task(note("second", "x"))], 1)
    (batch,) = eventually(lambda: offered(sql_installation))
    if claimed:
        with sql_installation.database.write(parse_tasks.SCOPE) as connection:
            parse_tasks.claim(connection, batch.key, "w")
            parse_tasks.leave(connection, "w")
    busy.go_on.set()
    assert pending.result(120)[0].submission.id == "second"
    assert not offered(sql_installation)


@pytest.mark.slow
def test_the_command_parses_for_an_indexer_and_embeds_after_it(reopen, tmp_path, database_url):
    (folder := tmp_path / "notes").mkdir()
    for number in range(300):
        (folder / f"{number}.txt").write_text(f"Note number {number}.")
    with embeddings_server(WordEmbedder()) as embedder, reopen(own_workers=True, parse_workers=1) as here:
        shared = {"data_dir": here.settings.data_dir, "database_url": database_url, **embedder.settings}
        variables = {f"CITEWELL_{name.upper()}": value for name, value in shared.items()}
        with start("worker", cwd=tmp_path, CITEWELL_PARSE_WORKERS=1, **variables) as worker:
            try:
                assert worker.stdout.readline().startswith("Working with 1 ")
                assert json.loads(run("status", "--json", cwd=tmp_path, **variables).stdout)[
                    "worker_processes"
                ]
                assert index(here, "s", folder).succeeded == 300
                eventually(lambda: (state := store_status(here, "s", 0)).store.space and not state.backlog)
            finally:
                worker.terminate()
            out, err = worker.communicate()
    assert (worker.returncode, err) == (0, "")
    assert 0 < int(out.split()[3]) < 300
