"""What the model test does not reach: large reads, paging, and the store's description."""

import time

from harness.server import wait_until
from harness.store import MIB, Store, blob, event, part, positions, query, request


def test_a_read_of_nothing_still_gives_the_head_and_the_version(store):
    store.append("cart-7", [event()] * 2)
    store.append("other-1", [event()])
    for stream, bounds, version in (("cart-70", {}, 0), ("cart-7", {"to_version": 0}, 2)):
        (response,) = store.read_responses(stream, **bounds)
        assert (list(response.events), response.head, response.stream_version) == ([], 3, version)


def test_a_read_ends_at_the_head_it_began_with(store):
    for _ in range(40):
        store.append("film-1", [blob(MIB)])
    responses = store.read_responses("film-1")
    events = responses.take(1)
    store.append("film-1", [event()])
    events += [e for response in responses for e in response.events]
    assert positions(events) == list(range(1, 41))
    assert (responses.last.head, responses.last.stream_version) == (40, 40)


def loaded(store, stream, **bounds):
    responses = list(store.read_responses(stream, **bounds))
    (version,) = {response.stream_version for response in responses}
    return version, [each.version for response in responses for each in response.events]


def test_a_search_that_leaps_past_a_streams_end_does_not_move_that_end(store):
    for stream, type in [("cart-7", "Opened"), ("cart-7", "Filled"), ("cart-8", "Paid")]:
        store.append(stream, [event(type)])
    assert store.read(query=query(stream="cart-7", types=["Paid"])) == []
    assert loaded(store, "cart-7", after_version=1) == (2, [2])


def test_streams_that_a_full_cache_turns_away_load_whole(start_server):
    """They take 95 MB, and the cache has 86."""
    store = Store(start_server("--memory", "256MiB"))
    streams, count = [f"tape-{n}" for n in range(440)], 60
    for _ in range(count):
        store.batch([request(part(stream, [blob(3500)])) for stream in streams])
    store.server.restart()
    for stream in streams:
        assert loaded(store, stream) == (count, list(range(1, count + 1)))
    for version in range(count + 1, count + 4):
        store.append(streams[-1], [event()], expect=version - 1)
        store.append("other-1", [event()])
        assert loaded(store, streams[-1]) == (version, list(range(1, version + 1)))


def test_the_checkpoint_of_a_backward_read_is_the_head(store):
    store.append("cart-7", [event()] * 3)
    response = next(store.read_responses(backwards=True, limit=1, to_position=2))
    store.append("cart-7", [event()])
    assert positions(store.read(after_checkpoint=response.checkpoint)) == [4]


def test_a_rare_match_is_found_past_many_near_misses(store):
    misses = [event(tags=["red"]), event(tags=["round"])] * 10_000
    store.append("toy-1", [*misses, event(tags=["round", "red"]), *misses])
    for backwards in (False, True):
        found = store.read(query=query(tags=["red", "round"]), backwards=backwards)
        assert positions(found) == [20_001]


def test_abandoned_reads_are_freed(store):
    for _ in range(40):
        store.append("film-1", [blob(1000)] * 250)
    for _ in range(1000):
        responses = store.read_responses()
        next(responses)
        responses.cancel()
    wait_until(lambda: store.info().open_calls == 1)
    assert store.append("film-1", [event()]).first_position == 10_001


def test_streams_are_listed_a_thousand_at_a_time_by_default(store):
    names = [f"s-{n}" for n in range(2500)]
    store.send(request(*(part(name, [event()]) for name in names)))
    pages = [store.list_streams()]
    while pages[-1].next_after:
        pages.append(store.list_streams(after=pages[-1].next_after))
    assert [len(page.streams) for page in pages] == [1000, 1000, 500]
    assert [s.stream for page in pages for s in page.streams] == sorted(names)


def test_the_largest_page_of_streams_fits_a_default_client(store):
    for start in range(0, 10_000, 2500):
        store.send(request(*(part(f"{n:x>255}", [event()]) for n in range(start, start + 2500))))
    page = store.list_streams(limit=10_000)
    assert (len(page.streams), page.next_after) == (10_000, "")


def test_info_describes_the_store_across_a_restart(store, server):
    store.send(request(part("a-1", [event()] * 2), part("b-1", [event()])))
    before = store.info()
    server.restart()
    after = store.info()
    for info in (before, after):
        assert (info.head, info.events, info.streams) == (3, 3, 2)
        assert (info.open_calls, info.subscriptions) == (1, 0)
        assert info.server_version and info.store_id and info.format and info.disk_bytes
        assert time.time() - 120 < info.started_at.seconds <= time.time()
    assert (after.store_id, after.checkpoint) == (before.store_id, before.checkpoint)
