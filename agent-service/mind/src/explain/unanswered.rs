//! Names the rule of conversation that kept a response from answering a line.

use std::sync::Arc;

use troupe_language::{mentions, plain_words};
use troupe_model::{Behaviour, Event};

use crate::cycle::{Context, stimuli};
use crate::memory::Stimulus;
use crate::memory::attention::{ANY_SPEECH, Aim, PHRASE};

/// How closely each of the triggers of `response` fits, of those that do.
fn fits(response: &Behaviour, stimulus: &Stimulus) -> Vec<i32> {
    response.on.iter().filter_map(|trigger| Some(stimulus.fit(trigger, &stimulus.bindings)?.0)).collect()
}

/// Whether `response` fits only as one for whatever is said.
pub(super) fn is_catch_all(response: &Behaviour, stimulus: &Stimulus) -> bool {
    let fits = fits(response, stimulus);
    fits.contains(&ANY_SPEECH) && fits.iter().all(|fit| *fit < PHRASE)
}

/// Why another character's line, which `response` fits, was not taken as one to answer.
pub(super) fn rule(response: &Behaviour, line: &Stimulus) -> &'static str {
    match (line.aim, fits(response, line).iter().any(|fit| *fit >= PHRASE)) {
        (Aim::Me, true) => {
            "A character does not give the same reply twice within 60 ticks, and talk ends at depth 6."
        }
        (Aim::Me, false) => {
            "A character's line is answered by a catch-all only if it is said with `say to`, and a reply needs `hears`."
        }
        (_, true) => {
            "A character joins in only if it is in no interaction, has not given that response within 60 ticks, and the \
             line is no answer to a player."
        }
        (_, false) => "A character's line to the room is answered only by a response with `hears`.",
    }
}

/// Why `response` did not answer the line `event`, if the line came near to calling for it.
pub(super) fn missed_line(
    cx: &Context<'_>,
    response: &Behaviour,
    event: &Arc<Event>,
    is_taken_up: bool,
) -> Option<String> {
    let (line, words) = (stimuli::of_event(cx, event), plain_words(event.words()?));
    let why = if !fits(response, &line).is_empty() {
        (!is_taken_up).then(|| rule(response, &line))?
    } else if !fits(response, &Stimulus { aim: Aim::Anyone, ..line }).is_empty() {
        "It was meant for somebody else."
    } else {
        response.on.iter().filter_map(|trigger| trigger.as_text()).find(|phrase| mentions(&words, phrase))?;
        "`hears` does not match words that are denied or taken back."
    };
    Some(format!("It did not answer this, at tick {}: {} {why}", event.tick, event.text))
}
