//! Runs behaviours one act at a time. A run is plain data, so it can be saved at any step.

mod interaction;

use serde::{Deserialize, Serialize};
use troupe_language::Meaning;
use troupe_logic::{Bindings, Name, Query, Term, evaluate, is_operation};
use troupe_model::{Behaviour, Dice, Id, Mood, Position, Step, Tick, Trace, is_default};

use crate::character::lines::{line_id, written_lines};
use crate::cycle::choice;
use crate::cycle::navigation;
use crate::cycle::navigation::Leg;
use crate::cycle::task;
use crate::cycle::wording;
use crate::cycle::{Choice, Context, Rank};
use crate::memory::Stimulus;

/// How deeply behaviours may call one another.
const MAX_CALL_DEPTH: u8 = 12;

/// The steps that a run may take to find its next act, and the steps that it may have left.
const MAX_STEPS: usize = 256;

/// How often a persistent run tries a refused step, and the ticks between tries.
const MAX_TRIES: u8 = 4;
const RETRY_TICKS: u32 = 10;

/// How long it stands still for somebody who seems to be coming its way.
const STANDS_TICKS: u32 = 4;

/// What its history calls saying that it cannot find the way, and how long it leaves before it says so again.
const LOST: Name = Name::fixed("journey.lost");
const LOST_REST: u64 = 300;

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
    /// The direction that it is done under.
    #[serde(default, skip_serializing_if = "is_default")]
    pub under: Option<Position>,
    /// It began as an answer that a player was waiting for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_awaited: bool,
    /// The `seq` of the event that its next act replies to.
    #[serde(default, skip_serializing_if = "is_default")]
    pub replies_to: Option<u64>,
    /// How deep its acts are in an exchange.
    #[serde(default, skip_serializing_if = "is_default")]
    pub exchange_depth: u8,
    /// Whose words it answers. Its lines are left unsaid while they are out of sight, unless it has gone off itself.
    #[serde(default, skip_serializing_if = "is_default")]
    listener: Option<Id>,
    /// The variables of each behaviour that is being called, the outermost first.
    frames: Vec<Bindings>,
    /// The ids of those behaviours.
    calls: Vec<Name>,
    /// The steps to come, the next one last. They are copies, so editing a pack cannot strand a run.
    todo: Vec<Todo>,
    /// Set while the next step is an `await` that has begun.
    waits_until: Option<Tick>,
    /// How many steps came after the one that was last refused, and how often it has been.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    setback: Option<(usize, u8)>,
    /// Where it is in an interaction.
    #[serde(rename = "stay", default, skip_serializing_if = "Option::is_none")]
    engagement: Option<interaction::Engagement>,
    /// It has been in an interaction, so somebody may be waiting for its next step.
    #[serde(default, skip_serializing_if = "is_default")]
    was_engaged: bool,
    /// It has taken the character to another place.
    #[serde(default, skip_serializing_if = "is_default")]
    pub has_set_out: bool,
    /// Its time is up, and it is taking its leave.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_ending: bool,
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
    /// Where it was going, if it has stopped short.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub short_of: Option<Id>,
    /// Why its line is a lie, if it is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lie: Option<Term>,
}

/// Gives what a faculty would do in place of the best of a class, with these variables.
pub(crate) type Improviser<'a> = &'a dyn Fn(&str, &Bindings, &mut Dice) -> Option<Behaviour>;

/// The next act, or `None` if it is waiting or has ended well. The error is why it cannot go on.
pub(crate) type Progress = Result<Option<NextAct>, String>;

/// An act, with what a renderer may want to know of where it came from.
pub(crate) struct NextAct {
    pub act: Term,
    pub behaviour: Vec<Name>,
    pub line: Name,
    pub meaning: Option<Meaning>,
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
            under: None,
            is_awaited: false,
            replies_to: None,
            exchange_depth: 0,
            listener: None,
            frames: Vec::new(),
            calls: Vec::new(),
            todo: Vec::new(),
            waits_until: None,
            setback: None,
            engagement: None,
            was_engaged: false,
            has_set_out: false,
            is_ending: false,
            trace: Trace::default(),
        }
    }

    /// Makes the run an answer to `stimulus`.
    pub fn answer(&mut self, stimulus: &Stimulus) {
        self.is_awaited = stimulus.is_awaited();
        if !stimulus.is_percept() {
            (self.replies_to, self.exchange_depth) = (Some(stimulus.seq), stimulus.depth.saturating_add(1));
        }
        if stimulus.is_talk() {
            self.listener = stimulus.bindings.get("Who").and_then(Term::as_atom).cloned();
        }
    }

    /// Whom it is about.
    pub fn who(&self) -> Option<&Id> {
        self.partner().or_else(|| self.frames.first()?.get("Who"))?.as_atom()
    }

    /// Whether `act` is a line or a gesture for a listener who has left. An interaction has exits for that.
    fn is_unheard(&mut self, cx: &Context<'_>, act: &Term) -> bool {
        let Some(listener) = self.listener.as_ref().filter(|_| !self.was_engaged) else { return false };
        if let ("say" | "gesture", [_]) = act.parts() {
            return !cx.beliefs.in_view().contains(listener);
        }
        let action = cx.definitions.action(act.parts().0);
        if action.is_some_and(|action| action.classes.iter().any(|class| class == "movement")) {
            self.listener = None;
        }
        false
    }

    pub fn is_over(&self) -> bool {
        self.todo.is_empty()
    }

    /// Whether its next step follows at once, without building up energy first.
    pub fn flows(&self) -> bool {
        self.was_engaged || self.todo.iter().any(|todo| matches!(todo.step, Step::Go { covered: 1.., .. }))
    }

    /// The steps to come, the next one first.
    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.todo.iter().rev().map(|todo| &todo.step)
    }

    /// The acts and journeys that it has left to do, other than speech. A journey is `go_to(Goal)`.
    pub fn deeds(&self) -> impl Iterator<Item = Term> {
        self.todo.iter().rev().filter_map(|todo| {
            let deed = match &todo.step {
                Step::Act(acts) => acts.first()?.clone(),
                Step::Go { to, .. } => Term::new("go_to", [to.clone()]),
                _ => return None,
            };
            let is_spoken = deed.args().iter().any(|arg| arg.as_text().is_some());
            self.frames.get(usize::from(todo.depth)).filter(|_| !is_spoken).map(|frame| deed.bound(frame))
        })
    }

    /// When the `await` that it is at runs out. The wait stands still while whoever it is for is absent.
    pub fn wait_ends(&self, cx: &Context<'_>) -> Option<Tick> {
        let due = self.waits_until?;
        let Some(Todo { step: Step::Await { on, ticks, .. }, depth, .. }) = self.todo.last() else {
            return Some(due);
        };
        let is_party = |id: &Id| {
            let awaited = self.frames.get(usize::from(*depth)).and_then(|frame| frame.get("Who"));
            self.is_partner(id) || (!on.is_empty() && awaited.and_then(Term::as_atom) == Some(id))
        };
        Some(cx.postponed(due, (*ticks).into(), is_party))
    }

    pub fn abandon(&mut self) {
        self.todo.clear();
        self.engagement = None;
    }

    /// Where it is going, if its last act was a step through an exit on a journey.
    pub fn destination(&self) -> Option<&Id> {
        let Step::Go { to, covered: 1.. } = &self.todo.last()?.step else { return None };
        to.as_atom()
    }

    /// Gives up, and has only `complaint` left to do.
    pub fn end_with(&mut self, complaint: Step) {
        self.abandon();
        self.push(&[complaint], 0, 0);
    }

    /// Goes back to `before` the step that has just been refused, to make its `complaint` and try again later.
    /// After too many tries it gives up, and its faculty may start it afresh.
    pub fn set_back(&mut self, before: Run, complaint: Option<Step>) {
        let left = self.todo.len();
        let tries = self.setback.filter(|(at, _)| *at == left).map_or(1, |(_, tries)| tries + 1);
        if tries == MAX_TRIES {
            return self.abandon();
        }
        *self = Run { setback: Some((left, tries)), stepped: self.stepped, ..before };
        let depth = self.todo.last().map_or(0, |todo| todo.depth);
        // A wait that had run out is not waited again.
        if self.waits_until.take().is_some()
            && let Some(Todo { step: Step::Await { otherwise, .. }, depth, turn }) = self.todo.pop()
        {
            self.push(&otherwise, depth, turn);
        }
        self.push(&[Step::pause(RETRY_TICKS)], depth, 0);
        self.push(complaint.filter(|_| tries == 1).as_slice(), depth, 0);
    }

    pub fn enter(&mut self, cx: &Context<'_>, choice: Choice, depth: u8, effects: &mut Effects) {
        let Choice { behaviour, bindings } = choice;
        self.frames.resize(depth.into(), Bindings::default());
        self.frames.push(bindings);
        self.calls.resize(depth.into(), Name::default());
        self.calls.push(behaviour.id.clone());
        let turn = cx.history.times(&behaviour.id).wrapping_add(cx.wording_offset);
        self.push(&behaviour.steps, depth, turn);
        effects.started.push(behaviour.id.clone());
        for (name, by) in &behaviour.feels {
            let total = effects.feels.or_insert(name, 0);
            *total = total.saturating_add(*by);
        }
        self.settle(cx, &behaviour.id, depth);
    }

    fn push(&mut self, steps: &[Step], depth: u8, turn: u32) {
        self.todo.extend(steps.iter().rev().map(|step| Todo { step: step.clone(), depth, turn }));
    }

    /// The variables of the behaviour at `depth`. Those of any that it has called are gone.
    fn frame(&mut self, depth: u8) -> &mut Bindings {
        self.frames.resize(usize::from(depth) + 1, Bindings::default());
        &mut self.frames[usize::from(depth)]
    }

    /// Goes on to the next act or wait. Each choice is made as it comes, in the mood of the moment.
    pub fn advance(
        &mut self,
        cx: &Context<'_>,
        improvise: Improviser<'_>,
        dice: &mut Dice,
        effects: &mut Effects,
    ) -> Progress {
        self.stepped = cx.now;
        let (mut line, mut voiced) = (None, None);
        for _ in 0..MAX_STEPS {
            let Some(Todo { step, depth, turn }) = self.todo.pop() else { return Ok(None) };
            self.go_on_at(cx, depth);
            match step {
                Step::Act(acts) => {
                    // A wording that needs a variable with no value gives way to the next.
                    let mut turns =
                        acts.iter().cycle().skip(turn as usize % acts.len().max(1)).take(acts.len());
                    let frame = &*self.frame(depth);
                    let worded =
                        turns.find_map(|written| Some((wording::fill_act(cx, written, frame)?, written)));
                    let (act, written) = worded.ok_or("a step has a variable with no value")?;
                    let line =
                        line.take().or_else(|| line_id(written, frame.get("Hint"))).unwrap_or_default();
                    let meaning = voiced.take().or_else(|| wording::meaning_of(frame.get(wording::MEANING)?));
                    let lie = frame.get(wording::LIE).cloned();
                    if self.is_unheard(cx, &act) {
                        continue;
                    }
                    effects.lie = lie;
                    let behaviour =
                        self.calls.get(usize::from(depth)).map(|id| cx.persona.repertoire.kinds_of(id));
                    return Ok(Some(NextAct {
                        act,
                        behaviour: behaviour.unwrap_or_default(),
                        line,
                        meaning,
                    }));
                }
                Step::Voiced { class, acts } => {
                    let mut given = passed_on(cx, self.frame(depth), &[]);
                    let improvised = improvise(&class, &given, dice);
                    if improvised.as_ref().is_some_and(|nothing| nothing.steps.is_empty())
                        && let Some(wordless) = wording::without_line(cx, &acts)
                    {
                        self.push(&[Step::Act(vec![wordless])], depth, turn);
                        continue;
                    }
                    let class = match improvised.as_ref().and_then(|behaviour| behaviour.steps.first()) {
                        Some(Step::Call { name, with }) => {
                            given = arguments(cx, &given, with)?;
                            voiced = given.get(wording::MEANING).and_then(wording::meaning_of);
                            name
                        }
                        _ => &class,
                    };
                    let spoken = choice::spoken_line(cx, class, &given, dice);
                    let (spoken, words) = spoken.ok_or_else(|| format!("it has no line for \"{class}\""))?;
                    let is_for_player =
                        self.is_awaited || self.who().is_some_and(|who| cx.is_a(who, "player"));
                    if voiced.is_none()
                        && !is_for_player
                        && choice::is_worn(cx, &spoken, dice)
                        && let Some(wordless) = wording::without_line(cx, &acts)
                    {
                        self.push(&[Step::Act(vec![wordless])], depth, turn);
                        continue;
                    }
                    effects.started.push(spoken.id.clone());
                    line = written_lines(&spoken).find_map(|written| line_id(written, None));
                    self.frame(depth).set("Line", Term::text(words));
                    self.push(&[Step::Act(acts)], depth, turn);
                }
                Step::Call { name, .. } if self.is_chat_reply_to_player(cx, &name) => {}
                Step::Call { name, with } => {
                    if depth >= MAX_CALL_DEPTH || self.todo.len() > MAX_STEPS {
                        return Err(format!("\"{name}\" is called more than {MAX_CALL_DEPTH} deep"));
                    }
                    let given = arguments(cx, self.frame(depth), &with)?;
                    let choice = match improvise(&name, &given, dice) {
                        Some(nothing) if nothing.steps.is_empty() => continue,
                        Some(behaviour) => {
                            let who = given.get("Who").into_iter().cloned();
                            let bindings = who.fold(cx.bindings(), |bindings, who| bindings.with("Who", who));
                            Choice { behaviour: behaviour.into(), bindings }
                        }
                        None => cx
                            .best(&name, &given, dice)
                            .ok_or_else(|| format!("no \"{name}\" is possible"))?,
                    };
                    self.enter(cx, choice, depth + 1, effects);
                }
                Step::Become(names) => self.change_state(cx, &names, depth, dice, effects),
                Step::Go { to, covered } => self.travel(cx, &to, covered, depth, dice, effects)?,
                Step::Roam(when) => self.roam(cx, &when, depth, dice),
                Step::If { when, then, otherwise } => {
                    cx.roll(dice);
                    match cx.prove(&when, self.frame(depth)) {
                        Some(bindings) => {
                            *self.frame(depth) = bindings;
                            self.push(&then, depth, turn);
                        }
                        None => self.push(&otherwise, depth, turn),
                    }
                }
                Step::Await { ticks, ref otherwise, .. } => {
                    self.waits_until.get_or_insert(cx.now + ticks.into());
                    self.todo.push(Todo { step: step.clone(), depth, turn });
                    if self.wait_ends(cx).is_some_and(|end| end > cx.now) {
                        return Ok(None);
                    }
                    self.todo.pop();
                    self.waits_until = None;
                    self.push(otherwise, depth, turn);
                }
            }
        }
        Err(format!("it took {MAX_STEPS} steps without an act"))
    }

    fn travel(
        &mut self,
        cx: &Context<'_>,
        to: &Term,
        covered: u32,
        depth: u8,
        dice: &mut Dice,
        effects: &mut Effects,
    ) -> Result<(), String> {
        let Term::Atom(goal) = to.bound(self.frame(depth)) else { return Err("it has nowhere to go".into()) };
        let onward = |paces: u32| Step::Go { to: (&goal).into(), covered: covered.saturating_add(paces) };
        let left = self.frame(depth).get("Spot").and_then(Term::as_atom).filter(|_| covered > 0).cloned();
        if let Some(here) = navigation::spot_of(cx, cx.me) {
            self.frame(depth).set("Spot", here.into());
        }
        if left.is_some_and(|left| navigation::has_crossed(cx, &goal, &left)) {
            self.push(&[Step::pause(STANDS_TICKS), onward(0)], depth, 0);
            return Ok(());
        }
        match navigation::leg(cx, &goal, covered, task::insists(cx, self.under), dice) {
            Leg::Arrived => {}
            Leg::Exit(act) => self.push(&[Step::Act(vec![act]), onward(1)], depth, 0),
            Leg::To(spot, paces) => {
                let gait =
                    Step::Call { name: Name::fixed("go_to"), with: vec![("Spot".into(), spot.into())] };
                self.push(&[gait, onward(paces)], depth, 0);
            }
            Leg::Spent => {
                effects.short_of = Some(goal);
                self.push(&[Step::call("spent")], depth, 0);
            }
            Leg::NotFound if cx.history.has_rested(&LOST, cx.now, LOST_REST) => {
                effects.started.push(LOST);
                self.push(&[Step::call("way_lost"), onward(0)], depth, 0);
            }
            Leg::NotFound | Leg::Lost => {
                return Err(format!("it knows no way to {}", cx.beliefs.called(&goal)));
            }
        }
        Ok(())
    }

    /// With no such spot, it stays where it is.
    fn roam(&mut self, cx: &Context<'_>, when: &Query, depth: u8, dice: &mut Dice) {
        let (frame, reach) = (self.frame(depth), navigation::range(cx) / 4);
        let fitting = navigation::spots(cx).filter(|spot| {
            !navigation::is_blocked(cx, spot) && cx.prove(when, &frame.clone().with("Spot", *spot)).is_some()
        });
        let spot = fitting.min_by_key(|spot| navigation::reluctance(cx, spot, reach) + dice.below(70) as i64);
        if let Some(spot) = spot.or_else(|| navigation::spot_of(cx, cx.me)) {
            self.push(&[Step::Go { to: spot.into(), covered: 0 }], depth, 0);
        }
    }

    /// Whether this is the event that it awaits. If the run is about somebody, only theirs counts.
    /// The wait need not have begun, since a quick answer can come while the body is still busy.
    pub fn hear(&mut self, cx: &Context<'_>, stimulus: &Stimulus) -> bool {
        let Some(Todo { step: Step::Await { on, then, .. }, depth, turn }) = self.todo.last() else {
            return false;
        };
        let mut given = self.frames.get(usize::from(*depth)).cloned().unwrap_or_default();
        let who = stimulus.bindings.get("Who");
        if !who.is_none_or(|who| given.agree(&"Who".into(), who))
            || self.wait_ends(cx).is_some_and(|end| end < stimulus.tick)
        {
            return false;
        }
        let Some((_, bindings)) = on.iter().find_map(|trigger| stimulus.fit(trigger, &given)) else {
            return false;
        };
        let (then, depth, turn) = (then.clone(), *depth, *turn);
        self.todo.pop();
        self.push(&then, depth, turn);
        (*self.frame(depth), self.waits_until) = (bindings, None);
        if stimulus.is_talk() {
            self.replies_to = Some(stimulus.seq);
        }
        true
    }
}

/// The variables that every behaviour is given, and those that are `kept`. Unless it is kept, `Spot`
/// is where the character now stands.
fn passed_on(cx: &Context<'_>, frame: &Bindings, kept: &[Name]) -> Bindings {
    let is_passed = |name: &Name| (Behaviour::GIVEN.contains(name) && name != "Spot") || kept.contains(name);
    frame
        .iter()
        .filter(|(name, _)| is_passed(name))
        .fold(cx.bindings_here(), |given, (name, value)| given.with(name, value.clone()))
}

fn arguments(cx: &Context<'_>, frame: &Bindings, with: &[(Name, Term)]) -> Result<Bindings, String> {
    with.iter().try_fold(passed_on(cx, frame, &[]), |given, (name, value)| {
        let value = match value.bound(frame) {
            Term::Text(text) if value.is_ground() => {
                wording::fill_text(cx, &text, frame, false).map(Term::text)
            }
            sum if is_operation(&sum) => evaluate(&sum, cx).ok().map(Term::Int),
            value => Some(value).filter(Term::is_ground),
        };
        Ok(given.with(name, value.ok_or_else(|| format!("`{name}` cannot be given a value"))?))
    })
}
