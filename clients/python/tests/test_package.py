"""The README's example, run from an installation outside the checkout."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1]
ROOT = PACKAGE.parents[1]
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("QUIPU_")}


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def pip(python, *arguments):
    pins = ["--constraint", ROOT / "tests" / "requirements.txt"]
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "--disable-pip-version-check",
        *arguments,
        *pins,
    )


def wheel(folder):
    pip(sys.executable, "wheel", "--no-deps", "--no-build-isolation", "-w", folder, PACKAGE)
    return next(folder.glob("*.whl"))


def git_url(folder):
    """Of a repository that has the files as they are now, committed or not."""
    shutil.copytree(
        PACKAGE, folder / "clients" / "python", ignore=shutil.ignore_patterns("*cache*")
    )
    for command in (["init"], ["add", "."], ["commit", "-m", "Test"]):
        run("git", "-C", folder, "-c", "user.name=test", "-c", "user.email=", *command)
    return f"git+{folder.as_uri()}#subdirectory=clients/python"


@pytest.fixture
def address(tmp_path):
    command = [ROOT / "build" / "quipud", "--data", tmp_path / "data", "--listen", "127.0.0.1:0"]
    environment = ENVIRONMENT | {"QUIPU_HTTP": "off"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as server:
        yield server.stdout.readline().split()[-1]
        server.terminate()


@pytest.mark.timeout(600)
@pytest.mark.parametrize("source", [wheel, git_url])
def test_the_installed_package_runs_the_readme(source, address, tmp_path):
    python = tmp_path / "venv" / "bin" / "python"
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    pip(python, "install", "--no-compile", source(tmp_path / "source"))

    readme = (PACKAGE / "README.md").read_text()
    example, output = re.search(r"```python\n(.*?)```\s*```text\n(.*?)```", readme, re.S).groups()
    environment = ENVIRONMENT | {"QUIPU_SERVER": address}
    assert run(python, "-I", "-c", example, cwd=tmp_path, env=environment) == output
    assert list(tmp_path.glob("venv/lib/*/site-packages/quipu/py.typed"))
