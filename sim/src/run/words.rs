//! Checks what a program writes in the pack's own languages, while a run is under way.

use std::collections::BTreeSet;
use std::sync::Arc;

use troupe_diagnostics::{Code, KeyPath, Mistakes, Short};
use troupe_logic::{Bindings, Fact, Name, Query, Use, uses};
use troupe_mind::Context;
use troupe_model::text::clean;
use troupe_model::{Mood, Step};
use troupe_pack::{File, Report};
use troupe_vocabulary::{Compiler, Reader, Seen, StepSpec};
use troupe_world::CompiledPack;

use super::queries::{distinct, unprovable};
use super::{Run, RunError};

const MAX_CONDITION_BYTES: usize = 16 << 10;

/// A pack's names, against which a mind's conditions, steps and moods are checked. An error shows each mistake's place.
#[derive(Clone)]
pub struct MindsWords(Arc<CompiledPack>);

impl Run {
    pub fn minds_words(&self) -> MindsWords {
        MindsWords(self.world().compiled().clone())
    }
}

impl MindsWords {
    /// Each different proof of `text` in a mind. `made` is the ids that have come about in play, such as the players'.
    pub fn prove(
        &self,
        cx: &Context<'_>,
        text: &str,
        made: &BTreeSet<Name>,
    ) -> Result<Vec<Bindings>, RunError> {
        let query = self.condition(text, made)?;
        cx.prove_all(&query).map(distinct).map_err(|why| unprovable(&query, why))
    }

    /// Reads a fact for a mind to believe.
    pub fn fact(&self, text: &str, made: &BTreeSet<Name>) -> Result<Fact, RunError> {
        let query = self.condition(text, made)?;
        let is_one_goal = matches!(uses(query.term())[..], [Use::Goal(goal)] if goal == query.term());
        let (name, args) = query.term().parts();
        if !(is_one_goal && query.term().is_ground()) {
            return Err(RunError::Input(format!(
                "`{query}` is not one fact with no variables, such as `open(box)`"
            )));
        }
        Ok(Fact::new(name, args.iter().cloned()))
    }

    /// Checks a change of mood.
    pub fn feels(&self, change: &Mood) -> Result<Mood, RunError> {
        let text = serde_json::to_string(change).unwrap_or_default();
        self.compile(&text, &BTreeSet::new(), |compiler, path| Some(compiler.feels(path, change)))
    }

    /// Reads one step as an author writes it, given as JSON: `"take lamp"`, or `{"say": "Hello."}`.
    pub fn step(&self, json: &str, made: &BTreeSet<Name>) -> Result<Step, RunError> {
        let shown = serde_json::from_str::<String>(json).unwrap_or_else(|_| json.into());
        let spec: Short<StepSpec> = serde_json::from_str(json)
            .map_err(|why| RunError::Input(format!("{} is not a step: {why}", clean(&shown))))?;
        self.compile(&shown, made, |compiler, path| {
            Some(compiler.step(path, &spec, &mut vec!["Me".into()], 0))
        })
    }

    fn condition(&self, text: &str, made: &BTreeSet<Name>) -> Result<Query, RunError> {
        self.compile(text, made, |compiler, path| Some(compiler.condition(path, Some(text), Reader::Mind)))
    }

    pub(super) fn compile<T>(
        &self,
        text: &str,
        made: &BTreeSet<Name>,
        read: impl FnOnce(&mut Compiler<'_>, &KeyPath) -> Option<T>,
    ) -> Result<T, RunError> {
        if text.len() > MAX_CONDITION_BYTES {
            return Err(RunError::Input(format!(
                "a condition or a step has at most {MAX_CONDITION_BYTES} bytes"
            )));
        }
        let (mut mistakes, ids) = (Mistakes::default(), self.0.atoms.union(made).cloned().collect());
        let (definitions, predicates) = (&*self.0.definitions, Some(&self.0.predicates));
        let mut compiler = Compiler {
            definitions,
            predicates,
            ids: Some(&ids),
            mistakes: &mut mistakes,
            seen: Seen::default(),
        };
        let read = read(&mut compiler, &KeyPath::default());
        if text.trim().is_empty() {
            mistakes = Mistakes::default();
            mistakes.add(Code::Missing, &KeyPath::default(), "this is empty");
        }
        read.filter(|_| mistakes.is_empty()).ok_or_else(|| {
            let report = Report::in_file(&File::new("<text>", text), mistakes.into_iter().collect());
            RunError::Input(report.to_string())
        })
    }
}
