//! Timed input for a lockstep run: lines of `TICK WHO COMMAND`.

use std::ops::Range;

use troupe_model::Tick;
use troupe_model::text::clean;
use troupe_schema::{Code, KeyPath, Mistake};

use crate::Stage;
use crate::story::player_id;

/// Cues in order of tick, and within a tick as written.
#[derive(Debug, Clone, Default)]
pub struct Script(pub Vec<Cue>);

#[derive(Debug, Clone, PartialEq)]
pub struct Cue {
    pub tick: Tick,
    pub who: String,
    pub command: String,
    /// Its line in the file, from 1.
    pub line: usize,
}

impl Script {
    /// Each mistake's `within` is its place in `text`.
    pub fn parse(text: &str, stage: &Stage) -> Result<Self, Vec<Mistake>> {
        let (mut cues, mut mistakes, mut offset) = (Vec::new(), Vec::new(), 0);
        for (index, line) in text.split_inclusive('\n').enumerate() {
            match cue(line, index + 1, stage) {
                Ok(cue) => cues.extend(cue),
                Err((at, message, help)) => {
                    let mut mistake = Mistake::new(Code::Script, &KeyPath::default(), message);
                    mistake.within(offset + at.start..offset + at.end).help(help);
                    mistakes.push(mistake);
                }
            }
            offset += line.len();
        }
        cues.sort_by_key(|cue| cue.tick);
        if mistakes.is_empty() { Ok(Self(cues)) } else { Err(mistakes) }
    }

    pub(crate) fn at(&self, tick: Tick) -> &[Cue] {
        let rest = &self.0[self.0.partition_point(|cue| cue.tick < tick)..];
        &rest[..rest.partition_point(|cue| cue.tick == tick)]
    }
}

fn cue(
    line: &str,
    number: usize,
    stage: &Stage,
) -> Result<Option<Cue>, (Range<usize>, String, &'static str)> {
    const FORM: &str = "a line is TICK WHO COMMAND, such as `3 ada look`";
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
        .map_err(|_| (tick.clone(), format!("\"{}\" is not a tick", &line[tick.clone()]), FORM))?;
    let who = field(tick.end).ok_or((whole.clone(), "this line names nobody".into(), FORM))?;
    let command = clean(&line[who.end..]);
    if command.is_empty() {
        return Err((whole, "this line has no command".into(), FORM));
    }
    if line[who.clone()].eq_ignore_ascii_case("director") {
        return Err((who, "this Troupe's characters take no direction".into(), "WHO is a player's name"));
    }
    player_id(stage, &line[who.clone()]).map_err(|why| (who.clone(), why, "WHO is a player's name"))?;
    Ok(Some(Cue { tick: Tick(when), who: line[who].into(), command, line: number }))
}
