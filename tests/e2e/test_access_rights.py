"""What each RPC needs, and what the rights other than categories hold back."""

import importlib
import json
import queue

import pytest
from google.protobuf import descriptor_pool
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

from harness import snapshots
from harness.access import RIGHTS, WithHeader
from harness.groups import Groups
from harness.personal import EMAIL, mark, signed_up, subjects
from harness.server import PATIENCE_S, ROOT, wait_until
from harness.store import Refused, Store, event, part, reasons, refused, request, typed_errors

OPEN = None
NEEDS = {
    "quipu.v1.EventStore/Append": {"append"},
    "quipu.v1.EventStore/AppendBatch": {"append"},
    "quipu.v1.EventStore/Read": {"read"},
    "quipu.v1.EventStore/Subscribe": {"read"},
    "quipu.v1.EventStore/ListStreams": {"read"},
    "quipu.v1.EventStore/SaveSnapshot": {"read", "append"},
    "quipu.v1.EventStore/DropSnapshots": {"append"},
    "quipu.v1.Groups/Consume": {"read"},
    "quipu.v1.Groups/ListGroups": {"read"},
    "quipu.v1.Groups/ResetGroup": {"admin"},
    "quipu.v1.Groups/ReleaseParked": {"admin"},
    "quipu.v1.Groups/DeleteGroup": {"admin"},
    "quipu.v1.Privacy/Erase": {"erase"},
    "quipu.v1.Privacy/ExportSubject": {"read", "unseal"},
    "quipu.v1.Schemas/Apply": {"read", "admin"},
    "quipu.v1.Schemas/List": {"read"},
    "quipu.v1.Admin/Info": set(),
    "quipu.v1.Admin/Backup": {"admin"},
    "quipu.v1.Admin/Verify": {"admin"},
    "grpc.health.v1.Health/Check": OPEN,
    "grpc.health.v1.Health/Watch": OPEN,
    "grpc.reflection.v1.ServerReflection/ServerReflectionInfo": set(),
    "grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo": set(),
}


def contract():
    for path in (ROOT / "proto/quipu/v1").glob("*.proto"):
        importlib.import_module(f"quipu.v1.{path.stem}_pb2")
        file = descriptor_pool.Default().FindFileByName(f"quipu/v1/{path.name}")
        for service in file.services_by_name.values():
            yield from (f"{service.full_name}/{method.name}" for method in service.methods)


def verdict(store, method):
    """On an empty request: "in", or why it was not let in."""
    call = store.channel.unary_stream(f"/{method}")(b"", timeout=PATIENCE_S)
    try:
        with typed_errors():
            next(call, None)
    except Refused as error:
        if error.reason in ("UNAUTHENTICATED", "FORBIDDEN", "UNKNOWN_METHOD"):
            return error.reason
    finally:
        call.cancel()
    return "in"


def test_every_rpc_of_the_contract_has_its_needs_stated():
    assert set(contract()) == {method for method in NEEDS if method.startswith("quipu.")}


def test_every_rpc_is_tried_with_no_token_a_wrong_one_and_each_right(guarded):
    sets = [{right} for right in RIGHTS] + [set(RIGHTS) - {right} for right in RIGHTS]
    sets += [{"read", other} for other in ("append", "unseal", "admin")]
    callers = [(rights, guarded.caller(",".join(rights))) for rights in sets]
    strangers = [Store(guarded.server), guarded.bearing("quipu_" + "0" * 64)]
    for method, needs in NEEDS.items():
        for stranger in strangers:
            expected = "in" if needs is OPEN else "UNAUTHENTICATED"
            assert verdict(stranger, method) == expected, method
        for rights, caller in callers:
            expected = "in" if needs is OPEN or needs <= rights else "FORBIDDEN"
            assert verdict(caller, method) == expected, (method, rights)


def test_only_the_token_itself_as_a_bearer_gets_in(guarded):
    secret = guarded.tokens.secrets["root"]
    stored_hash = guarded.tokens.path.read_text().split()[1]

    def info(header):
        return Store(guarded.server, WithHeader(guarded.server.channel, header)).info()

    assert info(f"bearer {secret}").store_id
    wrong = [f"Bearer {each}" for each in (stored_hash, secret[:-1], secret + "0", "root", "")]
    for header in [*wrong, secret, f"Basic {secret}", ""]:
        with refused("UNAUTHENTICATED") as failure:
            info(header)
        assert secret[:-1] not in failure.message + guarded.server.output


def test_a_reader_without_unseal_gets_values_withheld_on_every_path(guarded):
    guarded.root.append("user-1", [signed_up("p-1"), signed_up("p-2")])
    guarded.root.erase("p-2")
    reader = guarded.caller("read")
    for _ in range(3):
        assert EMAIL.encode() in guarded.root.read("user-1")[0].data
    paths = [reader.read("user-1"), reader.read(), reader.subscribe().take(2)]
    for live, erased in [*paths, Groups(reader).join().take(2)]:
        assert json.loads(live.data) == {"email": None}
        assert (subjects(live.withheld), subjects(live.erased)) == (["p-1"], [])
        assert (subjects(erased.withheld), subjects(erased.erased)) == ([], ["p-2"])


def test_without_unseal_a_sealed_snapshot_is_neither_read_nor_saved(guarded):
    guarded.root.append("user-1", [signed_up("p-1")])
    guarded.root.append("cart-1", [event()])
    assert snapshots.take(guarded.root, "user-1")
    caller = guarded.caller("read,append")
    assert snapshots.start_of(guarded.root, "user-1") == 1
    assert snapshots.start_of(caller, "user-1") == 0
    with refused("FORBIDDEN"):
        snapshots.save(caller, snapshots.load(guarded.root, "user-1"))
    assert snapshots.take(caller, "cart-1")
    assert snapshots.start_of(caller, "cart-1") == 1


@pytest.mark.parametrize("rights", ["read,append", "append,unseal"])
def test_a_repeated_key_tests_no_guess_at_a_sealed_value(guarded, rights):
    def guess(email, plan="free"):
        return [event("SignedUp", {"email": email, "plan": plan}, personal=[mark("p-1", "/email")])]

    guarded.root.append("user-1", guess(EMAIL), key="k")
    caller = guarded.caller(rights)
    right, wrong = (caller.append("user-1", guess(each), key="k") for each in (EMAIL, "no"))
    assert right == wrong
    with refused("KEY_REUSED"):
        caller.append("user-1", guess(EMAIL, "paid"), key="k")
    with refused("KEY_REUSED"):
        guarded.root.append("user-1", guess("no"), key="k")


def test_a_dry_run_tests_no_guess_at_a_sealed_value(guarded):
    guarded.root.append("user-1", [signed_up("p-1")])
    guarded.root.append("cart-1", [event("Added", {"email": EMAIL})])
    admin = guarded.caller("read,admin")

    def guess(type):
        step = {"op": "test", "path": "/email", "value": EMAIL}
        return {"upcasters": [{"type": type, "from": 1, "steps": [step]}]}

    with refused("FORBIDDEN") as failure:
        admin.apply(guess("SignedUp"), dry_run=True)
    assert "unseal" in failure.message
    assert admin.apply(guess("Added")).revision == 1


def test_what_only_an_import_sets_takes_admin(guarded):
    caller = guarded.caller("append,erase")
    old = event(recorded_at={"seconds": 1000})
    blank = event(data={"email": None}, erased=[mark("p-1", "/email")])
    appends = [request(part("user-1", [each])) for each in (old, blank, event())]
    assert reasons(caller.batch(appends)) == ["FORBIDDEN", "FORBIDDEN", "OK"]
    with refused("FORBIDDEN") as failure:
        caller.erase("p-2", origin={"caller": "someone-else"})
    assert failure.field == "origin"
    assert guarded.root.info().head == 1
    assert reasons(guarded.caller("append,admin").batch(appends)) == ["OK"] * 3


def test_an_auditor_reads_who_erased_and_who_exported_after_a_crash(guarded):
    guarded.root.append("user-1", [signed_up("p-1")])
    officer = guarded.caller("read,unseal,erase", name="officer")
    guarded.caller("read", "$erasures,$exports", name="auditor")
    assert len(officer.export_subject("p-1").events) == 1
    assert officer.erase("p-1").erasure.caller == "officer"
    guarded.root.erase("p-2", origin={"caller": "elsewhere"})
    guarded.server.kill()
    guarded.server.start()

    auditor = guarded.bearing(guarded.tokens.secrets["auditor"])
    (export,) = auditor.read("$exports")
    assert json.loads(export.data) == {"subject": "p-1", "caller": "officer"}
    erasures = [(json.loads(e.data)["caller"], e.metadata) for e in auditor.read("$erasures")]
    assert erasures == [("officer", {}), ("elsewhere", {"imported_by": "root"})]
    assert auditor.read() == []


def test_a_request_that_is_held_back_until_after_a_revocation_is_refused(guarded):
    caller = guarded.caller("append", name="late")
    messages = queue.SimpleQueue()
    append = caller.channel.stream_stream("/quipu.v1.EventStore/Append")
    call = append(iter(messages.get, None), timeout=PATIENCE_S)
    wait_until(lambda: guarded.root.info().open_calls == 2)
    guarded.change(guarded.tokens.revoke, "late")
    messages.put(request(part("cart-1", [event()])).SerializeToString())
    messages.put(None)
    with refused("UNAUTHENTICATED"), typed_errors():
        next(call)
    assert guarded.root.read() == []


def test_calls_without_a_token_cannot_use_up_the_room_for_calls(guarded):
    health = HealthStub(guarded.server.channel)
    watches = [health.Watch(HealthCheckRequest()) for _ in range(2000)]
    wait_until(lambda: guarded.root.info().open_calls > len(watches))
    with refused("OVERLOADED"), typed_errors():
        next(health.Watch(HealthCheckRequest()))
    assert guarded.root.append("cart-1", [event()]).last_position == 1
    for watch in watches:
        watch.cancel()
    wait_until(lambda: guarded.root.info().open_calls == 1)
    assert health.Check(HealthCheckRequest()).status == HealthCheckResponse.SERVING
