"""Ways to make a server's disk, clock, files and network misbehave."""

import select
import socket
import threading
from contextlib import contextmanager, suppress

import pytest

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

    def __init__(self, folder, start_server, *flags):
        folder.mkdir()
        self._folder = folder
        self.store = Store(start_server(*flags, env=shim_environment(FAULTS_FOLDER=folder)))

    @contextmanager
    def on(self, fault):
        if fault.endswith("-apply") and b"librocksdb.so" not in (BUILD / "quipud").read_bytes():
            pytest.skip("RocksDB is built into this quipud: use QUIPU_BUILD=build/sanitize")
        (self._folder / fault).touch()
        try:
            yield
        finally:
            self.clear()

    def switch(self, fault, to):
        (self._folder / fault).replace(self._folder / to)

    def wait_for_held_sync(self):
        wait_until((self._folder / "held").exists, timeout_s=10)

    def set_disk_size(self, size):
        (self._folder / "draft").write_text(str(size))
        (self._folder / "draft").replace(self._folder / "disk-size")

    def clear(self):
        for switch in self._folder.iterdir():
            switch.unlink()


def copy_log(data, copy, *damage):
    """Makes the data folder `copy` from the log of `data` alone."""
    copy.mkdir()
    result = run(tool("copy_log"), data / "db", copy / "db", *damage)
    assert result.returncode == 0, result.stderr
    return copy


def edit_db(data, family, *key_and_value):
    """Gives the family as a dict, or deletes a key, or puts one."""
    result = run(tool("edit_db"), data / "db", family, *(each.hex() for each in key_and_value))
    assert result.returncode == 0, result.stderr
    return dict(map(bytes.fromhex, line.split(":")) for line in result.stdout.split())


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
    """Forwards connections. Freezing keeps those it has open in silence; later ones still work."""

    def __init__(self, address):
        host, port = address.rsplit(":", 1)
        self._target = (host, int(port))
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        self._lock = threading.Lock()
        self._peers = {}
        self._frozen = []
        threading.Thread(target=self._run, daemon=True).start()

    def freeze(self):
        with self._lock:
            self._frozen += self._peers
            self._peers = {}

    def _run(self):
        while True:
            ready = select.select([self._listener, *self._peers.copy()], [], [], 0.05)[0]
            with self._lock:
                for source in ready:
                    if source is self._listener:
                        self._accept()
                    elif source in self._peers:
                        self._forward(source)

    def _accept(self):
        client, _ = self._listener.accept()
        with suppress(ConnectionError):
            upstream = socket.create_connection(self._target)
            self._peers |= {client: upstream, upstream: client}

    def _forward(self, source):
        with suppress(ConnectionError):
            if received := source.recv(65536):
                self._peers[source].sendall(received)
                return
        other = self._peers.pop(source)
        del self._peers[other]
        source.close()
        other.close()
