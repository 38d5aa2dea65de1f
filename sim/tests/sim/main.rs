//! The three cores, tested together through what authors write and players read.

mod bodies;
mod directing;
mod doubts;
mod engines;
mod harness;
mod improvisation;
mod lessons;
mod mind;
mod mistakes;
mod narration;
mod negotiation;
mod operating;
mod packs;
mod parser;
mod pddl;
mod planning;
mod promises;
mod protocol;
mod questions;
mod repertoire;
mod roles;
mod samples;
mod saves;
mod school;
mod threads;
mod world;
