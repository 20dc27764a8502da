"""Installs the package outside the checkout, and runs its README's example. Only `typescript_test`
names this file, as it needs npm's registry."""

import re
import shutil
import subprocess

import pytest

from harness.server import ROOT, environment

PACKAGE = ROOT / "clients" / "typescript"
TOOLS = PACKAGE / "node_modules"


def output_of(*command, cwd, **variables):
    options = {"stdout": subprocess.PIPE, "text": True, "env": environment(**variables)}
    ended = subprocess.run(command, cwd=cwd, **options)
    assert ended.returncode == 0, ended.stdout
    return ended.stdout


def packed(folder):
    name = output_of("npm", "pack", "--silent", "--pack-destination", folder, cwd=PACKAGE)
    return folder / name.strip()


def in_git(folder):
    """A repository of its own, so that what is not committed yet is tested too."""
    unbuilt = shutil.ignore_patterns("node_modules", "dist")
    shutil.copytree(PACKAGE, folder / "clients" / "typescript", ignore=unbuilt)
    author = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    for command in (["init", "-q"], ["add", "."], [*author, "commit", "-qm", "Copy"]):
        output_of("git", *command, cwd=folder)
    output_of("git", "subtree", "split", "-qP", "clients/typescript", "-b", "npm", cwd=folder)
    return f"git+file://{folder}#npm"


@pytest.mark.parametrize("source", [packed, in_git])
def test_the_readme_example_runs_on_the_installed_package(source, server, tmp_path_factory):
    readme = (PACKAGE / "README.md").read_text()
    example, printed = re.findall(r"```(?:ts|text)\n(.*?)```", readme, re.DOTALL)
    app = tmp_path_factory.mktemp("app")
    (app / "package.json").write_text("{}")
    (app / "example.mts").write_text(example)
    package = source(tmp_path_factory.mktemp("source"))
    output_of("npm", "install", "--prefer-offline", "--no-audit", package, cwd=app)
    checks = [
        "--strict",
        "--module",
        "nodenext",
        "--typeRoots",
        TOOLS / "@types",
        "--types",
        "node",
    ]
    output_of(TOOLS / ".bin" / "tsc", *checks, "example.mts", cwd=app)
    assert output_of("node", "example.mjs", cwd=app, QUIPU_SERVER=server.address) == printed
