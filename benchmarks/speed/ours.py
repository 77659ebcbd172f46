"""Citewell, as its users run it: `citewell index`, `citewell serve`, and gRPC with a key."""

import itertools
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import grpc
import psutil

from benchmarks.speed.corpus import FIRST_YEAR, READER_GROUPS
from citewell.app.admin.accounts import create_key, set_users
from citewell.app.admin.schemas import set_schema
from citewell.app.documents.indexing import ensure_store
from citewell.app.installation import Installation
from citewell_indexer.domain.operations import OperationKind
from citewell_indexer.domain.schema import checked_schema
from citewell_indexer.settings import Settings
from citewell_indexer.store.accounts import Role
from citewell_proto.v1.search_service_pb2 import SearchRequest, SearchResponse

STORE = "default"
_PASSAGES_A_FILE = 50_000
_SCHEMA = {
    "properties": {
        "text": {"type": "string", "searchable": True, "retrievable": True},
        "shelf": {"type": "string", "indexable": True, "retrievable": True},
        "year": {"type": "integer", "indexable": True, "retrievable": True},
    }
}
_NARROW = {"filter": f"year >= {FIRST_YEAR}", "facet_specs": [{"facet_key": {"key": "shelf"}}]}


class DegradedError(Exception):
    """A reply that left something out is not to be timed."""


def installed(home: Path, profile: str = "keyword") -> Installation:
    return Installation(Settings(data_dir=home, profile=profile, database_url="", opensearch_url=""))


def index_passages(home: Path, passages) -> float:
    """Returns the seconds of the whole command, its start included."""
    with installed(home) as installation:
        ensure_store(installation, STORE, print, content_required=False, acl_enabled=True)
        set_schema(installation, STORE, checked_schema(_SCHEMA), OperationKind.UPDATE_SCHEMA, "", print)
    with tempfile.TemporaryDirectory() as folder:
        for number in itertools.count():
            if not (lines := [_line(own) for own in itertools.islice(passages, _PASSAGES_A_FILE)]):
                break
            Path(folder, f"{number:04}.jsonl").write_text("\n".join(lines))
        return _index(home, folder, "--data-schema", "document")


def index_documents(home: Path, documents) -> None:
    """Each as a text file, with its fields and readers in a list beside them."""
    with installed(home) as installation:
        ensure_store(installation, STORE, print, content_required=True, acl_enabled=True)
    with tempfile.TemporaryDirectory() as folder:
        lines = []
        for document in documents:
            (path := Path(folder, f"{document.id}.txt")).write_text(
                document.fields.pop("text"), encoding="utf-8"
            )
            lines.append(_line(document, content={"mime_type": "text/plain", "uri": path.as_uri()}))
        (listing := Path(folder, "files.jsonl")).write_text("\n".join(lines))
        _index(home, listing, "--data-schema", "document")


def index_files(home: Path, texts) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for number, text in enumerate(texts):
            Path(folder, f"{number}.txt").write_text(text, encoding="utf-8")
        _index(home, folder)


def _index(home: Path, *arguments) -> float:
    began = time.perf_counter()
    command, variables = _command(home, "keyword", "index", *arguments)
    subprocess.run(command, env=variables, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began


class Server(NamedTuple):
    pid: int
    address: str
    admin_key: str
    reader_key: str
    began: float

    def client(self, *, narrow: bool = False, size: int = 10):
        """A function from a query to its number of hits, with a connection of its own."""
        channel = grpc.insecure_channel(self.address, [("grpc.use_local_subchannel_pool", 1)])
        call = channel.unary_unary(
            "/citewell.v1.SearchService/Search", SearchRequest.SerializeToString, SearchResponse.FromString
        )
        request = SearchRequest(
            serving_config=f"projects/p/locations/global/dataStores/{STORE}/servingConfigs/c",
            page_size=size,
            content_search_spec={"snippet_spec": {"return_snippet": True}},
            **_NARROW if narrow else {},
        )
        key = self.reader_key if narrow else self.admin_key
        return partial(_search, partial(call.with_call, metadata=[("x-goog-api-key", key)]), request, channel)

    def clients_of_each_process(self, count: int):
        """As many for each. The kernel deals connections out by chance, which evens out only for many."""
        processes = [own := psutil.Process(self.pid), *own.children()]
        dealt = {process: [] for process in processes}
        while min(map(len, dealt.values())) < count // len(processes):
            before = {process: len(process.net_connections()) for process in processes}
            (search := self.client())("a")
            dealt[max(processes, key=lambda own: len(own.net_connections()) - before[own])].append(search)
        return [search for searches in dealt.values() for search in searches[: count // len(processes)]]


@contextmanager
def serving(home: Path, workers: int = 1, profile: str = "keyword"):
    with installed(home) as installation:
        set_users(installation, {"reader": READER_GROUPS})
        keys = create_key(installation, Role.ADMIN, ""), create_key(installation, Role.SEARCH, "reader")
    command, variables = _command(
        home, profile, "serve", "--grpc-port", "0", "--http-port", "0", f"--workers={workers}"
    )
    began = time.perf_counter()
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Server(process.pid, re.search(r"gRPC on (\S+)", process.stdout.readline())[1], *keys, began)
        finally:
            process.terminate()


def _search(call, request, _channel, query):
    request.query = query
    reply, outcome = call(request)
    if warning := dict(outcome.trailing_metadata()).get("citewell-warning"):
        raise DegradedError(warning)
    return len(reply.results)


def _line(passage, **more) -> str:
    readers = [{"principals": [{"group_id": group} for group in passage.groups]}]
    return json.dumps(
        {"id": passage.id, "struct_data": passage.fields, "acl_info": {"readers": readers}} | more
    )


def _command(home: Path, profile: str, *arguments):
    variables = {name: value for name, value in os.environ.items() if not name.startswith("CITEWELL_")}
    command = [sys.executable, "-m", "citewell", *arguments, "--data-dir", home, "--profile", profile]
    return command, variables
