//! Compares what a step should have done with what the mind believes.

use troupe_logic::{Fact, Term};
use troupe_model::Id;
use troupe_planner::{Plan, Step, class_of};

use crate::cycle::Context;
use crate::faculty::Upshot;

/// The effects of a step that the mind does not yet believe.
#[derive(Default)]
pub(super) struct Unconfirmed {
    /// Some are about what it can see, so the step has not had them.
    pub is_contradicted: bool,
    /// What it must come to believe about things that are out of its sight, if it trusts the step.
    pub unseen: Vec<Upshot>,
}

fn has_stand_in(fact: &Fact) -> bool {
    fact.args().iter().filter_map(Term::as_atom).any(|id| class_of(id).is_some())
}

/// `rest` is the plan without `step`, and with all that can be identified.
pub(super) fn unconfirmed(cx: &Context<'_>, step: &Step, rest: &Plan) -> Unconfirmed {
    // Facts about a word that is no entity reach everybody. A word of which it knows nothing may be an entity.
    let may_be_entity = |id: &Id| {
        cx.facts().about(id).next().is_none()
            || cx.facts().about(id).any(|fact| matches!(fact.name(), "kind" | "called"))
    };
    let is_unseen = |id: &Id| !cx.beliefs.in_view().contains(id) && may_be_entity(id);
    let mut found = Unconfirmed::default();
    let mut note = |is_unseen: bool, upshot: Upshot| match is_unseen {
        true => found.unseen.push(upshot),
        false => found.is_contradicted = true,
    };
    for fact in step.adds.iter().filter(|fact| !has_stand_in(fact) && !cx.facts().contains(fact)) {
        note(fact.subject().is_some_and(is_unseen), Upshot::Told(fact.clone()));
    }
    for fact in step.undone(cx.facts()).filter(|fact| !has_stand_in(fact)) {
        note(fact.subject().is_some_and(is_unseen), Upshot::Denied(fact.clone()));
    }
    // What is made out of sight goes by its stand-in until it is seen.
    let unidentified = rest.unidentified();
    for made in step.made().filter(|made| unidentified.contains(*made)) {
        let about = || step.adds.iter().filter(|fact| fact.subject() == Some(made));
        let holder = about().find(|fact| fact.name() == "in").and_then(|fact| fact.args().get(1)?.as_atom());
        let is_shut = |holder: &Id| cx.holds("shut", [holder]);
        let is_away = holder.is_none_or(|holder| !cx.beliefs.in_view().contains(holder) || is_shut(holder));
        about().for_each(|fact| note(is_away, Upshot::Told(fact.clone())));
    }
    found
}

/// Gives `plan` the real ids of the things that have been made. The upshots forget their stand-ins.
pub(super) fn identify(cx: &Context<'_>, plan: &mut Plan) -> Vec<Upshot> {
    let identified = plan.identify(cx.facts());
    identified.iter().flat_map(|id| cx.facts().about(id)).cloned().map(Upshot::Denied).collect()
}
