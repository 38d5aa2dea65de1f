//! How an author writes a behaviour, and what it compiles to.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use troupe_logic::{Name, Term};
use troupe_model::text::plain_words;
use troupe_model::{Behaviour, Mood, Step, is_default};
use troupe_schema::{Code, KeyPath, Short, Shorthand};

use crate::{Compiler, Reader};

/// The variables that a mind may give a behaviour before it starts.
pub const GIVEN: [Name; 6] = [
    Name::fixed("Me"),
    Name::fixed("Who"),
    Name::fixed("Target"),
    Name::fixed("Thing"),
    Name::fixed("Words"),
    Name::fixed("Hint"),
];

/// How long a step awaits an event, unless it says.
const USUAL_WAIT_TICKS: u32 = 10;

/// Something that a character can do, in steps.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct BehaviourSpec {
    /// The classes that it belongs to. A character does those of class `idle` unprompted.
    #[serde(skip_serializing_if = "is_default")]
    pub is: Vec<Name>,
    /// The places where it applies. Only a world's own may have it; the default is everywhere.
    #[serde(rename = "in", skip_serializing_if = "is_default")]
    pub places: Vec<Name>,
    /// The role of those who may do it.
    #[serde(skip_serializing_if = "is_default")]
    pub role: Option<Name>,
    /// What it answers: an act as a player would type it, a class of acts, or a topic.
    #[serde(skip_serializing_if = "is_default")]
    pub on: Vec<String>,
    /// Words or phrases that it answers when they are spoken.
    #[serde(skip_serializing_if = "is_default")]
    pub hears: Vec<String>,
    /// The condition under which it may start.
    #[serde(skip_serializing_if = "is_default")]
    pub when: Option<String>,
    /// The temper in which it is typical, such as `afraid`.
    #[serde(skip_serializing_if = "is_default")]
    pub mood: Option<Name>,
    /// How starting it moves the character's mood.
    #[serde(skip_serializing_if = "is_default")]
    pub feels: Mood,
    /// How strongly its steps hold together, from 0 to 100. At 100 nothing interrupts it.
    #[serde(skip_serializing_if = "is_default")]
    pub binding: Option<i32>,
    /// The ticks that must pass before it starts again. The default is 120 for a thread, and else 0.
    #[serde(skip_serializing_if = "is_default")]
    pub rest: Option<u32>,
    /// Its steps, in order.
    #[serde(rename = "do", skip_serializing_if = "is_default")]
    pub steps: Vec<Short<StepSpec>>,
    /// Lines, of which it says one after its steps.
    #[serde(skip_serializing_if = "is_default")]
    pub say: Vec<String>,
}

/// One step. Text alone is an `act`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct StepSpec {
    /// An act as a player would type it. Several are taken in turn.
    #[serde(skip_serializing_if = "is_default")]
    pub act: Vec<String>,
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

/// How one shorthand for a behaviour differs from the others.
struct Usual<'a> {
    binding: i32,
    rest: u32,
    given: &'a [Name],
}

impl Compiler<'_> {
    /// One that is idle, or that others call. Like the next two, it leaves `in` to the caller.
    pub fn behaviour(&mut self, path: &KeyPath, id: Name, spec: &BehaviourSpec) -> Behaviour {
        self.refuse_triggers(path, spec);
        self.compile(path, id, spec, Usual { binding: 60, rest: 0, given: &GIVEN })
    }

    /// One that starts by itself whenever its condition holds. It is given only `Me`.
    pub fn thread(&mut self, path: &KeyPath, id: Name, spec: &BehaviourSpec) -> Behaviour {
        self.refuse_triggers(path, spec);
        self.compile(path, id, spec, Usual { binding: 50, rest: 120, given: &GIVEN[..1] })
    }

    fn refuse_triggers(&mut self, path: &KeyPath, spec: &BehaviourSpec) {
        if !(spec.on.is_empty() && spec.hears.is_empty()) {
            let mistake = self.mistakes.add(Code::Clash, path, "only a response has `on` or `hears`");
            mistake.in_key().help("make it a `response`");
        }
    }

    fn compile(&mut self, path: &KeyPath, id: Name, spec: &BehaviourSpec, usual: Usual<'_>) -> Behaviour {
        let mut on = self.triggers(&path.key("on"), &spec.on);
        for (index, phrase) in spec.hears.iter().enumerate() {
            on.push(self.phrase(&path.key("hears").index(index), phrase));
        }
        let when = self.condition(&path.key("when"), spec.when.as_deref(), Reader::Mind);
        let mut bound = [usual.given, &Term::list(on.clone()).variables(), &when.term().variables()].concat();
        let mut steps = self.steps(&path.key("do"), &spec.steps, &mut bound, 0);
        if !spec.say.is_empty() {
            steps.push(self.lines(&path.key("say"), &spec.say, &bound));
        }
        if steps.is_empty() {
            self.mistakes
                .add(Code::Missing, path, "this does nothing")
                .in_key()
                .help("give it `do` or `say`");
        }
        let binding = spec.binding.unwrap_or(usual.binding);
        self.mistakes.check_range(&path.key("binding"), binding, 0..=Behaviour::UNBREAKABLE.into());
        self.seen.roles.extend(spec.role.clone());
        let role = spec.role.iter().map(|role| Term::new("role", [Term::var("Me"), role.into()]));
        Behaviour {
            id,
            classes: spec.is.clone(),
            on,
            when: troupe_logic::Query::new(Term::all(role.chain([when.term().clone()]))),
            mood: spec
                .mood
                .as_ref()
                .map(|name| self.temper(&path.key("mood"), name, false))
                .unwrap_or_default(),
            feels: self.feels(&path.key("feels"), &spec.feels),
            binding,
            rest: spec.rest.unwrap_or(usual.rest),
            steps,
        }
    }

    /// One that answers an event.
    pub fn response(&mut self, path: &KeyPath, id: Name, spec: &BehaviourSpec) -> Behaviour {
        if spec.on.is_empty() && spec.hears.is_empty() {
            self.mistakes
                .add(Code::Missing, path, "this response answers nothing")
                .in_key()
                .help("give it `on` or `hears`");
        }
        self.compile(path, id, spec, Usual { binding: 80, rest: 0, given: &GIVEN })
    }

    /// Words to listen for, in the form in which speech is searched.
    pub fn phrase(&mut self, path: &KeyPath, phrase: &str) -> Term {
        let words = plain_words(phrase);
        if words.is_empty() {
            self.mistakes
                .add(Code::Missing, path, "there is no word here to listen for")
                .help("write a word or a phrase");
        }
        Term::text(words.join(" "))
    }

    fn triggers(&mut self, path: &KeyPath, texts: &[String]) -> Vec<Term> {
        texts.iter().enumerate().map(|(index, text)| self.trigger(&path.index(index), text)).collect()
    }

    fn lines(&mut self, path: &KeyPath, lines: &[String], bound: &[Name]) -> Step {
        Step::Act(
            lines
                .iter()
                .enumerate()
                .map(|(index, line)| self.line(&path.index(index), line, bound))
                .collect(),
        )
    }

    fn steps(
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
        let nothing = Step::Await { on: Vec::new(), ticks: 0, then: Vec::new(), otherwise: Vec::new() };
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
                spec.pause.is_some(),
                spec.condition.is_some(),
                !spec.awaited.is_empty(),
            ]);
        if kinds.filter(|given| *given).count() != 1 {
            let help =
                "give it just one of `act`, `say`, `fact`, `opinion`, `call`, `pause`, `if` and `await`";
            self.mistakes.add(Code::Clash, path, "a step does one thing").help(help);
            return nothing;
        }
        if !(branches || spec.then.is_empty() && spec.otherwise.is_empty())
            || (spec.within.is_some() && spec.awaited.is_empty())
        {
            let help = "`then` and `else` go with `if` or `await`, and `within` with `await`";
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
                return Step::Call { name: class.into(), hint: Some(hint.trim_end_matches('.').into()) };
            }
        }
        match (&spec.call, spec.pause) {
            (Some(name), _) => {
                self.seen.calls.push((path.key("call"), name.clone()));
                Step::Call { name: name.clone(), hint: None }
            }
            (_, Some(ticks)) => {
                Step::Await { on: Vec::new(), ticks, then: Vec::new(), otherwise: Vec::new() }
            }
            _ if spec.act.is_empty() => self.lines(&path.key("say"), &spec.say, bound),
            _ => Step::Act(
                spec.act
                    .iter()
                    .enumerate()
                    .map(|(index, text)| self.bound_act(&path.key("act").index(index), text, bound))
                    .collect(),
            ),
        }
    }

    fn bound_act(&mut self, path: &KeyPath, text: &str, bound: &[Name]) -> Term {
        self.speech(path, text, bound);
        let act = self.act(path, text);
        self.seen.acts.push((path.clone(), act.clone()));
        act
    }
}
