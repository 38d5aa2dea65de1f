//! Timed input for a lockstep run: lines of `TICK WHO COMMAND`.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use troupe_diagnostics::{Code, KeyPath, Mistake};
use troupe_model::text::clean;
use troupe_model::{Direction, Giver, Id, Tick};

use crate::CompiledPack;
use crate::rules::player_id;

const FORM: &str = "a line is TICK WHO COMMAND, such as `3 ada look` or `5 director NAME mood happy 80`";

/// Lines in order of tick, and within a tick as written.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Script(pub Vec<ScriptLine>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ScriptLine {
    pub tick: Tick,
    pub who: String,
    pub command: String,
    /// For a director's line, whom it is for and what it asks.
    pub direction: Option<(Id, Direction)>,
    /// Its line in the file, from 1.
    pub line: usize,
}

/// Says what is wrong with a direction that only its character's repertoire can show.
pub type Validator<'a> = &'a dyn Fn(&Id, &Direction) -> Result<(), String>;

impl Script {
    /// Each mistake's `within` is its place in `text`.
    pub fn parse(text: &str, compiled: &CompiledPack, validate: Validator<'_>) -> Result<Self, Vec<Mistake>> {
        let (mut lines, mut mistakes, mut offset) = (Vec::<ScriptLine>::new(), Vec::new(), 0);
        for (index, line) in text.split_inclusive('\n').enumerate() {
            match read(line, index + 1, compiled, validate) {
                Ok(line) => lines.extend(line),
                Err(mut mistake) => {
                    mistake.within = mistake.within.map(|at| offset + at.start..offset + at.end);
                    mistakes.push(*mistake);
                }
            }
            offset += line.len();
        }
        lines.sort_by_key(|line| line.tick);
        // Tasks that are given to one character in one tick are meant to be done in turn.
        for together in lines.chunk_by_mut(|a, b| a.tick == b.tick) {
            let mut busy = std::collections::BTreeSet::new();
            let directions = together.iter_mut().filter_map(|line| line.direction.as_mut());
            for (character, task) in directions.filter(|(_, direction)| direction.demand.is_task()) {
                task.queued |= !busy.insert(character.clone());
            }
        }
        if mistakes.is_empty() { Ok(Self(lines)) } else { Err(mistakes) }
    }

    pub(crate) fn at(&self, tick: Tick) -> &[ScriptLine] {
        let rest = &self.0[self.0.partition_point(|line| line.tick < tick)..];
        &rest[..rest.partition_point(|line| line.tick == tick)]
    }
}

fn mistake(at: &Range<usize>, message: impl Into<String>, help: &str) -> Box<Mistake> {
    let mistake = Mistake::new(Code::Script, &KeyPath::default(), message);
    Box::new(Mistake { within: Some(at.clone()), help: Some(help.into()), ..mistake })
}

fn refusal(at: &Range<usize>, why: &str) -> Box<Mistake> {
    Box::new(Mistake {
        within: Some(at.clone()),
        ..Mistake::refused(Code::Direction, &KeyPath::default(), why)
    })
}

fn read(
    line: &str,
    number: usize,
    compiled: &CompiledPack,
    validate: Validator<'_>,
) -> Result<Option<ScriptLine>, Box<Mistake>> {
    // Within a line, only a `#` that stands alone starts a comment, so that one can say "room #4".
    let alone = |at: &usize| {
        line[..*at].trim().is_empty()
            || (line[..*at].ends_with(char::is_whitespace)
                && !line[at + 1..].starts_with(|c: char| c.is_ascii_digit()))
    };
    let line = &line[..line.match_indices('#').map(|(at, _)| at).find(alone).unwrap_or(line.len())];
    let field = |from: usize| {
        let start = from + line[from..].find(|c: char| !c.is_whitespace())?;
        Some(start..line[start..].find(char::is_whitespace).map_or(line.len(), |length| start + length))
    };
    let Some(tick) = field(0) else { return Ok(None) };
    let whole = tick.start..line.trim_end().len();
    let when = line[tick.clone()]
        .parse()
        .map_err(|_| mistake(&tick, format!("\"{}\" is not a tick", &line[tick.clone()]), FORM))?;
    let who = field(tick.end).ok_or_else(|| mistake(&whole, "this line names nobody", FORM))?;
    let first = field(who.end).ok_or_else(|| mistake(&whole, "this line has no command", FORM))?;
    let direction = if line[who.clone()].eq_ignore_ascii_case("director") {
        let character = compiled.character(&line[first.clone()]).map_err(|why| refusal(&first, &why))?;
        let words = field(first.end).ok_or_else(|| mistake(&whole, "this line has no direction", FORM))?.start
            ..whole.end;
        let direction = compiled.direction(&line[words.clone()], Giver::Script);
        let direction = direction.and_then(|direction| validate(&character, &direction).map(|()| direction));
        Some((character, direction.map_err(|why| refusal(&words, &why))?))
    } else {
        player_id(compiled, &line[who.clone()])
            .map_err(|why| mistake(&who, why, "WHO is a player's name, or `director`"))?;
        None
    };
    Ok(Some(ScriptLine {
        tick: Tick(when),
        command: clean(&line[who.end..]),
        who: line[who].into(),
        direction,
        line: number,
    }))
}
