"""The commands of docs/migrating.md, on a real PostgreSQL."""

import json
import os
import re
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from runner.systems import ENVIRONMENT, serve_postgres

from harness.server import BUILD, ROOT, environment, wait_until

PAGE = (ROOT / "docs" / "migrating.md").read_text()
TABLE, QUERY = re.findall(r"```sql\n(.*?)```", PAGE, re.DOTALL)
MOVE, COUNT = re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)

STREAMS = 500
START_US = 1_600_000_000_000_000
# Every hundredth row has an earlier time than the one before, and positions have gaps.
ROWS = rf"""
ALTER TABLE events ALTER position SET INCREMENT BY 3;
INSERT INTO events (id, stream, version, type, data, metadata, created_at)
SELECT lpad(n::text, 32, '0')::uuid, 'order-' || n % {STREAMS}, n / {STREAMS} + 1, 'Type' || n % 6,
  format(E'{{"n": %s,\r\n"price": 1.10, "note": "é\\\\ \\"\\n|%s"}}',
    n, repeat(md5(n::text), 6))::json,
  CASE WHEN n % 2 = 0 THEN jsonb_build_object('attempt', n, 'none', null) END,
  '2020-09-13 12:26:40Z'::timestamptz
    + (n - CASE WHEN n % 100 = 99 THEN 5 ELSE 0 END) * interval '1001 microseconds'
FROM generate_series(0, :rows - 1) n;
"""


@pytest.fixture
def shell(faults, tmp_path):
    """The options that run a command line with a database and `faults.store` to hand."""
    (tmp_path / "events.sql").write_text(QUERY)
    with tempfile.TemporaryDirectory() as folder, serve_postgres(Path(folder)) as postgres:
        host, port = postgres.address.split(":")
        env = {name: value for name, value in environment().items() if not name.startswith("PG")}
        env |= {"PGHOST": host, "PGPORT": port, "PGUSER": "postgres", "PGTZ": "Asia/Kathmandu"}
        env |= {"PGPASSWORD": ENVIRONMENT["PGPASSWORD"], "PATH": f"{BUILD}:{env['PATH']}"}
        env |= {"QUIPU_SERVER": faults.store.server.address}
        yield {"shell": True, "executable": "bash", "text": True, "cwd": tmp_path, "env": env}


def check_event(n, event):
    written_us = START_US + 1001 * (n - 5 if n % 100 == 99 else n)
    assert (event.stream, event.version) == (f"order-{n % STREAMS}", n // STREAMS + 1)
    assert (event.type, int(event.id.replace("-", ""))) == (f"Type{n % 6}", n)
    assert event.occurred_at.ToMicroseconds() == written_us
    assert event.recorded_at.ToMicroseconds() == max(written_us, START_US + 1001 * (n - 1))
    assert event.data.startswith(rf'{{"n": {n},  "price": 1.10, "note": "é\\ \"\n|'.encode())
    assert dict(event.metadata) == ({} if n % 2 else {"attempt": str(n)})


@pytest.mark.timeout(1800)
@pytest.mark.parametrize(
    ("rows", "cut_after"), [(6000, 0), pytest.param(1_000_000, 400_000, marks=pytest.mark.long)]
)
def test_an_interrupted_move_is_resumed_and_keeps_versions_and_times(
    faults, shell, rows, cut_after
):
    store = faults.store
    load = f"psql -Xq -v ON_ERROR_STOP=1 -v rows={rows}"
    subprocess.run(load, input=f"SET client_encoding = UTF8;{TABLE}{ROWS}", check=True, **shell)

    with faults.on("hold-sync"):
        began = time.monotonic()
        first = subprocess.Popen(MOVE, start_new_session=True, **shell)
        faults.wait_for_held_sync()
        if cut_after:
            faults.clear()
            wait_until(lambda: store.info().head >= cut_after, timeout_s=900)
        os.killpg(first.pid, signal.SIGKILL)
        first.wait()
    print(f"the first run took {time.monotonic() - began:.1f} s")
    store.server.restart()
    stored = store.info().head
    assert cut_after <= stored and 0 < stored < rows

    began = time.monotonic()
    summary = json.loads(subprocess.check_output(MOVE, **shell))
    print(f"the second took {time.monotonic() - began:.1f} s: {summary}")
    assert (summary["already_there"], summary["stored"]) == (stored, rows - stored)

    _, counted, info = subprocess.check_output(COUNT, **shell).splitlines()
    assert counted == "{events},{streams}".format(**json.loads(info)) == f"{rows},{STREAMS}"
    for after in range(0, rows, 50_000):
        events = store.read(after_position=after, limit=50_000)
        assert len(events) == min(50_000, rows - after)
        for n, event in enumerate(events, after):
            check_event(n, event)


def test_a_query_that_fails_is_not_taken_for_the_end_of_the_table(shell):
    result = subprocess.run(MOVE, capture_output=True, **shell)
    assert result.returncode != 0
    assert '"events" does not exist' in result.stderr
