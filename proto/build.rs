//! Compiles the contracts with protox, so that nobody needs `protoc`.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=troupe");
    let mut compiler = protox::Compiler::new(["."])?;
    // Source info holds the comments, which reflection shows to whoever is writing a client.
    compiler.include_source_info(true).include_imports(true);
    compiler.open_files(["troupe/v1/world.proto", "troupe/v1/bridge.proto"])?;

    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    fs::write(out.join("descriptors.bin"), compiler.encode_file_descriptor_set())?;
    // Sorted maps, so that equal messages are equal bytes.
    tonic_prost_build::configure().btree_map(".").compile_fds(compiler.file_descriptor_set())?;

    // JSON is only for the renderer protocol. Every field is written, so a client need not know defaults.
    let spoken = [
        "RendererToBridge",
        "BridgeToRenderer",
        "Change",
        "Addition",
        "Choice",
        "Entity",
        "Bearing",
        "Perform",
        "Instruction",
        "Warning",
        "Offers",
        "Offer",
        "Constraint",
        "Trait",
        "InspectRequest",
    ];
    let mut json = pbjson_build::Builder::new();
    json.register_descriptors(&compiler.encode_file_descriptor_set())?.btree_map(["."]).emit_fields();
    json.build(&spoken.map(|name| format!(".troupe.v1.{name}")))?;
    Ok(())
}
