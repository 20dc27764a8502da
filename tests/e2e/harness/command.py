"""The `quipu` command as a user runs it: to its end, in the background, or on a terminal."""

import fcntl
import json
import os
import pty
import select
import struct
import subprocess
import termios
from contextlib import contextmanager, suppress

from harness.server import BUILD, PATIENCE_S, SANITIZER_REPORT, environment


def printed(result, status=0):
    """The JSON lines of a finished command."""
    assert result.returncode == status, result.stderr
    return [json.loads(line) for line in result.stdout.split("\n")[:-1]]


def line(**fields):
    """A line to import."""
    return json.dumps({"stream": "s-1", "type": "Happened", "data": {}} | fields) + "\n"


def numbered_lines(count, start=0, **fields):
    return "".join(line(data=n, **fields) for n in range(start, start + count))


def policy(event_type, subject, *paths):
    """A schema file with one policy."""
    return json.dumps({"personal": [{"type": event_type, "subject": subject, "paths": paths}]})


def place_order(quipu, customer):
    """Appends an order whose e-mail address is sealed for `customer`."""
    data = json.dumps({"customerId": customer, "email": f"{customer}@example.com", "total": 5})
    options = ["--expect=any", f"--personal={customer}=/email"]
    printed(quipu("append", f"order-{customer}", "OrderPlaced", data, *options))


def on_server(quipu, server):
    """The `quipu` fixture, on another server."""
    return lambda *arguments, **options: quipu(*arguments, "--server", server.address, **options)


def apply(quipu, document, *options):
    printed(quipu("schema", "apply", "-", *options, input=document))


def export(quipu, choice="include"):
    result = quipu("export", "--personal", choice)
    assert result.returncode == 0, result.stderr
    return result.stdout


def load(quipu, text, name="n"):
    return quipu("import", "-", "--name", name, input=text)


def counts(result, status=0):
    (summary,) = printed(result, status)
    return summary["stored"], summary["already_there"]


@contextmanager
def running(server, *arguments, **options):
    options = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE) | options
    command = [BUILD / "quipu", *map(str, arguments)]
    env = environment(QUIPU_SERVER=server.address)
    with subprocess.Popen(command, env=env, bufsize=0, **options) as process:
        try:
            yield process
        finally:
            process.kill()
        assert not process.stderr or not SANITIZER_REPORT.search(str(process.stderr.read()))


def next_line(pipe):
    assert select.select([pipe], [], [], PATIENCE_S)[0], "nothing was printed"
    return pipe.readline().decode()


class Terminal:
    """Give `device` to one command, then `read` what that shows."""

    def __init__(self, columns=80):
        self._screen, self.device = pty.openpty()
        fcntl.ioctl(self.device, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))

    def read(self):
        os.close(self.device)
        shown = b""
        with suppress(OSError), open(self._screen, "rb", buffering=0) as screen:
            while select.select([screen], [], [], PATIENCE_S)[0] and (more := screen.read(65536)):
                shown += more
        return shown.decode().replace("\r\n", "\n")


def on_terminal(server, *arguments, columns=80):
    terminal = Terminal(columns)
    with running(server, *arguments, stdout=terminal.device, stderr=terminal.device):
        return terminal.read()
