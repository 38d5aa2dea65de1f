//! Says why a behaviour is not being done: the condition that failed, or what beat it.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use indexmap::IndexMap;
use troupe_diagnostics::suggestion;
use troupe_language::listed;
use troupe_logic::{Bindings, Knowledge, Name, Query, evaluate};
use troupe_model::headway::{Headway, Stage};
use troupe_model::portrait::{Candidate, Decision, Verdict, WhyNot};
use troupe_model::{Behaviour, Event, Mood, Tick};

use super::pack_keys::origin;
use super::unanswered::missed_line;
use crate::cycle::Context;
use crate::cycle::agenda::{THRESHOLD, TOO_WEAK};
use crate::cycle::cached;
use crate::cycle::choice;
use crate::cycle::reasons::{brief, unmet};
use crate::faculty::Faculty;
use crate::faculty::described;

/// How many members of a class are looked at, and how many different verdicts are given.
const MAX_TRIED: usize = 256;
const MAX_VERDICTS: usize = 8;

/// Two sides of a comparison that are further apart than this are no nearer than any others.
const MAX_GAP: u64 = 1 << 20;

/// `calls` are the behaviours that the decision's winner began, `lines` are the last that the mind heard, and `wakes` is
/// when it next thinks.
pub(crate) fn explain(
    cx: &Context<'_>,
    faculties: &[Box<dyn Faculty>],
    decision: &Decision,
    calls: &[Name],
    lines: &VecDeque<(Arc<Event>, bool)>,
    wakes: Option<Tick>,
    asked: &Name,
) -> WhyNot {
    let repertoire = &cx.persona.repertoire;
    let is_meant = |id: &str| *asked == id || id.rsplit('.').next() == Some(asked);
    let lent = cx.annotations.iter().flat_map(|annotation| {
        annotation
            .behaviours
            .iter()
            .filter(move |behaviour| annotation.is_named(asked) || is_meant(&behaviour.id))
    });
    let own = repertoire
        .written()
        .filter(|behaviour| is_meant(&behaviour.id) && !behaviour.id.starts_with("state."));
    let meant: Vec<&Arc<Behaviour>> = lent.chain(own).chain(repertoire.all(asked)).collect();

    let verdict = |id: &Name, why| Verdict { behaviour: id.clone(), origin: origin(cx, faculties, id), why };
    let weighed = decision.candidates.iter().enumerate().filter(|(_, candidate)| {
        is_meant(&candidate.behaviour)
            || candidate.faculty == *asked
            || meant.iter().any(|meant| meant.id == candidate.behaviour)
    });
    let weighed = weighed.map(|(index, candidate)| {
        verdict(&candidate.behaviour, contest(cx, decision, index, candidate, wakes))
    });
    let unproposed = meant.iter().map(|behaviour| match calls.contains(&behaviour.id) {
        true => verdict(&behaviour.id, "It was done, as a step of the winner.".into()),
        false => verdict(
            &behaviour.id,
            match hindrance(cx, behaviour) {
                Some(Headway { stage: Stage::Unprompted, why, .. }) => {
                    let missed = lines
                        .iter()
                        .rev()
                        .find_map(|(line, is_taken_up)| missed_line(cx, behaviour, line, *is_taken_up));
                    missed.map(|missed| format!("{why} {missed}")).unwrap_or(why)
                }
                Some(miss) => miss.why,
                None => passed_over(cx, faculties, behaviour, decision),
            },
        ),
    });
    let excused = faculties.iter().flat_map(|faculty| faculty.excuse(cx, asked));
    let mut seen = BTreeSet::new();
    let verdicts =
        weighed.chain(unproposed).chain(excused).filter(|verdict| seen.insert(verdict.behaviour.clone()));
    let mut verdicts = gathered(verdicts.take(MAX_TRIED));
    if verdicts.is_empty() && faculties.iter().any(|faculty| faculty.name() == *asked) {
        verdicts.push(verdict(asked, "That faculty proposed nothing.".into()));
    }
    let help = verdicts.is_empty().then(|| {
        let lent = cx.annotations.iter().filter(|annotation| !annotation.behaviours.is_empty());
        let names = (lent.filter_map(|annotation| annotation.id.split('.').nth(1)))
            .chain(repertoire.written().filter(|own| !own.id.starts_with("state.")).map(|own| own.name()))
            .chain(faculties.iter().flat_map(|faculty| faculty.names(cx)));
        suggestion(asked, names.collect::<BTreeSet<_>>())
    });
    WhyNot { asked: asked.clone(), verdicts, help }
}

/// Merges verdicts that give the same reason into the first, with a count of the rest.
fn gathered(verdicts: impl Iterator<Item = Verdict>) -> Vec<Verdict> {
    let mut alike: IndexMap<String, (Verdict, usize)> = IndexMap::new();
    for verdict in verdicts {
        alike.entry(verdict.why.clone()).and_modify(|(_, more)| *more += 1).or_insert((verdict, 0));
    }
    let counted = alike.into_values().take(MAX_VERDICTS).map(|(verdict, more)| match more {
        0 => verdict,
        _ => Verdict { why: format!("{} The same goes for {more} more.", verdict.why), ..verdict },
    });
    counted.collect()
}

/// How the candidate at `index` fared.
pub(super) fn contest(
    cx: &Context<'_>,
    decision: &Decision,
    index: usize,
    candidate: &Candidate,
    wakes: Option<Tick>,
) -> String {
    let total = candidate.energy.total();
    match (candidate.ruled_out.as_deref(), decision.chosen()) {
        (Some(TOO_WEAK), _) => {
            let steady = total - candidate.energy.noise;
            format!(
                "It was proposed, but its energy before noise, {steady}, had yet to reach the {THRESHOLD} that it needs."
            )
        }
        (Some(why), _) => format!("It was on the agenda, and was ruled out because {why}."),
        (None, Some(winner)) if decision.winner != Some(index) && winner.rank > candidate.rank => format!(
            "It lost to {}, whose rank is {}, while its own is only {}.",
            described(cx, &winner.behaviour),
            winner.rank.name(),
            candidate.rank.name()
        ),
        (None, Some(winner)) if decision.winner != Some(index) && winner.energy.total() == total => {
            format!(
                "It tied with {} at {total} energy, and that was proposed first.",
                described(cx, &winner.behaviour)
            )
        }
        (None, Some(winner)) if decision.winner != Some(index) => {
            format!(
                "It lost to {}, by {total} energy to {}.",
                described(cx, &winner.behaviour),
                winner.energy.total()
            )
        }
        _ if decision.act.is_some() => "It was done: it won.".into(),
        _ if let Some(wakes) = wakes.filter(|wakes| *wakes > decision.tick) => {
            format!(
                "It would win now, but the mind does not think again until tick {wakes}, unless something happens."
            )
        }
        _ => "Nothing stands in its way: it would win if the mind chose now.".into(),
    }
}

/// How near `when` comes to holding, with the best of the `alternatives`. `None` if it holds with any.
pub(super) fn failed_condition(
    cx: &Context<'_>,
    knowledge: Knowledge<'_>,
    when: &Query,
    alternatives: &[Bindings],
) -> Option<Headway> {
    let why = format!("Its condition fails, because {}.", unmet(cx, knowledge, when, alternatives)?);
    let (index, goal) = alternatives.iter().filter_map(|given| knowledge.unmet(when, given)).max()?;
    let value = |side| evaluate(side, knowledge.gauges).ok();
    let gap = match goal.parts() {
        ("<" | ">" | "=<" | ">=" | "=:=", [left, right]) => value(left).zip(value(right)),
        _ => None,
    };
    let gap = gap.map_or(0, |(left, right)| left.abs_diff(right).min(MAX_GAP));
    let nearness = (index as u64 * (MAX_GAP + 1) + MAX_GAP - gap) as i64;
    Some(Headway { nearness, goal: Some(goal), ..Headway::new(Stage::Condition, why) })
}

/// Why `behaviour` cannot start, if it cannot.
pub(super) fn hindrance(cx: &Context<'_>, behaviour: &Behaviour) -> Option<Headway> {
    if let Some(class) = choice::irrelevant(cx, &behaviour.classes) {
        let when = &cx.persona.repertoire.about(class)?.when;
        let unmet = unmet(cx, cx.knowledge(), when, &[cx.bindings()])?;
        let why = format!("Nothing of its class {class} is relevant, because {unmet}.");
        let failed = failed_condition(cx, cx.knowledge(), when, &[cx.bindings()])?;
        return Some(Headway { why, nearness: -1, ..failed });
    }
    let answered = cx.stimuli.iter().flat_map(|stimulus| {
        behaviour.on.iter().filter_map(|trigger| Some(stimulus.fit(trigger, &stimulus.bindings)?.1))
    });
    let mut alternatives: Vec<Bindings> = answered.collect();
    if behaviour.on.is_empty() {
        alternatives = cached::likely_bindings(cx).collect();
        // An idle behaviour is given something that is lying about.
        if cx.persona.repertoire.is_a(behaviour, "idle")
            && let Some(thing) = cx.in_view("thing").next()
        {
            for given in &mut alternatives {
                given.set("Thing", thing.into());
            }
        }
    } else if alternatives.is_empty() {
        let triggers: Vec<String> =
            behaviour.on.iter().map(|trigger| format!("`{}`", brief(trigger))).collect();
        let why =
            format!("It answers {}, and no such event is waiting for an answer.", listed(&triggers, "or"));
        return Some(Headway::new(Stage::Unprompted, why));
    }
    let last = cx.last_did(behaviour).filter(|last| cx.now.since(*last) < behaviour.rest.into());
    let hindered = |why: String| Some(Headway::new(Stage::Hindered, why));
    if let Some(failed) = failed_condition(cx, cx.knowledge(), &behaviour.when, &alternatives) {
        Some(failed)
    } else if let Some(last) = last {
        hindered(format!("It began at tick {last}, and rests until tick {}.", last + behaviour.rest.into()))
    } else if cx.constraints.avoids(cx.persona, behaviour) {
        hindered("A direction says to avoid it.".into())
    } else if !cx.suits(behaviour) {
        let listing = |mood: &Mood| {
            let typical = mood.iter().filter(|(name, _)| behaviour.mood.contains_key(name));
            listed(&typical.map(|(name, value)| format!("{name} {value}")).collect::<Vec<_>>(), "and")
        };
        let why = format!(
            "It is typical of {}, which is too far from the present {}.",
            listing(&behaviour.mood),
            listing(&cx.mood)
        );
        Some(Headway { nearness: (-cx.distance(behaviour)).into(), ..Headway::new(Stage::Hindered, why) })
    } else {
        None
    }
}

/// Why a behaviour that could start is not on the agenda.
pub(super) fn passed_over(
    cx: &Context<'_>,
    faculties: &[Box<dyn Faculty>],
    behaviour: &Behaviour,
    decision: &Decision,
) -> String {
    let repertoire = &cx.persona.repertoire;
    let proposed: Vec<&Candidate> = decision.candidates.iter().filter(|other| !other.is_running).collect();
    let classes = faculties.iter().flat_map(|faculty| faculty.classes());
    let class = classes.filter(|class| repertoire.is_a(behaviour, class)).min();
    let rival = class.and_then(|class| {
        let is_member = |other: &&&Candidate| repertoire.all(class).any(|member| member.id == other.behaviour);
        Some(format!(
            "only one {class} behaviour is proposed at a time. That was {}, chosen by mood and by how lately each was done",
            described(cx, &proposed.iter().find(is_member)?.behaviour)
        ))
    });
    let why =
        rival.or_else(|| faculties.iter().find_map(|faculty| faculty.passed_over(behaviour, &proposed)));
    let why = why.as_deref().unwrap_or(match (class, behaviour.id.split('.').next()) {
        (None, Some("behaviour" | "voice")) => {
            "it is done only as a step of something else, or when a direction asks for it"
        }
        _ => "no faculty has proposed it",
    });
    format!("It could start, but {why}.")
}
