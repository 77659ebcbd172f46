"""Writers that die or lose the lock, and indexes that vanish or are damaged."""

import itertools
import os
import time
from pathlib import Path

import pytest

from citewell_indexer.engines.protocol import Batch, Cursor
from citewell_indexer.errors import IndexGoneError, UnavailableError
from tests.helpers.entries import asking, chunk_keys, entry, keys, write
from tests.helpers.proxy import send

STEPS = range(5)  # The requests of a batch that adds: three bulks, a refresh and the cursor.


@pytest.fixture
def host(opensearch_host):
    return opensearch_host


def before_request(proxy, number, act):
    """If `act` returns an answer, that request and all later ones are not forwarded."""
    turns, answers = itertools.count(), []

    def answer(request):
        if next(turns) == number and (own := act(request)):
            answers.append(own)
        return answers[0] if answers else proxy.forward(request)

    proxy.answer = answer


def test_a_batch_that_is_cut_short_anywhere_is_made_good_by_the_next(engine, proxy, connect, name):
    dying = connect(proxy.url).engine(name)
    write(engine, 1, [entry(key, "a", "b", "c") for key in range(1, 7)])
    for step in range(6):
        before = dying.snapshot(reload=True).cursor
        before_request(proxy, step, lambda _: (400, {}))
        with pytest.raises(UnavailableError):
            write(dying, 2 * step + 2, [entry(100 + step, "a", "b", "c")], [step + 1])
        proxy.answer = proxy.forward
        assert engine.snapshot(reload=True).cursor == before
        # The new document was deleted meanwhile, and comes without its number of chunks.
        index = write(engine, 2 * step + 3, [], [step + 1, 100 + step])
        assert keys(index) == list(range(step + 2, 7))
        assert chunk_keys(index) == [(key, n) for key in keys(index) for n in range(3)]


def test_a_writer_that_is_overtaken_anywhere_undoes_nothing(engine, proxy, connect, name):
    late = connect(proxy.url).engine(name)
    write(engine, 1)
    for step in STEPS:
        doomed, position = 100 + step, 2 * step + 2

        def overtake(_, doomed=doomed, position=position):
            write(engine, position + 1, [entry(1, "a", "b", readers=(("ann",),))], [doomed])

        late.snapshot(reload=True)
        before_request(proxy, step, overtake)
        added = [entry(1, "a", "b", readers=(("bob",),)), entry(doomed, "a", "b", "c")]
        late.apply(Batch([1, doomed], added, Cursor(position), position))
        assert engine.snapshot(reload=True).cursor == Cursor(position + 1)
        index = write(engine, position + 1)  # Which shows whatever was written since the last refresh.
        assert (keys(index), chunk_keys(index)) == ([1], [(1, 0), (1, 1)])
        assert not keys(index, asking(reader=["bob"])) + chunk_keys(index, asking(reader=["bob"]))


def test_an_index_that_is_always_ahead_of_the_database_is_reported(engine):
    write(engine, 9)
    with pytest.raises(UnavailableError, match="citewell reindex"):
        for _ in range(9):
            write(engine, 5)


@pytest.mark.parametrize("part", ["documents", "chunks"])
def test_an_index_that_vanishes_is_not_made_again_by_a_write(opensearch, engine, name, part):
    index = write(engine, 1, [entry(1, "a")])
    send(opensearch, "DELETE", f"/citewell-{name}.{part}")
    for batch in (Batch([1], [], Cursor(2), 2), Batch([2], [entry(2, "b")], Cursor(2), 2)):
        with pytest.raises(IndexGoneError):
            engine.apply(batch)
    assert len(send(opensearch, "GET", f"/citewell-{name}*/_alias")[1]) == 1
    with pytest.raises(IndexGoneError):
        keys(index) + chunk_keys(index)
    assert engine.snapshot().cursor is None
    assert not engine.is_damaged()


def test_a_corrupt_shard_is_damage(opensearch, engine, name):
    write(engine, 1, [entry(key, "a") for key in range(9)])
    chunks = f"/citewell-{name}.chunks"
    (stats,) = send(opensearch, "GET", f"{chunks}/_stats/docs?level=shards")[1]["indices"].values()
    folder = Path(stats["shards"]["0"][0]["shard_path"]["data_path"], "indices", stats["uuid"], "0", "index")
    if not os.access(folder, os.W_OK):
        pytest.skip("needs an OpenSearch whose files can be changed")
    send(opensearch, "POST", f"{chunks}/_close")
    for path in folder.glob("segments_*"):
        path.write_bytes(path.read_bytes()[:-20])
    send(opensearch, "POST", f"{chunks}/_open?wait_for_active_shards=0")
    assert any(engine.is_damaged() or time.sleep(0.1) for _ in range(600))
    engine.clear()
    assert chunk_keys(write(engine, 1, [entry(1, "a")])) == [(1, 0)]


@pytest.mark.parametrize(
    ("copies", "damaged"), [(["broken"], True), (["broken", "away"], False), ([], False)]
)
def test_a_copy_on_a_node_that_is_away_may_be_sound(proxy, connect, copies, damaged):
    shards = {"0": [{"primary": True, "state": "UNASSIGNED"}]}
    state = {
        "routing_table": {"indices": {"index": {"shards": shards}}},
        "metadata": {"indices": {"index": {"in_sync_allocations": {"0": copies}}}},
    }
    broken = {"allocation_id": "broken", "store_exception": {"type": "corrupt_index_exception"}}
    explained = {"node_allocation_decisions": [{"store": {"found": False}}, {"store": broken}]}
    proxy.answer = lambda request: (200, explained if "explain" in request.path else state)
    assert connect(proxy.url).engine("any").is_damaged() == damaged


def test_what_was_meant_for_an_index_never_reaches_its_successor(host, engine, name):
    index = write(engine, 1, [entry(1, "a")])
    (other := host.engine(name)).clear()
    other.apply(Batch([], [], Cursor(1, copied=0), 1))
    with pytest.raises(IndexGoneError):
        keys(index)
    assert engine.snapshot().cursor == Cursor(1, copied=0)
    with pytest.raises(IndexGoneError):
        engine.apply(Batch([], [], Cursor(2), 2))


def test_an_older_snapshot_does_not_overlook_entries_of_readers(engine):
    index = write(engine, 1, [entry(1, "a", readers=(("ann",),))])
    assert keys(index, asking(reader=["ann"])) == [1]
    write(engine, 2, [entry(2, "a", readers=(("ann",), ("staff",)))])
    assert keys(index, asking(reader=["ann"])) == [1]


def test_requests_are_bounded_and_one_node_is_healthy(opensearch, engine, proxy, connect, name):
    entries = [entry(key, "a", tag=[f"{n:0250}" for n in range(200)]) for key in range(1, 31)]
    assert len(keys(write(connect(proxy.url).engine(name), 1, entries))) == 30
    assert 1_500_000 < max(len(request.body) for request in proxy.requests) < 2_100_000
    assert send(opensearch, "GET", f"/_cluster/health/citewell-{name}.*")[1]["status"] == "green"
