# shellcheck shell=bash
# The Java client: see scripts/clients.sh. Maven builds the library. The driver and the example
# are plain programs on its class path.

java_project=clients/java
java_output=build/clients/java
java_driver_sources=tests/clients/drivers/java
java_example_sources=examples/orders/reader

java_toolchain() {
    if ! command -v javac >/dev/null || ! command -v mvn >/dev/null; then
        (install_packages default-jdk-headless maven) || return
    fi
    (install_packages openssl) && command -v mvn >/dev/null && javac --release 17 --version >/dev/null
}

# java_maven POM ARGUMENT...: runs are short, so the optimising compiler would only cost time.
java_maven() {
    MAVEN_OPTS="-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Djansi.noreset=true ${MAVEN_OPTS:-}" \
        mvn --batch-mode --quiet --file "$@" >&2
}

# java_fetch POM FILE [GOAL]...: runs the goals, and writes the POM's class path to FILE.
java_fetch() {
    java_maven "$1" "${@:3}" org.apache.maven.plugins:maven-dependency-plugin:3.11.0:build-classpath \
        -Dmdep.outputFile="$(realpath -m "$2")"
}

java_javac() {
    javac -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC -encoding UTF-8 -Xlint:all,-path -Werror "$@"
}

java_generate() {
    rm -rf "$java_project/src/generated"
    java_maven "$java_project/pom.xml" protobuf:generate
}

java_compile_library() {
    java_fetch "$java_project/pom.xml" "$java_output/libraries" compile
}

java_class_path() {
    echo "$PWD/$java_project/target/classes:$(<"$java_output/libraries")"
}

# java_program SOURCE_FOLDER MAIN_CLASS LAUNCHER
java_program() {
    local classes=$PWD/$java_output/$2
    rm -rf "$classes"
    java_javac -cp "$(java_class_path)" -d "$classes" "$1"/*.java
    mkdir -p "$(dirname "$3")"
    printf '#!/usr/bin/env bash\nexec java -cp %q %s "$@"\n' "$classes:$(java_class_path)" "$2" >"$3"
    chmod +x "$3"
}

java_build() {
    java_compile_library
    java_program "$java_driver_sources" driver.Driver "$java_output/driver"
    java_program "$java_example_sources" orders.OrdersReader build/examples/orders-reader
}

java_lint() {
    local sources linters package opens=()
    java_compile_library
    java_fetch "$java_project/linters.xml" "$java_output/linters"
    linters=$(<"$java_output/linters")
    mapfile -t sources < <(find "$java_project"/src/{main,test} "$java_driver_sources" \
        "$java_example_sources" -name '*.java')
    # Both tools use the compiler's internals.
    for package in api code comp file main model parser processing tree util; do
        opens+=("--add-opens=jdk.compiler/com.sun.tools.javac.$package=ALL-UNNAMED")
    done
    java -XX:TieredStopAtLevel=1 "${opens[@]}" -cp "$linters" com.google.googlejavaformat.java.Main \
        --dry-run --set-exit-if-changed "${sources[@]}"
    java_javac "${opens[@]/#/-J}" -cp "$(java_class_path)" -d "$java_output/linted" \
        -XDcompilePolicy=simple --should-stop=ifError=FLOW -processorpath "$linters" \
        -Xplugin:ErrorProne "${sources[@]}"
}

# java_readme_block LANGUAGE: the README's first block of code in that language.
java_readme_block() {
    sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`\$/q;/^\`\`\`/!p}" "$java_project/README.md"
}

# Runs the README's example in a project of its own, which gets the package from Maven.
java_test_readme() (
    outside=$(mktemp -d)
    exec {announcement}< <(exec build/quipud --data "$outside/data" --listen 127.0.0.1:0 2>/dev/null)
    server=$!
    trap 'kill "$server"; wait "$server"; rm -rf "$outside"' EXIT
    read -r _ _ address <&"$announcement"

    java_readme_block java >"$outside/Example.java"
    cat >"$outside/pom.xml" <<END
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId>
  <artifactId>example</artifactId>
  <version>0</version>
  <dependencies>$(java_readme_block xml)</dependencies>
</project>
END
    cd "$outside" || exit
    java_fetch pom.xml libraries
    output=$(QUIPU_SERVER=$address java -cp "$(<libraries)" Example.java)
    [[ $output == "3 left at version 2" ]] || fail "the Java README's example printed: $output"
)

java_test() {
    java_maven "$java_project/pom.xml" install
    java_test_readme
}
