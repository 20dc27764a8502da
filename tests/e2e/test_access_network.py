"""TLS, where the server agrees to listen, and how `quipu` connects."""

import shutil
import subprocess

import pytest

from harness.access import Authority, WithHeader
from harness.command import printed
from harness.personal import EMAIL, signed_up
from harness.server import failed_start, run, wait_until
from harness.store import Store, event


@pytest.fixture
def authority(tmp_path):
    return Authority(tmp_path, "authority")


@pytest.fixture
def tls(authority):
    certificate, key = authority.issue("server")
    return ["--tls-cert", certificate, "--tls-key", key]


def info(address, *flags, **env):
    env["ASAN_OPTIONS"] = "detect_leaks=0"  # gRPC 1.51 can leak a handshake that fails
    return run("quipu", "info", "--server", address, *flags, env=env)


@pytest.mark.parametrize("host", ["0.0.0.0", "[::]"])
def test_beyond_loopback_the_server_wants_both_tls_and_tokens(tmp_path, tls, tokens, host):
    tokens.add("ops", "admin")
    start = ["--data", tmp_path / "data", "--listen", f"{host}:0"]
    for flags, missing in [([], "and tokens"), (tls, "needs tokens")]:
        assert missing in failed_start(*start, *flags, status=2)
    assert "needs TLS" in failed_start(*start, "--tokens", tokens.path, status=2)
    for word in ("false", "maybe"):
        failed_start(*start, status=2, env={"QUIPU_TRUSTED_NETWORK": word})
    assert not (tmp_path / "data").exists()


def on_every_address(server):
    server.stop()
    server.address = "0.0.0.0:0"
    server.start()
    assert server.address.startswith("0.0.0.0:")
    return server.address.replace("0.0.0.0", "127.0.0.1")


def test_with_both_it_serves_any_address(start_server, authority, tls, tokens):
    secret = tokens.add("shop", "read,append")
    server = start_server(*tls, "--tokens", tokens.path)
    address = on_every_address(server)
    store = Store(server, WithHeader(authority.channel(address), f"Bearer {secret}"))
    store.append("cart-1", [event()])
    result = info(address, QUIPU_TOKEN=secret, QUIPU_CA_FILE=authority.certificate)
    assert printed(result)[0]["events"] == 1
    assert "without TLS" in info(address, QUIPU_TOKEN=secret).stderr


def test_a_trusted_network_needs_neither(start_server):
    assert printed(info(on_every_address(start_server("--trusted-network"))))


def test_quipu_refuses_a_certificate_from_elsewhere_or_for_another_name(
    start_server, authority, tls, tmp_path
):
    certificate, key = authority.issue("misnamed", "DNS:store.invalid")
    misnamed = start_server("--tls-cert", certificate, "--tls-key", key)
    server = start_server(*tls)
    for result in (
        info(misnamed.address, "--ca-file", authority.certificate),
        info(server.address, "--ca-file", Authority(tmp_path, "other").certificate),
        info(server.address, "--tls"),
    ):
        assert result.returncode == 1
        assert "is its certificate for that name" in result.stderr
    assert "no certificate" in info(server.address, "--ca-file", key).stderr


def test_a_client_authority_keeps_out_those_it_has_not_signed(
    start_server, authority, tls, tmp_path
):
    clients = Authority(tmp_path, "clients")
    server = start_server(*tls, "--tls-client-ca", clients.certificate)

    def status(certificate=None, key=None):
        own = ["--client-cert", certificate, "--client-key", key] if key else []
        return info(server.address, "--ca-file", authority.certificate, *own).returncode

    assert [status(*clients.issue("in")), status(*authority.issue("out")), status()] == [0, 1, 1]


def test_new_certificates_are_served_without_a_restart_and_half_a_pair_is_not(
    start_server, authority, tls, tmp_path
):
    server = start_server(*tls)
    store = Store(server, authority.channel(server.address))
    subscription = store.subscribe()
    next(subscription)
    successor = Authority(tmp_path, "successor")
    certificate, key = successor.issue("renewed")

    def accepted():
        trusts = (authority, successor)
        return [info(server.address, "--ca-file", t.certificate).returncode == 0 for t in trusts]

    shutil.copy(certificate, tls[1])
    wait_until(lambda: "is not the key" in server.output)
    assert accepted() == [True, False]
    key.rename(tls[3])
    wait_until(lambda: "reloaded the TLS files" in server.output)
    assert accepted() == [False, True]
    store.append("cart-1", [event()])
    assert subscription.take(1)


def test_bad_tls_files_stop_the_start_with_the_cause(authority, tmp_path):
    certificate, key = authority.issue("server")
    locked, expired, cut = (tmp_path / name for name in ("locked", "expired", "cut"))
    for command in (
        ["pkey", "-in", key, "-aes128", "-passout", "pass:secret", "-out", locked],
        ["x509", "-in", certificate, "-key", key, "-days", "-1", "-out", expired],
    ):
        subprocess.run(["openssl", *command], check=True, capture_output=True)
    cut.write_text(certificate.read_text() + authority.certificate.read_text()[:200])

    def message(certificate, key, *more, status=1):
        flags = ["--data", tmp_path / "data", "--tls-cert", certificate, "--tls-key", key]
        return failed_start(*flags, *more, status=status)

    assert "No such file" in message(tmp_path / "none", key)
    assert f"{key} holds no certificate" in message(key, certificate)
    assert "is not the key" in message(certificate, authority.key)
    assert "passphrase" in message(certificate, locked)
    assert "expired" in message(expired, key)
    assert "damaged" in message(cut, key)
    assert "no certificate" in message(certificate, key, "--tls-client-ca", key)
    assert "go together" in failed_start("--tls-cert", certificate, status=2)
    assert "needs --tls-cert" in failed_start("--tls-client-ca", certificate, status=2)
    assert not (tmp_path / "data").exists()


def test_quipu_takes_a_token_from_a_variable_or_a_file_and_never_shows_it(guarded, tmp_path):
    secret, address = guarded.tokens.secrets["root"], guarded.server.address
    file = tmp_path / "token"
    file.write_bytes(f"\ufeff{secret}\r\n".encode())
    assert printed(info(address, QUIPU_TOKEN=secret))
    assert printed(info(address, QUIPU_TOKEN_FILE=file))
    assert printed(info(address, "--token-file", file, QUIPU_TOKEN="overridden"))
    for result, cause in [
        (info(address), "QUIPU_TOKEN"),
        (info(address, "--token", secret), "looks like a token"),
        (info(address, QUIPU_TOKEN=f"{secret}\nx: y"), "one word"),
        (info(address, QUIPU_TOKEN=secret, QUIPU_TOKEN_FILE=file), "both set"),
    ]:
        assert result.returncode != 0
        assert cause in result.stderr
        assert secret not in result.stderr


def test_quipu_sends_a_token_in_clear_only_to_loopback_unless_told(guarded):
    # gRPC's own spelling, which the client does not take for loopback.
    address, secret = f"ipv4:{guarded.server.address}", guarded.tokens.secrets["root"]
    assert "in clear" in info(address, QUIPU_TOKEN=secret).stderr
    assert printed(info(address, "--trusted-network", QUIPU_TOKEN=secret))


def test_an_export_without_unseal_does_not_pass_for_a_whole_one(guarded):
    guarded.root.append("user-1", [signed_up("p-1")])
    guarded.caller("read", name="reader")

    def export(name):
        env = {"QUIPU_SERVER": guarded.server.address, "QUIPU_TOKEN": guarded.tokens.secrets[name]}
        return run("quipu", "export", "--personal", "include", env=env)

    assert EMAIL in export("root").stdout
    assert printed(export("reader"), status=1) == []
