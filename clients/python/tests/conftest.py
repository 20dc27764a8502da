"""A stand-in server, for what a real one cannot be made to do."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import grpc
import pytest

from quipu.v1 import event_store_pb2_grpc, groups_pb2_grpc


class StandIn(event_store_pb2_grpc.EventStoreServicer, groups_pb2_grpc.GroupsServicer):
    def __init__(self, methods):
        vars(self).update(methods)


@pytest.fixture
def serve():
    """serve(Read=function, ...) gives the address of a server with those methods."""
    with ExitStack() as cleanup:

        def start(credentials=None, **methods):
            server = grpc.server(ThreadPoolExecutor(8))
            event_store_pb2_grpc.add_EventStoreServicer_to_server(StandIn(methods), server)
            groups_pb2_grpc.add_GroupsServicer_to_server(StandIn(methods), server)
            if credentials:
                port = server.add_secure_port("127.0.0.1:0", credentials)
            else:
                port = server.add_insecure_port("127.0.0.1:0")
            server.start()
            cleanup.callback(server.stop, None)
            return f"127.0.0.1:{port}"

        yield start
