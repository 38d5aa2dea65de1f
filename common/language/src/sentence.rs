//! Capitals and lists.

/// `text` with a capital as its first letter.
pub fn capitalised(text: &str) -> String {
    let mut chars = text.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}

/// Whether the next word after `text` would start a sentence.
pub(crate) fn ends_sentence(text: &str) -> bool {
    let text = text.trim_end();
    text.is_empty()
        || (text.trim_end_matches(['"', '\'']).ends_with(['.', '!', '?']) && !text.ends_with("..."))
}

/// Whether `text` is one sentence, and that a question.
pub(crate) fn is_question(text: &str) -> bool {
    text.find(['.', '!', '?']).is_some_and(|end| &text[end..] == "?")
}

/// Joins items as English does: "a, b and c".
pub fn listed(items: &[impl AsRef<str>], conjunction: &str) -> String {
    let items: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
    match items.split_last() {
        None => String::new(),
        Some((last, [])) => (*last).into(),
        Some((last, rest)) => format!("{} {conjunction} {last}", rest.join(", ")),
    }
}
