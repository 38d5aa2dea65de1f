//! Bodies, and the bridge that moves them, as pure state machines.
