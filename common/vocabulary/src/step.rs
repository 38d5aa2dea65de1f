//! How an author writes a step, and what it compiles to.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use troupe_diagnostics::{Code, KeyPath, Short, Shorthand};
use troupe_logic::{Name, Term};
use troupe_model::{Step, is_default};

use crate::{Compiler, Reader};

/// How long a step awaits an event, unless it says.
const USUAL_WAIT_TICKS: u32 = 10;

/// One step. Text alone is an `act`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct StepSpec {
    /// An act as a player would type it. Several are taken in turn.
    #[serde(skip_serializing_if = "is_default")]
    pub act: Vec<String>,
    /// A class of lines, of which one is `{Line}` in the `act`.
    #[serde(skip_serializing_if = "is_default")]
    pub line: Option<Name>,
    /// A line to say, or with `*` before it a gesture. Several are taken in turn.
    #[serde(skip_serializing_if = "is_default")]
    pub say: Vec<String>,
    /// Something true, for the character to say in its own voice.
    #[serde(skip_serializing_if = "is_default")]
    pub fact: Option<String>,
    /// A guess, for the character to say in its own voice.
    #[serde(skip_serializing_if = "is_default")]
    pub opinion: Option<String>,
    /// A behaviour to do, or a class of them or of lines.
    #[serde(skip_serializing_if = "is_default")]
    pub call: Option<Name>,
    /// Values for the variables that the called behaviour `takes`, such as `{ Left = "Left - 1" }`.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub with: IndexMap<Name, String>,
    /// A spot, place, thing or person to make for, leg by leg: an id, or a `{Variable}`.
    #[serde(skip_serializing_if = "is_default")]
    pub go: Option<String>,
    /// A condition on `Spot`, or `true`. It makes for another such spot, within range and to its mood.
    #[serde(skip_serializing_if = "is_default")]
    pub roam: Option<String>,
    /// Ticks to do nothing for.
    #[serde(skip_serializing_if = "is_default")]
    pub pause: Option<u32>,
    /// A condition that chooses between `then` and `else`.
    #[serde(rename = "if", skip_serializing_if = "is_default")]
    pub condition: Option<String>,
    /// An event to wait for. `then` follows if it comes in time, and `else` if not.
    #[serde(rename = "await", skip_serializing_if = "is_default")]
    pub awaited: Vec<String>,
    /// The ticks to `await` for. The default is 10.
    #[serde(skip_serializing_if = "is_default")]
    pub within: Option<u32>,
    /// The steps for when `if` holds, or the awaited event comes.
    #[serde(skip_serializing_if = "is_default")]
    pub then: Vec<Short<StepSpec>>,
    /// The steps for when it does not.
    #[serde(rename = "else", skip_serializing_if = "is_default")]
    pub otherwise: Vec<Short<StepSpec>>,
    /// The step is skipped unless this holds.
    #[serde(skip_serializing_if = "is_default")]
    pub when: Option<String>,
}

impl Shorthand for StepSpec {
    fn from_text(text: String) -> Self {
        Self { act: vec![text], ..Self::default() }
    }
}

impl Compiler<'_> {
    pub fn triggers(&mut self, path: &KeyPath, texts: &[String]) -> Vec<Term> {
        texts.iter().enumerate().map(|(index, text)| self.trigger(&path.index(index), text)).collect()
    }

    pub(crate) fn lines(&mut self, path: &KeyPath, lines: &[String], bound: &[Name]) -> Step {
        Step::Act(
            lines
                .iter()
                .enumerate()
                .map(|(index, line)| self.line(&path.index(index), line, bound))
                .collect(),
        )
    }

    pub fn steps(
        &mut self,
        path: &KeyPath,
        specs: &[Short<StepSpec>],
        bound: &mut Vec<Name>,
        depth: usize,
    ) -> Vec<Step> {
        specs
            .iter()
            .enumerate()
            .map(|(index, spec)| self.step(&path.index(index), spec, bound, depth))
            .collect()
    }

    /// `bound` gains the variables that this step's conditions give values.
    pub fn step(&mut self, path: &KeyPath, spec: &StepSpec, bound: &mut Vec<Name>, depth: usize) -> Step {
        let nothing = Step::pause(0);
        if depth > Step::MAX_NESTING {
            let message = format!("steps nest more than {} deep", Step::MAX_NESTING);
            self.mistakes
                .add(Code::OutOfRange, path, message)
                .help("move the inner steps to a behaviour, and `call` it");
            return nothing;
        }
        if spec.when.is_some() {
            let when = self.condition(&path.key("when"), spec.when.as_deref(), Reader::Mind);
            bound.extend(when.term().variables());
            let inner = self.step(path, &StepSpec { when: None, ..spec.clone() }, bound, depth + 1);
            return Step::If { when, then: vec![inner], otherwise: Vec::new() };
        }
        let branches = spec.condition.is_some() || !spec.awaited.is_empty();
        let kinds = [!spec.act.is_empty(), !spec.say.is_empty(), spec.fact.is_some(), spec.opinion.is_some()]
            .into_iter()
            .chain([
                spec.call.is_some(),
                spec.go.is_some(),
                spec.roam.is_some(),
                spec.pause.is_some(),
                spec.condition.is_some(),
                !spec.awaited.is_empty(),
            ]);
        if kinds.filter(|given| *given).count() != 1 {
            let help = "give it just one of `act`, `say`, `fact`, `opinion`, `call`, `go`, `roam`, `pause`, `if` and `await`";
            self.mistakes.add(Code::Clash, path, "a step does one thing").help(help);
            return nothing;
        }
        if !(branches || spec.then.is_empty() && spec.otherwise.is_empty())
            || (spec.within.is_some() && spec.awaited.is_empty())
            || (spec.line.is_some() && spec.act.is_empty())
            || (!spec.with.is_empty() && spec.call.is_none())
        {
            let help = "`then` and `else` go with `if` or `await`, `within` with `await`, `line` with `act`, and `with` with `call`";
            self.mistakes.add(Code::Clash, path, "this step has a key that it cannot use").help(help);
        }
        if branches {
            let when = self.condition(&path.key("if"), spec.condition.as_deref(), Reader::Mind);
            let on = self.triggers(&path.key("await"), &spec.awaited);
            bound.extend(when.term().variables().into_iter().chain(Term::list(on.clone()).variables()));
            let then = self.steps(&path.key("then"), &spec.then, bound, depth + 1);
            let otherwise = self.steps(&path.key("else"), &spec.otherwise, bound, depth + 1);
            return match spec.condition {
                Some(_) => Step::If { when, then, otherwise },
                None => Step::Await { on, ticks: spec.within.unwrap_or(USUAL_WAIT_TICKS), then, otherwise },
            };
        }
        for (class, hint) in [("fact", &spec.fact), ("opinion", &spec.opinion)] {
            if let Some(hint) = hint {
                self.speech(&path.key(class), hint, bound);
                return Step::tell(class, hint);
            }
        }
        match spec {
            StepSpec { call: Some(name), with, .. } => {
                self.seen.calls.push((path.key("call"), name.clone()));
                let with = with.iter().filter_map(|(variable, text)| {
                    let path = path.key("with").key(variable);
                    self.variables(&path, std::slice::from_ref(variable));
                    self.seen.passed.push((path.clone(), name.clone(), variable.clone()));
                    let value = self.term(&path, text)?;
                    self.check_bound(&path, text, &value.variables(), bound);
                    Some((variable.clone(), value))
                });
                Step::Call { name: name.clone(), with: with.collect() }
            }
            StepSpec { go: Some(to), .. } => {
                let to = self.destination(&path.key("go"), to, bound);
                bound.push("Spot".into());
                Step::Go { to, covered: 0 }
            }
            StepSpec { roam: Some(when), .. } => {
                bound.push("Spot".into());
                Step::Roam(self.condition(&path.key("roam"), Some(when), Reader::Mind))
            }
            StepSpec { pause: Some(ticks), .. } => Step::pause(*ticks),
            StepSpec { line: Some(class), .. } => {
                self.seen.calls.push((path.key("line"), class.clone()));
                if spec.act.iter().any(|act| !act.contains("{Line}")) {
                    let mistake =
                        self.mistakes.add(Code::Clash, &path.key("line"), "this line would never be said");
                    mistake.help("put `{Line}` in the act, as in \"greet {Who} saying {Line}\"");
                }
                Step::Voiced {
                    class: class.clone(),
                    acts: self.acts(path, spec, &[bound, &["Line".into()][..]].concat()),
                }
            }
            _ if spec.act.is_empty() => self.lines(&path.key("say"), &spec.say, bound),
            _ => Step::Act(self.acts(path, spec, bound)),
        }
    }

    /// Checks names that must be variables.
    pub fn variables(&mut self, path: &KeyPath, names: &[Name]) {
        for name in names.iter().filter(|name| !name.is_variable()) {
            let mistake = self.mistakes.add(Code::BadId, path, format!("\"{name}\" cannot name a variable"));
            mistake.help("start it with a capital letter");
        }
    }

    fn destination(&mut self, path: &KeyPath, text: &str, bound: &[Name]) -> Term {
        let name = Name::from(text.trim().trim_start_matches('{').trim_end_matches('}'));
        if name.is_variable() {
            self.check_bound(path, text, std::slice::from_ref(&name), bound);
            return Term::Var(name);
        }
        if let Some(ids) = self.ids.filter(|ids| !ids.contains(&name)) {
            self.mistakes.unknown(
                path,
                "spot, place, thing or character",
                &name,
                ids.iter().map(Name::as_str),
            );
        }
        Term::Atom(name)
    }

    fn acts(&mut self, path: &KeyPath, spec: &StepSpec, bound: &[Name]) -> Vec<Term> {
        let acts = spec.act.iter().enumerate();
        acts.map(|(index, text)| self.bound_act(&path.key("act").index(index), text, bound)).collect()
    }

    fn bound_act(&mut self, path: &KeyPath, text: &str, bound: &[Name]) -> Term {
        self.speech(path, text, bound);
        let act = self.act(path, text);
        self.seen.acts.push((path.clone(), act.clone()));
        act
    }
}
