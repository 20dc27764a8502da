"""What events and other sites cannot make the console do."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import urlsplit

from playwright.sync_api import expect

from harness.personal import EMAIL, mark, policies, policy, signed_up
from harness.store import event
from harness.upcasters import chain, step

MARKUP = "<img src=x onerror=\"document.title='run'\"></li>&amp;#?%"


def test_markup_in_any_name_or_payload_shows_as_text(page, store, groups):
    marks = [mark(MARKUP, "/email")]
    data = {MARKUP: MARKUP, "email": EMAIL, "turned": "\u202eevil"}
    fields = {"tags": [MARKUP], "id": MARKUP, "metadata": {MARKUP: MARKUP}, "personal": marks}
    page_of_markup = event(MARKUP, MARKUP.encode(), content_type="text/html", schema_version=2)
    store.append(MARKUP, [event(MARKUP, data, **fields), page_of_markup])
    store.apply(chain(step("default", "/a", value=MARKUP), type=MARKUP))
    store.apply(policies(policy("Other", "{stream}", [], metadata_keys=[MARKUP])))
    member = groups.join(MARKUP, member=MARKUP, window=1)
    member.send(parks=[member.take()[0].position])
    store.erase(MARKUP)

    def expect_as_text(times):
        expect(page.locator("main").get_by_text("<img src=x").nth(times - 1)).to_be_visible()
        expect(page.locator("main img")).to_have_count(0)
        assert page.title() != "run"

    page.goto(store.server.url)
    expect(page.get_by_role("link", name=MARKUP)).to_be_visible()
    expect_as_text(1)
    for view, times in (("Schemas", 3), ("Erasures", 1), ("Groups", 1)):
        page.get_by_role("link", name=view).click()
        expect(page.get_by_role("heading", level=1)).to_have_text(view)
        expect_as_text(times)
    page.get_by_role("link", name=MARKUP).click()
    expect_as_text(4)
    page.get_by_role("link", name="Streams").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Streams")
    page.get_by_role("link", name=MARKUP).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    expect(page.locator(".tag")).to_have_text(MARKUP)
    expect(page.locator(".timeline .payload").first).to_have_text(MARKUP)
    expect_as_text(7)
    page.locator(".timeline b").last.click()
    expect(page.locator("pre").first).to_contain_text('"\\u202eevil"')
    expect_as_text(8)


def test_a_token_is_asked_for_and_without_unseal_gets_no_personal_value(page, guarded):
    guarded.root.append("user-1", [signed_up("kim")])
    secret = guarded.change(guarded.tokens.add, "support", "read")
    page.goto(f"{guarded.server.url}/#/event?position=1")
    for typed in ("wrong", f" {secret} "):
        page.get_by_label("Token").fill(typed)
        with page.expect_response("**/api/**"):
            page.keyboard.press("Enter")
        if typed == "wrong":
            expect(page.get_by_role("alert")).to_contain_text("token")
    expect(page.locator("pre")).to_contain_text("sealed")
    assert secret not in page.url

    with page.expect_response("**/*withhold_personal=false*") as asked:
        page.get_by_label("Show personal values").check()
    assert (asked.value.status, EMAIL in asked.value.text()) == (200, False)
    expect(page.locator("pre")).to_contain_text("sealed")

    guarded.change(guarded.tokens.revoke, "support")
    expect(page.get_by_label("Token")).to_be_visible()
    expect(page.locator("pre")).to_have_count(0)


def test_another_site_cannot_read_or_frame_it(browser, store, tmp_path):
    store.append("user-1", [signed_up("kim")])
    url, page = store.server.url, browser.new_page()
    attempt = "path => fetch(path).then(answer => answer.status, () => 'blocked')"
    # The one page that answers under that name stands in for the site's own.
    page.goto(f"http://rebound.test:{urlsplit(url).port}/health")
    assert [page.evaluate(attempt, path) for path in ("/health", "/api/read")] == [200, 403]

    (tmp_path / "index.html").write_text(f'<iframe src="{url}/#/events"></iframe>')
    files = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as site:
        Thread(target=site.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{site.server_port}/")
        assert [page.evaluate(attempt, path) for path in ("/", f"{url}/api/read")] == [
            200,
            "blocked",
        ]
        assert page.frames[1].locator("nav").count() == 0
        page.close()
        site.shutdown()
