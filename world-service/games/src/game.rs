//! A game in progress, whichever game it is.

use troupe_language::Phrasebook;
use troupe_model::Dice;

use crate::chess::Chess;
use crate::noughts::Noughts;
use crate::rules::Rules;
use crate::search::advise;
use crate::{Advice, Ending, Illegal, Reason, Style};

pub const NAMES: [&str; 2] = ["chess", "noughts"];

/// A game that gets this long is drawn, which bounds the fact that holds it.
const MAX_MOVES: usize = 1000;

pub struct Game(Box<dyn Progress>);

/// A move that has been made.
#[derive(Debug, PartialEq)]
pub struct Played {
    pub name: String,
    pub told: String,
}

impl Game {
    /// The game called `name` after `moves`, which are stored names with spaces between.
    pub fn resume(name: &str, moves: &str) -> Result<Self, Illegal> {
        let mut game = Self(match name {
            "chess" => Box::new(Line::<Chess>::default()),
            "noughts" => Box::new(Line::<Noughts>::default()),
            _ => return Err(Illegal::UnknownGame(name.into())),
        });
        moves.split_whitespace().try_for_each(|typed| game.0.replay(typed))?;
        Ok(game)
    }

    /// The stored name of every move that could ever be legal in the game called `name`.
    pub fn every_move(name: &str) -> Vec<String> {
        Self::resume(name, "").map(|game| game.0.every_name()).unwrap_or_default()
    }

    /// Makes the move that a player typed, and tells it in the words of `book`.
    pub fn play(&mut self, typed: &str, book: &Phrasebook) -> Result<Played, Illegal> {
        if self.ending().is_some() { Err(Illegal::GameOver) } else { self.0.play(typed, book) }
    }

    /// The stored names of the legal moves, in order of name, so that the list is no advice.
    pub fn moves(&self) -> Vec<String> {
        let mut names = if self.ending().is_some() { Vec::new() } else { self.0.moves() };
        names.sort();
        names
    }

    pub fn ending(&self) -> Option<Ending> {
        self.0.ending()
    }

    pub fn diagram(&self, book: &Phrasebook) -> String {
        self.0.diagram(book)
    }

    /// A move for the one whose turn it is, found within the node budget of `skill`.
    pub fn advise(&self, skill: u8, style: Style, dice: &mut Dice) -> Option<Advice> {
        self.0.advise(skill, style, dice).filter(|_| self.ending().is_none())
    }
}

/// [`Rules`] without its types.
trait Progress: Send {
    fn replay(&mut self, name: &str) -> Result<(), Illegal>;
    fn play(&mut self, typed: &str, book: &Phrasebook) -> Result<Played, Illegal>;
    fn moves(&self) -> Vec<String>;
    fn every_name(&self) -> Vec<String>;
    fn ending(&self) -> Option<Ending>;
    fn diagram(&self, book: &Phrasebook) -> String;
    fn advise(&self, skill: u8, style: Style, dice: &mut Dice) -> Option<Advice>;
}

#[derive(Default)]
struct Line<R> {
    position: R,
    /// The keys of the positions before this one.
    earlier: Vec<u64>,
}

impl<R: Rules> Line<R> {
    fn make(&mut self, choice: R::Move) {
        self.earlier.push(self.position.key());
        self.position = self.position.after(choice);
    }
}

impl<R: Rules> Progress for Line<R> {
    fn replay(&mut self, name: &str) -> Result<(), Illegal> {
        self.position.read(name).map(|choice| self.make(choice))
    }

    fn play(&mut self, typed: &str, book: &Phrasebook) -> Result<Played, Illegal> {
        let choice = self.position.read(typed)?;
        let played = Played { name: self.position.name(choice), told: self.position.tell(choice, book) };
        self.make(choice);
        Ok(played)
    }

    fn moves(&self) -> Vec<String> {
        self.position.moves().into_iter().map(|choice| self.position.name(choice)).collect()
    }

    fn every_name(&self) -> Vec<String> {
        R::every_name()
    }

    fn ending(&self) -> Option<Ending> {
        let repeats = self.earlier.iter().filter(|key| **key == self.position.key()).count();
        let tired = (self.earlier.len() >= MAX_MOVES).then_some(Ending::Drawn(Reason::TooLong));
        self.position.ending().or((repeats >= 2).then_some(Ending::Drawn(Reason::Repetition))).or(tired)
    }

    fn diagram(&self, book: &Phrasebook) -> String {
        self.position.diagram(book)
    }

    fn advise(&self, skill: u8, style: Style, dice: &mut Dice) -> Option<Advice> {
        advise(&self.position, &self.earlier, skill, style, dice)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::LazyLock;

    use troupe_model::Seed;

    use super::*;
    use crate::MAX_SKILL;

    static BOOK: LazyLock<Phrasebook> = LazyLock::new(|| {
        let mut file: toml::Table =
            include_str!("../../../worlds/library/fallback/phrasebook.toml").parse().unwrap();
        Phrasebook(file.remove("phrasebook").unwrap().try_into().unwrap())
    });

    fn after(game: &str, typed: &str) -> Game {
        let mut game = Game::resume(game, "").unwrap();
        typed.split(", ").for_each(|typed| drop(game.play(typed, &BOOK).unwrap()));
        game
    }

    /// The seat of the winner, if there is one. Nobody resigns, so a win is a mate.
    fn winner(name: &str, skills: [u8; 2], seed: u64) -> Option<usize> {
        let (mut game, mut dice) = (Game::resume(name, "").unwrap(), Seed(seed).dice("game"));
        let mut turn = 0;
        while let Some(advice) = game.advise(skills[turn], Style::Bold, &mut dice) {
            game.play(&advice.name, &BOOK).unwrap();
            turn = 1 - turn;
        }
        matches!(game.ending(), Some(Ending::Lost(_))).then_some(1 - turn)
    }

    #[test]
    fn the_strongest_chess_skill_mates_the_weakest() {
        let won = |seed: &u64| {
            let seat = *seed as usize % 2;
            winner("chess", [[MAX_SKILL, 1], [1, MAX_SKILL]][seat], *seed) == Some(seat)
        };
        let wins = (0..20).filter(won).count();
        assert!(wins >= 18, "it won {wins} of 20");
    }

    #[test]
    fn the_strongest_skill_never_loses_at_noughts_and_the_weakest_does() {
        let results: Vec<_> = (0..20).map(|seed| winner("noughts", [1, MAX_SKILL], seed)).collect();
        assert!(!results.contains(&Some(0)) && results.contains(&Some(1)), "{results:?}");
    }

    #[test]
    fn chess_has_castling_passing_promotion_and_its_endings() {
        let told = |before, typed| {
            after("chess", before)
                .play(typed, &BOOK)
                .map(|played| format!("{}: {}", played.name, played.told))
                .map_err(|illegal| illegal.reply(&BOOK))
        };
        assert_eq!(told("e4, e5, Nf3, nc6, Bc4, bishop to c5", "O-O").unwrap(), "e1g1: king to g1, castling");
        assert_eq!(told("e4, a6, e4-e5, d7 to d5", "exd6").unwrap(), "e5d6: pawn to d6, taking a pawn");
        assert_eq!(
            told("a4, b5, axb5, h6, b6, h5, bxc7, h4", "cxb8=N").unwrap(),
            "c7b8n: pawn to b8, taking a knight, for a new knight"
        );
        assert_eq!(
            told("a4, b5, axb5, h6, b6, h5, bxc7, h4", "c7d8").unwrap(),
            "c7d8q: pawn to d8, taking the queen, for a new queen, with check"
        );
        assert!(told("b3, c5, a3, c4", "Bc4").is_err() && told("b3, c5, a3, c4", "bxc4").is_ok());
        assert_eq!(told("Ng1-f3, e5", "knight takes pawn").unwrap(), "f3e5: knight to e5, taking a pawn");
        assert!(told("e4, e5", "Ke3").unwrap_err().contains("not a legal move"));
        assert!(told("Nf3, a6, d3, a5", "Nd2").unwrap_err().contains("b1d2 or f3d2"));
        assert_eq!(after("chess", "f3, e5, g4, Qh4#").ending(), Some(Ending::Lost(Reason::Checkmate)));
        assert_eq!(
            after("chess", "Nf3, Nf6, Ng1, Ng8, Nf3, Nf6, Ng1, Ng8").ending(),
            Some(Ending::Drawn(Reason::Repetition))
        );
        let stalemate =
            "e3, a5, Qh5, Ra6, Qxa5, h5, h4, Rah6, Qxc7, f6, Qxd7, Kf7, Qxb7, Qd3, Qxb8, Qh7, Qxc8, Kg6, Qe6";
        assert_eq!(after("chess", stalemate).ending(), Some(Ending::Drawn(Reason::Stalemate)));
    }

    #[test]
    fn a_bold_player_takes_an_even_trade_more_often_than_a_cautious_one() {
        let game = after("chess", "e4, e5, d4, d5");
        let captures = |style| {
            let advised =
                (0..40).map(|seed| game.advise(3, style, &mut Seed(seed).dice("game")).unwrap().name);
            advised.filter(|name| name == "e4d5" || name == "d4e5").count()
        };
        assert!(captures(Style::Bold) > captures(Style::Cautious) + 10);
    }
}
