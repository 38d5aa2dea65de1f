//! Tests of the planner through its public interface.

mod adl;
mod pddl;
mod search;
