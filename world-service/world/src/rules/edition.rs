//! Loads a pack into a story, which may have been played under an earlier edition of it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use troupe_diagnostics::Mistakes;
use troupe_language::listed;
use troupe_logic::{Fact, Term};
use troupe_model::{Changes, Id, Seed};

use super::Runtime;
use super::situation::MAX_CONTAINMENT;
use crate::{CompiledPack, Edition, Home, Library, Record, State};

/// How many of the repairs that an edit makes are listed in its warning.
const REPAIRS_LISTED: usize = 20;

#[derive(Debug, thiserror::Error)]
pub enum PackError {
    #[error("the pack has mistakes: {0}")]
    Mistakes(#[from] Mistakes),
    #[error("the stored story is of another world: it belongs to {stored}, and this pack is {given}")]
    AnotherWorld { stored: String, given: String },
    #[error("this pack would take away what the stored story still uses: {}", listed(.0, "and"))]
    InUse(Vec<String>),
}

impl Edition {
    /// A digest of all that the pack says, however its files were laid out. A newer library does not change it.
    pub fn digest(&self) -> u64 {
        troupe_model::digest(&[&self.content()])
    }

    /// A digest of all that decides a story under this edition: the pack, and its library if it has one.
    pub fn digest_with_library(&self) -> u64 {
        match self.library.is_empty() {
            true => self.digest(),
            false => troupe_model::digest(&[&self.content(), &self.library.content()]),
        }
    }

    fn content(&self) -> Vec<u8> {
        let Self { world, characters, stock, bodies, guests, pictures, library: _, provenance: _ } = self;
        serde_json::to_vec(&(world, characters, stock, bodies, guests, pictures)).unwrap_or_default()
    }
}

impl Runtime {
    /// Takes up `state` where it left off. `seed` is used only if it is empty.
    pub fn open(
        state: State,
        seed: Seed,
        edition: Edition,
        library: Arc<Library>,
    ) -> Result<Self, PackError> {
        let mut runtime = Self::stored(state, library);
        if runtime.state.edition.is_none() {
            runtime.record(Record::Seed(seed));
        }
        runtime.follow_files(edition, &[])?;
        Ok(runtime)
    }

    /// The story as `state` has it, with nothing recorded. Its pack is compiled without being checked again,
    /// and `library` stands in for whatever the stored one lacks.
    pub fn stored(state: State, library: Arc<Library>) -> Self {
        let edition = state.amended(&library);
        Self {
            compiled: Arc::new(CompiledPack::compile(&edition.world, &mut Mistakes::default())),
            provenance: edition.provenance.clone(),
            edition,
            library,
            now: state.tick,
            state,
            entries: Vec::new(),
            failures: Default::default(),
        }
    }

    /// Loads the pack that the world was given, unless an operator has replaced that very one. So a
    /// restart or a standby does not undo a push.
    pub fn follow_files(&mut self, edition: Edition, connected: &[Id]) -> Result<bool, PackError> {
        let moved = self.new_home(&edition);
        let is_pushed_over = self.state.pushed_over.is_some_and(|replaced| replaced == edition.digest());
        let changed = match self.state.edition() {
            // The pushed pack stays, and is loaded again only for what the library has gained.
            Some(pushed) if is_pushed_over => self.load(pushed.clone())?,
            _ => {
                let changed = self.replace(edition, None, connected)?;
                if self.state.pushed_over.is_some() {
                    self.record(Record::Adopt);
                }
                changed
            }
        };
        if let Some(home) = moved {
            self.record(Record::Home(home));
        }
        Ok(changed)
    }

    /// Where the world's files now are, if `edition` shows that they have moved.
    fn new_home(&self, edition: &Edition) -> Option<Home> {
        // A world that cannot use its own files falls back on the stored pack, which says nothing new.
        let stored = &self.state.edition()?.provenance;
        let home = edition.provenance.home.clone().filter(|home| stored.home.as_ref() != Some(home))?;
        let home = self.state.home()?.moved_to(home);
        // In lockstep, an entry more would shift the positions of a fork from those of its original.
        (!self.state.is_lockstep && self.state.home.as_ref() != Some(&home)).then_some(home)
    }

    /// Loads an edition of this story's world, and keeps the old one to go back to.
    pub fn replace(
        &mut self,
        edition: Edition,
        pushed_over: Option<u64>,
        connected: &[Id],
    ) -> Result<bool, PackError> {
        self.state.check_world(&edition)?;
        self.load_after(
            self.state.edition.as_ref().map(|_| Record::Replace { pushed_over }),
            edition,
            connected,
        )
    }

    /// Loads an edition, and says whether anything was different. After an error nothing has changed.
    pub fn load(&mut self, edition: Edition) -> Result<bool, PackError> {
        self.load_after(None, edition, &[])
    }

    /// Loads an edition, and records `notice` first if its pack is a different one.
    ///
    /// Every edition comes in here, so this is also the migration: an edition from an older Troupe gains
    /// the definitions that its library lacks. That is journaled as a new edition of the same pack.
    fn load_after(
        &mut self,
        mut notice: Option<Record>,
        mut edition: Edition,
        connected: &[Id],
    ) -> Result<bool, PackError> {
        edition.library = edition.library.upgraded(&self.library);
        if let Some(old) = &self.state.edition {
            for guest in old
                .guests
                .iter()
                .filter(|guest| !edition.world.cast.contains_key(*guest))
                .cloned()
                .collect::<Vec<_>>()
            {
                edition
                    .world
                    .cast
                    .extend(old.world.cast.get(&guest).map(|member| (guest.clone(), member.clone())));
                edition.guests.insert(guest);
            }
            if old.content() == edition.content() {
                if old.library == edition.library {
                    self.provenance = edition.provenance;
                    return Ok(false);
                }
                notice = None;
            }
        }
        let (pack, mut mistakes) = (Arc::new(edition), Mistakes::default());
        let edition = self.state.amendments.over(&Arc::new(pack.complete(&self.library)));
        let compiled = CompiledPack::compile(&edition.world, &mut mistakes);
        let compiled = mistakes.or(compiled)?;
        let changes = self.changes_to(&compiled, connected)?;
        (self.compiled, self.provenance, self.edition) =
            (Arc::new(compiled), pack.provenance.clone(), edition);
        if let Some(notice) = notice {
            self.record(notice);
        }
        self.record(Record::Pack(pack));
        self.change_quietly(changes, None);
        Ok(true)
    }

    /// The author's edits, applied wherever play has not already had its own say. An edit that removes
    /// what play has used is repaired with a warning, or refused if that would disturb a `connected` player.
    pub(super) fn changes_to(&self, new: &CompiledPack, connected: &[Id]) -> Result<Changes, PackError> {
        let (old, facts) = (&*self.compiled, &self.state.facts);
        let dropped = self.removed_by(new);

        let withdrawn: BTreeSet<&Fact> = old.facts.difference(&new.facts).collect();
        let destroyed = |id: &Id| old.entities.contains_key(id) && facts.value("kind", id).is_none();
        let overtaken: BTreeSet<_> = withdrawn
            .iter()
            .filter(|fact| !facts.contains(fact))
            // A way that went with its place is free for another.
            .filter(|fact| !matches!(fact.term().parts(), ("exit" | "way", [_, _, Term::Atom(to)]) if destroyed(to)))
            .map(|fact| (fact.name(), fact.subject()))
            .collect();
        let placed_in_play = |fact: &Fact| {
            fact.name() == "in"
                && facts.with_first("in", 2, &fact.args()[0]).iter().any(|now| !withdrawn.contains(now))
        };
        let stands_elsewhere = |fact: &Fact| {
            let whereabouts = |name| facts.with_first(name, 2, &fact.args()[0]);
            matches!(fact.term().parts(), ("spot", [_, _]))
                && (whereabouts("in").iter().any(|now| !old.facts.contains(now))
                    || whereabouts("spot").iter().any(|now| !withdrawn.contains(now)))
        };
        let added = new.facts.difference(&old.facts).filter(|fact| {
            !(facts.contains(fact)
                || overtaken.contains(&(fact.name(), fact.subject()))
                || fact.subject().is_some_and(destroyed)
                || placed_in_play(fact)
                || stands_elsewhere(fact))
        });
        let mut changes = Changes { added: added.cloned().collect(), removed: Vec::new() };
        let mentions_dropped = |fact: &Fact| {
            // A class may share its name with a thing.
            let ids =
                if fact.name() == "kind" { &fact.args()[..fact.args().len().min(1)] } else { fact.args() };
            ids.iter().filter_map(Term::as_atom).any(|id| dropped.contains(id))
        };
        let changed_game =
            |table: &Term| facts.with_first("game", 2, table).iter().any(|game| withdrawn.contains(game));
        let of_another_game =
            |fact: &Fact| matches!(fact.term().parts(), ("moves", [table, _]) if changed_game(table));
        let gone = withdrawn
            .iter()
            .copied()
            .filter(|fact| facts.contains(fact))
            .chain(facts.iter().filter(|fact| mentions_dropped(fact) || of_another_game(fact)));
        changes.removed = gone.cloned().collect();
        let mut disturbances = self.rehouse(new, &dropped, &mut changes);
        disturbances.extend(self.end_games(&mut changes));
        changes.removed.sort();
        changes.removed.dedup();

        let mut in_use: Vec<String> = (disturbances.iter())
            .filter(|disturbance| disturbance.affects.iter().any(|id| connected.contains(id)))
            .map(|disturbance| disturbance.cause.clone())
            .collect();
        for player in facts.subjects("kind", &"player".into()).filter(|id| new.entities.contains_key(*id)) {
            in_use.push(format!("a player is named \"{player}\", which the pack now uses as an id"));
        }
        in_use.extend(
            self.ring(&changes).map(|id| format!("\"{id}\" would be inside itself, as play has left things")),
        );
        if !in_use.is_empty() {
            return Err(PackError::InUse(in_use));
        }
        let mut repairs: Vec<String> =
            disturbances.into_iter().map(|disturbance| disturbance.repair).collect();
        if repairs.len() > REPAIRS_LISTED {
            let more = repairs.split_off(REPAIRS_LISTED).len();
            repairs.push(format!("there are {more} more such changes"));
        }
        if !repairs.is_empty() {
            self.situation()
                .fail(format!("the pack has lost what the story used, so {}", listed(&repairs, "and")));
        }
        Ok(changes)
    }

    /// Something that the author has put into what play has put into it.
    fn ring<'c>(&self, changes: &'c Changes) -> Option<&'c Term> {
        let moves: BTreeMap<&Term, &Term> = changes
            .added
            .iter()
            .filter_map(|fact| match fact.term().parts() {
                ("in", [thing, holder]) => Some((thing, holder)),
                _ => None,
            })
            .collect();
        let holder = |id: &Term| {
            moves.get(id).copied().or_else(|| self.state.facts.value("in", id.as_atom()?)).cloned()
        };
        moves.keys().copied().find(|thing| {
            std::iter::successors(holder(thing), holder).take(MAX_CONTAINMENT).any(|above| above == **thing)
        })
    }
}
