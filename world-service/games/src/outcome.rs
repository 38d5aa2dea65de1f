//! How a game ends and why a move is refused, with the phrase for each.

use troupe_language::{Phrasebook, listed};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ending {
    /// The one to move has lost.
    Lost(Reason),
    Drawn(Reason),
}

/// What ended a game.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Reason {
    Repetition,
    TooLong,
    Checkmate,
    Stalemate,
    FiftyMoves,
    TooFewPieces,
    ThreeInARow,
    FullBoard,
}

/// Why a move cannot be made.
#[derive(Debug, Clone, PartialEq)]
pub enum Illegal {
    UnknownGame(String),
    GameOver,
    /// The words fit each of these moves.
    Ambiguous(Vec<String>),
    NoSuchChessMove,
    NoSuchSquare,
    SquareTaken,
}

impl Reason {
    /// Words that can follow "by".
    pub fn words(self, book: &Phrasebook) -> String {
        match self {
            Self::Repetition => book.game_repetition(),
            Self::TooLong => book.game_too_long(),
            Self::Checkmate => book.chess_checkmate(),
            Self::Stalemate => book.chess_stalemate(),
            Self::FiftyMoves => book.chess_fifty_moves(),
            Self::TooFewPieces => book.chess_too_few_pieces(),
            Self::ThreeInARow => book.noughts_line(),
            Self::FullBoard => book.noughts_full(),
        }
    }
}

impl Illegal {
    /// What whoever tried the move is told.
    pub fn reply(&self, book: &Phrasebook) -> String {
        match self {
            Self::UnknownGame(name) => book.game_unknown(name),
            Self::GameOver => book.game_over(),
            Self::Ambiguous(moves) => book.game_ambiguous_move(&listed(moves, "or")),
            Self::NoSuchChessMove => book.chess_illegal(),
            Self::NoSuchSquare => book.noughts_illegal(),
            Self::SquareTaken => book.noughts_taken(),
        }
    }
}
