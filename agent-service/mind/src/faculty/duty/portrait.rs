//! A character's duties, and what keeps it from each, for whoever asks why.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use troupe_logic::{Bindings, Knowledge, Name, Query};
use troupe_model::portrait::{Candidate, Portrait, Verdict};
use troupe_model::reason::with_logic;
use troupe_model::{Id, Tick};
use troupe_vocabulary::grounds::because;

use super::{Duties, Duty, DutyKeys, Hindrance, LearnedDuties, claim_of, origin};
use crate::cycle::Context;
use crate::cycle::reasons::{brief, in_words, quoted, unmet};
use crate::faculty::duty::work;

/// An item of the portrait's section `duties`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DutyPortrait {
    pub role: Name,
    pub concept: Name,
    pub called: String,
    pub theory: Vec<String>,
    pub steps: Vec<String>,
    pub is_followed: bool,
    /// What it believes needs seeing to.
    pub jobs: Vec<Id>,
    /// Of the lesson's example, or else of the first job. Each goal is indented under the one that it supports.
    pub proof: Vec<String>,
    pub taught: Option<LessonPortrait>,
    pub origin: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LessonPortrait {
    pub by: Id,
    pub name: String,
    pub tick: Tick,
    pub example: Id,
}

/// Who taught the duty that `candidate` would do, if it had been taught by `tick`.
pub(super) fn teachers(portrait: &Portrait, candidate: &Candidate, tick: Tick) -> Vec<String> {
    let Some(concept) = candidate.behaviour.strip_prefix("duty.") else { return Vec::new() };
    let duties: Vec<DutyPortrait> = portrait.section("duties").unwrap_or_default();
    let followed = duties.into_iter().filter(|duty| duty.is_followed && duty.concept == concept);
    let lessons = followed.filter_map(|duty| duty.taught).filter(|lesson| lesson.tick <= tick);
    lessons
        .map(|lesson| {
            format!(
                "Taught by {} at tick {}, with {} as the example.",
                lesson.name, lesson.tick, lesson.example
            )
        })
        .collect()
}

impl Duties {
    pub(super) fn portray(&self, cx: &Context<'_>, portrait: &mut Portrait) {
        let (followed, live) = (work::followed_duties(cx), work::active_duties(cx));
        let duties = LearnedDuties::of(cx).lessons(cx.persona).map(|duty| {
            let is_among = |others: &[&Arc<Duty>]| others.iter().any(|other| Arc::ptr_eq(other, duty));
            let jobs = if is_among(&live) { work::instances(cx, duty) } else { Vec::new() };
            let present = || {
                let found = duty
                    .explain(cx, cx.facts(), jobs.first()?, &cx.persona.keys::<DutyKeys>().operational)
                    .ok()?;
                Some(found.proof.to_string().lines().map(String::from).collect())
            };
            DutyPortrait {
                role: duty.role.clone(),
                concept: duty.concept.clone(),
                called: duty.called.clone(),
                theory: duty.theory.iter().map(|clause| format!("{clause}.")).collect(),
                steps: duty.steps.iter().map(in_words).collect(),
                is_followed: is_among(&followed),
                proof: duty
                    .taught
                    .as_ref()
                    .map(|taught| taught.proof.clone())
                    .or_else(present)
                    .unwrap_or_default(),
                jobs: jobs.into_iter().cloned().collect(),
                taught: duty.taught.as_ref().map(|taught| LessonPortrait {
                    by: taught.by.clone(),
                    name: taught.name.clone(),
                    tick: Tick(taught.tick),
                    example: taught.example.clone(),
                }),
                origin: origin(cx, duty),
            }
        });
        portrait.add_section("duties", duties.collect::<Vec<_>>());
    }

    /// `name` is a duty's concept, or a role.
    pub(super) fn verdicts(&self, cx: &Context<'_>, name: &Name) -> Vec<Verdict> {
        let meant =
            work::followed_duties(cx).into_iter().filter(|duty| duty.concept == *name || duty.role == *name);
        let verdicts = meant.map(|duty| {
            let behaviour = Name::from(format!("duty.{}", duty.concept));
            Verdict { origin: origin(cx, duty), behaviour, why: self.hindrance(cx, duty) }
        });
        verdicts.collect()
    }

    fn hindrance(&self, cx: &Context<'_>, duty: &Duty) -> String {
        let (name, concept) = (cx.name(), &duty.concept);
        if duty.is_dormant {
            return "It was learned in another world, and makes no sense in this one.".into();
        } else if let Some(lost) = duty.missing_names(cx).next().filter(|_| duty.is_outdated(cx)) {
            return format!(
                "It names \"{lost}\", which the pack no longer has, so {name} must be taught it afresh."
            );
        } else if work::active_duties(cx).iter().all(|live| live.concept != *concept) {
            return format!("It is part of the role {}, which {name} does not hold.", duty.role);
        }
        let jobs = work::instances(cx, duty);
        let Some(thing) =
            jobs.iter().find(|thing| work::choice_for(cx, duty, thing).is_ok()).or(jobs.first())
        else {
            let nearest = nearest_miss(cx, duty).map(|miss| format!(" {miss}")).unwrap_or_default();
            return format!("{name} knows of nothing that this duty has still to see to.{nearest}");
        };
        let job = self.jobs.iter().find(|job| job.concept == *concept && job.thing == **thing);
        let due = job.map(|job| self.due(cx, job, duty, (thing, 0))).filter(|due| *due > cx.now);
        let rival = cx.company().find(|who| claim_of(cx, who).is_some_and(|(claimed, _)| claimed == *thing));
        let why = match (work::choice_for(cx, duty, thing), claim_of(cx, cx.me), rival, due) {
            (Err(Hindrance::Lost), ..) => format!("but {name} does not know the way to all that its steps name"),
            (Err(Hindrance::Condition), ..) => {
                let unmet = unmet(cx, cx.knowledge(), &duty.when, &[cx.bindings().with("Thing", *thing)]);
                format!("but its condition fails, because {}", unmet.unwrap_or_default())
            }
            (_, Some((_, claimed)), ..) if claimed == concept => format!("and {name} has claimed the job"),
            (_, Some((other, claimed)), ..) => format!("but {name} is busy with {}, under the duty {}", cx.beliefs.called(other), quoted(claimed)),
            (_, _, Some(rival), _) => format!("but {} has claimed the job", cx.beliefs.called(rival)),
            (_, _, _, Some(due)) => {
                format!("but it is left until tick {due}: it has just been tried, or is a colleague's, or is kept for a lesson")
            }
            _ => "but a job is first walked to and claimed, the nearest and oldest first, and those are steps of their own".into(),
        };
        format!("This duty applies to {}, {why}.", cx.beliefs.called(thing))
    }
}

/// The thing in view that gets furthest through a rule for the concept.
fn nearest_miss(cx: &Context<'_>, duty: &Duty) -> Option<String> {
    let theory = duty.domain_theory(cx.definitions, &duty.ranges);
    let knowledge = Knowledge { theory: &theory, ..cx.knowledge() };
    let misses = duty.clauses().filter(|clause| duty.defines(clause)).flat_map(|clause| {
        cx.in_view("thing").filter_map(move |thing| {
            let mut given = Bindings::default();
            clause.head().args()[0].fits(&thing.into(), &mut given).then_some(())?;
            Some((knowledge.unmet(&Query::new(clause.body().clone()), &given)?, thing))
        })
    });
    let ((_, goal), thing) = misses.max_by_key(|((index, _), _)| *index)?;
    let why = because(knowledge, &goal, &Bindings::default());
    let sentence = format!("The nearest here is {}, but {why}", cx.beliefs.called(thing));
    Some(with_logic(&sentence, &format!("`{}` is not true.", brief(&goal))))
}
