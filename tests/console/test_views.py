"""Each view, in Chromium against a real server."""

import json
import re
from datetime import UTC, datetime

from playwright.sync_api import expect

from harness.command import printed
from harness.personal import EMAIL, mark, policies, policy, signed_up
from harness.store import event, part, request
from harness.upcasters import chain, move, step


def entries(page):
    return page.locator(".timeline > li")


def test_a_permit_case_is_found_followed_and_seen_to_be_erased(
    page, store, quipu, shared_data, screenshot
):
    permits = shared_data / "permits.jsonl"
    types = {json.loads(line)["type"] for line in permits.read_text().splitlines()}
    store.apply(policies(*(policy(each, "{stream}", ["/responsible"]) for each in types)))
    printed(quipu("import", permits))

    page.goto(f"{store.server.url}/#/streams")
    page.get_by_label("Name starts with").fill("case-928")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="case-9289").click()
    expect(entries(page)).to_have_count(25)
    expect(page.locator("mark", has_text="sealed")).to_have_count(25)

    late = {"channel": "Desk", "responsible": "Resource99"}
    store.append("case-9289", [event("Confirmation of receipt", late)], expect=25)
    expect(entries(page)).to_have_count(26)
    screenshot("timeline")
    page.get_by_label("Show personal values").check()
    expect(entries(page).first).to_contain_text('"responsible": "Resource99"')

    store.erase("case-9289")
    expect(entries(page).first).to_contain_text('"channel": "Desk", "responsible": erased')
    expect(page.locator("mark.erased")).to_have_count(26)
    page.get_by_role("link", name="Erasures").click()
    expect(page.get_by_role("row").nth(1)).to_have_text(re.compile(r"case-9289.*UTC.*26"))


def test_a_timeline_is_cut_off_and_paged_and_each_view_has_a_link(page, store):
    events = [event(data=number) for number in range(1, 121)]
    for number, each in enumerate(events):
        each.recorded_at.FromDatetime(datetime(2020, 1, 1, number // 60, number % 60, 0, 5, UTC))
    store.append("tape-1", events)

    def expect_versions(newest, oldest):
        numbers = [f"v{version}" for version in range(newest, oldest - 1, -1)]
        expect(page.locator(".number")).to_have_text(numbers)
        page.reload()
        expect(page.locator(".number")).to_have_text(numbers)

    page.goto(f"{store.server.url}/#/events?stream=tape-1")
    expect_versions(120, 71)
    page.get_by_role("link", name="Older").click()
    expect_versions(70, 21)
    page.get_by_label("Up to version").fill("7")
    page.get_by_role("button", name="Cut off").click()
    expect_versions(7, 1)
    expect(page.get_by_role("link", name="Older")).to_have_count(0)
    page.get_by_label("Recorded until").fill("2020-01-01T00:02")
    page.get_by_role("button", name="Cut off").click()
    expect_versions(3, 1)
    page.go_back()
    expect_versions(7, 1)


def test_a_query_is_followed_until_that_is_switched_off(page, store):
    page.goto(f"{store.server.url}/#/events?category=cart&tag=rush")
    expect(page.get_by_text("No event matches")).to_be_visible()
    for stream, tags in (("cart-1", []), ("order-1", ["rush"]), ("cart-2", ["rush"])):
        store.append(stream, [event(tags=tags)])
    expect(entries(page)).to_have_text([re.compile("cart-2")])

    page.get_by_label("Live").uncheck()
    with page.expect_response(re.compile("api/read")):
        page.get_by_label("Show personal values").check()
    store.append("cart-3", [event(tags=["rush"])])
    page.wait_for_timeout(1500)
    expect(entries(page)).to_have_count(1)
    page.get_by_label("Live").check()
    expect(entries(page)).to_have_count(2)


def test_an_event_shows_exact_numbers_both_forms_and_its_marks(page, store, screenshot):
    data = b'{"price":"12.50","n":[12345678901234567890123,1.50,1e400],"n":{},"to":[{"a/b":"%s"}]}'
    marks = [mark("kim", "/to/*/a~1b", keys=["ip"])]
    priced = event("Priced", data % EMAIL.encode(), personal=marks, metadata={"ip": "192.0.2.7"})
    store.append("cart-1", [priced])
    steps = move("/price", "/minor"), step("scale", "/minor", digits=2), move("/to", "/sent")
    store.apply(chain(*steps, type="Priced"))

    bodies = []
    page.on("response", lambda response: "/api/" in response.url and bodies.append(response))
    page.goto(f"{store.server.url}/#/event?position=1")
    stored, upcast = page.locator("pre").nth(0), page.locator("pre").nth(1)
    expect(stored).to_have_text(
        '{ "price": "12.50", "n": [ 12345678901234567890123, 1.50, 1e400 ], "n": {}, '
        '"to": [ { "a/b": sealed } ] }'
    )
    expect(upcast).to_contain_text('"minor": 1250')
    expect(upcast).to_contain_text('"sent": [ { "a/b": sealed } ]')
    expect(page.get_by_text("ip: sealed")).to_be_visible()
    assert stored.bounding_box()["y"] == upcast.bounding_box()["y"]
    assert not any(EMAIL in each.text() or "192.0.2.7" in each.text() for each in bodies[:2])

    page.get_by_label("Show personal values").check()
    expect(page.locator("pre mark.personal")).to_have_text([f'"{EMAIL}"'] * 2)
    expect(page.get_by_text("ip: 192.0.2.7")).to_be_visible()
    screenshot("event")


def test_payloads_that_are_large_deep_or_not_json_are_shown(page, store):
    payloads = [
        event(data=b"[" * 256 + b"]" * 256),
        event(data=b"[" + b"0," * 900_000 + b"0]"),
        event(data=b'"' + b"\\n" * 900_000 + b'"'),
        event(data=b"\xff\x00", content_type="image/png"),
        event(data=b"scan", content_type="text/plain", personal=[mark("kim")]),
    ]
    for each in payloads:
        store.append("odd-1", [each])
    for position, text in enumerate(
        ["[ [ [", "Cut after", "Cut after", "base64: /wA=", "sealed"], 1
    ):
        page.goto(f"{store.server.url}/#/event?position={position}")
        expect(page.get_by_role("heading", level=1)).to_contain_text(f"position {position}")
        expect(page.locator(".forms")).to_contain_text(text)
    page.goto(f"{store.server.url}/#/events?stream=odd-1")
    expect(entries(page)).to_have_count(3)
    page.get_by_role("link", name="Older").click()
    expect(entries(page).first).to_contain_text("v2")


def test_schemas_show_as_chains(page, store, screenshot):
    store.apply(chain(move("/price", "/minor"), type="Priced") | policies(policy("Priced")))
    store.apply(chain(step("default", "/limit", value=2**70 + 1), type="Priced", version=2))
    page.goto(f"{store.server.url}/#/schemas")
    expect(entries(page)).to_have_text(
        [
            re.compile(r'v1seals /email for \{/id\}move.*"/price"'),
            re.compile(rf"v2default.*{2**70 + 1}"),
            "v3",
        ]
    )
    screenshot("schemas")


def test_a_group_shows_its_members_and_leads_to_its_parked_events(page, store, groups, screenshot):
    store.append("cart-1", [event("Poison"), event()])
    member = groups.join("mailer", member="worker-1", window=1)
    member.send(parks=[member.take()[0].position])
    page.goto(f"{store.server.url}/#/groups")
    page.get_by_role("link", name="mailer").click()
    expect(page.get_by_role("cell", name="worker-1")).to_be_visible()
    expect(page.get_by_text("2 events, of which 1 are parked")).to_be_visible()
    screenshot("group")
    page.get_by_role("link", name="Poison").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Event at position 1")


def test_the_overview_charts_appends_and_lag_as_they_come(page, store, groups, screenshot):
    groups.join("mailer").leave()
    page.goto(store.server.url)
    expect(page.locator(".tiles")).to_contain_text("Serving")
    rate, latency = (page.locator("figcaption b").nth(number) for number in (0, 2))
    expect(rate).to_have_text("0")
    expect(latency).to_have_text("–")  # noqa: RUF001
    sent = 0
    while not (re.match("[1-9]", rate.inner_text()) and "ms" in latency.inner_text()):
        store.batch([request(part(f"cart-{number}", [event()])) for number in range(5)])
        sent += 5
    expect(page.get_by_role("row", name="mailer")).to_contain_text(f"{sent:,}")
    expect(page.locator(".tiles")).to_contain_text(f"Events{sent:,}")
    screenshot("overview")


def test_it_works_by_keyboard_and_keeps_the_focus_as_events_arrive(page, store):
    store.append("user-1", [signed_up("kim")])

    def tab_to(target):
        expect(target).to_be_visible()
        for _ in range(30):
            if target.evaluate("each => each === document.activeElement"):
                break
            page.keyboard.press("Tab")
        expect(target).to_be_focused()

    page.goto(store.server.url)
    for name in ("Streams", "user-1"):
        tab_to(page.get_by_role("link", name=name))
        page.keyboard.press("Enter")
    tab_to(page.get_by_role("link", name="SignedUp"))
    store.append("user-1", [event()])
    expect(entries(page)).to_have_count(2)
    page.keyboard.press("Enter")
    expect(page.locator("pre")).to_contain_text("sealed")
    tab_to(page.get_by_label("Show personal values"))
    page.keyboard.press("Space")
    expect(page.locator("pre")).to_contain_text(EMAIL)


def test_it_says_when_the_server_is_away_and_what_is_wrong_with_a_link(page, store):
    for link, cause in [
        ("events?stream=cart-1&version=x", "to_version: must be a whole number"),
        ("events?until=noon", "until: must be a time"),
        ("event?position=9", "beyond the head"),
        ("groups?group=nobody", "nobody"),
    ]:
        page.goto(f"{store.server.url}/#/{link}")
        expect(page.get_by_role("alert")).to_contain_text(cause)
    page.goto(f"{store.server.url}/#/streams")
    expect(page.get_by_text("There are no streams")).to_be_visible()
    store.server.stop()
    expect(page.get_by_role("alert")).to_have_text("the server does not answer")
