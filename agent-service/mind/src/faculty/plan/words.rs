//! Puts a plan into words: its steps, what it lacks, or what a fragment brings.

use troupe_language::{Phrasebook, PronounForms, agree_phrase, fill_numbered, listed, spaced};
use troupe_logic::{Fact, Term};
use troupe_model::Id;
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
    book: &'a Phrasebook,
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
    let (speaker, plan) = (Speaker { cx, book: &cx.definitions.phrasebook, knowledge, listener }, &held.plan);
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
    thing.map_or_else(|| cx.definitions.phrasebook.plan_our_way(), |thing| noun(cx, &thing.into(), &[]))
}

impl Speaker<'_, '_> {
    fn object(&self, term: &Term) -> String {
        match term.as_atom() {
            Some(id) if id == self.cx.me => PronounForms::I.object.into(),
            id if id.is_some() && id == self.listener => PronounForms::YOU.object.into(),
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
            Some(place) => Some(self.book.task_go(&self.object(&place))),
            None => typed(self.cx.definitions, &step.act, |arg| self.object(arg))
                .or_else(|| Some(spaced(step.act.parts().0))),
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
        let is_cut_short = deeds.len() > MOST_STEPS;
        deeds.truncate(MOST_STEPS);
        let mut parts: Vec<String> = match is_bare {
            true => deeds.into_iter().map(|(_, deed)| deed).collect(),
            false => deeds.chunk_by(|a, b| a.0 == b.0).map(|run| self.clause(run)).collect(),
        };
        let told = match parts.pop() {
            None if is_bare => self.book.plan_wait(),
            None => self.book.plan_we_wait(),
            Some(last) if parts.is_empty() => last,
            Some(last) => self.book.plan_and_then(&parts.join(", "), &last),
        };
        if is_cut_short { self.book.plan_and_so_on(&told) } else { told }
    }

    /// One actor's deeds, with their subject: "Jack takes the key and goes to the mart".
    fn clause(&self, deeds: &[(&Id, String)]) -> String {
        let actor = deeds[0].0;
        let subject =
            if actor == self.cx.me { PronounForms::I.subject.into() } else { self.object(&actor.into()) };
        let is_third = actor != self.cx.me && Some(actor) != self.listener;
        let verbs: Vec<String> = deeds.iter().map(|(_, deed)| agree_phrase(deed, is_third)).collect();
        format!("{subject} {}", listed(&verbs, "and"))
    }

    /// The world's phrase for `goal`, with its arguments filled in.
    fn phrased(&self, goal: &Term, is_lacking: bool) -> Option<String> {
        let (holds, lacks) = self.knowledge.phrases.get(goal.name()?)?;
        let phrase = if is_lacking { lacks } else { holds };
        (!phrase.is_empty()).then(|| fill_numbered(phrase, goal.args().iter().map(|arg| self.object(arg))))
    }

    fn lack(&self, missing: &Term) -> String {
        let book = self.book;
        self.phrased(missing, true).unwrap_or_else(|| match missing.parts() {
            ("too_hard", []) => book.plan_too_hard(),
            ("in", [Term::Atom(who), place @ Term::Atom(_)]) if who == self.cx.me => {
                book.plan_cannot_reach(&self.object(place))
            }
            ("in", [thing @ Term::Atom(_), _]) => book.plan_cannot_get(&self.object(thing)),
            ("type", [_, Term::Atom(class)]) => book.plan_lacks_class(&spaced(class)),
            (name, [Term::Var(_)]) => book.plan_lacks_property(&spaced(name)),
            _ => book.plan_lacks_way(),
        })
    }

    fn fragment(&self, plan: &Plan) -> String {
        let book = self.book;
        let told = |fact: &Fact| {
            self.phrased(fact.term(), false).or_else(|| match fact.term().parts() {
                ("exit", [_, _, to]) => Some(book.plan_tip_route(&self.object(to))),
                ("in", [thing, Term::Atom(who)]) if self.cx.is_a(who, "person") => {
                    Some(match self.object(thing) {
                        thing if who == self.cx.me => book.plan_tip_i_have(&thing),
                        thing if Some(who) == self.listener => book.plan_tip_you_have(&thing),
                        thing => book.plan_tip_has(&self.object(&who.into()), &thing),
                    })
                }
                _ => claim(self.cx, std::slice::from_ref(fact.term())),
            })
        };
        let able = plan.schemas.first().map(|schema| {
            let deed = typed(self.cx.definitions, &(&schema.act).into(), |_| book.rule_something());
            let deed = deed.unwrap_or_else(|| spaced(&schema.act));
            match &schema.place {
                Some(place) => book.plan_tip_act_in(&deed, &self.object(&place.into())),
                None => book.plan_tip_act(&deed),
            }
        });
        let said = Some(plan.said.clone()).filter(|said| !said.is_empty());
        said.or_else(|| plan.facts.iter().find_map(told)).or(able).unwrap_or_else(|| book.plan_tip_vague())
    }
}
