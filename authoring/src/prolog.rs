//! Learns a rule from a Prolog file and one example, and locates any mistake in either.

use std::collections::BTreeSet;
use std::ops::Range;

use troupe_diagnostics::{Code, KeyPath, Mistake};
use troupe_language::closest;
use troupe_logic::{Explanation, Program, ProofError, Setback, SyntaxError, Term, Unexplained, Use, uses};
use troupe_pack::{Diagnostic, File, Report};

/// How many of the goals above a failed one are named.
const MAX_GOALS_ABOVE: usize = 4;

#[derive(Debug, thiserror::Error)]
pub enum LearnError {
    /// The file or the example cannot be read or evaluated.
    #[error(transparent)]
    Mistakes(Report),
    /// Both are sound, but the example does not follow from the file, or its proof holds of nothing else.
    #[error(transparent)]
    Unproved(Report),
}

/// Proves `example` from the facts and rules in `file`, and generalises the proof.
pub fn learn(file: &File, example: &File) -> Result<Explanation, LearnError> {
    let program = Program::read(&file.text).map_err(|errors| syntax_errors(file, errors))?;
    let goal = program.goal(&example.text).map_err(|error| syntax_errors(example, vec![error]))?;
    let learned = program.explain(&goal).map_err(|setback| unexplained(&program, setback, file, example))?;
    let rule = learned.rule.to_term();
    if !(rule.is_ground() || (learned.rule.head().is_ground() && !learned.pinned.is_empty())) {
        return Ok(learned);
    }
    let help = match learned.pinned.first() {
        Some(fact) => format!("{}; {}", ties(fact), remedy(&learned.pinned)),
        None => "the clauses that prove it have no variables to generalise".into(),
    };
    let at = program.place_of(learned.pinned.first().unwrap_or(&goal));
    let (file, at) = at.map_or((example, 0..example.text.len()), |at| (file, at));
    let message = format!("nothing was generalised: the proof supports only `{}`", rule.portable());
    Err(LearnError::Unproved(Report::new(vec![place(Code::Unlearnable, message, Some(help), file, at)])))
}

/// A warning for each fact that makes a learned rule narrower than its theory.
pub fn warnings(learned: &Explanation) -> impl Iterator<Item = String> {
    learned.pinned.chunks(1).map(|fact| format!("{}; {}", ties(&fact[0]), remedy(fact)))
}

fn ties(fact: &Term) -> String {
    format!("the fact `{}` ties the rule to this example", fact.portable())
}

fn remedy(facts: &[Term]) -> String {
    let named = facts.iter().map(|fact| format!("{}/{}", Term::atom(fact.parts().0), fact.args().len()));
    let named = Vec::from_iter(BTreeSet::from_iter(named));
    format!("to generalise over it, add `:- operational({}).`", named.join(", "))
}

fn syntax_errors(file: &File, errors: Vec<SyntaxError>) -> LearnError {
    let placed =
        errors.into_iter().map(|error| place(Code::RuleSyntax, error.message, error.help, file, error.at));
    LearnError::Mistakes(Report::new(placed.collect()))
}

fn unexplained(program: &Program, Setback { why, at }: Setback, file: &File, example: &File) -> LearnError {
    let (code, help) = match &*why {
        Unexplained::Fails { goal, within } => (Code::NeverTrue, Some(failure(program, goal, within))),
        Unexplained::Flounders { variable, .. } => {
            (Code::Unbound, Some(format!("put this after a goal that gives `{variable}` a value")))
        }
        Unexplained::Untimely { .. } | Unexplained::Proof { error: ProofError::UnboundNumber, .. } => {
            (Code::Unbound, Some("put this after the goals that give its variables values".into()))
        }
        Unexplained::Proof { error: ProofError::OutOfSteps(_) | ProofError::Endless(_), .. } => (
            Code::Endless,
            Some("the budget ran out here; put a goal that facts answer before a recursive one".into()),
        ),
        Unexplained::RecursiveNegation { predicate, .. } => {
            (Code::Endless, Some(format!("add `:- operational({predicate}).`")))
        }
        Unexplained::TooLarge
        | Unexplained::Proof { error: ProofError::TooDeep | ProofError::Arithmetic(_), .. } => {
            (Code::OutOfRange, None)
        }
        Unexplained::Unsupported(_) => (
            Code::Unsupported,
            Some("only the clauses that the proof tries need do without it; see docs/lab/learner.md".into()),
        ),
        Unexplained::Proof { .. } | Unexplained::NotAConcept(_) => (Code::RuleSyntax, None),
    };
    let (file, at) = at.map_or((example, 0..example.text.len()), |at| (file, at));
    let report = Report::new(vec![place(code, why.to_string(), help, file, at)]);
    if matches!(*why, Unexplained::Fails { .. }) {
        LearnError::Unproved(report)
    } else {
        LearnError::Mistakes(report)
    }
}

/// What a goal that failed was needed for, and whether it could be a misspelling.
fn failure(program: &Program, goal: &Term, within: &[Term]) -> String {
    let above = within.iter().rev().take(MAX_GOALS_ABOVE).map(|above| format!("for `{above}`"));
    let mut said = match within {
        [] => "no fact or rule fits it".into(),
        _ => format!("needed {}", above.collect::<Vec<_>>().join(", ")),
    };
    let defined = program.predicates();
    if let Some(wanted) =
        goal.predicate().filter(|own| !defined.contains(own) && uses(goal) == [Use::Goal(goal)])
    {
        said += &format!("; nothing defines `{wanted}`");
        let near = closest(&wanted.name, defined.iter().map(|known| known.name.as_str()));
        if let Some(meant) = defined.iter().find(|known| Some(known.name.as_str()) == near) {
            said += &format!("; did you mean `{meant}`?");
        }
    }
    said
}

fn place(code: Code, message: String, help: Option<String>, file: &File, at: Range<usize>) -> Diagnostic {
    Diagnostic::new(Mistake { help, ..Mistake::new(code, &KeyPath::default(), message) }, file, at)
}
