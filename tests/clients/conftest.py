from contextlib import ExitStack

import pytest
from driver import NAMES, Driver


@pytest.fixture
def open_client(server):
    """open_client("go", address=..., flags=[...]). Each must end cleanly when it is closed."""
    with ExitStack() as cleanup:

        def open_one(name, address=None, flags=()):
            driver = Driver(name, address or server.address, flags)
            cleanup.callback(driver.close)
            return driver

        yield open_one


@pytest.fixture(params=NAMES)
def name(request):
    return request.param


@pytest.fixture
def client(open_client, name):
    return open_client(name)
