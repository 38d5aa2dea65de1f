//! Puts a plan into words: its steps, what it lacks, or what a fragment brings.

use troupe_diagnostics::listed;
use troupe_logic::{Fact, Term};
use troupe_model::Id;
use troupe_model::verb::agree;
use troupe_planner::{Plan, Step};
use troupe_vocabulary::typed;

use super::HeldPlan;
use super::knowledge::Knowledge;
use crate::cycle::Context;
use crate::faculty::common::phrases::{claim, noun};

/// From a longer plan than this, the acts that go without saying are left out, in this order.
const BRIEF_STEPS: usize = 6;
const UNSAID: [&str; 4] = ["open", "unlock", "go", "take"];

/// If it is still longer than this, it is cut short with "and so on".
const MOST_STEPS: usize = 12;

struct Speaker<'a, 'b> {
    cx: &'a Context<'b>,
    knowledge: &'a Knowledge,
    listener: Option<&'a Id>,
}

/// A plan of its own alone is bare verbs, to follow "I plan to". Any other is a clause.
pub(super) fn gist(
    cx: &Context<'_>,
    knowledge: &Knowledge,
    held: &HeldPlan,
    listener: Option<&Id>,
) -> String {
    let (speaker, plan) = (Speaker { cx, knowledge, listener }, &held.plan);
    match plan.missing.first() {
        _ if held.is_fragment() => speaker.fragment(plan),
        Some(missing) => speaker.lack(missing),
        None => speaker.steps(plan, held.is_own(cx.me)),
    }
}

/// The thing that `held` and one of `others` both need, to follow "we can't both have".
pub(super) fn contested<'a>(
    cx: &Context<'_>,
    held: &'a HeldPlan,
    others: impl Iterator<Item = &'a HeldPlan>,
) -> String {
    let mut needs =
        others.flat_map(|other| held.plan.spoiled(&other.plan).chain(other.plan.spoiled(&held.plan)));
    let thing =
        needs.find_map(|need| need.subject().filter(|id| cx.is_a(id, "thing") && !cx.is_a(id, "person")));
    thing.map_or("our way".into(), |thing| noun(cx, &thing.into(), &[]))
}

/// "A", "A, and then B", or "A, B, and then C".
fn in_turn(mut parts: Vec<String>) -> String {
    let last = parts.pop().unwrap_or_default();
    if parts.is_empty() { last } else { format!("{}, and then {last}", parts.join(", ")) }
}

impl Speaker<'_, '_> {
    fn object(&self, term: &Term) -> String {
        match term.as_atom() {
            Some(id) if id == self.cx.me => "me".into(),
            id if id.is_some() && id == self.listener => "you".into(),
            _ => noun(self.cx, term, &[]),
        }
    }

    /// Going from place to place is told only by where it ends.
    fn deed(&self, step: &Step, next: Option<&&Step>) -> Option<String> {
        let arrival = |step: &Step| {
            step.adds
                .iter()
                .find(|fact| step.act.parts().0 == "go" && fact.name() == "in")
                .map(|fact| fact.args()[1].clone())
        };
        match arrival(step) {
            Some(_) if next.is_some_and(|next| next.actor == step.actor && arrival(next).is_some()) => None,
            Some(place) => Some(format!("go to {}", self.object(&place))),
            None => typed(self.cx.definitions, &step.act, |arg| self.object(arg))
                .or_else(|| Some(step.act.parts().0.replace('_', " "))),
        }
    }

    fn steps(&self, plan: &Plan, is_bare: bool) -> String {
        // Where the order allows it, whoever has least left to do is told of first.
        let mut left: Vec<usize> =
            (0..plan.steps.len()).filter(|index| !plan.steps[*index].is_awaited).collect();
        let mut steps: Vec<&Step> = Vec::new();
        while !left.is_empty() {
            let is_free =
                |at: &usize| left[..*at].iter().all(|earlier| !plan.must_precede(*earlier, left[*at]));
            let to_do = |at: &usize| {
                left.iter().filter(|other| plan.steps[**other].actor == plan.steps[left[*at]].actor).count()
            };
            let next = (0..left.len()).filter(is_free).min_by_key(to_do).unwrap_or(0);
            steps.push(&plan.steps[left.remove(next)]);
        }
        let deeds = steps
            .iter()
            .enumerate()
            .filter_map(|(index, step)| Some((*step, self.deed(step, steps.get(index + 1))?)));
        let mut deeds: Vec<(&Step, String)> = deeds.collect();
        // Each person's last step is the point of their part.
        let is_last = |step: &Step| steps.iter().rfind(|other| other.actor == step.actor) == Some(&step);
        for unsaid in UNSAID {
            if deeds.len() > BRIEF_STEPS {
                deeds.retain(|(step, _)| step.act.parts().0 != unsaid || is_last(step));
            }
        }
        let mut deeds: Vec<(&Id, String)> =
            deeds.into_iter().map(|(step, deed)| (&step.actor, deed)).collect();
        let more = if deeds.drain(deeds.len().min(MOST_STEPS)..).count() > 0 { ", and so on" } else { "" };
        if deeds.is_empty() {
            return if is_bare { "wait" } else { "we wait" }.into();
        } else if is_bare {
            return in_turn(deeds.into_iter().map(|(_, deed)| deed).collect()) + more;
        }
        let clauses = deeds.chunk_by(|a, b| a.0 == b.0).map(|run| {
            let subject = if run[0].0 == self.cx.me { "I".into() } else { self.object(&run[0].0.into()) };
            let is_third = subject != "I" && subject != "you";
            let verbs = run.iter().map(|(_, deed)| {
                let (verb, rest) = deed.split_at(deed.find(' ').unwrap_or(deed.len()));
                format!("{}{rest}", agree(verb, is_third))
            });
            format!("{subject} {}", listed(&verbs.collect::<Vec<_>>(), "and"))
        });
        in_turn(clauses.collect()) + more
    }

    /// The world's phrase for `goal`, with its arguments filled in.
    fn phrased(&self, goal: &Term, is_lacking: bool) -> Option<String> {
        let (holds, lacks) = self.knowledge.phrases.get(goal.name()?)?;
        let phrase =
            Some(if is_lacking { lacks } else { holds }).filter(|phrase| !phrase.is_empty())?.to_string();
        Some(goal.args().iter().enumerate().fold(phrase, |phrase, (index, arg)| {
            phrase.replace(&format!("{{{}}}", index + 1), &self.object(arg))
        }))
    }

    fn lack(&self, missing: &Term) -> String {
        self.phrased(missing, true).unwrap_or_else(|| match missing.parts() {
            ("too_hard", []) => "it is more than I can work out".into(),
            ("in", [Term::Atom(who), place @ Term::Atom(_)]) if who == self.cx.me => {
                format!("I can't get to {}", self.object(place))
            }
            ("in", [thing @ Term::Atom(_), _]) => format!("I can't get at {}", self.object(thing)),
            ("type", [_, Term::Atom(class)]) => format!("I don't know of any {}", class.replace('_', " ")),
            (name, [Term::Var(_)]) => format!("I don't know of anything that is {}", name.replace('_', " ")),
            _ => "I can't see how".into(),
        })
    }

    fn fragment(&self, plan: &Plan) -> String {
        let told = |fact: &Fact| {
            self.phrased(fact.term(), false).or_else(|| match fact.term().parts() {
                ("exit", [_, _, to]) => Some(format!("I know the way to {}", self.object(to))),
                ("in", [thing, Term::Atom(who)]) if self.cx.is_a(who, "person") => {
                    let subject = self.object(&who.into());
                    Some(format!("{subject} {} {}", agree("have", subject != "you"), self.object(thing)))
                }
                _ => claim(self.cx, std::slice::from_ref(fact.term())),
            })
        };
        let able = plan.schemas.first().map(|schema| {
            let place = schema.place.as_ref().map(|place| format!(" in {}", self.object(&place.into())));
            let deed = typed(self.cx.definitions, &(&schema.act).into(), |_| "something".into());
            format!(
                "you can {}{}",
                deed.unwrap_or_else(|| schema.act.replace('_', " ")),
                place.unwrap_or_default()
            )
        });
        let said = Some(plan.said.clone()).filter(|said| !said.is_empty());
        said.or_else(|| plan.facts.iter().find_map(told)).or(able).unwrap_or_else(|| "there is a way".into())
    }
}
