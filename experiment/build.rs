//! `include_dir!` cannot tell Cargo that it read `samples/`, so an edit there would not be rebuilt.

fn main() {
    println!("cargo::rerun-if-changed=samples");
}
