//! Answers questions about an occasion, if the character knows of it.

use troupe_language::Meaning;
use troupe_logic::Term;
use troupe_model::Id;

use super::choice::{decide, would_invite};
use crate::faculty::talk::{Replier, Reply, ids};
use crate::memory::episodes::Episode;
use crate::memory::occasions::{ATTEND, COMING, Occasion, Stage, attended};

/// The library's intents that are about an occasion without naming it: "who is coming?" and "will you be there?"
const ASK_GUESTS: &str = "ask_guests";
const ASK_COMING: &str = "ask_coming";

/// From this importance, a deed at an occasion is part of how it went.
const STANDS_OUT: u8 = 30;

/// Who is said to go to what, in `does(Who, go_to(What), _)` or `in(Who, What)`.
fn going(content: &Term) -> Option<(&Term, &Term)> {
    match content.parts() {
        ("does", [who, act, _]) if let ("go_to" | ATTEND, [goal]) = act.parts() => Some((who, goal)),
        ("in", [who, goal]) => Some((who, goal)),
        _ => None,
    }
}

/// Whom `content` says that somebody invited.
fn invitee(content: &Term) -> Option<&Id> {
    let ("does", [_, act, _]) = content.parts() else { return None };
    act.args().first().filter(|_| act.parts().0 == "invite")?.as_atom()
}

impl<'b> Replier<'_, 'b> {
    /// The reply to `sentence`, if an occasion is what it asks about or the best answer to it.
    pub fn of_occasion(&self, sentence: &Meaning) -> Option<Reply> {
        let (cx, intent, content) = (self.cx, sentence.intent.as_str(), sentence.content.as_ref());
        let named = [content.map(ids).unwrap_or_default(), sentence.about.clone()].concat();
        let is_of_inviter = intent == "ask_who" && content.is_some_and(|claim| invitee(claim) == Some(cx.me));
        let mut known = cx.episodes.occasions(cx.facts());
        let occasion = match named.iter().find_map(|id| self.occasion(id)) {
            Some(occasion) => occasion,
            None if [ASK_GUESTS, ASK_COMING].contains(&intent) || is_of_inviter => {
                let topic = self.exchange.subjects.iter().find_map(|id| self.occasion(id));
                topic.or_else(|| known.min_by_key(|occasion| (occasion.stage, occasion.days_ahead.abs())))?
            }
            None if intent == "ask_news" => {
                return self.inviting(known.find(|occasion| would_invite(cx, *occasion, self.who))?);
            }
            None if intent == "ask_plan" && content.is_none_or(|who| who.as_atom() == Some(cx.me)) => {
                return self.looking_forward();
            }
            None => return self.unplanned(sentence, &named),
        };
        Some(match (intent, content.and_then(going)) {
            (ASK_GUESTS, _) | ("ask_who" | "ask_whether", Some((Term::Var(_), _))) => self.guests(occasion),
            _ if is_of_inviter && let Some(teller) = occasion.episode.teller() => {
                self.announcing(occasion, "invited_by")?.with("Words", &self.name(teller))
            }
            ("ask_happened" | "ask_opinion", _) if occasion.stage != Stage::Ahead => self.account(occasion),
            ("ask_whether", _)
                if occasion.stage != Stage::Ahead
                    && content.is_some_and(|claim| claim.parts().0 == "likes") =>
            {
                self.account(occasion)
            }
            (ASK_COMING | "ask_opinion", _) => self.attendance(occasion, cx.me)?,
            (Meaning::REQUEST, Some(_)) if occasion.stage != Stage::Over && !sentence.is_denied => {
                self.answering(occasion, true)
            }
            ("ask_whether" | "ask_why", Some((Term::Atom(who), _))) if who != occasion.id => {
                self.attendance(occasion, who)?
            }
            ("ask_source", _)
                if let Some(teller) = occasion.episode.teller().filter(|who| *who != self.who) =>
            {
                self.announcing(occasion, "told_by")?.with("Target", &self.name(teller))
            }
            ("ask_way" | "ask_how", _) => self.way_to(&occasion.place.into()),
            ("ask_when" | "ask_time", _) if occasion.stage != Stage::Over => {
                self.announcing(occasion, "occasion_when")?.with("Words", &self.occasion_time(occasion))
            }
            ("ask_where", _) if occasion.stage != Stage::Over => {
                self.announcing(occasion, "occasion_where")?.with("Words", &self.name(occasion.place))
            }
            _ if sentence.is_question()
                || [Meaning::MENTION, Meaning::UNKNOWN, Meaning::REQUEST].contains(&intent) =>
            {
                let is_hearsay =
                    occasion.episode.teller().is_some_and(|who| ![occasion.host, self.who].contains(&who));
                let told =
                    self.announcing(occasion, if is_hearsay { "hearsay" } else { "occasion_stated" })?;
                let arrivals = || occasion.arrivals(cx.episodes, cx.now);
                self.listing(occasion, "guests_seen", arrivals()).into_iter().fold(told, Reply::and)
            }
            _ => return None,
        })
    }

    /// For an occasion whose plan it never heard: who went to it, or else that it knows of no such thing.
    fn unplanned(&self, sentence: &Meaning, named: &[Id]) -> Option<Reply> {
        let cx = self.cx;
        sentence.is_question().then_some(())?;
        let mut deeds = cx.episodes.deeds(cx.now);
        if let Some(deed) = deeds.find(|deed| attended(deed).is_some_and(|id| named.contains(id))) {
            return self.recount(deed, "recounted");
        }
        let (who, goal) = going(sentence.content.as_ref()?)?;
        // Overhearing somebody's answer to an invitation gives it the occasion's name, and no more.
        let is_answer = |one: &Episode| matches!(one.claim.parts(), (COMING, [_, id, _]) if id == goal);
        let is_strange = goal.as_atom().is_some()
            && (self.party(goal).is_none() || cx.episodes.recalled(cx.now).any(is_answer));
        (who.as_atom() == Some(cx.me) && is_strange && cx.definitions.action(ATTEND).is_some())
            .then(|| self.unknown(goal))
    }

    /// The next occasion that it means to be at, if it has no other plans.
    fn looking_forward(&self) -> Option<Reply> {
        let cx = self.cx;
        (self.outlook.wants.is_empty() && self.outlook.steps.is_empty()).then_some(())?;
        let ahead = cx.episodes.occasions(cx.facts()).filter(|occasion| occasion.stage == Stage::Ahead);
        let going = ahead.filter(|occasion| decide(cx, *occasion, None, false).is_going);
        let next = going.min_by_key(|occasion| occasion.day)?;
        self.announcing(next, if next.host == cx.me { "occasion_stated" } else { "looking_forward" })
    }

    /// How `occasion` went: whether the character was there, who else was, and what stood out.
    fn account(&self, occasion: Occasion<'b>) -> Reply {
        let cx = self.cx;
        let arrival = occasion.arrivals(cx.episodes, cx.now).next();
        let is_there = |deed: &&Episode| {
            deed.place.as_ref() == Some(occasion.place)
                && arrival.is_some_and(|guest| cx.calendar.date(guest.tick) == cx.calendar.date(deed.tick))
                && attended(deed).is_none()
                && deed.importance >= STANDS_OUT
        };
        let incidents = self.foremost(cx.episodes.deeds(cx.now).filter(is_there));
        let incident = incidents.first().and_then(|deed| self.recount(deed, "stated"));
        let arrivals = || occasion.arrivals(cx.episodes, cx.now);
        let own = match arrivals().find(|deed| deed.actor() == cx.me) {
            Some(deed) => self.recount(deed, "stated"),
            None => self.attendance(occasion, cx.me).filter(|_| occasion.stage == Stage::Over),
        };
        let told = own.into_iter().chain(self.listing(occasion, "guests_seen", arrivals())).chain(incident);
        told.reduce(Reply::and).unwrap_or_else(|| self.guests(occasion))
    }

    /// Who has said that they will come, or who came.
    fn guests(&self, occasion: Occasion<'b>) -> Reply {
        let (episodes, now) = (self.cx.episodes, self.cx.now);
        let expected = || {
            let promises = occasion.answers(episodes, now).filter(|answer| !answer.is_denied);
            self.listing(occasion, "guests_expected", promises).filter(|_| occasion.stage != Stage::Over)
        };
        let came = || self.listing(occasion, "guests_seen", occasion.arrivals(episodes, now));
        let told =
            if occasion.stage == Stage::Ahead { expected().or_else(came) } else { came().or_else(expected) };
        let class = if occasion.stage == Stage::Over { "guests_unseen" } else { "guests_unknown" };
        told.unwrap_or_else(|| {
            self.say("maybe", class).with("Thing", &self.name(occasion.id)).about(occasion.id)
        })
    }

    /// Whether `who` is going to `occasion`, or went.
    fn attendance(&self, occasion: Occasion<'b>, who: &Id) -> Option<Reply> {
        let cx = self.cx;
        let arrival = occasion.arrivals(cx.episodes, cx.now).find(|deed| deed.actor() == who);
        let answer = occasion.answers(cx.episodes, cx.now).find(|answer| answer.actor() == who);
        match (arrival, answer) {
            _ if who == cx.me && occasion.stage != Stage::Over => Some(self.answering(occasion, false)),
            _ if who == occasion.host => self.announcing(occasion, "occasion_stated"),
            (Some(deed), _) if occasion.stage != Stage::Ahead => self.recount(deed, "affirmed"),
            _ if who == cx.me => Some(self.say("no", "not_attended").about(occasion.id)),
            (_, Some(answer)) if occasion.stage != Stage::Over => {
                let class = if answer.is_denied { "guests_unexpected" } else { "guests_expected" };
                self.listing(occasion, class, [answer].into_iter())
            }
            _ => Some(self.not_known().about(occasion.id)),
        }
    }
}
