//! Puts people's words into a page as text.

use troupe_model::text::clean;

/// On one line. It is safe between tags, and in an attribute in double quotes.
pub(super) fn text(words: &str) -> String {
    clean(words).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

pub(super) fn code(words: &str) -> String {
    format!("<code>{}</code>", text(words))
}

/// An empty line starts a new one.
pub(super) fn paragraphs(words: &str) -> String {
    let paragraphs = words.split("\n\n").map(text).filter(|paragraph| !paragraph.is_empty());
    paragraphs.map(|paragraph| format!("<p>{paragraph}</p>\n")).collect()
}

/// With its lines and their indentation kept.
pub(super) fn block(words: &str) -> String {
    let line = |line: &str| " ".repeat(line.len() - line.trim_start_matches([' ', '\t']).len()) + &text(line);
    format!("<pre>{}</pre>\n", words.lines().map(line).collect::<Vec<_>>().join("\n"))
}
