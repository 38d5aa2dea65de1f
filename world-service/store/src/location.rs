//! Where a store is.

use std::fmt;
use std::path::PathBuf;

use crate::{Database, Environment, StoreError};

/// Neither `Display` nor `Debug` shows a password.
#[derive(Clone, Debug)]
pub enum Location {
    Folder(PathBuf),
    Postgres(Database),
}

impl Location {
    /// A `postgres://` or `postgresql://` URL, or else a folder. `password` is used if the URL has none.
    /// An error never quotes `text`, since in a mistyped URL the password could be anywhere.
    pub fn parse(text: &str, password: Option<String>) -> Result<Self, StoreError> {
        Self::parse_in(&Environment::of_process(), text, password)
    }

    /// As [`Self::parse`], with other variables and files than this process has.
    pub fn parse_in(
        environment: &Environment,
        text: &str,
        password: Option<String>,
    ) -> Result<Self, StoreError> {
        let is_postgres =
            |scheme: &str| ["postgres", "postgresql"].iter().any(|ours| scheme.eq_ignore_ascii_case(ours));
        if let Some((_, rest)) = text.split_once("://").filter(|(scheme, _)| is_postgres(scheme)) {
            return Database::parse(rest, password, environment).map(Self::Postgres);
        }
        let is_keyword = |word: &str| {
            ["password=", "host=", "hostaddr=", "dbname=", "service="].iter().any(|key| word.starts_with(key))
        };
        // Taken for a folder, these would start a new story under a name that holds the password.
        let is_mistyped = text.split_once(':').is_some_and(|(scheme, _)| is_postgres(scheme))
            || text.split_whitespace().any(is_keyword);
        if text.is_empty() || text.contains("://") || is_mistyped {
            let why = "a store is a folder, or a URL such as postgres://USER@HOST/DATABASE";
            return Err(StoreError::Invalid(why.into()));
        }
        Ok(Self::Folder(text.into()))
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Folder(path) => path.display().fmt(f),
            Self::Postgres(database) => database.fmt(f),
        }
    }
}
