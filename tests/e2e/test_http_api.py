"""The pages that the console gets its data from."""

import base64
import json

import pytest

from harness.personal import EMAIL, policies, policy, signed_up
from harness.store import blob, event
from harness.web import fetch

PAGES = ["/api/read", "/api/streams", "/api/groups", "/api/schema"]


def get(server, path, **headers):
    response = fetch(server, path, **headers)
    assert response.status == 200, response.text
    return json.loads(response.text)


def events_at(server, path, **headers):
    return [e for each in get(server, path, **headers)["responses"] for e in each["events"]]


def bearer(guarded, rights, *flags):
    secret = guarded.change(
        guarded.tokens.add, f"web-{len(guarded.tokens.secrets)}", rights, *flags
    )
    return {"Authorization": f"Bearer {secret}"}


def test_a_read_takes_the_contracts_fields_and_gives_exact_payloads(store, server):
    data = b'{"n": 1.50,\n "s": "\\u00e9\xc3\xa9"}'
    store.append("cart-1", [event("A", data, tags=["x", "y"]), event("B", tags=["x", "y"])])
    store.append("cart-2", [event("A", tags=["x"]), event(data=b"\xff\0", content_type="a/b")])
    (found,) = events_at(
        server, "/api/read?query.items.types=A&query.items.tags=x&query.items.tags=y"
    )
    assert (found["data"].encode(), found["tags"], found["version"]) == (data, ["x", "y"], 1)
    assert found["recorded_at"] == store.read()[0].recorded_at.ToJsonString()
    (last,) = events_at(server, "/api/read?stream=cart-2&backwards=true&limit=1")
    assert (base64.b64decode(last["data_base64"]), "data" in last) == (b"\xff\0", False)


def test_a_long_read_is_cut_short_and_goes_on_from_its_checkpoint(store, server):
    for _ in range(10):
        store.append("tape-1", [blob(200_000)])
    seen, checkpoint, is_cut_short = [], "", True
    while is_cut_short:
        page = get(server, f"/api/read?after_checkpoint={checkpoint}")
        seen.append([e["position"] for each in page["responses"] for e in each["events"]])
        checkpoint, is_cut_short = page["responses"][-1]["checkpoint"], page["is_cut_short"]
    assert len(seen) > 1
    assert [position for page in seen for position in page] == list(range(1, 11))


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("strem=a", "names no field of ReadRequest"),
        ("query.items.colour=a", "query.items: an argument names no field"),
        ("limit=-1", "limit: must be a whole number"),
        ("limit", "limit: must be a whole number"),
        ("limit=99999999999999999999", "limit: must be a whole number"),
        ("raw=yes", "raw: must be true or false"),
        ("stream=a%00b", "stream: holds a NUL"),
        ("stream=%ff", "stream: is not valid UTF-8"),
        ("recorded_until.nanos=2000000000", "recorded_until"),
    ],
)
def test_a_bad_argument_is_refused_with_its_cause(server, query, cause):
    response = fetch(server, f"/api/read?{query}")
    assert response.status == 400
    assert cause in json.loads(response.text)["error"]


def test_only_the_right_to_unseal_gets_a_personal_value(guarded):
    guarded.root.append("user-1", [signed_up("kim")])
    for rights, is_shown in (("read", False), ("read,admin", False), ("read,unseal", True)):
        token = bearer(guarded, rights)
        for query in ("", "?withhold_personal=false&raw=true", "?stream=user-1"):
            (found,) = events_at(guarded.server, f"/api/read{query}", **token)
            assert (EMAIL in json.dumps(found), not found["withheld"]) == (is_shown, is_shown)


def test_each_page_takes_the_right_to_read_and_keeps_to_a_tokens_categories(guarded):
    server = guarded.server
    for stream in ("cart-1", "user-1"):
        guarded.root.append(stream, [event()])
    guarded.root.apply(policies(policy()))
    writer, limited = bearer(guarded, "append"), bearer(guarded, "read", "--categories", "cart")
    assert {fetch(server, page).status for page in PAGES} == {401}
    assert {fetch(server, page, **writer).status for page in PAGES} == {403}
    assert [e["stream"] for e in events_at(server, "/api/read", **limited)] == ["cart-1"]
    assert "user-1" not in fetch(server, "/api/streams", **limited).text
    for page in ("/api/read?stream=user-1", "/api/read?stream=$erasures", "/api/schema"):
        assert fetch(server, page, **limited).status == 403


def test_another_site_and_other_methods_are_refused(server):
    for page in PAGES:
        assert fetch(server, page, **{"Sec-Fetch-Site": "same-origin"}).status == 200
        assert fetch(server, page, **{"Sec-Fetch-Site": "same-site"}).status == 403
        assert fetch(server, page, method="POST").status == 405


def test_a_port_that_is_open_to_the_network_gives_events_only_for_a_token(start_server, tokens):
    flags = "--http", "0.0.0.0:0", "--trusted-network"
    token = {"Authorization": f"Bearer {tokens.add('web', 'read')}"}
    for_all, for_tokens = start_server(*flags), start_server(*flags, "--tokens", tokens.path)
    assert {fetch(for_all, page).status for page in PAGES} == {403}
    assert {fetch(for_tokens, page, **token).status for page in PAGES} == {200}
    assert fetch(for_all, "/metrics").status == 200
