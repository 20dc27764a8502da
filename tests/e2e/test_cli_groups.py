import json
import signal

import pytest

from harness.command import load, next_line, on_terminal, printed, running
from harness.groups import fill, lanes
from harness.personal import signed_up
from harness.server import PATIENCE_S, wait_until
from harness.store import blob, event, query

CONSUME = ("subscribe", "--group", "mail")


def field(result, name="position"):
    return [line.get(name) for line in printed(result)]


def next_position(process):
    return json.loads(next_line(process.stdout))["position"]


def park(groups, store, count):
    fill(store, lanes(count))
    member = groups.join(window=count, member="worker\u202e-1")
    member.send(parks=[each.position for each in member.take(count)])
    member.confirm()
    return member


def test_each_run_goes_on_where_the_last_stopped_under_the_groups_query(store, quipu):
    fill(store, ["cart-1", "order-1"] * 5)
    first = quipu(*CONSUME, "--category", "cart", "--after", 1, "--limit", 2)
    assert printed(first) == printed(quipu("read", "--category=cart", "--after=1", "--limit=2"))
    assert "creating the group 'mail'" in first.stderr
    second = quipu(*CONSUME, "--limit", 2)
    assert (field(second), second.stderr) == ([7, 9], "")
    differing = quipu(*CONSUME, "--category", "order")
    assert (differing.returncode, differing.stdout) == (1, "")
    assert "query" in differing.stderr


def test_what_could_not_be_written_is_not_acknowledged_and_is_marked_next_time(
    store, quipu, server
):
    fill(store, lanes(2))
    with open("/dev/full", "w") as full, running(server, *CONSUME, stdout=full) as process:
        assert process.wait(PATIENCE_S) == 1
    assert "[delivery 2] {}" in on_terminal(server, *CONSUME, "--limit", 1, columns=200)
    again = quipu(*CONSUME, "--limit", 1)
    assert field(again) == [2]
    assert field(again, "delivery")[0] >= 2
    assert load(quipu, again.stdout.replace("lane-1", "copy-1")).returncode == 0


def test_an_event_stuck_in_a_full_pipe_is_not_acknowledged(store, groups, server):
    store.append("film-1", [blob(1_000_000)])
    with running(server, *CONSUME) as process:
        assert process.stdout.read(1) == b"{"
        assert groups.describe().lag_events == 1
    assert len(groups.join().take()) == 1


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_makes_it_leave_with_everything_acknowledged(store, groups, server, how):
    fill(store, lanes(3))
    with running(server, *CONSUME, "--member", "shell", "--window", 5) as process:
        assert [next_position(process) for _ in range(3)] == [1, 2, 3]
        assert [(each.name, each.window) for each in groups.describe().members] == [("shell", 5)]
        process.send_signal(how)
        assert process.wait(PATIENCE_S) == 0
    server.kill()
    server.start()
    assert groups.describe().lag_events == 0


def test_it_outlasts_a_restart_and_a_reset_but_not_a_deletion(store, groups, server):
    fill(store, lanes(1))
    with running(server, *CONSUME) as process:
        assert next_position(process) == 1
        wait_until(lambda: groups.describe().lag_events == 0)
        server.restart()
        fill(store, lanes(1))
        assert next_position(process) == 2
        groups.reset(after_position=1)
        assert next_position(process) == 2

        process.send_signal(signal.SIGSTOP)
        server.restart()
        groups.delete()
        process.send_signal(signal.SIGCONT)
        assert process.wait(PATIENCE_S) == 1
    assert groups.list() == []


def test_it_prints_and_acknowledges_erasures(store, groups, quipu):
    groups.join().leave()
    store.append("user-1", [signed_up("c-1")])
    store.erase("c-1")
    lines = {line["stream"]: line["data"] for line in printed(quipu(*CONSUME, "--limit", 1))}
    assert (lines["user-1"], lines["$erasures"]["subject"]) == ({"email": None}, "c-1")
    assert groups.describe().erasures_pending == 0


def test_groups_are_listed_and_described(store, groups, quipu, server):
    assert "no groups" in on_terminal(server, "groups")
    member = park(groups, store, 1200)
    groups.join("audit", query=query({"stream": "s"}, {"types": ['"A"'], "tags": ["x"]})).leave()
    audit, mail = printed(quipu("groups"))
    assert audit["query"] == {"items": [{"stream": "s"}, {"types": ['"A"'], "tags": ["x"]}]}
    assert (mail["member_count"], mail["lag_events"], mail["parked_count"]) == (1, 1200, 1200)

    assert "100 of 1200" in quipu("groups", "mail").stderr
    (detail,) = printed(quipu("groups", "mail", "--limit", 5000))
    assert sorted(each["stream"] for each in detail["parked"]) == sorted(lanes(1200))
    assert detail["members"][0]["window"] == 1200

    assert on_terminal(server, "groups").split("\n")[2].split()[:3] == ["mail", "1", "1200"]
    summary, members, parked = on_terminal(server, "groups", "mail").split("\n\n")
    assert "PARKED COUNT" in summary
    assert "worker\\u202e-1" in members.lower()
    assert parked.split()[:3] == ["POSITION", "STREAM", "VERSION"]
    member.leave()


def test_groups_are_released_reset_and_deleted(store, groups, quipu):
    park(groups, store, 3).leave()
    assert field(quipu("groups", "release", "mail", "--stream=lane-0", "--skip"), "released") == [1]
    assert field(quipu("groups", "release", "mail", "--all"), "released") == [2]
    assert sorted(field(quipu(*CONSUME, "--limit", 2))) == [2, 3]
    store.append("lane-0", [event()])
    assert field(quipu("groups", "reset", "mail", "--from-now")) == [4]
    assert field(quipu("groups", "reset", "mail", "--after", 0)) == [0]
    assert field(quipu(*CONSUME, "--limit", 1)) == [1]
    assert field(quipu("groups", "delete", "mail"), "deleted") == [True]
    missing = quipu("groups", "mail")
    assert (missing.returncode, "mail" in missing.stderr) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("groups reset mail", "give one of"),
        ("groups reset mail --after 0 --from-now", "give one of"),
        ("groups release mail", "--stream or --all"),
        ("groups delete", "missing GROUP"),
        ("groups remove mail", "too many"),
        ("groups --limit 5", "needs a GROUP"),
        ("subscribe --window 5", "need --group"),
        ("subscribe --group mail --window 10001", "1 to 10000"),
        ("subscribe --group mail --checkpoints", "--checkpoints"),
        ("subscribe --group=", "empty"),
    ],
)
def test_wrong_usage_names_its_cause(quipu, arguments, cause):
    result = quipu(*arguments.split())
    assert (result.returncode, cause in result.stderr) == (2, True), result.stderr
