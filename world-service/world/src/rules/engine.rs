//! An engine's changes to the world: all of one is made, or none of it.

use std::collections::BTreeSet;
use std::sync::Arc;

use troupe_diagnostics::{Mistakes, choices};
use troupe_logic::{Bindings, Fact, Name, Term};
use troupe_model::text::{MAX_LINE_BYTES, clean};
use troupe_model::{Addition, Change, Changes, EngineRequest, Id};

use super::{Runtime, Situation};
use crate::compile::Effect;
use crate::{CompiledPack, Record};

/// The most places, spots, things and characters that engines may have added at one time.
const MAX_ADDED: usize = 10_000;

const KINDS: [&str; 4] = ["place", "spot", "thing", "character"];

fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a Name>) -> String {
    format!("No {what} is named \"{}\". {}", clean(name), choices(name, known.into_iter().map(Name::as_str)))
}

impl Situation<'_> {
    fn exists(&self, id: &Id) -> bool {
        self.state.facts.value("kind", id).is_some()
    }

    /// `id`, if it is of `class`.
    fn require(&self, id: &Id, class: &str) -> Result<(), String> {
        let known = self
            .state
            .facts
            .all("kind", 2)
            .iter()
            .filter_map(Fact::subject)
            .filter(|id| self.is_a(id, class));
        let what = if class == "entity" { "place, thing or character" } else { class };
        if self.is_a(id, class) { Ok(()) } else { Err(unknown(what, id, known)) }
    }

    /// Every fact that mentions it goes. What it held is left where it was, and a place takes its spots.
    fn removal(&self, id: &Id) -> Result<Changes, String> {
        self.require(id, "entity")?;
        let facts = &self.state.facts;
        let (spots, held): (Vec<&Id>, Vec<&Id>) =
            facts.subjects("in", id).partition(|inside| self.is_a(inside, "spot"));
        match held.first() {
            _ if self.is_a(id, "player") => return Err(format!("\"{id}\" is a player, who can only leave.")),
            _ if *id == self.compiled.start => return Err(format!("\"{id}\" is where players start.")),
            _ if self.state.edition().is_some_and(|pack| pack.guests.contains(id)) => {
                return Err(format!("\"{id}\" was brought by a host."));
            }
            Some(inside) if self.is_a(id, "place") => {
                return Err(format!("\"{inside}\" is still in \"{id}\"."));
            }
            _ => {}
        }
        let gone: Vec<Term> = spots.into_iter().chain([id]).map(Term::from).collect();
        // A class may share its name with a thing.
        let mentions = |fact: &&Fact| {
            fact.args()
                .iter()
                .take(if fact.name() == "kind" { 1 } else { usize::MAX })
                .any(|arg| gone.contains(arg))
        };
        let left = ["in", "spot"].into_iter().filter_map(|name| Some((name, facts.value(name, id)?)));
        let added = left.flat_map(|(name, value)| {
            held.iter().map(move |inside| Fact::new(name, [(*inside).into(), value.clone()]))
        });
        // A player who left from there comes back at the start.
        let absent = facts
            .subjects("away", id)
            .map(|player| Fact::new("away", [player.into(), (&self.compiled.start).into()]));
        Ok(Changes {
            added: added.chain(absent).collect(),
            removed: facts.iter().filter(mentions).cloned().collect(),
        })
    }

    /// Puts a thing or a character that has just been added where it belongs.
    fn placing(&self, new: &Addition) -> Result<Changes, String> {
        new.exits.values().chain(new.ways_in.keys()).try_for_each(|place| self.require(place, "place"))?;
        let holder = match (new.kind.as_str(), &new.holder) {
            ("spot", None) => return Err(format!("The spot \"{}\" needs a place as its holder.", new.id)),
            ("place", _) | (_, None) if new.spot.is_some() => {
                return Err(format!("\"{}\" needs a place as its holder, to be at a spot.", new.id));
            }
            ("place", _) | (_, None) => return Ok(Changes::default()),
            (kind, Some(holder)) => {
                self.require(holder, if kind == "thing" { "entity" } else { "place" }).map(|()| holder)?
            }
        };
        let spots = self.state.facts.subjects("in", holder).filter(|spot| self.is_a(spot, "spot"));
        if let Some(spot) =
            new.spot.as_ref().filter(|spot| !(self.is_a(spot, "spot") && self.place_of(spot) == Some(holder)))
        {
            return Err(unknown(&format!("spot of \"{holder}\""), spot, spots));
        }
        let facts = [("in", Some(holder)), ("spot", new.spot.as_ref())].into_iter();
        let effects = facts.filter_map(|(name, value)| {
            Some(Effect::Add(Term::new(name, [(&new.id).into(), value?.into()])))
        });
        self.changes(&effects.collect::<Vec<_>>(), &mut Bindings::default())
    }

    fn fact_of_engine(&self, text: &str, engine: &indexmap::IndexMap<Name, usize>) -> Result<Term, String> {
        let shown = clean(&text[..text.floor_char_boundary(200)]);
        let fact: Term = Some(text)
            .filter(|text| text.len() <= MAX_LINE_BYTES)
            .ok_or("That fact is too long.")?
            .parse()
            .map_err(|error: troupe_logic::SyntaxError| {
                format!("`{shown}` cannot be read: {}.", error.message)
            })?;
        match (fact.parts(), engine.get(fact.parts().0)) {
            ((name, _), None) => Err(unknown("predicate in this pack's [engine]", name, engine.keys())),
            ((name, args), Some(arity)) if args.len() != *arity => {
                Err(format!("The number of arguments of `{name}` is {arity}."))
            }
            ((_, [Term::Atom(id), ..]), _)
                if !self.exists(id)
                    && (self.compiled.entities.contains_key(id) || !self.compiled.atoms.contains(id)) =>
            {
                self.require(id, "entity").map(|()| fact.clone())
            }
            (("in" | "spot", [Term::Atom(id), _]), _) if self.is_a(id, "place") || self.is_a(id, "spot") => {
                Err(format!("\"{id}\" is a place or a spot, and cannot be moved."))
            }
            (("in" | "spot", [subject, _]), _) if subject.as_atom().is_none() => {
                Err(format!("`{shown}` must say what it is about."))
            }
            (("in", [_, Term::Atom(holder)]), _) => self.require(holder, "entity").map(|()| fact.clone()),
            (("spot", [_, Term::Atom(spot)]), _) => self.require(spot, "spot").map(|()| fact.clone()),
            _ => Ok(fact.clone()),
        }
    }
}

impl Runtime {
    pub fn change(&mut self, change: &Change, numbered: Option<(Id, u64)>) -> Result<(), String> {
        let record = Record::EngineRequest { request: EngineRequest::Change(change.clone()), numbered };
        if change.remove.is_empty() && change.add.is_empty() && change.bodies.is_empty() {
            let changes = self.setting(change)?;
            self.record(record);
            self.change_quietly(changes, Some(BTreeSet::new()));
            return Ok(());
        }
        // It takes several steps, so they are tried on a copy.
        let mut trial = self.trial();
        for id in &change.remove {
            trial.change_quietly(trial.situation().removal(id)?, Some(BTreeSet::new()));
        }
        trial.validate(change)?;
        trial.record(record);
        trial.recompile(&change.add)?;
        for new in &change.add {
            trial.change_quietly(trial.situation().placing(new)?, Some(BTreeSet::new()));
        }
        change.bodies.keys().try_for_each(|id| trial.situation().require(id, "character"))?;
        trial.change_quietly(trial.setting(change)?, Some(BTreeSet::new()));
        self.adopt(trial);
        Ok(())
    }

    /// A copy that has recorded nothing yet.
    pub(super) fn trial(&self) -> Runtime {
        let (compiled, edition, state) = (self.compiled.clone(), self.edition.clone(), self.state.clone());
        Runtime {
            compiled,
            edition,
            library: self.library.clone(),
            provenance: self.provenance.clone(),
            state,
            now: self.now,
            entries: Vec::new(),
            failures: Default::default(),
        }
    }

    pub(super) fn adopt(&mut self, trial: Runtime) {
        self.failures.get_mut().extend(trial.failures.into_inner());
        self.entries.extend(trial.entries);
        (self.compiled, self.edition, self.state, self.now) =
            (trial.compiled, trial.edition, trial.state, trial.now);
    }

    fn validate(&self, change: &Change) -> Result<(), String> {
        let bodies: std::collections::BTreeMap<Name, serde::de::IgnoredAny> =
            serde_json::from_str(&self.edition.bodies.0).unwrap_or_default();
        let mut named = change.bodies.values().chain(change.add.iter().flat_map(|new| &new.body));
        if let Some(body) = named.find(|body| !bodies.contains_key(*body)) {
            return Err(unknown("body", body, bodies.keys()));
        }
        if self.state.amendments.added.len() + change.add.len() > MAX_ADDED {
            return Err(format!("Engines may add at most {MAX_ADDED} things. Remove some."));
        }
        let (pack, mut ids) = (self.state.edition.clone().unwrap_or_default(), BTreeSet::new());
        for new in &change.add {
            let id = clean(&new.id);
            if !KINDS.contains(&new.kind.as_str()) {
                return Err(unknown("kind", &new.kind, &KINDS.map(Name::fixed)));
            } else if self.situation().exists(&new.id)
                || pack.world.has(&new.id)
                || change.remove.contains(&new.id)
                || !ids.insert(&new.id)
            {
                return Err(format!("The id \"{id}\" is taken."));
            } else if new.look.as_ref().is_some_and(|look| look.len() > MAX_LINE_BYTES) {
                return Err(format!("The look of \"{id}\" is longer than {MAX_LINE_BYTES} bytes."));
            } else if let Some(like) = new.like.as_ref().filter(|like| !pack.characters.contains_key(*like)) {
                return Err(unknown("character of the pack's", like, pack.characters.keys()));
            } else if let Some((from, way)) = new.ways_in.iter().find(|(from, way)| {
                let exit = self.edition.world.place.get(*from).and_then(|place| place.exits.get(*way));
                exit.is_some_and(|exit| self.situation().exists(&exit.to))
            }) {
                return Err(format!("\"{from}\" already has the exit \"{way}\"."));
            }
        }
        Ok(())
    }

    fn recompile(&mut self, added: &[Addition]) -> Result<(), String> {
        let (edition, mut mistakes) = (self.state.amended(&self.library), Mistakes::default());
        let compiled = CompiledPack::compile(&edition.world, &mut mistakes);
        let compiled =
            mistakes.or(compiled).map_err(|mistakes| clean(&format!("That cannot be added: {mistakes}.")))?;
        let mut changes = self.changes_to(&compiled, &[]).map_err(|error| error.to_string())?;
        // A character would otherwise be seen for a moment where players start.
        for new in added.iter().filter(|new| &*new.kind == "character") {
            let Some(place) = new.holder.as_ref().filter(|id| edition.world.place.contains_key(*id)) else {
                continue;
            };
            changes
                .added
                .retain(|fact| !(["in", "spot"].contains(&fact.name()) && fact.subject() == Some(&new.id)));
            changes.added.extend([Fact::new("in", [(&new.id).into(), place.into()])]);
        }
        (self.compiled, self.edition) = (Arc::new(compiled), edition);
        self.change_quietly(changes, None);
        Ok(())
    }

    fn setting(&self, change: &Change) -> Result<Changes, String> {
        let (situation, engine, mut effects) = (self.situation(), &self.edition.world.engine, Vec::new());
        for text in &change.unset {
            effects.push(Effect::Remove(situation.fact_of_engine(text, engine)?));
        }
        for text in &change.set {
            let fact = Fact::try_from(situation.fact_of_engine(text, engine)?)
                .map_err(|why| clean(&format!("{why}.")))?;
            if let ("spot", [Term::Atom(id), Term::Atom(spot)]) = fact.term().parts() {
                let moved = effects.iter().rev().find_map(|effect| match effect {
                    Effect::Add(earlier)
                        if earlier.parts().0 == "in" && earlier.args()[0].as_atom() == Some(id) =>
                    {
                        earlier.args().last()?.as_atom()
                    }
                    _ => None,
                });
                if moved.or(situation.place_of(id)) != situation.place_of(spot) {
                    return Err(format!("\"{id}\" is not in the place that has the spot \"{spot}\"."));
                }
            }
            // Nothing is at two spots.
            effects.extend(
                fact.subject()
                    .filter(|_| fact.name() == "spot")
                    .map(|id| Effect::Remove(Term::new("spot", [id.into(), Term::var("_")]))),
            );
            effects.push(Effect::Add(fact.term().clone()));
        }
        situation.changes(&effects, &mut Bindings::default())
    }

    /// Goes back to a saved slot, under the pack as it now is, and returns the position of that.
    pub fn load_slot(
        &mut self,
        name: &Name,
        numbered: Option<(Id, u64)>,
    ) -> Result<troupe_model::Position, String> {
        let slot =
            self.state.slots.get(name).ok_or_else(|| unknown("slot", name, self.state.slots.keys()))?;
        let (mut trial, pack) =
            (Runtime { now: slot.tick, ..self.trial() }, self.state.edition().cloned().unwrap_or_default());
        trial.record(Record::EngineRequest { request: EngineRequest::Load(name.clone()), numbered });
        let position = trial.state.position;
        trial.edition = trial.state.amended(&self.library);
        trial.compiled = Arc::new(CompiledPack::compile(&trial.edition.world, &mut Mistakes::default()));
        trial
            .load(pack)
            .map_err(|error| format!("That slot does not fit the pack as it is now: {error}."))?;
        self.adopt(trial);
        Ok(position)
    }
}
