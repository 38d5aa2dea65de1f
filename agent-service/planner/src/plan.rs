//! A plan as a mind holds it and tells it: aims, ground steps, and what it lacks.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use troupe_logic::{Bindings, Fact, Facts, Name, Term};
use troupe_model::{ActionSchema, Id, Tick};

/// `sides_with(Who, Proposer)` is how a world knows that somebody has agreed to a plan. A planner
/// takes it for granted of those whom it means to ask.
pub const CONSENT: &str = "sides_with";

/// `$time(Comparison)` is a condition on the tick. No mind believes it: it only orders a step after a wait.
pub(crate) const TIME: &str = "$time";

/// The act of a step that only waits for a tick, which is its argument.
pub(crate) const UNTIL: &str = "until";

/// The actor of whatever happens by itself. No id has a space.
const WORLD: Id = Id::fixed("the world");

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
    /// It is another plan's or the world's, and this one only lets it go first.
    pub is_awaited: bool,
    /// For the world's: the ticks for which its conditions must hold before it happens.
    #[serde(default)]
    pub after: u32,
}

impl Step {
    /// A step with no conditions or effects.
    pub(crate) fn of(actor: &Id, act: Term) -> Self {
        let (actor, when) = (actor.clone(), Conditions::default());
        Self { actor, act, when, adds: Vec::new(), deletes: Vec::new(), is_awaited: false, after: 0 }
    }

    pub(crate) fn by_itself(act: Term, after: u32) -> Self {
        Self { is_awaited: true, after, ..Self::of(&WORLD, act) }
    }

    /// Whether it happens by itself, so that a plan can only wait for it.
    pub fn is_automatic(&self) -> bool {
        self.actor == WORLD
    }

    /// The tick that it waits for, if that is all that it does.
    pub fn until(&self) -> Option<Tick> {
        match self.act.parts() {
            (UNTIL, [Term::Int(tick)]) if self.is_automatic() => Some(Tick((*tick).try_into().ok()?)),
            _ => None,
        }
    }

    /// Those of `facts` that it would take away.
    pub fn undone<'a>(&'a self, facts: &'a Facts) -> impl Iterator<Item = &'a Fact> {
        let near = self.deletes.iter().map(Term::parts).flat_map(|(name, args)| {
            match args.first().filter(|first| first.is_ground()) {
                Some(first) => facts.with_first(name, args.len(), first),
                None => facts.all(name, args.len()),
            }
        });
        near.filter(|fact| self.undoes(fact))
    }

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
    pub(crate) fn facts(&self) -> impl Iterator<Item = &Fact> {
        self.needs.iter().chain(&self.forbids)
    }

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
        items.extend(self.steps.iter().map(|step @ Step { actor, act, when, adds, deletes, .. }| {
            let (kind, first) = match step.is_awaited {
                _ if step.is_automatic() => ("happens", Term::Int(step.after.into())),
                true => ("awaited", actor.into()),
                false => ("step", actor.into()),
            };
            let args = [
                first,
                act.clone(),
                facts(&when.needs),
                facts(&when.forbids),
                facts(adds),
                Term::list(deletes.clone()),
            ];
            Term::new(kind, args)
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
                (kind @ ("step" | "awaited" | "happens"), [first, act, needs, forbids, adds, deletes]) => {
                    let act = act.name().map(|_| act.clone())?;
                    let bare = match kind {
                        "happens" => Step::by_itself(act, first.as_int()?.try_into().ok()?),
                        _ => Step { is_awaited: kind == "awaited", ..Step::of(first.as_atom()?, act) },
                    };
                    plan.steps.push(Step {
                        when: Conditions::read(needs, forbids)?,
                        adds: read_facts(adds)?,
                        deletes: deletes.as_list()?.to_vec(),
                        ..bare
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
