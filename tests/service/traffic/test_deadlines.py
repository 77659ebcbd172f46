import grpc
import pytest
import requests

from citewell.app.admin.data_stores import get_data_store
from citewell.app.query import search
from citewell.traffic.trace import current
from citewell_indexer.store import documents
from citewell_proto.v1.document_service_pb2 import CreateDocumentRequest
from tests.helpers.calls import await_metric, begin_search, holding, metric, post_chat, post_search
from tests.helpers.harness import branch, eventually, plain, serving
from tests.helpers.policies import STORE, with_policies

BRIEF = {"x-server-timeout": "0.3"}


@pytest.fixture
def own_server(tmp_path):
    with serving(tmp_path, read_slots=1) as server:
        yield with_policies(server)


@pytest.mark.slow
def test_a_call_leaves_the_queue_when_its_caller_goes_or_its_time_is_up(own_server, monkeypatch):
    with holding(monkeypatch, search, "find_page") as begun:
        first = begin_search(own_server)
        eventually(lambda: begun)
        cancelled = begin_search(own_server)
        await_metric(own_server, "queue_depth", 1)
        cancelled.cancel()
        assert begin_search(own_server, 1).code() is grpc.StatusCode.DEADLINE_EXCEEDED
        late = post_search(own_server, headers=BRIEF)
        assert (late.status_code, late.json()["error"]["status"]) == (504, "DEADLINE_EXCEEDED")
        with pytest.raises(requests.Timeout):
            post_search(own_server, (60, 0.5))
        for transport in "grpc", "http":
            for status in "CANCELLED", "DEADLINE_EXCEEDED":
                await_metric(own_server, "calls_total", 1, transport=transport, status=status)
        assert metric(own_server, "queue_calls") == 1
    assert first.result().results
    assert len(begun) == 1


def until_unwanted(real):
    """A step that ends only once the server knows that nobody waits for it."""

    def slow(*arguments):
        eventually(current.get().reason_to_stop)
        return real(*arguments)

    return slow


@pytest.mark.slow
def test_a_call_stops_at_its_next_stage(own_server, monkeypatch):
    searches = []
    monkeypatch.setattr(search, "correct", until_unwanted(search.correct))
    monkeypatch.setattr(search, "find_page", lambda *arguments: searches.append(arguments))
    assert post_chat(own_server, BRIEF).status_code == 504
    assert begin_search(own_server, 0.5).code() is grpc.StatusCode.DEADLINE_EXCEEDED
    await_metric(own_server, "calls_total", 2, status="DEADLINE_EXCEEDED")
    assert not searches


def test_a_write_that_has_begun_is_finished(own_server, monkeypatch):
    monkeypatch.setattr(documents, "put", until_unwanted(documents.put))
    request = CreateDocumentRequest(parent=branch(STORE), document_id="late", document=plain("Kettles boil."))
    create = own_server.channel.unary_unary("/citewell.v1.DocumentService/CreateDocument")
    call = create.future(request.SerializeToString())
    await_metric(own_server, "queue_running", 1, queue="writes")
    call.cancel()
    await_metric(own_server, "calls_total", 1, method="CreateDocument", status="OK")
    assert own_server.ids(STORE, "kettles") == ["late"]


@pytest.mark.slow
def test_a_lagging_index_is_waited_for_only_while_there_is_time(own_server):
    assert post_search(own_server).ok
    with own_server.installation.indexes.engine(get_data_store(own_server.installation, "policies")).lock(60):
        own_server.call(
            "CreateDocument", parent=branch(STORE), document_id="new", document=plain("Kettles boil.")
        )
        response = post_search(own_server, headers={"x-server-timeout": "3"})
    assert response.json()["results"]
    assert "catching up" in response.headers["citewell-warning"]
    await_metric(own_server, "skipped_stages_total", 1, stage="index")
