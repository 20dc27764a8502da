# shellcheck shell=bash
# shellcheck disable=SC2154 # lib.sh sets root
# The Go client. scripts/clients.sh says what each go_STEP is for.

go_version=1.26.8
go_modules=(clients/go tests/clients/drivers/go examples/orders/service examples/stock
    tests/faults/linearizable)

# go_tool PACKAGE@VERSION: builds the program once, and links it into build/go/bin/.
go_tool() {
    local pinned=${1##*/}
    local name=${pinned%@*} folder=$root/build/go/$pinned
    if [[ ! -x $folder/$name ]]; then
        say "Building $pinned into build/go/"
        GOBIN=$folder go install "$1"
    fi
    mkdir -p "$root/build/go/bin"
    ln -sf "$folder/$name" "$root/build/go/bin/"
}

# go_fetch FOLDER: Debian 12's Go is too old to build the client. It can still download a newer
# one, which is published as a module, and check that against Go's checksum database.
go_fetch() {
    say "Installing Go $go_version into build/go/"
    (install_packages golang-1.19-go) || return
    local old_go=/usr/lib/go-1.19/bin/go cache=$root/build/go/download module
    module=golang.org/toolchain@v0.0.1-go$go_version.linux-$("$old_go" env GOARCH) || return
    mkdir -p "$cache" &&
        (cd "$cache" && GOMODCACHE=$cache "$old_go" mod download -modcacherw "$module") &&
        chmod -R +x "$cache/$module"/{bin,pkg/tool} &&
        # A module cannot hold other modules' go.mod files under that name.
        find "$cache/$module" -name _go.mod -execdir mv _go.mod go.mod ';' &&
        mv "$cache/$module" "$1" &&
        rm -rf "$cache"
}

go_toolchain() {
    local own=$root/build/go/go$go_version
    (install_packages git ca-certificates) || return
    PATH=$root/build/go/bin:$own/bin:$PATH:/usr/local/go/bin
    go -C clients/go list -m &>/dev/null && return
    [[ -d $own ]] || go_fetch "$own" || return
    hash -r
    go -C clients/go list -m >/dev/null
}

go_generate() {
    go_tool google.golang.org/protobuf/cmd/protoc-gen-go@v1.36.12
    go_tool google.golang.org/grpc/cmd/protoc-gen-go-grpc@v1.6.2
    local file options=module=quipu
    for file in proto/quipu/v1/*.proto; do
        options+=,M${file#proto/}=quipu/quipuv1
    done
    rm -rf clients/go/quipuv1
    python -m grpc_tools.protoc -Iproto --go_out="$options:clients/go" \
        --go-grpc_out="$options:clients/go" proto/quipu/v1/*.proto
}

go_lint() {
    go_tool honnef.co/go/tools/cmd/staticcheck@v0.8.2
    local module unformatted
    unformatted=$(gofmt -l "${go_modules[@]}")
    [[ -z $unformatted ]] || fail "gofmt would change: $unformatted"
    for module in "${go_modules[@]}"; do
        go -C "$module" mod tidy -diff
        go -C "$module" vet ./...
        (cd "$module" && staticcheck ./...)
    done
}

go_build() {
    go -C tests/clients/drivers/go build -o "$root/build/clients/go/driver"
    go -C examples/orders/service build -o "$root/build/examples/orders-service"
    go -C examples/stock build -o "$root/build/examples/stock"
    # For the test of the commands in docs/api.md.
    go_tool github.com/fullstorydev/grpcurl/cmd/grpcurl@v1.9.4
}

go_test() {
    go -C clients/go test -race ./...
    pytest --quiet tests/clients/drivers/go/check_package.py
}
