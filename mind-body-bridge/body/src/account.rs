//! What renderers are told of an event, apart from how to perform it.

use troupe_logic::Term;
use troupe_model::render::Perform;
use troupe_model::{Event, Id, interest};

use crate::scene::SceneContext;

const MAX_HEADLINE_LETTERS: usize = 160;
const MAX_ABOUT: usize = 16;

/// It has no instructions and no duration.
pub(crate) fn account(view: SceneContext<'_>, event: &Event) -> Perform {
    let named = event.args.iter().filter_map(Term::as_atom).chain(&event.target);
    let meant =
        event.meaning.iter().flat_map(|meaning| meaning.sentences()).flat_map(|meaning| &meaning.about);
    let mut about: Vec<Id> = Vec::new();
    for id in named.chain(meant) {
        if about.len() < MAX_ABOUT && !about.contains(id) && view.is_person_or_thing(id) {
            about.push(id.clone());
        }
    }
    let interest = event.interest();
    Perform {
        id: event.position.to_string(),
        character: event.actor.clone().unwrap_or_default(),
        place: event.place.clone(),
        tick: event.tick,
        act: event.act.clone(),
        args: event.ids(),
        text: event.text.clone(),
        attempt: event.is_attempt(),
        manner: event.manner.clone(),
        source: event.source.clone(),
        reason: event.reason.clone(),
        interest,
        headline: headline(interest, &event.text),
        to: event.addressee().filter(|_| event.actor.is_some()).cloned().unwrap_or_default(),
        about,
        ..Perform::default()
    }
}

/// The text of news, cut at the end of a word if it is long. It is empty for anything else.
pub(crate) fn headline(interest: u8, text: &str) -> String {
    if interest < interest::NEWS {
        return String::new();
    }
    let Some((limit, _)) = text.char_indices().nth(MAX_HEADLINE_LETTERS) else { return text.into() };
    let kept = text[..limit].rsplit_once(' ').map_or(&text[..limit], |(words, _)| words);
    let closing = if kept.matches('"').count() % 2 == 1 { "\"" } else { "" };
    format!("{}…{closing}", kept.trim_end_matches([',', ';', ':', '.']))
}
