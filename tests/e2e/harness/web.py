"""The server's HTTP port."""

import http.client
import re
import subprocess
from urllib.parse import urlsplit

from harness.server import PATIENCE_S, ROOT


def fetch(server, path, method="GET", tls=None, **headers):
    """The response, with its body as `text`. `tls` is an SSL context."""
    address = urlsplit(server.url).netloc.replace("0.0.0.0", "127.0.0.1")
    if tls:
        connection = http.client.HTTPSConnection(address, timeout=PATIENCE_S, context=tls)
    else:
        connection = http.client.HTTPConnection(address, timeout=PATIENCE_S)
    try:
        connection.request(method, path, headers=headers)
        response = connection.getresponse()
        response.text = response.read().decode()
        return response
    finally:
        connection.close()


def metrics(server):
    """Each sample's value, under its name with its labels as they are written."""
    response = fetch(server, "/metrics")
    assert response.status == 200
    return {name: float(value) for name, value in re.findall(r"(?m)^(\w.*) (\S+)$", response.text)}


def promtool(*arguments, **options):
    program = ROOT / "build" / "tools" / "promtool"
    assert program.exists(), "`scripts/test e2e` fetches promtool"
    result = subprocess.run([program, *arguments], capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
