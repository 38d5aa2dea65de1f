//! Fills in the variables of a line, and carries its meaning.

use troupe_language::{Meaning, bind_gesture, fill};
use troupe_logic::{Bindings, Term};
use troupe_model::payload;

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

/// The first of `acts` without its `{Line}`, if its action can be done with no words. A plan or a lesson is never
/// passed on in silence.
pub(crate) fn without_line(cx: &Context<'_>, acts: &[Term]) -> Option<Term> {
    let (name, args) = acts.first()?.parts();
    let is_line = |arg: &Term| matches!(arg, Term::Var(name) if name == "Line") || arg.as_text().is_some();
    let words = args.iter().position(is_line).filter(|_| !args.iter().any(payload::is_payload))?;
    let mut wordings = cx.definitions.action(name)?.wordings.iter();
    wordings.find(|wording| wording.params().all(|param| param != words))?;
    Some(Term::new(name, args.iter().map(|arg| if is_line(arg) { Term::var("_") } else { arg.clone() })))
}

/// The variable that holds what a line means, in the form that [`meaning_term`] gives.
pub(crate) const MEANING: &str = "Meaning";

/// The variable that holds why a line is a lie.
pub(crate) const LIE: &str = "Lie";

/// `term`, with `nothing` for each variable.
pub(crate) fn ground(term: &Term) -> Term {
    term.replaced(&|part| matches!(part, Term::Var(_)).then(|| Term::atom("nothing")))
}

/// A meaning as a value that a run can keep.
pub(crate) fn meaning_term(meaning: &Meaning) -> Term {
    let kept =
        |one: &Meaning| Meaning { content: one.content.as_ref().map(ground), is_given: true, ..one.clone() };
    let whole = Meaning { also: meaning.also.iter().map(kept).collect(), ..kept(meaning) };
    Term::new("meaning", [Term::text(serde_json::to_string(&whole).unwrap_or_default())])
}

pub(crate) fn meaning_of(term: &Term) -> Option<Meaning> {
    let ("meaning", [Term::Text(json)]) = term.parts() else { return None };
    serde_json::from_str(json).ok()
}
