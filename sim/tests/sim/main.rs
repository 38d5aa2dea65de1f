//! The three cores, tested together through what authors write and players read.

mod doubts;
mod harness;
mod mind;
mod mistakes;
mod narration;
mod packs;
mod parser;
mod promises;
mod protocol;
mod questions;
mod samples;
mod saves;
mod threads;
mod world;
