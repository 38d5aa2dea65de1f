//! Chess. `cozy-chess` knows what is legal; this adds the draws, the judgment and the words.

use cozy_chess::util::{display_san_move, display_uci_move};
use cozy_chess::{Board, Color, File, GameStatus, Move, Piece, Rank, Square};
use troupe_language::{Noun, Phrasebook, indefinite};

use crate::rules::Rules;
use crate::{Ending, Illegal, Reason};

/// What a player may type for each piece.
const NAMES: [&str; 6] = ["pawn", "knight", "bishop", "rook", "queen", "king"];
/// Words that may come with a move, and say nothing of which it is.
const LITTLE_WORDS: &str = "to the my your from on at take takes capture captures and check checkmate mate en passant promote promotes";
const WORTH: [i32; 6] = [100, 310, 325, 500, 900, 0];

/// With no more than this in pieces against it, a king is in the endgame.
const ENDGAME: i32 = 1300;

#[derive(Clone, Default)]
pub(crate) struct Chess(Board);

impl Chess {
    fn mover(&self, choice: Move) -> Piece {
        self.0.piece_on(choice.from).unwrap_or(Piece::Pawn)
    }

    /// The library writes castling as the king taking its own rook.
    fn is_castling(&self, choice: Move) -> bool {
        self.0.color_on(choice.to) == Some(self.0.side_to_move())
    }

    fn victim(&self, choice: Move) -> Option<Piece> {
        let in_passing = self.mover(choice) == Piece::Pawn && choice.from.file() != choice.to.file();
        self.0.piece_on(choice.to).filter(|_| !self.is_castling(choice)).or(in_passing.then_some(Piece::Pawn))
    }

    fn force(&self, side: Color) -> i32 {
        Piece::ALL[1..]
            .iter()
            .map(|piece| WORTH[*piece as usize] * self.0.colored_pieces(side, *piece).len() as i32)
            .sum()
    }

    fn merit(&self, side: Color) -> i32 {
        let (own, enemy) = (self.force(side), self.force(!side));
        let endgame = enemy <= ENDGAME;
        let mut merit = own;
        for square in self.0.colors(side) {
            let (file, rank) = (square.file() as i32, square.rank().relative_to(side) as i32);
            let central = file.min(7 - file) + rank.min(7 - rank);
            merit += match self.0.piece_on(square) {
                Some(Piece::Pawn) if endgame => WORTH[0] + 3 * rank * rank,
                Some(Piece::Pawn) => WORTH[0] + (rank - 1) * file.min(7 - file).pow(2),
                Some(Piece::Knight) => 8 * central,
                Some(Piece::Bishop) => 5 * central,
                Some(Piece::King) if endgame => 12 * central,
                Some(Piece::King) => -10 * central - 15 * rank,
                _ => central,
            };
        }
        // A mate needs the stronger king's help.
        if endgame && own > enemy + WORTH[0] {
            let (mine, theirs) = (self.0.king(side), self.0.king(!side));
            merit -= 8
                * ((mine.file() as i32 - theirs.file() as i32).abs()
                    + (mine.rank() as i32 - theirs.rank() as i32).abs());
        }
        merit
    }

    /// Bare kings, a lone knight, or only bishops that are all on one colour.
    fn nobody_can_mate(&self) -> bool {
        let (men, bishops) = (self.0.occupied() ^ self.0.pieces(Piece::King), self.0.pieces(Piece::Bishop));
        let dark = bishops & cozy_chess::BitBoard::DARK_SQUARES;
        (men.len() == 1 && men == self.0.pieces(Piece::Knight))
            || (men == bishops && (dark.is_empty() || dark == bishops))
    }

    /// The ways to type a move, once [`plain`] has been at them.
    fn spellings(&self, choice: Move) -> Vec<String> {
        let (piece, from, to) = (self.mover(choice), choice.from, choice.to);
        let mut spellings = vec![plain(&display_san_move(&self.0, choice).to_string()), self.name(choice)];
        if self.is_castling(choice) {
            let (side, length) = if to.file() > from.file() { ("king", "short") } else { ("queen", "long") };
            for which in [format!("{side}side"), length.into()] {
                spellings.extend([format!("castle{which}"), format!("{which}castle")]);
            }
            spellings.push("castle".into());
        } else if choice.promotion.is_none_or(|piece| piece == Piece::Queen) {
            let name = NAMES[piece as usize];
            spellings.extend([format!("{from}{to}"), format!("{name}{to}"), format!("{name}{from}{to}")]);
            spellings.extend([format!("{piece}{to}"), format!("{piece}{from}{to}")]);
            spellings.extend((piece == Piece::Pawn).then(|| to.to_string()));
            spellings.extend(self.victim(choice).map(|victim| format!("{name}{}", NAMES[victim as usize])));
            spellings
                .extend(self.victim(choice).map(|victim| format!("{name}{}{to}", NAMES[victim as usize])));
        }
        if let Some(new) = choice.promotion.map(|piece| NAMES[piece as usize]) {
            spellings.extend([format!("{to}{new}"), format!("pawn{to}{new}"), format!("{from}{to}{new}")]);
        }
        spellings
    }
}

fn piece_name(piece: Piece, book: &Phrasebook) -> String {
    match piece {
        Piece::Pawn => book.chess_pawn(),
        Piece::Knight => book.chess_knight(),
        Piece::Bishop => book.chess_bishop(),
        Piece::Rook => book.chess_rook(),
        Piece::Queen => book.chess_queen(),
        Piece::King => book.chess_king(),
    }
}

/// A typed move without its number, spaces, marks, case and little words.
fn plain(typed: &str) -> String {
    let unnumbered = typed.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix('.');
    let typed = unnumbered.unwrap_or(typed).to_lowercase().replace('0', "o").replace("e.p", "");
    let words = typed.split([' ', ',']).map(|word| word.trim_end_matches(['.', '!']));
    let words = words.filter(|word| !LITTLE_WORDS.split(' ').any(|little| little == *word));
    let words = words.map(|word| if ["castles", "castling"].contains(&word) { "castle" } else { word });
    words.flat_map(str::chars).filter(|c| c.is_alphanumeric() && *c != 'x').collect()
}

impl Rules for Chess {
    type Move = Move;

    fn moves(&self) -> Vec<Move> {
        let mut moves = Vec::with_capacity(48);
        self.0.generate_moves(|some| {
            moves.extend(some);
            false
        });
        // The biggest victim by the smallest piece first, which prunes most.
        moves.sort_by_cached_key(|choice| {
            let gain = self
                .victim(*choice)
                .into_iter()
                .chain(choice.promotion)
                .map(|piece| 10 * WORTH[piece as usize])
                .sum::<i32>();
            if gain > 0 { WORTH[self.mover(*choice) as usize] - gain } else { 0 }
        });
        moves
    }

    fn after(&self, choice: Move) -> Self {
        let mut board = self.0.clone();
        board.play_unchecked(choice);
        Self(board)
    }

    fn ending(&self) -> Option<Ending> {
        match self.0.status() {
            GameStatus::Won => Some(Ending::Lost(Reason::Checkmate)),
            GameStatus::Drawn if self.0.halfmove_clock() >= 100 => Some(Ending::Drawn(Reason::FiftyMoves)),
            GameStatus::Drawn => Some(Ending::Drawn(Reason::Stalemate)),
            GameStatus::Ongoing => self.nobody_can_mate().then_some(Ending::Drawn(Reason::TooFewPieces)),
        }
    }

    /// The right to take in passing makes a position different only if a pawn could use it.
    fn key(&self) -> u64 {
        let in_passing =
            |choice: &Move| self.victim(*choice).is_some() && self.0.piece_on(choice.to).is_none();
        if self.0.en_passant().is_some() && self.moves().iter().any(in_passing) {
            self.0.hash()
        } else {
            self.0.hash_without_ep()
        }
    }

    fn score(&self) -> i32 {
        self.merit(self.0.side_to_move()) - self.merit(!self.0.side_to_move())
    }

    fn is_sharp(&self, choice: Move) -> bool {
        self.victim(choice).is_some() || choice.promotion == Some(Piece::Queen)
    }

    fn name(&self, choice: Move) -> String {
        display_uci_move(&self.0, choice).to_string()
    }

    fn every_name() -> Vec<String> {
        let mut names = Vec::new();
        for (from, to) in Square::ALL.into_iter().flat_map(|from| Square::ALL.map(|to| (from, to))) {
            let across = (from.file() as u8).abs_diff(to.file() as u8);
            let along = (from.rank() as u8).abs_diff(to.rank() as u8);
            // A queen's move or a knight's
            if from != to && (across == along || matches!(across * along, 0 | 2)) {
                names.push(format!("{from}{to}"));
            }
            if across <= 1 && along == 1 && matches!(to.rank(), Rank::First | Rank::Eighth) {
                names.extend(['q', 'r', 'b', 'n'].map(|piece| format!("{from}{to}{piece}")));
            }
        }
        names
    }

    fn read(&self, typed: &str) -> Result<Move, Illegal> {
        let (moves, wanted) = (self.moves(), plain(typed));
        // A stored name comes first: `b2c3` is never the bishop's.
        if let Some(choice) = moves.iter().find(|choice| self.name(**choice) == wanted) {
            return Ok(*choice);
        }
        let mut meant: Vec<Move> =
            moves.into_iter().filter(|choice| self.spellings(*choice).contains(&wanted)).collect();
        // `Bc4` is the bishop's alone, and `bc4` is the b-pawn's if it can be.
        let names_bishop = typed.strip_prefix('B').is_some_and(|rest| rest.starts_with(char::is_lowercase));
        if names_bishop || (meant.len() > 1 && typed.starts_with('b') && !wanted.starts_with("bishop")) {
            meant.retain(|choice| (self.mover(*choice) == Piece::Bishop) == typed.starts_with('B'));
        }
        match meant[..] {
            [choice] => Ok(choice),
            [] => Err(Illegal::NoSuchChessMove),
            _ => Err(Illegal::Ambiguous(meant.iter().map(|choice| self.name(*choice)).collect())),
        }
    }

    fn tell(&self, choice: Move, book: &Phrasebook) -> String {
        // The stored name has the square where a king ends up on castling, which `choice.to` does not.
        let mut told = book.chess_move(&piece_name(self.mover(choice), book), &self.name(choice)[2..4]);
        if self.is_castling(choice) {
            told = book.chess_castling(&told);
        }
        if let Some(victim) = self.victim(choice) {
            let name = piece_name(victim, book);
            let taken =
                if victim == Piece::Queen { Noun::particular(&name).definite() } else { indefinite(&name) };
            told = book.chess_capture(&told, &taken);
        }
        if let Some(piece) = choice.promotion {
            told = book.chess_promotion(&told, &piece_name(piece, book));
        }
        if self.after(choice).0.checkers().is_empty() { told } else { book.chess_check(&told) }
    }

    fn diagram(&self, book: &Phrasebook) -> String {
        let man = |square| match self.0.piece_on(square) {
            Some(piece) if self.0.color_on(square) == Some(Color::White) => piece.to_string().to_uppercase(),
            Some(piece) => piece.to_string(),
            None => ".".into(),
        };
        let ranks = Rank::ALL.iter().rev().map(|rank| {
            format!("{rank} | {}\n", File::ALL.map(|file| man(Square::new(file, *rank))).join(" "))
        });
        ranks.chain([format!("  + a b c d e f g h   ({})", book.chess_legend())]).collect()
    }
}
