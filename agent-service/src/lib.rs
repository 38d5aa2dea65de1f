//! The agent's shell: hosts any number of minds.
