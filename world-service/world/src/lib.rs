//! The world as a pure state machine.
