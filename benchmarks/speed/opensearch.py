"""OpenSearch, set up as its manual advises for speed, and called with the leanest client."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

from benchmarks.speed.corpus import FIRST_YEAR, READER_GROUPS, SHELVES

_BULK_CHARACTERS, _BULK_CLIENTS = 1_400_000, 2  # About 2,000 passages.
_INDEX = {
    "settings": {"number_of_shards": 1, "number_of_replicas": 0, "refresh_interval": -1},
    "mappings": {
        "properties": {
            # With offsets, the highlighter need not analyse a hit again.
            "text": {"type": "text", "analyzer": "english", "index_options": "offsets"},
            "shelf": {"type": "keyword"},
            "year": {"type": "integer"},
            "groups": {"type": "keyword"},
        }
    },
}
_HIGHLIGHT = {"encoder": "html", "fields": {"text": {"number_of_fragments": 1, "fragment_size": 200}}}
_FILTERS = [{"range": {"year": {"gte": FIRST_YEAR}}}, {"terms": {"groups": READER_GROUPS}}]


def index_passages(url: str, passages, runs: int = 2) -> float:
    """Returns the seconds from the first request, already encoded, until all can be searched.

    `passages` makes them. They replace any others, and all runs but the last only warm Java up.
    """
    for _ in range(runs):
        _once(url, "DELETE", "/passages?ignore_unavailable=true")
        seconds = _index(url, passages())
    for action in "_forcemerge?max_num_segments=1", "_refresh", "_flush":
        _once(url, "POST", f"/passages/{action}")
    return seconds


def _index(url: str, passages) -> float:
    bodies = []
    while batch := _batch(passages):
        pairs = (({"index": {"_id": own.id}}, own.fields | {"groups": own.groups}) for own in batch)
        bodies.append("".join(json.dumps(line) + "\n" for pair in pairs for line in pair).encode())
    _once(url, "PUT", "/passages", json.dumps(_INDEX))
    began = time.perf_counter()
    with ThreadPoolExecutor(_BULK_CLIENTS) as pool:
        path = "/passages/_bulk?filter_path=errors"
        assert not any(pool.map(lambda body: _once(url, "POST", path, body)["errors"], bodies))
    _once(url, "POST", "/passages/_refresh")
    return time.perf_counter() - began


def _batch(passages) -> list:
    batch, size = [], 0
    while size < _BULK_CHARACTERS and (passage := next(passages, None)):
        batch.append(passage)
        size += len(passage.fields["text"])
    return batch


def client(url: str, *, narrow: bool = False, of_files: bool = False):
    """A function from a query to its number of hits, with a connection of its own."""
    connection = HTTPConnection(urlsplit(url).netloc)

    def search(query):
        body = {"size": 10, "query": {"match": {"text": query}}, "highlight": _HIGHLIGHT}
        if of_files:  # Citewell does not send a file's whole text either.
            body["_source"] = {"excludes": ["text"]}
        if narrow:
            body["query"] = {"bool": {"must": body["query"], "filter": _FILTERS}}
            body["aggs"] = {"shelves": {"terms": {"field": "shelf", "size": SHELVES}}}
        return len(_call(connection, "POST", "/passages/_search", json.dumps(body).encode())["hits"]["hits"])

    return search


def _once(url, *request):
    with closing(HTTPConnection(urlsplit(url).netloc)) as connection:
        return _call(connection, *request)


def _call(connection, method, path, body=None):
    connection.request(method, path, body, {"Content-Type": "application/json"})
    reply = connection.getresponse()
    data = reply.read()
    assert reply.status == 200, data
    return json.loads(data)
