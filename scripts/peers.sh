# shellcheck shell=bash
# shellcheck disable=SC2154 # lib.sh sets root
# The benchmark's peers UmaDB and Tephra, in build/peers/, and their clients in tests/bench/peers.

umadb_version=0.7.8
tephra_version=0.4.4
peers=$root/build/peers

# peer_cargo COMMAND [ARGUMENT]...: on the clients. Debian 12's usual Rust is too old for them.
peer_cargo() {
    command -v cargo >/dev/null ||
        install_packages ca-certificates cargo-web rustc-web rustfmt-web rust-web-clippy
    (cd "$root/tests/bench/peers" && CARGO_TARGET_DIR=$peers/target cargo "$@" >&2)
}

install_peers() {
    say "Installing UmaDB and Tephra into build/peers/"
    if [[ ! -d $peers/umadb ]]; then
        install_packages python3-venv ca-certificates
        python3 -m venv "$peers/umadb"
    fi
    "$peers/umadb/bin/pip" install --quiet --disable-pip-version-check "umadb==$umadb_version" >&2
    peer_cargo install --quiet --locked --root "$peers" "tephra-server@$tephra_version"
    peer_cargo build --quiet --locked --release
}

lint_peer_clients() {
    peer_cargo fmt --check
    peer_cargo clippy --quiet --locked -- --deny warnings
}
