"""The clients that people bring: each of Google's versions, LangChain, grpcurl and generated code."""

import json
import shutil
import subprocess

import pytest
from google.api_core.exceptions import NotFound
from google.auth.credentials import AnonymousCredentials
from google.cloud import discoveryengine_v1, discoveryengine_v1alpha, discoveryengine_v1beta
from grpc_health.v1 import health_pb2, health_pb2_grpc
from langchain_google_community import VertexAISearchRetriever

from citewell.api.call import PACKAGES
from citewell_proto.v1.search_service_pb2 import SearchRequest, SearchResponse
from tests.helpers.harness import LOCATION, branch, plain

QUESTION = "How many weeks of parental leave can I take?"
ANSWER = "Every new parent can take 16 weeks of parental leave on full pay, after a birth or an adoption."


@pytest.mark.parametrize("api", [discoveryengine_v1, discoveryengine_v1beta, discoveryengine_v1alpha])
def test_each_version_from_creation_to_deletion(vertex, api):
    client = vertex.but(api=api)
    store = client.create_store()
    operation = client.import_documents(store, [{"id": "a"} | plain("Apples keep for months.")])
    assert isinstance(operation.result(), api.ImportDocumentsResponse)
    assert client.summary(store, "apples").summary_text == "Apples keep for months."

    # A poll names no version, and must still get the caller's types.
    name = operation.operation.name
    assert client.documents.get_operation({"name": name}) == operation.operation
    assert client.documents.list_operations({"name": branch(store)}).operations[-1] == operation.operation
    client.documents.cancel_operation({"name": name})
    with pytest.raises(NotFound):
        client.documents.get_operation({"name": f"{LOCATION}/operations/unknown"})
    deletion = client.stores.delete_data_store(name=store)
    deletion.result()
    assert isinstance(deletion.metadata, api.DeleteDataStoreMetadata)


def test_our_own_generated_messages(vertex, handbook):
    call = vertex.channel.unary_unary(
        "/citewell.v1.SearchService/Search", SearchRequest.SerializeToString, SearchResponse.FromString
    )
    spec = {"summary_spec": {}}
    request = SearchRequest(
        serving_config=f"{handbook}/servingConfigs/x", query=QUESTION, content_search_spec=spec
    )
    assert call(request).summary.summary_text.startswith(ANSWER)


@pytest.mark.parametrize("service", ["", *(f"{package}.SearchService" for package in PACKAGES)])
def test_health(vertex, service):
    reply = health_pb2_grpc.HealthStub(vertex.channel).Check(health_pb2.HealthCheckRequest(service=service))
    assert reply.status == health_pb2.HealthCheckResponse.SERVING


@pytest.mark.parametrize(
    "options",
    [{}, {"get_extractive_answers": True}, {"engine_data_type": 2}],
    ids=["segments", "answers", "site"],
)
def test_langchain(vertex, handbook, options):
    class Retriever(VertexAISearchRetriever):
        def _initialize_client(self):
            self._client = vertex.but(api=discoveryengine_v1).searches
            self._serving_config = self._client.serving_config_path(
                self.project_id, self.location_id, self.data_store_id, self.serving_config_id
            )

    retriever = Retriever(
        project_id="p", data_store_id="handbook", credentials=AnonymousCredentials(), **options
    )
    first = retriever.invoke(QUESTION)[0]
    assert "16" in first.page_content
    assert first.metadata["source"].endswith("leave.pdf" if "engine_data_type" in options else "leave.pdf3")


@pytest.mark.external
@pytest.mark.skipif(not shutil.which("grpcurl"), reason="grpcurl is not installed")
@pytest.mark.parametrize("package", PACKAGES)
def test_grpcurl_through_reflection(vertex, handbook, package):
    def grpcurl(method, request=None):
        data = ["-d", json.dumps(request)] if request else []
        return subprocess.check_output(
            ["grpcurl", "-plaintext", *data, vertex.address, method], encoding="utf-8"
        )

    assert f"{package}.DocumentService" in grpcurl("list").split()
    assert "rpc Search" in grpcurl("describe")
    spec = {"summarySpec": {"includeCitations": True}}
    request = {
        "servingConfig": f"{handbook}/servingConfigs/default_config",
        "query": QUESTION,
        "contentSearchSpec": spec,
    }
    reply = json.loads(grpcurl(f"{package}.SearchService/Search", request))
    assert reply["summary"]["summaryText"].startswith(f"{ANSWER} [1]")

    request = {"parent": branch(vertex.create_store()), "inlineSource": {"documents": [{"id": "no-content"}]}}
    operation = json.loads(grpcurl(f"{package}.DocumentService/ImportDocuments", request))
    assert operation["metadata"]["@type"] == f"type.googleapis.com/{package}.ImportDocumentsMetadata"
    assert operation["metadata"]["failureCount"] == "1"
