//! Lays a mind open. Asking changes nothing, so a story is the same whether or not anybody does.

use troupe_logic::{Name, Term};
use troupe_model::Tick;
use troupe_model::portrait::{Annotation, Belief, Constraint, Portrait, Thread};

use crate::cycle::Context;
use crate::explain::pack_keys::{brief, in_words};
use crate::mind::Mind;

const STEPS_SHOWN: usize = 6;

impl Mind {
    /// With `not`, it also says why nothing of that name is being done.
    pub fn portrait(&self, now: Tick, not: Option<&Name>) -> Portrait {
        // A condition that fails only because somebody asked is not its author's to be warned of.
        let failure = self.given.failure.take();
        let portrait = self.portray(now, not);
        self.given.failure.set(failure);
        portrait
    }

    fn portray(&self, now: Tick, not: Option<&Name>) -> Portrait {
        let (cx, recall) = (self.given.context(&self.memory, now), &self.recall);
        let (idle, supposed) = (recall.idle.as_ref().filter(|(idle, _)| idle.tick == now), self.weigh(now));
        let agenda = idle.map_or(&supposed, |(idle, _)| idle);
        let doing = self.will.doing.as_ref().map(|doing| {
            let act = recall.acted.iter().find_map(|weighing| weighing.act_numbered(doing.number));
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
            wakes: self.will.wake.map(|tick| tick.max(now)),
            agenda: agenda.portray(&cx),
            decisions: recall.acted.iter().map(|weighing| weighing.portray(&cx)).collect(),
            beliefs: beliefs(&cx),
            constraints: constraints(&cx),
            threads: self.threads(&cx),
            annotations: annotations(&cx),
            roles: roles.filter_map(|role| role.args()[1].as_atom().cloned()).collect(),
            ..Portrait::default()
        };
        self.faculties.iter().for_each(|faculty| faculty.describe(&cx, &mut portrait));
        portrait.absence = not.map(|asked| {
            let weighing =
                recall.acted.back().filter(|last| last.tick == now && idle.is_none()).unwrap_or(agenda);
            let stimuli = [cx.stimuli, idle.map_or(&[][..], |(_, let_go)| let_go)].concat();
            let cx = Context {
                stimuli: &stimuli,
                mood: weighing.mood(&self.given.definitions),
                chance: weighing.chance.into(),
                ..cx
            };
            crate::explain::why_not::explain(
                &cx,
                &self.faculties,
                &weighing.portray(&cx),
                &weighing.calls,
                self.will.wake,
                asked,
            )
        });
        portrait
    }

    fn threads(&self, cx: &Context<'_>) -> Vec<Thread> {
        let threads = self.will.runs.iter().map(|run| Thread {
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
