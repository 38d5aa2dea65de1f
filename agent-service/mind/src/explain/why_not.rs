//! Says why a behaviour is not being done: the condition that failed, or what beat it.

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexMap;
use troupe_diagnostics::{listed, suggestion};
use troupe_logic::{Bindings, Knowledge, Name, Query, Term, Use, uses};
use troupe_model::portrait::{Absence, Candidate, Decision, Verdict};
use troupe_model::{Behaviour, Mood, Tick};

use crate::cycle::Context;
use crate::cycle::agenda::{THRESHOLD, TOO_WEAK};
use crate::explain::pack_keys::brief;
use crate::faculty::Faculty;

/// How many members of a class are looked at, and how many different verdicts are given.
const MAX_TRIED: usize = 256;
const MAX_VERDICTS: usize = 8;

/// The classes from which a faculty starts behaviours by itself.
const SELF_STARTING: [&str; 3] = ["idle", "impulse", "reflex"];

/// `calls` are the behaviours that the decision's winner began, and `wakes` is when the mind next thinks.
pub(crate) fn explain(
    cx: &Context<'_>,
    faculties: &[Box<dyn Faculty>],
    decision: &Decision,
    calls: &[Name],
    wakes: Option<Tick>,
    asked: &Name,
) -> Absence {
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

    let verdict = |id: &Name, why| Verdict { behaviour: id.clone(), origin: cx.origin(id), why };
    let weighed = decision.candidates.iter().enumerate().filter(|(_, candidate)| {
        is_meant(&candidate.behaviour)
            || candidate.faculty == *asked
            || meant.iter().any(|meant| meant.id == candidate.behaviour)
    });
    let weighed = weighed
        .map(|(index, candidate)| verdict(&candidate.behaviour, contest(decision, index, candidate, wakes)));
    let unproposed = meant.iter().map(|behaviour| match calls.contains(&behaviour.id) {
        true => verdict(&behaviour.id, "It was done, as a step of the winner.".into()),
        false => verdict(
            &behaviour.id,
            cx.hindrance(behaviour).unwrap_or_else(|| cx.passed_over(behaviour, decision)),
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
            .chain(cx.ledger.concepts(cx.persona))
            .chain(cx.goals().map(|(name, ..)| name.as_str()))
            .chain(cx.persona.social.rules().map(|rule| rule.name.as_str()));
        suggestion(asked, names.collect::<BTreeSet<_>>())
    });
    Absence { asked: asked.clone(), verdicts, help }
}

/// Of those that say the same, only the first, with a count of the rest.
fn gathered(verdicts: impl Iterator<Item = Verdict>) -> Vec<Verdict> {
    let mut alike: IndexMap<String, (Verdict, usize)> = IndexMap::new();
    verdicts.for_each(|verdict| {
        _ = alike.entry(verdict.why.clone()).and_modify(|(_, more)| *more += 1).or_insert((verdict, 0))
    });
    let counted = alike.into_values().take(MAX_VERDICTS).map(|(verdict, more)| match more {
        0 => verdict,
        _ => Verdict { why: format!("{} The same goes for {more} more.", verdict.why), ..verdict },
    });
    counted.collect()
}

/// How the candidate at `index` fared.
fn contest(decision: &Decision, index: usize, candidate: &Candidate, wakes: Option<Tick>) -> String {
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
            winner.behaviour,
            winner.rank.name(),
            candidate.rank.name()
        ),
        (None, Some(winner)) if decision.winner != Some(index) && winner.energy.total() == total => {
            format!("It tied with {} at {total} energy, and that was proposed first.", winner.behaviour)
        }
        (None, Some(winner)) if decision.winner != Some(index) => {
            format!("It lost to {}, by {total} energy to {}.", winner.behaviour, winner.energy.total())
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

impl Context<'_> {
    /// Why it cannot start, if it cannot.
    fn hindrance(&self, behaviour: &Behaviour) -> Option<String> {
        if let Some(class) = self.irrelevant(&behaviour.classes) {
            let when = &self.persona.repertoire.about(class)?.when;
            let unmet = self.unmet(self.knowledge(), when, &[self.bindings()])?;
            return Some(format!("Nothing of its class {class} is relevant, because {unmet}."));
        }
        let answered = self.stimuli.iter().flat_map(|stimulus| {
            behaviour.on.iter().filter_map(|trigger| Some(stimulus.fit(trigger, &stimulus.bindings)?.1))
        });
        let mut occasions: Vec<Bindings> = answered.collect();
        if behaviour.on.is_empty() {
            occasions = self.occasions().collect();
            // An idle behaviour is given something that is lying about.
            let thing =
                self.in_view("thing").next().filter(|_| self.persona.repertoire.is_a(behaviour, "idle"));
            occasions
                .iter_mut()
                .zip(thing.into_iter().cycle())
                .for_each(|(given, thing)| given.set("Thing", thing.into()));
        } else if occasions.is_empty() {
            let triggers: Vec<String> =
                behaviour.on.iter().map(|trigger| format!("`{}`", brief(trigger))).collect();
            return Some(format!(
                "It answers {}, and no such event is waiting for an answer.",
                listed(&triggers, "or")
            ));
        }
        let last = self.last_did(behaviour).filter(|last| self.now.since(*last) < behaviour.rest.into());
        if let Some(unmet) = self.unmet(self.knowledge(), &behaviour.when, &occasions) {
            Some(format!("Its condition fails, because {unmet}."))
        } else if let Some(last) = last {
            Some(format!("It began at tick {last}, and rests until tick {}.", last + behaviour.rest.into()))
        } else if self.constraints.avoids(self.persona, behaviour) {
            Some("A direction says to avoid it.".into())
        } else if !self.suits(behaviour) {
            let listing = |mood: &Mood| {
                let typical = mood.iter().filter(|(name, _)| behaviour.mood.contains_key(name));
                listed(&typical.map(|(name, value)| format!("{name} {value}")).collect::<Vec<_>>(), "and")
            };
            Some(format!(
                "It is typical of {}, which is too far from the present {}.",
                listing(&behaviour.mood),
                listing(&self.mood)
            ))
        } else {
            None
        }
    }

    /// For one that could start, and is not on the agenda.
    fn passed_over(&self, behaviour: &Behaviour, decision: &Decision) -> String {
        let repertoire = &self.persona.repertoire;
        let proposed = |is_rival: &dyn Fn(&Candidate) -> bool| {
            decision.candidates.iter().find(|other| !other.is_running && is_rival(other))
        };
        let class = SELF_STARTING.into_iter().find(|class| repertoire.is_a(behaviour, class));
        let rival = match class {
            Some(class) => {
                proposed(&|other| repertoire.all(class).any(|member| member.id == other.behaviour))
            }
            None if !behaviour.on.is_empty() => proposed(&|other| other.faculty == "response"),
            None => None,
        };
        let table = behaviour.id.trim_start_matches("own.").split('.').next().unwrap_or_default();
        let why = match (rival, class, table) {
            (Some(rival), Some(class), _) => format!(
                "only one {class} behaviour is proposed at a time. That was {}, chosen by mood and by how lately each was done",
                rival.behaviour
            ),
            (Some(rival), None, _) => {
                format!("{} is the closer answer, or answers an older event", rival.behaviour)
            }
            (None, None, "behaviour" | "voice") => {
                "it is done only as a step of something else, or when a direction asks for it".into()
            }
            (None, _, "thread") if proposed(&|other| other.faculty == "thread").is_some() => {
                "only the most pressing threads are proposed, and it is not yet among them".into()
            }
            (None, _, "problem") => {
                "hints come one at a time, for somebody who needs them, and this one is not due".into()
            }
            (None, ..) => "no faculty has proposed it".into(),
        };
        format!("It could start, but {why}.")
    }

    /// The goal at which `when` fails on the occasion that gets furthest, as a clause. `None` if it holds on any.
    pub(crate) fn unmet(
        &self,
        knowledge: Knowledge<'_>,
        when: &Query,
        occasions: &[Bindings],
    ) -> Option<String> {
        let failures: Vec<(usize, Term)> =
            occasions.iter().map(|given| knowledge.unmet(when, given)).collect::<Option<_>>()?;
        let (index, goal) = failures.into_iter().rev().max_by_key(|(index, _)| *index)?;
        let gauges = uses(&goal).into_iter().filter_map(|used| match used {
            Use::Gauge(name) => Some(format!("{name} is {}", knowledge.gauges.read(name)?)),
            _ => None,
        });
        let gauges: Vec<String> = gauges.collect::<BTreeSet<_>>().into_iter().collect();
        Some(match goal.parts() {
            ("nonvar", [Term::Var(name)]) => format!("{} has no value for `{name}` here", self.name()),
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
        })
    }
}
