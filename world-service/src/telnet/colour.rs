//! ANSI colour. It is added to text that has been cleaned and wrapped, so no words can bring a code of their own.

const RESET: &str = "\x1b[0m";
const PLACE: &str = "\x1b[1;36m";
const EXITS: &str = "\x1b[32m";
const SPEECH: &str = "\x1b[33m";

/// What one line of text is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum LineKind {
    PlaceName,
    Exits,
    Prose,
}

/// Colours the rows of one wrapped line. Each row ends in the usual colour.
pub(super) fn paint(rows: &mut [String], kind: LineKind) {
    let whole = match kind {
        LineKind::PlaceName => PLACE,
        LineKind::Exits => EXITS,
        LineKind::Prose => return paint_speech(rows),
    };
    for row in rows {
        *row = format!("{whole}{row}{RESET}");
    }
}

/// Speech ends its line. It is coloured from the line's first quotation mark, so that a mark within a player's
/// words cannot pass for their end.
fn paint_speech(rows: &mut [String]) {
    let first = rows.iter().enumerate().find_map(|(row, text)| Some((row, text.find('"')?)));
    let ends_in_quote = rows.last().is_some_and(|row| row.ends_with('"'));
    let (Some((first_row, start)), true) = (first, ends_in_quote) else { return };
    for (index, row) in rows[first_row..].iter_mut().enumerate() {
        row.insert_str(if index == 0 { start } else { 0 }, SPEECH);
        row.push_str(RESET);
    }
}
