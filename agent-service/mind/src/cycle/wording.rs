//! Fills in the variables of a line.

use troupe_language::{bind_gesture, fill};
use troupe_logic::{Bindings, Term};

use crate::cycle::Context;

/// `act` with its variables and those of its texts filled in. `None` if a text has one with
/// no value.
pub(crate) fn fill_act(cx: &Context<'_>, act: &Term, bindings: &Bindings) -> Option<Term> {
    let (name, args) = act.parts();
    let args = args.iter().map(|arg| match arg {
        Term::Text(text) if name == "gesture" => bind_gesture(text, bindings).map(Term::text),
        Term::Text(text) => fill_text(cx, text, bindings, true).map(Term::text),
        _ => Some(arg.bound(bindings)),
    });
    Some(Term::new(name, args.collect::<Option<Vec<_>>>()?))
}

/// Unless `whole`, the text is to go inside another line, and so does not start a sentence.
pub(crate) fn fill_text(cx: &Context<'_>, text: &str, bindings: &Bindings, whole: bool) -> Option<String> {
    fill(text, whole, |name| {
        Some(match (bindings.get(name)?, &cx.persona.calls) {
            (Term::Atom(id), Some(calls)) if name == "Who" && cx.is_a(id, "player") => calls.clone(),
            (Term::Atom(id), _) => cx.beliefs.called(id),
            (Term::Text(text), _) => text.to_string(),
            (other, _) => other.to_string(),
        })
    })
}
