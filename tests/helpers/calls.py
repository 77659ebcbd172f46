"""What the tests of a server under strain share: raw calls, its metrics, and a way to hold calls up."""

import threading
from contextlib import contextmanager

import requests
from google.protobuf.json_format import MessageToDict
from prometheus_client.parser import text_string_to_metric_families

from citewell_proto.v1.search_service_pb2 import SearchRequest, SearchResponse
from tests.helpers.harness import eventually
from tests.helpers.policies import QUESTION, STORE

CONFIG = f"{STORE}/servingConfigs/x"
SUMMARY = {"content_search_spec": {"summary_spec": {}}}


def begin_search(server, timeout=None, headers=(), **fields):
    """A gRPC future."""
    send = server.channel.unary_unary(
        "/citewell.v1.SearchService/Search", SearchRequest.SerializeToString, SearchResponse.FromString
    )
    request = SearchRequest(**{"serving_config": CONFIG, "query": QUESTION} | fields)
    return send.future(request, timeout=timeout, metadata=[*server.headers.items(), *dict(headers).items()])


def post_search(server, timeout=None, headers=(), **fields):
    body = MessageToDict(SearchRequest(query=QUESTION, **fields))
    url = f"{server.url}/v1/{CONFIG}:search"
    return requests.post(url, json=body, headers=server.headers | dict(headers), timeout=timeout)


def post_chat(server, headers=()):
    body = {"model": "policies", "messages": [{"role": "user", "content": QUESTION}]}
    return requests.post(
        f"{server.url}/v1/chat/completions", json=body, headers=server.headers | dict(headers)
    )


def scrape(server):
    return requests.get(f"{server.url}/metrics", headers=server.headers)


def metric(server, name, **labels):
    """The sum of the samples that have these labels."""
    (response := scrape(server)).raise_for_status()
    samples = (own for family in text_string_to_metric_families(response.text) for own in family.samples)
    return sum(
        own.value
        for own in samples
        if own.name == f"citewell_{name}" and labels.items() <= own.labels.items()
    )


def await_metric(server, name, value, **labels):
    eventually(lambda: metric(server, name, **labels) == value)


@contextmanager
def holding(monkeypatch, owner, name):
    """Calls of that function wait for the end of the block. Yields the arguments of each."""
    release, calls, real = threading.Event(), [], getattr(owner, name)

    def held(*arguments, **keywords):
        calls.append(arguments)
        release.wait(120)
        return real(*arguments, **keywords)

    monkeypatch.setattr(owner, name, held)
    try:
        yield calls
    finally:
        release.set()
