"""Starting, stopping, and the standard gRPC services."""

import signal
import time

import grpc
import pytest
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message_factory import GetMessageClass
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)
from grpc_reflection.v1alpha.reflection_pb2 import ServerReflectionRequest, ServerReflectionResponse

from harness.server import failed_start, run
from harness.store import MIB, Store, blob, event, outcome, part, refused, request


def test_a_second_server_on_the_same_port_or_folder_fails(store, server, tmp_path):
    assert "in use" in failed_start("--data", tmp_path / "other", "--listen", server.address)
    assert "in use" in failed_start("--data", server.data)
    assert store.append("cart-7", [event()]).last_position == 1


@pytest.mark.parametrize(
    "flags",
    [
        ["--colour"],
        ["stray"],
        ["--keepalive"],
        ["--keepalive", "soon"],
        ["--keepalive", "-1"],
        ["--listen", "127.0.0.1"],
        ["--listen", "127.0.0.1:65536"],
    ],
    ids=" ".join,
)
def test_wrong_usage_is_status_2_and_names_the_cause(tmp_path, flags):
    message = failed_start("--data", tmp_path / "data", *flags, status=2)
    assert any(flag in message for flag in flags)
    assert not (tmp_path / "data").exists()


def test_help_lists_each_flag_with_its_variable():
    result = run("quipud", "--help")
    assert result.returncode == 0
    for name in ("data", "listen", "keepalive"):
        assert f"--{name}" in result.stdout
        assert f"QUIPU_{name.upper()}" in result.stdout


def test_variables_stand_in_for_flags_and_flags_win(server, start_server, tmp_path):
    taken = {"QUIPU_DATA": server.data, "QUIPU_LISTEN": server.address}
    assert str(server.data) in failed_start("--listen", "127.0.0.1:0", env=taken)
    assert server.address in failed_start("--data", tmp_path / "other", env=taken)
    assert Store(start_server(env=taken)).info().head == 0


def test_a_data_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    data = tmp_path / "file" / "data"
    assert str(tmp_path / "file") in failed_start("--data", data)


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT])
def test_a_stop_ends_idle_subscriptions_promptly_with_a_status(store, server, how):
    subscriptions = [store.subscribe(heartbeat_ms=3_600_000) for _ in range(10)]
    assert all(next(each).caught_up for each in subscriptions)
    start = time.monotonic()
    server.stop(how)
    assert time.monotonic() - start < 5
    for each in subscriptions:
        with refused("UNAVAILABLE"):
            next(each)


def test_a_stop_does_not_wait_for_readers_that_have_stalled(store, server):
    for _ in range(40):
        store.append("film-1", [blob(MIB)])
    stalled = [store.subscribe(), store.read_responses()]
    assert all(next(each).events for each in stalled)
    start = time.monotonic()
    server.stop()
    assert time.monotonic() - start < 15


def stop_during_an_append(faults, hold):
    """Gives the append's call."""
    with faults.on(hold):
        call = faults.store.begin(request(part("cart-7", [event()])))
        faults.wait_for_held_sync()
        faults.store.server.process.terminate()
        time.sleep(0.3)
    return call


def test_a_stop_answers_the_append_that_is_being_written(faults):
    assert outcome(stop_during_an_append(faults, "hold-sync")).last_position == 1
    faults.store.server.wait()


def test_a_stop_waits_for_an_offer_that_grpc_could_lose(faults):
    stop_during_an_append(faults, "hold-offer").cancel()
    faults.store.server.wait(status=0)


def test_health_is_serving_for_the_server_and_its_services(server):
    health = HealthStub(server.channel)
    for service in ("", "quipu.v1.EventStore", "quipu.v1.Admin"):
        question = HealthCheckRequest(service=service)
        assert health.Check(question).status == HealthCheckResponse.SERVING
        assert next(health.Watch(question)).status == HealthCheckResponse.SERVING

    unknown = HealthCheckRequest(service="quipu.v1.Nothing")
    assert next(health.Watch(unknown)).status == HealthCheckResponse.SERVICE_UNKNOWN
    with pytest.raises(grpc.RpcError) as error:
        health.Check(unknown)
    assert error.value.code() == grpc.StatusCode.NOT_FOUND


def test_health_is_not_serving_once_a_write_has_failed(faults):
    with faults.on("fail-sync"), refused("OUTCOME_UNKNOWN"):
        faults.store.append("cart-7", [event()])
    answer = HealthStub(faults.store.channel).Check(HealthCheckRequest())
    assert answer.status == HealthCheckResponse.NOT_SERVING
    faults.store.server.kill()


def test_reflection_alone_is_enough_to_append(store):
    database = ProtoReflectionDescriptorDatabase(store.channel)
    pool = DescriptorPool(database)
    services = {name: pool.FindServiceByName(name) for name in database.get_services()}
    assert {"quipu.v1.EventStore", "quipu.v1.Admin", "grpc.health.v1.Health"} <= set(services)

    message = GetMessageClass(services["quipu.v1.EventStore"].methods_by_name["Append"].input_type)
    stream = {"stream": "cart-7", "expected_version": 0, "events": [{"type": "A", "data": b"1"}]}
    store.call("/quipu.v1.EventStore/Append", message(streams=[stream]).SerializeToString())
    assert [e.type for e in store.read("cart-7")] == ["A"]


@pytest.mark.parametrize("version", ["v1", "v1alpha"])
def test_reflection_answers_each_question_of_a_call(store, version):
    ask = store.channel.stream_stream(
        f"/grpc.reflection.{version}.ServerReflection/ServerReflectionInfo",
        ServerReflectionRequest.SerializeToString,
        ServerReflectionResponse.FromString,
    )
    questions = [
        ({"list_services": ""}, "list_services_response"),
        ({"file_containing_symbol": "quipu.v1.Nothing"}, "error_response"),
        ({"file_containing_symbol": "quipu.v1.Failure"}, "file_descriptor_response"),
        ({"file_containing_symbol": "quipu.v1.EventStore.Read"}, "file_descriptor_response"),
        ({"file_by_filename": "nothing.proto"}, "error_response"),
        ({"file_by_filename": "quipu/v1/event.proto"}, "file_descriptor_response"),
    ]
    answers = ask(ServerReflectionRequest(**question) for question, _ in questions)
    assert [a.WhichOneof("message_response") for a in answers] == [kind for _, kind in questions]


def test_an_unknown_method_is_unimplemented(store):
    with refused("UNKNOWN_METHOD"):
        store.call("/quipu.v1.EventStore/Forget", b"")


def test_a_call_that_sends_no_request_is_refused(store):
    with pytest.raises(grpc.RpcError) as error:
        store.channel.stream_unary("/quipu.v1.EventStore/Append")(iter([]), timeout=10)
    assert error.value.code() == grpc.StatusCode.INVALID_ARGUMENT
