"""The Go client, installed outside the checkout as its README says. `go_test` runs this."""

import re
import subprocess

import pytest

from harness.server import ROOT, environment

README = (ROOT / "clients" / "go" / "README.md").read_text()


def block(language):
    return re.search(rf"```{language}\n(.*?)```", README, re.DOTALL)[1]


def shell(script, folder, **variables):
    command = ["bash", "-ec", script]
    env = environment(ROOT=ROOT, **variables)
    return subprocess.run(
        command, cwd=folder, env=env, check=True, stdout=subprocess.PIPE, text=True
    )


FROM_AN_ARCHIVE = """
tar -C "$ROOT" -czf quipu.tgz clients/go
mkdir quipu && tar -C quipu -xzf quipu.tgz
"""
# From a repository of its own, so that changes count before they are committed.
FROM_A_GIT_URL = """
mkdir -p origin/clients && cp -r "$ROOT/clients/go" origin/clients/
git -C origin init --quiet && git -C origin add .
git -C origin -c user.name=test -c user.email= -c commit.gpgsign=false commit --quiet -m Copy
git clone --quiet "file://$PWD/origin" quipu
"""


@pytest.mark.parametrize("fetch", [FROM_AN_ARCHIVE, FROM_A_GIT_URL], ids=["archive", "git"])
def test_the_readmes_example_runs_outside_the_checkout(fetch, server, tmp_path):
    shell(fetch, tmp_path)
    app = tmp_path / "app"
    app.mkdir()
    (app / "main.go").write_text(block("go"))
    script = f"go mod init app\n{block('sh')}go run ."
    printed = shell(script, app, QUIPU=tmp_path / "quipu", QUIPU_SERVER=server.address).stdout
    assert printed == block("text")
