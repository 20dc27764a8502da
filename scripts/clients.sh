# shellcheck shell=bash
# The clients in other languages. Each has a file in scripts/clients/ with these functions, which
# run in the repository's root:
#
#   NAME_toolchain   installs what is missing and sets the PATH; fails if that cannot be done here
#   NAME_generate    writes the stubs from proto/
#   NAME_lint        the formatter, linter and type checker, on the client, its driver and examples
#   NAME_build       makes build/clients/NAME/driver, and the programs in build/examples/
#   NAME_test        its own tests, and installing it outside the checkout

clients=()
# shellcheck disable=SC2154 # lib.sh sets root
for client_file in "$root"/scripts/clients/*.sh; do
    [[ -f $client_file ]] || continue
    # shellcheck source=/dev/null
    source "$client_file"
    clients+=("$(basename "$client_file" .sh)")
done

# Narrows `clients` to those in QUIPU_CLIENTS, if that is set, whose toolchains can be had.
use_client_toolchains() {
    local client wanted
    read -ra wanted <<<"${QUIPU_CLIENTS:-${clients[*]}}"
    clients=()
    for client in "${wanted[@]}"; do
        if "${client}_toolchain"; then
            clients+=("$client")
        elif [[ -n ${CI:-} ]]; then
            fail "there is no toolchain for the $client client"
        else
            say "SKIPPING the $client client: its toolchain is missing"
        fi
    done
    export QUIPU_CLIENTS=${clients[*]}
}

# for_each_client STEP
for_each_client() {
    local client
    for client in "${clients[@]}"; do
        say "The $client client: $1"
        "${client}_$1"
    done
}
