//! A character's duties, and what keeps it from each, for whoever asks why.

use std::sync::Arc;

use troupe_logic::{Bindings, Knowledge, Name, Query};
use troupe_model::Tick;
use troupe_model::portrait::{self, Lesson, Portrait, Verdict};

use super::{Duties, claim_of};
use crate::cycle::Context;
use crate::explain::pack_keys::{brief, in_words};
use crate::faculty::duty::{Duty, Hindrance};

impl Duties {
    pub(super) fn portray(&self, cx: &Context<'_>, portrait: &mut Portrait) {
        let (followed, live) = (cx.followed(), cx.duties());
        let duties = cx.ledger.lessons(cx.persona).map(|duty| {
            let is_among = |others: &[&Arc<Duty>]| others.iter().any(|other| Arc::ptr_eq(other, duty));
            let jobs = if is_among(&live) { cx.instances(duty) } else { Vec::new() };
            let present = || {
                let found = duty.explain(cx, cx.facts(), jobs.first()?, &cx.persona.operational).ok()?;
                Some(found.proof.to_string().lines().map(String::from).collect())
            };
            portrait::Duty {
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
                taught: duty.taught.as_ref().map(|taught| Lesson {
                    by: taught.by.clone(),
                    name: taught.name.clone(),
                    tick: Tick(taught.tick),
                    example: taught.example.clone(),
                }),
                origin: duty
                    .written
                    .iter()
                    .map(|_| format!("cast.{}.duty.{}", cx.me, duty.concept))
                    .collect(),
            }
        });
        portrait.duties = duties.collect();
    }

    /// `name` is a duty's concept, or a role.
    pub(super) fn verdicts(&self, cx: &Context<'_>, name: &Name) -> Vec<Verdict> {
        let meant = cx.followed().into_iter().filter(|duty| duty.concept == *name || duty.role == *name);
        let verdicts = meant.map(|duty| {
            let behaviour = Name::from(format!("duty.{}", duty.concept));
            Verdict { origin: cx.origin(&behaviour), behaviour, why: self.hindrance(cx, duty) }
        });
        verdicts.collect()
    }

    fn hindrance(&self, cx: &Context<'_>, duty: &Duty) -> String {
        let (name, concept) = (cx.name(), &duty.concept);
        if duty.is_dormant {
            return "It was learned in another world, and makes no sense in this one.".into();
        } else if cx.duties().iter().all(|live| live.concept != *concept) {
            return format!("It is part of the role {}, which {name} does not hold.", duty.role);
        }
        let jobs = cx.instances(duty);
        let Some(thing) = jobs.iter().find(|thing| cx.job(duty, thing).is_ok()).or(jobs.first()) else {
            let nearest = nearest_miss(cx, duty).map(|miss| format!(" {miss}")).unwrap_or_default();
            return format!(
                "{name} knows of nothing that `{concept}` holds of and that is still to be seen to.{nearest}"
            );
        };
        let job = self.jobs.iter().find(|job| job.concept == *concept && job.thing == **thing);
        let due = job.map(|job| self.due(cx, job, duty, (thing, 0))).filter(|due| *due > cx.now);
        let rival = cx.company().find(|who| claim_of(cx, who).is_some_and(|(claimed, _)| claimed == *thing));
        let why = match (cx.job(duty, thing), claim_of(cx, cx.me), rival, due) {
            (Err(Hindrance::Lost), ..) => format!("but {name} does not know the way to all that its steps name"),
            (Err(Hindrance::Condition), ..) => {
                let unmet = cx.unmet(cx.knowledge(), &duty.when, &[cx.bindings().with("Thing", *thing)]);
                format!("but its condition fails, because {}", unmet.unwrap_or_default())
            }
            (_, Some((_, claimed)), ..) if claimed == concept => format!("and {name} has claimed the job"),
            (_, Some((other, claimed)), ..) => format!("but {name} is busy with {claimed}({other})"),
            (_, _, Some(rival), _) => format!("but {rival} has claimed the job"),
            (_, _, _, Some(due)) => {
                format!("but it is left until tick {due}: it has just been tried, or is a colleague's, or is kept for a lesson")
            }
            _ => "but a job is first walked to and claimed, the nearest and oldest first, and those are steps of their own".into(),
        };
        format!("`{concept}({thing})` holds, {why}.")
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
    Some(format!("For {thing}, which comes as near as any here, `{}` is not true.", brief(&goal)))
}
