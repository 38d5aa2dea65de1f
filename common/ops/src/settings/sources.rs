//! Turns a file, an environment and flags into assignments that remember where they were made.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

use config::{FileFormat, Format, Map, Value, ValueKind};
use troupe_diagnostics::suggestion;
use troupe_textfile::Error;

use super::{Flag, KEYS, SettingsError, unknown_key};
use crate::access::without_secrets;

const VARIABLE_PREFIX: &str = "TROUPE_";
const FILE_VARIABLE: &str = "TROUPE_CONFIG";

/// Far above any real settings file, so that a wrong path fails rather than fills memory.
const MAX_FILE_MIB: u64 = 1;

/// One value for one key, neither of them checked yet.
pub(super) struct Assignment {
    pub place: String,
    pub key: String,
    pub value: String,
}

impl From<&Flag> for Assignment {
    fn from(flag: &Flag) -> Self {
        Self { place: flag.name.into(), key: flag.key.into(), value: flag.value.clone() }
    }
}

/// A file that somebody named must exist; the default one need not.
pub(super) fn choose_file<'a>(
    file: Option<&'a Path>,
    default_file: &'a Path,
    environment: &'a [(OsString, OsString)],
) -> Result<Option<&'a Path>, SettingsError> {
    if file.is_some() {
        return Ok(file);
    }
    match environment.iter().find(|(name, _)| name == FILE_VARIABLE) {
        Some((_, path)) if path.is_empty() => Err(malformed(FILE_VARIABLE, "the path is empty")),
        Some((_, path)) => Ok(Some(Path::new(path))),
        None => Ok(default_file.exists().then_some(default_file)),
    }
}

pub(super) fn from_file(path: &Path) -> Result<Vec<Assignment>, SettingsError> {
    let place = path.display().to_string();
    let text = troupe_textfile::read(path, MAX_FILE_MIB).map_err(|error| match error {
        Error::Io(cause) => SettingsError::Unreadable { path: path.into(), cause },
        Error::TooLarge { max_mib } => {
            malformed(&place, format!("a settings file may hold at most {max_mib} MiB"))
        }
        Error::NotText { .. } => malformed(&place, error.to_string()),
    })?;
    let table = FileFormat::Toml.parse(None, &text).map_err(|error| {
        // The error quotes the faulty line, in which a space pasted from a web page looks like any other.
        let error = error.to_string();
        let has_wide_space = error.contains(|c: char| c.is_whitespace() && !c.is_ascii());
        let advice = if has_wide_space { "; retype this line's no-break or wide spaces" } else { "" };
        malformed(&place, without_secrets(error.trim_end()) + advice)
    })?;
    let mut assignments = Vec::new();
    flatten(&place, "", table, &mut assignments)?;
    Ok(assignments)
}

fn flatten(
    place: &str,
    prefix: &str,
    table: Map<String, Value>,
    assignments: &mut Vec<Assignment>,
) -> Result<(), SettingsError> {
    // Sorted, so that a file with two mistakes always reports the same one.
    for (name, value) in BTreeMap::from_iter(table) {
        let key = format!("{prefix}{name}");
        let heading = format!("{key}.");
        let is_key = KEYS.contains(&key.as_str());
        let is_heading = KEYS.iter().any(|known| known.starts_with(&heading));
        match value.kind {
            ValueKind::Table(table) if is_heading || !(is_key || table.is_empty()) => {
                flatten(place, &heading, table, assignments)?;
            }
            kind @ (ValueKind::String(_) | ValueKind::I64(_) | ValueKind::Boolean(_)) => {
                assignments.push(Assignment { place: place.into(), key, value: kind.to_string() });
            }
            _ if is_key => return Err(malformed(place, format!("{key} must be a string or a whole number"))),
            _ => return Err(unknown_key(place.into(), key)),
        }
    }
    Ok(())
}

/// `config::Environment` is no use here: it forgets how a variable was spelled, and so cannot name it.
pub(super) fn from_environment(
    environment: &[(OsString, OsString)],
) -> Result<Vec<Assignment>, SettingsError> {
    let variables: Vec<String> = KEYS.iter().map(|key| variable(key)).collect();
    let mut assignments = Vec::new();
    for (name, value) in environment {
        let name = name.to_string_lossy().into_owned();
        if !name.starts_with(VARIABLE_PREFIX) || name == FILE_VARIABLE {
            continue;
        }
        let Some(index) = variables.iter().position(|known| *known == name) else {
            let suggestion = suggestion(&name, variables.iter().map(String::as_str).chain([FILE_VARIABLE]));
            return Err(SettingsError::UnknownKey { place: "the environment".into(), name, suggestion });
        };
        let value = value.to_str().ok_or_else(|| malformed(&name, "the value is not UTF-8"))?;
        assignments.push(Assignment { place: name, key: KEYS[index].into(), value: value.into() });
    }
    Ok(assignments)
}

/// Two underscores stand for the dot, because keys have underscores of their own.
pub(super) fn variable(key: &str) -> String {
    format!("{VARIABLE_PREFIX}{}", key.replace('.', "__").to_uppercase())
}

fn malformed(place: &str, problem: impl Into<String>) -> SettingsError {
    SettingsError::Malformed { place: place.into(), problem: problem.into() }
}
