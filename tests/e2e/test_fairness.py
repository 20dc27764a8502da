"""One costly request does not hold up the others, and still gets the right answer."""

import time

from harness.store import event, outcome, part, query, reasons, request, unless

# Every record has both tags, and no event has: the indexes cannot rule anything out.
BOTH_TAGS = {"tags": ["a", "b"]}


def fill(store):
    store.append("big", [event(tags=["a"]), event(tags=["b"])] * 10_000)


def test_a_slow_condition_lets_other_appends_pass(store):
    fill(store)
    slow = store.begin(request(part("x", [event()]), condition=unless(query(*[BOTH_TAGS] * 1024))))
    time.sleep(0.05)
    quick = store.append("y", [event()])
    assert quick.last_position < outcome(slow).last_position


def test_a_slow_condition_finds_a_match_at_the_end_of_the_log(store):
    fill(store)
    match = store.append("y", [event(**BOTH_TAGS)])
    costly = request(part("x", [event()]), condition=unless(query(*[BOTH_TAGS] * 100)))
    (result,) = store.batch([costly])
    assert reasons([result]) == ["CONDITION_FAILED"]
    assert result.failure.position == match.last_position


def test_a_batch_of_slow_conditions_is_decided_in_order(store):
    fill(store)
    condition = unless(query(**BOTH_TAGS))
    harmless = request(part("x", [event(tags=["a"]), event(tags=["b"])]), condition=condition)
    matching = request(part("x", [event(**BOTH_TAGS)]), condition=condition)
    results = store.batch([harmless] * 20 + [matching] + [harmless] * 5)
    assert reasons(results) == ["OK"] * 21 + ["CONDITION_FAILED"] * 5
    assert len(store.read("x")) == 41
