import pytest
import requests

from citewell.api import monitoring
from citewell.app.admin.data_stores import get_data_store
from citewell_indexer.errors import UnavailableError
from tests.helpers.calls import (
    SUMMARY,
    await_metric,
    begin_search,
    holding,
    metric,
    post_chat,
    post_search,
    scrape,
)
from tests.helpers.harness import branch, eventually, plain, serving
from tests.helpers.policies import STORE, with_policies


@pytest.fixture
def own(tmp_path):
    with serving(tmp_path) as server:
        yield with_policies(server)


@pytest.mark.slow
def test_calls_and_their_stages_are_counted_by_their_own_server(own, server):
    elsewhere = metric(server, "calls_total")
    begin_search(own, query="annual zeppelin", **SUMMARY).result()
    assert post_chat(own).ok
    assert post_search(own, filter="zeppelin(").status_code == 400
    assert requests.get(f"{own.url}/zeppelin").status_code == 404
    assert requests.get(f"{own.url}/originals/zeppelin/a.pdf").status_code == 403
    for method, transport, status in (
        ("Search", "grpc", "OK"),
        ("Chat", "http", "OK"),
        ("Search", "http", "INVALID_ARGUMENT"),
        ("FollowLink", "http", "PERMISSION_DENIED"),
    ):
        await_metric(own, "calls_total", 1, method=method, transport=transport, status=status)
    assert metric(own, "call_seconds_count", method="Search") == 2
    for stage in "auth", "index", "spell", "retrieve", "extract", "quote", "respond":
        assert metric(own, "stage_seconds_count", stage=stage)
    assert "zeppelin" not in scrape(own).text
    assert metric(server, "calls_total") == elsewhere


def test_the_lag_of_an_index(own):
    assert post_search(own).ok
    with own.installation.indexes.engine(get_data_store(own.installation, "policies")).lock(60):
        own.call("CreateDocument", parent=branch(STORE), document_id="new", document=plain("Kettles boil."))
        assert metric(own, "index_lag_changes", store="policies") == 1
    await_metric(own, "index_lag_changes", 0, store="policies")


@pytest.mark.slow
@pytest.mark.parametrize("hangs", [False, True])
def test_they_need_an_admin_and_outlast_the_database(own, monkeypatch, hangs):
    def down():
        raise UnavailableError("The database is down.")

    assert requests.get(f"{own.url}/metrics", headers={"host": "elsewhere.example"}).status_code == 403
    assert scrape(own).ok
    admin, reader, unseen = (own.with_key(role) for role in ("admin", "search", "admin"))
    assert [scrape(client).status_code for client in (own, reader, admin)] == [401, 403, 200]
    with monkeypatch.context() as patches, holding(patches, own.installation.database, "read"):
        # As PostgreSQL does, which is the database that can be down: it has every key read afresh.
        patches.setattr(own.installation.database._backend, "revision", lambda: None)
        if hangs:
            patches.setattr(monitoring, "_TIMEOUT_SECONDS", 0.1)
        else:
            patches.setattr(own.installation.database, "read", down)
        assert [scrape(client).status_code for client in (own, reader, unseen)] == [503] * 3
        assert metric(admin, "calls_total")
        assert [requests.get(f"{own.url}/{probe}").status_code for probe in ("healthz", "readyz")] == [
            200,
            503,
        ]
    eventually(lambda: requests.get(f"{own.url}/readyz").ok)
