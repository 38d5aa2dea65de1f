//! What speech acts do: who knows which plan, and who owes whom what. Speaker, listener and bystander
//! all read an act in the same way, and every obligation lapses, so that no talk can hang.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use troupe_logic::{Fact, Name, Term};
use troupe_model::{Event, Id, Tick, payload};
use troupe_planner::{Brief, CONSENT, Other, Plan, Stance};

use super::thinking::Job;
use super::{Held, Planning};
use crate::cycle::Context;
use crate::faculty::Upshot;
use crate::faculty::common::commands::Listener;
use crate::faculty::plan::social::SPEECH_ACTS;

/// How long a character has to meet an obligation, and how long a player, who must type.
const DUE_TICKS: u64 = 30;
const PLAYERS_DUE_TICKS: u64 = 60;

/// How long it remembers how somebody looked, that somebody ignored it, and its own offers.
const LOOK_TICKS: u64 = 40;
const SLIGHT_TICKS: u64 = 120;
const OFFER_TICKS: u64 = 300;

const MAX_OBLIGATIONS: usize = 32;

/// The ticks that each speaker leaves to the one before, which is long enough to hear them begin.
const TURN_TICKS: u64 = 2;
const MOST_AHEAD: usize = 6;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Talk {
    pub obligations: Vec<Obligation>,
    /// How each other person last looked, and when.
    pub looks: BTreeMap<Id, (Name, Tick)>,
    /// Who has left it unanswered, and when.
    pub ignored: BTreeMap<Id, Tick>,
    /// When it made each of its recent proposals and requests.
    pub offers: Vec<Tick>,
    /// When anybody last spoke or thought about plans, when those words will have been said, and to whom.
    pub last: Tick,
    pub quiet_until: Tick,
    pub addressee: Option<Id>,
    pub took_part: Option<Tick>,
    /// When its own last words will have been said, and when each person here last had a turn.
    pub own_until: Tick,
    pub turns: BTreeMap<Id, Tick>,
    /// A player's speech act, until its words have been made into a plan.
    pub heard: Option<Heard>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Heard {
    speaker: Id,
    listener: Id,
    act: Name,
    words: Name,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Obligation {
    pub debtor: Id,
    pub creditor: Id,
    /// `answer`, `reply`, `response` or `revision`.
    pub kind: Name,
    pub plan: Option<Name>,
    due: Tick,
}

/// How long `debtor` has to meet an obligation.
fn allowed_ticks(cx: &Context<'_>, debtor: &Id) -> u64 {
    if cx.is_a(debtor, "player") { PLAYERS_DUE_TICKS } else { DUE_TICKS }
}

impl Obligation {
    fn is_overdue(&self, cx: &Context<'_>) -> bool {
        let is_party = |who: &Id| *who == self.debtor || *who == self.creditor;
        self.due <= cx.now && cx.postponed(self.due, allowed_ticks(cx, &self.debtor), is_party) <= cx.now
    }
}

impl Talk {
    pub fn is_open(&self) -> bool {
        !self.obligations.is_empty() || self.heard.is_some()
    }

    pub fn is_over(&self) -> bool {
        !self.is_open() && self.looks.is_empty()
    }

    pub fn binds(&self, who: &Id) -> bool {
        self.obligations.iter().any(|owed| owed.debtor == *who || owed.creditor == *who)
    }

    /// The ticks that it leaves to the others here, after a silence has begun, so that they do not all speak at once.
    /// Whoever was spoken to goes first, and then whoever has been silent longest.
    pub fn deference(&self, cx: &Context<'_>) -> u64 {
        let is_ahead = |other: &&Id| {
            (self.turns.get(*other), *other) < (self.turns.get(cx.me), cx.me)
                || self.addressee.as_ref() == Some(*other)
        };
        let ahead = cx.in_view("character").filter(is_ahead).count().min(MOST_AHEAD) as u64;
        if self.addressee.as_ref() == Some(cx.me) { 0 } else { TURN_TICKS * ahead }
    }

    pub fn is_revising(&self, who: &Id) -> bool {
        self.obligations.iter().any(|owed| owed.debtor == *who && owed.kind == "revision")
    }

    fn oblige(&mut self, cx: &Context<'_>, (debtor, creditor): (&Id, &Id), kind: &str, plan: Option<&Name>) {
        self.obligations
            .retain(|old| (&old.debtor, &old.creditor, old.kind.as_str()) != (debtor, creditor, kind));
        self.obligations.drain(..self.obligations.len().saturating_sub(MAX_OBLIGATIONS - 1));
        let due = cx.now + allowed_ticks(cx, debtor);
        self.obligations.push(Obligation {
            debtor: debtor.clone(),
            creditor: creditor.clone(),
            kind: kind.into(),
            plan: plan.cloned(),
            due,
        });
    }
}

/// The id of whatever plan a player has last spoken of.
fn spoken_by(player: &Id) -> Name {
    format!("{player}_said").into()
}

impl Planning {
    /// Takes in anybody's act, its own too.
    pub(super) fn take_in(&mut self, cx: &Context<'_>, event: &Event) -> Vec<Upshot> {
        let owes_reply =
            |who: &Id| self.talk.obligations.iter().any(|owed| owed.debtor == *who && owed.kind == "reply");
        let Some(actor) = &event.actor else {
            return self.find_breaks(cx, None);
        };
        // `accept` also answers an invitation.
        let is_speech = SPEECH_ACTS.contains(&event.act.as_str())
            && (event.is("negotiation") || (event.act == "accept" && owes_reply(actor)));
        if is_speech || event.source == "social" || event.act == "express" {
            let talk = &mut self.talk;
            (talk.last, talk.addressee) = (event.tick, event.target.clone().filter(|_| is_speech));
            // One who goes on at somebody without waiting for the answer cannot put it off for ever.
            let is_owed =
                |owed: &Obligation| owed.creditor == *actor && Some(&owed.debtor) == event.target.as_ref();
            if event.source == "social" || !talk.obligations.iter().any(is_owed) {
                talk.quiet_until = talk.quiet_until.max(event.tick + event.speaking_ticks());
            }
            if event.speaking_ticks() > 0 {
                talk.turns.insert(actor.clone(), event.tick);
                if actor == cx.me {
                    talk.own_until = event.tick + event.speaking_ticks();
                }
            }
            if actor == cx.me || talk.addressee.as_ref() == Some(cx.me) {
                talk.took_part = Some(event.tick);
            }
        }
        // Somebody who is seen to be still at it is given more time.
        if event.act == "think" && event.source == "social" {
            let revising = self
                .talk
                .obligations
                .iter_mut()
                .filter(|owed| owed.debtor == *actor && owed.kind == "revision");
            revising.for_each(|owed| owed.due = event.tick + DUE_TICKS);
        }
        if let ("express", [Term::Atom(feeling)]) = (event.act.as_str(), &event.args[..])
            && actor != cx.me
        {
            self.talk.looks.insert(actor.clone(), (feeling.clone(), event.tick));
            return vec![Upshot::Heeded];
        } else if !is_speech {
            let upshots = self.tick_off(cx, actor, event);
            // What was done out of sight must be believed before a plan is judged.
            return if upshots.is_empty() { self.find_breaks(cx, Some(actor)) } else { upshots };
        }

        let Some(target) = &event.target else { return Vec::new() };
        let told = payload::unpack(&event.args).and_then(|items| Plan::from_terms(&items));
        let mut upshots = vec![Upshot::Heeded];
        if let Some(words) = event.words().filter(|_| event.source == Event::PLAYER && event.act != "ask") {
            let (speaker, listener) = (actor.clone(), target.clone());
            self.talk.heard = Some(Heard { speaker, listener, act: event.act.clone(), words: words.clone() });
            return upshots;
        }
        let id = told.as_ref().map(|plan| plan.id.clone());
        if let Some(plan) = told.filter(|_| {
            matches!(event.act.as_str(), "inform" | "inform_problem" | "facilitate" | "propose" | "request")
        }) {
            upshots.extend(self.learn(cx, actor, target, plan));
        }
        self.speech_act(cx, &event.act, (actor, target), id);
        upshots
    }

    /// Takes a plan into memory, with the facts that it rests on.
    fn learn(&mut self, cx: &Context<'_>, speaker: &Id, listener: &Id, plan: Plan) -> Vec<Upshot> {
        let given = plan
            .links()
            .filter(|link| link.from.is_none() && link.fact.name() != CONSENT)
            .map(|link| link.fact);
        // It can see for itself what is here.
        let here = cx.beliefs.whereabouts(cx.me).map(Term::from);
        let is_news =
            |fact: &&Fact| speaker != cx.me && (fact.name() != "in" || fact.args().get(1) != here.as_ref());
        let told: Vec<Upshot> = given.chain(&plan.facts).filter(is_news).cloned().map(Upshot::Told).collect();
        let (id, version, is_fragment) =
            (plan.id.clone(), plan.version, Held::new(plan.clone(), cx.now).is_fragment());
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
            let is_replaced = |held: &Held| {
                held.plan.author == plan.author
                    && !held.is_offered
                    && held.plan.rivals(&plan)
                    && plan.parties().len() == 1
            };
            self.plans.retain(|held| !is_replaced(held));
            // To be stuck on something else is a new call for help.
            let helper = old.helper.clone().filter(|_| old.plan.missing == plan.missing);
            self.hold(Held { plan, helper, touched: cx.now, is_broken: false, ..old });
        } else if self.get(&id).is_none_or(|held| held.plan.version < version) {
            // A new host is catching up with its own words, and has not the thinking that led to them.
            let old = self.get(&id).cloned().unwrap_or_default();
            let goals =
                plan.aims.iter().filter(|aim| aim.who == *cx.me).map(|aim| aim.name.clone()).collect();
            let is_draft = plan.parties().len() > 1;
            self.hold(Held {
                plan,
                goals,
                is_draft,
                touched: cx.now,
                is_flawed: false,
                is_modifiable: true,
                ..old
            });
        }
        let hearers: Vec<Id> = cx.company().cloned().collect();
        self.get_mut(&id)
            .into_iter()
            .for_each(|held| held.known_to.extend(hearers.iter().map(|who| (who.clone(), version))));
        told
    }

    fn speech_act(
        &mut self,
        cx: &Context<'_>,
        act: &str,
        (speaker, listener): (&Id, &Id),
        plan: Option<Name>,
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
        let replied = self.talk.obligations.extract_if(.., is_met).filter(|owed| owed.kind == "reply").last();
        let is_reply = replied.is_some();
        let plan = replied
            .and_then(|owed| owed.plan)
            .or(plan)
            .or_else(|| Some(spoken_by(speaker)).filter(|_| act == "forget"));
        self.talk.ignored.remove(speaker);

        match (act, plan.as_ref()) {
            ("ask", _) => self.talk.oblige(cx, (listener, speaker), "answer", plan.as_ref()),
            ("inform_problem", _) => self.talk.oblige(cx, (listener, speaker), "response", plan.as_ref()),
            ("revising", _) => self.talk.oblige(cx, (speaker, listener), "revision", plan.as_ref()),
            ("propose" | "request", _) => {
                let parties = plan.iter().filter_map(|id| self.get(id)).flat_map(|held| held.plan.parties());
                let asked: std::collections::BTreeSet<Id> =
                    parties.chain([listener]).filter(|who| *who != speaker).cloned().collect();
                asked.iter().for_each(|who| self.talk.oblige(cx, (who, speaker), "reply", plan.as_ref()));
                self.talk.offers.extend((speaker == cx.me).then_some(cx.now));
                if let Some(held) = plan.and_then(|id| self.get_mut(&id)) {
                    (held.is_offered, held.undecided, held.refused_by, held.is_modifiable) =
                        (true, asked, None, false);
                }
            }
            ("accept", Some(id)) => {
                self.get_mut(id).into_iter().for_each(|held| _ = held.undecided.remove(speaker))
            }
            ("reject", Some(id)) => self.refuse(&id.clone(), speaker),
            // A player may go back on their word, with no offer open.
            ("reject", None) if !is_reply => {
                let promised = self.plans.iter_mut().filter(|held| held.commits(speaker));
                promised.for_each(|held| held.is_broken = true);
            }
            ("forget", Some(id)) => {
                self.talk.obligations.retain(|owed| owed.plan.as_ref() != Some(id));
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
    fn refuse(&mut self, id: &Name, who: &Id) {
        self.talk.obligations.retain(|owed| owed.kind != "reply" || owed.plan.as_ref() != Some(id));
        self.get_mut(id).into_iter().for_each(|held| held.refused_by = Some(who.clone()));
    }

    /// Lets go of obligations that are overdue, or between people who are no longer together.
    pub(super) fn lapse(&mut self, cx: &Context<'_>) {
        let (talk, is_here) = (&mut self.talk, |who: &Id| cx.beliefs.in_view().contains(who));
        talk.looks
            .retain(|who, (_, when)| is_here(who) && cx.waited(*when, |other| other == who) < LOOK_TICKS);
        talk.turns.retain(|who, _| is_here(who));
        talk.ignored.retain(|_, when| cx.now.since(*when) < SLIGHT_TICKS);
        talk.offers.retain(|when| cx.now.since(*when) < OFFER_TICKS);
        let lapsed = talk
            .obligations
            .extract_if(.., |owed| owed.is_overdue(cx) || !is_here(&owed.debtor) || !is_here(&owed.creditor));
        for owed in lapsed.collect::<Vec<_>>() {
            if owed.creditor == *cx.me {
                self.talk.ignored.insert(owed.debtor.clone(), cx.now);
            }
            if let ("reply", Some(id)) = (owed.kind.as_str(), &owed.plan) {
                self.refuse(id, &owed.debtor);
            }
        }
    }

    /// The job of turning a player's words into steps. "I" is the player, and "you" whoever they spoke to.
    pub(super) fn read_player(&mut self, cx: &Context<'_>) -> Option<Job> {
        let Heard { speaker, listener, act, words } = self.talk.heard.as_ref()?;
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
            ..Brief::default()
        };
        // Each thing that they say is a new occasion for the rules.
        self.made += 1;
        let version = self.made * 2;
        let plan = Plan { id: id.clone(), author: speaker.clone(), version, ..Plan::default() };
        self.hold(Held { is_flawed: true, ..Held::new(plan, cx.now) });
        Some(Job::new(id, brief, None))
    }

    /// Finishes hearing a player's speech act, once the plan `id` has been made of its words.
    pub(super) fn hear_player(&mut self, cx: &Context<'_>, id: &Name) {
        let Some(Heard { speaker, listener, act, .. }) =
            self.talk.heard.take_if(|heard| spoken_by(&heard.speaker) == *id)
        else {
            return;
        };
        let is_understood =
            self.get(id).is_some_and(|held| held.plan.is_complete && !held.plan.steps.is_empty());
        if !is_understood {
            self.destroy(id);
            // Nonsense is owed a reply too, whatever it was meant to be.
            return self.talk.oblige(cx, (&listener, &speaker), "reply", None);
        }
        self.speech_act(cx, &act, (&speaker, &listener), Some(id.clone()));
    }
}
