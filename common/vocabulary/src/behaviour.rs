//! How an author writes a behaviour, and what it compiles to.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use troupe_diagnostics::{Code, KeyPath, Short};
use troupe_language::plain_words;
use troupe_logic::{Name, Term};
use troupe_model::{Behaviour, Mood, is_default};

use crate::{Compiler, Reader, StepSpec};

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
    /// The variables that a caller gives it in `with`.
    #[serde(skip_serializing_if = "is_default")]
    pub takes: Vec<Name>,
    /// What a director's button calls it. The default is its id.
    #[serde(skip_serializing_if = "is_default")]
    pub label: Option<String>,
    /// An emoji for that button.
    #[serde(skip_serializing_if = "is_default")]
    pub icon: Option<String>,
    /// What a director is told when `when` does not hold.
    #[serde(rename = "else", skip_serializing_if = "is_default")]
    pub otherwise: Option<String>,
    /// Its steps, in order.
    #[serde(rename = "do", skip_serializing_if = "is_default")]
    pub steps: Vec<Short<StepSpec>>,
    /// Lines, of which it says one after its steps.
    #[serde(skip_serializing_if = "is_default")]
    pub say: Vec<String>,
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
        self.compile(path, id, spec, Usual { binding: 60, rest: 0, given: &Behaviour::GIVEN })
    }

    /// One that starts by itself whenever its condition holds. It is given only `Me`.
    pub fn thread(&mut self, path: &KeyPath, id: Name, spec: &BehaviourSpec) -> Behaviour {
        self.refuse_triggers(path, spec);
        self.compile(path, id, spec, Usual { binding: 50, rest: 120, given: &Behaviour::GIVEN[..1] })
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
        self.variables(&path.key("takes"), &spec.takes);
        if let Some(text) = &spec.otherwise {
            self.speech(&path.key("else"), text, &Behaviour::GIVEN[..1]);
        }
        let when = self.condition(&path.key("when"), spec.when.as_deref(), Reader::Mind);
        let mut bound =
            [usual.given, &spec.takes, &Term::list(on.clone()).variables(), &when.term().variables()]
                .concat();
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
        self.compile(path, id, spec, Usual { binding: 80, rest: 0, given: &Behaviour::GIVEN })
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
}
