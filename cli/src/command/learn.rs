//! `troupe learn`: generalises one example in a Prolog file.

use std::io::{self, Write};
use std::ops::Range;
use std::path::PathBuf;

use troupe_authoring::LoadError;
use troupe_diagnostics::{Code, KeyPath, Mistake, closest};
use troupe_logic::{Program, ProofError, Setback, SyntaxError, Term, Unexplained, Use, uses};
use troupe_pack::{Diagnostic, File, Report};

use crate::failure::Failed;

/// How many of the goals above a failed one are named.
const MAX_GOALS_ABOVE: usize = 4;

#[derive(clap::Args)]
pub struct Args {
    /// Facts and rules in Prolog
    file: PathBuf,
    /// The example to learn from, such as "cup(obj1)"
    goal: String,
    /// Also print the proof, as comments
    #[arg(long)]
    proof: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let (file, typed) = (File::read(&args.file)?, File::new("GOAL", &args.goal));
    let program = Program::read(&file.text).map_err(|errors| misread(&file, errors))?;
    let goal: Term = typed.text.parse().map_err(|error| misread(&typed, vec![error]))?;
    let learned = program.explain(&goal).map_err(|setback| unexplained(&program, setback, &file, &typed))?;

    for fact in &learned.pinned {
        writeln!(
            io::stderr(),
            "warning: the fact `{}` ties the rule to this example; to generalise over it, add `:- operational({}/{}).`",
            fact.portable(),
            Term::atom(fact.parts().0),
            fact.args().len(),
        )?;
    }
    let mut out = io::stdout().lock();
    writeln!(out, "{}.", learned.rule.to_term().portable())?;
    if args.proof {
        for step in &learned.proof.0 {
            writeln!(out, "% {}{}", "  ".repeat(step.depth), step.goal.portable())?;
        }
    }
    Ok(())
}

fn misread(file: &File, errors: Vec<SyntaxError>) -> anyhow::Error {
    report(errors.into_iter().map(|error| place(Code::RuleSyntax, error.message, error.help, file, error.at)))
}

fn unexplained(program: &Program, Setback { why, at }: Setback, file: &File, typed: &File) -> anyhow::Error {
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
        Unexplained::Proof { .. } | Unexplained::NotAConcept(_) => (Code::RuleSyntax, None),
    };
    let (file, at) = at.map_or((typed, 0..typed.text.len()), |at| (file, at));
    let error = report([place(code, why.to_string(), help, file, at)]);
    if matches!(*why, Unexplained::Fails { .. }) { Failed(error).into() } else { error }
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

fn report(found: impl IntoIterator<Item = Diagnostic>) -> anyhow::Error {
    LoadError::Mistakes(Report::new(found.into_iter().collect())).into()
}
