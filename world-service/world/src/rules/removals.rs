//! Repairs a story when an edit removes a place, a thing or a character that play has used.

use std::collections::{BTreeMap, BTreeSet};

use troupe_logic::{Fact, Term};
use troupe_model::{Changes, Id};

use super::Runtime;
use crate::CompiledPack;

/// One way in which an edit disturbs what play has done.
pub(super) struct Disturbance {
    /// Whom it concerns. The edit is refused if one of them is a connected player.
    pub affects: Vec<Id>,
    /// What the story uses, such as `"ada" is in "cellar"`.
    pub cause: String,
    /// What the edit does about it.
    pub repair: String,
}

impl Runtime {
    /// Everything that `new` has no place for: the old pack's entities, and things made in play whose
    /// class has gone.
    pub(super) fn removed_by<'a>(&'a self, new: &CompiledPack) -> BTreeSet<&'a Id> {
        let made = self.state.facts.all("kind", 2).iter().filter_map(|kind| match kind.args() {
            [Term::Atom(id), Term::Atom(class)] if !new.classes.contains_key(class) => Some(id),
            _ => None,
        });
        let made = made.filter(|id| !self.compiled.entities.contains_key(*id));
        self.compiled.entities.keys().filter(|id| !new.entities.contains_key(*id)).chain(made).collect()
    }

    /// Finds a new holder for whatever play has put into something that is `removed`.
    pub(super) fn rehouse(
        &self,
        new: &CompiledPack,
        removed: &BTreeSet<&Id>,
        changes: &mut Changes,
    ) -> Vec<Disturbance> {
        let (situation, facts, mut disturbances) = (self.situation(), &self.state.facts, Vec::new());
        let (homes, entrances) = (pairs(new, "in"), pairs(new, "entrance"));
        let is_place = |id: &&Id| new.facts.contains(&Fact::new("kind", [(*id).into(), Term::atom("place")]));
        let whereabouts = facts.all("in", 2).iter().chain(facts.all("away", 2));
        for fact in whereabouts.filter(|fact| !self.compiled.facts.contains(fact)) {
            let [Term::Atom(inside), Term::Atom(holder)] = fact.args() else { continue };
            match (removed.contains(inside), removed.contains(holder)) {
                (false, true) => {
                    let around = situation.holders(holder).find(|outer| !removed.contains(outer));
                    let to = around.or(homes.get(inside).copied().filter(is_place)).unwrap_or(&new.start);
                    changes.added.push(Fact::new(fact.name(), [inside.into(), to.into()]));
                    if let Some(entrance) = entrances.get(to)
                        && fact.name() == "in"
                        && situation.is_a(inside, "person")
                    {
                        changes.added.push(Fact::new("spot", [inside.into(), (*entrance).into()]));
                    }
                    disturbances.push(Disturbance {
                        affects: vec![inside.clone()],
                        cause: format!("\"{inside}\" is in \"{holder}\""),
                        repair: format!("\"{inside}\" moves from \"{holder}\" to \"{to}\""),
                    });
                }
                (true, false) if situation.is_a(holder, "person") => disturbances.push(Disturbance {
                    affects: vec![holder.clone()],
                    cause: format!("\"{holder}\" is carrying \"{inside}\""),
                    repair: format!("\"{holder}\" loses \"{inside}\""),
                }),
                _ => {}
            }
        }
        disturbances
    }

    /// Ends each game in progress whose table, rules or player `changes` takes away.
    pub(super) fn end_games(&self, changes: &mut Changes) -> Vec<Disturbance> {
        let facts = &self.state.facts;
        let broken: BTreeMap<Term, Term> = (changes.removed.iter())
            .filter_map(|fact| match fact.term().parts() {
                ("playing", [table, _]) => Some((table.clone(), fact.args()[1].clone())),
                ("game", [table, _]) => {
                    Some((table.clone(), facts.with_first("playing", 2, table).first()?.args()[1].clone()))
                }
                _ => None,
            })
            .collect();
        let end = |(table, player): (&Term, &Term)| {
            let game =
                ["playing", "turn", "moves"].into_iter().flat_map(|name| facts.with_first(name, 2, table));
            changes.removed.extend(game.cloned());
            let seats = facts.with_first("playing", 2, table).iter();
            Disturbance {
                affects: seats.filter_map(|seat| seat.args()[1].as_atom().cloned()).collect(),
                cause: format!("\"{player}\" is playing at \"{table}\""),
                repair: format!("the game at \"{table}\" ends"),
            }
        };
        broken.iter().map(end).collect()
    }
}

/// The starting facts of one predicate, from their first argument to their second.
fn pairs<'a>(compiled: &'a CompiledPack, predicate: &str) -> BTreeMap<&'a Id, &'a Id> {
    let pair = |fact: &'a Fact| match fact.term().parts() {
        (name, [Term::Atom(first), Term::Atom(second)]) if name == predicate => Some((first, second)),
        _ => None,
    };
    compiled.facts.iter().filter_map(pair).collect()
}
