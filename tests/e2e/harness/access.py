"""Servers that want tokens or TLS, and their callers."""

import functools
import itertools
import subprocess

import grpc

from harness.server import run, wait_until
from harness.store import Store

RIGHTS = ["read", "append", "unseal", "erase", "admin"]


class WithHeader:
    """A channel whose every call has this authorization."""

    def __init__(self, channel, authorization):
        self._channel = channel
        self._metadata = [("authorization", authorization)]

    def __getattr__(self, shape):
        make = getattr(self._channel, shape)
        return lambda *a, **k: self._with_header(make(*a, **k))

    def _with_header(self, method):
        call = functools.partial(method, metadata=self._metadata)
        if hasattr(method, "future"):
            call.future = functools.partial(method.future, metadata=self._metadata)
        return call


class Tokens:
    """A tokens file, through `quipud token`."""

    def __init__(self, path):
        self.path = path
        self.secrets = {}

    def run(self, *arguments):
        return run("quipud", "token", *arguments, "--tokens", self.path)

    def add(self, name, rights, *flags):
        result = self.run("add", name, "--rights", rights, *flags)
        assert result.returncode == 0, result.stderr
        self.secrets[name] = result.stdout.strip()
        return self.secrets[name]

    def revoke(self, name):
        assert self.run("revoke", name).returncode == 0

    def replace(self, old, new):
        text = self.path.read_text()
        assert old in text
        self.path.write_text(text.replace(old, new))


class Guarded:
    """A server with tokens. `root` is a store for one that has every right."""

    def __init__(self, tokens, start_server):
        self.tokens = tokens
        self._numbers = itertools.count(1)
        secret = tokens.add("root", ",".join(RIGHTS))
        self.server = start_server("--tokens", tokens.path)
        self.root = self.bearing(secret)

    def bearing(self, secret):
        return Store(self.server, WithHeader(self.server.channel, f"Bearer {secret}"))

    def change(self, action, *arguments):
        """Does that to the file, and waits until the server has noticed."""
        reloads = self.server.output.count("reloaded the tokens")
        result = action(*arguments)
        wait_until(lambda: self.server.output.count("reloaded the tokens") > reloads)
        return result

    def caller(self, rights, categories=None, *flags, name=None):
        name = name or f"caller-{next(self._numbers)}"
        limit = ["--categories", categories] if categories else []
        return self.bearing(self.change(self.tokens.add, name, rights, *limit, *flags))


class Authority:
    def __init__(self, folder, name):
        self._folder = folder
        self.certificate, self.key = self._make(name)

    def _make(self, name, *flags):
        files = self._folder / f"{name}.crt", self._folder / f"{name}.key"
        command = [
            "openssl",
            "req",
            "-x509",
            "-noenc",
            "-newkey",
            "ec",
            "-pkeyopt",
            "ec_paramgen_curve:P-256",
        ]
        command += ["-subj", f"/CN={name}", "-out", files[0], "-keyout", files[1], *flags]
        subprocess.run(command, check=True, capture_output=True)
        return files

    def issue(self, name, names="IP:127.0.0.1"):
        """A certificate and its key."""
        flags = ["-CA", self.certificate, "-CAkey", self.key, "-addext", f"subjectAltName={names}"]
        return self._make(name, *flags, "-addext", "basicConstraints=CA:FALSE")

    def channel(self, address):
        credentials = grpc.ssl_channel_credentials(self.certificate.read_bytes())
        options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
        return grpc.secure_channel(address, credentials, options)
