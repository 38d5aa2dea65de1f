//! The plan network and the social state, for whoever asks why.

use serde::{Deserialize, Serialize};
use troupe_language::listed;
use troupe_logic::{Knowledge, Name};
use troupe_model::Id;
use troupe_model::portrait::{Portrait, Verdict};
use troupe_planner::CONSENT;

use super::keys::PlanKeys;
use super::talk::talk;
use super::traits;
use super::words::gist;
use super::{HeldPlan, Planning};
use crate::character::Persona;
use crate::cycle::Context;
use crate::cycle::reasons::{action_path, brief, key_path, unmet, unmet_in};

/// An item of the portrait's section `plans`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PlanPortrait {
    pub id: Name,
    pub author: Id,
    pub flags: Vec<Name>,
    pub aims: Vec<Aim>,
    pub steps: Vec<PlanStep>,
    pub links: Vec<Link>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Aim {
    pub who: Id,
    pub words: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PlanStep {
    pub actor: Id,
    pub act: String,
    pub is_awaited: bool,
}

/// From a step or the present state, to a step or the aims.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub from: Option<usize>,
    pub to: Option<usize>,
    pub fact: String,
}

/// A step of `plan` that could break a link of `victim`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Threat {
    pub plan: Name,
    pub step: usize,
    pub victim: Name,
    pub link: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ObligationPortrait {
    pub debtor: Id,
    pub creditor: Id,
    pub kind: Name,
    pub plan: Option<Name>,
}

/// Where the pack has the social rule with this name.
pub(super) fn rule_origin(cx: &Context<'_>, name: &str) -> String {
    let rule = cx.persona.keys::<PlanKeys>().rules().find(|rule| rule.name == name);
    let stock = cx.persona.repertoire.stock().map(Persona::keys::<PlanKeys>);
    key_path(cx, !rule.zip(stock).is_some_and(|(rule, stock)| stock.has(rule)), &format!("social.{name}"))
}

impl Planning {
    pub(super) fn portray(&self, cx: &Context<'_>, portrait: &mut Portrait) {
        portrait.add_section("plans", Vec::from_iter(self.plans.iter().map(|held| self.picture(cx, held))));
        let mut threats = Vec::new();
        let pairs = self.plans.iter().flat_map(|one| self.plans.iter().map(|other| (&one.plan, &other.plan)));
        for (plan, victim) in pairs.filter(|(plan, victim)| plan.id != victim.id && plan.threatens(victim)) {
            for (step, own) in plan.steps.iter().enumerate().filter(|(_, step)| !step.is_awaited) {
                let broken = victim.links().enumerate().filter(|(_, link)| own.undoes(link.fact));
                let threat =
                    |(link, _)| Threat { plan: plan.id.clone(), step, victim: victim.id.clone(), link };
                threats.extend(broken.map(threat));
            }
        }
        portrait.add_section("threats", threats);
        let obligations = talk(cx).obligations.iter().map(|owed| ObligationPortrait {
            debtor: owed.debtor.clone(),
            creditor: owed.creditor.clone(),
            kind: owed.kind.clone(),
            plan: owed.about.clone(),
        });
        portrait.add_section("obligations", Vec::from_iter(obligations));
    }

    fn picture(&self, cx: &Context<'_>, held: &HeldPlan) -> PlanPortrait {
        let plan = &held.plan;
        let steps = plan.steps.iter().map(|step| PlanStep {
            actor: step.actor.clone(),
            act: brief(&step.act),
            is_awaited: step.is_awaited,
        });
        PlanPortrait {
            id: plan.id.clone(),
            author: plan.author.clone(),
            flags: held
                .flags(cx)
                .into_iter()
                .filter(|(_, holds)| *holds)
                .map(|(name, _)| name.into())
                .collect(),
            aims: plan
                .aims
                .iter()
                .map(|aim| Aim { who: aim.who.clone(), words: aim.words.clone() })
                .collect(),
            steps: steps.collect(),
            links: plan
                .links()
                .map(|link| Link { from: link.from, to: link.to, fact: brief(link.fact.term()) })
                .collect(),
        }
    }

    /// `name` is a social rule, a goal, or the act of a step in a plan.
    pub(super) fn verdicts(&self, cx: &Context<'_>, name: &Name) -> Vec<Verdict> {
        let verdict = |table: &str, why| {
            let behaviour = Name::from(format!("{table}.{name}"));
            let origin = match table {
                "social" => rule_origin(cx, name),
                "goal" => key_path(cx, true, &behaviour),
                _ => action_path(cx, name),
            };
            Verdict { behaviour, origin, why }
        };
        let found = [
            ("social", self.rule_excuse(cx, name)),
            ("goal", self.goal_excuse(cx, name)),
            ("plan", self.step_excuse(cx, name)),
        ];
        found.into_iter().filter_map(|(table, why)| Some(verdict(table, why?))).collect()
    }

    fn rule_excuse(&self, cx: &Context<'_>, name: &Name) -> Option<String> {
        let (rule, state) =
            (cx.persona.keys::<PlanKeys>().rules().find(|rule| rule.name == *name)?, self.state(cx));
        let knowledge = Knowledge { theory: &cx.definitions.theory, facts: &state, gauges: cx };
        Some(match unmet_in(cx, knowledge, &rule.when, &[cx.bindings()], |why| self.in_words(cx, knowledge, why)) {
            Some(unmet) => format!("Its condition fails, because {unmet}."),
            None if self.is_idle(cx) => "No social rule is tried without a goal, a plan or a talk about one.".into(),
            None => "Its condition holds, but it has fired for this already, or an earlier rule applies, or it is not its turn to speak.".into(),
        })
    }

    fn goal_excuse(&self, cx: &Context<'_>, name: &Name) -> Option<String> {
        let (_, goal, importance) = traits::goals(cx).find(|(other, ..)| *other == name)?;
        let held = self.plans.iter().find(|held| held.pursues(cx.me, name));
        Some(match (self.attained.get(name), unmet(cx, cx.knowledge(), &goal.when, &[cx.bindings()]), held) {
            (Some((tick, _)), ..) => format!("It was attained at tick {tick}."),
            _ if importance <= 0 => "Its importance is 0.".into(),
            (_, Some(unmet), _) => format!("It is not wanted just now, because {unmet}."),
            (_, _, Some(held)) => format!("It is pursued by {}", standing(cx, self, held)),
            _ => "It is wanted and has no plan yet. Goals are planned for one at a time, the most important first.".into(),
        })
    }

    fn step_excuse(&self, cx: &Context<'_>, act: &Name) -> Option<String> {
        self.plans.iter().find_map(|held| {
            let step =
                held.plan.steps.iter().find(|step| step.actor == *cx.me && step.act.name() == Some(act))?;
            Some(format!("`{}` is a step of {}", brief(&step.act), standing(cx, self, held)))
        })
    }
}

/// The end of a sentence that names a plan and says what holds it up.
fn standing(cx: &Context<'_>, planning: &Planning, held: &HeldPlan) -> String {
    let plan = &held.plan;
    let how = match plan.ready(cx.me) {
        _ if held.is_searching() => "is still being searched for".into(),
        _ if !plan.is_complete && !plan.missing.is_empty() => {
            let missing: Vec<String> = plan.missing.iter().map(|fact| format!("`{}`", brief(fact))).collect();
            let words = gist(cx, &planning.knowledge, held, None);
            let unasked = plan.missing.iter().find_map(|missing| {
                let needed = missing.args().first()?.as_atom()?;
                let consenter = (missing.parts().0 == CONSENT).then_some(needed);
                let who = consenter.or(cx.beliefs.holders(needed).find(|who| cx.is_a(who, "person")))?;
                let why = planning.scruple(cx, held, who).filter(|_| who != cx.me)?;
                Some(format!(" It will not ask {}, because {why}.", cx.beliefs.called(who)))
            });
            let (unasked, missing) = (unasked.unwrap_or_default(), listed(&missing, "and"));
            format!("is stuck. It would say \"{words}\".{unasked} Logic: nothing can make {missing} true")
        }
        _ if !plan.is_complete => "is stuck".into(),
        _ if held.is_broken => "has been broken by what has happened since".into(),
        _ if !held.is_enabled => "the social rules have not enabled".into(),
        _ if held.is_waiting => "waits for something to happen by itself".into(),
        None => "waits for a step of somebody else's".into(),
        Some(step) => match step.when.unmet(cx.facts()) {
            Some(fact) => format!("waits at `{}` because of `{}`", brief(&step.act), brief(fact.term())),
            None => format!("has `{}` next", brief(&step.act)),
        },
    };
    format!("the plan {}, which {how}.", plan.id)
}
