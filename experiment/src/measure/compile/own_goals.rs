//! Checks the goals that read an experiment's own facts, such as `answered(Who, going, yes)`.

use std::collections::BTreeSet;

use troupe_diagnostics::{Code, Mistakes};
use troupe_logic::{Name, Predicate, Term, Use, uses};

use super::Written;
use super::interviews::NOT_POLAR;
use crate::measure::Interview;
use crate::measure::interview::{QUALITIES, comparable};
use crate::measure::own_facts::{ANSWERED, DRAWN, EPISODE, SCORED, SOURCES, THINKS};

/// What those goals can name.
pub(super) struct OwnNames<'a> {
    /// Those of the experiment's own predicates that nothing hides.
    pub predicates: &'a [Predicate],
    pub interviews: &'a [Interview],
    pub traits: BTreeSet<&'a str>,
}

impl OwnNames<'_> {
    fn is_own(&self, goal: &Term) -> bool {
        goal.predicate().is_some_and(|predicate| self.predicates.contains(&predicate))
    }

    fn goals<'t>(&self, body: &'t Term) -> Vec<&'t Term> {
        let goals = uses(body).into_iter().filter_map(|used| match used {
            Use::Goal(goal) if self.is_own(goal) => Some(goal),
            _ => None,
        });
        goals.collect()
    }

    /// `body` as a world can check it: without the arguments that [`Self::check`] checks, and with each fact that
    /// somebody `thinks` as a goal of its own.
    pub fn masked(&self, body: &Term) -> Term {
        body.replaced(&|part| {
            let (name, args) = part.parts();
            let hidden = match name {
                _ if !self.is_own(part) => return None,
                THINKS if args[1].name().is_some() => {
                    return Some(Term::all([
                        Term::new(name, [args[0].clone(), Term::var("_")]),
                        args[1].clone(),
                    ]));
                }
                ANSWERED | SCORED | DRAWN => 1..3,
                EPISODE => 2..3,
                _ => return None,
            };
            let args = args.iter().enumerate();
            Some(Term::new(
                name,
                args.map(|(at, arg)| if hidden.contains(&at) { Term::var("_") } else { arg.clone() }),
            ))
        })
    }

    /// The texts that a condition may look for in an answer.
    pub fn phrases(&self, body: &Term) -> Vec<Term> {
        let mut phrases = Vec::new();
        if self.goals(body).iter().any(|goal| goal.parts().0 == ANSWERED) {
            body.walk(&mut |part| phrases.extend(part.as_text().map(|_| part.clone())));
        }
        phrases.retain(|phrase| phrase.as_text().is_some_and(|text| !comparable(text).is_empty()));
        phrases
    }

    pub fn check(&self, Written { path, text, body, .. }: &Written<'_>, mistakes: &mut Mistakes) {
        let ids = |is_wanted: fn(&Interview) -> bool| -> Vec<&str> {
            self.interviews.iter().filter(|one| is_wanted(one)).map(|one| one.id.as_str()).collect()
        };
        for goal in self.goals(body) {
            let (arg, what, known) = match goal.parts() {
                (ANSWERED, [_, id]) => (id, "interview or questionnaire", ids(|_| true)),
                (ANSWERED, [_, id, _]) => (id, "interview", ids(|one| !one.is_questionnaire)),
                (SCORED, [_, id, _]) => (id, "questionnaire", ids(|one| one.is_questionnaire)),
                (DRAWN, [_, id, _]) => (id, "trait", self.traits.iter().copied().collect()),
                (EPISODE, [_, _, source, ..]) => (source, "source of an episode", SOURCES.into()),
                _ => continue,
            };
            let name = arg.as_atom().map_or_else(|| arg.to_string(), Name::to_string);
            match arg {
                Term::Var(_) if !known.is_empty() => {}
                Term::Var(_) => {
                    mistakes
                        .add(Code::Missing, path, format!("this experiment has no {what}"))
                        .at_word(text, goal.parts().0)
                        .help("add one, or measure something else");
                }
                _ if known.contains(&name.as_str()) => {}
                _ => {
                    mistakes.unknown(path, what, &name, known).at_word(text, &name);
                }
            }
            let (ANSWERED, [_, id, how]) = goal.parts() else { continue };
            let asked = self.interviews.iter().filter(|one| id.as_atom() == Some(&one.id));
            let is_open = asked.flat_map(|one| &one.questions).any(|question| !question.is_polar);
            let (code, message, help) = match how {
                Term::Atom(how) if is_open && (how == "yes" || how == "no") => {
                    (Code::Clash, NOT_POLAR.into(), "use `knows`, or words in double quotes".into())
                }
                Term::Var(_) => continue,
                Term::Atom(how) if QUALITIES.contains(&how.as_str()) => continue,
                Term::Text(phrase) if !comparable(phrase).is_empty() => continue,
                _ => (
                    Code::UnknownName,
                    format!("an answer cannot be `{how}`"),
                    format!("write {}, or words in double quotes", QUALITIES.join(", ")),
                ),
            };
            mistakes.add(code, path, message).at_word(text, &how.to_string()).help(help);
        }
    }
}
