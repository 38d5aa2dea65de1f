//! Finds the behaviour that carries out a `do` or a `go`, or says why there is none.

use std::sync::Arc;

use troupe_logic::{Bindings, Term};
use troupe_model::{Behaviour, Demand, Dice, Giver, Position, Step};
use troupe_vocabulary::grounds::because;

use crate::cycle::cached;
use crate::cycle::choice;
use crate::cycle::wording;
use crate::cycle::{Choice, Context};
use crate::cycle::{navigation, routes};

/// Whether what is done under this direction must be seen through.
pub(crate) fn insists(cx: &Context<'_>, under: Option<Position>) -> bool {
    let held = under.and_then(|id| cx.constraints.get(id));
    held.is_some_and(|held| held.demand().is_task() && held.direction.giver == Giver::Scenario)
}

/// The behaviour that carries out a task. A task overrides `rest` and directions to avoid. The error is for the
/// director.
pub(crate) fn undertake(cx: &Context<'_>, demand: &Demand, dice: &mut Dice) -> Result<Choice, String> {
    match demand {
        Demand::Do(class, whom) => {
            let mut alternatives: Vec<Bindings> = cached::likely_bindings(cx).collect();
            alternatives
                .retain(|given| whom.is_none() || given.get("Who").and_then(Term::as_atom) == whom.as_ref());
            let elsewhere = navigation::spots(cx).min_by_key(|spot| {
                navigation::reluctance(cx, spot, navigation::range(cx) / 4) + dice.below(70) as i64
            });
            let start = |behaviour: &Arc<Behaviour>| {
                alternatives.iter().find_map(|given| {
                    match cx.persona.repertoire.is_a(behaviour, "go_to") {
                        // A gait needs somewhere to go.
                        true => choice::possible(cx, behaviour, &given.clone().with("Spot", elsewhere?)),
                        false => choice::possible(cx, behaviour, given),
                    }
                })
            };
            choice::best_by(cx, class, dice, start).ok_or_else(|| match (alternatives.first(), whom) {
                (None, Some(whom)) if whom == cx.me => {
                    format!("{} needs somebody else for that.", cx.name())
                }
                (None, Some(whom)) => {
                    let company = troupe_diagnostics::choices(whom, cx.company().map(|id| id.as_str()));
                    format!("{} cannot see {} here. {company}", cx.name(), cx.beliefs.called(whom))
                }
                (given, _) => why_impossible(cx, class, given.unwrap_or(&cx.bindings())),
            })
        }
        Demand::Go(to, place) if routes::can_find(cx, place) => {
            let goals = [place, to].into_iter().skip(usize::from(place == to));
            let steps = goals.map(|goal| Step::Go { to: goal.into(), covered: 0 }).collect();
            Ok(Choice::of("direction.go", steps, cached::likely_bindings(cx).next().unwrap_or_default()))
        }
        _ => Err(format!("{} knows no way to {}.", cx.name(), cx.beliefs.called(&demand.subject().into()))),
    }
}

/// Why nothing of `class` can start: in its author's words, or else by the first goal that fails.
fn why_impossible(cx: &Context<'_>, class: &str, given: &Bindings) -> String {
    let repertoire = &cx.persona.repertoire;
    let Some(behaviour) = repertoire.all(class).next() else {
        return format!("{} cannot do that.", cx.name());
    };
    let barred = choice::irrelevant(cx, &behaviour.classes).and_then(|class| repertoire.about(class));
    let (about, when) = barred
        .map_or((repertoire.about(behaviour.name()), &behaviour.when), |about| (Some(about), &about.when));
    let authored =
        about.and_then(|about| wording::fill_text(cx, about.otherwise.as_ref()?, &cx.bindings(), true));
    authored.unwrap_or_else(|| {
        match cx.knowledge().unmet(when, given).map(|(index, _)| when.term().conjuncts()[index].bound(given))
        {
            Some(goal) if goal == Term::new("nonvar", [Term::var("Who")]) => {
                format!("{} has nobody to do that with.", cx.name())
            }
            Some(_) => format!(
                "{} cannot do that now, because {}.",
                cx.name(),
                because(cx.knowledge(), when.term(), given)
            ),
            None => format!("{} cannot do that now.", cx.name()),
        }
    })
}
