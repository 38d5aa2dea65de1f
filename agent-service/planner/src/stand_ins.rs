//! A plan's names for the things that it has yet to make, and how they give way to the real ids.

use std::collections::BTreeSet;

use troupe_logic::{Fact, Facts, Term};
use troupe_model::Id;

use crate::{Conditions, Plan, Step};

/// A name such as `log 1`. No real id has a space.
pub(crate) fn stand_in(class: &str, number: u32) -> Id {
    format!("{class} {number}").into()
}

/// The class of the thing that `id` stands in for. `None` for any other id.
pub fn class_of(id: &Id) -> Option<&str> {
    id.split_once(' ').filter(|(_, number)| number.parse::<u32>().is_ok()).map(|(class, _)| class)
}

impl Step {
    /// The stand-ins for what it makes.
    pub fn made(&self) -> impl Iterator<Item = &Id> {
        self.adds.iter().filter(|fact| fact.name() == "kind").filter_map(Fact::subject)
    }
}

fn ids(fact: &Fact) -> impl Iterator<Item = &Id> {
    fact.args().iter().filter_map(Term::as_atom)
}

impl Plan {
    fn conditions_mut(&mut self) -> impl Iterator<Item = &mut Conditions> {
        self.steps.iter_mut().map(|step| &mut step.when).chain(self.aims.iter_mut().map(|aim| &mut aim.by))
    }

    /// Every id that its conditions need.
    fn needed(&self) -> BTreeSet<&Id> {
        self.links().flat_map(|link| ids(link.fact)).collect()
    }

    /// The stand-ins that it needs and no longer makes.
    pub fn unidentified(&self) -> BTreeSet<Id> {
        let needs = self.steps.iter().map(|step| &step.when).chain(self.aims.iter().map(|aim| &aim.by));
        let stand_ins = needs.flat_map(|when| &when.needs).flat_map(ids).filter(|id| class_of(id).is_some());
        stand_ins
            .filter(|id| self.steps.iter().flat_map(Step::made).all(|made| made != *id))
            .cloned()
            .collect()
    }

    /// Drops what it forbids of things that it could have made, and does not use.
    pub(crate) fn forget_unmade(&mut self) {
        let used: BTreeSet<Id> = self.needed().into_iter().cloned().collect();
        let is_real = |fact: &Fact| ids(fact).all(|id| class_of(id).is_none() || used.contains(id));
        self.conditions_mut().for_each(|when| when.forbids.retain(is_real));
    }

    /// Puts the newest thing that fits in the place of each stand-in that has been made. Returns those stand-ins.
    pub fn identify(&mut self, facts: &Facts) -> Vec<Id> {
        let mut identified = Vec::new();
        for stand_in in self.unidentified() {
            let (class, needed) = (Id::from(class_of(&stand_in).unwrap_or_default()), self.needed());
            let given = self.links().filter(|link| link.from.is_none()).map(|link| link.fact);
            // What relates it to another stand-in cannot be checked until that one is known.
            let is_about_it = |fact: &&Fact| ids(fact).filter(|id| class_of(id).is_some()).eq([&stand_in]);
            let about: Vec<&Fact> = given.filter(is_about_it).collect();
            let fits = |real: &&Id| {
                class_of(real).is_none()
                    && !needed.contains(*real)
                    && about.iter().all(|fact| facts.contains(&renamed_fact(fact, &stand_in, real)))
            };
            // The world numbers what it makes, so a longer or later id is newer.
            let newest = facts.subjects("kind", &class).filter(fits).max_by_key(|real| (real.len(), *real));
            if let Some(real) = newest {
                self.rename(&stand_in, real);
                identified.push(stand_in);
            }
        }
        identified
    }

    fn rename(&mut self, old: &Id, new: &Id) {
        let rename =
            |facts: &mut Vec<Fact>| facts.iter_mut().for_each(|fact| *fact = renamed_fact(fact, old, new));
        for when in self.conditions_mut() {
            rename(&mut when.needs);
            rename(&mut when.forbids);
        }
        for step in &mut self.steps {
            rename(&mut step.adds);
            for term in step.deletes.iter_mut().chain([&mut step.act]) {
                *term = renamed(term, old, new);
            }
        }
    }
}

fn renamed(term: &Term, old: &Id, new: &Id) -> Term {
    term.replaced(&|part| (part.as_atom() == Some(old)).then(|| new.into()))
}

fn renamed_fact(fact: &Fact, old: &Id, new: &Id) -> Fact {
    Fact::new(fact.name(), fact.args().iter().map(|arg| renamed(arg, old, new)))
}
