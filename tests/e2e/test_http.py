"""The HTTP port: where it is, whom it answers, and health through a server's life."""

import json
import socket
from urllib.parse import urlsplit

import pytest
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

from harness.personal import EMAIL, policies, policy, signed_up
from harness.server import PATIENCE_S, connect, failed_start, wait_until
from harness.store import Refused, Store, event, outcome, part, refused, request
from harness.web import fetch, metrics


def health(server):
    response = fetch(server, "/health")
    return response.status, response.text


def two_free_ports():
    while True:
        with socket.create_server(("127.0.0.1", 0)) as first, socket.socket() as second:
            port = first.getsockname()[1]
            try:
                second.bind(("127.0.0.1", port + 1))
            except (OSError, OverflowError):
                continue
            return port


def test_the_default_port_follows_the_grpc_port(start_server):
    servers = [start_server(env={"QUIPU_HTTP": ""}) for _ in range(2)]
    assert [health(each) for each in servers] == [(200, "serving\n")] * 2

    server = servers[0]
    server.stop()
    port = two_free_ports()
    server.address = f"127.0.0.1:{port}"
    server.start()
    assert server.url == f"http://127.0.0.1:{port + 1}"
    assert health(server) == (200, "serving\n")


def test_the_port_can_be_off(start_server):
    server = start_server("--http", "off")
    assert Store(server).info().head == 0
    assert "http" not in server.output


def test_a_taken_port_stops_the_start_and_names_the_flag(server, tmp_path):
    message = failed_start("--data", tmp_path / "other", "--http", urlsplit(server.url).netloc)
    assert "in use" in message
    assert "--http" in message
    assert not (tmp_path / "other").exists()


@pytest.mark.parametrize(
    "host", ["localhost", "localhost:9000", "127.0.0.1:1", "[::1]", "[::1]:80"]
)
def test_a_local_host_header_is_served(server, host):
    assert fetch(server, "/metrics", Host=host).status == 200


def test_a_foreign_host_header_gets_only_health(server):
    hosts = ["example.com", "localhost.example.com", "127.0.0.1.example.com:7421", "", "a" * 900]
    for host in hosts:
        for path in ("/metrics", "/"):
            response = fetch(server, path, Host=host)
            assert (response.status, "quipu_" in response.text) == (403, False), host
    assert fetch(server, "/health", Host="example.com").status == 200


def test_other_paths_and_methods_are_refused(server):
    missing = fetch(server, "/<script>")
    assert (missing.status, "script" in missing.text) == (404, False)
    posted = fetch(server, "/metrics", method="POST")
    assert (posted.status, posted.getheader("Allow")) == (405, "GET, HEAD")
    assert fetch(server, "/health", method="HEAD").status == 200


def test_half_a_request_holds_up_neither_a_probe_nor_a_stop(server):
    address = urlsplit(server.url)
    with socket.create_connection((address.hostname, address.port)) as silent:
        silent.sendall(b"GET /metr")
        assert health(server) == (200, "serving\n")
        server.stop()


def test_health_is_not_serving_during_recovery(faults):
    store, server = faults.store, faults.store.server
    store.append("cart-7", [event()])
    server.kill()
    with faults.on("hold-apply"):
        server.launch()
        faults.wait_for_held_sync()
        assert health(server) == (503, "not serving\n")
        assert metrics(server)["quipu_serving"] == 0
        channel = connect(server.address)
        stub = HealthStub(channel)
        assert stub.Check(HealthCheckRequest()).status == HealthCheckResponse.NOT_SERVING
        watch = stub.Watch(HealthCheckRequest(), timeout=PATIENCE_S)
        assert next(watch).status == HealthCheckResponse.NOT_SERVING
        with refused("UNAVAILABLE"):
            Store(server, channel).append("cart-7", [event()])
    server.wait_until_ready()
    assert next(watch).status == HealthCheckResponse.SERVING
    assert health(server) == (200, "serving\n")
    assert len(store.read("cart-7")) == 1


def test_health_is_not_serving_during_shutdown(faults):
    store, server = faults.store, faults.store.server
    watch = HealthStub(server.channel).Watch(HealthCheckRequest(), timeout=PATIENCE_S)
    assert next(watch).status == HealthCheckResponse.SERVING
    with faults.on("hold-sync"):
        call = store.begin(request(part("cart-7", [event()])))
        faults.wait_for_held_sync()
        server.process.terminate()
        assert next(watch).status == HealthCheckResponse.NOT_SERVING
        wait_until(lambda: health(server) == (503, "not serving\n"))
    call.exception()
    server.wait()


def test_health_is_not_serving_after_a_failed_write(faults):
    with faults.on("fail-sync"), refused("OUTCOME_UNKNOWN"):
        faults.store.append("cart-7", [event()])
    assert health(faults.store.server) == (503, "not serving\n")
    faults.store.server.kill()


def test_the_log_is_json_lines_and_neither_it_nor_the_metrics_hold_a_payload(faults):
    store, server = faults.store, faults.store.server
    plain = event(data={"email": EMAIL}, metadata={"from": EMAIL})
    store.append("user-1", [signed_up("u1"), plain])
    store.apply(policies(policy("Covered")))
    scale = {"op": "scale", "path": "/email", "digits": 2}
    for attempt in (
        lambda: store.append("user-1", [plain], expect=0),
        lambda: store.append("user-1", [event(data=f'{{"email": {EMAIL}'.encode())]),
        lambda: store.append("user-1", [event("Covered", {"id": EMAIL})]),
        lambda: store.apply({"upcasters": [{"type": "Happened", "from": 1, "steps": [scale]}]}),
        lambda: store.call("/quipu.v1.EventStore/Append", EMAIL.encode()),
    ):
        with pytest.raises(Refused):
            attempt()
    store.erase("u1")
    host, port = server.address.split(":")
    with socket.create_connection((host, int(port))) as confused:
        confused.sendall(json.dumps({"email": EMAIL}).encode())
    assert fetch(server, f"/{EMAIL}").status == 404
    with faults.on("fail-sync"):
        assert outcome(store.begin(request(part("user-2", [plain])))) == "OUTCOME_UNKNOWN"
    page = fetch(server, "/metrics").text
    server.stop()

    lines = [json.loads(line) for line in server.output.splitlines()]
    assert {tuple(line) for line in lines} == {("time", "level", "message")}
    assert {"info", "error"} <= {line["level"] for line in lines}
    assert EMAIL[:8] not in server.output + page
