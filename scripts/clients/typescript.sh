# shellcheck shell=bash
# shellcheck disable=SC2154 # lib.sh sets root

typescript_package=$root/clients/typescript
typescript_sources=(clients/typescript tests/clients/drivers/typescript examples/leads
    examples/orders/mailer)

typescript_toolchain() {
    command -v npm >/dev/null || (install_packages nodejs npm) || return
    (install_packages git openssl) || return
    local lock=$typescript_package/package-lock.json modules=$typescript_package/node_modules
    if ! cmp -s "$lock" "$modules/.installed"; then
        say "Installing the TypeScript tools into clients/typescript/node_modules/"
        npm ci --prefix "$typescript_package" --ignore-scripts --no-audit --no-fund >&2 || return
        cp "$lock" "$modules/.installed"
    fi
    PATH=$modules/.bin:$PATH # ahead of the old ESLint that comes with Debian's npm
}

typescript_generate() {
    local out=$typescript_package/src/generated
    # Timestamps stay messages, as a Date would drop their microseconds. Maps are Maps, as an object
    # would drop the key "__proto__".
    local options=(outputServices=grpc-js forceLong=bigint useDate=false
        useMapType=true importSuffix=.js esModuleInterop=true exportCommonSymbols=false
        useExactTypes=false outputJsonMethods=from-only removeEnumPrefix=true stringEnums=true annotateFilesWithVersion=false)
    rm -rf "$out"
    mkdir -p "$out"
    python -m grpc_tools.protoc -Iproto --ts_proto_out="$out" \
        --plugin="$typescript_package/node_modules/.bin/protoc-gen-ts_proto" \
        "${options[@]/#/--ts_proto_opt=}" proto/quipu/v1/*.proto proto/google/rpc/status.proto
}

typescript_prettier() {
    prettier --print-width 100 --log-level warn "$@" "${typescript_sources[@]}" \
        '!**/dist/**' '!**/generated/**' '!**/*.md' '!**/schema.json'
}

# The type checker has run in typescript_build, whose declarations the linter needs.
typescript_lint() {
    typescript_prettier --check
    eslint --config clients/typescript/eslint.config.js "${typescript_sources[@]}"
}

# typescript_launcher EXECUTABLE MODULE: makes build/EXECUTABLE run what MODULE.mts compiled to.
typescript_launcher() {
    mkdir -p "$(dirname "build/$1")"
    printf '#!/usr/bin/env bash\nexec node %q "$@"\n' "$root/build/typescript/$2.mjs" >"build/$1"
    chmod +x "build/$1"
}

typescript_build() {
    rm -rf "$typescript_package/dist" build/typescript
    tsc --project clients/typescript
    tsc --project clients/typescript/tsconfig.programs.json
    mkdir -p build/typescript/node_modules/@quipu
    ln -s "$typescript_package" build/typescript/node_modules/@quipu/client
    typescript_launcher clients/typescript/driver tests/clients/drivers/typescript/driver
    typescript_launcher examples/orders-mailer examples/orders/mailer/main
    typescript_launcher examples/leads examples/leads/main
}

typescript_test() {
    # Node 18 has no time limit for tests, and a missed answer would wait for good.
    timeout 300 npm test --silent --prefix "$typescript_package"
    pytest tests/clients/drivers/typescript/installing.py
}
