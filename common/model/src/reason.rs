//! The form of a reason: a sentence that a designer can read, and then the logic behind it.

const LOGIC: &str = " Logic: ";

/// `sentence` has no full stop.
pub fn with_logic(sentence: &str, logic: &str) -> String {
    [sentence, ".", LOGIC, logic].concat()
}

/// The sentence, and the logic if there is any. A faculty or a mind from outside Troupe need give none.
pub fn split(reason: &str) -> (&str, Option<&str>) {
    reason.rsplit_once(LOGIC).map_or((reason, None), |(sentence, logic)| (sentence, Some(logic)))
}
