import asyncio
import subprocess

import grpc
import pytest

import quipu
from quipu.v1.event_store_pb2 import ReadResponse


def echo_token(request, context):
    yield ReadResponse(
        events=[quipu.Event(id=dict(context.invocation_metadata())["authorization"])]
    )


def self_signed(folder, name):
    certificate, key = folder / f"{name}.pem", folder / f"{name}.key"
    command = [
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "ec",
        "-pkeyopt",
        "ec_paramgen_curve:P-256",
        "-nodes",
    ]
    command += ["-subj", f"/CN={name}", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*command, "-out", certificate, "-keyout", key], check=True, capture_output=True)
    return certificate, key


def test_tls_checks_the_server_and_shows_the_certificate_and_the_token(serve, tmp_path):
    ca, server_key = self_signed(tmp_path, "server")
    certificate, key = self_signed(tmp_path, "client")
    credentials = grpc.ssl_server_credentials(
        [(server_key.read_bytes(), ca.read_bytes())], certificate.read_bytes(), True
    )
    address = serve(credentials, Read=echo_token)
    tls = quipu.Tls(ca=ca, certificate=str(certificate), key=key.read_bytes())

    async def main():
        async with quipu.aio.Client(address, tls=tls, token="t") as client:
            return [event.id async for event in client.read()]

    assert asyncio.run(main()) == ["Bearer t"]
    with quipu.Client(address, tls=tls, token="t\r\n") as client:
        assert [event.id for event in client.read()] == ["Bearer t"]
    wrong_ca = quipu.Tls(ca=certificate, certificate=certificate, key=key)
    with quipu.Client(address, tls=wrong_ca) as client, pytest.raises(quipu.UnavailableError):
        list(client.read())


def test_a_token_goes_in_clear_only_to_loopback_or_when_told_to(tmp_path):
    # Not a loopback address, and nothing is sent to it, as no call is made.
    address = f"unix:{tmp_path}/socket"
    with pytest.raises(ValueError, match="in clear"):
        quipu.Client(address, token="t")
    quipu.Client(address, token="t", token_in_clear=True).close()


def test_the_address_comes_from_the_environment_and_loopback_skips_the_proxy(serve, monkeypatch):
    monkeypatch.setenv("QUIPU_SERVER", serve(Read=echo_token))
    monkeypatch.setenv("grpc_proxy", f"http://{serve()}")
    monkeypatch.setenv("no_grpc_proxy", "")
    monkeypatch.delenv("no_proxy", raising=False)
    with quipu.Client(token="t") as client:
        assert [event.id for event in client.read()] == ["Bearer t"]
