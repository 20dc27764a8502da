"""The commands and JSON samples of the pages, run as they stand.

Every fenced block is either named by a test here, with `@follows`, or listed in `NOT_RUN_HERE`."""

import json
import os
import re
import signal
import subprocess
from contextlib import suppress

import pytest
from google.protobuf import json_format

from harness.groups import Groups
from harness.manual import block, blocks, pages
from harness.personal import signed_up
from harness.server import (
    BUILD,
    PATIENCE_S,
    ROOT,
    SANITIZER_REPORT,
    environment,
    lasting_address,
)
from harness.store import Store, event, query
from quipu.v1.snapshot_pb2 import SaveSnapshotRequest

# For each page, some words of a block, and what runs it or why nothing does.
NOT_RUN_HERE = {
    "clients/c/README.md": {"quipu_open": "a fragment"},
    "clients/go/README.md": dict.fromkeys(
        ["go mod edit", "package main", "1 tea"], "tests/clients/drivers/go/check_package.py"
    ),
    "clients/java/README.md": {
        "<dependency>": "scripts/clients/java.sh",
        "class Example": "scripts/clients/java.sh",
        "storedCheckpoint": "a fragment",
    },
    "clients/python/README.md": {
        "pip install": "clients/python/tests/test_package.py installs from a wheel and from git",
        "import quipu": "clients/python/tests/test_package.py",
        "2 left": "clients/python/tests/test_package.py",
        "def send_mail": "a fragment",
    },
    "clients/typescript/README.md": dict.fromkeys(
        ["npm pack", "new Client", "1n {"], "tests/clients/drivers/typescript/installing.py"
    ),
    "docs/access.md": {"# name  hash": "its hashes are cut short", "sudo ": "it needs root"},
    "docs/api.md": {"grpcurl": "tests/examples/test_grpcurl.py"},
    "docs/backup.md": {"In the log": "output"},
    "docs/cli.md": {"SubjectErased": "output", "quipu: fixture": "output"},
    "docs/groups.md": {"ConsumeRequest": "test_doc_samples.py"},
    "docs/migrating.md": dict.fromkeys(
        ["CREATE TABLE", "SELECT translate", "pipefail", "quipu info"], "test_migrating.py"
    ),
    "docs/operating.md": {
        "sudo ": "it needs root",
        "docker run": "it needs Docker",
        "kubectl": "it needs a cluster",
        "quipud [": "a synopsis",
        "alert:": "test_metrics.py",
    },
    "docs/performance.md": {"CREATE TABLE": "it describes the benchmark's table"},
    "docs/snapshots.md": {"ReadRequest": "test_doc_samples.py"},
    "examples/leads/README.md": {"> add": "tests/examples/test_leads.py"},
    "examples/stock/README.md": {"in stock": "tests/examples/test_stock.py"},
    "tests/clients/README.md": {"{": "the drivers' protocol"},
}
FOLLOWED = set()

# What a reader does by hand: a server gets a terminal of its own, and a subscription is ended.
READER = r"""
set -euo pipefail
quipud() {
    [[ $1 == --* ]] || { command quipud "$@"; return; }
    exec {said}< <(exec quipud "$@")
    server=$!
    read -r -u "$said"
}
stop_server() { [[ -z ${server:-} ]] || { kill "$server" && wait "$server" && server=; }; }
trap stop_server EXIT
quipu() {
    [[ $1 != subscribe || $* == *--limit* ]] || set -- "$@" --limit 1
    command quipu "$@"
}
"""
ORDER = {"customerId": "c-7", "email": "kim@example.com", "total": 1250}


def follows(page, *words):
    """Gives a test `samples`: for each of `words`, the block of `page` that has them."""
    FOLLOWED.update((page, each) for each in words)
    return pytest.mark.parametrize("samples", [(page, words)], indirect=True, ids=[page])


@pytest.fixture
def samples(request):
    page, words = request.param
    return [block(page, each) for each in words]


@pytest.fixture
def address():
    """For a server that a sample starts itself."""
    return lasting_address()


@pytest.fixture
def shell(tmp_path, address):
    """shell(script, server, {placeholder: value}) runs it in `tmp_path`, and gives its output."""

    def run(script, server=None, placeholders=None):
        for placeholder, value in (placeholders or {}).items():
            assert placeholder in script
            script = script.replace(placeholder, str(value))
        assert not re.search(r":7\d\d\d\b|/var/\w+/quipu", script), "fill in ports and folders"
        env = environment(
            PATH=f"{BUILD}:{os.environ['PATH']}",
            QUIPU_SERVER=server.address if server else address,
            QUIPU_LISTEN=address,
            QUIPU_HTTP="off",
            no_proxy="*",
        )
        options = {"cwd": tmp_path, "env": env, "text": True, "start_new_session": True}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(["bash", "-c", READER + script], **options, **pipes) as bash:
            try:
                output, errors = bash.communicate(timeout=PATIENCE_S)
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(bash.pid, signal.SIGKILL)
        assert bash.returncode == 0 and not SANITIZER_REPORT.search(errors), errors
        return output

    return run


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def test_every_block_is_run_or_listed_with_a_reason():
    named = FOLLOWED | {(page, words) for page, each in NOT_RUN_HERE.items() for words in each}
    known = {(page, block(page, words)) for page, words in named}
    unknown = [
        (page, each)
        for page in pages()
        for each in blocks(page)
        if (page, each) not in known and not re.fullmatch(r"(scripts/.*\n)+", each)
    ]
    assert unknown == [], "run these with @follows, or list them in NOT_RUN_HERE"


@follows("README.md", "quipu append")
def test_the_first_event_is_read_and_followed(samples, shell, server):
    _, read, followed = lines(shell(*samples, server, {"build/": ""}))
    assert read == followed and read["data"] == {"sku": "tea"}


@follows("docs/access.md", "openssl req", "token add shop")
def test_a_token_and_a_certificate_let_a_client_in(samples, shell, address, tmp_path):
    shell("quipud --data quipu-data; quipu append order-7 OrderPlaced {} --expect 0")
    places = {"0.0.0.0:7420": address, "HOST:7420": address, "DNS:HOST": "IP:127.0.0.1"}
    (read,) = lines(shell("".join(samples), None, places))
    assert read["stream"] == "order-7"
    assert (tmp_path / "shop.token").stat().st_mode & 0o077 == 0


@follows("docs/access.md", "token add auditor")
def test_an_auditor_sees_who_exported(samples, shell):
    before = """export QUIPU_TOKENS=tokens
        quipud token add support --rights read,unseal > support.token
        quipud --data data
        quipu subject c-7 --token-file support.token > c-7.jsonl
    """
    wait = "until quipu info --token-file auditor.token >&2; do sleep 0.1; done"
    (export,) = lines(shell(before + samples[0], None, {"sleep 1": wait}))
    assert export["data"] == {"subject": "c-7", "caller": "support"}


@follows("docs/backup.md", "# nightly", "list-backups", "--data trial")
def test_a_backup_is_restored_in_each_way(samples, shell, address, start_server, tmp_path):
    first, restoring, trial = samples
    serve, back_up, restore = first.splitlines()
    append = "quipu append cart-7 ItemAdded {} --expect 0"
    script = "\n".join([serve, append, back_up, "stop_server; rm -r data", restore])
    shell(script, None, {"/var/lib/quipu": "data", "/var/backups/quipu": "backups"})
    places = {"BACKUP_DIR": "backups", "DIR": "first", "[--generation N]": "--generation 1"}
    shell(restoring, None, places)
    shell(trial, None, {"BACKUP_DIR": "backups", "127.0.0.1:7520": address})
    for folder in ("data", "first", "trial"):
        server = start_server(data=tmp_path / folder)
        assert len(Store(server).read("cart-7")) == 1
        server.stop()


@follows("docs/backup.md", "verify --checkpoint")
def test_a_check_takes_the_checkpoint_of_an_earlier_one(samples, shell, store):
    store.append("cart-7", [event()])
    earlier = json.loads(shell("quipu verify", store.server))["checkpoint"]
    later = shell(*samples, store.server, {"1500-9f2c4e1a7b3d5068": earlier})
    assert json.loads(later)["checkpoint"] == earlier


@follows("docs/backup.md", "give-up-keys")
def test_a_lost_key_is_given_up(samples, shell, store):
    keys = store.server.data / "keys"
    without_the_key = keys.read_bytes()
    store.append("user-1", [signed_up("p-1")])
    store.server.stop()
    keys.write_bytes(without_the_key)
    naming, erasing = samples[0].splitlines()
    assert "p-1" in shell(f"! {{ {naming}\n}} 2>&1", None, {"DIR": store.server.data})
    shell(erasing, None, {"DIR": store.server.data})
    store.server.start()
    assert store.read("user-1")[0].erased


@follows("docs/cli.md", "--content-type image/png")
def test_appends_take_an_argument_a_pipe_and_a_file(samples, shell, store, tmp_path):
    (tmp_path / "request.json").write_text('{"order": {"total": 1250}}')
    (tmp_path / "page.png").write_bytes(b"\x89PNG")
    shell(*samples, store.server)
    stored = [each.data for each in store.read()]
    assert stored == [b'{"sku":"tea"}', b'{"total":1250}\n', b"\x89PNG"]


@follows("docs/cli.md", "snapshot save")
def test_a_snapshot_is_saved_and_dropped(samples, shell, store, tmp_path):
    store.append("cart-7", [event()] * 120)
    (tmp_path / "state.json").write_text("{}")
    saved, dropped = lines(shell(*samples, store.server))
    assert (saved["kept"], dropped["dropped"]) == (True, 1)


@follows("docs/cli.md", "groups release")
def test_a_group_is_consumed_and_its_parked_event_skipped(samples, shell, store, tmp_path):
    groups = Groups(store)
    store.append("order-17", [event("OrderPlaced")])
    member = groups.join("mail", query=query(types=["OrderPlaced"]))
    member.send(parks=[each.position for each in member.take()])
    member.leave()
    store.append("order-18", [event("OrderPlaced")] * 101)
    shell(*samples, store.server)
    assert len(lines((tmp_path / "outbox.jsonl").read_text())) == 100
    assert groups.describe("mail").parked_count == 0


@follows("docs/cli.md", "quipu erase")
def test_a_subject_is_exported_and_erased(samples, shell, store, tmp_path):
    store.append("user-1", [signed_up("c-42")])
    shell(*samples, store.server)
    assert len(lines((tmp_path / "c-42.jsonl").read_text())) == 1
    receipt = json.loads((tmp_path / "receipt.json").read_text())
    assert (receipt["events"], receipt["already_erased"]) == (1, False)


@follows("docs/cli.md", '"upcasters"', '"before"')
def test_the_fixtures_pass_with_the_schema_beside_them(samples, shell, tmp_path):
    for name, text in zip(["schema.json", "fixtures.json"], samples, strict=True):
        (tmp_path / name).write_text(text)
    assert json.loads(shell("quipu schema test schema.json fixtures.json"))["passed"] == 3


@follows("docs/cli.md", "quipu export")
def test_an_export_is_imported_elsewhere(samples, shell, store, start_server):
    store.append("cart-7", [event()])
    other = start_server()
    shell(*samples, store.server, {"127.0.0.1:7500": other.address})
    assert Store(other).read() == store.read()


@follows("docs/clients.md", "protoc ")
def test_stubs_are_generated_for_another_language(samples, shell, tmp_path):
    (tmp_path / "proto").symlink_to(ROOT / "proto")
    shell(*samples)
    assert "rpc :Append" in (tmp_path / "quipu/v1/event_store_services_pb.rb").read_text()


@follows("docs/concepts.md", '"items"')
def test_the_query_matches_either_item(samples, store):
    store.append("order-1", [event("OrderPlaced"), event("OrderSent")])
    store.append("cart-1", [event("OrderPaid"), event("Opened", tags=["customer:7"])])
    found = store.read(query=json_format.Parse(*samples, query()))
    assert [each.type for each in found] == ["OrderPlaced", "Opened"]


@follows("docs/console.md", "curl ")
def test_the_consoles_data_is_fetched(samples, shell, store):
    store.append("cart-7", [event("First"), event("Last")])
    fetched = shell(*samples, None, {"http://127.0.0.1:7421": store.server.url})
    assert '"Last"' in fetched and '"First"' not in fetched


@follows("docs/groups.md", "./send-mail")
def test_a_group_feeds_a_program(samples, shell, store):
    store.append("order-1", [event("Other"), event("OrderPlaced")])
    sent, group = lines(shell(*samples, store.server, {"./send-mail": "cat"}))
    assert (sent["type"], group["lag_events"]) == ("OrderPlaced", 0)


@follows("docs/privacy.md", '"personal"', "schema apply", "quipu append", "quipu subject")
def test_a_policy_and_a_mark_seal_what_a_subject_then_gets(samples, shell, store, tmp_path):
    policy, applying, marking, exporting = samples
    shell(marking, store.server)
    (tmp_path / "schema.json").write_text(policy)
    shell(applying, store.server)
    store.append("order-2", [event("OrderPlaced", ORDER)])
    exported = lines(shell(exporting, store.server))
    assert [each["personal"] for each in exported] == [
        [{"subject": "c-7", "paths": ["/email"]}]
    ] * 2


@follows("docs/privacy.md", "rotate-key")
def test_the_master_key_is_rotated_in_each_way(samples, shell, store, start_server, tmp_path):
    store.append("user-1", [signed_up("p-1")])
    before = store.read()
    store.server.stop()
    within, to_a_file, to_a_command = samples[0].splitlines()
    make_keys = "openssl rand -hex 32 > new.key; openssl rand -hex 32 > last.key"
    script = "\n".join([make_keys, within, to_a_file, "mv new.key old.key", to_a_command])
    shell(script, None, {"DIR": store.server.data, "COMMAND": "'cat last.key'"})
    rotated = start_server("--master-key-file", tmp_path / "last.key", data=store.server.data)
    assert Store(rotated).read() == before


@follows("docs/schemas.md", '"upcasters"', "schema apply")
def test_the_schema_document_upcasts_and_seals(samples, shell, store, tmp_path):
    document, applying = samples
    (tmp_path / "schema.json").write_text(document)
    store.append("cart-7", [event("ItemAdded", {"price": "12.50"})])
    shell(applying, store.server, {"[--dry-run] [--replace] [--accept-clear]": ""})
    store.append("order-1", [event("OrderPlaced", ORDER)])
    item, order = store.read()
    assert item.data == b'{"priceMinor":1250,"currency":"EUR"}'
    assert order.personal[0].subject == "c-7"


@follows("docs/snapshots.md", "snapshot drop")
def test_snapshots_are_dropped_by_kind_and_by_stream(samples, shell, store):
    for stream in ("order-7", "order-8"):
        store.append(stream, [event()])
        for kind in ("order/2", "order/3"):
            token = list(store.read_responses(stream, snapshot_kind=kind))[-1].snapshot_token
            save = SaveSnapshotRequest(stream=stream, kind=kind, version=1, snapshot_token=token)
            store.stub.SaveSnapshot(save)
    assert [each["dropped"] for each in lines(shell(*samples, store.server))] == [2, 1]
