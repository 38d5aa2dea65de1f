//! Splits a PostgreSQL URL into libpq's options. No error quotes a value.
//!
//! `tokio-postgres` cannot do this step: it rejects `sslmode=verify-full` and every option that names a file,
//! and it fills in port 5432 where `PGPORT` should apply.

/// Every part of what follows `postgres://`, under the name of the option that could also give it.
/// A later part overrides an earlier one.
pub(super) fn split(url: &str, is_option: fn(&str) -> bool) -> Result<Vec<(String, String)>, String> {
    const ENCODE: &str = "in a password, a name or an option, write @ as %40, / as %2F and ? as %3F";
    let (authority, rest) = url.split_at(url.find(['/', '?']).unwrap_or(url.len()));
    let (login, servers) = authority.split_once('@').unwrap_or(("", authority));
    let (path, query) = rest.split_once('?').unwrap_or((rest, ""));
    // Otherwise part of a password could pass for a host or a database, and be shown.
    if servers.contains('@') || path.contains('@') {
        return Err(ENCODE.into());
    }
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let (hosts, ports): (Vec<_>, Vec<_>) = servers.split(',').map(host_and_port).collect::<Result<_, _>>()?;
    let (hosts, ports, name) = (hosts.join(","), ports.join(","), path.strip_prefix('/').unwrap_or(path));
    let mut parts = Vec::new();
    for (option, value) in
        [("user", user), ("password", password), ("host", &hosts), ("port", &ports), ("dbname", name)]
    {
        if !value.is_empty() {
            parts.push((option.to_owned(), decode(value)?));
        }
    }
    // What follows a password may be more of it, after a `&` that was not encoded.
    let mut follows_password = false;
    for part in query.split('&').filter(|part| !part.is_empty()) {
        let (option, value) = match part.split_once('=') {
            Some(("ssl", "true")) => ("sslmode".into(), "require".into()),
            Some((option, value)) => (decode(option)?, decode(value)?),
            None if query.contains('@') => return Err(ENCODE.into()),
            None => return Err("an option has no value".into()),
        };
        if !is_option(&option) {
            return Err(match (query.contains('@'), follows_password) {
                (true, _) => ENCODE.into(),
                (_, true) => {
                    "an option after the password is not supported; in a password, write & as %26".into()
                }
                _ => format!("the option {option:?} is not supported"),
            });
        }
        follows_password |= option.ends_with("password");
        parts.push((option, value));
    }
    Ok(parts)
}

fn host_and_port(server: &str) -> Result<(&str, &str), &'static str> {
    match server.strip_prefix('[').map(|rest| rest.split_once(']')) {
        None => Ok(server.split_once(':').unwrap_or((server, ""))),
        Some(Some((host, ""))) => Ok((host, "")),
        Some(Some((host, port))) if port.starts_with(':') => Ok((host, &port[1..])),
        Some(_) => Err("write an IPv6 host as [::1] or [::1]:5432"),
    }
}

fn decode(text: &str) -> Result<String, String> {
    let mut pieces = text.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let digits = piece.get(..2).filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
        let byte = digits.and_then(|digits| u8::from_str_radix(digits, 16).ok()).filter(|byte| *byte != 0);
        bytes.push(byte.ok_or("write % as %25")?);
        bytes.extend(piece[2..].bytes());
    }
    String::from_utf8(bytes).map_err(|_| "it is not UTF-8".into())
}
