//! The work of a role: the character's own duties, and those that a place lends.

mod definition;
mod errands;
mod headway;
mod keys;
mod learned;
mod listing;
mod names;
mod parts;
mod portable;
mod portrait;
mod spec;
mod theory;
pub(super) mod work;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use troupe_diagnostics::choices;
use troupe_logic::{Facts, Name, Term};
use troupe_model::headway::Headway;
use troupe_model::portrait::{Candidate, Portrait, Verdict};
use troupe_model::reason::with_logic;
use troupe_model::{Demand, Event, Id, Step, Tick, digest};

pub(crate) use self::definition::Duty;
use self::definition::Hindrance;
pub(crate) use self::keys::DutyKeys;
pub(crate) use self::learned::LearnedDuties;
pub(crate) use self::parts::Part;
pub use self::portrait::{DutyPortrait, LessonPortrait};
pub use self::spec::{DutiesSpec, DutySpec, Taught};
pub(crate) use self::theory::ranges;
use super::common::Recent;
use super::{Faculty, MindSpec, Upshot, read_section, thread};
use crate::character::{KeySet, Persona};
use crate::cycle::reasons::key_path;
use crate::cycle::routes;
use crate::cycle::{Agenda, Choice, Context, Proposal};
use crate::memory::Shared;
use crate::memory::absences::alone;

/// How long a senior leaves a job to a junior who is free.
const DEFERS_TICKS: u64 = 15;

/// How long a teacher leaves an example for a pupil who has yet to be shown one.
const SAVES_TICKS: u64 = 200;

/// How long it leaves a job that it could not claim.
const BEATEN_TICKS: u64 = 20;

/// Enough energy to act at once; to act after a breath; and to move on only once it has looked about.
const AT_ONCE: i32 = 120;
const SOON: i32 = 85;
const AT_LEISURE: i32 = -60;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Duties {
    /// What needs doing, as far as it knows, the oldest first.
    jobs: Vec<Job>,
    /// Its claims, jobs and visits to places.
    recent: Recent,
    /// Whether it has begun the job that it last claimed.
    has_begun: bool,
    /// Where it found that job, unless something other than work has moved it since.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    post: Option<Id>,
}

#[derive(Serialize, Deserialize)]
struct Job {
    concept: Name,
    thing: Id,
    noticed: Tick,
}

impl Job {
    fn mark(&self, phase: &str) -> Term {
        Term::new(phase, [(&self.concept).into(), (&self.thing).into()])
    }
}

fn claim_of<'a>(cx: &Context<'a>, who: &Id) -> Option<(&'a Id, &'a Name)> {
    match cx.facts().with_first("busy_with", 3, &who.into()).first()?.args() {
        [_, Term::Atom(thing), Term::Atom(concept)] => Some((thing, concept)),
        _ => None,
    }
}

fn offer(agenda: &mut Agenda<'_>, act: Term, fit: i32, mark: Term, reason: String) {
    let choice =
        Choice::of(format!("duty.{}", act.parts().0), vec![Step::Act(vec![act])], Default::default());
    agenda.propose(Proposal { choice, answers: None, fit, mark, reason });
}

/// Where the pack has `duty`. It is empty for one that was learned in this story.
fn origin(cx: &Context<'_>, duty: &Duty) -> String {
    if duty.written.is_some() { key_path(cx, true, &format!("duty.{}", duty.concept)) } else { String::new() }
}

/// Why it does this, for the journal.
fn because(cx: &Context<'_>, duty: &Duty, thing: &Id) -> String {
    let taught = duty.taught.as_ref();
    let whence =
        taught.map(|taught| format!(", as {} taught at tick {}", cx.beliefs.called(&taught.by), taught.tick));
    let (job, whence) = (cx.beliefs.called(thing), whence.unwrap_or_default());
    let sentence = format!("{} has to see to {job}, under the duty \"{}\"{whence}", cx.name(), duty.called);
    with_logic(&sentence, &format!("{}({thing}) holds", duty.concept))
}

impl Duties {
    /// Those here who hold the duty's role, can do it, and are free, from the most junior. Equals
    /// draw lots, by the `first` thing that is to be done.
    fn colleagues<'a>(cx: &Context<'a>, duty: &Duty, first: &Id) -> Vec<&'a Id> {
        let can_do = |who: &Id| {
            let mut lessons = cx.facts().with_first("was_taught", 3, &who.into()).iter();
            lessons.any(|lesson| lesson.args()[1].as_atom() == Some(&duty.concept))
                || (cx.believes("role", [who, &duty.role]) && !cx.believes("achieved", [who, &duty.role]))
        };
        let others = cx.in_view("character").filter(|who| can_do(who) && claim_of(cx, who).is_none());
        let mut all: Vec<&Id> = others.chain([cx.me]).collect();
        all.sort_by_key(|who| (cx.beliefs.status(who), digest(&[who.as_bytes(), first.as_bytes()])));
        all
    }

    /// The tick from which it may set about the job, which is the `index`th of its kind after the `first`.
    fn due(&self, cx: &Context<'_>, job: &Job, duty: &Duty, (first, index): (&Id, usize)) -> Tick {
        // The jobs are dealt out from the most junior up, and each colleague works out the same deal.
        let colleagues = Self::colleagues(cx, duty, first);
        let is_anothers =
            cx.beliefs.in_view().contains(&job.thing) && colleagues[index % colleagues.len()] != cx.me;
        let is_last = self
            .jobs
            .iter()
            .rfind(|other| other.concept == job.concept)
            .is_some_and(|last| last.thing == job.thing);
        let character = Name::fixed("character");
        let is_saved = is_last
            && (duty.rounds || cx.beliefs.in_view().contains(&job.thing))
            && cx.facts().subjects("kind", &character).any(|pupil| work::owes_lesson(cx, pupil, duty));
        let waits = [
            // A colleague who is absent has no claim yet, so the work does not wait.
            is_anothers.then(|| cx.postponed(job.noticed + DEFERS_TICKS, DEFERS_TICKS, alone)),
            is_saved.then(|| {
                cx.postponed(job.noticed + SAVES_TICKS, SAVES_TICKS, |who| work::owes_lesson(cx, who, duty))
            }),
            self.recent.last(&job.mark("claim")).map(|last| last + BEATEN_TICKS),
            self.recent.last(&job.mark("job")).map(|last| last + duty.rest.into()),
        ];
        waits.into_iter().flatten().max().unwrap_or_default()
    }

    /// The next step toward the first job that is due: those here first, and then those elsewhere.
    fn seek(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>, duties: &[&Arc<Duty>]) -> Option<()> {
        let claimed: Vec<&Id> = cx.company().filter_map(|who| Some(claim_of(cx, who)?.0)).collect();
        let mut jobs: Vec<&Job> = self.jobs.iter().filter(|job| !claimed.contains(&&job.thing)).collect();
        let is_here = |job: &Job| cx.beliefs.in_view().contains(&job.thing);
        // By id here, since colleagues noticed them at different times.
        jobs.sort_by_key(|job| if is_here(job) { Ok(&job.thing) } else { Err(job.noticed) });

        let mut dealt: BTreeMap<&Name, (&Id, usize)> = BTreeMap::new();
        for job in jobs {
            let Some(duty) = duties.iter().find(|duty| duty.concept == job.concept) else { continue };
            let index =
                *dealt.entry(&job.concept).and_modify(|(_, count)| *count += 1).or_insert((&job.thing, 0));
            let due = self.due(cx, job, duty, index);
            if due > cx.now {
                agenda.wake_by(due);
                continue;
            } else if work::choice_for(cx, duty, &job.thing).is_err() {
                continue;
            }
            let (reason, role) = (because(cx, duty, &job.thing), [cx.me, &duty.role]);
            let has_others = cx.facts().with_first("role", 2, &cx.me.into()).len() > 1;
            if !is_here(job) {
                let Some(step) = routes::try_toward(cx, &job.thing) else { continue };
                offer(agenda, step, SOON, Term::TRUE, reason);
            } else if !cx.believes("role", role) || (has_others && !cx.believes("serving", role)) {
                let mark = Term::new("serve", [(&duty.role).into()]);
                // It has just been refused, by something that it does not know of.
                if self.recent.last(&mark).is_some_and(|last| cx.now.since(last) < BEATEN_TICKS) {
                    continue;
                }
                offer(agenda, Term::new("take_up", [(&duty.role).into()]), AT_ONCE, mark, reason);
            } else {
                let claim = Term::new("claim", [&job.thing, &job.concept, &duty.role].map(Term::from));
                offer(agenda, claim, AT_ONCE, job.mark("claim"), reason);
            }
            return Some(());
        }
        None
    }

    /// Toward a place that it has never seen, if a job names something that it cannot find.
    fn explore(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>, duties: &[&Arc<Duty>]) -> Option<()> {
        let is_lost = |job: &&Job| {
            duties.iter().any(|duty| {
                duty.concept == job.concept
                    && work::choice_for(cx, duty, &job.thing).err() == Some(Hindrance::Lost)
            })
        };
        let (job, step) = (self.jobs.iter().find(is_lost)?, routes::explore(cx)?);
        offer(
            agenda,
            step,
            SOON,
            Term::TRUE,
            format!("{} is looking for where {} goes.", cx.name(), cx.beliefs.called(&job.thing)),
        );
        Some(())
    }

    /// Back to where it found its last job, since that is where it will see the next.
    fn go_back(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) -> Option<()> {
        let is_idle = self.jobs.iter().all(|job| !cx.beliefs.in_view().contains(&job.thing));
        let step = routes::step_toward(cx, self.post.as_ref().filter(|_| is_idle)?)?;
        offer(agenda, step, SOON, Term::TRUE, format!("{} is going back to where the work is.", cx.name()));
        Some(())
    }

    /// On to the neighbouring place that it has not been in for longest.
    fn do_rounds(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) -> Option<()> {
        let visit = |to: &Term| Term::new("visit", [to.clone()]);
        let exits = cx.facts().with_first("exit", 3, &cx.beliefs.whereabouts(cx.me)?.into()).iter();
        let open = exits.filter_map(|exit| Some((routes::step_through(cx, exit)?, visit(&exit.args()[2]))));
        let (step, visit) =
            open.min_by_key(|(_, visit)| (self.recent.last(visit), agenda.dice.below(100)))?;
        // Opening a door is no visit.
        let mark = if step.parts().0 == "go" { visit } else { Term::TRUE };
        offer(agenda, step, AT_LEISURE, mark, format!("{} is doing the rounds.", cx.name()));
        Some(())
    }
}

impl Faculty for Duties {
    fn name(&self) -> Name {
        Name::fixed("duty")
    }

    fn period(&self, persona: &Persona) -> u32 {
        persona.pace.div_ceil(4) * 3
    }

    fn keys(&self) -> Option<KeySet> {
        Some(KeySet::of::<DutyKeys>())
    }

    fn shared(&self) -> Option<Box<dyn Shared>> {
        Some(Box::new(LearnedDuties::default()))
    }

    fn persists(&self, mark: &Term) -> bool {
        matches!(mark.parts().0, "job" | "role")
    }

    fn is_local(&self, mark: &Term) -> bool {
        mark.parts().0 == "role" && thread::is_local(mark)
    }

    fn reflect(&mut self, cx: &Context<'_>) -> Vec<Upshot> {
        let (mut jobs, duties) = (Vec::new(), work::active_duties(cx));
        for duty in &duties {
            jobs.extend(work::instances(cx, duty).into_iter().map(|thing| {
                let known = self.jobs.iter().find(|job| job.concept == duty.concept && job.thing == *thing);
                Job {
                    concept: duty.concept.clone(),
                    thing: thing.clone(),
                    noticed: known.map_or(cx.now, |job| job.noticed),
                }
            }));
        }
        jobs.sort_by_key(|job| job.noticed);
        self.jobs = jobs;
        let is_gone = |thing: &Id| cx.facts().value("in", thing).is_none();
        self.recent.forget(|mark| mark.args().get(1).and_then(Term::as_atom).is_some_and(is_gone));
        if let Some(here) = cx.beliefs.whereabouts(cx.me).filter(|_| !duties.is_empty()) {
            self.recent.record(&Term::new("visit", [here.into()]), cx.now);
        }
        Vec::new()
    }

    fn propose(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) {
        for annotation in cx.annotated("role") {
            let is_taught = |role: &Name| {
                cx.believes("achieved", [cx.me, role]) || LearnedDuties::of(cx).was_taught(cx.persona, role)
            };
            if !annotation.what.args().first().and_then(Term::as_atom).is_some_and(is_taught) {
                annotation
                    .behaviours
                    .iter()
                    .for_each(|lent| thread::offer(cx, agenda, lent, &annotation.what));
            }
        }
        if agenda.has_begun(|mark| mark.parts().0 == "job") {
            return;
        }

        let duties = work::active_duties(cx);

        if let Some((thing, concept)) = claim_of(cx, cx.me) {
            let duty = duties.iter().find(|duty| duty.concept == *concept && !self.has_begun);
            match duty
                .and_then(|duty| Some((work::choice_for(cx, duty, thing).ok()?, because(cx, duty, thing))))
            {
                Some((choice, reason)) => {
                    let mark = Term::new("job", [concept.into(), thing.into()]);
                    agenda.propose(Proposal { choice, answers: None, fit: AT_ONCE, mark, reason });
                }
                None => offer(agenda, Term::atom("release"), AT_ONCE, Term::TRUE, "The job is over.".into()),
            }
        } else if !duties.is_empty()
            && self.explore(cx, agenda, &duties).or_else(|| self.seek(cx, agenda, &duties)).is_none()
            && !cx.holds("off_rounds", [cx.me])
        {
            if duties.iter().any(|duty| duty.rounds) {
                self.do_rounds(cx, agenda);
            } else {
                self.go_back(cx, agenda);
            }
        }
    }

    fn has_errand(&self, _: &Context<'_>, agenda: &Agenda<'_>, has_led: bool) -> bool {
        has_led && agenda.candidates.iter().any(|candidate| candidate.behaviour.starts_with("duty."))
    }

    fn began(&mut self, mark: &Term, now: Tick) {
        match mark.parts().0 {
            "claim" => self.has_begun = false,
            "job" => self.has_begun = true,
            "visit" | "serve" => {}
            _ => return,
        }
        self.recent.record(mark, now);
    }

    fn acted(&mut self, _: &Context<'_>, event: &Event) -> Vec<Upshot> {
        if event.act == "take_up" {
            self.recent.clear(&Term::new("serve", event.args.iter().cloned()));
        } else if event.act == "claim" {
            self.post = Some(event.place.clone());
        } else if event.is("movement") && event.source != self.name() {
            self.post = None;
        }
        Vec::new()
    }

    fn vet(&self, cx: &Context<'_>, demand: &Demand) -> Result<(), String> {
        let Demand::Forget(concept) = demand else { return Ok(()) };
        match LearnedDuties::of(cx).concepts(cx.persona) {
            known if known.contains(concept.as_str()) => Ok(()),
            known if known.is_empty() => Err(format!("{} has no duties to forget.", cx.name())),
            known => {
                Err(format!("{} has no duty named \"{concept}\". {}", cx.name(), choices(concept, known)))
            }
        }
    }

    fn directed(&mut self, cx: &Context<'_>, demand: &Demand) -> Vec<Upshot> {
        let Demand::Forget(concept) = demand else { return Vec::new() };
        let mut learned = LearnedDuties::of(cx).clone();
        learned.forget(cx.persona, concept);
        vec![Upshot::Shares(Box::new(learned)), Upshot::Stops(format!("duty.{concept}").into())]
    }

    /// The duties are written with the names that they were learned under, so this world's `map` is left out.
    fn export(&self, cx: &Context<'_>, spec: &mut MindSpec) {
        let duties = LearnedDuties::of(cx).written(cx);
        spec.set_table(
            "duty",
            duties.iter().map(|(concept, duty)| (concept.to_string(), serde_json::json!(duty))),
        );
        spec.set_table("map", []);
    }

    fn describe(&self, cx: &Context<'_>, portrait: &mut Portrait) {
        self.portray(cx, portrait);
    }

    fn explain_candidate(&self, portrait: &Portrait, candidate: &Candidate, tick: Tick) -> Vec<String> {
        portrait::teachers(portrait, candidate, tick)
    }

    fn origin(&self, cx: &Context<'_>, id: &str) -> Option<String> {
        let concept = id.strip_prefix("duty.")?;
        let duty = work::followed_duties(cx).into_iter().find(|duty| duty.concept == concept)?;
        Some(origin(cx, duty))
    }

    fn names<'a>(&self, cx: &Context<'a>) -> Vec<&'a str> {
        LearnedDuties::of(cx).concepts(cx.persona).into_iter().collect()
    }

    fn excuse(&self, cx: &Context<'_>, name: &Name) -> Vec<Verdict> {
        self.verdicts(cx, name)
    }

    fn headway(&self, cx: &Context<'_>, world: &Facts, id: &str) -> Option<Headway> {
        self.measure(cx, world, &id.strip_prefix("duty.")?.into())
    }

    fn shortfall(&self, cx: &Context<'_>, id: &str) -> Option<String> {
        self.left_undone(cx, id.strip_prefix("duty.")?)
    }

    fn save(&self) -> Option<(u32, Value)> {
        Some((1, serde_json::to_value(self).ok().filter(|_| !self.recent.is_empty())?))
    }

    fn restore(&mut self, version: u32, state: Value) -> Result<(), String> {
        read_section(1, version, state).map(|restored| *self = restored)
    }
}
