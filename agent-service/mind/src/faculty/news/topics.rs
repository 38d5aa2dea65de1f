//! Chooses what to bring up in a chat.

use troupe_language::{Meaning, spaced};
use troupe_logic::{Name, Term};
use troupe_model::{Dice, Id};

use crate::cycle::Context;
use crate::faculty::talk::{Replier, Reply, ids};
use crate::memory::episodes::Episode;
use crate::memory::occasions::COMING;

/// News that is worth less than this is not told.
const WORTH_TELLING: i32 = 12;
/// Nor is anything whose importance is less than this, such as an errand.
const ERRAND: u8 = 20;
/// What its own small talk is worth while it has lines that it has never said.
const NEW_SMALL_TALK: i32 = 34;
const QUESTION: i32 = 12;
const HABIT: i32 = 10;
const NOISE: usize = 16;

/// News is worth half as much this long after it was learned.
const STALE_TICKS: u64 = 2400;
/// What is added for concerning the listener, and the speaker.
const CONCERNS_LISTENER: i32 = 20;
const CONCERNS_SPEAKER: i32 = 6;
/// From this importance it says where the thing happened.
const WORTH_PLACING: u8 = 50;

/// It airs an opinion from this much liking or dislike, and speaks no ill of somebody who is there, or whom it
/// likes this much.
const STRONG_FEELING: i32 = 14;
const LOYAL: i32 = 45;
/// It leaves this long before it asks the same person the same thing, and this many times as long before it gives
/// them the same opinion.
const ASKING_REST: u64 = 1800;
const OPINION_RESTS: u64 = 3;

/// The ids of what it has said to somebody so long ago that it may say it again. They need not be remembered.
pub(super) fn lapsed<'a>(cx: &Context<'a>) -> impl Iterator<Item = &'a Name> {
    cx.history.rested("news.", cx.now, OPINION_RESTS * ASKING_REST)
}

enum Topic<'a> {
    News(&'a Episode),
    Habit(&'a Episode),
    Opinion(&'a Id, &'a Episode),
    /// An intent, its class of lines, and what it is about.
    Question(&'static str, &'static str, Option<&'a Id>),
}

impl<'b> Replier<'_, 'b> {
    /// How much `episode` is worth telling to this listener: for being important, fresh, unusual and of concern.
    fn worth(&self, episode: &Episode) -> Option<i32> {
        let (cx, actor) = (self.cx, episode.actor());
        let is_unkind = episode.merit < 0 && episode.target.as_ref() != Some(cx.me);
        let is_spared = || actor != self.who && (self.sees(actor) || cx.regard(actor).liking >= LOYAL);
        let is_tactless = is_unkind && is_spared();
        let is_known = episode.shared.contains(self.who) || (actor == self.who && episode.teller().is_none());
        // A denial is told only in reply, an occasion as an invitation, and where something is or who is
        // coming only when asked.
        if is_known
            || is_tactless
            || episode.is_occasion()
            || episode.importance < ERRAND
            || episode.is_denied
            || ["in", COMING].contains(&episode.claim.parts().0)
        {
            return None;
        }
        // A secret from the pack may have to wait for days until somebody is trusted with it.
        let age =
            cx.now.since(episode.learned).min(if episode.is_from_pack() { STALE_TICKS } else { u64::MAX });
        let strength = u64::from(episode.strength(cx.now)) * STALE_TICKS / (STALE_TICKS + age);
        let strength = strength as i32 * 4 / (4 + episode.earlier.len() as i32);
        let about = ids(&episode.claim);
        let concerns = |who: &Id| about.contains(who) || episode.target.as_ref() == Some(who);
        let interest = CONCERNS_LISTENER * i32::from(concerns(self.who))
            + CONCERNS_SPEAKER * i32::from(concerns(cx.me))
            + if actor == cx.me { 0 } else { cx.regard(actor).liking.abs() / 6 };
        let worth = strength + interest.min(strength) - episode.shared.len() as i32 / 2;
        (worth >= WORTH_TELLING && self.is_open(episode)).then_some(worth)
    }

    /// The best news that it has for this listener and can put into words, of that which `is_such`.
    pub fn best_news(&self, is_such: impl Fn(&Episode) -> bool) -> Option<&'b Episode> {
        let all = self.cx.episodes.believed(self.cx.now).filter(|episode| is_such(episode));
        let worthy = all.filter_map(|episode| Some((self.worth(episode)?, episode)));
        let worded = worthy.filter(|(_, episode)| self.clause(episode).is_some());
        worded.min_by_key(|(worth, _)| -worth).map(|(_, episode)| episode)
    }

    /// Tells `episode` as news, with when it happened and who told it.
    pub fn telling(&self, episode: &Episode, is_placed: bool) -> Option<Reply> {
        let (me, is_told) = (self.cx.me, episode.teller().is_some());
        let is_to = |who: &Id| episode.target.as_ref() == Some(who);
        let class = match () {
            () if episode.is_secret => "confiding",
            () if is_told && episode.actor() == self.who => {
                if episode.merit < 0 {
                    "taxing"
                } else {
                    "mentioning"
                }
            }
            () if is_told && is_to(self.who) && episode.merit < 0 => "commiserating",
            () if is_to(me) && episode.merit < 0 => self.vouching(episode, "complaining"),
            () if is_to(me) || episode.actor() == me => self.vouching(episode, "own_news"),
            () => self.vouching(episode, "gossip"),
        };
        Some(self.stating(episode, class, &self.dated_clause(episode, is_placed)?))
    }

    /// The id by which it remembers having said this to this listener.
    fn said_id(&self, what: &str, about: Option<&Id>) -> Name {
        format!("news.{what}.{}.{}", self.who, about.map_or("", Id::as_str)).into()
    }

    /// What it would bring up now. `None` if its own small talk is better. `subject` is whom the talk has been about.
    pub fn topic(&self, subject: Option<&Id>, has_new_small_talk: bool, dice: &mut Dice) -> Option<Reply> {
        let cx = self.cx;
        let is_third = |id: &&Id| *id != cx.me && *id != self.who && !self.sees(id);
        let mut topics = Vec::new();
        for episode in cx.episodes.believed(cx.now) {
            topics.extend(self.worth(episode).map(|worth| (worth, Topic::News(episode))));
            if episode.is_habit() && is_third(&episode.actor()) && episode.importance > HABIT as u8 {
                topics.push((HABIT + i32::from(episode.importance) / 4, Topic::Habit(episode)));
            }
        }
        for (who, bond) in cx.bonds.iter().filter(|(who, _)| is_third(who)) {
            let (liking, cause) = (bond.liking(cx.now).abs(), bond.cause(cx.now));
            topics.extend(
                cause
                    .filter(|_| liking >= STRONG_FEELING)
                    .map(|cause| (liking * 2 / 3, Topic::Opinion(who, cause))),
            );
        }
        let sought = self.outlook.steps.iter().flat_map(Term::args).filter_map(Term::as_atom);
        let sought = sought.into_iter().find(|id| cx.is_a(id, "thing") && !self.sees(id));
        topics.extend(
            sought.map(|thing| (2 * QUESTION, Topic::Question("ask_where", "asking_where", Some(thing)))),
        );
        topics.extend(
            subject
                .filter(is_third)
                .map(|who| (QUESTION, Topic::Question("ask_opinion", "asking_opinion", Some(who)))),
        );
        topics.push((QUESTION, Topic::Question("ask_happened", "asking_day", Some(self.who))));
        topics.push((QUESTION / 2, Topic::Question("ask_news", "asking_news", None)));

        let least = if has_new_small_talk { NEW_SMALL_TALK + dice.below(NOISE) as i32 } else { 0 };
        for (worth, _) in &mut topics {
            *worth += dice.below(NOISE) as i32;
        }
        topics.sort_by_key(|(worth, _)| -worth);
        topics.iter().take_while(|(worth, _)| *worth >= least).find_map(|(_, topic)| self.broach(topic, dice))
    }

    fn broach(&self, topic: &Topic<'_>, dice: &mut Dice) -> Option<Reply> {
        let (id, rests, reply) = match topic {
            Topic::News(episode) => {
                return self.telling(episode, episode.importance >= WORTH_PLACING && dice.below(2) == 0);
            }
            Topic::Habit(episode) => {
                let id = self.said_id(episode.act().parts().0, Some(episode.actor()));
                (id, OPINION_RESTS, self.generalise(episode, "habit")?)
            }
            Topic::Opinion(who, cause) => {
                (self.said_id("opinion", Some(who)), OPINION_RESTS, self.judge(who, cause)?)
            }
            Topic::Question(intent, class, about) => {
                (self.said_id(intent, *about), 1, self.asking(intent, class, *about))
            }
        };
        self.cx.history.has_rested(&id, self.cx.now, rests * ASKING_REST).then(|| reply.known_as(&id))
    }

    /// A question about `about`, which is the line's `{Thing}`. Its `{Words}` is the time of day, if there is one.
    pub fn asking(&self, intent: &str, class: &str, about: Option<&Id>) -> Reply {
        let mut reply = self.say(intent, class);
        if let Some(id) = about {
            reply = reply.with("Thing", &self.name(id)).claiming(id.into(), false);
        }
        match self.cx.calendar.date(self.cx.now) {
            Some((_, part)) => reply.with("Words", &spaced(part)),
            None => reply,
        }
    }

    /// "Bo is always taking the key." Its meaning cites the latest occurrence.
    pub fn generalise(&self, episode: &Episode, class: &str) -> Option<Reply> {
        let phrase = self.deed_phrase(episode).filter(|_| self.is_open(episode))?;
        let always = self.cx.definitions.phrasebook.deed_always(&troupe_language::continuous_phrase(&phrase));
        let clause = self.subject(episode.actor()).clause(&always, troupe_language::Tense::Present, false);
        let habit = Term::new("habit", [episode.actor().into(), episode.act().clone()]);
        let habit = Meaning { about: ids(&episode.claim), ..Meaning::new(Meaning::TELL, Some(habit)) };
        let is_hearsay = class != "as_usual" && episode.teller().is_some_and(|teller| teller != self.who);
        Some(self.stating(episode, if is_hearsay { "habit_heard" } else { class }, &clause).also(habit))
    }

    /// Says what it thinks of `who`, and that `cause` is why.
    pub fn judge(&self, who: &Id, cause: &Episode) -> Option<Reply> {
        let is_disliked = self.cx.regard(who).liking < 0;
        let clause = self
            .dated_clause(cause, false)
            .filter(|_| self.is_open(cause) && is_disliked == (cause.merit < 0))?;
        let class = match (is_disliked, cause.teller().is_some_and(|teller| teller != self.who)) {
            (true, false) => "dislikes_for",
            (true, true) => "dislikes_by_report",
            (false, false) => "likes_for",
            (false, true) => "likes_by_report",
        };
        let likes = Term::new("likes", [self.cx.me.into(), who.into()]);
        let likes = Meaning {
            about: vec![who.clone()],
            is_denied: is_disliked,
            ..Meaning::new(Meaning::TELL, Some(likes))
        };
        Some(self.stating(cause, class, &clause).also(likes))
    }

    /// An invitation to chat that names whom its best news is about.
    pub fn teaser(&self) -> Option<Reply> {
        let is_third = |id: &Id| id != self.cx.me && id != self.who && self.cx.is_a(id, "person");
        let news = self.best_news(|episode| is_third(episode.actor()) && !episode.is_secret)?;
        Some(self.naming("teasing", news.actor()))
    }

    /// A line of `class` that only mentions `who`, as its `{Thing}`.
    pub fn naming(&self, class: &str, who: &Id) -> Reply {
        self.say(Meaning::MENTION, class).with("Thing", &self.name(who)).about(who)
    }
}
