//! Parties, markets and meetings: invites people, answers invitations, goes, and talks of it afterwards.
//!
//! What a mind knows of an occasion and what it has promised are episodes. When the time comes, this faculty only
//! supposes `appointment(Me, Place)`, and the library's daily life takes the character there.

mod choice;
mod portrait;
mod questions;
mod words;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use troupe_language::Meaning;
use troupe_logic::{Bindings, Fact, Name, Term};
use troupe_model::portrait::Portrait;
use troupe_model::{Behaviour, Dice, Event, Id, Step, Tick, is_default};

use self::choice::{decide, sociability, would_invite};
use super::talk::{Replier, Reply};
use super::{Faculty, Upshot, read_section};
use crate::character::Persona;
use crate::cycle::choice::irrelevant;
use crate::cycle::{Agenda, Context, Outlook, Proposal, appraisal, cached};
use crate::memory::Stimulus;
use crate::memory::attention::{Aim, PHRASE};
use crate::memory::occasions::{ATTEND, Occasion, PLANNED, Stage};

/// The usual ticks in which it builds up to inviting somebody outside a chat.
const PERIOD: u32 = 40;
const INVITING_FIT: i32 = 40;
/// It leaves this long between two such invitations, less this much for each point of sociability.
const INVITING_REST: i32 = 900;
const REST_PER_POINT: i32 = 5;

/// For this long a line can still be replied to.
const REPLY_TICKS: u64 = 30;
/// If its arrival is refused, it tries again after this long.
const ARRIVING_REST: u64 = 40;

/// The ids of its behaviours.
const INVITING: Name = Name::fixed("occasion.invite");
const ANSWERING: Name = Name::fixed("occasion.answer");
const ARRIVING: Name = Name::fixed("occasion.arrive");

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Occasions {
    /// What it has just been told of an occasion, until it replies.
    #[serde(skip_serializing_if = "is_default")]
    heard: Option<Heard>,
    /// The occasion that it means to be at now, and `appointment(Me, Place)`.
    #[serde(skip_serializing_if = "is_default")]
    due: Option<(Id, Fact)>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Heard {
    speaker: Id,
    seq: u64,
    tick: Tick,
    occasion: Id,
    /// Otherwise it was news of who came.
    is_invitation: bool,
}

/// The occasion that `meaning` tells of, and whether it is the plan that is told and not somebody's arrival.
fn told_of(meaning: &Meaning) -> Option<(&Id, bool)> {
    match meaning.content.as_ref().filter(|_| meaning.report.is_some() && !meaning.is_denied)?.parts() {
        (PLANNED, [Term::Atom(id), ..]) => Some((id, true)),
        ("does", [_, act, _]) if let (ATTEND, [Term::Atom(id)]) = act.parts() => Some((id, false)),
        _ => None,
    }
}

impl Heard {
    fn reply(&self, replier: &Replier<'_, '_>) -> Option<Reply> {
        (replier.who == &self.speaker && replier.cx.now.since(self.tick) < REPLY_TICKS).then_some(())?;
        if !self.is_invitation {
            return replier.regretting(&self.occasion);
        }
        let occasion = replier.occasion(&self.occasion).filter(|occasion| occasion.stage != Stage::Over)?;
        Some(replier.answering(occasion, true).known_as(&ANSWERING))
    }
}

impl Occasions {
    /// Whether it has an appointment that the rules cannot see yet. What it supposes is read only when it next thinks.
    fn is_newly_due(&self, cx: &Context<'_>) -> bool {
        self.due.as_ref().is_some_and(|(_, appointment)| !cx.facts().contains(appointment))
    }

    /// The occasion that it is due at, unless it is the host or has arrived.
    fn awaited_at<'a>(&self, cx: &Context<'a>) -> Option<Occasion<'a>> {
        let (id, _) = self.due.as_ref()?;
        let occasion = cx.episodes.occasions(cx.facts()).find(|occasion| occasion.id == id)?;
        let has_arrived = cx.facts().has("attended", &[id.into(), cx.me.into(), Term::Int(occasion.day)]);
        (occasion.host != cx.me && !has_arrived).then_some(occasion)
    }

    fn arrive(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) -> Option<()> {
        let occasion = self.awaited_at(cx).filter(|occasion| cx.beliefs.in_view().contains(occasion.id))?;
        (cx.history.has_rested(&ARRIVING, cx.now, ARRIVING_REST) && !cx.believes("asleep", [cx.me]))
            .then_some(())?;
        let steps = vec![Step::Act(vec![Term::new(ATTEND, [occasion.id.into()])])];
        let behaviour = Behaviour { id: ARRIVING, steps, ..Behaviour::default() };
        agenda.propose_answer(Proposal::toward(
            cx,
            occasion.host,
            behaviour,
            PHRASE,
            format!("{} has come for {}.", cx.name(), cx.beliefs.called(occasion.id)),
        ));
        Some(())
    }

    /// Answers an invitation that came outside a chat.
    fn answer(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) -> Option<()> {
        let heard =
            self.heard.as_ref().filter(|heard| cx.stimuli.iter().any(|open| open.seq == heard.seq))?;
        let behaviour = heard.reply(&Replier::to(cx, &agenda.outlook, &heard.speaker))?.into_behaviour();
        let reason = format!(
            "{} has heard from {} about {}.",
            cx.name(),
            cx.beliefs.called(&heard.speaker),
            cx.beliefs.called(&heard.occasion)
        );
        let answer = Proposal::toward(cx, &heard.speaker, behaviour, 2 * PHRASE, reason);
        agenda.propose(Proposal { answers: Some(heard.seq), ..answer });
        Some(())
    }

    /// Invites somebody without waiting for a chat. A host who is not shy asks anybody, and others ask only players.
    fn approach(cx: &Context<'_>, agenda: &mut Agenda<'_>, occasion: Occasion<'_>) -> Option<()> {
        let (nearby, warmth) = (cached::nearby(cx), sociability(cx));
        let people = if occasion.host == cx.me { &nearby.company } else { &nearby.players };
        let rest = (INVITING_REST - REST_PER_POINT * warmth).max(0) as u64;
        let is_free = |who: &Id| !cx.believes("asleep", [who]) && !cx.holds("engaged", [who]);
        (warmth >= 0
            && !people.is_empty()
            && cx.history.has_rested(&INVITING, cx.now, rest)
            && is_free(cx.me))
        .then_some(())?;
        irrelevant(cx, &[Name::fixed("idle")]).is_none().then_some(())?;
        let who = people.iter().find(|who| would_invite(cx, occasion, who) && is_free(who))?;
        let reply = Replier::to(cx, &agenda.outlook, who).inviting(occasion)?.known_as(&INVITING);
        let reason = format!(
            "{} thinks that {} may not have heard of {}.",
            cx.name(),
            cx.beliefs.called(who),
            cx.beliefs.called(occasion.id)
        );
        agenda.propose(Proposal::toward(cx, who, reply.into_behaviour(), INVITING_FIT, reason));
        Some(())
    }
}

impl Faculty for Occasions {
    fn name(&self) -> Name {
        Name::fixed("occasions")
    }

    fn period(&self, _: &Persona) -> u32 {
        PERIOD
    }

    fn witness(&mut self, cx: &Context<'_>, event: &Event, _: &Stimulus) -> Vec<Upshot> {
        let (Some(speaker), Some(meaning)) = (&event.actor, &event.meaning) else { return Vec::new() };
        let Some((occasion, is_invitation)) = told_of(meaning) else { return Vec::new() };
        if !appraisal::is_noticed(cx, event) || !appraisal::is_in_earshot(cx, event, speaker) {
            return Vec::new();
        }
        if event.addressee() == Some(cx.me) {
            let (speaker, occasion) = (speaker.clone(), occasion.clone());
            self.heard = Some(Heard { speaker, seq: event.seq, tick: event.tick, occasion, is_invitation });
        }
        words::route(meaning).map(Upshot::Told).collect()
    }

    fn acted(&mut self, _: &Context<'_>, event: &Event) -> Vec<Upshot> {
        self.heard.take_if(|_| event.is("speech"));
        Vec::new()
    }

    fn suppose(&self, _: Tick) -> Vec<Fact> {
        self.due.iter().map(|(_, appointment)| appointment.clone()).collect()
    }

    fn reflect(&mut self, cx: &Context<'_>) -> Vec<Upshot> {
        // Whoever has set out does not turn back for a change of heart.
        let is_kept = |occasion: &Occasion<'_>| self.due.as_ref().is_some_and(|(id, _)| id == occasion.id);
        let under_way =
            cx.episodes.occasions(cx.facts()).filter(|occasion| occasion.stage == Stage::UnderWay);
        let going =
            under_way.filter(|occasion| is_kept(occasion) || decide(cx, *occasion, None, false).is_going);
        self.due = going.max_by_key(is_kept).map(|occasion| {
            (occasion.id.clone(), Fact::new("appointment", [cx.me.into(), occasion.place.into()]))
        });
        Vec::new()
    }

    fn written_answer(&self, _: &Context<'_>, stimulus: &Stimulus, _: i32) -> Option<Name> {
        let is_heard =
            self.heard.as_ref().is_some_and(|heard| heard.seq == stimulus.seq && heard.is_invitation);
        (is_heard && stimulus.aim == Aim::Me).then_some(ANSWERING)
    }

    fn disclose(&self, cx: &Context<'_>, outlook: &mut Outlook) {
        outlook.steps.extend(self.awaited_at(cx).map(|occasion| Term::new(ATTEND, [occasion.id.into()])));
    }

    fn propose(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) {
        if self.is_newly_due(cx) {
            agenda.wake_by(cx.now);
        }
        self.arrive(cx, agenda);
        self.answer(cx, agenda);
        let mut ahead = cx.episodes.occasions(cx.facts()).filter(|occasion| occasion.stage == Stage::Ahead);
        ahead.find_map(|occasion| Self::approach(cx, agenda, occasion));
    }

    fn has_errand(&self, cx: &Context<'_>, _: &Agenda<'_>, _: bool) -> bool {
        self.is_newly_due(cx)
    }

    fn improvise(
        &self,
        cx: &Context<'_>,
        outlook: &Outlook,
        class: &str,
        given: &Bindings,
        _: &mut Dice,
    ) -> Option<Behaviour> {
        let who = given.get("Who")?.as_atom().filter(|_| ["small_talk", "chat_reply"].contains(&class))?;
        let replier = Replier::to(cx, outlook, who);
        let topic = || {
            cx.episodes.occasions(cx.facts()).filter(|_| class == "small_talk").find_map(|occasion| {
                let invitation = || replier.inviting(occasion).filter(|_| would_invite(cx, occasion, who));
                replier.looking_back(occasion).or_else(invitation)
            })
        };
        Some(self.heard.as_ref().and_then(|heard| heard.reply(&replier)).or_else(topic)?.into_behaviour())
    }

    fn save(&self) -> Option<(u32, Value)> {
        if is_default(self) { None } else { Some((1, serde_json::to_value(self).ok()?)) }
    }

    fn restore(&mut self, version: u32, state: Value) -> Result<(), String> {
        read_section(1, version, state).map(|restored| *self = restored)
    }

    fn describe(&self, cx: &Context<'_>, portrait: &mut Portrait) {
        portrait::describe(cx, portrait);
    }

    fn explain(&self, portrait: &Portrait) -> Vec<String> {
        portrait::explain(portrait)
    }
}
