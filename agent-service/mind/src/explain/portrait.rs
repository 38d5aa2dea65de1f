//! Builds a mind's portrait. Asking changes nothing, so a story is the same whether or not anybody does.

use troupe_logic::{Name, Term};
use troupe_model::Tick;
use troupe_model::portrait::{Annotation, Belief, Constraint, Portrait, Thread};
use troupe_model::recollection::{Interview, Testimony};

use crate::cycle::Context;
use crate::cycle::reasons::{brief, in_words};
use crate::memory::enquiries::Enquiries;
use crate::mind::Mind;

const STEPS_SHOWN: usize = 6;

impl Mind {
    /// The mind's portrait at `now`. With `not`, it also says why nothing of that name is being done.
    pub fn portrait(&self, now: Tick, not: Option<&Name>) -> Portrait {
        // The author is not warned of a condition that fails only while a portrait is made.
        let failure = self.identity.failure.take();
        let portrait = self.portray(now, not);
        self.identity.failure.set(failure);
        portrait
    }

    /// What the character would answer at `now`. `None` if no faculty answers questions.
    pub(crate) fn testify(&self, now: Tick, interview: &Interview) -> Option<Testimony> {
        let (failure, mut enquiries) = (self.identity.failure.take(), Enquiries::default());
        for answer in &interview.answers {
            enquiries.open(&answer.question, now);
            enquiries.learn(answer);
        }
        let cx = Context { enquiries: &enquiries, ..self.identity.context(&self.memory, now) };
        let outlook = self.outlook(&cx);
        let testimony = self.faculties.iter().find_map(|faculty| faculty.testify(&cx, &outlook, interview));
        self.identity.failure.set(failure);
        testimony
    }

    fn portray(&self, now: Tick, not: Option<&Name>) -> Portrait {
        let (cx, decision_log) = (self.identity.context(&self.memory, now), &self.decision_log);
        let (idle, supposed) =
            (decision_log.idle.as_ref().filter(|(idle, _)| idle.tick == now), self.weigh(now));
        let agenda = idle.map_or(&supposed, |(idle, _)| idle);
        let doing = self.cycle.pending.as_ref().map(|pending| {
            let act = decision_log.acted.iter().find_map(|decision| decision.act_numbered(pending.number));
            act.map_or("an act".into(), brief)
        });
        let roles = cx.facts().with_first("role", 2, &cx.me.into()).iter();
        let mut portrait = Portrait {
            character: cx.me.clone(),
            name: cx.name(),
            tick: now,
            mood: cx.mood.clone(),
            norm: cx
                .mood
                .keys()
                .map(|name| (name.clone(), self.memory.affect.norm(cx.persona, name)))
                .collect(),
            autonomy: cx.constraints.autonomy(cx.persona),
            doing,
            wakes: self.cycle.wake.map(|tick| tick.max(now)),
            agenda: agenda.portray(&cx, &self.faculties),
            decisions: decision_log
                .acted
                .iter()
                .map(|decision| decision.portray(&cx, &self.faculties))
                .collect(),
            beliefs: beliefs(&cx),
            constraints: constraints(&cx),
            threads: self.threads(&cx),
            annotations: annotations(&cx),
            roles: roles.filter_map(|role| role.args()[1].as_atom().cloned()).collect(),
            ..Portrait::default()
        };
        for faculty in &self.faculties {
            faculty.describe(&cx, &mut portrait);
        }
        portrait.why_not = not.map(|asked| {
            let decision =
                decision_log.acted.back().filter(|last| last.tick == now && idle.is_none()).unwrap_or(agenda);
            let stimuli = [cx.stimuli, idle.map_or(&[][..], |(_, let_go)| let_go)].concat();
            let cx = Context {
                stimuli: &stimuli,
                mood: decision.mood(&self.identity.definitions),
                chance: decision.chance.into(),
                ..cx
            };
            super::why_not::explain(
                &cx,
                &self.faculties,
                &decision.portray(&cx, &self.faculties),
                &decision.calls,
                &decision_log.lines,
                self.cycle.wake,
                asked,
            )
        });
        portrait
    }

    fn threads(&self, cx: &Context<'_>) -> Vec<Thread> {
        let threads = self.cycle.runs.iter().map(|run| Thread {
            behaviour: run.behaviour.clone(),
            faculty: run.faculty.clone(),
            rank: run.rank,
            reason: run.reason.clone(),
            stepped: run.stepped,
            waits_until: run.wait_ends(cx),
            next: run.steps().take(STEPS_SHOWN).map(in_words).collect(),
        });
        threads.collect()
    }
}

fn beliefs(cx: &Context<'_>) -> Vec<Belief> {
    let beliefs = cx.facts().iter().filter(|fact| fact.name() != "annotated").map(|fact| {
        let is_known = |id| cx.facts().value("kind", id).is_some();
        let in_view = fact.subject().is_none_or(|id| cx.beliefs.in_view().contains(id) || !is_known(id));
        Belief { fact: brief(fact.term()), in_view }
    });
    beliefs.collect()
}

fn constraints(cx: &Context<'_>) -> Vec<Constraint> {
    let constraints = cx.constraints.iter().map(|held| Constraint {
        text: held.demand().to_string(),
        whence: held.whence.clone(),
        since: held.since,
        until: held.until,
    });
    constraints.collect()
}

fn annotations(cx: &Context<'_>) -> Vec<Annotation> {
    let annotations = cx.annotations.iter().map(|annotation| Annotation {
        id: annotation.id.clone(),
        what: Term::to_string(&annotation.what),
        feels: annotation.feels.clone(),
        behaviours: annotation.behaviours.iter().map(|behaviour| behaviour.id.clone()).collect(),
    });
    annotations.collect()
}
