//! What a character could say of its own intentions, gathered from every faculty.

use troupe_logic::Term;
use troupe_planner::Stance;

#[derive(Debug, Default)]
pub struct Outlook {
    /// What it wants, the most important first. Each follows "I want to".
    pub wants: Vec<String>,
    /// The acts that it means to do, in order. A journey is `go_to(Goal)`.
    pub steps: Vec<Term>,
    /// It has a plan in hand, and so no time for another character's invitation.
    pub is_occupied: bool,
    /// How it usually treats what others want.
    pub stance: Stance,
}
