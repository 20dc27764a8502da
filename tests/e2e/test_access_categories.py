"""A token that is limited to categories learns nothing of the others, and changes nothing there."""

import random

import pytest

from harness import snapshots
from harness.groups import Groups, fill
from harness.personal import signed_up
from harness.store import event, part, positions, query, reasons, refused, request, unless

OURS = ["order-1", "order", "cart-1"]
THEIRS = ["payroll-1", "orders-1", "orde-1"]


@pytest.fixture
def root(guarded):
    streams = [stream for pair in zip(OURS, THEIRS, strict=True) for stream in pair]
    fill(guarded.root, streams, lambda: event(tags=["t"]))
    return guarded.root


@pytest.fixture
def limited(guarded, root):
    return guarded.caller("read,append,unseal,admin", "order,cart")


def streams(events):
    return [each.stream for each in events]


@pytest.mark.parametrize(
    "selection", [query(), query({}), query(types=["Happened"]), query(tags="t")]
)
def test_a_query_that_names_no_category_gives_only_the_tokens_own(limited, selection):
    assert streams(limited.read(query=selection)) == OURS
    assert streams(limited.read(query=selection, backwards=True, limit=2)) == OURS[:0:-1]
    assert streams(limited.subscribe(query=selection).until(6)) == OURS


def test_of_an_append_across_categories_only_the_tokens_part_is_read(root, limited):
    root.send(request(*(part(name, [event()]) for name in ("payroll-1", "cart-1", "payroll-2"))))
    assert streams(limited.subscribe(after_position=6).until(9)) == ["cart-1"]


@pytest.mark.parametrize(
    "stream", ["payroll-1", "payroll-none", "$erasures", "$schema", "$exports"]
)
def test_naming_another_stream_is_refused_whether_or_not_it_exists(limited, stream):
    selections = [{"stream": stream}, {"query": query({"category": "order"}, {"stream": stream})}]
    selections += [{"query": query(category=stream.split("-")[0])}]
    selections += [{"stream": stream, "after_version": 9}]
    for selection in selections:
        with refused("FORBIDDEN") as failure:
            limited.read(**selection)
        assert failure.actual_version == 0
        with refused("FORBIDDEN"):
            next(limited.subscribe(**selection))


def test_streams_are_listed_by_page_as_if_the_others_were_not_there(guarded, seed):
    chance = random.Random(seed)
    names = {"".join(chance.choices("ab-!.", k=chance.randint(1, 4))) for _ in range(300)}
    fill(guarded.root, names)
    guarded.root.erase("p-1")
    categories = ["a", "a!", "b.", "ab", "zz"]
    reader = guarded.caller("read", ",".join(categories))
    for prefix in ["", "a", "b", "a-", "$"]:
        page = reader.list_streams(prefix=prefix, limit=3)
        listed = streams(page.streams)
        while page.next_after:
            page = reader.list_streams(prefix=prefix, limit=3, after=page.next_after)
            listed += streams(page.streams)
        allowed = [name for name in sorted(names) if name.split("-")[0] in categories]
        assert listed == [name for name in allowed if name.startswith(prefix)]


def test_an_append_neither_writes_nor_checks_another_stream(root, limited):
    ours = part("order-1", [event()])
    for theirs in [
        part("payroll-1", [event()]),
        part("payroll-1", [], 0),
        part("payroll-1", [], 1),
    ]:
        with refused("FORBIDDEN") as failure:
            limited.send(request(ours, theirs))
        assert (failure.field, failure.actual_version) == ("streams[1].stream", 0)
    assert root.info().head == 6
    assert reasons(limited.batch([request(theirs), request(ours)])) == ["FORBIDDEN", "OK"]


def test_a_token_may_read_more_categories_than_it_appends_to(guarded, root):
    caller = guarded.caller("read,append", "order,cart", "--append-categories", "order")
    assert streams(caller.read()) == OURS
    assert caller.send(request(part("order-1", [event()]), part("cart-1", [], 1))).last_position
    with refused("FORBIDDEN"):
        caller.append("cart-1", [event()])
    with refused("FORBIDDEN"):
        snapshots.take(caller, "cart-1")


def test_a_condition_that_could_match_other_events_is_refused_not_narrowed(guarded, limited):
    wide = [query(), query(tags="t"), query(tags="x"), query({"category": "cart"}, {"tags": "t"})]
    for selection in [*wide, query(stream="payroll-1"), query(stream="$erasures")]:
        with refused("FORBIDDEN") as failure:
            limited.append("order-1", [event()], condition=unless(selection))
        assert failure.position == 0
    within = unless(query(category="cart", tags="t"))
    with refused("CONDITION_FAILED"):
        limited.append("order-1", [event()], condition=within)
    with refused("FORBIDDEN"):
        guarded.caller("append").append("order-1", [event()], condition=within)


def test_a_key_tells_nothing_of_an_append_in_another_category(root, limited):
    root.append("payroll-1", [event()], key="theirs")
    root.send(request(part("order-1", [event()]), part("payroll-1", [event()]), key="both"))
    many = [f"order-{number}" for number in range(9)]
    root.send(request(*(part(name, [event()]) for name in [*many, "payroll-1"]), key="last"))
    with refused("FORBIDDEN"):
        limited.append("payroll-1", [event()], key="theirs")
    for key in ("theirs", "both", "last"):
        with refused("KEY_REUSED") as failure:
            limited.append("order-1", [event()], key=key)
        assert not failure.HasField("first_answer")
        assert "position" not in failure.message
    first = limited.append("order-1", [event()], key="ours")
    assert limited.append("order-1", [event()], key="ours").duplicate
    with refused("KEY_REUSED") as failure:
        limited.append("order-2", [event()], key="ours")
    assert failure.first_answer == first


def test_info_has_counts_only_for_admins_and_those_who_read_everything(guarded, root):
    info = guarded.caller("read,append", "order").info()
    shown = {field.name for field, _ in info.ListFields()} - {"counts_withheld"}
    assert shown == {"server_version", "store_id", "format", "head", "checkpoint", "started_at"}
    assert [guarded.caller(right).info().events for right in ("read", "admin")] == [6, 6]


def test_only_erasures_of_subjects_in_its_categories_reach_a_reader(root, limited):
    root.append("order-1", [signed_up("customer"), signed_up("both")])
    root.append("payroll-1", [signed_up("employee"), signed_up("both")])
    member = Groups(limited).join(query=query(category="order"))
    receipts = [root.erase(each).erasure for each in ("employee", "customer", "nobody", "both")]

    subscription, told = limited.subscribe("cart-1"), []
    while not subscription.last or not subscription.last.caught_up:
        told += next(subscription).erasures
    for erasures in (told, member.take_erasures(2)):
        seen = [(e.subject, e.caller, e.events, e.values) for e in erasures]
        assert seen == [("customer", "", 0, 0), ("both", "", 0, 0)]
    member.send(erasure_acks=positions(told))
    member.confirm()
    assert Groups(root).describe().erasures_pending == 0
    assert list(next(root.subscribe("cart-1")).erasures) == receipts


def test_snapshots_of_other_streams_are_out_of_reach(root, limited):
    for stream in ("order-1", "payroll-1"):
        snapshots.take(root, stream)
    for attempt in (
        lambda: snapshots.load(limited, "payroll-1"),
        lambda: snapshots.save(limited, snapshots.load(root, "payroll-1"), data=b"forged"),
        lambda: snapshots.drop(limited, stream="payroll-1"),
        lambda: snapshots.drop(limited),
    ):
        with refused("FORBIDDEN"):
            attempt()
    assert snapshots.start_of(root, "payroll-1") == 1
    assert snapshots.drop(limited, stream="order-1") == 1


def test_a_group_is_joined_and_listed_only_by_those_who_may_read_all_of_it(root, limited):
    selections = {"all": query(), "pay": query(category="payroll"), "tag": query(tags="t")}
    selections["ours"] = query({"category": "order"}, {"stream": "cart-1"})
    for name, selection in selections.items():
        member = Groups(root).join(name, query=selection)
        member.send(parks=positions(member.take()[:1]))
        member.leave()
    groups = Groups(limited)
    assert [(g.group, streams(g.parked)) for g in groups.list()] == [("ours", ["order-1"])]
    for name in ("all", "pay", "tag"):
        with refused("FORBIDDEN"):
            groups.describe(name)
        with refused("FORBIDDEN"):
            groups.join(name, query=selections[name])
        with refused("GROUP_DIFFERS"):
            groups.join(name, query=selections["ours"])
    assert streams(groups.join("ours", query=selections["ours"]).work(2)) == OURS[1:]


def test_what_spans_the_whole_store_is_refused_to_a_limited_token(root, limited):
    root.append("order-1", [signed_up("p-1")])
    step = {"op": "default", "path": "/a", "value": 1}
    rules = {"upcasters": [{"type": "Happened", "from": 1, "steps": [step]}]}
    with refused("FORBIDDEN"):
        limited.export_subject("p-1")
    with refused("FORBIDDEN"):
        limited.apply(rules, dry_run=True)
    with refused("FORBIDDEN"):
        limited.schemas()
    assert root.apply(rules, dry_run=True).samples
