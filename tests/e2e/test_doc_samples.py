"""The Python samples in docs/, run as they stand."""

import queue
from concurrent.futures import ThreadPoolExecutor

from harness.groups import versions
from harness.manual import block
from harness.personal import signed_up
from harness.server import wait_until
from harness.snapshots import load
from harness.store import event
from quipu.v1 import append_pb2, event_store_pb2, groups_pb2, groups_pb2_grpc, snapshot_pb2

MODULES = (append_pb2, event_store_pb2, groups_pb2, groups_pb2_grpc, snapshot_pb2)


def run_sample(page, **names):
    code = block(f"docs/{page}", "for response in")
    generated = {name: value for module in MODULES for name, value in vars(module).items()}
    exec(code, generated | names)


def test_the_snapshot_sample_keeps_the_fold_right(store):
    for command in range(7):
        run_sample(
            "snapshots.md",
            stub=store.stub,
            command=command,
            Order=bytes,
            encode=bytes,
            decode=bytes,
            evolve=lambda state, each: state + each.data,
            decide=lambda _, number: [event(data=number)] * 50,
        )
    fold = load(store, "order-7", "order/3")
    assert (fold.start, fold.state) == (300, b"".join(b"%d" % n * 50 for n in range(7)))


def test_the_group_sample_retries_in_order_and_carries_out_erasures(store, groups):
    sent, forgotten, outages = [], [], [("order-1", 2)]

    def send_mail(each):
        if (each.stream, each.version) in outages:
            outages.clear()
            raise OSError
        sent.append(each)

    for stream in ("order-1", "order-2"):
        store.append(stream, [*[event("OrderPlaced")] * 3, signed_up("p-1")])
    erasure = store.erase("p-1").erasure
    names = {"channel": store.channel, "send_mail": send_mail, "forget": forgotten.append}
    with ThreadPoolExecutor() as pool:
        pool.submit(run_sample, "groups.md", queue=queue, **names)
        try:
            wait_until(lambda: len(sent) == 6 and groups.describe().lag_events == 0)
            wait_until(lambda: groups.describe().erasures_passed_position >= erasure.position)
        finally:
            store.channel.close()
    assert versions(sent) == {"order-1": [1, 2, 3], "order-2": [1, 2, 3]}
    assert (outages, forgotten) == ([], ["p-1"])
