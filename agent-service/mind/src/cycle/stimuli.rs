//! Turns events and percepts into stimuli, and works out which of them this character is to answer.

use std::sync::Arc;

use troupe_language::{Meaning, says};
use troupe_logic::{Name, Term};
use troupe_model::{Event, Id, Percept, Trace};

use crate::cycle::{Context, turns};
use crate::memory::attention::{ANY_SPEECH, Aim, PHRASE, Stimulus};

/// Talk at this depth in an exchange between characters gets no answer.
const MAX_DEPTH: u8 = 6;

/// A character does not give the same answer again within this many ticks, to a reply or to a remark that it overhears.
const REPEAT_TICKS: u64 = 60;

/// The ticks in which a character with a written answer can be heard to give it, before a built-in one is given.
const CLAIM_TICKS: u64 = 2;

/// The intents that can be trusted in a line that an author wrote, whose questions are often rhetorical.
const PLAIN_INTENTS: [&str; 9] =
    ["greet", "farewell", "thank", "apologise", "insult", "comfort", "ask_wellbeing", "ask_name", "ask_time"];
/// The same, if the line names what it asks about.
const PLAIN_QUESTIONS: [&str; 4] = ["ask_where", "ask_way", "ask_doing", "ask_plan"];

/// Finds a behaviour that an author wrote for a stimulus, and that fits it at least so closely.
pub(crate) type WrittenAnswer<'a> = &'a dyn Fn(&Stimulus, i32) -> Option<Name>;

/// The stimulus that another's act is to this character.
pub(crate) fn of_event(cx: &Context<'_>, event: &Arc<Event>) -> Stimulus {
    let target = match event.addressee() {
        addressee if event.source == Event::PLAYER => addressee,
        _ if is_for_me(cx, event) => Some(cx.me),
        _ => event.target.as_ref(),
    };
    let mut bindings = cx.bindings().with("Target", target.map_or(Term::atom("nobody"), Term::from));
    let thing = event.args.iter().find(|arg| arg.as_atom().is_some_and(|id| cx.is_a(id, "thing"))).cloned();
    let known = [
        ("Who", event.actor.as_ref().map(Term::from)),
        ("Thing", thing),
        ("Words", event.words().map(Term::text)),
    ];
    for (variable, value) in known {
        if let Some(value) = value {
            bindings.set(variable, value);
        }
    }
    Stimulus {
        seq: event.seq,
        tick: event.tick,
        act: Term::new(&event.act, event.args.iter().cloned()),
        classes: event.classes.clone(),
        bindings,
        aim: target.map_or(Aim::Anyone, |target| if target == cx.me { Aim::Me } else { Aim::Another }),
        meaning: event.meaning.clone(),
        depth: event.depth,
        deference: None,
        colleagues: Vec::new(),
        refusals: 0,
        is_first: event.is_stimulus(),
        trace: event.trace.clone(),
        event: Some(event.clone()),
    }
}

/// The stimulus for a percept that has just begun.
pub(crate) fn of_percept(cx: &Context<'_>, percept: &Percept) -> Stimulus {
    let latest = cx.stimuli.iter().map(|stimulus| stimulus.seq).max().unwrap_or(0);
    let subject = if cx.is_a(&percept.other, "person") { "Who" } else { "Thing" };
    Stimulus {
        seq: latest.max(Stimulus::PERCEPTS_AFTER) + 1,
        tick: cx.now,
        act: Term::new(&percept.name, [(&percept.other).into()]),
        classes: vec![percept.name.clone()],
        bindings: cx.bindings_here().with("Target", cx.me).with(subject, &percept.other),
        aim: Aim::Anyone,
        meaning: None,
        depth: 0,
        deference: None,
        colleagues: Vec::new(),
        refusals: 0,
        is_first: false,
        trace: Trace::default(),
        event: None,
    }
}

/// Whom `event` is clearly meant for. A character's remark is not meant for somebody just because nobody else is there.
pub(crate) fn addressee<'e>(cx: &Context<'_>, event: &'e Event) -> Option<&'e Id> {
    let is_named = |who: &&Id| {
        let roles = cx.facts().with_first("role", 2, &(*who).into()).iter();
        let roles = roles.filter_map(|role| role.args()[1].as_atom()).map(|role| role.replace('_', " "));
        let names: Vec<String> =
            roles.chain([cx.beliefs.called(who).to_lowercase(), who.to_string()]).collect();
        event.words().is_some_and(|words| says(words, names.iter().map(String::as_str)))
    };
    let is_clear = || {
        event.target.is_some()
            || event.source == Event::PLAYER
            || is_given(event)
            || cx.company().nth(1).is_some()
    };
    event.addressee().filter(|who| is_clear() || is_named(who))
}

/// Whether another character's words are meant for this one, or ask the room about it.
fn is_for_me(cx: &Context<'_>, event: &Event) -> bool {
    match event.addressee() {
        Some(who) => who == cx.me && addressee(cx, event).is_some(),
        None => is_about_me(cx, event) && is_clear_question(event),
    }
}

fn is_given(event: &Event) -> bool {
    event.meaning.as_ref().is_some_and(|meaning| meaning.is_given)
}

fn is_about_me(cx: &Context<'_>, event: &Event) -> bool {
    event.meaning.as_ref().is_some_and(|meaning| meaning.about.contains(cx.me))
}

/// The stimulus as this character is to answer it, if it is to at all. Its tick is when its turn comes.
pub(crate) fn to_answer(
    cx: &Context<'_>,
    event: &Event,
    mut stimulus: Stimulus,
    written: WrittenAnswer<'_>,
) -> Option<Stimulus> {
    if event.wants_one_answer() {
        return Some(open_line(cx, event, stimulus, written));
    } else if stimulus.is_first {
        return Some(stimulus);
    }
    // An author's words are often beyond the interpreter, and are no cause to say so.
    let is_plain = (event.is("speech") || event.is("question")) && is_understood(event);
    if !event.line.is_empty() && !is_plain {
        stimulus.meaning = None;
    }
    if !event.is("speech") && !event.is("emote") {
        return (event.depth < MAX_DEPTH || event.meaning.is_none()).then_some(stimulus);
    } else if event.depth >= MAX_DEPTH || event.act == "gesture" {
        return None;
    }
    match stimulus.aim {
        Aim::Me => is_worth_reply(cx, event, &stimulus, written).then_some(stimulus),
        _ => overheard(cx, event, stimulus, written),
    }
}

/// A player's line to nobody in particular. Every character keeps it until somebody has answered, and they go in
/// this order: whoever she is talking with or it concerns, any with a written answer, and then each by turn.
fn open_line(
    cx: &Context<'_>,
    event: &Event,
    mut stimulus: Stimulus,
    written: WrittenAnswer<'_>,
) -> Stimulus {
    let is_here = |id: &&Id| cx.beliefs.in_view().contains(*id) && cx.is_a(id, "character");
    let partner = event.actor.as_ref().and_then(|player| {
        let is_mine = cx.conversations.partner.as_ref() == Some(player);
        cx.conversations.talking_with(player, cx.now).filter(is_here).or(is_mine.then_some(cx.me))
    });
    let first = partner.or_else(|| event.meaning.as_ref()?.about.iter().find(is_here));
    let place = match first {
        Some(first) if first == cx.me => 0,
        _ => cx.place_in_turn(event.seq) + u64::from(first.is_some()),
    };
    let has_written = written(&stimulus, ANY_SPEECH + 1).is_some();
    // Somebody else may know better what to say to a plea, or to words that were not understood.
    let is_mine = first.is_some() && is_understood(event) && !event.is("plea");
    let deference = match place {
        0 if has_written || is_mine || cx.in_view("character").next().is_none() => 0,
        _ if has_written => 1,
        _ => CLAIM_TICKS + place * turns::ANSWER_TICKS,
    };
    if !has_written {
        stimulus.bindings.set("Target", cx.me.into());
    }
    Stimulus { aim: Aim::Me, tick: event.tick + deference, deference: Some(deference), ..stimulus }
}

/// Whether it answers another character's words or gesture to it.
fn is_worth_reply(cx: &Context<'_>, event: &Event, stimulus: &Stimulus, written: WrittenAnswer<'_>) -> bool {
    let (is_reply, is_aimed) = (event.depth > 0, event.target.is_some());
    let least = match (is_aimed, is_reply) {
        (true, _) => ANY_SPEECH,
        (false, false) => ANY_SPEECH + 1,
        (false, true) => PHRASE,
    };
    let is_owed = is_clear_question(event)
        || (!is_reply && event.line.is_empty())
        || (!is_reply && is_aimed && (!event.is("speech") || is_understood(event)));
    is_owed || written(stimulus, least).is_some_and(|answer| !is_reply || has_rested(cx, &answer))
}

/// Another character's words to the room, or to somebody else. One who is free joins in if a phrase that it
/// listens for is said to the room, or is said about it.
fn overheard(
    cx: &Context<'_>,
    event: &Event,
    stimulus: Stimulus,
    written: WrittenAnswer<'_>,
) -> Option<Stimulus> {
    let stimulus = Stimulus { aim: Aim::Anyone, ..stimulus };
    let is_about_me = is_about_me(cx, event);
    // The player who asked is to have one answer.
    let is_for_player = || {
        event.depth > 0 && cx.conversations.pairs(cx.now).any(|(_, with)| Some(with) == event.actor.as_ref())
    };
    let joins_in = event.is("speech")
        && cx.conversations.partner.is_none()
        && written(&stimulus, PHRASE).is_some_and(|answer| has_rested(cx, &answer))
        && (is_about_me || addressee(cx, event).is_none())
        && !is_for_player();
    joins_in.then(|| {
        let others =
            cx.in_view("character").filter(|other| *other < cx.me && Some(*other) != event.actor.as_ref());
        let deference = if is_about_me { 0 } else { 1 + others.count() as u64 };
        Stimulus {
            tick: event.tick + event.speaking_ticks() + deference,
            deference: Some(deference),
            ..stimulus
        }
    })
}

fn has_rested(cx: &Context<'_>, behaviour: &Name) -> bool {
    cx.history.has_rested(behaviour, cx.now, REPEAT_TICKS)
}

/// Whether its meaning says what kind of answer it wants.
fn is_understood(event: &Event) -> bool {
    let Some(meaning) = &event.meaning else { return false };
    let intent = meaning.intent.as_str();
    if event.line.is_empty() {
        ![Meaning::UNKNOWN, Meaning::ASK, Meaning::TELL, Meaning::MENTION].contains(&intent)
    } else if meaning.is_given && meaning.is_question() {
        // Two who cannot follow each other would otherwise say so for ever.
        !["ask_repeat", "ask_which"].contains(&intent)
    } else {
        PLAIN_INTENTS.contains(&intent) || (PLAIN_QUESTIONS.contains(&intent) && !meaning.about.is_empty())
    }
}

fn is_clear_question(event: &Event) -> bool {
    is_understood(event) && event.meaning.as_ref().is_some_and(|meaning| meaning.is_question())
}
