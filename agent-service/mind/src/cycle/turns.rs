//! Works out when this character may say a line, whichever faculty chose it.

use troupe_logic::Term;
use troupe_model::{Event, Tick};

use crate::cycle::executor::Run;
use crate::cycle::{Context, Rank};
use crate::memory::floor::Turn;

/// Long enough for one character to answer, and for the next to hear that it has.
pub(crate) const ANSWER_TICKS: u64 = 4;

/// With more people than this in its company, talk splits into conversations that do not wait for each other.
const ONE_CONVERSATION: usize = 3;

/// A bystander leaves a tick each to at most this many others.
const MOST_AHEAD: u64 = 3;

/// What prompts a line.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Cue {
    /// It is the next step of a behaviour that is under way.
    Continuation,
    Beginning,
    /// It only fills a silence.
    Silence,
    /// It answers something that others could answer too, to whom it leaves this many ticks.
    Answer(u64),
}

/// The tick in which `run` may do `act`, if that is speech and must wait.
pub(crate) fn wait(cx: &Context<'_>, run: &Run, act: &Term, cue: Cue) -> Option<Tick> {
    let is_mine = |turn: &Turn| turn.addressee.as_ref() == Some(cx.me);
    let is_listener = |turn: &Turn| run.who() == Some(&turn.speaker);
    let is_urgent = run.is_awaited || run.rank > Rank::Answering;
    let holds_back = |turn: &&Turn| {
        if turn.speaker == *cx.me {
            // After its own line it lets the others in, unless it has more to say. Only one is heard aloud at a time.
            let gives_way = cue == Cue::Silence || (turn.is_driven && cue != Cue::Continuation && !is_urgent);
            return gives_way && cx.in_view("character").next().is_some();
        }
        let is_in_company = || is_mine(turn) || cx.company().nth(ONE_CONVERSATION).is_none();
        cx.beliefs.in_view().contains(&turn.speaker)
            && (turn.is_driven || is_listener(turn) || (!is_urgent && is_in_company()))
    };
    let after = |turn: &Turn| match cue {
        _ if turn.speaker == *cx.me => 1 + MOST_AHEAD,
        Cue::Answer(ticks) => ticks,
        _ if is_urgent || is_mine(turn) || is_listener(turn) => 0,
        _ => {
            let ahead = cx.in_view("character").filter(|other| *other < cx.me && **other != turn.speaker);
            1 + (ahead.count() as u64).min(MOST_AHEAD - 1)
        }
    };
    let turns = cx.conversations.floor.turns().filter(holds_back);
    let free_at = turns.map(|turn| turn.free_at() + after(turn)).max().filter(|free_at| *free_at > cx.now)?;
    Event::words_of(&cx.definitions.action(act.parts().0)?.classes, act.args()).map(|_| free_at)
}
