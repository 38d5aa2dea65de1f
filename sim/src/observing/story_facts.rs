//! The facts that tell a measure or a query what has happened, beside those that the world keeps.

use std::collections::BTreeSet;

use troupe_logic::{Fact, Facts, Name, Term};
use troupe_model::{Event, payload};

/// What an argument of one of these facts can name.
#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    Who,
    Act,
    Class,
    Source,
    Mood,
    Word,
    Any,
}

pub struct StoryFact {
    pub name: &'static str,
    pub args: &'static [Sort],
    /// It holds only while its event is the present one.
    pub is_passing: bool,
}

pub const STORY_FACTS: [StoryFact; 10] = {
    use Sort::{Act, Any, Class, Mood, Source, Who, Word};
    const fn fact(name: &'static str, args: &'static [Sort], is_passing: bool) -> StoryFact {
        StoryFact { name, args, is_passing }
    }
    [
        fact("did", &[Who, Act], true),
        fact("did", &[Who, Act, Any], true),
        fact("said", &[Who, Word], true),
        fact("event_arg", &[Any, Any], true),
        fact("event_class", &[Class], true),
        fact("event_in", &[Any], true),
        fact("event_source", &[Source], true),
        fact("has_done", &[Who, Act], false),
        fact("has_done", &[Who, Act, Any], false),
        fact("mood", &[Who, Mood, Any], false),
    ]
};

pub fn story_fact(name: &str, arity: usize) -> Option<&'static StoryFact> {
    STORY_FACTS.iter().find(|fact| fact.name == name && fact.args.len() == arity)
}

/// The words of `speech`, in small letters.
pub fn words(speech: &str) -> impl Iterator<Item = String> {
    let words = speech.split(|c: char| !(c.is_alphanumeric() || c == '\'' || c == '’'));
    let words = words.map(|word| word.replace('’', "'").trim_matches('\'').to_lowercase());
    words.filter(|word| !word.is_empty())
}

/// Adds what `event` makes true, of the `wanted` predicates. Returns the facts that end with it.
pub fn tell(event: &Event, wanted: &BTreeSet<Name>, facts: &mut Facts) -> Vec<Fact> {
    let (actor, act) = (event.actor.clone().unwrap_or(Event::WORLD), Term::from(&event.act));
    let who = Term::from(&actor);
    let args = || (1..).zip(&event.args).filter(|(_, arg)| arg.is_ground() && !payload::is_payload(arg));

    let mut told = vec![
        Fact::new("event_in", [(&event.place).into()]),
        Fact::new("event_source", [(&event.source).into()]),
    ];
    for name in ["did", "has_done"] {
        told.push(Fact::new(name, [who.clone(), act.clone()]));
        let ids = args().filter(|(_, arg)| arg.as_text().is_none());
        told.extend(ids.map(|(_, arg)| Fact::new(name, [who.clone(), act.clone(), arg.clone()])));
    }
    told.extend(args().map(|(place, arg)| Fact::new("event_arg", [Term::Int(place), arg.clone()])));
    told.extend(event.classes.iter().map(|class| Fact::new("event_class", [class.into()])));
    let spoken = event.words().into_iter().flat_map(|speech| words(speech));
    told.extend(spoken.map(|word| Fact::new("said", [who.clone(), Term::atom(word)])));
    if wanted.contains("mood") && !event.mood.is_empty() {
        for old in facts.with_first("mood", 3, &who).to_vec() {
            facts.remove(&old);
        }
        let moods =
            event.mood.iter().map(|(mood, value)| [who.clone(), mood.into(), Term::Int((*value).into())]);
        told.extend(moods.map(|args| Fact::new("mood", args)));
    }

    told.retain(|fact| wanted.contains(fact.name()) && facts.insert(fact.clone()));
    told.retain(|fact| story_fact(fact.name(), fact.args().len()).is_some_and(|fact| fact.is_passing));
    told
}
