//! What speech acts do: who knows which plan, and who owes whom what. Speaker, listener and bystander
//! all read an act in the same way, and every obligation lapses, so that no talk can hang.

use std::borrow::Cow;
use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use troupe_logic::{Fact, Name, Term};
use troupe_model::{Event, Id, payload};
use troupe_planner::{Brief, CONSENT, Other, Plan, Stance};

use super::program::SPEECH_ACTS;
use super::thinking::Job;
use super::{HeldPlan, Planning, SOCIAL};
use crate::cycle::Context;
use crate::faculty::Upshot;
use crate::faculty::common::commands::Listener;
use crate::memory::conversation::Obligation;
use crate::memory::relationships::Relationships;
use crate::memory::{Conversation, Opinion};

/// How long a character has to meet an obligation, and how long a player, who must type.
const DUE_TICKS: u64 = 30;
const PLAYERS_DUE_TICKS: u64 = 60;

/// How long it remembers its own offers.
const OFFER_TICKS: u64 = 300;

/// The topic of its conversation.
const TOPIC: Name = Name::fixed("plans");

/// The conversation about plans. What is owed in it is an `answer`, a `reply`, a `response` or a `revision`.
pub(super) fn talk<'a>(cx: &Context<'a>) -> &'a Conversation {
    cx.conversations.about(&TOPIC)
}

/// The ticks that it leaves to the other characters here, once the floor is free.
pub(super) fn deference(cx: &Context<'_>) -> u64 {
    talk(cx).deference(cx.me, cx.in_view("character"))
}

/// What one call to the faculty changes in the mind's memory.
pub(super) struct Changes<'a> {
    /// The conversation about plans, with the changes so far.
    pub talk: Cow<'a, Conversation>,
    pub upshots: Vec<Upshot>,
}

impl<'a> Changes<'a> {
    pub fn new(cx: &Context<'a>) -> Self {
        Self { talk: Cow::Borrowed(talk(cx)), upshots: Vec::new() }
    }

    pub fn think(&mut self, opinion: Opinion) {
        self.upshots.push(Upshot::Thinks(opinion));
    }

    /// The mind's relationships, with the changes so far.
    pub fn relationships(&self, cx: &Context<'a>) -> Cow<'a, Relationships> {
        let mut relationships = Cow::Borrowed(cx.relationships);
        for upshot in &self.upshots {
            if let Upshot::Thinks(opinion) = upshot {
                relationships.to_mut().form(opinion.clone(), cx.now);
            }
        }
        relationships
    }

    pub fn into_upshots(mut self) -> Vec<Upshot> {
        if let Cow::Owned(talk) = self.talk {
            self.upshots.push(Upshot::Converses(TOPIC, Box::new(talk)));
        }
        self.upshots
    }

    fn oblige(&mut self, cx: &Context<'_>, (debtor, creditor): (&Id, &Id), kind: &str, plan: Option<&Name>) {
        self.talk.to_mut().oblige(Obligation {
            debtor: debtor.clone(),
            creditor: creditor.clone(),
            kind: kind.into(),
            about: plan.cloned(),
            due: cx.now + allowed_ticks(cx, debtor),
        });
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Heard {
    speaker: Id,
    listener: Id,
    act: Name,
    words: Name,
}

/// How long `debtor` has to meet an obligation.
fn allowed_ticks(cx: &Context<'_>, debtor: &Id) -> u64 {
    if cx.is_a(debtor, "player") { PLAYERS_DUE_TICKS } else { DUE_TICKS }
}

fn is_overdue(cx: &Context<'_>, owed: &Obligation) -> bool {
    let is_party = |who: &Id| *who == owed.debtor || *who == owed.creditor;
    owed.due <= cx.now && cx.postponed(owed.due, allowed_ticks(cx, &owed.debtor), is_party) <= cx.now
}

/// The id of whatever plan a player has last spoken of.
fn spoken_by(player: &Id) -> Name {
    format!("{player}_said").into()
}

impl Planning {
    /// Takes in anybody's act, its own too.
    pub(super) fn observe(&mut self, cx: &Context<'_>, event: &Event, changes: &mut Changes<'_>) {
        let Some(actor) = &event.actor else {
            self.witness_automatic(cx, &event.act);
            return self.find_breaks(cx, None, changes);
        };
        // `accept` also answers an invitation.
        let is_speech = SPEECH_ACTS.contains(&event.act.as_str())
            && (event.is("negotiation") || (event.act == "accept" && changes.talk.owes(actor, "reply")));
        if is_speech || event.source == SOCIAL || event.act == "express" {
            let talk = changes.talk.to_mut();
            talk.record_turn(cx.me, actor, if is_speech { event.target.as_ref() } else { None }, event);
            // One who goes on at somebody without waiting for the answer cannot put it off for ever.
            let is_owed =
                |owed: &Obligation| owed.creditor == *actor && Some(&owed.debtor) == event.target.as_ref();
            if event.source == SOCIAL || !talk.obligations.iter().any(is_owed) {
                talk.hold_floor(event);
            }
        }
        // Somebody who is seen to be still at it is given more time.
        if event.act == "think" && event.source == SOCIAL {
            for owed in &mut changes.talk.to_mut().obligations {
                if owed.debtor == *actor && owed.kind == "revision" {
                    owed.due = event.tick + DUE_TICKS;
                }
            }
        }
        if let ("express", [Term::Atom(feeling)]) = (event.act.as_str(), &event.args[..])
            && actor != cx.me
        {
            changes.think(Opinion::Looks(actor.clone(), feeling.clone()));
            return changes.upshots.push(Upshot::Heeded);
        } else if !is_speech {
            self.tick_off(cx, actor, event, changes);
            // What was done out of sight must be believed before a plan is judged.
            if changes.upshots.is_empty() {
                self.find_breaks(cx, Some(actor), changes);
            }
            return;
        }
        let Some(target) = &event.target else { return };
        let told = payload::unpack(&event.args).and_then(|items| Plan::from_terms(&items));
        changes.upshots.push(Upshot::Heeded);
        if let Some(words) = event.words().filter(|_| event.source == Event::PLAYER && event.act != "ask") {
            let (speaker, listener) = (actor.clone(), target.clone());
            self.heard = Some(Heard { speaker, listener, act: event.act.clone(), words: words.clone() });
            return;
        }
        let id = told.as_ref().map(|plan| plan.id.clone());
        if let Some(plan) = told.filter(|_| {
            matches!(event.act.as_str(), "inform" | "inform_problem" | "facilitate" | "propose" | "request")
        }) {
            changes.upshots.extend(self.learn(cx, actor, target, plan));
        }
        self.speech_act(cx, &event.act, (actor, target), id, changes);
    }

    /// Takes a plan into memory, with the facts that it rests on.
    fn learn(&mut self, cx: &Context<'_>, speaker: &Id, listener: &Id, plan: Plan) -> Vec<Upshot> {
        let given = plan
            .links()
            .filter(|link| {
                link.from.is_none() && link.fact.name() != CONSENT && !link.fact.name().starts_with('$')
            })
            .map(|link| link.fact);
        // It can see for itself what is here.
        let here = cx.beliefs.whereabouts(cx.me).map(Term::from);
        let is_news =
            |fact: &&Fact| speaker != cx.me && (fact.name() != "in" || fact.args().get(1) != here.as_ref());
        let told: Vec<Upshot> = given.chain(&plan.facts).filter(is_news).cloned().map(Upshot::Told).collect();
        let (id, version, is_fragment) =
            (plan.id.clone(), plan.version, HeldPlan::new(plan.clone(), cx.now).is_fragment());
        if is_fragment {
            plan.schemas.iter().for_each(|schema| self.knowledge.add(schema.clone()));
            for held in
                self.plans.iter_mut().filter(|held| held.plan.author == *listener && held.is_blocked())
            {
                (held.helper, held.is_flawed) = (Some(speaker.clone()), listener == cx.me);
            }
        } else if plan.author != *cx.me {
            // A new plan for the same goal takes the old one's place, unless it is only an offer.
            let old = self
                .get(&id)
                .cloned()
                .filter(|old| old.plan.version == version || !old.is_offered)
                .unwrap_or_default();
            let is_replaced = |held: &HeldPlan| {
                held.plan.author == plan.author
                    && !held.is_offered
                    && held.plan.rivals(&plan)
                    && plan.parties().len() == 1
            };
            self.plans.retain(|held| !is_replaced(held));
            // To be stuck on something else is a new call for help.
            let helper = old.helper.clone().filter(|_| old.plan.missing == plan.missing);
            self.hold(HeldPlan { plan, helper, touched: cx.now, is_broken: false, ..old });
        } else if self.get(&id).is_none_or(|held| held.plan.version < version) {
            // A new host is catching up with its own words, and has not the thinking that led to them.
            let old = self.get(&id).cloned().unwrap_or_default();
            let goals =
                plan.aims.iter().filter(|aim| aim.who == *cx.me).map(|aim| aim.name.clone()).collect();
            let is_draft = plan.parties().len() > 1;
            self.hold(HeldPlan {
                plan,
                goals,
                is_draft,
                touched: cx.now,
                is_flawed: false,
                is_modifiable: true,
                ..old
            });
        }

        if let Some(held) = self.get_mut(&id) {
            held.known_to.extend(cx.company().map(|who| (who.clone(), version)));
        }
        told
    }

    fn speech_act(
        &mut self,
        cx: &Context<'_>,
        act: &str,
        (speaker, listener): (&Id, &Id),
        plan: Option<Name>,
        changes: &mut Changes<'_>,
    ) {
        let meets = |kind: &str| match kind {
            "reply" => matches!(act, "accept" | "reject"),
            "revision" => matches!(act, "inform" | "propose" | "request" | "forget"),
            _ => act != "ask",
        };
        let is_met = |owed: &mut Obligation| {
            owed.debtor == *speaker
                && meets(&owed.kind)
                && (owed.creditor == *listener || owed.kind == "revision")
        };
        let replied = changes
            .talk
            .to_mut()
            .obligations
            .extract_if(.., is_met)
            .filter(|owed| owed.kind == "reply")
            .last();
        let is_reply = replied.is_some();
        let plan = replied
            .and_then(|owed| owed.about)
            .or(plan)
            .or_else(|| Some(spoken_by(speaker)).filter(|_| act == "forget"));
        changes.think(Opinion::Spoke(speaker.clone()));

        match (act, plan.as_ref()) {
            ("ask", _) => changes.oblige(cx, (listener, speaker), "answer", plan.as_ref()),
            ("inform_problem", _) => changes.oblige(cx, (listener, speaker), "response", plan.as_ref()),
            ("revising", _) => changes.oblige(cx, (speaker, listener), "revision", plan.as_ref()),
            ("propose" | "request", _) => {
                let parties = plan.iter().filter_map(|id| self.get(id)).flat_map(|held| held.plan.parties());
                let asked: BTreeSet<Id> =
                    parties.chain([listener]).filter(|who| *who != speaker).cloned().collect();
                asked.iter().for_each(|who| changes.oblige(cx, (who, speaker), "reply", plan.as_ref()));
                self.offers.extend((speaker == cx.me).then_some(cx.now));
                if plan.as_ref().and_then(|id| self.get(id)).is_some_and(|held| held.is_favour) {
                    let asks = self.asked.entry(listener.clone()).or_default();
                    *asks = asks.saturating_add(1);
                }
                if let Some(held) = plan.and_then(|id| self.get_mut(&id)) {
                    held.is_favour = false;
                    (held.is_offered, held.undecided, held.refused_by, held.is_modifiable) =
                        (true, asked, None, false);
                }
            }
            ("accept", Some(id)) => {
                if let Some(held) = self.get_mut(id) {
                    held.undecided.remove(speaker);
                }
            }
            ("reject", Some(id)) => self.refuse(id, speaker, changes),
            // A player may go back on their word, with no offer open.
            ("reject", None) if !is_reply => {
                let promised = self.plans.iter_mut().filter(|held| held.commits(speaker));
                promised.for_each(|held| held.is_broken = true);
            }
            ("forget", Some(id)) => {
                changes.talk.to_mut().obligations.retain(|owed| owed.about.as_ref() != Some(id));
                if self
                    .get(id)
                    .is_some_and(|held| held.plan.parties().contains(speaker) && !held.is_own(cx.me))
                {
                    self.destroy(id);
                }
            }
            _ => {}
        }
    }

    /// One refusal ends an offer for all.
    fn refuse(&mut self, id: &Name, who: &Id, changes: &mut Changes<'_>) {
        changes
            .talk
            .to_mut()
            .obligations
            .retain(|owed| owed.kind != "reply" || owed.about.as_ref() != Some(id));
        if let Some(held) = self.get_mut(id) {
            held.refused_by = Some(who.clone());
        }
    }

    /// Lets go of obligations that are overdue, or between people who are no longer together.
    pub(super) fn lapse(&mut self, cx: &Context<'_>, changes: &mut Changes<'_>) {
        self.offers.retain(|when| cx.now.since(*when) < OFFER_TICKS);
        let is_here = |who: &Id| cx.beliefs.in_view().contains(who);
        for owed in changes.talk.to_mut().lapse(is_here, |owed| is_overdue(cx, owed)) {
            if owed.creditor == *cx.me {
                changes.think(Opinion::Ignored(owed.debtor.clone()));
            }
            if let ("reply", Some(id)) = (owed.kind.as_str(), &owed.about) {
                self.refuse(id, &owed.debtor, changes);
            }
        }
    }

    /// The job of turning a player's words into steps. "I" is the player, and "you" whoever they spoke to.
    pub(super) fn read_player(&mut self, cx: &Context<'_>) -> Option<Job> {
        let Heard { speaker, listener, act, words } = self.heard.as_ref()?;
        let reader = Listener { cx, example: None, speaker, listener };
        let told = reader.deeds(words, if act == "request" { listener } else { speaker }).unwrap_or_default();
        // Anybody here may be named, and will then be asked too.
        let others = cx.company().chain([cx.me]).filter(|who| *who != speaker).map(|who| {
            let acts = told.iter().any(|(actor, _)| actor == who);
            Other {
                who: who.clone(),
                stance: if acts { Stance::Fair } else { Stance::Helpful },
                plans: Vec::new(),
            }
        });
        let (id, others) = (spoken_by(speaker), others.collect());
        let brief = Brief {
            me: speaker.clone(),
            facts: cx.facts().clone(),
            schemas: self.knowledge.schemas.clone(),
            others,
            told,
            now: cx.now,
            ..Brief::default()
        };
        // Each thing that they say is a new case for the rules.
        self.made += 1;
        let version = self.made * 2;
        let plan = Plan { id: id.clone(), author: speaker.clone(), version, ..Plan::default() };
        self.hold(HeldPlan { is_flawed: true, ..HeldPlan::new(plan, cx.now) });
        Some(Job::new(id, brief, None))
    }

    /// Finishes hearing a player's speech act, once the plan `id` has been made of its words.
    pub(super) fn hear_player(&mut self, cx: &Context<'_>, id: &Name, changes: &mut Changes<'_>) {
        let Some(Heard { speaker, listener, act, .. }) =
            self.heard.take_if(|heard| spoken_by(&heard.speaker) == *id)
        else {
            return;
        };
        let is_understood =
            self.get(id).is_some_and(|held| held.plan.is_complete && !held.plan.steps.is_empty());
        if !is_understood {
            self.destroy(id);
            // Nonsense is owed a reply too, whatever it was meant to be.
            return changes.oblige(cx, (&listener, &speaker), "reply", None);
        }
        self.speech_act(cx, &act, (&speaker, &listener), Some(id.clone()), changes);
    }
}
