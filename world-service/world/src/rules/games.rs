//! Games at tables: the facts that hold one, its moves, and advice on it.
//!
//! Whose turn it is, and what follows an ending, are the standard library's business.

use std::sync::Arc;

use troupe_games::{Advice, Ending, Game, MAX_SKILL, Style};
use troupe_logic::{Fact, Name, Term};
use troupe_model::{Annotation, Behaviour, Changes, Definitions, Dice, Id, MoodPurpose, Step};

use super::Situation;

/// From this evaluation on, a character may remark on how the game is going.
const TELLING: i32 = 25;

/// No game is given up before this many moves.
const SHORTEST_RESIGNATION: usize = 20;

/// A game's position, and how to look at it.
#[derive(Debug, Clone)]
pub(super) struct Search {
    pub skill: u8,
    style: Style,
    table: Id,
    game: Name,
    moves: Name,
    turn: Option<Term>,
    dice: Dice,
    definitions: Arc<Definitions>,
}

impl Situation<'_> {
    /// The game that `table` is for, and the moves so far.
    fn table(&self, table: &Id) -> Option<(&Name, Name)> {
        let facts = &self.state.facts;
        Some((
            facts.value("game", table)?.as_atom()?,
            facts.value("moves", table).and_then(Term::as_text).cloned().unwrap_or_default(),
        ))
    }

    pub(crate) fn has_a_move(&self, who: &Id) -> bool {
        self.state.facts.subjects("turn", who).next().is_some()
    }

    pub(crate) fn diagram(&self, table: &Id) -> Option<String> {
        let (game, moves) = self.table(table)?;
        Some(Game::resume(game, &moves).ok()?.diagram(self.phrasebook()))
    }

    /// Their stored names.
    pub(super) fn legal_moves(&self, table: &Id) -> Vec<String> {
        let game = self.table(table).and_then(|(game, moves)| Game::resume(game, &moves).ok());
        game.map(|game| game.moves()).unwrap_or_default()
    }

    /// The changes that a typed move makes, its stored name, and its telling. The error is a refusal.
    pub(super) fn make_move(&self, table: &Id, typed: &str) -> Result<(Changes, Term, Term), String> {
        let book = self.phrasebook();
        let (name, moves) = self.table(table).ok_or_else(|| book.game_absent())?;
        let mut game = Game::resume(name, &moves).map_err(|illegal| illegal.reply(book))?;
        let played = game.play(typed, book).map_err(|illegal| illegal.reply(book))?;
        let mut added = vec![Fact::new(
            "moves",
            [table.into(), Term::text(format!("{moves} {}", played.name).trim_start())],
        )];
        added.extend(game.ending().map(|ending| {
            let (how, why) = match ending {
                Ending::Lost(why) => ("lost", why),
                Ending::Drawn(why) => ("drawn", why),
            };
            Fact::new("ended", [table.into(), Term::atom(how), Term::text(why.words(book))])
        }));
        let removed = self.state.facts.with_first("moves", 2, &table.into()).to_vec();
        Ok((Changes { removed, added }, Term::atom(played.name), Term::text(played.told)))
    }

    /// `how` may give a skill and then a style. Anything after those is the asker's own.
    pub(super) fn search(&self, table: &Id, how: &[Term]) -> Option<Search> {
        let (game, moves) = self.table(table)?;
        Some(Search {
            skill: how.first().map_or(Some(3), Term::as_int)?.clamp(1, MAX_SKILL.into()) as u8,
            style: if how.get(1) == Some(&Term::atom("cautious")) { Style::Cautious } else { Style::Bold },
            table: table.clone(),
            game: game.clone(),
            moves,
            turn: self.state.facts.value("turn", table).cloned(),
            dice: self.state.seed.dice(&format!("game {table} {}", self.now)),
            definitions: self.compiled.definitions.clone(),
        })
    }
}

impl Search {
    pub fn run(mut self) -> Annotation {
        let (id, table) = (format!("game.{}", self.table), Term::from(&self.table));
        let game = Game::resume(&self.game, &self.moves).ok().filter(|_| self.turn.is_some());
        let Some((Advice { name, evaluation }, turn)) =
            game.and_then(|game| game.advise(self.skill, self.style, &mut self.dice)).zip(self.turn)
        else {
            return Annotation::new(
                id,
                Term::new("game", [table, Term::atom("idle"), Term::Int(0), Term::atom("nothing")]),
            );
        };
        // A bold player fights on to the end.
        let hopeless = evaluation == -100
            && self.style == Style::Cautious
            && self.moves.split(' ').count() >= SHORTEST_RESIGNATION;
        let (advice, act) = match hopeless {
            true => (Term::atom("resign"), Term::new("resign", [table.clone()])),
            false => (
                Term::atom(name.as_str()),
                Term::new("play", [table.clone(), Term::var("_"), Term::text(name)]),
            ),
        };
        let remark = (evaluation.abs() >= TELLING && !hopeless).then_some(if evaluation > 0 {
            "winning"
        } else {
            "losing"
        });
        let steps = [Step::Act(vec![act])].into_iter().chain(remark.map(Step::call));
        // Each move renews the feeling while the last is fading, so a small push adds up.
        let feels = self
            .definitions
            .feels([(MoodPurpose::GAME_JOY, evaluation / 6), (MoodPurpose::GAME_HOPE, evaluation / 10)]);
        let behaviour = Behaviour {
            id: id.as_str().into(),
            steps: steps.collect(),
            feels: feels.clone(),
            binding: 90,
            ..Behaviour::default()
        };
        let what =
            Term::new("game", [table, Term::new("turn", [turn]), Term::Int(evaluation.into()), advice]);
        Annotation { feels, behaviours: vec![Arc::new(behaviour)], ..Annotation::new(id, what) }
    }
}
