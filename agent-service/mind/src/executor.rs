//! Runs behaviours one act at a time. A run is plain data, so it can be saved at any step.

use serde::{Deserialize, Serialize};
use troupe_logic::{Bindings, Name, Term};
use troupe_model::{Behaviour, Dice, Mood, Step, Tick, Trace};

use crate::{Choice, Context, Rank, Stimulus};

/// How deeply behaviours may call one another.
const MAX_CALL_DEPTH: u8 = 12;

/// The steps that a run may take to find its next act, and the steps that it may have left.
const MAX_STEPS: usize = 256;

/// How often a persistent run tries a refused step, and the ticks between tries.
const MAX_TRIES: u8 = 4;
const RETRY_TICKS: u32 = 10;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Run {
    pub id: u64,
    /// The outermost behaviour.
    pub behaviour: Name,
    pub faculty: Name,
    /// What its faculty knows it by.
    pub mark: Term,
    pub rank: Rank,
    pub binding: i32,
    pub reason: String,
    pub stepped: Tick,
    bindings: Bindings,
    /// The steps to come, the next one last. They are copies, so editing a pack cannot strand a run.
    todo: Vec<Todo>,
    /// Set while the next step is an `await` that has begun.
    pub waits_until: Option<Tick>,
    /// How many steps came after the one that was last refused, and how often it has been.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    setback: Option<(usize, u8)>,
    #[serde(skip)]
    pub trace: Trace,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Todo {
    step: Step,
    depth: u8,
    /// How often its behaviour has been done, which picks among wordings.
    turn: u32,
}

/// What stepping a run did to the mind, besides changing the run.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Effects {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub started: Vec<Name>,
    #[serde(skip_serializing_if = "Mood::is_empty")]
    pub feels: Mood,
}

pub(crate) enum Progress {
    Act(Term),
    /// It is waiting, or has ended well.
    Quiet,
    Failed,
}

impl Run {
    pub fn new(
        id: u64,
        faculty: Name,
        mark: Term,
        rank: Rank,
        reason: String,
        behaviour: &Behaviour,
    ) -> Self {
        Self {
            id,
            behaviour: behaviour.id.clone(),
            faculty,
            mark,
            rank: if behaviour.binding >= Behaviour::UNBREAKABLE { Rank::Unbreakable } else { rank },
            binding: behaviour.binding,
            reason,
            stepped: Tick(0),
            bindings: Bindings::default(),
            todo: Vec::new(),
            waits_until: None,
            setback: None,
            trace: Trace::default(),
        }
    }

    pub fn is_over(&self) -> bool {
        self.todo.is_empty()
    }

    pub fn abandon(&mut self) {
        self.todo.clear();
    }

    /// Goes back to `before` the step that has just been refused, to say so and try it again later.
    /// After too many tries it gives up, and its faculty may start it afresh.
    pub fn set_back(&mut self, before: Run) {
        let left = self.todo.len();
        let tries = self.setback.filter(|(at, _)| *at == left).map_or(1, |(_, tries)| tries + 1);
        if tries == MAX_TRIES {
            return self.abandon();
        }
        *self = Run { setback: Some((left, tries)), stepped: self.stepped, ..before };
        // A wait that had run out is not waited again.
        if self.waits_until.take().is_some()
            && let Some(Todo { step: Step::Await { otherwise, .. }, depth, turn }) = self.todo.pop()
        {
            self.push(&otherwise, depth, turn);
        }
        let pause =
            Step::Await { on: Vec::new(), ticks: RETRY_TICKS, then: Vec::new(), otherwise: Vec::new() };
        self.push(
            &[Step::Call { name: Name::fixed("thwarted"), hint: None }, pause][usize::from(tries > 1)..],
            0,
            0,
        );
    }

    /// A called behaviour shares its caller's variables.
    pub fn enter(&mut self, cx: &Context<'_>, choice: Choice, depth: u8, effects: &mut Effects) {
        let Choice { behaviour, bindings } = choice;
        self.bindings = bindings;
        let turn = cx.history.times(&behaviour.id).wrapping_add(cx.quirk);
        self.push(&behaviour.steps, depth, turn);
        effects.started.push(behaviour.id.clone());
        for (name, by) in &behaviour.feels {
            let total = effects.feels.entry(name.clone()).or_default();
            *total = total.saturating_add(*by);
        }
    }

    fn push(&mut self, steps: &[Step], depth: u8, turn: u32) {
        self.todo.extend(steps.iter().rev().map(|step| Todo { step: step.clone(), depth, turn }));
    }

    /// Goes on to the next act or wait.
    pub fn advance(&mut self, cx: &Context<'_>, dice: &mut Dice, effects: &mut Effects) -> Progress {
        self.stepped = cx.now;
        for _ in 0..MAX_STEPS {
            let Some(Todo { step, depth, turn }) = self.todo.pop() else { return Progress::Quiet };
            match step {
                Step::Act(acts) => {
                    // A wording that needs a variable with no value gives way to the next.
                    let mut turns =
                        acts.iter().cycle().skip(turn as usize % acts.len().max(1)).take(acts.len());
                    return turns
                        .find_map(|act| cx.word(act, &self.bindings))
                        .map_or(Progress::Failed, Progress::Act);
                }
                Step::Call { .. } if depth >= MAX_CALL_DEPTH || self.todo.len() > MAX_STEPS => break,
                Step::Call { name, hint } => {
                    if let Some(hint) = hint {
                        let Some(hint) = cx.speech(&hint, &self.bindings, false) else { break };
                        self.bindings.set("Hint", Term::text(hint));
                    }
                    let Some(choice) = cx.best(cx.persona.repertoire.class(&name), &self.bindings, dice)
                    else {
                        break;
                    };
                    self.enter(cx, choice, depth + 1, effects);
                }
                Step::If { when, then, otherwise } => match cx.prove(&when, &self.bindings) {
                    Some(bindings) => {
                        self.bindings = bindings;
                        self.push(&then, depth, turn);
                    }
                    None => self.push(&otherwise, depth, turn),
                },
                Step::Await { ticks, ref otherwise, .. } => {
                    match self.waits_until.take().unwrap_or(cx.now + ticks.into()) {
                        until if until <= cx.now => self.push(otherwise, depth, turn),
                        until => {
                            self.waits_until = Some(until);
                            self.todo.push(Todo { step, depth, turn });
                            return Progress::Quiet;
                        }
                    }
                }
            }
        }
        Progress::Failed
    }

    /// Whether this is the event that it awaits. If the run is about somebody, only theirs counts.
    /// The wait need not have begun, since a quick answer can come while the body is still busy.
    pub fn hear(&mut self, stimulus: &Stimulus) -> bool {
        let Some(Todo { step: Step::Await { on, then, .. }, depth, turn }) = self.todo.last() else {
            return false;
        };
        let mut given = self.bindings.clone();
        let who = stimulus.bindings.get("Who");
        if !who.is_none_or(|who| given.agree(&"Who".into(), who))
            || self.waits_until.is_some_and(|until| until < stimulus.tick)
        {
            return false;
        }
        let Some((_, bindings)) = on.iter().find_map(|trigger| stimulus.fit(trigger, &given)) else {
            return false;
        };
        let (then, depth, turn) = (then.clone(), *depth, *turn);
        self.todo.pop();
        self.push(&then, depth, turn);
        (self.bindings, self.waits_until) = (bindings, None);
        true
    }
}
