//! Runs the social control program: finds the first rule that applies, and proposes it.

use troupe_logic::{Bindings, Knowledge, Term};
use troupe_model::{Step, payload};

use super::keys::PlanKeys;
use super::program::SocialRule;
use super::talk::{deference, talk};
use super::traits;
use super::{Planning, words};
use crate::cycle::{Agenda, Choice, Context, Proposal};
use crate::memory::absences::alone;

/// Enough to act at once, and before a fidget.
const FIT: i32 = 230;

impl Planning {
    /// What tells this firing from any other. A plan that has changed is a new case.
    fn key(&self, rule: &SocialRule, found: &Bindings) -> Term {
        let values = rule.keys.iter().filter_map(|name| found.get(name)).map(|value| {
            match value.as_atom().and_then(|id| self.get(id)) {
                Some(held) => Term::list([value.clone(), Term::Int(held.plan.version.into())]),
                None => value.clone(),
            }
        });
        // How long it has been quiet, and the like, make no new case.
        Term::new(&rule.name, values.filter(|value| value.as_int().is_none()))
    }

    /// Whether any rule applies, even if it must wait for its turn to speak.
    pub(super) fn propose_rule(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) -> bool {
        let state = self.state(cx);
        let knowledge = Knowledge { theory: &cx.definitions.theory, facts: &state, gauges: cx };
        let first = cx.persona.keys::<PlanKeys>().rules().find_map(|rule| {
            let all = knowledge
                .all(&rule.when, &cx.bindings())
                .map_err(|error| cx.reported(&rule.when, Err(error)));
            let is_due = |key: &Term| {
                self.fired
                    .last(key)
                    .is_none_or(|last| rule.rest.is_some_and(|rest| cx.now.since(last) >= rest.max(1).into()))
            };
            all.ok()?
                .into_iter()
                .map(|found| (rule, self.key(rule, &found), found))
                .find(|(_, key, _)| is_due(key))
        });
        let Some((rule, key, found)) = first else { return false };

        // It finishes what it was saying, such as a reproach, before it asks a favour.
        let is_asking = rule.speech.is_some() && self.plans.iter().any(|held| held.is_favour);
        if is_asking && agenda.has_begun(|mark| mark.parts().0 == "rule") {
            return true;
        }
        let is_obliged = talk(cx).obligations.iter().any(|owed| owed.debtor == *cx.me);
        if rule.speech.is_some() || !(rule.steps.is_empty() || rule.is_aside) {
            let deference = deference(cx);
            let turn = cx.postponed(talk(cx).quiet_until + deference, deference + 1, alone);
            if turn > cx.now {
                agenda.wake_by(turn);
                return true;
            }
        }

        let (mut found, mut primitives) = (found, Vec::new());
        for primitive in &rule.primitives {
            primitives.push(match primitive.parts() {
                ("create", [Term::Var(new)]) => {
                    let number = self.made + 1 + primitives.len() as u32;
                    found.set(new, Term::atom(format!("{}_{number}", cx.me)));
                    Term::new(
                        "create",
                        [Term::var(new).bound(&found), cx.me.into(), Term::Int(number.into())],
                    )
                }
                _ => primitive.bound(&found),
            });
        }
        let reason = self.rule_reason(cx, knowledge, rule, &found);
        let (choice, mark) = (self.choice(cx, rule, found), Term::new("rule", [key, Term::list(primitives)]));
        let proposal = Proposal { choice, answers: None, fit: FIT, mark, reason };
        if is_obliged || (agenda.is_in_interaction() && self.owes_favour(cx)) {
            agenda.propose_answer(proposal)
        } else {
            agenda.propose(proposal)
        }
        true
    }

    /// Its lines are given the goal in `Words`, the plan in `Hint`, and what is fought over in `Thing`.
    fn choice(&self, cx: &Context<'_>, rule: &SocialRule, mut found: Bindings) -> Choice {
        let named = |variable: &str| found.get(variable).and_then(Term::as_atom).cloned();
        let (who, held) = (named("Who"), named("Plan").and_then(|id| self.get(&id)));
        let goal = named("Goal").or_else(|| held?.goals.first().cloned());
        let goal = traits::goals(cx)
            .find(|(name, ..)| Some(*name) == goal.as_ref())
            .map(|(_, goal, _)| &goal.called);
        if let Some(words) = goal.or_else(|| Some(&held?.plan.aims.first()?.words)) {
            found.set("Words", Term::text(words.as_str()));
        }
        if let Some(held) = held {
            found.set("Hint", Term::text(words::gist(cx, &self.knowledge, held, who.as_ref())));
            let theirs = self.plans.iter().filter(|other| Some(&other.plan.author) == who.as_ref());
            if found.get("Thing").is_none() {
                found.set("Thing", Term::text(words::contested(cx, held, theirs)));
            }
        }

        let speech = rule.speech.iter().filter_map(|(act, class)| {
            let plan = held.map(|held| {
                if held.is_fragment() { self.knowledge.filled_out(cx, &held.plan) } else { held.plan.clone() }
            });
            let args = cx.definitions.action(act)?.params.iter().map(|param| match param.name.as_str() {
                "Whom" => Term::var("Who"),
                "Words" => Term::var("Line"),
                "Gist" => payload::pack(plan.iter().flat_map(|plan| plan.to_terms())),
                _ => Term::var("_"),
            });
            Some(Step::Voiced { class: class.clone(), acts: vec![Term::new(act, args)] })
        });
        Choice::of(format!("social.{}", rule.name), speech.chain(rule.steps.iter().cloned()).collect(), found)
    }
}
