"""What the command shows on a terminal."""

import json
import re
import time
import unicodedata

from harness.command import Terminal, line, on_terminal, running
from harness.server import PATIENCE_S, wait_until
from harness.store import blob, event


def width(text):
    wide = sum(unicodedata.east_asian_width(character) == "W" for character in text)
    return len(text) + wide - sum(map(bool, map(unicodedata.combining, text)))


def test_columns_line_up_and_long_data_ends_at_the_edge(server, store):
    for stream in ["plain", "注文-七", "cafe\u0301", "🛒"]:
        store.append(stream, [event("Added", f'"{"語" * 5000}"'.encode())])
    heading, *rows = on_terminal(server, "read", columns=100).splitlines()
    assert heading.split() == ["POSITION", "STREAM", "VERSION", "RECORDED", "AT", "TYPE", "DATA"]
    assert [width(row.split("Added")[0]) for row in rows] == [heading.index("TYPE")] * 4
    assert all(row.endswith("語…") and width(row) in (99, 100) for row in rows)


def test_stored_text_cannot_control_the_terminal(server, store):
    data = '[\t"\u009b31m\x7f\u202e\u2028"\r\n]'
    store.append("a\u202eb", [event(data=data.encode(), metadata={"k": "\x1b[2J\x07"})])
    store.append("c", [event(data=b"\x1b]0;title\x07\xff", content_type="text/plain")])
    store.append("d", [event(data='"\u009b"'.encode())])
    conflict = ["append", "a\u202eb", "T", "1", "--expect", "0"]
    for command in [["read"], ["read", "--format=json"], ["export"], ["streams"], conflict]:
        shown = on_terminal(server, *command, columns=200)
        assert "a\\u202eb" in shown
        assert shown.replace("\n", "").isprintable(), command
    first = on_terminal(server, "read", "--format=json").split("\n")[0]
    assert json.loads(first)["data"] == json.loads(data)


def test_results_are_readable(server, store):
    assert on_terminal(server, "read") == "quipu: no events\n"
    store.append("s", [blob(3)])
    assert "(3 bytes of application/octet-stream)" in on_terminal(server, "read", columns=200)
    assert re.search(r"^HEAD +1$", on_terminal(server, "info"), re.MULTILINE)


def test_a_long_import_shows_its_rate_and_clears_it(server, store):
    terminal = Terminal()
    with running(server, "import", "-", "--name", "n", stderr=terminal.device) as process:
        process.stdin.write(line().encode())
        wait_until(store.read)
        time.sleep(0.4)
        summary, _ = process.communicate(line().encode(), PATIENCE_S)
        shown = terminal.read()
    assert json.loads(summary)["stored"] == 2
    assert re.search(r"\r[12] events  \d+/s\x1b\[K\r\x1b\[K$", shown)


def test_a_long_export_shows_a_bar(server, store):
    store.append("s", [blob(1 << 20)])
    terminal = Terminal()
    with running(server, "export", stderr=terminal.device) as process:
        process.stdout.read(1)
        time.sleep(0.4)
        process.communicate(timeout=PATIENCE_S)
        assert re.search(r"█ 100%  1 events  \d+/s", terminal.read())
