"""Each recipe of docs/migrating-from-vertex.md runs as written, and what the page calls refused is."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest
import trustme
from google.api_core.exceptions import MethodNotImplemented
from google.cloud import discoveryengine_v1beta as api
from requests import post

from citewell import Client
from tests.helpers.doc_pages import code_blocks, filled_in
from tests.helpers.harness import EXAMPLES, LOCATION, branch, run, start, store_name

PAGE = "migrating-from-vertex.md"
BLOCKS = {heading: code for heading, (code,) in code_blocks(PAGE).items()}
ANSWER = "25 days of paid annual leave each year"
NODE_PACKAGE = "@google-cloud/discoveryengine"
STORE = store_name("handbook")
CONFIG = f"{STORE}/servingConfigs/default_config"


@dataclass(frozen=True)
class Site:
    folder: Path
    key: str
    address: str
    url: str

    def code(self, *headings):
        return filled_in("\n".join(BLOCKS[own] for own in headings), self.key, self.address, self.url)

    def output(self, *command):
        variables = {
            "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH": str(self.folder / "ca.pem"),
            # Not even a broken recipe may look for Google's metadata server.
            "METADATA_SERVER_DETECTION": "none",
            "NO_GCE_CHECK": "true",
        }
        done = subprocess.run(
            command, env=os.environ | variables, capture_output=True, encoding="utf-8", timeout=120
        )
        assert done.returncode == 0, done.stderr
        return done.stdout


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def commands(heading):
    """The arguments of each citewell command."""
    lines = [shlex.split(line) for line in BLOCKS[heading].splitlines()]
    assert {line[0] for line in lines} == {"citewell"}
    return [line[1:] for line in lines]


@contextmanager
def started(folder, key, *arguments, **variables):
    with start(*arguments, "--grpc-port", 0, "--http-port", 0, cwd=folder, **variables) as process:
        try:
            ports = re.findall(r"\S+:\d+", process.stdout.readline())
            assert ports, process.stderr.read()
            yield Site(folder, key, *ports)
        finally:
            process.terminate()
            process.communicate()


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    shutil.copytree(EXAMPLES, folder / "examples")
    create_key, serve = commands("Start a server")
    with started(folder, run(*create_key, cwd=folder).stdout.strip(), *serve) as site:
        yield site


@pytest.fixture(scope="module")
def secure(plain):
    """The same data and key, behind TLS."""
    authority, pair = trustme.CA(), plain.folder / "server.pem"
    authority.cert_pem.write_to_path(plain.folder / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pair)
    with started(plain.folder, plain.key, "serve", CITEWELL_TLS_CERT=pair, CITEWELL_TLS_KEY=pair) as site:
        yield site


@pytest.fixture(scope="module")
def node():
    probe = ["node", "-e", f"require.resolve('{NODE_PACKAGE}')"]
    if not shutil.which("node") or subprocess.run(probe, capture_output=True).returncode:
        pytest.skip(f"node is not installed, or NODE_PATH does not lead to {NODE_PACKAGE}")


def test_no_recipe_is_left_out():
    tests = Path(__file__).read_text(encoding="utf-8")
    assert [heading for heading in BLOCKS if f'"{heading}"' not in tests] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    "headings",
    [
        ["Python over REST", "Searching from Python"],
        ["Python over plaintext gRPC", "Searching from Python"],
        ["LangChain"],
    ],
    ids=lambda headings: headings[0],
)
def test_python(plain, headings, capsys):
    exec(plain.code(*headings), {"__name__": "recipe"})
    assert ANSWER in " ".join(capsys.readouterr().out.split())


@pytest.mark.slow
def test_python_with_tls(secure):
    """In a process of its own, since gRPC reads the authority's file only once."""
    code = secure.code("Python over gRPC with TLS", "Searching from Python")
    assert ANSWER in secure.output(sys.executable, "-c", code)


def test_node(node, plain):
    assert ANSWER in plain.output("node", "-e", plain.code("Node over REST", "Searching from Node"))


def test_node_with_tls(node, secure):
    code = secure.code("Node over gRPC with TLS", "Searching from Node")
    assert ANSWER in secure.output("node", "-e", code)


@pytest.mark.external
@pytest.mark.parametrize("program", [pytest.param(own, marks=needs(own)) for own in ("curl", "grpcurl")])
def test_command_line(plain, program):
    reply = json.loads(plain.output("sh", "-c", plain.code(program)))
    assert ANSWER in reply["summary"]["summaryText"]


@pytest.mark.slow
def test_an_export_keeps_its_ids_fields_and_links(plain):
    uri = "gs://my-bucket/leave.pdf"
    document = {
        "id": "a",
        "structData": {"year": 2024},
        "content": {"mimeType": "application/pdf", "uri": uri},
    }
    (plain.folder / "documents.jsonl").write_text(json.dumps(document))
    shutil.copytree(EXAMPLES, plain.folder / "bucket-copy")
    (command,) = commands("Bring your documents")
    run(*command, cwd=plain.folder)
    with Client(plain.address, key=plain.key, store="contracts") as client:
        (result,) = client.search("parental leave").results
    assert (result.document_id, result.fields, result.link) == ("a", {"year": 2024}, uri)


def searching(**fields):
    return api.SearchServiceClient, "search", {"serving_config": CONFIG, **fields}


def creating_store(**fields):
    request = {"parent": LOCATION, "data_store_id": "a", "data_store": {"display_name": "A", **fields}}
    return api.DataStoreServiceClient, "create_data_store", request


def creating_control(**fields):
    request = {"parent": STORE, "control_id": "a", "control": {"display_name": "A", **fields}}
    return api.ControlServiceClient, "create_control", request


REFUSED_FIELDS = {
    "GEO_DISTANCE": searching(filter="place: GEO_DISTANCE(1, 2, 3)"),
    "ranking_expression": searching(ranking_expression="relevance_score"),
    "order_by: GEO_DISTANCE": searching(order_by="GEO_DISTANCE(place, 1, 2)"),
    "GOOGLE_WORKSPACE": creating_store(content_config="GOOGLE_WORKSPACE"),
    "MEDIA": creating_store(industry_vertical="MEDIA"),
    "kms_key_name": creating_store(kms_key_name="a"),
    "query_regex": creating_control(conditions=[{"query_regex": "a.*"}]),
    "bigquery_source": (
        api.DocumentServiceClient,
        "import_documents",
        {"parent": branch(STORE), "bigquery_source": {"table_id": "a"}},
    ),
    "search-history": (
        api.CompletionServiceClient,
        "complete_query",
        {"data_store": STORE, "query": "a", "query_model": "search-history"},
    ),
}
REFUSED_RPCS = {
    "ServingConfigService/CreateServingConfig": f"{STORE}/servingConfigs",
    "SiteSearchEngineService/BatchVerifyTargetSites": f"{STORE}/siteSearchEngine:batchVerifyTargetSites",
}


@pytest.mark.parametrize("name", REFUSED_FIELDS)
def test_a_refused_field_is_named(vertex, handbook, name):
    kind, method, request = REFUSED_FIELDS[name]
    client = vertex.client(kind)
    with pytest.raises(MethodNotImplemented, match=name):
        getattr(client, method)(request)


@pytest.mark.parametrize("rpc", REFUSED_RPCS)
def test_a_refused_rpc(server, rpc):
    call = server.channel.unary_unary(f"/google.cloud.discoveryengine.v1beta.{rpc}").future(b"")
    assert call.code().name == "UNIMPLEMENTED"
    assert "no route" in post(f"{server.url}/v1beta/{REFUSED_RPCS[rpc]}", json={}).json()["error"]["message"]
