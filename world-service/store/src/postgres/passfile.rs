//! Looks a password up in libpq's password file, `~/.pgpass`.

use std::io::{self, ErrorKind};
use std::mem;
use std::path::Path;

const MAX_FILE_MIB: u64 = 1;

/// The password of the first line that matches this host, port, database and user.
pub(super) fn look_up(file: &Path, wanted: [&str; 4]) -> io::Result<Option<String>> {
    let metadata = match file.metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        metadata => metadata?,
    };
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::mode(&metadata) & 0o077 != 0 {
        return Err(io::Error::other("others can read it; use chmod 600"));
    }
    let text = troupe_textfile::read(file, MAX_FILE_MIB).map_err(io::Error::other)?;
    Ok(text.lines().filter(|line| !line.starts_with('#')).find_map(|line| {
        let mut fields = fields(line).into_iter();
        let is_match = |wanted: &&str| fields.next().is_some_and(|field| field == "*" || field == *wanted);
        if wanted.iter().all(is_match) { fields.next() } else { None }
    }))
}

/// A backslash escapes a colon or a backslash.
fn fields(line: &str) -> Vec<String> {
    let (mut fields, mut field, mut letters) = (Vec::new(), String::new(), line.chars());
    while let Some(letter) = letters.next() {
        match letter {
            ':' => fields.push(mem::take(&mut field)),
            '\\' => field.push(letters.next().unwrap_or('\\')),
            _ => field.push(letter),
        }
    }
    fields.push(field);
    fields
}
