//! Adds to a job's steps the journeys that its author left unsaid.

use troupe_language::ParamKind;
use troupe_logic::{Bindings, Query, Term};
use troupe_model::{Id, Step};

use crate::cycle::Context;

/// Where a character expects to be at one step of a job.
#[derive(Clone, Default)]
struct Position {
    place: Option<Id>,
    /// What it last went to.
    beside: Option<Term>,
    taken: Vec<Term>,
    /// What its acts have named.
    handled: Vec<Term>,
}

/// `steps`, going first to any tool, container or person that may be elsewhere, and not taking what it already holds.
pub(super) fn with_journeys(cx: &Context<'_>, steps: &[Step], bindings: &Bindings) -> Vec<Step> {
    Position::default().follow(cx, steps, bindings)
}

fn place_of(cx: &Context<'_>, goal: &Term) -> Option<Id> {
    goal.as_atom().map(|id| cx.beliefs.place_of(id).unwrap_or(id).clone())
}

impl Position {
    fn follow(&mut self, cx: &Context<'_>, steps: &[Step], bindings: &Bindings) -> Vec<Step> {
        let is_held =
            |thing: &Term| thing.as_atom().is_some_and(|id| cx.beliefs.holders(id).next() == Some(cx.me));
        let mut all = Vec::new();
        for mut step in steps.iter().cloned() {
            match &mut step {
                Step::Go { to, .. } => self.go(cx, to.bound(bindings)),
                Step::If { then, otherwise, .. } | Step::Await { then, otherwise, .. } => {
                    let mut other = self.clone();
                    (*then, *otherwise) =
                        (self.follow(cx, then, bindings), other.follow(cx, otherwise, bindings));
                    self.handled.extend(other.handled);
                    if other.place != self.place {
                        (self.place, self.beside) = (None, None);
                    }
                }
                Step::Act(acts) | Step::Voiced { acts, .. } if let Some(act) = acts.first() => {
                    let (act, is_taking) = (act.bound(bindings), act.parts().0 == "take");
                    let params =
                        cx.definitions.action(act.parts().0).into_iter().flat_map(|action| &action.params);
                    let things =
                        params.zip(act.args()).filter(|(param, _)| matches!(param.kind, ParamKind::Thing(_)));
                    let things = Vec::from_iter(
                        things.map(|(_, arg)| arg.clone()).filter(|arg| *arg != Term::var("_")),
                    );
                    if is_taking
                        && things.first().is_some_and(|thing| is_held(thing) && !self.handled.contains(thing))
                    {
                        continue;
                    }
                    for thing in &things {
                        let is_here = self.place.is_some() && place_of(cx, thing) == self.place;
                        if !(is_here
                            || is_held(thing)
                            || self.taken.contains(thing)
                            || self.beside.as_ref() == Some(thing))
                        {
                            let unseen =
                                Term::new("not", [Term::new("perceives", [cx.me.into(), thing.clone()])]);
                            let then = vec![Step::Go { to: thing.clone(), covered: 0 }];
                            all.push(Step::If { when: Query::new(unseen), then, otherwise: Vec::new() });
                            self.go(cx, thing.clone());
                        }
                    }
                    self.taken.extend(things.first().filter(|_| is_taking).cloned());
                    self.handled.extend(things);
                }
                _ => {}
            }
            all.push(step);
        }
        all
    }

    fn go(&mut self, cx: &Context<'_>, goal: Term) {
        (self.place, self.beside) = (place_of(cx, &goal), Some(goal));
    }
}
