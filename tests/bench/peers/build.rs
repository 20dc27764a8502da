fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=../../../proto");
    tonic_prost_build::configure()
        .build_server(false)
        .compile_protos(
            &["quipu/v1/event_store.proto"],
            &["../../../proto", "/usr/include"],
        )
}
