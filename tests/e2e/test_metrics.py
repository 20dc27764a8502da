"""What Prometheus gets."""

import re
import time

from harness.groups import fill
from harness.personal import signed_up
from harness.server import ROOT, wait_until
from harness.store import MIB, blob, event, outcome, part, query, refused, request, unless
from harness.web import fetch, metrics, promtool

APPEND = 'method="quipu.v1.EventStore/Append"'
MANUAL = (ROOT / "docs" / "operating.md").read_text()


def families(server):
    return set(re.findall(r"# TYPE (\w+)", fetch(server, "/metrics").text))


def aged(seconds, make=event, **fields):
    return make(recorded_at={"seconds": int(time.time()) - seconds}, **fields)


def test_promtool_accepts_an_empty_store_and_a_busy_one(store, server, groups):
    promtool("check", "metrics", input=fetch(server, "/metrics").text)
    store.append("user-1", [signed_up("u1")])
    store.erase("u1")
    with refused("VERSION_CONFLICT"):
        store.append("user-1", [event()], expect=0)
    groups.join('a"} 1 \\n é{').leave()
    promtool("check", "metrics", input=fetch(server, "/metrics").text)
    assert metrics(server)[r'quipu_group_lag_events{group="a\"} 1 \\n é{"}'] == 1


def test_the_manual_names_every_metric_and_no_other(server):
    assert set(re.findall(r"`((?:quipu|process)_\w+)", MANUAL)) == families(server)


def test_calls_are_counted_by_code_and_timed(faults):
    store = faults.store
    with faults.on("hold-sync"):
        slow = store.begin(request(part("cart-7", [event()])))
        faults.wait_for_held_sync()
        time.sleep(0.25)
    outcome(slow)
    with refused("VERSION_CONFLICT"):
        store.append("cart-7", [event()], expect=0)
    wait_until(lambda: metrics(store.server)["quipu_open_calls"] == 0)

    seen = metrics(store.server)
    assert seen[f'quipu_calls_total{{{APPEND},code="OK"}}'] == 1
    assert seen[f'quipu_calls_total{{{APPEND},code="ABORTED"}}'] == 1
    assert seen[f"quipu_call_duration_seconds_count{{{APPEND}}}"] == 2
    assert seen[f'quipu_call_duration_seconds_bucket{{{APPEND},le="0.2"}}'] <= 1
    assert 0.25 <= seen[f"quipu_call_duration_seconds_sum{{{APPEND}}}"] < 120
    # A commit ends a moment after its answer.
    wait_until(lambda: metrics(store.server)["quipu_write_queue_bytes"] == 0)
    assert 0.25 <= metrics(store.server)["quipu_commit_duration_seconds_sum"] < 120


def test_each_append_of_a_batch_is_counted_and_they_commit_as_one_group(store, server):
    keyed = request(part("cart-1", [event(tags=["t"])]), key="k")
    store.batch(
        [keyed]
        + [request(part("cart-1", [event()], expect=0))] * 2
        + [request(part("cart-2", [event()]), condition=unless(query(tags=["t"])))] * 3
        + [request(part("", [event()]))] * 4
    )
    seen = metrics(server)
    assert seen["quipu_commit_group_appends_sum"] == 10
    assert seen['quipu_commit_group_appends_bucket{le="5"}'] == 0
    assert seen['quipu_commit_group_appends_bucket{le="10"}'] == 1

    store.send(keyed)
    seen = metrics(server)
    counts = {
        "stored": 1,
        "duplicate": 1,
        "version_conflict": 2,
        "condition_failed": 3,
        "failed": 4,
    }
    assert {each: seen[f'quipu_appends_total{{outcome="{each}"}}'] for each in counts} == counts


def test_the_store_s_figures_outlast_a_restart(store, server):
    store.append("user-1", [signed_up("u1"), signed_up("u2"), signed_up("u3")])
    store.erase("u1")
    server.restart()
    seen = metrics(server)
    names = ("head_position", "events_total", "streams", "subjects", "erasures_total")
    assert [seen[f"quipu_{name}"] for name in names] == [4, 3, 1, 2, 1]
    assert seen["quipu_disk_used_bytes"] == store.info().disk_bytes
    assert seen["quipu_disk_free_bytes"] > 0


def subscription_lag(server):
    seen = metrics(server)
    return seen["quipu_subscription_lag_events"], seen["quipu_subscription_lag_seconds"]


def test_a_stalled_subscription_lags_until_it_reads_on(store, server):
    stalled = store.on_new_connection(**{"http2.bdp_probe": 0}).subscribe()
    assert next(stalled).caught_up
    for _ in range(20):
        store.append("film-1", [aged(1000, blob, size=MIB)])
    wait_until(lambda: subscription_lag(server)[0] >= 10)
    events, seconds = subscription_lag(server)
    assert events < 20
    assert 1000 <= seconds < 1200
    stalled.until(20)
    assert subscription_lag(server) == (0, 0)


def test_an_idle_subscription_does_not_lag_behind_others_events(store, server, groups):
    idle = store.subscribe("cart-7", heartbeat_ms=3_600_000)
    assert next(idle).caught_up
    member = groups.join()
    fill(store, ["other-1"] * 100)
    time.sleep(1.2)
    assert subscription_lag(server) == (0, 0)
    assert metrics(server)["quipu_subscriptions"] == 1
    member.leave()


def test_a_group_lags_with_or_without_members(store, server, groups):
    def gauges():
        seen = metrics(server)
        names = ("lag_events", "lag_seconds", "members", "pending_erasures")
        return [seen[f'quipu_group_{name}{{group="mail"}}'] for name in names]

    groups.join().leave()
    store.append("cart-7", [aged(1000), aged(10), signed_up("u1")])
    store.erase("u1")
    events, seconds, members, erasures = gauges()
    assert (events, members, erasures) == (3, 0, 1)
    assert 1000 <= seconds < 1200
    member = groups.join()
    member.work(3)
    assert gauges()[:3] == [0, 0, 1]


def test_the_number_of_series_is_bounded(store, server, groups):
    for number in range(200):
        groups.join(f"group-{number:03}").leave()
    before = metrics(server)
    groups.join("one-too-many").leave()
    fill(store, [f"category{number}-1" for number in range(50)])
    with refused("UNKNOWN_METHOD"):
        store.call("/quipu.v1.EventStore/Forget", b"")
    after = metrics(server)
    assert (before["quipu_groups_truncated"], after["quipu_groups_truncated"]) == (0, 1)
    assert after.keys() == before.keys()


def test_promtool_accepts_the_manual_s_alerts_and_their_metrics_exist(server, tmp_path):
    (rules,) = re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)
    (tmp_path / "rules.yaml").write_text(rules)
    promtool("check", "rules", tmp_path / "rules.yaml")
    assert set(re.findall(r"quipu_\w+", rules)) <= families(server)
