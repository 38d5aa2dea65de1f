//! `include_dir!` cannot tell Cargo that it read `experiments/`, so an edit there would not be rebuilt.

fn main() {
    println!("cargo::rerun-if-changed=../experiments");
}
