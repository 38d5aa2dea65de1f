//! Writes a compiled step as an author would have, so that what a mind has learned can be a file.

use troupe_diagnostics::Short;
use troupe_language::{Part, Wording};
use troupe_logic::{Name, Term};
use troupe_model::{Definitions, Step};

use crate::StepSpec;

/// `act` as a player would type it, with each argument as `show` gives it. `None` if no wording has
/// just those arguments.
pub fn typed(definitions: &Definitions, act: &Term, show: impl Fn(&Term) -> String) -> Option<String> {
    typed_preferring(definitions, act, |_| true, show)
}

/// The same, in the first such wording that `suits`, if any does.
pub fn typed_preferring(
    definitions: &Definitions,
    act: &Term,
    suits: impl Fn(&Wording) -> bool,
    show: impl Fn(&Term) -> String,
) -> Option<String> {
    let (name, args) = act.parts();
    let action = definitions.action(name)?;
    let is_given = |param: usize| args.get(param).is_some_and(|arg| *arg != Term::var("_"));
    let wordings = action.wordings.iter().filter(|wording| {
        (0..action.params.len()).all(|param| is_given(param) == wording.0.contains(&Part::Param(param)))
    });
    let wording = wordings.min_by_key(|wording| !suits(wording))?;
    Some(wording.show(|param| show(&args[param])))
}

fn argument(arg: &Term) -> String {
    match arg {
        Term::Var(name) => format!("{{{name}}}"),
        Term::Text(text) | Term::Atom(text) => text.to_string(),
        _ => arg.to_string(),
    }
}

fn act(definitions: &Definitions, act: &Term) -> String {
    typed(definitions, act, argument).unwrap_or_else(|| {
        let words = [act.parts().0.into()].into_iter().chain(act.args().iter().map(argument));
        words.collect::<Vec<_>>().join(" ")
    })
}

fn line(act: &Term) -> Option<String> {
    match act.parts() {
        ("say", [Term::Text(text)]) => Some(text.to_string()),
        ("gesture", [Term::Text(text)]) => Some(format!("*{text}")),
        _ => None,
    }
}

impl StepSpec {
    pub fn written(definitions: &Definitions, steps: &[Step]) -> Vec<Short<Self>> {
        steps.iter().map(|step| Short(Self::of(definitions, step))).collect()
    }

    fn of(definitions: &Definitions, step: &Step) -> Self {
        let acts = |acts: &[Term]| acts.iter().map(|one| act(definitions, one)).collect();
        let branches = |then: &[Step], otherwise: &[Step]| Self {
            then: Self::written(definitions, then),
            otherwise: Self::written(definitions, otherwise),
            ..Self::default()
        };
        match step {
            Step::Act(each) => match each.iter().map(line).collect() {
                Some(say) => Self { say, ..Self::default() },
                None => Self { act: acts(each), ..Self::default() },
            },
            Step::Voiced { class, acts: each } => {
                Self { act: acts(each), line: Some(class.clone()), ..Self::default() }
            }
            Step::Call { name, with } => {
                let with = with.iter().map(|(variable, value)| (variable.clone(), value.to_string()));
                Self { call: Some(name.clone()), with: with.collect(), ..Self::default() }
            }
            // Only an interaction has this step, and there is nothing to become outside one.
            Step::Become(_) => Self { pause: Some(0), ..Self::default() },
            Step::Go { to, .. } => Self { go: Some(argument(to)), ..Self::default() },
            Step::Roam(when) => Self { roam: Some(when.to_string()), ..Self::default() },
            Step::If { when, then, otherwise } => {
                Self { condition: Some(when.to_string()), ..branches(then, otherwise) }
            }
            Step::Await { on, ticks, .. } if on.is_empty() => Self { pause: Some(*ticks), ..Self::default() },
            Step::Await { on, ticks, then, otherwise } => {
                let awaited =
                    on.iter().map(|on| on.as_atom().map_or_else(|| act(definitions, on), Name::to_string));
                Self { awaited: awaited.collect(), within: Some(*ticks), ..branches(then, otherwise) }
            }
        }
    }
}
