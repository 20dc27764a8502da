"""`quipu read --snapshot`, `quipu snapshot save` and `quipu snapshot drop`."""

import base64

import pytest

from harness.command import printed
from harness.store import event


def load(quipu):
    start, *events = printed(quipu("read", "cart-7", "--snapshot", "cart/1"))
    return start, [e["version"] for e in events]


def save(quipu, path, version, token):
    return quipu(
        "snapshot", "save", "cart-7", "cart/1", path, "--version", version, "--token", token
    )


@pytest.mark.parametrize(
    ("state", "shown"),
    [
        (b'{"total":2}', {"data": {"total": 2}}),
        (b'\xef\xbb\xbf{\r\n"total": 2\r\n}\r\n', {"data": {"total": 2}}),
        (b'"\xff"\0', {"data_base64": base64.b64encode(b'"\xff"\0').decode()}),
        (b"", {"data_base64": ""}),
    ],
)
def test_a_state_is_saved_read_and_dropped(quipu, store, tmp_path, state, shown):
    store.append("cart-7", [event()] * 3)
    none, versions = load(quipu)
    assert (none["snapshot_version"], versions) == (0, [1, 2, 3])
    (tmp_path / "state").write_bytes(state)
    (saved,) = printed(save(quipu, tmp_path / "state", 2, none["snapshot_token"]))
    assert saved == {"stream": "cart-7", "kind": "cart/1", "version": 2, "kept": True}
    assert load(quipu) == (none | {"snapshot_version": 2} | shown, [3])
    assert "version 2" in quipu("read", "cart-7", "--snapshot=cart/1", "--format=table").stderr

    for options, dropped in ((["--stream", "cart-8"], 0), ([], 1)):
        assert printed(quipu("snapshot", "drop", "cart/1", *options))[0]["dropped"] == dropped
    assert load(quipu) == (none, [1, 2, 3])


def test_a_slip_with_snapshots_names_its_cause(quipu, store):
    store.append("cart-7", [event()])
    token = load(quipu)[0]["snapshot_token"]
    for result, status, cause in (
        (save(quipu, "/dev/null", 2, token), 1, "beyond the stream's"),
        (save(quipu, "/dev/null", 1, "1-00"), 1, "snapshot_token"),
        (quipu("read", "--snapshot", "cart/1"), 2, "STREAM"),
        (quipu("read", "cart-7", "--snapshot", "cart/1", "--type", "Happened"), 2, "--type"),
        (quipu("read", "cart-7", "--snapshot", "cart/1", "--backwards"), 1, "backwards"),
    ):
        assert (result.returncode, result.stdout) == (status, "")
        assert cause in result.stderr
