//! `include_dir!` cannot tell Cargo that it read `worlds/`, so an edit there would not be rebuilt.

fn main() {
    println!("cargo::rerun-if-changed=../worlds");
}
