//! Keeps a run in a state of an interaction, and takes the state's exits.

use serde::{Deserialize, Serialize};
use troupe_language::Meaning;
use troupe_logic::{Bindings, Name, Term};
use troupe_model::{Dice, Id, Step, Tick};

use super::{Effects, Run, passed_on};
use crate::character::interaction::State;
use crate::cycle::Context;
use crate::memory::Stimulus;
use crate::memory::attention::ANY_SPEECH;

/// How long an interaction that is out of time has for its ending.
const ENDING_TICKS: u64 = 30;

/// The library's chat, and the class of lines with which it replies to whatever was said.
const CHAT: &str = "chat";
const CHAT_REPLY: &str = "chat_reply";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Engagement {
    interaction: Name,
    /// The id of the state's behaviour. If an edit to the pack takes it away, the interaction ends.
    state: Name,
    depth: u8,
    /// When the state times out.
    until: Tick,
    /// When the interaction began, and when it times out.
    began: Tick,
    deadline: Tick,
    /// A way out has been taken, and the next step follows it.
    is_leaving: bool,
}

impl Run {
    /// The interaction that it is in.
    pub fn interaction(&self) -> Option<&Name> {
        self.engagement.as_ref().map(|engagement| &engagement.interaction)
    }

    pub fn is_engaged(&self) -> bool {
        self.engagement.is_some()
    }

    pub fn state<'a>(&self, cx: &Context<'a>) -> Option<&'a State> {
        cx.persona.repertoire.state(&self.engagement.as_ref()?.state)
    }

    pub fn partner(&self) -> Option<&Term> {
        self.frames.get(usize::from(self.engagement.as_ref()?.depth))?.get("Who")
    }

    pub(super) fn is_partner(&self, id: &Id) -> bool {
        self.partner().and_then(Term::as_atom) == Some(id)
    }

    /// When the interaction times out.
    pub fn interaction_ends(&self, cx: &Context<'_>) -> Option<Tick> {
        let engagement = self.engagement.as_ref()?;
        let ticks = if self.is_ending { ENDING_TICKS } else { engagement.deadline.since(engagement.began) };
        Some(cx.postponed(engagement.deadline, ticks, |id| self.is_partner(id)))
    }

    /// When the state or the whole interaction times out, whichever is first.
    pub fn times_out(&self, cx: &Context<'_>) -> Option<Tick> {
        let (until, within) =
            (self.engagement.as_ref()?.until, self.state(cx).map_or(0, |state| state.within));
        Some(self.interaction_ends(cx)?.min(cx.postponed(until, within.into(), |id| self.is_partner(id))))
    }

    /// Sets the gauge `elapsed`.
    fn read_clock(&self, cx: &Context<'_>) {
        cx.elapsed.set(
            self.engagement
                .as_ref()
                .map_or(0, |engagement| cx.waited(engagement.began, |id| self.is_partner(id))),
        );
    }

    /// Starts an engagement, if the behaviour that has just been entered is a state.
    pub(super) fn settle(&mut self, cx: &Context<'_>, id: &Name, depth: u8) {
        let Some(state) = cx.persona.repertoire.state(id) else {
            self.engagement.take_if(|engagement| engagement.depth >= depth);
            return;
        };
        let same = self
            .engagement
            .take()
            .filter(|engagement| engagement.interaction == state.interaction || self.is_ending);
        let (began, deadline) = same.map_or((cx.now, cx.now + state.lasts.into()), |engagement| {
            (engagement.began, engagement.deadline)
        });
        let (interaction, until) = (state.interaction.clone(), cx.now + state.within.into());
        self.engagement = Some(Engagement {
            interaction,
            state: id.clone(),
            depth,
            until,
            began,
            deadline,
            is_leaving: false,
        });
        self.was_engaged = true;
        self.review(cx);
    }

    /// Ends an engagement that is deeper than the next step, and sets `elapsed`. Call this before each step.
    pub(super) fn go_on_at(&mut self, cx: &Context<'_>, depth: u8) {
        self.engagement.take_if(|engagement| engagement.depth > depth);
        self.read_clock(cx);
    }

    pub(super) fn change_state(
        &mut self,
        cx: &Context<'_>,
        names: &[Name],
        depth: u8,
        dice: &mut Dice,
        effects: &mut Effects,
    ) {
        let keeps = self.state(cx).map_or(&[][..], |state| &state.keeps);
        let given = passed_on(cx, self.frame(depth), keeps);
        self.todo.retain(|todo| todo.depth < depth);
        cx.roll(dice);
        match names.iter().find_map(|name| cx.best(name, &given, dice)) {
            Some(choice) => self.enter(cx, choice, depth, effects),
            None => {
                self.engagement.take_if(|engagement| engagement.depth >= depth);
            }
        }
    }

    /// Takes the first way out whose condition holds, or whose time has come.
    pub fn review(&mut self, cx: &Context<'_>) {
        if self.engagement.as_ref().is_none_or(|engagement| engagement.is_leaving) {
            return;
        }
        let Some(state) = self.state(cx) else { return self.leave(&[]) };
        self.read_clock(cx);
        let has_come = |end: Option<Tick>| end.is_some_and(|end| end <= cx.now);
        let given = self.kept(cx, state);
        let mut exits = state.exits.iter().filter(|exit| exit.on.is_empty());
        match exits.find(|exit| cx.prove(&exit.when, &given).is_some()) {
            _ if has_come(self.interaction_ends(cx)) => self.wind_up(cx),
            Some(exit) => self.leave(&exit.to),
            None if self.is_chat() && !self.is_ending && self.under.is_none() && cx.is_late_host() => {
                self.wind_up(cx);
            }
            None if has_come(self.times_out(cx)) => {
                self.replies_to = None;
                self.leave(&state.late);
            }
            None => {}
        }
    }

    /// Whether a call to `class` would be the chat's reply to a player, whose line has had a real answer.
    pub(super) fn is_chat_reply_to_player(&self, cx: &Context<'_>, class: &str) -> bool {
        class == CHAT_REPLY && self.is_chat() && self.who().is_some_and(|who| cx.is_a(who, "player"))
    }

    fn is_chat(&self) -> bool {
        self.interaction().is_some_and(|name| name == CHAT)
    }

    /// Takes the way out of its state that the partner's act is, if any. Returns whether the act is then dealt
    /// with. An exit on any speech does not deal with a player's question or request, or with her line or another
    /// character's real question in a chat.
    pub fn take_exit(&mut self, cx: &Context<'_>, stimulus: &Stimulus) -> bool {
        let (Some(engagement), Some(state)) =
            (self.engagement.as_ref().filter(|engagement| !engagement.is_leaving), self.state(cx))
        else {
            return false;
        };
        if self
            .partner()
            .is_some_and(|partner| stimulus.bindings.get("Who").is_some_and(|who| who != partner))
        {
            return false;
        }
        self.read_clock(cx);
        let (depth, kept) = (engagement.depth, self.kept(cx, state));
        let taken = state.exits.iter().find_map(|exit| {
            let (closeness, seen) =
                exit.on.iter().find_map(|trigger| stimulus.fit(trigger, &stimulus.bindings))?;
            let given =
                seen.iter().fold(kept.clone(), |given, (name, value)| given.with(name, value.clone()));
            Some((exit, closeness, cx.prove(&exit.when, &given)?))
        });
        let Some((exit, closeness, bindings)) = taken else { return false };
        self.leave(&exit.to);
        *self.frame(depth) = bindings;
        let asks = |meaning: &Meaning| meaning.is_question() || meaning.intent == Meaning::REQUEST;
        let is_owed_more = stimulus.is_awaited()
            && closeness == ANY_SPEECH
            && (self.is_chat() || stimulus.meaning.as_deref().is_some_and(asks));
        let is_owed_more = is_owed_more
            || (self.is_chat()
                && stimulus.meaning.as_deref().is_some_and(|said| said.is_given && asks(said)));
        if stimulus.is_talk() && !is_owed_more {
            self.replies_to = Some(stimulus.seq);
        }
        !is_owed_more
    }

    /// Ends the interaction as its author would have it end.
    pub fn wind_up(&mut self, cx: &Context<'_>) {
        let ending = self.state(cx).filter(|_| !self.is_ending).map_or(&[][..], |state| &state.ending);
        self.leave(ending);
        self.is_ending = true;
        if let Some(engagement) = &mut self.engagement {
            engagement.deadline = cx.now + ENDING_TICKS;
        }
    }

    fn kept(&self, cx: &Context<'_>, state: &State) -> Bindings {
        let frame =
            self.engagement.as_ref().and_then(|engagement| self.frames.get(usize::from(engagement.depth)));
        frame.map(|frame| passed_on(cx, frame, &state.keeps)).unwrap_or_default()
    }

    fn leave(&mut self, to: &[Name]) {
        let Some(engagement) = &mut self.engagement else { return };
        let depth = engagement.depth;
        engagement.is_leaving = true;
        self.waits_until = None;
        self.todo.retain(|todo| todo.depth < depth);
        self.push(&[Step::Become(to.to_vec())], depth, 0);
    }
}
