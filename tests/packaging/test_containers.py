"""The image and the StatefulSet. No container is started: these lint them."""

import re
import subprocess

import pytest

from harness.server import ROOT, run

PACKAGING = ROOT / "packaging"
TOOLS = ROOT / "build" / "tools" / "packaging"


def test_the_dockerfile_passes_its_linter():
    linter = TOOLS / "node_modules" / ".bin" / "dockerfile-utils"
    assert subprocess.check_output([linter, "lint", PACKAGING / "Dockerfile"]) == b""


def test_the_manifests_fit_kubernetes_s_schemas():
    command = [TOOLS / "bin" / "kubernetes-validate", "--strict", PACKAGING / "kubernetes.yaml"]
    assert subprocess.check_output(command, text=True).count(" passed ") == 2


@pytest.mark.parametrize("name", ["Dockerfile", "kubernetes.yaml", "quipu.service"])
def test_each_setting_is_one_that_quipud_has(name):
    used = set(re.findall(r"QUIPU_\w+", (PACKAGING / name).read_text()))
    assert used
    assert used <= set(re.findall(r"QUIPU_\w+", run("quipud", "--help").stdout))


def test_the_image_gets_every_folder_that_cmake_builds():
    kept = re.findall(r"(?m)^!(.+)", (PACKAGING / "Dockerfile.dockerignore").read_text())
    built = re.findall(r"(?m)^add_subdirectory\((.+)\)", (ROOT / "CMakeLists.txt").read_text())
    assert built
    assert set(built) <= set(kept)
