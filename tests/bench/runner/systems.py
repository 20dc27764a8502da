"""The systems under test, and how each is started on a folder of its own."""

import os
import pwd
import secrets
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BUILD = Path(__file__).resolve().parents[3] / "build"
PEERS = BUILD / "peers"
START_SECONDS = 300

# Nothing is inherited, so that no PG* or QUIPU_* variable reaches a server or the driver.
ENVIRONMENT = {"PATH": os.defpath, "PGPASSWORD": secrets.token_hex()}

POSTGRES_SETTINGS = {
    "fsync": "on",
    "synchronous_commit": "on",
    "shared_buffers": "2GB",
    "wal_buffers": "64MB",
    "min_wal_size": "1GB",
    "max_wal_size": "16GB",
    "checkpoint_timeout": "30min",
    "random_page_cost": "1.1",
    "plan_cache_mode": "force_generic_plan",
    "jit": "off",
    "client_min_messages": "warning",
    "listen_addresses": "127.0.0.1",
    "unix_socket_directories": "",
}

# By default it has no cache. docs/performance.md says why its other options are left off.
UMADB_SETTINGS = ["--page-cache-max-mb=2048", "--zero-fill-pages=false"]


class BenchError(Exception):
    """The benchmark cannot go on."""


@dataclass(frozen=True)
class Server:
    pid: int
    address: str


@dataclass(frozen=True)
class System:
    name: str
    # Serves the store in a folder, making it if there is none, until the context ends.
    serve: Callable[[Path], AbstractContextManager[Server]]
    client: str  # the driver's name for the one with a call for each operation


@contextmanager
def running(
    command: Sequence[str | Path], folder: Path, ready: str, stop: signal.Signals, **user: Any
) -> Iterator[tuple[int, str]]:
    """Runs a server. Gives its process id, and the rest of the line where it said `ready`."""
    log = folder / "server.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            command,
            stdout=output,
            stderr=output,
            cwd=folder,
            env=ENVIRONMENT,
            start_new_session=True,
            **user,
        )
    try:
        deadline = time.monotonic() + START_SECONDS
        while "\n" not in (rest := log.read_text().partition(ready)[2]):
            if process.poll() is not None or time.monotonic() > deadline:
                raise BenchError(f"{command[0]} did not start:\n{log.read_text()}")
            time.sleep(0.02)
        yield process.pid, rest.splitlines()[0]
    finally:
        process.send_signal(stop)
        process.wait()
    if process.returncode not in (0, -signal.SIGKILL):
        raise BenchError(f"{command[0]} ended with {process.returncode}:\n{log.read_text()}")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def serve_quipu(folder: Path, *flags: str) -> Iterator[Server]:
    command = [str(BUILD / "quipud"), "--data", "data", "--listen", "127.0.0.1:0", *flags]
    with running(command, folder, "listening on ", signal.SIGTERM) as (pid, address):
        yield Server(pid, address)


def hand_to_postgres(folder: Path) -> dict[str, Any]:
    """PostgreSQL refuses to run as root. Gives the arguments that start it as another user."""
    if os.geteuid() != 0:
        return {}
    account = pwd.getpwnam("postgres")
    os.chown(folder, account.pw_uid, account.pw_gid)
    return {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}


def create_cluster(programs: Path, folder: Path, user: dict[str, Any]) -> None:
    password = folder / "password"
    password.write_text(ENVIRONMENT["PGPASSWORD"])
    password.chmod(0o644)  # the folder is private
    options = ["--pgdata=data", "--username=postgres", "--auth=scram-sha-256", "--pwfile=password"]
    # A server that has run for a while overwrites old WAL segments, which syncs faster than making
    # new ones. One large segment, written ahead, gives a fresh cluster the same advantage.
    options += ["--encoding=UTF8", "--locale=C", "--no-sync", "--wal-segsize=256"]
    subprocess.run(
        [programs / "initdb", *options],
        stdout=subprocess.DEVNULL,
        cwd=folder,
        env=ENVIRONMENT,
        check=True,
        **user,
    )


@contextmanager
def serve_postgres(folder: Path) -> Iterator[Server]:
    programs = Path(subprocess.check_output(["pg_config", "--bindir"], text=True).strip())
    user = hand_to_postgres(folder)
    if not (folder / "data").exists():
        create_cluster(programs, folder, user)
    port = free_port()
    command = [str(programs / "postgres"), "-D", "data", "-p", str(port)]
    command += [f"--{name}={value}" for name, value in POSTGRES_SETTINGS.items()]
    with running(command, folder, "ready to accept", signal.SIGINT, **user) as (pid, _):
        yield Server(pid, f"127.0.0.1:{port}")


def wait_for_port(port: int) -> None:
    deadline = time.monotonic() + START_SECONDS
    while time.monotonic() < deadline:
        with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.02)
    raise BenchError(f"nothing listens on port {port}")


@contextmanager
def serve_peer(folder: Path, program: Path, address_flag: str, *flags: str) -> Iterator[Server]:
    port = free_port()
    command = [str(program), address_flag, f"127.0.0.1:{port}", *flags]
    with running(command, folder, f"127.0.0.1:{port}", signal.SIGINT) as (pid, _):
        wait_for_port(port)
        yield Server(pid, f"127.0.0.1:{port}")


def serve_umadb(folder: Path) -> AbstractContextManager[Server]:
    (folder / "data").mkdir(exist_ok=True)
    program = PEERS / "umadb/bin/umadb"
    return serve_peer(folder, program, "--listen", "--db-path=data", *UMADB_SETTINGS)


def serve_tephra(folder: Path) -> AbstractContextManager[Server]:
    return serve_peer(folder, PEERS / "bin/tephra-server", "--bind", "--data-dir", "data")


QUIPU = System("quipu", serve_quipu, "stubs")
POSTGRES = System("postgres", serve_postgres, "postgres")
UMADB = System("umadb", serve_umadb, "umadb")
TEPHRA = System("tephra", serve_tephra, "tephra")
SYSTEMS = (QUIPU, POSTGRES, UMADB, TEPHRA)
