"""Drives a real server with Google's own client."""

import itertools
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import cache, reduce
from pathlib import Path

import grpc
import pytest
import requests
from fpdf import FPDF
from google.api_core.exceptions import from_grpc_status
from google.auth.credentials import AnonymousCredentials
from google.cloud import discoveryengine_v1beta
from google.protobuf.json_format import MessageToDict, ParseDict
from google.protobuf.message_factory import GetMessageClass

from citewell.api.descriptors import aliased_pool
from citewell.api.rpcs import RPCS
from citewell.api.server import Server
from citewell.app.admin.accounts import create_key
from citewell.app.documents.indexing import RunContext, index_paths
from citewell.app.installation import Installation
from citewell_indexer.connectors.files.saving import IndexRequest
from citewell_indexer.ingest.pool.workers import Workers
from citewell_indexer.settings import Settings
from citewell_indexer.store.accounts import Role
from tests.helpers.servers.postgresql import new_database

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
LOCATION = "projects/p/locations/global"
_numbers = itertools.count()


class Vertex(grpc.UnaryUnaryClientInterceptor, grpc.UnaryStreamClientInterceptor):
    """Google's clients for one API version, transport and key. `warnings` holds those of the last call."""

    def __init__(self, address, api=discoveryengine_v1beta, *, url=None, rest=False, key=None, user=None):
        self.address, self.api, self.url, self.rest, self.warnings = address, api, url, rest, []
        self.headers = {name: v for name, v in [("x-goog-api-key", key), ("x-citewell-user", user)] if v}
        self.key, self.user, self.installation = key, user, None
        self.channel = grpc.insecure_channel(address, options=[("grpc.max_receive_message_length", -1)])
        self.searches = self.client(api.SearchServiceClient)
        self.documents = self.client(api.DocumentServiceClient)
        self.stores = self.client(api.DataStoreServiceClient)

    def but(self, **changes):
        """Another client of the same server."""
        same = {name: getattr(self, name) for name in ("api", "url", "rest", "key", "user")}
        other = Vertex(self.address, **same | changes)
        other.installation = self.installation
        return other

    def with_key(self, role, user="", rate=None):
        return self.but(key=create_key(self.installation, Role(role), user, rate))

    def client(self, kind):
        if self.rest:
            options = {"api_endpoint": self.url}
            client = kind(transport="rest", credentials=AnonymousCredentials(), client_options=options)
            polls = getattr(client.transport, "operations_client", None)
            for own in filter(None, [client, polls]):
                own.transport._session.headers.update(self.headers)
                own.transport._session.hooks["response"].append(self._on_response)
            return client
        channel = grpc.intercept_channel(self.channel, self)
        transport = kind.get_transport_class("grpc")
        return kind(
            transport=transport(host=self.address, credentials=AnonymousCredentials(), channel=channel)
        )

    def intercept_unary_unary(self, continuation, details, request):
        outcome = continuation(
            details._replace(metadata=[*(details.metadata or ()), *self.headers.items()]), request
        )
        self.warnings = [
            value for key, value in outcome.trailing_metadata() or () if key == "citewell-warning"
        ]
        return outcome

    def intercept_unary_stream(self, continuation, details, request):
        return continuation(details._replace(metadata=[*self.headers.items()]), request)

    def _on_response(self, response, **_):
        """Raises the narrow exception that gRPC would, so that one test is as strict on both transports."""
        self.warnings = response.raw.headers.getlist("citewell-warning")
        if not response.ok:
            body = response.json()["error"]
            error = from_grpc_status(grpc.StatusCode[body["status"]], body["message"])
            assert body["code"] == response.status_code
            assert body["code"] == error.code or (body["code"], error.code) == (403, 401)
            raise error

    def call(self, rpc_name, **fields):
        """Any RPC of the table, with our own messages. A stream comes as a list."""
        rpc = next(rpc for rpc in RPCS if rpc.name == rpc_name)
        request, reply = rpc.request_type(**fields), GetMessageClass(rpc.method.output_type)
        if not self.rest:
            path = f"/{rpc.method.containing_service.full_name}/{rpc.name}"
            channel = grpc.intercept_channel(self.channel, self)
            try:
                codecs = type(request).SerializeToString, reply.FromString
                if rpc.method.server_streaming:
                    return list(channel.unary_stream(path, *codecs)(request))
                return channel.unary_unary(path, *codecs)(request)
            except grpc.RpcError as error:
                raise from_grpc_status(error.code(), error.details()) from error
        route, parameters = rpc.route, MessageToDict(request, preserving_proto_field_name=True)
        name = reduce(getattr, route.field.split("."), request)
        body = parameters if route.body == "*" else parameters.pop(route.body, None)
        response = requests.request(
            route.verb,
            f"{self.url}/citewell/v1/{name}{route.suffix}",
            params={
                k: v if isinstance(v, str) else json.dumps(v)
                for k, v in parameters.items()
                if route.body != "*"
            },
            data=request.data if route.body == "data" else body and json.dumps(body),
            headers=self.headers,
            hooks={"response": self._on_response},
        )
        if rpc.method.server_streaming:
            return [ParseDict(own, reply()) for own in response.json()]
        return ParseDict(response.json(), reply(), descriptor_pool=aliased_pool())

    def warned(self, text):
        return any(text in warning for warning in self.warnings)

    def create_store(self, documents=(), *, chunking=None, content_config="CONTENT_REQUIRED", **config):
        """`documents` maps ids to Markdown or to the fields of a Document. Returns the store's name."""
        if chunking is not None:
            config["document_processing_config"] = {
                "chunking_config": {"layout_based_chunking_config": chunking}
            }
        store = self.stores.create_data_store(
            parent=LOCATION,
            data_store_id=f"store-{os.getpid()}-{next(_numbers)}",
            data_store={"display_name": "Test", "content_config": content_config, **config},
        ).result()
        if documents:
            listed = [{"id": id, **(markdown(d) if isinstance(d, str) else d)} for id, d in documents.items()]
            assert not self.import_documents(store.name, listed).result().error_samples
        return store.name

    def create_records(self, records, **config):
        """`records` maps ids to fields."""
        return self.create_store(
            {id: record(**f) for id, f in records.items()}, content_config="NO_CONTENT", **config
        )

    def complete(self, store, query, **fields):
        reply = self.call("CompleteQuery", data_store=store, query=query, **fields)
        return [own.suggestion for own in reply.query_suggestions]

    def import_documents(self, store, documents, **fields):
        return self.documents.import_documents(
            {"parent": branch(store), "inline_source": {"documents": documents}, **fields}
        )

    def search(self, store, query, spec=None, **fields):
        request = {"serving_config": f"{store}/servingConfigs/default_config", "query": query, **fields}
        return next(self.searches.search({**request, "content_search_spec": spec}).pages)

    def ids(self, store, query, **fields):
        return [result.id for result in self.search(store, query, **fields).results]

    def derived(self, store, query, **spec):
        """The derived_struct_data of each result, by id."""
        results = self.search(store, query, spec).results
        return {r.id: type(r.document).to_dict(r.document)["derived_struct_data"] for r in results}

    def answers(self, store, query, count=1):
        """The top result's extractive answers."""
        found = self.derived(store, query, extractive_content_spec={"max_extractive_answer_count": count})
        return [answer["content"] for answer in next(iter(found.values()))["extractive_answers"]]

    def summary(self, store, query, **spec):
        return self.search(store, query, {"summary_spec": spec}).summary


def eventually(condition):
    """Its first true value. The deadline only keeps a failing test from hanging."""
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


def require_node_package(name):
    if not (shutil.which("node") and Path(os.environ.get("NODE_PATH", ""), name).is_dir()):
        pytest.skip(f"needs node, and {name} in NODE_PATH")


def branch(store):
    return f"{store}/branches/default_branch"


def store_name(store_id):
    return f"{LOCATION}/dataStores/{store_id}"


def content(data, mime_type):
    return {
        "content": {"mime_type": mime_type, "raw_bytes": data.encode() if isinstance(data, str) else data}
    }


def record(**fields):
    return {"struct_data": fields}


def readable_by(*entries):
    """Each entry is a string of principals, such as "user:u1 group:hr" or "everyone"."""
    readers = [
        {
            "principals": [
                {f"{own.split(':')[0]}_id": own.split(":")[1]} for own in entry.split() if ":" in own
            ],
            "idp_wide": "everyone" in entry.split(),
        }
        for entry in entries
    ]
    return {"acl_info": {"readers": readers}}


def facet_counts(response):
    return {facet.key: [(v.value, v.count) for v in facet.values] for facet in response.facets}


def markdown(text):
    return content(text, "text/markdown")


def plain(text):
    return content(text, "text/plain")


def pdf(*pages):
    document = FPDF()
    document.set_font("Helvetica", size=11)
    for text in pages:
        document.add_page()
        document.multi_cell(0, 6, text)
    return content(bytes(document.output()), "application/pdf")


class _SharedWorkers(Workers):
    def close(self):
        """They end with the test process."""


@cache
def _shared_workers():
    return _SharedWorkers(Settings())


@cache
def _backend(data_dir):
    """With TEST_BACKEND=postgresql,opensearch, or either, any test runs on those servers."""
    wanted, settings = os.environ.get("TEST_BACKEND", ""), {"profile": "keyword"}
    if "postgresql" in wanted:
        settings["database_url"] = new_database(os.environ["TEST_POSTGRESQL_URL"])
    if "opensearch" in wanted:
        settings["opensearch_url"] = os.environ["TEST_OPENSEARCH_URL"]
    return settings


def install(data_dir, *, own_workers=False, **settings):
    installation = Installation(Settings(data_dir=data_dir, **_backend(data_dir) | settings))
    if not own_workers:  # A parsing process takes longer to start than most tests take to run.
        installation._workers = _shared_workers()
    return installation


def index(installation, store_id, *paths, warn=print, access=None, **options):
    return index_paths(
        installation, store_id, IndexRequest(tuple(map(str, paths)), **options), RunContext(warn), access
    )


@contextmanager
def serving(data_dir, **settings):
    with install(data_dir, **settings) as installation, Server(installation, "127.0.0.1", 0, 0) as server:
        vertex = Vertex(server.grpc_address, url=server.http_url)
        vertex.installation = installation
        with vertex.channel:
            yield vertex


def start(*arguments, cwd, wrapper=(), stderr=subprocess.PIPE, **variables):
    """The citewell command, in a process of its own. Other keywords are environment variables."""
    named = arguments[arguments.index("--data-dir") + 1] if "--data-dir" in arguments else "citewell-data"
    backend = _backend(Path(cwd, variables.get("CITEWELL_DATA_DIR", named)))
    return subprocess.Popen(
        [*wrapper, sys.executable, "-m", "citewell", *map(str, arguments)],
        cwd=cwd,
        env=os.environ
        | {"CITEWELL_WORKERS": "1"}  # Each further process of a server takes a while to start.
        | {f"CITEWELL_{name.upper()}": value for name, value in backend.items()}
        | {name: str(value) for name, value in variables.items()},
        stdout=subprocess.PIPE,
        stderr=stderr,
        encoding="utf-8",
    )


def run(*arguments, cwd, status=0, **variables):
    with start(*arguments, cwd=cwd, **variables) as process:
        out, err = process.communicate()
    assert process.returncode == status, err
    assert "Traceback" not in err
    return subprocess.CompletedProcess(arguments, status, out, err)
