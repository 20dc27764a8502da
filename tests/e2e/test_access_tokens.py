"""The tokens file: its command, its spellings, and what a running server does when it changes."""

import stat
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.access import WithHeader
from harness.groups import AN_HOUR_MS, Groups, fill, lanes
from harness.server import connect, failed_start, wait_until
from harness.store import MIB, Store, blob, event, refused

HASH = "ab" * 32
LINE = f"shop {HASH} read=cart,order append=order unseal\n"
OTHER = f"other {'cd' * 32} erase\n"


def write(tokens, text):
    tokens.path.touch(mode=0o600)
    tokens.path.write_bytes(text.encode() if isinstance(text, str) else text)


def test_a_token_is_made_listed_and_revoked_and_only_its_hash_is_kept(tokens):
    secret = tokens.add("shop", "read, append", "--categories", "order,cart")
    tokens.add("ops", "admin")
    assert stat.S_IMODE(tokens.path.stat().st_mode) == 0o600
    assert secret.removeprefix("quipu_") not in tokens.path.read_text()
    assert tokens.run("list").stdout == "shop read=cart,order append=cart,order\nops admin\n"
    assert "already" in tokens.run("add", "shop", "--rights", "admin").stderr
    tokens.revoke("shop")
    assert tokens.run("list").stdout == "ops admin\n"
    assert tokens.run("revoke", "shop").returncode == 1


def test_a_change_keeps_comments_links_and_the_mode(tokens, tmp_path):
    target = tmp_path / "target"
    tokens.path.symlink_to(target)
    write(tokens, f"# ours\n{LINE}# no line end")
    target.chmod(0o640)
    tokens.add("ops", "admin")
    tokens.revoke("shop")
    assert target.read_text().startswith("# ours\n# no line end\nops ")
    assert stat.S_IMODE(target.stat().st_mode) == 0o640


def test_changes_at_the_same_time_all_count(tokens):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: tokens.add(f"t{number}", "read"), range(24)))
    assert len(tokens.run("list").stdout.splitlines()) == 24


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["a"], "--rights"),
        (["a", "--rights", "write"], "read, append"),
        (["a", "--rights", "read", "--categories", ""], "is empty"),
        (["a", "--rights", "read", "--categories", "order-1"], '"-"'),
        (["a", "--rights", "read", "--categories", "order admin"], "blank"),
        (["a", "--rights", "erase", "--categories", "order"], "limits none"),
        (["a\nb", "--rights", "read"], "name"),
        (["anonymous", "--rights", "read"], "records callers"),
    ],
)
def test_a_token_that_would_not_mean_what_was_asked_is_not_made(tokens, arguments, cause):
    result = tokens.run("add", *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr
    assert not tokens.path.exists()


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + LINE.replace("\n", "\r\n"),
        f"# note\r\r{LINE.strip()}",
        "\n  " + LINE.replace(" ", " \t").replace("\n", "  # admin\n\n"),
        f"shop {HASH.upper()} Unseal READ = order , cart append= order\n",
    ],
)
def test_the_file_means_the_same_however_it_was_edited(tokens, text):
    write(tokens, text)
    assert tokens.run("list").stdout == LINE.replace(f"{HASH} ", "")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"shop {HASH} read\n", '"=*"'),
        (f"shop {HASH} read=\n", "is empty"),
        (f"shop {HASH} read=order read=*\n", "twice"),
        (f"shop {HASH} read=order, append=order\n", "a category"),
        (f"shop {HASH} erase=order\n", "no categories"),
        (f"shop {HASH}\n", "no rights"),
        (f"shop quipu_{HASH} admin\n", "64 hex digits"),
        (LINE + LINE.replace("shop", "copy"), "same hash"),
        (LINE + LINE.replace("ab", "ef"), "same name"),
        (LINE.encode("utf-16"), "UTF-8"),
    ],
)
def test_a_faulty_file_stops_the_start_with_its_line(tokens, tmp_path, text, cause):
    write(tokens, text)
    message = failed_start("--data", tmp_path / "data", "--tokens", tokens.path)
    assert f"{tokens.path}, line " in message
    assert cause in message
    assert HASH not in message
    assert not (tmp_path / "data").exists()


def test_a_token_can_be_revoked_in_a_faulty_file(tokens):
    write(tokens, f"{LINE}nonsense\n{LINE}{OTHER}")
    tokens.revoke("shop")
    assert tokens.path.read_text() == f"nonsense\n{OTHER}"


@pytest.mark.parametrize(
    "spoil", [lambda path: path.unlink(), lambda path: path.chmod(0o666)], ids=["gone", "open"]
)
def test_a_file_that_is_gone_or_open_to_others_lets_nobody_in(guarded, tmp_path, spoil):
    text = guarded.tokens.path.read_text()
    guarded.change(spoil, guarded.tokens.path)
    for store in (guarded.root, Store(guarded.server)):
        with refused("UNAUTHENTICATED"):
            store.info()
    assert "the rest are refused" in guarded.server.output
    flags = ["--data", tmp_path / "data", "--tokens", guarded.tokens.path]
    assert str(guarded.tokens.path) in failed_start(*flags)

    guarded.tokens.path.unlink(missing_ok=True)
    guarded.change(write, guarded.tokens, text)
    wait_until(lambda: guarded.server.output.rstrip().endswith('1 are valid"}'))
    assert guarded.root.info().store_id


def test_a_botched_edit_shuts_that_token_out_and_no_other(guarded):
    caller = guarded.caller("read", "order")
    subscription = guarded.root.subscribe()
    guarded.change(guarded.tokens.replace, "read=order", "read=order REVOKED")
    with refused("UNAUTHENTICATED"):
        caller.read()
    assert "line 2" in guarded.server.output
    guarded.root.append("order-1", [event()])
    assert subscription.take(1)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("worker ", "# worker ", "UNAUTHENTICATED"),
        ("read=cart,lane", "read=lane", "FORBIDDEN"),
        ("lane unseal", "lane", "FORBIDDEN"),
    ],
)
def test_the_idle_calls_of_a_revoked_or_narrowed_token_end(guarded, old, new, reason):
    fill(guarded.root, lanes(2))
    worker = guarded.caller("read,unseal", "cart,lane", name="worker")
    subscription = worker.subscribe(heartbeat_ms=AN_HOUR_MS)
    subscription.take(2)
    selection = {"query": {"items": [{"category": "lane"}]}}
    member = Groups(worker).join(heartbeat_ms=AN_HOUR_MS, **selection)
    member.take(2)
    guarded.tokens.replace(old, new)
    for call in (subscription, member):
        with refused(reason):
            list(call)
    assert len(Groups(guarded.root).join(**selection).work(2)) == 2


def test_a_revocation_counts_while_the_file_keeps_changing(guarded, tmp_path):
    caller = guarded.caller("read", name="leaked")
    text = guarded.tokens.path.read_text().replace("leaked ", "# leaked ")
    draft = tmp_path / "draft"
    reloads = guarded.server.output.count("reloaded the tokens")

    def has_reloaded_after_another_change():
        draft.touch(mode=0o600)
        draft.write_text(f"{text}# {time.monotonic_ns()}\n")
        draft.replace(guarded.tokens.path)
        return guarded.server.output.count("reloaded the tokens") > reloads

    wait_until(has_reloaded_after_another_change)
    with refused("UNAUTHENTICATED"):
        caller.read()


def test_a_widened_tokens_calls_go_on_as_they_began(guarded):
    reader = guarded.caller("read", "order")
    subscription = reader.subscribe()
    next(subscription)
    guarded.change(guarded.tokens.replace, "read=order", "read=*")
    fill(guarded.root, ["cart-1", "order-1"])
    assert [each.stream for each in subscription.until(2)] == ["order-1"]
    assert len(reader.read()) == 2


@pytest.mark.parametrize("is_leaving", [False, True])
def test_a_revoked_member_that_reads_nothing_loses_its_events(guarded, is_leaving):
    fill(guarded.root, lanes(3), lambda: blob(MIB))
    guarded.caller("read", name="stalled")
    channel = connect(guarded.server.address, **{"http2.bdp_probe": 0})
    header = f"Bearer {guarded.tokens.secrets['stalled']}"
    member = Groups(Store(guarded.server, WithHeader(channel, header))).join()
    wait_until(lambda: Groups(guarded.root).describe().members[0].unanswered > 1)
    if is_leaving:
        member.stop_sending()
    guarded.tokens.revoke("stalled")
    wait_until(lambda: guarded.root.info().open_calls == 1)
    assert len(Groups(guarded.root).join().work(3)) == 3
    assert len(Groups(guarded.root).describe().members) <= 1
    member.cancel()
