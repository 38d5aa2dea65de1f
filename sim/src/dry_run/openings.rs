//! The lines that a player could type: every legal act, and those that would call for a response.

use troupe_language::spaced;
use troupe_logic::{Name, Term};
use troupe_model::Id;
use troupe_vocabulary::typed;

use super::watch::Moment;

/// How many containers are looked through for the place that a thing is in.
const MAX_NESTING: usize = 16;

/// How many of a topic's phrases, and of an intent's examples, are tried.
const MAX_SAYINGS: usize = 4;

/// An act that the world says that a player could do now.
pub(super) struct Opening {
    pub act: Term,
    pub line: String,
    classes: Vec<Term>,
}

impl Opening {
    /// All that need no words of the player's own.
    pub fn all(moment: Moment<'_>, player: &Id) -> Vec<Self> {
        let reply = moment.sim.world().answer(&Term::new("acts", [player.into()]));
        let acts = reply.map(|reply| reply.hurry().annotations).unwrap_or_default();
        let openings = acts.iter().filter_map(|annotation| {
            let ("act", [act, Term::Text(line), classes]) = annotation.what.parts() else { return None };
            let is_whole = act.args().iter().all(|arg| !matches!(arg, Term::Var(name) if name != "_"));
            is_whole.then(|| Self {
                act: act.clone(),
                line: line.to_string(),
                classes: classes.args().to_vec(),
            })
        });
        openings.collect()
    }

    pub fn name(&self) -> &str {
        self.act.parts().0
    }

    pub fn involves(&self, id: &Id) -> bool {
        self.act.args().contains(&id.into())
    }

    fn is(&self, trigger: &Term) -> bool {
        self.classes.contains(trigger)
            || could_match(trigger, &self.act)
            || trigger.as_atom().is_some_and(|act| act == self.name())
    }
}

/// Whether two acts or facts are the same wherever neither has a variable.
pub(super) fn could_match(one: &Term, other: &Term) -> bool {
    let agree = |(a, b): (&Term, &Term)| a == b || !a.is_ground() || !b.is_ground();
    one.parts().0 == other.parts().0 && one.args().iter().zip(other.args()).all(agree)
}

/// The lines that might make `who`, who is here, answer `trigger`. The likeliest is first.
pub(super) fn cues(moment: Moment<'_>, openings: &[Opening], who: &Id, trigger: &Term) -> Vec<String> {
    let spoken =
        |words: &str| vec![format!("say to {} {words}", called(moment, who)), format!("say {words}")];
    match trigger {
        Term::Text(phrase) => return spoken(phrase),
        Term::Atom(class) if let sayings @ [_, ..] = &sayings(moment, class)[..] => {
            return sayings.iter().flat_map(|words| spoken(words)).collect();
        }
        Term::Atom(class) if class == "speech" || class == "say" => return spoken("the wind has changed"),
        _ => {}
    }
    let trigger = trigger.bound(&troupe_logic::Bindings::default().with("Me", who));
    let mut fitting = Vec::from_iter(openings.iter().filter(|opening| opening.is(&trigger)));
    fitting.sort_by_key(|opening| !opening.involves(who));
    let is_within_reach = |id: &Id| {
        let holders = std::iter::successors(moment.place_of(id), |holder| moment.place_of(holder));
        holders.take(MAX_NESTING).last().is_none_or(|place| Some(place) == moment.place_of(who))
    };
    if fitting.is_empty() && trigger.args().iter().filter_map(Term::as_atom).all(is_within_reach) {
        // The world's refusal then says what is missing.
        return Vec::from_iter(line_for(moment, &trigger));
    }
    fitting.into_iter().map(|opening| opening.line.clone()).collect()
}

/// The first phrases of the topic `class`, and the first examples of each intent that has that name or class.
fn sayings(moment: Moment<'_>, class: &Name) -> Vec<String> {
    let (world, library) = (&moment.loaded.edition.world, &moment.loaded.edition.library.world);
    let fallbacks = library.intent.iter().filter(|(name, _)| !world.intent.contains_key(*name));
    let intents = world.intent.iter().chain(fallbacks);
    let intents = intents.filter(|(name, intent)| *name == class || intent.class.as_ref() == Some(class));
    let examples = intents.flat_map(|(_, intent)| &intent.examples).map(|example| {
        let words = example.split(' ').filter_map(|choices| choices.split('|').next());
        Vec::from_iter(words).join(" ").replace('*', "").trim().to_string()
    });
    let phrases = world.topic.get(class).into_iter().flatten().cloned();
    phrases.take(MAX_SAYINGS).chain(examples.take(MAX_SAYINGS)).collect()
}

/// The line for `act`, with just those of its arguments that have values.
fn line_for(moment: Moment<'_>, act: &Term) -> Option<String> {
    let act = act.replaced(&|part| matches!(part, Term::Var(_)).then(|| Term::var("_")));
    typed(&moment.loaded.compiled.definitions, &act, |arg| match arg {
        Term::Atom(id) => called(moment, id),
        Term::Text(text) => text.to_string(),
        other => other.to_string(),
    })
}

fn called(moment: Moment<'_>, id: &Name) -> String {
    moment
        .world()
        .facts
        .value("called", id)
        .and_then(Term::as_text)
        .map_or_else(|| spaced(id), Name::to_string)
}
