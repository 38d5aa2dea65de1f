//! Where somebody stands with a character: whether they have met, and whether it likes, trusts or resents them.

use std::collections::BTreeSet;

use troupe_language::{Meaning, listed};
use troupe_logic::{Name, Term};
use troupe_model::Id;

use super::reply::{Replier, Reply};
use crate::character::spec::Relation;
use crate::cycle::Context;
use crate::cycle::regard::learned_relation;
use crate::memory::episodes::Episode;

/// From this much learned dislike it bears a grudge, from this much it does no favours, and from this much an apology
/// is not enough.
const GRUDGE: i32 = -20;
const NO_FAVOURS: i32 = -30;
const UNFORGIVING: i32 = -45;

/// From this much liking or trust, either way, it has a view, and from this much it is sure of it.
const INCLINED: i32 = 10;
const SURE: i32 = 30;

/// The most people whom it names as liked, disliked or trusted.
const MOST_NAMED: usize = 3;

/// Two people who first had to do with each other within this many ticks have only just met.
const NEWLY_MET_TICKS: u64 = 120;
/// It leaves this long before it greets somebody with the same reproach again.
const REPROACH_REST: u64 = 600;

/// The wrong for which it dislikes `who`, if its liking has fallen as far as `limit`.
fn wrong<'a>(cx: &Context<'a>, who: &Id, limit: i32) -> Option<&'a Episode> {
    cx.bonds.with(who).filter(|bond| bond.liking(cx.now) <= limit)?.cause(cx.now)
}

/// The wrong for which it does `who` no favours, unless its author or a director has made them its friend.
pub(in crate::faculty) fn unpaid<'a>(cx: &Context<'a>, who: &Id) -> Option<&'a Episode> {
    wrong(cx, who, NO_FAVOURS).filter(|_| cx.relation(who) != "friend")
}

/// The wrong for which it turns down the chat to which another character, `who`, has invited it.
pub(in crate::faculty) fn snubbed_for<'a>(cx: &Context<'a>, who: &Id) -> Option<&'a Episode> {
    let is_asked = || cx.is_a(who, "character") && cx.believes("invited", [cx.me, who, &"chat".into()]);
    wrong(cx, who, GRUDGE).filter(|_| is_asked() && cx.relation(who) != "friend")
}

impl<'b> Replier<'_, 'b> {
    /// The wrong that it holds against `who`.
    pub fn grudge(&self, who: &Id) -> Option<&'b Episode> {
        wrong(self.cx, who, GRUDGE)
    }

    /// A line of `class` whose `{Hint}` is `cause`, with its teller if it has one.
    pub fn because(&self, intent: &str, class: &str, cause: &Episode) -> Option<Reply> {
        let mut clause = self.dated_clause(cause, false).filter(|_| self.is_open(cause))?;
        if let Some(teller) = cause.teller() {
            clause = self.cx.definitions.phrasebook.deed_heard(&self.name(teller), &clause);
        }
        Some(match intent {
            Meaning::TELL => self.stating(cause, class, &clause),
            _ => self.say(intent, class).with("Hint", &clause).also(self.meaning_of(cause)),
        })
    }

    /// What it says to a player instead of a line of `class`, for a grudge or a friendship that has grown in play.
    pub fn in_place_of(&self, class: &str) -> Option<Reply> {
        let cx = self.cx;
        (["greeting", "forgiving", "refusal", "lacking"].contains(&class) && cx.is_a(self.who, "player"))
            .then_some(())?;
        let Some(cause) = self.grudge(self.who) else {
            let is_friend = learned_relation(cx, self.who) == Some(Relation::Friend);
            let is_stock = class == "greeting" && !cx.persona.repertoire.has_own_lines(class);
            return (is_friend && is_stock).then(|| self.say("greet", "warm_greeting"));
        };
        match class {
            "refusal" | "lacking" => self.because("no", "refuses_for", unpaid(cx, self.who)?),
            "forgiving" if wrong(cx, self.who, UNFORGIVING).is_some() => Some(self.say("no", "unforgiving")),
            "forgiving" => Some(self.say("acknowledge", "relenting")),
            _ => {
                let id = Name::from(format!("talk.reproach.{}", self.who));
                let has_rested = cx.history.has_rested(&id, cx.now, REPROACH_REST);
                let reproach = self.because("greet", "reproaching", cause).filter(|_| has_rested);
                Some(reproach.map_or_else(|| self.say("greet", "cold_greeting"), |reply| reply.known_as(&id)))
            }
        }
    }

    /// What it thinks of `person`.
    pub fn regard(&self, person: &Id) -> Reply {
        if person == self.cx.me {
            return self.say(Meaning::TELL, "self_regard").about(person);
        }
        let (cx, regard) = (self.cx, self.cx.regard(person));
        let bond = cx.bonds.with(person);
        let cause =
            bond.filter(|bond| bond.liking(cx.now).abs() >= INCLINED).and_then(|bond| bond.cause(cx.now));
        let was_wronged = bond.and_then(|bond| bond.worst.as_ref()).is_some_and(|worst| worst.by <= GRUDGE);
        let is_listener = person == self.who;
        let reasoned = match cause {
            Some(cause) if !is_listener => self.judge(person, cause),
            Some(cause) if self.grudge(person).is_some() => self.because(Meaning::TELL, "grudge", cause),
            _ if was_wronged && is_listener => Some(self.say("yes", "forgiven").about(person)),
            Some(cause) if cause.merit > 0 && regard.liking > 0 => {
                self.because(Meaning::TELL, "likes_you_for", cause)
            }
            _ => None,
        };
        reasoned.unwrap_or_else(|| {
            let (class, is_denied) = match regard.liking {
                _ if self.grievance(person).is_some() => ("resents", true),
                ..=GRUDGE => ("resents", true),
                SURE.. => ("fond", false),
                _ if self.is_new_to(person) => {
                    return self.say("maybe", "hardly_known").with("Thing", &self.name(person)).about(person);
                }
                _ => ("gets_along", false),
            };
            let likes = Term::new("likes", [cx.me.into(), person.into()]);
            self.say(Meaning::TELL, class)
                .with("Thing", &self.name(person))
                .claiming(likes, is_denied)
                .about(person)
        })
    }

    /// Whether `person` is a player whom it has met only just now, or not at all.
    fn is_new_to(&self, person: &Id) -> bool {
        let met = self.cx.bonds.with(person).and_then(|bond| bond.met.as_ref());
        self.cx.is_a(person, "player")
            && met.is_none_or(|(tick, _)| self.cx.now.since(*tick) < NEWLY_MET_TICKS)
    }

    /// Why it thinks of `person` as it does.
    pub fn grounds_for(&self, person: &Id) -> Reply {
        let cx = self.cx;
        let cause = self.lie_of(person).or_else(|| cx.bonds.with(person)?.cause(cx.now));
        let cause = cause.filter(|cause| (cause.merit < 0) == (cx.regard(person).liking < 0));
        let told = self.grievance(person).or_else(|| self.because(Meaning::TELL, "caused_by", cause?));
        told.unwrap_or_else(|| match cx.relation(person) {
            "friend" | "adversary" => self.say(Meaning::TELL, "just_so"),
            _ => self.say(Meaning::TELL, "no_cause").with("Thing", &self.name(person)),
        })
    }

    /// Answers "who do you like?", "who do you dislike?", "who do you trust?" and "who are your friends?"
    pub fn circle(&self, sentence: &Meaning) -> Option<Reply> {
        let cx = self.cx;
        let (name, [subject, object]) = sentence.content.as_ref()?.parts() else { return None };
        let is_open_question = sentence.intent == "ask_who" && object.as_atom().is_none();
        let (class, sign) = match (name, object.as_text().map(Name::as_str)) {
            _ if subject.as_atom() != Some(cx.me) => return None,
            ("likes", _) if is_open_question && sentence.is_denied => ("circle_disliked", -1),
            ("likes", _) if is_open_question => ("circle_liked", 1),
            ("trusts", _) if is_open_question && !sentence.is_denied => ("circle_trusted", 1),
            ("of", Some(words)) if !sentence.is_question() || self.keys().has_own(words) => return None,
            ("of", Some("friends" | "friend" | "best friend")) => ("circle_liked", 1),
            ("of", Some("enemies" | "enemy")) => ("circle_disliked", -1),
            _ => return None,
        };
        let weight =
            |who: &Id| sign * if name == "trusts" { cx.regard(who).trust } else { cx.regard(who).liking };
        let known = BTreeSet::from_iter(cx.bonds.iter().map(|(who, _)| who).chain(cx.persona.toward.keys()));
        let mut people = Vec::from_iter(known.into_iter().filter(|who| weight(who) >= INCLINED));
        people.sort_by_key(|who| -weight(who));
        let names = Vec::from_iter(people.iter().take(MOST_NAMED).map(|who| self.name(who)));
        Some(match people.first() {
            Some(first) => self.say(Meaning::TELL, class).with("Words", &listed(&names, "and")).about(first),
            None => self.say("no", "circle_empty"),
        })
    }

    /// A lie that it believes `person` to have told.
    pub fn lie_of(&self, person: &Id) -> Option<&'b Episode> {
        self.cx
            .episodes
            .believed(self.cx.now)
            .find(|one| one.claim.parts().0 == "lied" && one.actor() == person)
    }

    pub fn trust(&self, person: &Id) -> Reply {
        let (cx, trust) = (self.cx, self.cx.regard(person).trust);
        let cause = self.lie_of(person).or_else(|| wrong(cx, person, -INCLINED));
        let reply = match trust {
            _ if person == cx.me => return self.regard(person),
            SURE.. => self.say("yes", "trusting"),
            _ if trust > -INCLINED && cause.is_none() => self.say("maybe", "trust_unearned"),
            _ => (cause.and_then(|cause| self.because("no", "mistrusting_for", cause)))
                .unwrap_or_else(|| self.say("no", "mistrusting")),
        };
        reply.with("Thing", &self.name(person)).about(person)
    }

    /// Says who `person` is to it, when it knows nothing else of them.
    pub fn identify(&self, person: &Id) -> Option<Reply> {
        let cx = self.cx;
        let class = match cx.relation(person) {
            "friend" => "known_as_friend",
            "adversary" => "known_as_adversary",
            _ if !cx.is_a(person, "person") => return None,
            _ if self.sees(person) => return self.located(person),
            _ => "known_by_sight",
        };
        Some(self.say(Meaning::TELL, class).with("Thing", &self.name(person)).about(person))
    }

    /// Whether it knows `person`, since when, and what it best remembers of them.
    pub fn acquaintance(&self, person: &Id) -> Reply {
        let (cx, noun) = (self.cx, Term::from(person));
        let met = cx.bonds.with(person).and_then(|bond| bond.met.as_ref());
        let is_written = cx.persona.toward.get(person).is_some_and(|toward| toward.relation.is_some());
        let reply = match met {
            Some(_) if person == self.who && !is_written && self.is_new_to(person) => {
                self.say("no", "just_met")
            }
            Some((tick, place))
                if cx.is_a(person, "player")
                    && !is_written
                    && let Some(date) = self.date(*tick) =>
            {
                self.say("yes", "met_before").with("Words", &date).with("Spot", &self.at(place))
            }
            _ if met.is_some() || is_written || self.sees(person) => self.say("yes", "acquainted"),
            _ => return self.about(&noun, false),
        };
        let own = self.knowledge_of(&noun).into_iter().find(|episode| episode.actor() == person);
        let remembered = own.and_then(|episode| self.dated(episode, "remembered"));
        let more = remembered.or_else(|| self.known(&noun, false).filter(|_| person != self.who));
        more.into_iter().fold(reply.with("Thing", &self.name(person)).about(person), Reply::and)
    }
}
