//! Turns an action's effects into changes to the facts.

use std::collections::BTreeSet;

use troupe_logic::{Bindings, Fact, Name, Term, evaluate, is_operation};
use troupe_model::{Changes, Id};

use super::Situation;
use super::situation::MAX_CONTAINMENT;
use crate::compile::Effect;

/// Counts the things made in play, so that no id is used twice.
const MADE: &str = "$made";

/// Facts to remove and then to add.
#[derive(Default)]
struct PendingChanges {
    removed: BTreeSet<Fact>,
    added: BTreeSet<Fact>,
    made: Option<i64>,
}

impl Situation<'_> {
    /// `bindings` gains the ids of new things. The error is a refusal.
    pub(super) fn changes(&self, effects: &[Effect], bindings: &mut Bindings) -> Result<Changes, String> {
        let facts = &self.state.facts;
        let mut pending = PendingChanges::default();
        for effect in effects {
            match effect {
                Effect::New { variable, class } => {
                    bindings.set(variable, Term::Atom(self.make(class, &mut pending)))
                }
                Effect::Move { table, typed, name, told } => {
                    let (Term::Atom(table), Term::Text(typed)) =
                        (table.bound(bindings), typed.bound(bindings))
                    else {
                        return Err(self.broken(table, "a move needs a table and some text"));
                    };
                    let (changes, stored, telling) = self.make_move(&table, &typed)?;
                    pending.removed.extend(changes.removed);
                    pending.added.extend(changes.added);
                    bindings.set(name, stored);
                    bindings.set(told, telling);
                }
                _ => {}
            }
        }
        self.gather(effects, bindings, &mut pending)?;
        self.move_things(&mut pending)?;
        Ok(Changes {
            removed: pending.removed.difference(&pending.added).cloned().collect(),
            added: pending.added.iter().filter(|fact| !facts.contains(fact)).cloned().collect(),
        })
    }

    /// Notes what the effects add, remove and destroy.
    fn gather(
        &self,
        effects: &[Effect],
        bindings: &Bindings,
        pending: &mut PendingChanges,
    ) -> Result<(), String> {
        let facts = &self.state.facts;
        for effect in effects {
            match effect {
                Effect::New { .. } | Effect::Move { .. } => {}
                Effect::Add(fact) => drop(pending.added.insert(self.fact(fact, bindings)?)),
                Effect::Remove(pattern) => {
                    let pattern = self.computed(pattern, bindings)?;
                    let (name, args) = pattern.parts();
                    let rows = match args.first().filter(|first| first.is_ground()) {
                        Some(first) => facts.with_first(name, args.len(), first),
                        None => facts.all(name, args.len()),
                    };
                    pending.removed.extend(
                        rows.iter()
                            .filter(|fact| pattern.fits(fact.term(), &mut Bindings::default()))
                            .cloned(),
                    );
                }
                Effect::Each { when, effects } => {
                    let proofs =
                        self.knowledge().all(when, bindings).map_err(|why| self.broken(when.term(), why))?;
                    proofs.iter().try_for_each(|found| self.gather(effects, found, pending))?;
                }
                Effect::Destroy(thing) => self.destroy(&thing.bound(bindings), pending)?,
            }
        }
        Ok(())
    }

    /// `term` with its variables replaced and its sums worked out.
    fn computed(&self, term: &Term, bindings: &Bindings) -> Result<Term, String> {
        let bound = term.bound(bindings);
        let args = bound.args().iter().map(|arg| {
            if is_operation(arg) || *arg == Term::atom("tick") {
                evaluate(arg, self).map(Term::Int)
            } else {
                Ok(arg.clone())
            }
        });
        args.collect::<Result<Vec<_>, _>>()
            .map(|args| Term::new(bound.parts().0, args))
            .map_err(|why| self.broken(term, why))
    }

    fn fact(&self, term: &Term, bindings: &Bindings) -> Result<Fact, String> {
        self.computed(term, bindings)?.try_into().map_err(|why| self.broken(term, why))
    }

    fn broken(&self, effect: &Term, why: impl std::fmt::Display) -> String {
        self.fail(format!("the effect `{effect}` could not be applied: {why}"));
        self.phrasebook().refuse_broken_rule()
    }

    fn make(&self, class: &Name, pending: &mut PendingChanges) -> Id {
        let counter = self.state.facts.all(MADE, 1);
        let last = pending.made.or_else(|| counter.first()?.args()[0].as_int()).unwrap_or(0);
        let id = |number: i64| Id::from(format!("{class}_{number}"));
        let free = |number: &i64| {
            !self.compiled.entities.contains_key(&id(*number))
                && self.state.facts.value("kind", &id(*number)).is_none()
        };
        let number = (last + 1..).find(free).unwrap_or(last);
        pending.added.remove(&Fact::new(MADE, [Term::Int(last)]));
        pending.removed.extend(counter.iter().cloned());
        pending.made = Some(number);
        let id = id(number);
        pending
            .added
            .extend([Fact::new(MADE, [Term::Int(number)]), Fact::new("kind", [(&id).into(), class.into()])]);
        pending.added.extend(self.compiled.classes.get(class).into_iter().flat_map(|class| class.facts(&id)));
        id
    }

    /// What it held is left where it was.
    fn destroy(&self, thing: &Term, pending: &mut PendingChanges) -> Result<(), String> {
        let facts = &self.state.facts;
        let Some(id) = thing.as_atom().filter(|id| !self.is_a(id, "person") && !self.is_a(id, "place"))
        else {
            return Err(self.broken(&Term::new("destroy", [thing.clone()]), "only a thing can be destroyed"));
        };
        pending.removed.extend(facts.about(id).chain(facts.with_second("in", 2, thing)).cloned());
        if let Some(holder) = facts.value("in", id) {
            pending.added.extend(
                facts.subjects("in", id).map(|inside| Fact::new("in", [inside.into(), holder.clone()])),
            );
        }
        Ok(())
    }

    /// Everything is in one place at most, and never inside itself.
    fn move_things(&self, pending: &mut PendingChanges) -> Result<(), String> {
        let moves: Vec<&Fact> =
            pending.added.iter().filter(|fact| fact.name() == "in" && fact.args().len() == 2).collect();
        let holder = |id: &Term| {
            let moved = moves.iter().find(|fact| fact.args()[0] == *id).map(|fact| &fact.args()[1]);
            moved.or_else(|| self.state.facts.value("in", id.as_atom()?))
        };
        for fact in &moves {
            let [thing, into] = fact.args() else { continue };
            if holder(thing) != Some(into) {
                return Err(self.broken(fact.term(), "the same action also puts it somewhere else"));
            }
            if std::iter::successors(Some(thing), |id| holder(id)).nth(MAX_CONTAINMENT).is_some() {
                return Err(self.phrasebook().refuse_inside_itself());
            }
            pending.removed.extend(self.state.facts.with_first("in", 2, thing).iter().cloned());
        }
        let moved = moves.into_iter().filter(|fact| !self.state.facts.contains(fact));
        let moved: Vec<_> = moved
            .filter_map(|fact| Some((fact.subject()?.clone(), fact.args()[1].as_atom()?.clone())))
            .collect();
        moved.iter().for_each(|(thing, into)| self.move_spot(thing, into, pending));
        Ok(())
    }

    /// Whoever comes into a place stands at its entrance, and what is put down stays where it was held.
    fn move_spot(&self, thing: &Id, into: &Id, pending: &mut PendingChanges) {
        let facts = &self.state.facts;
        pending.removed.extend(facts.with_first("spot", 2, &thing.into()).iter().cloned());
        if pending.added.iter().any(|fact| fact.name() == "spot" && fact.subject() == Some(thing)) {
            return;
        }
        let held_at = self.holders(thing).skip(1).find_map(|holder| facts.value("spot", holder));
        let spot = match self.is_a(thing, "person") {
            true => facts.value("entrance", into),
            false => held_at.filter(|_| self.place_of(thing) == Some(into)),
        };
        pending.added.extend(spot.map(|spot| Fact::new("spot", [thing.into(), spot.clone()])));
    }
}
