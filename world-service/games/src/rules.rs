//! What a game must say about itself.

use troupe_language::Phrasebook;

use crate::{Ending, Illegal};

/// A position in a game of two players who move in turn. The default is the start.
pub(crate) trait Rules: Clone + Default + Send + 'static {
    type Move: Copy + PartialEq + Send;

    /// The legal moves, the likeliest first.
    fn moves(&self) -> Vec<Self::Move>;

    #[must_use]
    fn after(&self, choice: Self::Move) -> Self;

    /// How the game has ended here, repetition aside.
    fn ending(&self) -> Option<Ending>;

    /// Equal for positions that count as a repetition.
    fn key(&self) -> u64;

    /// How good this looks for the one to move, in hundredths of a pawn or the like.
    fn score(&self) -> i32;

    /// Whether the move starts a fight, which a search must see out before it trusts the score.
    fn is_sharp(&self, _choice: Self::Move) -> bool {
        false
    }

    /// The move's one stored name, a plain atom such as `e2e4`.
    fn name(&self, choice: Self::Move) -> String;

    /// The names of all the moves that could ever be legal.
    fn every_name() -> Vec<String>;

    /// The legal move that a player means, or why there is none.
    fn read(&self, typed: &str) -> Result<Self::Move, Illegal>;

    /// The move in words that can follow "plays".
    fn tell(&self, choice: Self::Move, book: &Phrasebook) -> String;

    fn diagram(&self, book: &Phrasebook) -> String;
}
