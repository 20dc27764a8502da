"""A quipud process. Whatever a test checks, the server must also end cleanly."""

import itertools
import os
import re
import select
import signal
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import grpc

ROOT = Path(__file__).resolve().parents[3]
PLAIN_BUILD = ROOT / os.environ.get("QUIPU_PLAIN_BUILD", "build")
BUILD = ROOT / os.environ.get("QUIPU_BUILD", PLAIN_BUILD)
PATIENCE_S = 60
SERVER_NUMBERS = itertools.count(os.getpid())
SANITIZER_REPORT = re.compile(r"ERROR: \w+Sanitizer|WARNING: ThreadSanitizer|runtime error:")


def environment(**variables):
    """This process's environment without its settings for Quipu, and with `variables`."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("QUIPU_")}
    return kept | {name: str(value) for name, value in variables.items()}


def run(program, *arguments, env=None, **options):
    """Runs a program of the build to its end. `options` go to `subprocess.run`."""
    options = {"capture_output": True, "text": True, "timeout": PATIENCE_S} | options
    command = [BUILD / program, *map(str, arguments)]
    result = subprocess.run(command, env=environment(**env or {}), **options)
    assert not SANITIZER_REPORT.search(str(result.stderr)), result.stderr
    return result


def failed_start(*flags, status=1, env=None):
    """Runs a quipud that must refuse to start, and returns its message."""
    result = run("quipud", *flags, env={"QUIPU_LISTEN": "127.0.0.1:0"} | (env or {}), timeout=20)
    assert (result.returncode, result.stdout) == (status, ""), result.stderr
    assert result.stderr
    return result.stderr


def connect(address, **options):
    """A channel on a connection of its own. `options` are gRPC's, without "grpc."."""
    options = {"enable_http_proxy": 0, "use_local_subchannel_pool": 1} | options
    return grpc.insecure_channel(address, [(f"grpc.{k}", v) for k, v in options.items()])


def wait_until(condition, timeout_s=PATIENCE_S):
    deadline = time.monotonic() + timeout_s
    while not condition():
        assert time.monotonic() < deadline, f"still not so after {timeout_s} s"
        time.sleep(0.02)


def lasting_address():
    """One that nothing takes while its server is down: below the ports that the system hands out,
    and apart from those of pytest's other workers."""
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
    for number in SERVER_NUMBERS:
        port = 10000 + worker % 100 * 200 + number % 200
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return f"127.0.0.1:{port}"


class Server:
    """Keeps its folder and its address when it is started again."""

    def __init__(self, data, log, flags=(), env=None, build=BUILD):
        self.data = data
        self.address = lasting_address()
        self.env = env or {}
        self.process = None
        self.channel = None
        self._command = [build / "quipud", *map(str, flags)]
        self._log = log

    @property
    def output(self):
        """All that it has written to standard error, over all its runs."""
        return self._log.read_text(errors="replace")

    @property
    def url(self):
        """Of its HTTP port in the latest run."""
        return re.findall(r'"serving (https?://[^"]+)"', self.output)[-1]

    def launch(self):
        command = [*self._command, "--data", self.data, "--listen", self.address]
        env = environment(**{"QUIPU_HTTP": "127.0.0.1:0"} | self.env)
        with self._log.open("ab") as log:
            self.process = subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=log, text=True, env=env
            )

    def start(self):
        self.launch()
        self.wait_until_ready()

    def wait_until_ready(self):
        has_spoken = select.select([self.process.stdout], [], [], PATIENCE_S)[0]
        ready = has_spoken and re.fullmatch(r"listening on (\S+)\n", self.process.stdout.readline())
        assert ready, f"quipud did not start:\n{self.output}"
        self.address = ready[1]
        self.channel = connect(self.address)

    def wait(self, status=0):
        process, self.process = self.process, None
        try:
            process.communicate(timeout=PATIENCE_S)
        finally:
            process.kill()
        assert not SANITIZER_REPORT.search(self.output), self.output
        assert process.returncode == status, f"exit status {process.returncode}:\n{self.output}"

    def stop(self, how=signal.SIGTERM, status=0):
        assert self.process.poll() is None, f"quipud ended by itself:\n{self.output}"
        self.process.send_signal(how)
        self.wait(status)

    def kill(self):
        self.stop(signal.SIGKILL, status=-signal.SIGKILL)

    def restart(self):
        self.stop()
        self.start()

    def close(self):
        if self.channel:
            self.channel.close()
        if self.process:
            self.stop()

    def memory_bytes(self, field="RssAnon"):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(rf"{field}:\s*(\d+) kB", status)[1]) * 1024
