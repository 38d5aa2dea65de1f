//! A plan as a mind holds it and tells it: aims, ground steps, and what it lacks.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use troupe_logic::{Bindings, Fact, Name, Term};
use troupe_model::{ActionSchema, Id};

/// `sides_with(Who, Proposer)` is how a world knows that somebody has agreed to a plan. A planner
/// takes it for granted of those whom it means to ask.
pub const CONSENT: &str = "sides_with";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub id: Name,
    pub author: Id,
    /// It rises whenever the planner changes the steps.
    pub version: u32,
    pub aims: Vec<Aim>,
    /// Those still to do, in an order that works. [`Self::must_precede`] is the order that matters.
    pub steps: Vec<Step>,
    /// If not, `steps` only sketch the end of a plan, and `missing` says what they wait on.
    pub is_complete: bool,
    pub missing: Vec<Term>,
    /// A fragment has no aim, and only brings these, with its own words for them if it has any.
    pub facts: Vec<Fact>,
    pub schemas: Vec<ActionSchema>,
    pub said: String,
}

/// Somebody's goal, within a plan.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Aim {
    pub who: Id,
    pub name: Name,
    pub want: Term,
    /// From 0 to 100.
    pub importance: i32,
    /// What follows "I want to".
    pub words: String,
    /// The facts by which the plan makes `want` true.
    pub by: Conditions,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Conditions {
    pub needs: Vec<Fact>,
    pub forbids: Vec<Fact>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub actor: Id,
    pub act: Term,
    pub when: Conditions,
    pub adds: Vec<Fact>,
    /// Patterns. What is also added stays.
    pub deletes: Vec<Term>,
    /// It is another plan's, and this one only lets it go first.
    pub is_awaited: bool,
}

impl Step {
    pub fn undoes(&self, fact: &Fact) -> bool {
        !self.adds.contains(fact)
            && self.deletes.iter().any(|pattern| pattern.fits(fact.term(), &mut Bindings::default()))
    }

    /// Whether doing it would make `conditions` false.
    pub fn spoils(&self, conditions: &Conditions) -> bool {
        conditions.needs.iter().any(|need| self.undoes(need))
            || conditions.forbids.iter().any(|fact| self.adds.contains(fact))
    }

    /// Whether `act` is this step. The world may have filled in more arguments.
    pub fn is_done_by(&self, actor: &Id, act: &Term) -> bool {
        let fits = |(index, arg): (usize, &Term)| !arg.is_ground() || act.args().get(index) == Some(arg);
        self.actor == *actor && self.act.name() == act.name() && self.act.args().iter().enumerate().all(fits)
    }

    pub fn is_same(&self, other: &Step) -> bool {
        (&self.actor, &self.act) == (&other.actor, &other.act)
    }

    /// Its actor, and those who must be willing.
    pub fn parties(&self) -> impl Iterator<Item = &Id> {
        let willing = self.when.needs.iter().filter(|need| need.name() == CONSENT).filter_map(Fact::subject);
        [&self.actor].into_iter().chain(willing)
    }
}

impl Aim {
    pub fn is_same(&self, other: &Aim) -> bool {
        (&self.who, &self.name) == (&other.who, &other.name)
    }
}

fn facts(facts: &[Fact]) -> Term {
    Term::list(facts.iter().map(|fact| fact.term().clone()))
}

fn read_facts(list: &Term) -> Option<Vec<Fact>> {
    list.as_list()?.iter().map(|fact| fact.clone().try_into().ok()).collect()
}

impl Conditions {
    fn read(needs: &Term, forbids: &Term) -> Option<Self> {
        Some(Self { needs: read_facts(needs)?, forbids: read_facts(forbids)? })
    }
}

impl Plan {
    /// All who must agree to it: its author, and whoever it gives a step, needs willing or has an aim for.
    pub fn parties(&self) -> BTreeSet<&Id> {
        let acting = self.steps.iter().filter(|step| !step.is_awaited).flat_map(Step::parties);
        acting.chain(self.aims.iter().map(|aim| &aim.who)).chain([&self.author]).collect()
    }

    pub fn serves(&self, who: &Id) -> bool {
        self.aims.iter().any(|aim| aim.who == *who)
    }

    /// The items of a speech act's payload. `docs/author/social-rules.md` lists them.
    pub fn to_terms(&self) -> Vec<Term> {
        let state = Term::atom(if self.is_complete { "complete" } else { "partial" });
        let mut items = vec![Term::new(
            "plan",
            [(&self.id).into(), (&self.author).into(), Term::Int(self.version.into()), state],
        )];
        items.extend(self.aims.iter().map(|Aim { who, name, want, importance, words, by }| {
            let about = [
                who.into(),
                name.into(),
                want.clone(),
                Term::Int((*importance).into()),
                Term::text(words.as_str()),
            ];
            Term::new("aim", about.into_iter().chain([facts(&by.needs), facts(&by.forbids)]))
        }));
        items.extend(self.steps.iter().map(|Step { actor, act, when, adds, deletes, is_awaited }| {
            let args = [
                actor.into(),
                act.clone(),
                facts(&when.needs),
                facts(&when.forbids),
                facts(adds),
                Term::list(deletes.clone()),
            ];
            Term::new(if *is_awaited { "awaited" } else { "step" }, args)
        }));
        items.extend(self.missing.iter().map(|missing| Term::new("missing", [missing.clone()])));
        items.extend(self.facts.iter().map(|fact| Term::new("fact", [fact.term().clone()])));
        items.extend(self.schemas.iter().map(ActionSchema::to_term));
        items.extend((!self.said.is_empty()).then(|| Term::new("said", [Term::text(self.said.as_str())])));
        items
    }

    /// `None` if any item is malformed, since half a plan would mislead.
    pub fn from_terms(items: &[Term]) -> Option<Self> {
        let (head, items) = items.split_first()?;
        let ("plan", [Term::Atom(id), Term::Atom(author), Term::Int(version), Term::Atom(state)]) =
            head.parts()
        else {
            return None;
        };
        let (id, author, version) = (id.clone(), author.clone(), (*version).try_into().ok()?);
        let mut plan = Self { id, author, version, is_complete: state == "complete", ..Self::default() };
        for item in items {
            match item.parts() {
                (
                    "aim",
                    [
                        Term::Atom(who),
                        Term::Atom(name),
                        want,
                        Term::Int(importance @ 0..=100),
                        Term::Text(words),
                        needs,
                        forbids,
                    ],
                ) => {
                    let (who, name, want, by) =
                        (who.clone(), name.clone(), want.clone(), Conditions::read(needs, forbids)?);
                    plan.aims.push(Aim {
                        who,
                        name,
                        want,
                        importance: *importance as i32,
                        words: words.to_string(),
                        by,
                    });
                }
                (kind @ ("step" | "awaited"), [Term::Atom(actor), act, needs, forbids, adds, deletes]) => {
                    plan.steps.push(Step {
                        actor: actor.clone(),
                        act: act.name().map(|_| act.clone())?,
                        when: Conditions::read(needs, forbids)?,
                        adds: read_facts(adds)?,
                        deletes: deletes.as_list()?.to_vec(),
                        is_awaited: kind == "awaited",
                    })
                }
                ("missing", [missing]) => plan.missing.push(missing.clone()),
                ("fact", [fact]) => plan.facts.push(fact.clone().try_into().ok()?),
                ("said", [Term::Text(said)]) => plan.said = said.to_string(),
                _ => plan.schemas.push(ActionSchema::from_term(item)?),
            }
        }
        Some(plan)
    }
}
