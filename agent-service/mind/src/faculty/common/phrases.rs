//! Puts rules and sub-tasks into the words of the phrasebook.

use troupe_language::{Noun, Part, Pronoun, PronounForms, Wording, capitalised, indefinite, listed, spaced};
use troupe_logic::{Clause, Name, Term};
use troupe_model::Step;
use troupe_vocabulary::typed_preferring;

use crate::cycle::Context;

/// The `V` of each `name(subject, V)` among `goals`.
fn values<'a>(goals: &'a [Term], name: &'a str, subject: &'a Term) -> impl Iterator<Item = &'a Name> {
    goals.iter().filter_map(move |goal| match goal.parts() {
        (own, [about, Term::Atom(value)]) if own == name && about == subject => Some(value),
        _ => None,
    })
}

/// A constant by its name, and a variable by what `goals` say of it: "a red container".
pub fn noun(cx: &Context<'_>, term: &Term, goals: &[Term]) -> String {
    match (term, values(goals, "type", term).next(), values(goals, "colour", term).next()) {
        // Its file speaks of them, so they are somebody, though it has never seen them.
        (Term::Atom(id), ..)
            if cx.facts().value("called", id).is_none() && cx.persona.toward.contains_key(id) =>
        {
            capitalised(&spaced(id))
        }
        (Term::Atom(id), ..) if cx.facts().value("called", id).is_none() => {
            // What is made in play has a number after its class.
            Noun::particular(spaced(id).trim_end_matches(|c: char| c.is_ascii_digit()).trim_end()).definite()
        }
        (Term::Atom(id), ..) => cx.beliefs.called(id),
        (Term::Var(_), Some(class), Some(colour)) => indefinite(&spaced(&format!("{colour} {class}"))),
        (Term::Var(_), Some(class), None) => indefinite(&spaced(class)),
        (Term::Var(_), None, Some(colour)) => {
            cx.definitions.phrasebook.rule_something_coloured(&spaced(colour))
        }
        (Term::Var(_), None, None) => cx.definitions.phrasebook.rule_something(),
        _ => term.to_string(),
    }
}

/// What follows "is" in saying `goal` of its first argument.
fn predicate(cx: &Context<'_>, goal: &Term, goals: &[Term]) -> Option<String> {
    let book = &cx.definitions.phrasebook;
    Some(match goal.parts() {
        ("not", [denied]) => book.rule_not(&predicate(cx, denied, goals)?),
        (",", inner) => Some(listed(&predicates(cx, subject(goal)?, inner, None), "and"))
            .filter(|said| !said.is_empty())?,
        (";", either) => {
            listed(&either.iter().map(|one| predicate(cx, one, goals)).collect::<Option<Vec<_>>>()?, "or")
        }
        ("type", [_, Term::Atom(class)]) => indefinite(&spaced(class)),
        ("colour", [_, Term::Atom(colour)]) => spaced(colour),
        ("inside" | "in", [_, holder]) => book.rule_in(&noun(cx, holder, goals)),
        ("above" | "on", [_, surface]) => book.rule_on(&noun(cx, surface, goals)),
        (name, _) if !Name::from(name).is_plain() || name == "is" => return None,
        (name, [_]) => spaced(name),
        (name, [_, Term::Atom(value)]) if cx.facts().value("called", value).is_none() => {
            spaced(&format!("{name} {value}"))
        }
        (name, [_, other]) => format!("{} {}", spaced(name), noun(cx, other, goals)),
        _ => return None,
    })
}

fn subject(goal: &Term) -> Option<&Term> {
    match goal.parts() {
        ("not" | "," | ";", [first, ..]) => subject(first),
        (_, args) => args.first(),
    }
}

/// What follows "is" in saying all of `goals` that are about `it`, but for `skipped`.
fn predicates(cx: &Context<'_>, it: &Term, goals: &[Term], skipped: Option<&Term>) -> Vec<String> {
    let (mut said, mut ruled_out) = (Vec::new(), Vec::new());
    for goal in goals.iter().filter(|goal| subject(goal) == Some(it) && Some(*goal) != skipped) {
        match goal.parts() {
            ("not", [denied]) if denied.parts().0 == "type" => ruled_out.extend(predicate(cx, denied, goals)),
            _ => said.extend(predicate(cx, goal, goals)),
        }
    }
    if !ruled_out.is_empty() {
        said.push(cx.definitions.phrasebook.rule_not(&listed(&ruled_out, "or")));
    }
    said
}

/// What a rule holds of: "any plant that is yellow".
pub fn description(cx: &Context<'_>, rule: &Clause) -> String {
    let book = &cx.definitions.phrasebook;
    let (goals, Some(it)) = (rule.body().conjuncts(), rule.head().args().first()) else {
        return book.rule_anything();
    };
    if let Term::Atom(id) = it {
        return cx.beliefs.called(id);
    }
    let class = values(goals, "type", it).next();
    let said =
        predicates(cx, it, goals, class.map(|class| Term::new("type", [it.clone(), class.into()])).as_ref());
    let head = class.map_or_else(|| book.rule_anything(), |class| book.rule_any(&spaced(class)));
    match &said[..] {
        [] if goals.len() > usize::from(class.is_some()) => book.rule_of_that_sort(&head),
        [] => head,
        _ => book.rule_that_is(&head, &listed(&said, "and")),
    }
}

/// Goals about one thing as a clause of English: "the fern is yellow".
pub fn claim(cx: &Context<'_>, goals: &[Term]) -> Option<String> {
    let (book, about) = (&cx.definitions.phrasebook, subject(goals.first()?)?);
    // A kind with a colour is one phrase: "a blue plant".
    if let ([_, _], Some(class), Some(colour)) =
        (goals, values(goals, "type", about).next(), values(goals, "colour", about).next())
    {
        return Some(book.rule_is(&noun(cx, about, &[]), &indefinite(&spaced(&format!("{colour} {class}")))));
    }
    let said = Some(predicates(cx, about, goals, None)).filter(|said| !said.is_empty())?;
    Some(book.rule_is(&noun(cx, about, &[]), &listed(&said, "and")))
}

/// Whether `wording` suits the arguments of `act`. "Put {Thing} in {Holder}" does not suit a surface.
pub fn suits(cx: &Context<'_>, wording: &Wording, act: &Term) -> bool {
    !wording.0.windows(2).any(|pair| match pair {
        [Part::Word(word), Part::Param(param)] if word == "in" || word == "into" => {
            act.args().get(*param).and_then(Term::as_atom).is_some_and(|id| cx.is_a(id, "surface"))
        }
        _ => false,
    })
}

/// `act` as a verb phrase, with each argument as `show` gives it.
pub fn spoken(cx: &Context<'_>, act: &Term, show: impl Fn(&Term) -> String) -> Option<String> {
    typed_preferring(cx.definitions, act, |wording| suits(cx, wording, act), show)
}

/// Steps as an order about "it". `None` if they are only speech, waiting and the like.
pub fn order(cx: &Context<'_>, steps: &[Step]) -> Option<String> {
    let (book, it) = (&cx.definitions.phrasebook, Term::var("Thing"));
    let name = |arg: &Term| match arg {
        Term::Var(_) if *arg == it => Pronoun::It.forms().object.into(),
        Term::Var(variable) if variable == "Me" => PronounForms::YOU.reflexive.into(),
        Term::Var(variable) => Noun::particular(&spaced(&variable.to_lowercase())).definite(),
        _ => noun(cx, arg, &[]),
    };
    let is_next = |index: usize, to: &Term| matches!(steps.get(index + 1), Some(Step::Act(acts)) if acts.iter().any(|act| act.args().contains(to)));
    let said = steps.iter().enumerate().filter_map(|(index, step)| match step {
        Step::Act(acts) => {
            let act = acts.first().filter(|act| act.args().iter().all(|arg| arg.as_text().is_none()))?;
            spoken(cx, act, name)
        }
        Step::Go { to, .. } if !is_next(index, to) => Some(book.task_go(&name(to))),
        Step::If { when, then, otherwise } => {
            let test = listed(&predicates(cx, &it, when.term().conjuncts(), None), "and");
            match (order(cx, then), order(cx, otherwise)) {
                (then, otherwise) if test.is_empty() => then.or(otherwise),
                (Some(then), Some(otherwise)) => Some(book.task_if_else(&then, &test, &otherwise)),
                (Some(then), None) => Some(book.task_if(&then, &test)),
                (None, otherwise) => Some(book.task_unless(&otherwise?, &test)),
            }
        }
        _ => None,
    });
    Some(listed(&said.collect::<Vec<_>>(), "and")).filter(|said| !said.is_empty())
}
