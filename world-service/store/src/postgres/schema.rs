//! The format of a store in PostgreSQL.

use std::time::Duration;

use tokio_postgres::error::SqlState;

use super::fault::Fault;
use super::link::Link;
use crate::{FIRST_FORMAT, FORMAT, Piece, StoreError};

/// Format 1. Entries are `text`, because `jsonb` refuses `\u0000` and reorders keys. A table with a `single`
/// column has at most one row. `epoch` must be a key: see `Lease::fence`.
const TABLES: &str = "
    CREATE TABLE troupe.format (application text PRIMARY KEY, version bigint NOT NULL);
    CREATE TABLE troupe.writer (
        epoch bigint PRIMARY KEY, token uuid NOT NULL, holder text NOT NULL, expires timestamptz NOT NULL);
    CREATE TABLE troupe.journal (position bigint PRIMARY KEY, is_event boolean NOT NULL, entry text NOT NULL);
    CREATE TABLE troupe.checkpoint (name text PRIMARY KEY, position bigint NOT NULL, data bytea NOT NULL);
    CREATE TABLE troupe.snapshot (
        position bigint NOT NULL, state text NOT NULL, single boolean PRIMARY KEY DEFAULT true CHECK (single));
    CREATE TABLE troupe.trimmed (
        position bigint NOT NULL, single boolean PRIMARY KEY DEFAULT true CHECK (single));
    CREATE TABLE troupe.probe (filler text NOT NULL, single boolean PRIMARY KEY DEFAULT true CHECK (single));
    ALTER TABLE troupe.probe ALTER filler SET STORAGE EXTERNAL;
    INSERT INTO troupe.writer VALUES (0, gen_random_uuid(), '', '1970-01-01');
    INSERT INTO troupe.trimmed VALUES (0);
    INSERT INTO troupe.probe VALUES ('');";

/// What format 2 adds.
pub(super) const CHECKSUM_TABLES: &str = "
    ALTER TABLE troupe.journal ADD previous bigint NOT NULL DEFAULT 0, ADD checksum bigint NOT NULL DEFAULT 0;
    CREATE TABLE troupe.checksum (name text PRIMARY KEY, position bigint NOT NULL, value bigint NOT NULL);
    INSERT INTO troupe.checksum VALUES ('head', 0, 0);";

pub(super) const START: &str = "SELECT position FROM troupe.trimmed";

pub(super) enum Found {
    Nothing,
    /// An administrator made it, for a role that may not.
    EmptySchema,
    /// A store, and its format.
    Store(i64),
}

/// Writes nothing. Whatever is there must be a store that this build can read.
pub(super) fn inspect(link: &Link, patience: Duration) -> Result<Found, StoreError> {
    let place = link.place();
    let query = "SELECT EXISTS (SELECT FROM pg_class WHERE relnamespace = schema.oid)
            OR EXISTS (SELECT FROM pg_proc WHERE pronamespace = schema.oid)
        FROM pg_namespace schema WHERE nspname = 'troupe'";
    let schema = link.read(query, Vec::new(), patience).map_err(|fault| fault.at(place))?;
    match schema
        .first()
        .map(|row| row.try_get(0))
        .transpose()
        .map_err(|error| Fault::from(error).at(place))?
    {
        None => return Ok(Found::Nothing),
        Some(false) => return Ok(Found::EmptySchema),
        Some(true) => {}
    }
    let query = "SELECT version FROM troupe.format WHERE application::text = 'troupe'";
    let format = match link.read(query, Vec::new(), patience) {
        Ok(rows) => rows.first().and_then(|row| row.try_get(0).ok()),
        Err(Fault { code: Some(SqlState::UNDEFINED_TABLE | SqlState::UNDEFINED_COLUMN), .. }) => None,
        Err(fault) => return Err(fault.at(place)),
    };
    match format {
        Some(format @ FIRST_FORMAT..=FORMAT) => Ok(Found::Store(format)),
        Some(format) if format > FORMAT => Err(StoreError::Newer { place: place.into(), format }),
        _ => Err(StoreError::Foreign(place.into())),
    }
}

/// Makes an empty store if there is none.
pub(super) fn ensure(link: &Link, patience: Duration) -> Result<(), StoreError> {
    let schema = match inspect(link, patience)? {
        Found::Store(_) => return Ok(()),
        Found::EmptySchema => "",
        Found::Nothing => "CREATE SCHEMA troupe;",
    };
    let create =
        format!("{schema} {TABLES} {CHECKSUM_TABLES} INSERT INTO troupe.format VALUES ('troupe', {FORMAT})");
    match link.write(create, patience) {
        Ok(_) => Ok(()),
        // Another world made it first.
        Err(fault) if !fault.is_passing && matches!(inspect(link, patience)?, Found::Store(_)) => Ok(()),
        Err(fault) => Err(fault.at(link.place())),
    }
}

/// A number in an answer. One that is absent comes of a row that every store has.
pub(super) fn number(place: &str, text: Option<&String>) -> Result<u64, StoreError> {
    let damaged = || StoreError::damaged(place, Piece::Store, "its writer table has no valid row");
    text.and_then(|text| text.parse().ok()).ok_or_else(damaged)
}
