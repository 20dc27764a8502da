# shellcheck shell=bash
# shellcheck disable=SC2154 # lib.sh sets root
# The benchmark's peers UmaDB and Tephra, in build/peers/, and their clients in tests/bench/peers.

umadb_version=0.7.8
tephra_version=0.4.4
protoc_version=4.36.2 # Tephra builds with no other
peers=$root/build/peers
peers_protoc=$peers/protoc-$protoc_version

# Its makers publish it through Maven. Needs scripts/clients.sh.
fetch_peers_protoc() {
    [[ ! -x $peers_protoc ]] || return 0
    java_toolchain || fail "Tephra's protoc comes through Maven"
    local platform
    platform=linux-$(uname -m | sed s/aarch64/aarch_64/)
    java_maven "$root/clients/java/pom.xml" \
        org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy -DoutputDirectory="$peers" \
        -Dartifact="com.google.protobuf:protoc:$protoc_version:exe:$platform"
    chmod +x "$peers_protoc-$platform.exe"
    mv "$peers_protoc-$platform.exe" "$peers_protoc"
}

# peer_cargo COMMAND [ARGUMENT]...: on the clients. Debian 12's usual Rust is too old for them.
peer_cargo() {
    command -v cargo >/dev/null ||
        install_packages ca-certificates cargo-web rustc-web rustfmt-web rust-web-clippy
    fetch_peers_protoc
    (cd "$root/tests/bench/peers" && PROTOC=$peers_protoc CARGO_TARGET_DIR=$peers/target cargo "$@" >&2)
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
