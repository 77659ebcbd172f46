"""Times several systems in turns, so that a change in the machine's speed reaches them all alike."""

import statistics
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import psutil

_QUERIES_A_TURN = 50
_THROUGHPUT_TURNS = 3


class Latency(NamedTuple):
    p50: float  # In milliseconds.
    p95: float


def warm(searches, queries):
    for search in searches:
        for query in queries:
            search(query)


def latencies(searches: dict, queries: list[str]) -> dict[str, Latency]:
    times, hits = defaultdict(list), defaultdict(int)
    for start in range(0, len(queries), _QUERIES_A_TURN):
        for name, search in searches.items():
            for query in queries[start : start + _QUERIES_A_TURN]:
                began = time.perf_counter()
                hits[name] += search(query)
                times[name].append(1000 * (time.perf_counter() - began))
    found = {
        n: Latency(statistics.median(own), statistics.quantiles(own, n=20)[-1]) for n, own in times.items()
    }
    for name, own in found.items():
        print(f"  {name}: p50 {own.p50:.2f} ms, p95 {own.p95:.2f} ms, {hits[name] / len(queries):.1f} hits")
    return found


def throughputs(clients: dict[str, list], queries: list[str]) -> dict[str, float]:
    """In queries a second. Each client sends the next query as soon as it has its reply."""
    seconds = defaultdict(float)
    for turn in range(_THROUGHPUT_TURNS):
        for name, searches in clients.items():
            waiting = iter(queries[turn::_THROUGHPUT_TURNS])
            began = time.perf_counter()
            with ThreadPoolExecutor(len(searches)) as pool:
                for running in [pool.submit(warm, [search], waiting) for search in searches]:
                    running.result()
            seconds[name] += time.perf_counter() - began
    return {name: len(queries) / spent for name, spent in seconds.items()}


def resident_megabytes(pid: int) -> float:
    """With the files that it has mapped. If it has children, a page that they share counts once."""
    own = psutil.Process(pid)
    return (own.memory_info().rss + sum(child.memory_full_info().uss for child in own.children(True))) / 1e6
