//! Fills in the variables of a line, and carries its meaning.

use troupe_language::{Meaning, bind_gesture, fill};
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

/// The variable that holds what a line means, in the form that [`meaning_term`] gives.
pub(crate) const MEANING: &str = "Meaning";

/// A meaning as a value that a run can keep. It has no other sentences, and no variables.
pub(crate) fn meaning_term(meaning: &Meaning) -> Term {
    let ground =
        |term: &Term| term.replaced(&|part| matches!(part, Term::Var(_)).then(|| Term::atom("nothing")));
    let args = [
        (&meaning.intent).into(),
        Term::list(meaning.to.iter().map(Term::from)),
        Term::list(meaning.about.iter().map(Term::from)),
        Term::list(meaning.content.iter().map(ground)),
        Term::Int(meaning.is_denied.into()),
    ];
    Term::new("meaning", args)
}

pub(crate) fn meaning_of(term: &Term) -> Option<Meaning> {
    let ("meaning", [Term::Atom(intent), to, about, content, Term::Int(denied)]) = term.parts() else {
        return None;
    };
    Some(Meaning {
        to: to.as_list()?.first().and_then(Term::as_atom).cloned(),
        about: about.as_list()?.iter().filter_map(Term::as_atom).cloned().collect(),
        is_denied: *denied != 0,
        ..Meaning::new(intent, content.as_list()?.first().cloned())
    })
}
