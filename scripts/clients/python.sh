# shellcheck shell=bash
# shellcheck disable=SC2154 # lib.sh sets root
# The Python client. It has an environment of its own, as the server's tests import another `quipu`:
# the bare stubs in build/stubs.

python_env=$root/build/clients/python/venv

python_toolchain() {
    install_packages git openssl || return
    local pins=(tests/requirements.txt clients/python/{requirements-dev.txt,pyproject.toml})
    cat "${pins[@]}" | cmp -s - "$python_env/pins" && return
    say "Installing the Python client's environment"
    python3 -m venv --clear "$python_env" &&
        python_install "$python_env" -r clients/python/requirements-dev.txt &&
        python_install "$python_env" --no-build-isolation --editable clients/python &&
        cat "${pins[@]}" >"$python_env/pins"
}

# python_install ENVIRONMENT ARGUMENT...
python_install() {
    pip --python "$1/bin/python" install --quiet --disable-pip-version-check --no-compile \
        --constraint "$root/tests/requirements.txt" "${@:2}" >&2
}

python_generate() {
    local source=clients/python/src
    rm -f "$source"/quipu/v1/*_pb2*
    python -m grpc_tools.protoc -Iproto --python_out="$source" --pyi_out="$source" \
        --grpc_python_out="$source" proto/quipu/v1/*.proto
}

python_lint() {
    local programs=(tests/clients/drivers/python examples/orders/projector)
    ruff format --check --quiet clients/python "${programs[@]}"
    ruff check --quiet clients/python "${programs[@]}"
    mypy --config-file clients/python/pyproject.toml --python-executable "$python_env/bin/python" \
        --cache-dir build/clients/python/mypy clients/python/src "${programs[@]}"
}

# python_launcher PATH_IN_BUILD SCRIPT
python_launcher() {
    mkdir -p "$(dirname "build/$1")"
    printf '#!/usr/bin/env bash\nexec %q %q "$@"\n' "$python_env/bin/python" "$root/$2" >"build/$1"
    chmod +x "build/$1"
}

python_build() {
    python_launcher clients/python/driver tests/clients/drivers/python/with_threads.py
    python_launcher clients/python-asyncio/driver tests/clients/drivers/python/with_asyncio.py
    python_launcher examples/orders-projector examples/orders/projector/projector.py
}

python_test() {
    "$python_env/bin/pytest" --quiet clients/python/tests
}
