import json

from driver import Failed, failing

from harness import snapshots
from harness.personal import policies, policy
from harness.store import event


def amounts(store):
    return [json.loads(each.data)["amount"] for each in store.read("stock-1")]


def move(client, amount, **options):
    """Gives the version, whether it was a duplicate, and how many events were folded."""
    done = client.call("execute", stream="stock-1", amount=amount, **options)
    return int(done.get("version", 0)), done.get("duplicate", False), int(done.get("folded", 0))


def test_a_command_is_decided_on_the_folded_stream(client, store):
    assert move(client, 5) == (1, False, 0)
    assert move(client, -3) == (2, False, 1)
    assert move(client, 0) == (2, False, 2)
    with failing("REJECTED"):
        move(client, -3)
    assert amounts(store) == [5, -3]


def test_racers_decide_again_so_that_no_more_is_sold_than_there_is(client, store):
    move(client, 7)
    reasons = []
    for buyer in [client.start("execute", stream="stock-1", amount=-1) for _ in range(50)]:
        try:
            buyer.result()
        except Failed as failed:
            reasons.append(failed.error["reason"])
    assert reasons == ["REJECTED"] * 43
    assert amounts(store) == [7] + [-1] * 7


def test_racers_who_may_all_win_all_do(client, store):
    for each in [client.start("execute", stream="stock-1", amount=n + 1) for n in range(30)]:
        each.result()
    assert sorted(amounts(store)) == list(range(1, 31))


def test_a_command_id_makes_a_command_run_once_whatever_it_would_decide_now(client, store):
    move(client, 3)
    assert move(client, -1, commandId="sale")[:2] == (2, False)
    assert move(client, -1, commandId="sale")[:2] == (2, True)
    move(client, -2)
    for amount in (-1, 0, 9):
        assert move(client, amount, commandId="sale")[:2] == (2, True)
    assert amounts(store) == [3, -1, -2]


def test_a_snapshot_spares_the_fold(client, store):
    store.append("stock-1", [event("Moved", {"amount": 1})] * 100)
    options = {"snapshotKind": "sum/1", "snapshotEvery": 50}
    assert move(client, 1, **options) == (101, False, 100)
    for _ in range(500):  # a client may save in the background
        if (folded := move(client, 0, **options)[2]) <= 1:
            break
    assert folded <= 1
    with failing("REJECTED"):
        move(client, -102, **options)
    assert move(client, -101, **options)[0] == 102
    assert int(client.call("dropSnapshots", {"kind": "sum/1"})["dropped"]) >= 1
    assert move(client, 0, **options)[2] == 102


def test_a_snapshot_that_does_not_decode_is_passed_over(client, store):
    store.append("stock-1", [event("Moved", {"amount": 1})] * 3)
    assert snapshots.save(store, snapshots.load(store, "stock-1"), "sum/1", data=b"no sum")
    assert move(client, -3, snapshotKind="sum/1", snapshotEvery=50) == (4, False, 3)


def test_a_stored_command_keeps_its_answer_though_its_events_would_now_be_refused(client, store):
    assert move(client, 3, commandId="delivery")[:2] == (1, False)
    store.erase("stock-1")
    for subject, refusal in ("{stream}", "SUBJECT_ERASED"), ("{/id}", "POLICY_UNMET"):
        rules = policies(policy("Moved", subject, ["/amount"]))
        store.apply(rules, accept_clear=True, replace=True)
        with failing(refusal):
            move(client, 3, commandId="another")
        for amount in (3, 4):
            assert move(client, amount, commandId="delivery")[:2] == (1, True)
