"""Each way to install gives programs that run the demo with nothing of the checkout."""

import os
import subprocess

import pytest

from harness.server import PLAIN_BUILD, ROOT


def call(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout + result.stderr


def check_demo(prefix):
    env = {"PATH": f"{prefix}/bin:{os.defpath}"}
    shown = call(prefix / "share/quipu/demo", cwd=prefix, env=env)
    assert '"type":"CheckedOut"' in shown
    assert "That was the demo" in shown
    for program in ("quipud", "quipu"):
        assert str(ROOT) not in call("ldd", prefix / "bin" / program)


@pytest.fixture(scope="module")
def package():
    call(ROOT / "scripts" / "package")
    version = call(PLAIN_BUILD / "quipud", "--version").split()[1]
    (file,) = (PLAIN_BUILD / "package").glob(f"quipu_{version}_*.deb")
    return file


@pytest.fixture(scope="module")
def unpacked(package, tmp_path_factory):
    root = tmp_path_factory.mktemp("root")
    call("dpkg-deb", "--extract", package, root)
    return root


def test_cmake_installs_under_a_prefix(tmp_path):
    call("cmake", "--install", PLAIN_BUILD, "--prefix", tmp_path)
    check_demo(tmp_path)


def test_the_package_runs_the_demo(unpacked):
    check_demo(unpacked / "usr")


def test_apt_can_meet_the_package_s_needs_and_they_name_its_libraries(package):
    assert "Inst quipu " in call("apt-get", "install", "--simulate", "--reinstall", package)
    needs = call("dpkg-deb", "--field", package, "Depends")
    for library in ("libgrpc", "libsnappy", "libprotobuf-c", "libsodium", "libmicrohttpd"):
        assert library in needs


def test_the_package_has_the_licence_of_the_rocksdb_that_is_built_in(unpacked):
    assert "Apache" in (unpacked / "usr/share/quipu/copyright.rocksdb").read_text()


def test_the_package_makes_the_user_that_the_unit_runs_as(unpacked):
    (unpacked / "etc").mkdir(exist_ok=True)
    plan = call("systemd-sysusers", "--dry-run", f"--root={unpacked}", "quipu.conf")
    assert "Creating user 'quipu'" in plan
    assert "\nUser=quipu\n" in (unpacked / "usr/lib/systemd/system/quipu.service").read_text()


def test_systemd_accepts_the_unit_and_rates_it_as_hardened(unpacked):
    unit = unpacked / "usr/lib/systemd/system/quipu.service"
    verify = ["verify", f"--root={unpacked}", "--recursive-errors=no", unit]
    assert call("systemd-analyze", *verify) == ""
    call("systemd-analyze", "security", "--offline=yes", "--threshold=15", unit)


@pytest.mark.long
@pytest.mark.timeout(1800)
def test_a_clone_builds_installs_and_runs_the_demo(tmp_path):
    clone, prefix = tmp_path / "clone", tmp_path / "prefix"
    call("git", "clone", "--quiet", "--depth=1", ROOT.as_uri(), clone)
    assert "That was the demo" in call(clone / "scripts" / "run", "--demo", cwd=tmp_path)
    call("cmake", "--install", clone / "build", "--prefix", prefix)
    clone.rename(tmp_path / "gone")
    check_demo(prefix)
