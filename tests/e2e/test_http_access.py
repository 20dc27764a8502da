"""The HTTP port has the same protection as gRPC's, but for its health page."""

import shutil
import ssl

import pytest

from harness.access import RIGHTS, Authority
from harness.server import failed_start, wait_until
from harness.web import fetch


def bearer(secret):
    return {"Authorization": f"Bearer {secret}"}


def trusting(authority, own=None):
    context = ssl.create_default_context(cafile=authority.certificate)
    if own:
        context.load_cert_chain(*own)
    return context


@pytest.fixture
def authority(tmp_path):
    return Authority(tmp_path, "authority")


@pytest.fixture
def tls_flags(authority):
    certificate, key = authority.issue("server")
    return ["--tls-cert", certificate, "--tls-key", key]


def test_metrics_take_the_right_to_read_every_category(tokens, start_server):
    secrets = {right: tokens.add(right, right) for right in RIGHTS if right != "unseal"}
    secrets["limited"] = tokens.add("limited", "read", "--categories", "cart")
    server = start_server("--tokens", tokens.path)
    answers = {name: fetch(server, "/metrics", **bearer(each)) for name, each in secrets.items()}
    assert {name: each.status for name, each in answers.items() if each.status != 403} == {
        "read": 200
    }
    assert [name for name, each in answers.items() if "# HELP" in each.text] == ["read"]

    for headers in ({}, bearer("wrong"), bearer(secrets["read"][:-1])):
        response = fetch(server, "/metrics", **headers)
        assert (response.status, response.getheader("WWW-Authenticate")) == (401, "Bearer")
    assert fetch(server, "/health").status == 200

    tokens.revoke("read")
    wait_until(lambda: fetch(server, "/metrics", **bearer(secrets["read"])).status == 401)


def test_beyond_loopback_it_needs_tls_and_tokens(tmp_path, tokens, tls_flags):
    tokens.add("prometheus", "read")
    for flags in ([], tls_flags, ["--tokens", tokens.path]):
        message = failed_start("--data", tmp_path / "data", "--http", "0.0.0.0:0", *flags, status=2)
        assert "--http is not a loopback address" in message


def test_with_both_it_serves_https_under_any_name(start_server, tokens, authority, tls_flags):
    token = bearer(tokens.add("prometheus", "read"))
    server = start_server("--http", "0.0.0.0:0", "--tokens", tokens.path, *tls_flags)
    tls = trusting(authority)
    assert server.url.startswith("https://")
    assert fetch(server, "/metrics", tls=tls, Host="quipu.example", **token).status == 200
    assert fetch(server, "/metrics", tls=tls).status == 401
    assert fetch(server, "/health", tls=tls).status == 200
    with pytest.raises(ConnectionError):
        fetch(server, "/metrics", **token)


def test_opening_grpc_to_the_network_leaves_http_on_loopback(start_server):
    server = start_server("--trusted-network", env={"QUIPU_HTTP": ""})
    server.stop()
    server.address = "0.0.0.0:0"
    server.start()
    assert server.url.startswith("http://127.0.0.1:")


def test_a_renewed_certificate_is_served_without_a_restart(start_server, tmp_path, tls_flags):
    server = start_server(*tls_flags)
    successor = Authority(tmp_path, "successor")
    with pytest.raises(ssl.SSLCertVerificationError):
        fetch(server, "/health", tls=trusting(successor))
    for new, old in zip(successor.issue("renewed"), tls_flags[1::2], strict=True):
        shutil.copy(new, old)
    wait_until(lambda: "reloaded the TLS files" in server.output)
    assert fetch(server, "/health", tls=trusting(successor)).status == 200


def test_all_but_health_needs_the_client_certificate(start_server, tmp_path, authority, tls_flags):
    server = start_server(*tls_flags, "--tls-client-ca", authority.certificate)
    stranger = Authority(tmp_path, "stranger").issue("other")
    for own, status in ((authority.issue("prometheus"), 200), (stranger, 403), (None, 403)):
        assert fetch(server, "/metrics", tls=trusting(authority, own)).status == status
    assert fetch(server, "/health", tls=trusting(authority)).status == 200
