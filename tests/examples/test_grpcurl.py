"""The grpcurl commands of docs/api.md, with the real grpcurl, which go_build makes."""

import json
import os
import re
import shlex
import subprocess

import pytest

from harness.server import PATIENCE_S, PLAIN_BUILD, ROOT

pytestmark = pytest.mark.skipif(
    "go" not in os.environ.get("QUIPU_CLIENTS", "go").split(), reason="it needs the Go toolchain"
)
DOCUMENTED_ADDRESS = "127.0.0.1:7420"


def documented_commands():
    """The arguments of each command."""
    page = (ROOT / "docs" / "api.md").read_text()
    block = re.search(r"```sh\n(grpcurl .*?)```", page, re.DOTALL)[1].replace("\\\n", "")
    return [shlex.split(command) for command in re.split(r"(?m)^grpcurl ", block)[1:]]


def grpcurl(arguments, server):
    assert DOCUMENTED_ADDRESS in arguments
    arguments = [server.address if word == DOCUMENTED_ADDRESS else word for word in arguments]
    command = [PLAIN_BUILD / "go" / "bin" / "grpcurl", *arguments]
    return subprocess.check_output(command, text=True, timeout=PATIENCE_S)


def test_grpcurl_lists_appends_and_reads_by_reflection(server, store):
    listed, appended, read = (grpcurl(each, server) for each in documented_commands())

    contract = "".join(file.read_text() for file in (ROOT / "proto/quipu/v1").glob("*.proto"))
    services = {f"quipu.v1.{name}" for name in re.findall(r"(?m)^service (\w+)", contract)}
    assert {name for name in listed.split() if name.startswith("quipu.")} == services
    assert json.loads(appended)["streams"] == [{"stream": "cart-7", "version": "1"}]
    (event,) = json.loads(read)["events"]
    assert (event["type"], event["data"]) == ("ItemAdded", "eyJza3UiOiJ0ZWEifQ==")
    assert [each.data for each in store.read("cart-7")] == [b'{"sku":"tea"}']
