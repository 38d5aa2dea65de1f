//! Brings memory into talk: tells news in chats and answers it, takes people up on what is said of them, and
//! steps in when somebody is wronged.
//!
//! A chat is the library's interaction. Where that calls for small talk or a reply, this faculty may have something
//! better to say, so chats carry news in every world that has them.

mod reactions;
mod topics;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use troupe_language::Meaning;
use troupe_logic::{Bindings, Name};
use troupe_model::{Behaviour, Dice, Event, Id, Step, Tick, is_default};

use super::talk::{Replier, snubbed_for};
use super::{Faculty, Upshot, read_section};
use crate::character::Persona;
use crate::cycle::{Agenda, Context, Outlook, Proposal, choice};
use crate::memory::Stimulus;
use crate::memory::episodes::Episode;

/// For this long a line can still be replied to, and its subject recalled on parting.
const REPLY_TICKS: u64 = 30;
const SUBJECT_TICKS: u64 = 90;

/// It takes somebody up on what it has heard of them only if that still matters this much.
const WORTH_RAISING: u32 = 22;
/// And it leaves this long before it does so again.
const RAISING_REST: u64 = 60;

/// A deed with no more merit than this makes a witness step in, within this many ticks.
const OUTRAGE: i8 = -40;
const OUTRAGE_TICKS: u64 = 20;
/// It does not stand up for somebody whom it likes less than this.
const WORTH_DEFENDING: i32 = -30;
const STEPPING_IN_FIT: i32 = 60;
/// The intent with which it does so.
const REBUKE: &str = "rebuke";

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct News {
    /// The last line that was meant for the character, until it speaks itself.
    #[serde(skip_serializing_if = "is_default")]
    heard: Option<Heard>,
    /// The third person whom its talk was last about, and when.
    #[serde(skip_serializing_if = "is_default")]
    subject: Option<(Id, Tick)>,
    /// Whether it has promised news of that person, and has yet to tell it.
    #[serde(skip_serializing_if = "is_default")]
    has_promised: bool,
    /// When it last saw somebody else wronged, if nobody has spoken up since.
    #[serde(skip_serializing_if = "is_default")]
    outraged: Option<Tick>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Heard {
    speaker: Id,
    seq: u64,
    tick: Tick,
    meaning: Meaning,
    is_reply: bool,
    /// Whether its words end in a question, whatever the interpreter made of them.
    #[serde(default, skip_serializing_if = "is_default")]
    is_asking: bool,
}

/// Whether the character has a line of `class` for `who` that it has never said.
fn has_new_line(cx: &Context<'_>, class: &str, who: &Id, dice: &mut Dice) -> bool {
    let best = cx.best(class, &cx.bindings_here().with("Who", who), dice);
    best.is_some_and(|line| cx.last_did(&line.behaviour).is_none())
}

/// A line of `class` that states nothing.
fn plain_line(class: &str) -> Behaviour {
    let steps = vec![Step::Call { name: class.into(), with: Vec::new() }];
    Behaviour { id: format!("talk.{class}").into(), steps, binding: 80, ..Behaviour::default() }
}

/// A line of `successor`, unless the character or its pack has lines of its own for `class`.
fn stock_line(cx: &Context<'_>, class: &str, successor: &str) -> Option<Behaviour> {
    let repertoire = &cx.persona.repertoire;
    (!repertoire.has_own_lines(class) && repertoire.all(successor).next().is_some())
        .then(|| plain_line(successor))
}

impl News {
    fn heard_from(&self, who: &Id, now: Tick) -> Option<&Heard> {
        self.heard.as_ref().filter(|heard| heard.speaker == *who && now.since(heard.tick) < REPLY_TICKS)
    }

    fn note_line(&mut self, cx: &Context<'_>, event: &Event, other: Option<&Id>) {
        let Some(meaning) = &event.meaning else { return };
        if meaning.intent == REBUKE {
            self.outraged = None;
        }
        let is_third = |id: &&Id| *id != cx.me && Some(*id) != other && cx.is_a(id, "person");
        if let Some(subject) =
            meaning.about.iter().find(is_third).filter(|_| meaning.is_given && other.is_some())
        {
            self.subject = Some((subject.clone(), event.tick));
        }
    }

    /// Speaks up for somebody whom it has just seen wronged. Those who are fondest of them go first.
    fn step_in(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) -> Option<()> {
        let when = self.outraged.filter(|when| cx.now.since(*when) < OUTRAGE_TICKS)?;
        let is_outrage =
            |deed: &&Episode| deed.tick == when && deed.merit <= OUTRAGE && deed.actor() != cx.me;
        let deed = cx.episodes.seen(cx.now).find(is_outrage)?;
        let (culprit, victim) = (deed.actor(), deed.target.as_ref().filter(|victim| *victim != cx.me)?);
        let liking = cx.regard(victim).liking;
        (liking >= WORTH_DEFENDING && cx.beliefs.in_view().contains(culprit)).then_some(())?;
        let turn =
            when + 2 + if liking > -WORTH_DEFENDING { 0 } else { 1 + cx.place_in_turn(when.0).min(3) * 3 };
        if cx.now < turn {
            agenda.wake_by(turn);
            return None;
        }
        let reply = Replier::to(cx, &agenda.outlook, culprit).rebuke(deed, victim);
        agenda.propose_answer(Proposal::toward(
            cx,
            culprit,
            reply.into_behaviour(),
            STEPPING_IN_FIT,
            format!("{} saw {} wrong {}.", cx.name(), cx.beliefs.called(culprit), cx.beliefs.called(victim)),
        ));
        Some(())
    }

    /// Answers a denial at once. A chat would otherwise go on to the denier's next topic.
    fn retort(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) -> Option<()> {
        let heard = self.heard_from(cx.conversations.partner.as_ref()?, cx.now)?;
        (heard.is_reply && heard.meaning.is_denied && heard.meaning.report.is_some()).then_some(())?;
        let reply = Replier::to(cx, &agenda.outlook, &heard.speaker).retort(&heard.meaning)?;
        agenda.propose_answer(Proposal::toward(
            cx,
            &heard.speaker,
            reply.into_behaviour(),
            STEPPING_IN_FIT,
            format!("{} has been contradicted.", cx.name()),
        ));
        Some(())
    }

    /// Tells somebody who is here what it has heard of them. Other characters hear of that in chats.
    fn raise(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) -> Option<()> {
        let players = &crate::cycle::cached::nearby(cx).players;
        (!players.is_empty() && cx.conversations.partner.is_none() && cx.stimuli.is_empty()).then_some(())?;
        let concerns = |episode: &Episode, who: &Id| {
            episode.actor() == who
                && episode.teller().is_some_and(|teller| teller != who)
                && !episode.shared.contains(who)
        };
        let heard = cx.episodes.believed(cx.now).filter(|episode| episode.strength(cx.now) >= WORTH_RAISING);
        let (episode, who) =
            heard.into_iter().find_map(|one| Some((one, players.iter().find(|who| concerns(one, who))?)))?;
        let id = Name::fixed("news.raising");
        (cx.history.has_rested(&id, cx.now, RAISING_REST)
            && choice::irrelevant(cx, &[Name::fixed("idle")]).is_none())
        .then_some(())?;
        let reply = {
            let replier = Replier::to(cx, &agenda.outlook, who);
            replier.is_open(episode).then(|| replier.telling(episode, true))??.known_as(&id)
        };
        agenda.propose_answer(Proposal::toward(
            cx,
            who,
            reply.into_behaviour(),
            0,
            format!("{} has heard something about {}.", cx.name(), cx.beliefs.called(who)),
        ));
        Some(())
    }
}

impl Faculty for News {
    fn name(&self) -> Name {
        Name::fixed("news")
    }

    fn period(&self, _: &Persona) -> u32 {
        1
    }

    fn witness(&mut self, cx: &Context<'_>, event: &Event, _: &Stimulus) -> Vec<Upshot> {
        let Some(speaker) = &event.actor else { return Vec::new() };
        let is_partner = cx.conversations.partner.as_ref() == Some(speaker);
        // The addressee of an author's line is only a guess.
        let is_sure = event.target.is_some() || event.meaning.as_ref().is_some_and(|said| said.is_given);
        let is_for_me = event.addressee() == Some(cx.me) || (is_partner && !is_sure);
        self.note_line(cx, event, is_for_me.then_some(speaker));
        if let Some(meaning) = event.meaning.as_ref().filter(|_| is_for_me && event.source != Event::PLAYER) {
            let meaning = (**meaning).clone();
            self.heard = Some(Heard {
                speaker: speaker.clone(),
                seq: event.seq,
                tick: event.tick,
                meaning,
                is_reply: event.answers.is_some(),
                is_asking: event.words().is_some_and(|words| words.ends_with('?')),
            });
        }
        if event.target.as_ref().is_some_and(|target| target != cx.me)
            && (event.is("violence") || event.is("shameful"))
        {
            self.outraged = Some(event.tick);
        }
        Vec::new()
    }

    fn acted(&mut self, cx: &Context<'_>, event: &Event) -> Vec<Upshot> {
        self.note_line(cx, event, event.addressee());
        if event.words().is_some() {
            self.heard = None;
            let is_teaser = event.act == "invite" && event.meaning.as_ref().is_some_and(|said| said.is_given);
            self.has_promised =
                is_teaser || (self.has_promised && event.meaning.iter().all(|said| !said.is_given));
        }
        topics::lapsed(cx).cloned().map(Upshot::Undone).collect()
    }

    fn propose(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) {
        self.step_in(cx, agenda);
        self.retort(cx, agenda);
        self.raise(cx, agenda);
    }

    fn improvise(
        &self,
        cx: &Context<'_>,
        outlook: &Outlook,
        class: &str,
        given: &Bindings,
        dice: &mut Dice,
    ) -> Option<Behaviour> {
        let who = given.get("Who")?.as_atom()?;
        let replier = Replier::to(cx, outlook, who);
        let is_chat = cx.believes("plays", [cx.me, &"chat".into()]);
        let heard = self.heard_from(who, cx.now);
        let subject = self
            .subject
            .as_ref()
            .filter(|(_, when)| cx.now.since(*when) < SUBJECT_TICKS)
            .map(|(id, _)| id)
            .filter(|id| *id != who);
        let reply = match class {
            "small_talk"
                if let Some(heard) =
                    heard.filter(|heard| heard.meaning.report.is_some() && !heard.is_reply)
                    && let Some(reaction) = replier.reaction(&heard.meaning, heard.seq, dice) =>
            {
                reaction
            }
            "small_talk"
                if self.has_promised
                    && let Some(news) = replier.best_news(|news| Some(news.actor()) == subject) =>
            {
                replier.telling(news, true)?
            }
            "small_talk" => replier.topic(subject, has_new_line(cx, class, who, dice), dice)?,
            "chat_reply" => match heard {
                // It has answered already, or is about to.
                None if self.heard.is_none() => return Some(Behaviour::default()),
                Some(heard) if heard.meaning.is_given && heard.meaning.is_question() => {
                    return Some(Behaviour::default());
                }
                _ => match replier.reaction(&heard?.meaning, heard?.seq, dice) {
                    Some(reaction) => reaction,
                    None => return (heard?.is_asking && !heard?.is_reply).then(|| plain_line("pondering")),
                },
            },
            "invitation" if let Some(line) = stock_line(cx, class, "chat_opening") => {
                match replier.teaser().filter(|_| dice.below(2) == 0) {
                    Some(teaser) => teaser,
                    None => return Some(line),
                }
            }
            "invitation" if !has_new_line(cx, class, who, dice) => replier.teaser()?,
            "accepting" if heard.is_some_and(|heard| heard.meaning.is_given) => {
                replier.naming("intrigued", subject?)
            }
            "accepting" if cx.believes("invited", [cx.me, who, &"chat".into()]) => {
                return stock_line(cx, class, "chat_accepting");
            }
            "declining" => replier.because("no", "snubbing", snubbed_for(cx, who)?)?,
            // One closing line is enough for two.
            "stopping"
                if is_chat
                    && cx.is_a(who, "character")
                    && cx.beliefs.in_view().contains(who)
                    && !cx.believes("plays", [who, &"chat".into()]) =>
            {
                return Some(Behaviour::default());
            }
            "stopping" if is_chat && let Some(line) = stock_line(cx, class, "chat_closing") => {
                match subject.filter(|_| dice.below(2) == 0) {
                    Some(subject) => replier.naming("parting", subject),
                    None => return Some(line),
                }
            }
            "stopping" if is_chat && !has_new_line(cx, class, who, dice) => {
                replier.naming("parting", subject?)
            }
            // Mostly it goes straight on to what it has to say.
            "delighted" if is_chat && let Some(line) = stock_line(cx, class, "chat_beginning") => {
                return Some(if !self.has_promised && dice.below(4) == 0 {
                    line
                } else {
                    Behaviour::default()
                });
            }
            "delighted" if is_chat && !has_new_line(cx, class, who, dice) => {
                return Some(Behaviour::default());
            }
            _ => return None,
        };
        Some(reply.into_behaviour())
    }

    fn save(&self) -> Option<(u32, Value)> {
        if is_default(self) { None } else { Some((1, serde_json::to_value(self).ok()?)) }
    }

    fn restore(&mut self, version: u32, state: Value) -> Result<(), String> {
        read_section(1, version, state).map(|restored| *self = restored)
    }
}
