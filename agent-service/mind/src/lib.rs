//! Minds, and the host that runs them, as pure state machines.
