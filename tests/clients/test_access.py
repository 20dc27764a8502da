"""TLS and tokens."""

import pytest
from driver import failing

from harness.access import Authority
from harness.store import event, part, positions, request
from quipu.v1.append_pb2 import AppendResponse


@pytest.fixture
def bearing(open_client, name, guarded):
    return lambda token: open_client(name, guarded.server.address, ["--token", token])


def test_a_client_works_over_tls_and_only_with_a_server_that_it_trusts(
    open_client, name, start_server, tokens, tmp_path
):
    authority = Authority(tmp_path, "authority")
    certificate, key = authority.issue("server")
    token = tokens.add("shop", "read,append")
    server = start_server("--tls-cert", certificate, "--tls-key", key, "--tokens", tokens.path)

    def trusting(trusted):
        return open_client(name, server.address, ["--ca", trusted.certificate, "--token", token])

    distrustful = trusting(Authority(tmp_path, "another")).start("info")
    client = trusting(authority)
    subscription, member = client.start("subscribe"), client.start("consume", {"group": "mail"})
    client.append(request(part("cart-1", [event()], 0)))
    assert subscription.take_delivered() == member.take_delivered() == client.read()
    with failing(""):
        distrustful.result()
    server.restart()
    client.append(request(part("cart-1", [event()], 1)))
    assert positions(subscription.take_delivered()) == [2]


def test_a_wrong_token_is_refused_and_not_tried_again(bearing, guarded):
    client = bearing("wrong")
    for operation in (
        client.start("append", request(part("cart-1", [event()], 0))),
        client.start("execute", stream="stock-1", amount=1),
        client.start("read"),
        client.start("subscribe"),
        client.start("consume", {"group": "mail"}),
        client.start("info"),
    ):
        with failing("UNAUTHENTICATED"):
            operation.result()
    assert guarded.root.info().head == 0


def test_a_missing_right_fails_only_what_needs_it(bearing, guarded):
    limit = ["--categories", "cart"]
    client = bearing(guarded.change(guarded.tokens.add, "shop", "read,append", *limit))
    kinds = "cart", "order"
    appends = [
        [client.start("append", request(part(f"{kind}-{n}", [event()], 0))) for kind in kinds]
        for n in range(20)
    ]
    for allowed, forbidden in appends:
        assert allowed.result(AppendResponse).streams[0].version == 1
        with failing("FORBIDDEN"):
            forbidden.result()
    for operation in (
        client.start("subscribe", {"stream": "order-1"}),
        client.start("consume", {"group": "mail"}),
        client.start("erase", {"subject": "p-1"}),
    ):
        with failing("FORBIDDEN"):
            operation.result()
    assert guarded.root.info().head == 20


def test_a_revoked_token_ends_a_subscription_and_a_member(bearing, guarded):
    client = bearing(guarded.change(guarded.tokens.add, "mailer", "read"))
    guarded.root.append("cart-1", [event()])
    followers = client.start("subscribe"), client.start("consume", {"group": "mail"})
    for follower in followers:
        follower.take(1)
    guarded.change(guarded.tokens.revoke, "mailer")
    for follower in followers:
        with failing("UNAUTHENTICATED"):
            follower.result()
