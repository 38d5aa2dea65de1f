//! The three cores, tested together through what authors write and players read.

mod harness;
mod mind;
mod mistakes;
mod narration;
mod packs;
mod parser;
mod promises;
mod protocol;
mod saves;
mod world;
