//! Takes secrets out of an error that quotes what somebody typed, perhaps in the wrong place.

use super::token::PREFIX;

/// The text without any token, or any password in a URL.
pub fn without_secrets(text: &str) -> String {
    text.split_inclusive(char::is_whitespace).map(hidden).collect()
}

fn hidden(word: &str) -> String {
    let login =
        word.find("://").map(|scheme| scheme + 3).zip(word.rfind('@')).filter(|(start, end)| start < end);
    let in_login = login.and_then(|(start, end)| Some(start + word[start..end].find(':')? + 1..end));
    let after = |mark: &str, ends: fn(char) -> bool| {
        let start = word.find(mark)? + mark.len();
        Some(start..word[start..].find(ends).map_or(word.len(), |length| start + length))
    };
    let secret = in_login
        .or_else(|| after("password=", |letter| letter == '&' || letter.is_whitespace()))
        .or_else(|| after(PREFIX, |letter| !(letter.is_ascii_alphanumeric() || "-_.".contains(letter))));
    match secret {
        Some(secret) => format!("{}…{}", &word[..secret.start], hidden(&word[secret.end..])),
        None => word.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_go_and_the_rest_stays() {
        for (text, expected) in [
            ("at postgres://u:p@ss:é@db:5432/x now", "at postgres://u:…@db:5432/x now"),
            ("postgres://db/x?password=p&user=u\n", "postgres://db/x?password=…&user=u\n"),
            ("troupe1.eyJ-x.Bw_1/ca.crt: no such file", "troupe1.…/ca.crt: no such file"),
            ("postgres://u@db:5432/x: a@b://c", "postgres://u@db:5432/x: a@b://c"),
        ] {
            assert_eq!(without_secrets(text), expected);
        }
    }
}
