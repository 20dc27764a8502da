# shellcheck shell=bash
# What the scripts share: installing and building. Sourcing this changes no directory.

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/build/venv

say() {
    printf '==> %s\n' "$*" >&2
}

fail() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
    exit 1
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    else
        sudo "$@"
    fi
}

# install_packages PACKAGE...: installs those of the Debian packages that are missing.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        say "There is no apt here. Going on as if you had the equivalents of: $*"
        return
    fi
    local package missing=()
    for package; do
        [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0

    say "Installing ${missing[*]}"
    ((EUID == 0)) || command -v sudo >/dev/null ||
        fail "there is no sudo; as root, run: apt-get install ${missing[*]}"
    as_root apt-get update -qq >&2
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qqy --no-install-recommends "${missing[@]}" >&2
}

# install_build_packages [PACKAGE]...: what quipud and quipu need, and any others named.
install_build_packages() {
    install_packages build-essential cmake ninja-build pkg-config libgrpc-dev libprotobuf-c-dev \
        libprotobuf-dev protobuf-c-compiler protobuf-compiler librocksdb-dev libsodium-dev \
        libgnutls28-dev libjemalloc-dev liblz4-dev libmicrohttpd-dev libssl-dev \
        libunistring-dev uthash-dev "$@"
}

# configure FOLDER [CMAKE_OPTION]...: the first half of `build`.
configure() {
    cmake -S "$root" -B "$root/$1" -G Ninja --log-level=WARNING "${@:2}" >/dev/null
}

# build FOLDER [CMAKE_OPTION]...: builds into FOLDER, which is relative to the repository.
build() {
    say "Building into $1/"
    configure "$@"
    cmake --build "$root/$1" >&2
}

# Makes build/venv hold the pinned Python tools, and puts them on the PATH.
use_python_tools() {
    local requirements=$root/tests/requirements.txt
    if ! cmp -s "$requirements" "$venv/requirements.txt"; then
        install_packages python3-venv ca-certificates
        say "Installing the Python tools into build/venv/"
        python3 -m venv --clear "$venv"
        "$venv/bin/pip" install --quiet --disable-pip-version-check -r "$requirements" >&2
        cp "$requirements" "$venv/requirements.txt"
    fi
    PATH=$venv/bin:$PATH
}

# Generates the contract's Python stubs into build/stubs. Needs `use_python_tools`.
build_python_stubs() {
    local stubs=$root/build/stubs
    mkdir -p "$stubs"
    python -m grpc_tools.protoc -I"$root/proto" --python_out="$stubs" --pyi_out="$stubs" \
        --grpc_python_out="$stubs" "$root"/proto/quipu/v1/*.proto
}

# Makes build/tools/promtool. Its package is only unpacked: installing it would start a Prometheus.
fetch_promtool() {
    local tools=$root/build/tools
    [[ ! -x $tools/promtool ]] || return 0
    mkdir -p "$tools"
    if command -v promtool >/dev/null; then
        ln -sf "$(command -v promtool)" "$tools"
        return
    fi
    say "Unpacking promtool into build/tools/"
    as_root apt-get update -qq >&2
    (cd "$tools" && apt-get download -qq prometheus >&2)
    dpkg-deb --fsys-tarfile "$tools"/prometheus_*.deb |
        tar -x -C "$tools" --strip-components=3 ./usr/bin/promtool
    rm "$tools"/prometheus_*.deb
}
