//! What the faculties' ids and sources stand for, to whoever explains an act.

use troupe_logic::Name;

use crate::cycle::Context;
use crate::cycle::choice::is_routine;
use crate::cycle::reasons::quoted;
use crate::memory::episodes::Motive;

/// What an author would call the behaviour with this id: `the thread "water the pony"`.
pub(crate) fn described(cx: &Context<'_>, id: &Name) -> String {
    let mut parts = id.trim_start_matches("own.").split('.');
    let (table, name) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    match table {
        _ if is_routine(cx, id) => "the daily routine".into(),
        "thread" | "response" | "behaviour" | "reading" => format!("the {table} {}", quoted(name)),
        "state" => format!("the interaction {}", quoted(name)),
        "social" => format!("the social rule {}", quoted(name)),
        "voice" => format!("a line of the class {}", quoted(name)),
        "duty" => "the work of a duty".into(),
        "plan" => "a step of a plan".into(),
        "game" => "a move in a game".into(),
        "problem" => format!("a hint for {}", quoted(name)),
        "hint" => "the following of a hint".into(),
        "learning" | "lesson" => "a lesson".into(),
        "talk" | "news" | "occasion" => "something that it had to say".into(),
        _ => quoted(&id.replace('.', " ")),
    }
}

/// Whether the behaviour with this id is a thread, of the character's own or of a place.
pub(crate) fn is_thread(id: &Name) -> bool {
    id.trim_start_matches("own.").starts_with("thread.")
}

/// What a character gives as its motive for an act that had this source.
pub(crate) fn motive_of(source: &str) -> Option<Motive> {
    match source {
        "duty" => Some(Motive::Duty),
        "plan" => Some(Motive::Plan),
        _ => None,
    }
}
