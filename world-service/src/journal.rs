//! The world's entries, state and checkpoints, to and from the JSON and bytes that a store holds.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use troupe_model::text::clean;
use troupe_model::{Checkpoint, Id, Position};
use troupe_store::{
    Claim, Commit, Damage, Location, Part, Piece, Reader, Row, Saved, Snapshot, StoreError, Writer,
};
use troupe_world::{Entry, State};

/// Room for most entries, so that writing one does not grow its buffer.
const USUAL_ENTRY_BYTES: usize = 1536;

/// Reads a journal, while its world runs or after. It sees only what is committed.
#[derive(Clone)]
pub struct Journal {
    reader: Reader,
    place: std::sync::Arc<str>,
}

#[derive(Default)]
pub(crate) struct Loaded {
    pub state: State,
    /// The position of the snapshot that it was built on.
    pub snapshot: Position,
    /// Why the stored snapshot was not used.
    pub passed_over: Option<Damage>,
}

impl Journal {
    pub fn open(location: &Location) -> Result<Self, StoreError> {
        Ok(Self { reader: Reader::open(location)?, place: location.to_string().into() })
    }

    /// It holds the entries after the first position, up to the second.
    pub fn bounds(&self) -> Result<(Position, Position), StoreError> {
        self.reader.bounds().map(|bounds| (Position(bounds.start), Position(bounds.head)))
    }

    /// The first page of events after `after` and up to `through`, and the position that it reaches.
    pub fn events(&self, after: Position, through: Position) -> Result<(Vec<Entry>, Position), StoreError> {
        let (rows, reached) = self.reader.events(after.0, through.0)?;
        Ok((rows.iter().map(|row| self.entry(row)).collect::<Result<_, _>>()?, Position(reached)))
    }

    /// The same, with entries of every kind.
    pub fn entries(&self, after: Position, through: Position) -> Result<(Vec<Entry>, Position), StoreError> {
        let entries = self
            .reader
            .rows(after.0, through.0)?
            .iter()
            .map(|row| self.entry(row))
            .collect::<Result<Vec<_>, _>>()?;
        let reached = entries.last().map_or(through, |entry| entry.position);
        Ok((entries, reached))
    }

    /// Every entry after `after` that is there now, read a page at a time. It ends after an error.
    pub fn after(
        &self,
        after: Position,
    ) -> Result<impl Iterator<Item = Result<Entry, StoreError>> + use<>, StoreError> {
        let (journal, head, mut next) = (self.clone(), self.bounds()?.1, Some(after));
        let pages = std::iter::from_fn(move || {
            Some(match journal.entries(next.take().filter(|after| *after < head)?, head) {
                Ok((entries, reached)) => {
                    next = Some(reached);
                    entries.into_iter().map(Ok).collect()
                }
                Err(error) => vec![Err(error)],
            })
        });
        Ok(pages.flatten())
    }

    /// The world's state, from its snapshot or from the very first entry.
    pub fn state(&self, from_snapshot: bool) -> Result<State, StoreError> {
        if from_snapshot { Ok(self.load()?.state) } else { Ok(self.replay(false)?.state) }
    }

    /// A damaged snapshot is passed over, if the journal is whole.
    pub(crate) fn load(&self) -> Result<Loaded, StoreError> {
        match self.replay(true) {
            Err(StoreError::Damaged { damage: damage @ Damage { piece: Piece::Snapshot, .. }, .. })
                if self.bounds()?.0 == Position(0) =>
            {
                Ok(Loaded { passed_over: Some(damage), ..self.replay(false)? })
            }
            loaded => loaded,
        }
    }

    fn replay(&self, from_snapshot: bool) -> Result<Loaded, StoreError> {
        let mut loaded = Loaded::default();
        self.reader.replay(from_snapshot, &mut |part| {
            match part {
                Part::Snapshot(snapshot) => {
                    loaded.state = decode_state(&snapshot).map_err(|damage| self.damaged(damage))?;
                    loaded.snapshot = loaded.state.position;
                }
                Part::Row(row) => loaded.state.apply(&self.entry(&row)?),
            }
            Ok(())
        })?;
        Ok(loaded)
    }

    /// Checks the entries up to `through` that the minds of `cast` need to catch up with.
    pub(crate) fn check_for<'a>(
        &self,
        cast: impl Iterator<Item = (&'a Id, Position)>,
        through: Position,
    ) -> Result<(), StoreError> {
        let saved: BTreeMap<Id, Position> = self.checkpoint_positions()?.into_iter().collect();
        let oldest =
            cast.map(|(id, since)| saved.get(id).copied().unwrap_or(since)).fold(through, Position::min);
        self.reader.check(oldest.max(self.bounds()?.0).0, through.0)
    }

    /// The room that the store takes on its disk.
    pub fn bytes(&self) -> Result<u64, StoreError> {
        self.reader.bytes()
    }

    pub fn checkpoint(&self, character: &Id) -> Result<Option<Checkpoint>, StoreError> {
        let saved = self.reader.checkpoint(character)?;
        Ok(saved.map(|Saved { position, data }| Checkpoint { position: Position(position), data }))
    }

    pub(crate) fn checkpoint_positions(&self) -> Result<Vec<(Id, Position)>, StoreError> {
        let positions = self.reader.checkpoint_positions()?.into_iter();
        Ok(positions.map(|(character, position)| (character.into(), Position(position))).collect())
    }

    fn entry(&self, row: &Row) -> Result<Entry, StoreError> {
        decode_entry(row).map_err(|damage| self.damaged(damage))
    }

    fn damaged(&self, damage: Damage) -> StoreError {
        StoreError::Damaged { place: self.place.to_string(), damage }
    }
}

pub(crate) fn decode_entry(row: &Row) -> Result<Entry, Damage> {
    let damaged = |why| Damage { piece: Piece::entry(row.position), why };
    match decode(row.position, &row.json, |entry: &Entry| entry.position).map_err(damaged)? {
        entry if entry.event_record().is_some() == row.is_event => Ok(entry),
        _ => Err(damaged("it is marked as another kind of entry".into())),
    }
}

pub(crate) fn decode_state(Snapshot { position, json }: &Snapshot) -> Result<State, Damage> {
    decode(*position, json, |state: &State| state.position)
        .map_err(|why| Damage { piece: Piece::Snapshot, why })
}

fn decode<T: DeserializeOwned>(position: u64, json: &str, claimed: fn(&T) -> Position) -> Result<T, String> {
    match serde_json::from_str(json) {
        Ok(value) if claimed(&value).0 == position => Ok(value),
        Ok(value) => Err(format!("it says that it is at {}", claimed(&value))),
        Err(error) => Err(clean(&error.to_string())),
    }
}

pub(crate) fn encode(
    entries: &[Entry],
    checkpoints: Vec<(Id, Checkpoint)>,
    snapshot: Option<&State>,
) -> Result<Commit, StoreError> {
    fn json(value: &impl Serialize) -> Result<String, StoreError> {
        let refusal =
            |error: &dyn std::error::Error| StoreError::Invalid(format!("cannot store that: {error}"));
        let mut json = Vec::with_capacity(USUAL_ENTRY_BYTES);
        serde_json::to_writer(&mut json, value).map_err(|error| refusal(&error))?;
        String::from_utf8(json).map_err(|error| refusal(&error))
    }
    let row = |entry: &Entry| {
        Ok(Row { position: entry.position.0, is_event: entry.event_record().is_some(), json: json(entry)? })
    };
    let saved = |(character, Checkpoint { position, data }): (Id, _)| {
        (character.to_string(), Saved { position: position.0, data })
    };
    Ok(Commit {
        rows: entries.iter().map(row).collect::<Result<_, StoreError>>()?,
        checkpoints: checkpoints.into_iter().map(saved).collect(),
        snapshot: snapshot
            .map(|state| json(state).map(|json| Snapshot { position: state.position.0, json }))
            .transpose()?,
    })
}

/// Writes a story that no world service is running.
pub struct JournalWriter(Option<Writer>);

impl JournalWriter {
    /// It makes a store where there is none.
    pub fn open(location: &Location, name: &str) -> Result<Self, StoreError> {
        Ok(Self(Some(Writer::acquire(
            location,
            &Claim { name: name.into(), lease: Duration::from_secs(10) },
        )?)))
    }

    /// `snapshot` is the state after these entries.
    pub fn commit(
        &mut self,
        entries: &[Entry],
        checkpoints: Vec<(Id, Checkpoint)>,
        snapshot: Option<&State>,
    ) -> Result<(), StoreError> {
        let commit = encode(entries, checkpoints, snapshot)?;
        self.0.iter_mut().try_for_each(|writer| writer.commit(&commit))
    }
}

impl Drop for JournalWriter {
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(Writer::close);
    }
}

/// Commits the entries that `change` gives for a story that is not running.
pub fn amend<E: From<StoreError>>(
    location: &Location,
    change: impl FnOnce(State) -> Result<Vec<Entry>, E>,
) -> Result<(), E> {
    // This comes first, because a writer would make a store where there is none.
    let journal = Journal::open(location)?;
    let mut writer = JournalWriter::open(location, "an amendment")?;
    Ok(writer.commit(&change(journal.state(true)?)?, Vec::new(), None)?)
}
