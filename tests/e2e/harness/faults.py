"""Ways to make a server's disk, clock, files and network misbehave."""

import select
import socket
import threading
from contextlib import contextmanager, suppress

from harness.server import BUILD, run, wait_until
from harness.store import Store


def tool(name):
    assert (BUILD / name).exists(), f"{BUILD} was not configured with -DQUIPU_BUILD_TESTS=ON"
    return BUILD / name


def shim_environment(**variables):
    """Loads tools/faults.c into a program."""
    return variables | {
        "LD_PRELOAD": tool("libfaults.so"),
        "ASAN_OPTIONS": "verify_asan_link_order=0",
    }


class Faults:
    """The switches of tools/faults.c."""

    def __init__(self, folder, start_server):
        folder.mkdir()
        self._folder = folder
        self.store = Store(start_server(env=shim_environment(FAULTS_FOLDER=folder)))

    @contextmanager
    def on(self, fault):
        (self._folder / fault).touch()
        yield
        self.clear()

    def wait_for_held_sync(self):
        wait_until((self._folder / "held").exists, timeout_s=10)

    def clear(self):
        for switch in self._folder.iterdir():
            switch.unlink()


def copy_log(data, copy, *damage):
    """Makes the data folder `copy` from the log of `data` alone."""
    copy.mkdir()
    result = run(tool("copy_log"), data / "db", copy / "db", *damage)
    assert result.returncode == 0, result.stderr
    return copy


def flip_byte(path, offset):
    """In place, so that a server that has the file open sees it."""
    with path.open("r+b") as file:
        file.seek(offset)
        (byte,) = file.read(1)
        file.seek(offset)
        file.write(bytes([byte ^ 0x40]))


def flip_middle_byte(path):
    flip_byte(path, path.stat().st_size // 2)


class Proxy:
    """Forwards one connection until it is frozen, and then keeps both ends open in silence."""

    def __init__(self, address):
        host, port = address.rsplit(":", 1)
        self._upstream = socket.create_connection((host, int(port)))
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._frozen = threading.Event()
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        self._thread = threading.Thread(target=self._forward, daemon=True)
        self._thread.start()

    def freeze(self):
        self._frozen.set()
        self._thread.join()

    def _forward(self):
        self._client, _ = self._listener.accept()
        peer = {self._client: self._upstream, self._upstream: self._client}
        with suppress(ConnectionError):
            while not self._frozen.is_set():
                for source in select.select(list(peer), [], [], 0.05)[0]:
                    if not (received := source.recv(65536)):
                        return
                    peer[source].sendall(received)
