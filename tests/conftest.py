"""Fixtures. The programs come from the folder in QUIPU_BUILD, or else from build/."""

import itertools
from contextlib import ExitStack

import pytest

pytest.register_assert_rewrite("harness")

from harness.access import Guarded, Tokens  # noqa: E402
from harness.faults import Faults  # noqa: E402
from harness.groups import Groups  # noqa: E402
from harness.server import ROOT, Server, run  # noqa: E402
from harness.store import Store  # noqa: E402


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="more seeds, and the slow tests")


def pytest_generate_tests(metafunc):
    if "seed" in metafunc.fixturenames:
        metafunc.parametrize("seed", range(40 if metafunc.config.getoption("long") else 4))


def pytest_runtest_setup(item):
    if item.get_closest_marker("long") and not item.config.getoption("long"):
        pytest.skip("needs --long")


@pytest.fixture
def start_server(tmp_path):
    """start_server("--keepalive", 1, env={...}, data=folder, build=folder), all optional."""
    numbers = itertools.count(1)
    with ExitStack() as cleanup:

        def start(*flags, data=None, **options):
            name = f"server-{next(numbers)}"
            server = Server(data or tmp_path / name, tmp_path / f"{name}.log", flags, **options)
            cleanup.callback(server.close)
            server.start()
            return server

        yield start


@pytest.fixture
def server(start_server):
    return start_server()


@pytest.fixture
def store(server):
    return Store(server)


@pytest.fixture
def groups(store):
    return Groups(store)


@pytest.fixture
def faults(start_server, tmp_path):
    """`faults.store` is on a server whose disk and clock can be made to misbehave."""
    faults = Faults(tmp_path / "faults", start_server)
    yield faults
    faults.clear()


@pytest.fixture
def tokens(tmp_path):
    return Tokens(tmp_path / "tokens")


@pytest.fixture
def guarded(tokens, start_server):
    return Guarded(tokens, start_server)


@pytest.fixture
def backups(tmp_path):
    """A place for a backup folder."""
    return tmp_path / "backups"


@pytest.fixture
def quipu(server):
    """quipu("read", "cart-7", input=..., env={...}) runs the command against `server`."""

    def run_quipu(*arguments, env=None, **options):
        env = {"QUIPU_SERVER": server.address} | (env or {})
        return run("quipu", *arguments, env=env, **options)

    return run_quipu


@pytest.fixture
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real inputs are not at ../shared/data")
    return folder
