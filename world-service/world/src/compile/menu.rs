//! Compiles `[choice]` and `[saying]`: which acts are offered as choices, and what there is to say.
//!
//! A pack may have replaced what the standard library's entries rest on. So those are never reported as mistakes:
//! one that does not fit the pack is left out.

use std::collections::{BTreeMap, BTreeSet};

use troupe_diagnostics::{Code, KeyPath};
use troupe_language::{Interpreter, Template, capitalised, escaped};
use troupe_logic::{Fact, Name, Query, Term};
use troupe_model::{Id, Signature};
use troupe_vocabulary::{Compiler, Reader};

use super::{Action, Effect, Entity, prose};
use crate::spec::{ActionSpec, ChoiceSpec, Doer, Heard, SayingSpec, Subject, WorldSpec};

#[derive(Clone)]
pub(crate) struct Menu {
    /// For each action, the condition under which it is offered, unless it never is.
    pub offers: Vec<Option<Query>>,
    pub sayings: Vec<Saying>,
    /// The things that are only ever spoken of.
    pub topics: Vec<Id>,
    /// Whether the cast are neighbours, whom anybody may ask after without having seen them.
    pub is_cast_known: bool,
}

#[derive(Clone)]
pub(crate) struct Saying {
    /// The name in its choices' ids.
    pub name: Name,
    pub label: Option<Template>,
    pub speech: Speech,
    pub about: Vec<Subject>,
    pub after: Option<Heard>,
    pub opens: bool,
    pub when: Query,
}

#[derive(Clone)]
pub(crate) enum Speech {
    Words { intent: Name, words: Template },
    Act { action: usize, args: Vec<Term> },
}

impl Menu {
    pub(super) fn compile(
        compiler: &mut Compiler<'_>,
        spec: &WorldSpec,
        actions: &[Action],
        entities: &BTreeMap<Id, Entity>,
        facts: &BTreeSet<Fact>,
    ) -> Self {
        for (act, _) in
            spec.choice.iter().filter(|(act, one)| !one.is_fallback && !spec.action.contains_key(*act))
        {
            let known = spec.action.keys().map(Name::as_str);
            compiler.mistakes.unknown(&KeyPath::of(&["choice", act]), "action", act, known).in_key();
        }
        let signatures = &compiler.definitions.actions;
        let offers = spec.action.values().zip(signatures);
        let offers = offers.map(|(action, signature)| offer(compiler, spec, action, signature)).collect();

        let is_worded = |intent: &Name| {
            spec.saying.iter().any(|(name, saying)| saying.intent.as_ref().unwrap_or(name) == intent)
        };
        let is_class = |topic: &Name| spec.intent.values().any(|intent| intent.class.as_ref() == Some(topic));
        let intents = spec.intent.iter().filter(|(_, intent)| !intent.is_fallback).map(|(name, _)| name);
        let topics = spec.topic.keys().filter(|topic| !is_class(topic) && !spec.intent.contains_key(*topic));
        let plain = SayingSpec { is_fallback: true, ..SayingSpec::default() };
        let unworded =
            intents.chain(topics).filter(|name| !is_worded(name) && !spec.saying.contains_key(*name));
        // What is particular to this world comes first.
        let sayings = unworded.map(|name| (name, &plain)).chain(&spec.saying);
        let sayings = sayings.filter_map(|(name, one)| saying(compiler, spec, name, one)).collect();

        let effects =
            actions.iter().flat_map(|action| &action.cases).flat_map(|case| case.possible_effects());
        let added =
            effects.filter_map(|effect| if let Effect::Add(fact) = effect { Some(fact) } else { None });
        let placed = added.chain(facts.iter().map(Fact::term)).filter_map(|fact| match fact.parts() {
            ("in" | "hidden", [Term::Atom(id), ..]) | ("door", [_, _, Term::Atom(id)]) => Some(id),
            _ => None,
        });
        let placed: BTreeSet<&Id> = placed.collect();
        let is_topic =
            |id: &&Id| !placed.contains(*id) && entities.get(*id).is_some_and(|it| !it.known.is_empty());
        let topics = spec.thing.keys().filter(is_topic).cloned().collect();
        Self { offers, sayings, topics, is_cast_known: spec.day.is_some() }
    }
}

fn offer(
    compiler: &mut Compiler<'_>,
    world: &WorldSpec,
    action: &ActionSpec,
    signature: &Signature,
) -> Option<Query> {
    let act = &signature.act;
    // Only characters' own files say when these make sense.
    let is_for_own_minds = action.by == Doer::Characters && (action.quiet || action.plan == Some(false));
    // A last resort mostly says that nothing comes of it.
    let usual = (!action.last_resort && !is_for_own_minds).then(Query::default);
    let Some(ChoiceSpec { when, unless_extended, is_fallback }) = world.choice.get(act).map(|one| &one.0)
    else {
        return usual;
    };
    let when = condition(compiler, &KeyPath::of(&["choice", act, "when"]), when.as_deref(), *is_fallback);
    let is_argument =
        |name: &Name| name == "Actor" || signature.params.iter().any(|param| param.name == *name);
    let mut answered = world.response.values().flat_map(|response| &response.on);
    let is_extended = *unless_extended
        && (!action.case.is_empty() || answered.any(|on| on.split([' ', '(']).next() == Some(act)));
    if is_extended {
        Some(Query::default())
    } else if *is_fallback && !when.term().variables().iter().all(is_argument) {
        usual
    } else {
        Some(when)
    }
}

fn condition(compiler: &mut Compiler<'_>, path: &KeyPath, text: Option<&str>, is_fallback: bool) -> Query {
    match text {
        // A condition that is meant never to hold must not be warned of.
        Some(text) if is_fallback || text == "false" => {
            Query::new(text.parse().unwrap_or(Term::atom("false")))
        }
        _ => compiler.condition(path, text, Reader::World),
    }
}

fn saying(compiler: &mut Compiler<'_>, world: &WorldSpec, name: &Name, spec: &SayingSpec) -> Option<Saying> {
    let path = KeyPath::of(&["saying", name]);
    let when = condition(compiler, &path.key("when"), spec.when.as_deref(), spec.is_fallback);
    if *when.term() == Term::atom("false") {
        return None;
    }
    let mut bound: Vec<Name> = vec!["Actor".into(), "Whom".into()];
    bound.extend(spec.about.first().map(|_| "Thing".into()));
    let mut template = |key: &str, text: &str| match spec.is_fallback {
        true => Template::parse(text).unwrap_or_default(),
        false => compiler.template(&path.key(key), &prose(text).replace('\n', " "), &bound),
    };
    let intent = spec.intent.as_ref().unwrap_or(name);
    let label = spec.label.as_ref().map(|text| template("label", text));
    let words = spec.words.clone().or_else(|| example(world, intent)).map(|text| template("words", &text));
    if !spec.is_fallback {
        check(compiler, world, name, spec, &bound);
    }
    let speech = match &spec.act {
        Some(act) => {
            let act: Term = act.parse().ok()?;
            let action = world.action.get_index_of(act.name()?)?;
            let fits = act.args().len() <= compiler.definitions.actions[action].params.len();
            fits.then(|| Speech::Act { action, args: act.args().to_vec() })?
        }
        None => Speech::Words { intent: intent.clone(), words: words? },
    };
    let is_taken = world.action.contains_key(name)
        && !matches!(speech, Speech::Act { action, .. } if world.action.get_index_of(name) == Some(action));
    let name = if is_taken { format!("say_{name}").into() } else { name.clone() };
    Some(Saying {
        name,
        label,
        speech,
        about: spec.about.clone(),
        after: spec.after,
        opens: spec.opens,
        when,
    })
}

fn check(compiler: &mut Compiler<'_>, world: &WorldSpec, name: &Name, spec: &SayingSpec, bound: &[Name]) {
    let (path, intent) = (KeyPath::of(&["saying", name]), spec.intent.as_ref().unwrap_or(name));
    compiler.id(&path, name);
    let Some(text) = &spec.act else {
        let own = world.intent.keys().chain(world.topic.keys()).map(Name::as_str);
        let mut intents = Vec::from_iter(own);
        for grammatical in Interpreter::grammar_intents() {
            intents.push(grammatical);
        }
        if !intents.contains(&intent.as_str()) {
            let at = if spec.intent.is_some() { path.key("intent") } else { path };
            compiler.mistakes.unknown(&at, "intent or topic", intent, intents).in_key = spec.intent.is_none();
        } else if spec.words.is_none() && example(world, intent).is_none() {
            let mistake = compiler.mistakes.add(Code::Missing, &path, "this saying has no words");
            mistake.in_key().help("add `words`, with what is said");
        }
        return;
    };
    if spec.label.is_none() || spec.words.is_some() {
        let mistake =
            compiler.mistakes.add(Code::Clash, &path, "a saying that is an act has a label and no words");
        mistake.in_key().help("give it `label`, and either `act` or `words`");
    }
    let (path, definitions) = (path.key("act"), compiler.definitions);
    let Some(act) = compiler.term(&path, text) else { return };
    compiler.check_bound(&path, text, &act.variables(), bound);
    match definitions.action(act.parts().0) {
        None => {
            _ = compiler.mistakes.unknown(
                &path,
                "action",
                act.parts().0,
                world.action.keys().map(Name::as_str),
            )
        }
        Some(action) if act.args().len() > action.params.len() => {
            let names = Vec::from_iter(action.params.iter().map(|param| param.name.as_str()));
            let mistake = compiler.mistakes.add(Code::Clash, &path, "this act has too many arguments");
            mistake.help(format!("`{}` takes ({})", action.act, names.join(", ")));
        }
        Some(_) => {}
    }
}

/// An intent's first example as a sentence, or a topic's first phrase as a question.
fn example(world: &WorldSpec, intent: &Name) -> Option<String> {
    let (text, stop) = match world.intent.get(intent) {
        Some(intent) => (intent.examples.first()?, ""),
        None => (world.topic.get(intent)?.first()?, "?"),
    };
    let words = text.split_whitespace().filter(|word| *word != "*").filter_map(|word| word.split('|').next());
    let sentence = capitalised(&prose(&Vec::from_iter(words).join(" ")));
    let stop = if text.ends_with('?') { "?" } else { stop };
    Some(escaped(&format!("{}{stop}", sentence.trim_end_matches('?'))))
}
