//! Puts terms, steps and failed conditions into words, for whoever asks why.

use std::collections::BTreeSet;

use troupe_language::{listed, spaced};
use troupe_logic::{Bindings, Knowledge, Query, Term, Use, uses};
use troupe_model::reason::with_logic;
use troupe_model::{Step, payload};
use troupe_vocabulary::grounds::{Ground, all_of, grounds, named};
use troupe_vocabulary::typed;

use super::{Choice, Context};
use crate::memory::Stimulus;

/// How much of a long text is quoted.
const QUOTED_BYTES: usize = 120;

/// How many goals of a condition are given as the cause of a behaviour.
const MAX_CAUSES: usize = 3;

/// A term as text, without payloads and with long texts cut short.
pub(crate) fn brief(term: &Term) -> String {
    let shorter = |part: &Term| match part {
        _ if payload::is_payload(part) => Some(Term::var("_")),
        Term::Text(text) if text.len() > QUOTED_BYTES => {
            Some(Term::text(format!("{}...", &text[..text.floor_char_boundary(QUOTED_BYTES)])))
        }
        _ => None,
    };
    term.replaced(&shorter).to_string()
}

pub(crate) fn in_words(step: &Step) -> String {
    let first = |acts: &[Term]| acts.first().map(brief).unwrap_or_default();
    match step {
        Step::Act(acts) | Step::Voiced { acts, .. } => first(acts),
        Step::Call { name, .. } => format!("do {name}"),
        Step::Become(names) if names.is_empty() => "end".into(),
        Step::Become(names) => format!("go on to {}", listed(names, "or")),
        Step::Go { to, .. } => format!("go to {to}"),
        Step::Roam(when) if when.is_empty() => "roam".into(),
        Step::Roam(when) => format!("roam to where {when}"),
        Step::If { when, then, otherwise } => {
            let branch = |steps: &[Step]| steps.iter().map(in_words).collect::<Vec<_>>().join(", ");
            match (branch(then), branch(otherwise)) {
                (then, otherwise) if otherwise.is_empty() => format!("if {when}: {then}"),
                (then, otherwise) => format!("if {when}: {then}; or else: {otherwise}"),
            }
        }
        Step::Await { on, ticks, .. } if on.is_empty() => format!("pause for {ticks} ticks"),
        Step::Await { on, ticks, .. } => {
            let on: Vec<String> = on.iter().map(brief).collect();
            format!("wait up to {ticks} ticks for {}", listed(&on, "or"))
        }
    }
}

/// Why `when` fails, with whichever of the `alternatives` gets furthest: a plain clause, and then the logic. `None` if
/// it holds with any.
pub(crate) fn unmet(
    cx: &Context<'_>,
    knowledge: Knowledge<'_>,
    when: &Query,
    alternatives: &[Bindings],
) -> Option<String> {
    unmet_in(cx, knowledge, when, alternatives, |why| all_of(why.iter().map(|one| one.in_words(knowledge))))
}

/// The same, with the caller's own `words` for the grounds.
pub(crate) fn unmet_in(
    cx: &Context<'_>,
    knowledge: Knowledge<'_>,
    when: &Query,
    alternatives: &[Bindings],
    words: impl Fn(&[Ground]) -> String,
) -> Option<String> {
    let failures: Vec<(usize, Term)> =
        alternatives.iter().map(|given| knowledge.unmet(when, given)).collect::<Option<_>>()?;
    let (index, goal) = failures.into_iter().rev().max_by_key(|(index, _)| *index)?;
    let gauges = uses(&goal).into_iter().filter_map(|used| match used {
        Use::Gauge(name) => Some(format!("{name} is {}", knowledge.gauges.read(name)?)),
        _ => None,
    });
    let gauges: Vec<String> = gauges.collect::<BTreeSet<_>>().into_iter().collect();
    let logic = match goal.parts() {
        ("nonvar", [Term::Var(name)]) => {
            let lacking = if name == "Who" { "nobody" } else { "nothing" };
            let clause = format!("{} has {lacking} here to do it with", cx.name());
            return Some(with_logic(&clause, &format!("`{name}` has no value")));
        }
        // A comparison of two values says little without the names that they came by.
        _ if uses(&goal).is_empty() && goal != when.term().conjuncts()[index] => {
            format!(
                "`{}` is not true: it comes to `{}`",
                brief(&when.term().conjuncts()[index]),
                brief(&goal)
            )
        }
        _ if gauges.is_empty() => format!("`{}` is not true", brief(&goal)),
        _ => format!("`{}` is not true: {}", brief(&goal), listed(&gauges, "and")),
    };
    Some(with_logic(&words(&grounds(knowledge, &goal, &Bindings::default())), &logic))
}

/// A behaviour's name in quotes, as its author wrote it but for underscores.
pub(crate) fn quoted(name: &str) -> String {
    ["\"", &spaced(name), "\""].concat()
}

/// What has set off `choice`, as clauses: the goals of its condition that hold, and the mood that suits it. Goals that
/// must fail are given only if there is nothing else.
pub(crate) fn causes(cx: &Context<'_>, choice: &Choice) -> Vec<String> {
    let (knowledge, Choice { behaviour, bindings }) = (cx.knowledge(), choice);
    // These only give a variable its value, or say nothing that a reader would take for a cause.
    let is_plumbing = |goal: &Term| match goal.parts() {
        ("in", [who, Term::Var(_)]) => *who == Term::var("Me"),
        (name, args) => {
            args.len() > 2
                || args.contains(&Term::atom("chance"))
                || ["=", "\\=", "==", "\\==", "is", "var", "nonvar", "true", "count", "type"].contains(&name)
        }
    };
    let mut found = Vec::new();
    for goal in behaviour.when.term().conjuncts() {
        match goal.parts() {
            (";", _) => found.extend(grounds(knowledge, goal, bindings)),
            ("not", [denied]) if !matches!(denied.parts().0, "," | ";" | "not") => {
                found.push(Ground { goal: denied.bound(bindings), holds: false });
            }
            ("not", _) => {}
            _ if !is_plumbing(goal) => found.push(Ground { goal: goal.bound(bindings), holds: true }),
            _ => {}
        }
    }
    // A number says something only beside the name of a gauge.
    let is_gauge = |arg: &Term| arg.as_atom().is_some_and(|name| knowledge.gauges.read(name).is_some());
    let is_nameless = |goal: &Term| {
        goal.args().iter().any(|arg| arg.as_int().is_some()) && !goal.args().iter().any(is_gauge)
    };
    found.retain(|ground| {
        !is_plumbing(&ground.goal)
            && !is_nameless(&ground.goal)
            && ground.goal.args().iter().all(|arg| arg.args().is_empty())
    });
    let typical = cx.mood.iter().filter(|(name, _)| behaviour.mood.contains_key(name));
    let typical = Vec::from_iter(typical.map(|(name, value)| format!("{name} {value}")));
    let mood = (!typical.is_empty()).then(|| format!("it suits the mood ({})", typical.join(", ")));
    let has_positive = mood.is_some() || found.iter().any(|ground| ground.holds);
    let telling = found.iter().filter(|ground| ground.holds == has_positive).take(MAX_CAUSES);
    mood.into_iter().chain(telling.map(|ground| ground.in_words(knowledge))).collect()
}

/// An act as a player would type it, with names for its ids.
pub(crate) fn act_in_words(cx: &Context<'_>, act: &Term) -> String {
    let name = |arg: &Term| named(cx.knowledge(), arg);
    typed(cx.definitions, act, name).unwrap_or_else(|| {
        act.args().iter().fold(spaced(act.parts().0), |words, arg| words + " " + &name(arg))
    })
}

/// What an answer to `stimulus` answers: `what Ada said`, or `Ada's act "kick the door"`.
pub(crate) fn stimulus_in_words(cx: &Context<'_>, stimulus: &Stimulus) -> String {
    let who = stimulus.bindings.get("Who").and_then(Term::as_atom).map(|who| cx.beliefs.called(who));
    let is_wordless = stimulus.act.args().iter().all(|arg| arg.as_text().is_none());
    let name = |arg: &Term| named(cx.knowledge(), arg);
    let act = is_wordless.then(|| typed(cx.definitions, &stimulus.act, name)).flatten();
    let act = act.unwrap_or_else(|| spaced(stimulus.act.parts().0));
    match who {
        Some(who) if stimulus.meaning.is_some() => format!("what {who} said"),
        Some(who) => format!("{who}'s act \"{act}\""),
        None => format!("the event \"{act}\""),
    }
}

/// The path in the pack of a character's `key`, which is either its own or the stock's.
pub(crate) fn key_path(cx: &Context<'_>, is_own: bool, key: &str) -> String {
    if is_own { format!("cast.{}.{key}", cx.me) } else { format!("stock.{key}") }
}

/// The path in the pack of the action with this name, or else an empty one.
pub(crate) fn action_path(cx: &Context<'_>, act: &str) -> String {
    cx.definitions.action(act).map(|_| format!("action.{act}")).unwrap_or_default()
}
