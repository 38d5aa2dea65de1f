//! A faculty that is written in Python. Its other half is `troupe/_faculty_adapter.py`.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use pyo3::call::PyCallArgs;
use pyo3::prelude::*;
use scoped_tls_hkt::scoped_thread_local;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use troupe_sim::extend::{
    Agenda, Choice, Context, Event, Fact, Faculty, Id, Mood, Name, Persona, Portrait, Proposal, RunError,
    Stimulus, Term, Tick, Upshot, jsonl, standard,
};
use troupe_sim::run::{Casting, MindsWords};

use crate::failure::{callback, exception, input};
use crate::proofs_json;

/// What is left of a proposal travels with each of its acts, in a command of limited size.
const MAX_STEPS: usize = 100;
const MAX_PROPOSAL_BYTES: usize = 8 << 10;

scoped_thread_local!(static PRESENT: for<'a> &'a Context<'a>);

/// A class of faculty, as the package describes it.
#[derive(FromPyObject)]
pub struct Described {
    name: String,
    period: u32,
    /// With none, every character has it.
    characters: Vec<String>,
    /// Makes one mind's adapter.
    make: Py<PyAny>,
}

struct Kind {
    described: Described,
    characters: Vec<Id>,
    words: MindsWords,
}

struct PythonFaculty {
    kind: Arc<Kind>,
    /// Made at its first use, since Troupe also makes faculties only to read their names.
    adapter: OnceLock<Py<PyAny>>,
}

#[derive(Deserialize)]
struct Proposed {
    name: String,
    steps: Vec<Box<RawValue>>,
    fit: i32,
    reason: String,
    answers: Option<u64>,
    mark: String,
}

/// What a callback has asked of its mind.
#[derive(Deserialize)]
struct Changes {
    feels: Mood,
    believes: Vec<String>,
}

/// The mind that is making a callback.
#[pyclass(frozen, module = "troupe._native")]
pub struct Moment {
    me: Id,
    words: MindsWords,
}

/// The standard faculties and these. `probe` opens the same pack with the standard ones, to learn its words.
pub fn casting(
    described: Vec<Described>,
    probe: impl FnOnce() -> Result<troupe_sim::run::Run, RunError>,
) -> Result<Casting, RunError> {
    if described.is_empty() {
        return Ok(Casting::default());
    }
    let (probe, mut kinds) = (probe()?, Vec::new());
    for described in described {
        let characters =
            described.characters.iter().map(|name| probe.character(name)).collect::<Result<_, _>>()?;
        kinds.push(Arc::new(Kind { described, characters, words: probe.minds_words() }));
    }
    let faculties = move || {
        let own = kinds
            .iter()
            .map(|kind| Box::new(PythonFaculty { kind: kind.clone(), adapter: OnceLock::new() }) as _);
        standard().into_iter().chain(own).collect()
    };
    Ok(Casting { faculties: Arc::new(faculties), ..Casting::default() })
}

/// The ids that a mind knows of, which include the players' and those of things made in play.
fn known_ids(cx: &Context<'_>) -> BTreeSet<Name> {
    cx.facts().all("kind", 2).iter().filter_map(Fact::subject).cloned().collect()
}

#[pymethods]
impl Moment {
    fn state(&self) -> PyResult<String> {
        self.with(|cx| {
            Ok(json!({ "me": cx.me, "tick": cx.now, "mood": cx.mood, "seed": cx.seed() }).to_string())
        })
    }

    fn query(&self, text: &str) -> PyResult<String> {
        self.with(|cx| self.words.prove(cx, text, &known_ids(cx)).map(|proofs| proofs_json(&proofs)))
    }
}

impl Moment {
    fn with<T>(&self, read: impl FnOnce(&Context<'_>) -> Result<T, RunError>) -> PyResult<T> {
        let read =
            PRESENT.is_set().then(|| PRESENT.with(|cx| (*cx.me == self.me).then(|| read(cx)))).flatten();
        read.unwrap_or_else(|| Err(input("a mind can be read only during the call that it was given to")))
            .map_err(exception)
    }
}

impl PythonFaculty {
    /// Calls a method of the adapter, which returns JSON.
    fn call<'py, T: DeserializeOwned>(
        &self,
        py: Python<'py>,
        method: &str,
        args: impl PyCallArgs<'py>,
    ) -> PyResult<T> {
        let adapter = match self.adapter.get() {
            Some(adapter) => adapter,
            None => self.kind.described.make.call0(py).map(|made| self.adapter.get_or_init(|| made))?,
        };
        let json: String = adapter.bind(py).call_method1(method, args)?.extract()?;
        serde_json::from_str(&json).map_err(|why| self.mistake(method, why))
    }

    /// Calls a method that is given the mind, if this character has the faculty, and checks what it returns.
    fn consult<T: DeserializeOwned, U: Default>(
        &self,
        cx: &Context<'_>,
        method: &str,
        event: Option<&Event>,
        check: impl FnOnce(T) -> Result<U, RunError>,
    ) -> U {
        let Kind { characters, words, .. } = &*self.kind;
        if !(characters.is_empty() || characters.contains(cx.me)) {
            return U::default();
        }
        let args = (Moment { me: cx.me.clone(), words: words.clone() }, event.map(jsonl));
        let call =
            |py: Python<'_>| check(self.call(py, method, args)?).map_err(|why| self.mistake(method, why));
        PRESENT.set(cx, || callback(call)).unwrap_or_default()
    }

    fn mistake(&self, method: &str, why: impl std::fmt::Display) -> PyErr {
        exception(input(format!("in `{method}` of the {} faculty: {why}", self.name())))
    }

    fn notice(&self, cx: &Context<'_>, event: &Event) -> Vec<Upshot> {
        if event.seq == 0 {
            return Vec::new();
        }
        self.consult(cx, "witness", Some(event), |Changes { feels, believes }| {
            let mut upshots = Vec::new();
            if !feels.is_empty() {
                upshots.push(Upshot::Feels(self.kind.words.feels(&feels)?));
            }
            for text in believes {
                upshots.push(Upshot::Told(self.kind.words.fact(&text, &known_ids(cx))?));
            }
            Ok(upshots)
        })
    }

    fn section(&self) -> String {
        format!("{}_faculty", self.name())
    }
}

impl Faculty for PythonFaculty {
    fn name(&self) -> Name {
        self.kind.described.name.as_str().into()
    }

    fn period(&self, _: &Persona) -> u32 {
        self.kind.described.period
    }

    fn witness(&mut self, cx: &Context<'_>, event: &Event, _: &Stimulus) -> Vec<Upshot> {
        self.notice(cx, event)
    }

    fn acted(&mut self, cx: &Context<'_>, event: &Event) -> Vec<Upshot> {
        self.notice(cx, event)
    }

    fn propose(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) {
        let proposal = |Proposed { name, steps, fit, reason, answers, mark }: Proposed| {
            let bytes = steps.iter().map(|step| step.get().len()).sum::<usize>()
                + name.len()
                + reason.len()
                + mark.len();
            if steps.len() > MAX_STEPS || bytes > MAX_PROPOSAL_BYTES {
                return Err(input(format!(
                    "a proposal has at most {MAX_STEPS} steps, and {MAX_PROPOSAL_BYTES} bytes in all"
                )));
            }
            let ids = known_ids(cx);
            let steps =
                steps.iter().map(|step| self.kind.words.step(step.get(), &ids)).collect::<Result<_, _>>()?;
            Ok(Proposal {
                choice: Choice::of(name, steps, cx.bindings()),
                answers,
                fit,
                mark: Term::text(mark),
                reason,
            })
        };
        let proposals: Vec<Proposal> = self.consult(cx, "propose", None, |proposed: Vec<Proposed>| {
            proposed.into_iter().map(proposal).collect()
        });
        proposals.into_iter().for_each(|proposal| agenda.propose(proposal));
    }

    fn began(&mut self, mark: &Term, _: Tick) {
        callback(|py| self.call::<()>(py, "began", (mark.as_text().map(Name::as_str),)));
    }

    fn describe(&self, cx: &Context<'_>, portrait: &mut Portrait) {
        portrait.add_section(&self.section(), self.consult::<_, Vec<String>>(cx, "explain", None, Ok));
    }

    fn explain(&self, portrait: &Portrait) -> Vec<String> {
        portrait.section(&self.section()).unwrap_or_default()
    }

    fn save(&self) -> Option<(u32, Value)> {
        self.adapter.get()?;
        callback(|py| self.call(py, "save", ())).map(|state| (1, state))
    }

    /// An exception here fails the whole fork or load, so the run is never used.
    fn restore(&mut self, _: u32, state: Value) -> Result<(), String> {
        callback(|py| self.call::<()>(py, "restore", (state.as_str(),)));
        Ok(())
    }
}
