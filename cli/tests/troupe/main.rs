//! End-to-end tests, which drive the real `troupe` binary from outside, and a few tests of its parts.

// Tests that send signals run only on Unix, and leave their helpers unused elsewhere.
#![cfg_attr(not(unix), allow(dead_code, unused_imports))]

mod harness;

mod access;
mod ask;
mod authoring;
mod belonging;
mod bench;
mod character;
mod choices;
mod commands;
mod configuration;
mod conform;
#[cfg(unix)]
mod damage;
mod direct;
mod experiment;
#[cfg(unix)]
mod failure;
mod grpc;
mod install;
mod journal;
mod keys;
mod lab;
mod learn;
#[cfg(unix)]
mod liveness;
mod newcomer;
mod operating;
mod plan;
mod player_view;
mod ready_file;
mod release;
mod reload;
mod renderers;
mod seat;
mod seats;
mod services;
mod sim;
mod stored_keys;
mod stores;
mod telnet;
mod terminal;
#[cfg(unix)]
mod traces;
mod tutorial;
mod versions;
