"""Each format that has ever been written opens whole."""

import json
import sqlite3
import tarfile
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, NullPool, create_engine, func, select

from citewell.access.callers import OPERATOR
from citewell.answers.spec import ContentSpec
from citewell.app.admin.backups import restore
from citewell.app.admin.data_stores import list_data_stores
from citewell.app.documents.crud import get_chunks
from citewell.app.events.insights import missed_queries
from citewell.app.query.search import SearchParams, search_and_summarize
from citewell_indexer.domain.controls import Target
from citewell_indexer.store.tables import turns
from citewell_migrations import HEAD
from tests.helpers import upgrade_sample
from tests.helpers.harness import install, markdown
from tests.helpers.servers.postgresql import new_database

FORMATS = sorted(path.name.partition(".")[0] for path in upgrade_sample.FIXTURES.iterdir())


def unpack(format, folder):
    with tarfile.open(upgrade_sample.FIXTURES / f"{format}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder / "data"


def check(folder, data_dir, database_url):
    known, seen = json.loads((folder / "seen.json").read_text())
    with upgrade_sample.served(data_dir, database_url=database_url) as vertex:
        assert upgrade_sample.kept(upgrade_sample.observe(vertex, known), seen) == seen
        assert max(map(len, vertex.embedded)) < 20  # Only the queries.
        admin = vertex.but(key=known["admin"])
        assert admin.ids(admin.create_store({"new": markdown("Still writable.")}), "writable") == ["new"]


def test_todays_format_has_a_fixture():
    assert FORMATS[-1] == HEAD, upgrade_sample.__doc__


@pytest.mark.slow
@pytest.mark.parametrize("format", FORMATS)
def test_a_data_directory_opens(format, tmp_path):
    check(tmp_path, unpack(format, tmp_path), "")


@pytest.mark.parametrize("format", FORMATS)
def test_it_can_be_restored_to_postgresql(format, tmp_path, postgresql):
    with install(tmp_path / "new", database_url=(url := new_database(postgresql))) as installation:
        restore(installation, unpack(format, tmp_path) / "citewell.db")
    check(tmp_path, tmp_path / "new", url)


@pytest.mark.filterwarnings("ignore:.*expression-based index")
@pytest.mark.parametrize("format", [own for own in FORMATS if own >= "0006"])
def test_a_postgresql_database_opens(format, tmp_path, postgresql):
    """It is made by that format's migrations, and given the fixture's rows."""
    url, config, tables = new_database(postgresql), Config(), MetaData()
    config.set_main_option("script_location", "citewell_migrations:.")
    old = create_engine(f"sqlite:///{unpack(format, tmp_path)}/citewell.db", poolclass=NullPool)
    new = create_engine(url.replace("://", "+psycopg://"), poolclass=NullPool)
    with old.connect() as source, new.begin() as target:
        config.attributes["connection"] = target
        command.upgrade(config, format)
        tables.reflect(source, only=lambda name, _: name != "alembic_version")
        for table in tables.sorted_tables:
            for row in source.execute(select(table)).mappings():
                target.execute(table.insert().values({k: v for k, v in row.items() if v is not None}))
            if "key" in table.c:
                sequence = func.pg_get_serial_sequence(table.name, "key")
                target.execute(select(func.setval(sequence, func.max(table.c.key))))
    check(tmp_path, tmp_path / "new", url)


def edited_0006(folder, statement):
    with closing(sqlite3.connect((data := unpack("0006", folder)) / "citewell.db")) as database:
        database.executescript(f"PRAGMA foreign_keys = ON; {statement}")
    return data


@pytest.mark.parametrize("restored", [False, True])
def test_what_0_1_quoted_of_a_field_that_is_not_retrievable_goes_on_opening(tmp_path, restored):
    data = edited_0006(
        tmp_path,
        "UPDATE data_stores SET schema = json_set(schema, '$.properties.title.retrievable', json('false')) "
        "WHERE key = (SELECT store FROM documents WHERE id = 'r1')",
    )
    with install(tmp_path / "new" if restored else data, database_url="") as installation:
        if restored:
            restore(installation, data / "citewell.db")
        store = next(own for own in list_data_stores(installation) if not own.config.content_required)
        document, chunks = get_chunks(installation, OPERATOR, store.id, "r1", range(9))
        assert chunks and "form" not in f"{document.title} {chunks}"
        search = SearchParams(Target(store.id), "form", ContentSpec(), OPERATOR)
        assert (search_and_summarize(installation, search, print).total, store.stale_records) == (1, False)


@pytest.mark.parametrize(
    "change", ["DELETE FROM documents", "UPDATE documents SET index_time = '2999-01-01'"]
)
def test_an_answer_that_0_1_kept_of_a_deleted_or_replaced_document_goes(tmp_path, change):
    data = edited_0006(tmp_path, f"{change} WHERE id = 'leave'")
    with install(data, database_url="") as installation, installation.database.read() as connection:
        assert connection.execute(select(turns.c.answer, turns.c.reply)).all() == [("", b"")]


def test_the_queries_that_0_1_listed_as_missed_stay_listed(tmp_path):
    config = "projects/p/locations/global/dataStores/drive/servingConfigs/x"
    logged = [
        (1, "Search", config, "Okapi  rules", 0),
        (20, "SearchWithEvidence", "dataStores/drive", "okapi rules", 0),
        (2, "Search", "dataStores/", "gnu", 0),
        (40, "Search", config, "too old", 0),
        (1, "Search", config, "found", 3),
        (1, "Search", config, "narrowed filter=year > 3", 0),
        (1, "Search", config, "", 0),
        (1, "Search", "dataStores/deleted", "elsewhere", 0),
        (1, "CompleteQuery", config, "oka", 0),
    ]
    rows = ", ".join(
        f"('{datetime.now(UTC) - timedelta(days):%F %T.%f}', 'token', 'u1', 'OK', {repr(rest)[1:-1]})"
        for days, *rest in logged
    )
    columns = "time, actor, user_id, outcome, action, resource, detail, results"
    data = edited_0006(tmp_path, f"DELETE FROM audit; INSERT INTO audit ({columns}) VALUES {rows}")
    with install(data, database_url="") as installation:
        missed = missed_queries(installation, 10)
    assert [own[:3] for own in missed] == [("okapi rules", "dataStores/drive", 2), ("gnu", "", 1)]
    assert (datetime.now(UTC) - missed[0].last_time).days == 1
