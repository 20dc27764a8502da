"""Turns the options of connecting into gRPC's."""

import ipaddress
import json
import os
from dataclasses import dataclass, field
from pathlib import Path

import grpc

from quipu._core.runtime import Target

_DEFAULT_ADDRESS = "127.0.0.1:7420"

# gRPC itself tries these again, until their first response. They are all safe to repeat.
_REPEATABLE = {
    "Admin": ["Info"],
    "EventStore": ["Read", "ListStreams"],
    "Groups": ["ListGroups"],
    "Privacy": ["Erase", "ExportSubject"],
    "Schemas": ["List"],
}
_RETRIES = {
    "name": [
        {"service": f"quipu.v1.{service}", "method": method}
        for service, methods in _REPEATABLE.items()
        for method in methods
    ],
    "retryPolicy": {
        "maxAttempts": 5,
        "initialBackoff": "0.2s",
        "maxBackoff": "1s",
        "backoffMultiplier": 2,
        "retryableStatusCodes": ["UNAVAILABLE"],
    },
}
_OPTIONS: dict[str, int | str] = {
    "grpc.service_config": json.dumps({"methodConfig": [_RETRIES]}),
    "grpc.initial_reconnect_backoff_ms": 100,
    "grpc.max_reconnect_backoff_ms": 1000,
    "grpc.keepalive_time_ms": 10_000,
    "grpc.keepalive_timeout_ms": 10_000,
    "grpc.http2.ping_timeout_ms": 10_000,
    "grpc.http2.max_pings_without_data": 0,
    # Otherwise a new channel would share the connection that it is meant to replace.
    "grpc.use_local_subchannel_pool": 1,
}

Pem = bytes | str | os.PathLike[str]


@dataclass(frozen=True, kw_only=True)
class Tls:
    """Each field is PEM as bytes, or the path of a PEM file."""

    ca: Pem | None = None
    """Whom to trust, in place of gRPC's default roots."""
    certificate: Pem | None = None
    """The client's certificate chain, if the server asks for one."""
    key: Pem | None = field(default=None, repr=False)
    """The private key of `certificate`."""


def make_target(
    address: str | None, tls: Tls | None, token: str | None, token_in_clear: bool
) -> Target:
    address = address or os.environ.get("QUIPU_SERVER") or _DEFAULT_ADDRESS
    loopback = _is_loopback(address)
    if token is not None and not (tls or loopback or token_in_clear):
        raise ValueError(f"the token would go to {address} in clear: pass tls or token_in_clear")
    options = _OPTIONS | {"grpc.enable_http_proxy": int(not loopback)}
    return Target(
        address,
        _credentials(tls) if tls else None,
        list(options.items()),
        None if token is None else (("authorization", _bearer(token)),),
    )


def _is_loopback(address: str) -> bool:
    host, _, port = address.rpartition(":")
    host = (host if port.isdigit() else address).strip("[]")
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _bearer(token: str) -> str:
    token = token.strip()  # One that was read from a file ends in a newline.
    if not (token and token.isascii() and token.isprintable()):
        raise ValueError("the token is empty, or is not printable ASCII")
    return f"Bearer {token}"


def _credentials(tls: Tls) -> grpc.ChannelCredentials:
    if (tls.certificate is None) != (tls.key is None):
        raise ValueError("a client certificate and its key go together")
    return grpc.ssl_channel_credentials(_read(tls.ca), _read(tls.key), _read(tls.certificate))


def _read(pem: Pem | None) -> bytes | None:
    return pem if pem is None or isinstance(pem, bytes) else Path(pem).read_bytes()
