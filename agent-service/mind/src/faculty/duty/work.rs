//! Which duties a character has, which things they apply to, and the behaviour that does each job.

use std::sync::Arc;

use troupe_logic::{Fact, Knowledge, Term};
use troupe_model::{Behaviour, Id, Step};

use super::errands::with_journeys;
use super::{Duty, Hindrance, LearnedDuties};
use crate::cycle::routes;
use crate::cycle::{Choice, Context};

/// Whether the last of `steps` would put a thing just where it is.
fn is_put_away(steps: &[Step], holder: Option<&Term>) -> bool {
    match steps.iter().rfind(|step| !matches!(step, Step::Call { .. } | Step::Await { .. })) {
        Some(Step::Act(acts)) => {
            acts.iter().any(|act| matches!(act.parts(), (name, [Term::Var(_), into]) if name != "take" && Some(into) == holder))
        }
        Some(Step::If { then, otherwise, .. }) => is_put_away(then, holder) || is_put_away(otherwise, holder),
        _ => false,
    }
}

/// For each concept, the lesson that the character goes by.
pub(crate) fn followed_duties<'a>(cx: &Context<'a>) -> Vec<&'a Arc<Duty>> {
    match LearnedDuties::of(cx).lessons(cx.persona).next() {
        Some(_) => LearnedDuties::of(cx).followed(cx),
        None => Vec::new(),
    }
}

/// The duties that the character may do here. A role must be assigned, unless its duties were taught.
pub(crate) fn active_duties<'a>(cx: &Context<'a>) -> Vec<&'a Arc<Duty>> {
    let mut duties = followed_duties(cx);
    duties.retain(|duty| {
        let who = [cx.me, &duty.role];
        let may_achieve = || duty.taught.is_some() && !cx.believes("gave_up", who) && !cx.holds("unfit", who);
        !duty.is_dormant && !duty.is_outdated(cx) && (cx.believes("role", who) || may_achieve())
    });
    duties
}

/// The things that `duty` is believed to apply to, except what is being carried or has been put away.
pub(crate) fn instances<'a>(cx: &Context<'a>, duty: &Duty) -> Vec<&'a Id> {
    let (theory, query) = duty.test(cx.definitions);
    let (facts, knowledge) = (cx.facts(), Knowledge { theory, facts: cx.facts(), gauges: cx });
    let is_carried = |id: &Id| cx.beliefs.holders(id).any(|holder| cx.is_a(holder, "person"));
    let applies = |id: &&Id| {
        let given = cx.bindings().with("Thing", *id);
        cx.reported(query, knowledge.first(query, &given)).is_some()
            && !is_carried(id)
            && !is_put_away(&duty.steps, facts.value("in", id))
    };
    facts.all("in", 2).iter().filter_map(Fact::subject).filter(|id| *id != cx.me).filter(applies).collect()
}

/// The behaviour that does `duty` to `thing`, if its condition holds and the character knows the way to all that it names.
pub(crate) fn choice_for(cx: &Context<'_>, duty: &Duty, thing: &Id) -> Result<Choice, Hindrance> {
    let bindings = cx.prove(&duty.when, &cx.bindings().with("Thing", thing)).ok_or(Hindrance::Condition)?;
    let approach = Step::Go { to: thing.into(), covered: 0 };
    let mut behaviour = Behaviour {
        id: format!("duty.{}", duty.concept).into(),
        classes: vec![duty.role.clone()],
        binding: duty.binding,
        steps: [approach].into_iter().chain(doable_steps(cx, &duty.steps)).collect(),
        ..Behaviour::default()
    };
    let is_lost = behaviour.all_steps().into_iter().any(|step| match step {
        Step::Go { to, .. } => to.bound(&bindings).as_atom().is_some_and(|to| !routes::can_find(cx, to)),
        _ => false,
    });
    if is_lost {
        return Err(Hindrance::Lost);
    }
    behaviour.steps = with_journeys(cx, &behaviour.steps, &bindings);
    Ok(Choice { behaviour: Arc::new(behaviour), bindings })
}

/// `steps` without the calls for behaviours that it has not got, such as those of another world's stock.
fn doable_steps(cx: &Context<'_>, steps: &[Step]) -> Vec<Step> {
    let kept = steps.iter().cloned().filter_map(|mut step| {
        if let Step::If { then, otherwise, .. } | Step::Await { then, otherwise, .. } = &mut step {
            (*then, *otherwise) = (doable_steps(cx, then), doable_steps(cx, otherwise));
        }
        let is_beyond =
            matches!(&step, Step::Call { name, .. } if cx.persona.repertoire.all(name).next().is_none());
        (!is_beyond).then_some(step)
    });
    kept.collect()
}

/// Whether the character teaches `pupil`, and has yet to give them this lesson.
pub(crate) fn owes_lesson(cx: &Context<'_>, pupil: &Id, duty: &Duty) -> bool {
    !cx.believes("was_taught", [pupil, &duty.concept, cx.me]) && teaches(cx, pupil, duty)
}

/// Whether the character would teach this duty to `pupil`.
pub(crate) fn teaches(cx: &Context<'_>, pupil: &Id, duty: &Duty) -> bool {
    pupil != cx.me
        && duty.written.as_ref().is_none_or(|spec| spec.teach != Some(false))
        && duty.teacher() != Some((pupil, &cx.beliefs.called(pupil)))
        && !cx.believes("gave_up_teaching", [cx.me, pupil, &duty.concept])
        && cx.holds("teaches", [cx.me, pupil])
}
