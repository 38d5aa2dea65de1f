//! Says how near a mind is to doing each of some behaviours, duties and goals. Asking changes nothing.

use std::cell::LazyCell;
use std::sync::Arc;

use troupe_language::listed;
use troupe_logic::{Facts, Knowledge, Name};
use troupe_model::headway::{Headway, Lent, Stage};
use troupe_model::portrait::{Candidate, Decision, Rank};
use troupe_model::{Behaviour, Event, Tick};

use super::unanswered::{is_catch_all, missed_line, rule};
use super::why_not::{contest, failed_condition, hindrance, passed_over};
use crate::cycle::agenda::{TOO_DEPENDENT, TOO_WEAK};
use crate::cycle::choice::is_routine;
use crate::cycle::{Context, stimuli};
use crate::faculty::{described, is_thread};
use crate::memory::Stimulus;
use crate::memory::attention::Aim;
use crate::mind::Mind;

/// A mind judges its part of a lent behaviour's condition only once the world's part holds, so any miss of its own is
/// nearer than any of the world's.
const PAST_THE_WORLD: i64 = 1 << 40;

/// The world as it really is, which a mind may not know.
#[derive(Clone, Copy)]
pub struct Survey<'a> {
    pub facts: &'a Facts,
    /// What others did in the last tick, within this character's sight and out of it.
    pub perceived: &'a [Arc<Event>],
    pub unperceived: &'a [Arc<Event>],
}

impl Mind {
    /// For each behaviour's, duty's or goal's id in `asked`, how it stands once the mind has had its turn at `now`.
    /// `None` if this tick says nothing of it.
    pub fn headway(
        &self,
        now: Tick,
        survey: Survey<'_>,
        asked: &[(&Name, Option<&Lent>)],
    ) -> Vec<Option<Headway>> {
        let failure = self.identity.failure.take();
        let found = self.measure(now, survey, asked);
        self.identity.failure.set(failure);
        found
    }

    fn measure(
        &self,
        now: Tick,
        survey: Survey<'_>,
        asked: &[(&Name, Option<&Lent>)],
    ) -> Vec<Option<Headway>> {
        let (cx, log) = (self.identity.context(&self.memory, now), &self.decision_log);
        let idle = log.idle.as_ref().filter(|(idle, _)| idle.tick == now);
        let logged = idle.map(|(idle, _)| idle).or(log.acted.back().filter(|last| last.tick == now));
        let kept = [cx.stimuli, idle.map_or(&[][..], |(_, let_go)| let_go)].concat();
        let cx = Context { chance: logged.map_or(0, |logged| logged.chance).into(), ..cx };
        let of_events =
            |events: &[Arc<Event>]| Vec::from_iter(events.iter().map(|e| stimuli::of_event(&cx, e)));
        let perceived = LazyCell::new(|| of_events(survey.perceived));
        let unperceived = LazyCell::new(|| of_events(survey.unperceived));
        let decision = LazyCell::new(|| logged.map(|logged| logged.portray(&cx, &self.faculties)));

        let standing = |id: &Name, lent: Option<&Lent>| {
            if let Some(outcome) = self.outcome(&cx, id) {
                return Some(outcome);
            }
            let Some(behaviour) = lent.map(|lent| &lent.behaviour).or_else(|| cx.persona.repertoire.find(id))
            else {
                logged?;
                return self.faculties.iter().find_map(|faculty| faculty.headway(&cx, survey.facts, id));
            };
            let is_response = !behaviour.on.is_empty();
            if logged.is_none() && !(is_response && survey.perceived.len() + survey.unperceived.len() > 0) {
                return None;
            } else if let Some(absence) = lent.and_then(|lent| absence(&cx, lent)) {
                return Some(absence);
            }
            let fitting = |all: &[Stimulus]| all.iter().find(|stimulus| fits(behaviour, stimulus)).cloned();
            let (open, mut prompt) = (fitting(&kept), None);
            if is_response {
                prompt = open.clone().or_else(|| fitting(&perceived));
                if prompt.is_none() {
                    return Some(unprompted(&cx, behaviour, &perceived, &unperceived));
                }
            }
            let prompted = Context {
                stimuli: prompt.as_slice(),
                chance: cx.chance.clone(),
                ..self.identity.context(&self.memory, now)
            };
            let world = Knowledge { facts: survey.facts, ..cx.knowledge() };
            let withheld =
                lent.and_then(|lent| failed_condition(&cx, world, &lent.when, &[Default::default()]));
            let hindered = || {
                let hindrance = hindrance(&prompted, behaviour)?;
                Some(Headway { nearness: hindrance.nearness + PAST_THE_WORLD, ..hindrance })
            };
            let mut headway = withheld.or_else(hindered).unwrap_or_else(|| {
                let is_ignored = is_response && open.is_none() && self.memory.attention.next_turn().is_none();
                self.unchosen(&cx, behaviour, decision.as_ref(), is_ignored)
            });
            if let Some(line) =
                prompt.as_ref().filter(|prompt| headway.stage == Stage::Ignored && prompt.is("speech"))
            {
                headway.why = format!("{} {}", headway.why, rule(behaviour, line));
                // A catch-all was not written for this line, so it has not failed.
                if is_catch_all(behaviour, line) {
                    headway.stage = Stage::Unperceived;
                }
            }
            if let Some(event) = prompt.and_then(|prompt| prompt.event) {
                headway.why = format!("This called for it: {} {}", event.text, headway.why);
                headway.event = Some(event);
            }
            Some(headway)
        };
        asked.iter().map(|(id, lent)| standing(id, *lent)).collect()
    }

    /// What came of the behaviour, if it has been begun.
    fn outcome(&self, cx: &Context<'_>, id: &Name) -> Option<Headway> {
        let mut endings = self.decision_log.endings.iter().filter(|(ended, _)| ended == id);
        if endings.clone().any(|(_, failure)| failure.is_none()) {
            let shortfall = self.faculties.iter().find_map(|faculty| faculty.shortfall(cx, id));
            return Some(shortfall.map_or_else(Headway::done, |why| Headway::new(Stage::Failed, why)));
        }
        match endings.next_back() {
            Some((_, Some(why))) => {
                Some(Headway::new(Stage::Failed, format!("It began, and was given up. {}", sentence(why))))
            }
            _ => cx.history.last(id).map(|_| Headway::new(Stage::Begun, "")),
        }
    }

    /// Why a behaviour that could start has not.
    fn unchosen(
        &self,
        cx: &Context<'_>,
        behaviour: &Behaviour,
        decision: Option<&Decision>,
        is_ignored: bool,
    ) -> Headway {
        let name = cx.name();
        let decision = match decision {
            _ if is_ignored => {
                let why = format!("{name} noticed that, and did not take it as something to answer.");
                return Headway::new(Stage::Ignored, why);
            }
            None => return Headway::new(Stage::Possible, format!("{name} was busy with an act.")),
            Some(decision) => decision,
        };
        let Some(index) = decision.candidates.iter().position(|other| other.behaviour == behaviour.id) else {
            return Headway::new(Stage::Possible, passed_over(cx, &self.faculties, behaviour, decision));
        };
        if decision.winner == Some(index) {
            return Headway::new(Stage::Begun, "");
        }
        let candidate = &decision.candidates[index];
        let lead = decision.chosen().map_or(0, |winner| winner.energy.total() - candidate.energy.total());
        // A loss to something else says more than a wait for energy does.
        let nearness = match candidate.ruled_out {
            None => PAST_THE_WORLD - i64::from(lead),
            Some(_) => candidate.energy.total().into(),
        };
        let mut why = contest(cx, decision, index, candidate, None);
        let under_way = Vec::from_iter(self.cycle.runs.iter().map(|run| described(cx, &run.behaviour)));
        if candidate.ruled_out.is_some() && !under_way.is_empty() {
            why = format!("{why} {name} was in the middle of {}.", listed(&under_way, "and"));
        }
        if let Some(remedy) = self.remedy(cx, behaviour, candidate, decision.chosen()) {
            why = format!("{why} {remedy}");
        }
        Headway { nearness, ..Headway::new(Stage::Lost, why) }
    }

    /// The keys that would let `behaviour` win, which was on the agenda as `loser`.
    fn remedy(
        &self,
        cx: &Context<'_>,
        behaviour: &Behaviour,
        loser: &Candidate,
        winner: Option<&Candidate>,
    ) -> Option<String> {
        let unbreakable = self.cycle.runs.iter().find(|run| run.rank == Rank::Unbreakable);
        let raise = format!("Raise its `binding`, which is {}", behaviour.binding);
        let is_thread = is_thread(&behaviour.id);
        Some(match (loser.ruled_out.as_deref(), winner) {
            _ if let Some(run) = unbreakable => {
                format!(
                    "Give {} a `binding` under 100, so that it can be broken off.",
                    described(cx, &run.behaviour)
                )
            }
            (Some(TOO_DEPENDENT), _) => "Give the character `autonomy = \"actor\"`.".into(),
            (Some(TOO_WEAK), _) if is_thread => format!("{raise}, or lower the character's `pace`."),
            (None, Some(winner)) if is_thread && is_routine(cx, &winner.behaviour) => {
                format!("{raise}, to 85 or more, or change the character's `routine`.")
            }
            (None, Some(winner)) if is_thread && winner.rank == loser.rank => {
                format!("{raise}, or give its rival a longer `rest` or a narrower `when`.")
            }
            (None, Some(_)) => "Give its rival a longer `rest` or a narrower `when`.".into(),
            _ => return None,
        })
    }
}

fn sentence(clause: &str) -> String {
    let stop = if clause.ends_with(['.', '!', '?', '"']) { "" } else { "." };
    troupe_language::capitalised(clause) + stop
}

fn fits(response: &Behaviour, stimulus: &Stimulus) -> bool {
    response.on.iter().any(|trigger| stimulus.fit(trigger, &stimulus.bindings).is_some())
}

/// The role or the place that the character lacks for `lent`, if any.
fn absence(cx: &Context<'_>, lent: &Lent) -> Option<Headway> {
    if let Some(role) = lent.behaviour.role().filter(|role| !cx.believes("role", [cx.me, role])) {
        let goal = Some(lent.behaviour.when.term().conjuncts()[0].bound(&cx.bindings()));
        return Some(Headway {
            goal,
            ..Headway::new(Stage::Role, format!("Nobody ever has the role {role}."))
        });
    }
    (!lent.applies_in(cx.beliefs.whereabouts(cx.me)?)).then(|| {
        let who = lent.behaviour.role().map_or("No character".into(), |role| format!("No {role}"));
        Headway::new(Stage::Place, format!("{who} is ever in {}.", listed(&lent.places, "or")))
    })
}

/// Why nothing has called for `response`.
fn unprompted(
    cx: &Context<'_>,
    response: &Behaviour,
    perceived: &[Stimulus],
    elsewhere: &[Stimulus],
) -> Headway {
    let missed = |all: &[Stimulus], nearness, how: &str| {
        let would_fit =
            |stimulus: &&Stimulus| fits(response, &Stimulus { aim: Aim::Anyone, ..(*stimulus).clone() });
        let event = all.iter().find(would_fit)?.event.clone()?;
        let why = format!("This would have called for it, but {how}: {}", event.text);
        Some(Headway { nearness, event: Some(event), ..Headway::new(Stage::Unperceived, why) })
    };
    missed(perceived, 1, "it was meant for somebody else")
        .or_else(|| {
            let why =
                perceived.iter().find_map(|line| missed_line(cx, response, line.event.as_ref()?, true))?;
            Some(Headway { nearness: 2, ..Headway::new(Stage::Unperceived, why) })
        })
        .or_else(|| missed(elsewhere, 0, &format!("{} was not there to perceive it", cx.name())))
        .unwrap_or_else(|| Headway::new(Stage::Unprompted, "The event that it answers never happens."))
}
