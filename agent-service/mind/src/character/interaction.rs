//! How an author writes an interaction, and the behaviours that its states compile to.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use troupe_diagnostics::{Code, KeyPath, Short};
use troupe_logic::{Name, Query, Term};
use troupe_model::{Behaviour, Mood, Step, is_default};
use troupe_vocabulary::{BehaviourSpec, Compiler, Reader, StepSpec};

use crate::character::Repertoire;
use crate::character::repertoire::About;

const USUAL_STATE_TICKS: u32 = 60;
const USUAL_INTERACTION_TICKS: u32 = 300;

/// Holds together well enough to beat an overheard remark, and not a question put to the character.
const BINDING: i32 = 80;

/// A state machine, usually played out with a partner, `Who`. A character is in one at a time.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct InteractionSpec {
    /// The classes that it belongs to.
    #[serde(skip_serializing_if = "is_default")]
    pub is: Vec<Name>,
    /// The condition under which it may start.
    #[serde(skip_serializing_if = "is_default")]
    pub when: Option<String>,
    /// What a director is told when `when` does not hold.
    #[serde(rename = "else", skip_serializing_if = "is_default")]
    pub otherwise: Option<String>,
    /// The temper in which it is typical.
    #[serde(skip_serializing_if = "is_default")]
    pub mood: Option<Name>,
    /// The ticks that must pass before it starts again, unless it is directed.
    #[serde(skip_serializing_if = "is_default")]
    pub rest: Option<u32>,
    /// What a director's button calls it. The default is its id.
    #[serde(skip_serializing_if = "is_default")]
    pub label: Option<String>,
    /// An emoji for that button.
    #[serde(skip_serializing_if = "is_default")]
    pub icon: Option<String>,
    /// Variables that keep their values from state to state, besides those that every behaviour is given.
    #[serde(skip_serializing_if = "is_default")]
    pub keeps: Vec<Name>,
    /// Ways out of every state. A state's own are tried first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub until: Vec<TransitionSpec>,
    /// The most ticks that it lasts. The default is 300.
    #[serde(skip_serializing_if = "is_default")]
    pub within: Option<u32>,
    /// Where it goes when that time is up, or when the direction that started it ends.
    #[serde(skip_serializing_if = "is_default")]
    pub late: Vec<Name>,
    /// The classes whose members are all that the character offers meanwhile.
    #[serde(skip_serializing_if = "is_default")]
    pub offers: Vec<Name>,
    /// Its states. It starts in the first.
    pub state: IndexMap<Name, PhaseSpec>,
}

/// A state of an interaction.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct PhaseSpec {
    /// Classes by which other interactions can come to it.
    #[serde(skip_serializing_if = "is_default")]
    pub is: Vec<Name>,
    /// The condition under which it can be entered.
    #[serde(skip_serializing_if = "is_default")]
    pub when: Option<String>,
    /// How entering it moves the character's mood.
    #[serde(skip_serializing_if = "is_default")]
    pub feels: Mood,
    /// Its steps, in order.
    #[serde(rename = "do", skip_serializing_if = "is_default")]
    pub steps: Vec<Short<StepSpec>>,
    /// Where it goes after its steps. Without this it waits if it has an `until`, and else ends.
    #[serde(skip_serializing_if = "is_default")]
    pub next: Vec<Name>,
    /// Ways out, which interrupt its steps.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub until: Vec<TransitionSpec>,
    /// The most ticks that it lasts. The default is 60.
    #[serde(skip_serializing_if = "is_default")]
    pub within: Option<u32>,
    /// Where it goes when that time is up. The default is the interaction's `late`.
    #[serde(skip_serializing_if = "is_default")]
    pub late: Vec<Name>,
}

/// A way out of a state.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TransitionSpec {
    /// Something that the partner does, written as in a response.
    #[serde(skip_serializing_if = "is_default")]
    pub on: Vec<String>,
    /// A condition, alone or together with `on`.
    #[serde(skip_serializing_if = "is_default")]
    pub when: Option<String>,
    /// A state, a behaviour, a class or `end`. Of several, the first that can start is taken.
    pub to: Vec<Name>,
}

/// What a run needs to know of the state that it is in.
#[derive(Debug)]
pub(crate) struct State {
    pub interaction: Name,
    pub exits: Vec<Exit>,
    pub within: u32,
    pub late: Vec<Name>,
    /// The same for the whole interaction.
    pub lasts: u32,
    pub ending: Vec<Name>,
    pub offers: Vec<Name>,
    pub keeps: Vec<Name>,
}

#[derive(Debug, Clone)]
pub(crate) struct Exit {
    pub on: Vec<Term>,
    pub when: Query,
    pub to: Vec<Name>,
}

pub(crate) fn is_interaction(behaviour: &Behaviour) -> bool {
    matches!(behaviour.steps[..], [Step::Become(_)])
}

impl InteractionSpec {
    pub(crate) fn compile(
        &self,
        compiler: &mut Compiler<'_>,
        path: &KeyPath,
        name: &Name,
        into: &mut Repertoire,
    ) {
        let Some(first) = self.state.keys().next() else {
            let mistake = compiler.mistakes.add(Code::Missing, path, "this interaction has no state");
            mistake.in_key().help("give it a table such as `state.start`");
            return;
        };
        let opening = BehaviourSpec {
            is: self.is.clone(),
            when: self.when.clone(),
            otherwise: self.otherwise.clone(),
            mood: self.mood.clone(),
            rest: self.rest,
            binding: Some(BINDING),
            label: self.label.clone(),
            icon: self.icon.clone(),
            // It stands in for the one step, which no author can write.
            steps: vec![Short(StepSpec { pause: Some(0), ..StepSpec::default() })],
            ..BehaviourSpec::default()
        };
        let behaviour = compiler.behaviour(path, format!("behaviour.{name}").into(), &opening);
        let steps = vec![Step::Become(vec![format!("{name}.{first}").into()])];
        into.add_behaviour(name, Behaviour { steps, ..behaviour }, About::of(&opening));

        compiler.variables(&path.key("keeps"), &self.keeps);
        compiler.seen.calls.extend(self.offers.iter().map(|class| (path.key("offers"), class.clone())));
        let everywhere = self.exits(compiler, path, name, &self.until);
        let ending = self.targets(compiler, &path.key("late"), name, &self.late);
        let lasts = ticks(compiler, path, self.within, USUAL_INTERACTION_TICKS);
        for (phase, spec) in &self.state {
            let path = path.key("state").key(phase);
            if phase == "end" {
                let mistake = compiler.mistakes.add(Code::BadId, &path, "\"end\" cannot name a state");
                mistake.in_key().help("going to `end` ends the interaction; choose another name");
            }
            let id = Name::from(format!("{name}.{phase}"));
            let when = compiler.condition(&path.key("when"), spec.when.as_deref(), Reader::Mind);
            let mut bound = [&Behaviour::GIVEN[..], &self.keeps, &when.term().variables()].concat();
            let mut steps = compiler.steps(&path.key("do"), &spec.steps, &mut bound, 0);
            let within = ticks(compiler, &path, spec.within, USUAL_STATE_TICKS);
            if !spec.next.is_empty() {
                steps.push(Step::Become(self.targets(compiler, &path.key("next"), name, &spec.next)));
            } else if !spec.until.is_empty() {
                steps.push(Step::pause(within));
            }
            let mut exits = self.exits(compiler, &path, name, &spec.until);
            exits.extend(everywhere.iter().filter(|exit| !exit.to.contains(&id)).cloned());
            let late = match &spec.late[..] {
                [] => ending.iter().filter(|target| **target != id).cloned().collect(),
                late => self.targets(compiler, &path.key("late"), name, late),
            };
            let behaviour = Behaviour {
                id: format!("state.{id}").into(),
                classes: spec.is.clone(),
                when,
                feels: compiler.feels(&path.key("feels"), &spec.feels),
                steps,
                ..Behaviour::default()
            };
            let (interaction, ending) = (name.clone(), ending.clone());
            let (offers, keeps) = (self.offers.clone(), self.keeps.clone());
            into.add_state(
                &id,
                behaviour,
                State { interaction, exits, within, late, lasts, ending, offers, keeps },
            );
        }
    }

    fn exits(
        &self,
        compiler: &mut Compiler<'_>,
        path: &KeyPath,
        name: &Name,
        specs: &[TransitionSpec],
    ) -> Vec<Exit> {
        let exits = specs.iter().enumerate().map(|(index, spec)| {
            let path = path.key("until").index(index);
            if spec.to.is_empty() || (spec.on.is_empty() && spec.when.is_none()) {
                let mistake = compiler.mistakes.add(Code::Missing, &path, "this way out is incomplete");
                mistake.help("give it `to`, and `on` or `when`");
            }
            Exit {
                on: compiler.triggers(&path.key("on"), &spec.on),
                when: compiler.condition(&path.key("when"), spec.when.as_deref(), Reader::Mind),
                to: self.targets(compiler, &path.key("to"), name, &spec.to),
            }
        });
        exits.collect()
    }

    /// The names that [`Step::Become`] knows them by.
    fn targets(
        &self,
        compiler: &mut Compiler<'_>,
        path: &KeyPath,
        name: &Name,
        written: &[Name],
    ) -> Vec<Name> {
        let targets =
            written.iter().take_while(|target| *target != "end").enumerate().map(|(index, target)| {
                let states = self.state.keys().map(Name::as_str);
                if self.state.contains_key(target) {
                    return format!("{name}.{target}").into();
                }
                compiler.seen.calls.push((path.index(index), target.clone()));
                compiler.seen.beside.extend(states.map(|state| (path.index(index), Name::from(state))));
                target.clone()
            });
        targets.collect()
    }
}

fn ticks(compiler: &mut Compiler<'_>, path: &KeyPath, written: Option<u32>, usual: u32) -> u32 {
    let ticks = written.unwrap_or(usual);
    compiler.mistakes.check_range(&path.key("within"), ticks, 1..=100_000);
    ticks
}
