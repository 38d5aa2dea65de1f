//! Fills in the variables of a line.

use troupe_logic::{Bindings, Term};
use troupe_model::text::{Piece, capitalised, ends_sentence, escaped, pieces};

use crate::character::lines::variable;
use crate::cycle::Context;

/// `act` with its variables and those of its texts filled in. `None` if a text has one with
/// no value.
pub(crate) fn fill_act(cx: &Context<'_>, act: &Term, bindings: &Bindings) -> Option<Term> {
    let (name, args) = act.parts();
    let args = args.iter().map(|arg| match arg {
        Term::Text(text) if name == "gesture" => gesture(text, bindings).map(Term::text),
        Term::Text(text) => fill_text(cx, text, bindings, true).map(Term::text),
        _ => Some(arg.bound(bindings)),
    });
    Some(Term::new(name, args.collect::<Option<Vec<_>>>()?))
}

/// Unless `whole`, the text is to go inside another line, and so does not start a sentence.
pub(crate) fn fill_text(cx: &Context<'_>, text: &str, bindings: &Bindings, whole: bool) -> Option<String> {
    let mut said = String::new();
    for (_, piece) in pieces(text).ok()? {
        let words = match piece {
            Piece::Plain(plain) => {
                said.push_str(plain);
                continue;
            }
            Piece::Braced(name) => match (bindings.get(name)?, &cx.persona.calls) {
                (Term::Atom(id), Some(calls)) if name == "Who" && cx.is_a(id, "player") => calls.clone(),
                (Term::Atom(id), _) => cx.beliefs.called(id),
                (Term::Text(text), _) => text.to_string(),
                (other, _) => other.to_string(),
            },
        };
        said.push_str(&if ends_sentence(&said) && (whole || !said.is_empty()) {
            capitalised(&words)
        } else {
            words
        });
    }
    Some(said)
}

/// A gesture keeps its braces, with ids for variables, so that the narrator can say "you".
fn gesture(text: &str, bindings: &Bindings) -> Option<String> {
    let filled = pieces(text).ok()?.into_iter().map(|(_, piece)| match piece {
        Piece::Plain(plain) => Some(escaped(plain)),
        Piece::Braced(inside) => Some(match variable(inside).map(|name| (bindings.get(&name), name)) {
            None => format!("{{{inside}}}"),
            Some((value, name)) => match value? {
                Term::Atom(id) => format!("{{{}}}", inside.replace(name.as_str(), &format!("#{id}"))),
                Term::Text(text) => escaped(text),
                other => escaped(&other.to_string()),
            },
        }),
    });
    filled.collect()
}
