//! Lines as an author wrote them: where they are in a behaviour, and their ids.

use troupe_logic::{Name, Term};
use troupe_model::{Behaviour, Step, digest};

/// Each act of `behaviour` as its author wrote it.
pub(crate) fn written_lines(behaviour: &Behaviour) -> impl Iterator<Item = &Term> {
    behaviour
        .all_steps()
        .into_iter()
        .flat_map(|step| if let Step::Act(acts) = step { &acts[..] } else { &[] })
}

/// An id for an act's words that changes only with their wording, wherever they are moved to. A line
/// that passes on a hint is a different line for each hint.
pub(crate) fn line_id(written: &Term, hint: Option<&Term>) -> Option<Name> {
    let text = written.args().iter().find_map(Term::as_text)?;
    let hint = hint.and_then(Term::as_text).filter(|_| text.contains("{Hint}")).map_or("", Name::as_str);
    Some(format!("{:012x}", digest(&[text.as_bytes(), hint.as_bytes()]) >> 16).into())
}
