//! Puts an episode into words, from the character's own side, and only as firmly as it knows it.

use troupe_language::{
    Meaning, PronounForms, Report, Tense, continuous_phrase, retold, spaced, with_pronoun,
};
use troupe_logic::Term;
use troupe_model::Id;

use super::naming::{ids, plain, pronoun_of};
use super::reply::{Replier, Reply};
use crate::memory::episodes::{Episode, Source};
use crate::memory::occasions::COMING;

/// What happened within these times was "just now", and in a world with no clock "not long ago".
const MOMENT_TICKS: u64 = 40;
const LATELY_TICKS: u64 = 300;

/// The value of `time/1` that has words of its own: "tonight" and "last night".
const NIGHT: &str = "night";

/// The classes whose lines name an episode's actor before its clause, or answer a line that did. All others but
/// `confiding` name its teller first.
const NAME_ACTOR: [&str; 6] =
    ["adding", "as_usual", "dislikes_for", "dislikes_by_report", "likes_for", "likes_by_report"];

/// From this much trust, somebody is told a secret.
const TRUSTED: i32 = 30;

impl Replier<'_, '_> {
    /// What `episode` says that its actor did, as a verb phrase: "take the key".
    pub fn deed_phrase(&self, episode: &Episode) -> Option<String> {
        let book = &self.cx.definitions.phrasebook;
        match (episode.claim.parts().0, episode.act().parts()) {
            ("does", ("say", [Term::Atom(whom), Term::Atom(tone)])) => match tone.as_str() {
                "rude" => Some(book.deed_rude(&self.name(whom))),
                "sorry" => Some(book.deed_sorry(&self.name(whom))),
                _ => None,
            },
            ("does", _) if let Some(phrase) = self.arrival_phrase(episode) => Some(phrase),
            ("does", _) => {
                let (subject, phrase) = self.recounted(episode.actor(), episode.act())?;
                (episode.has_actor() && subject == self.subject(episode.actor())).then_some(phrase)
            }
            (COMING, _) => self.answer_phrase(episode),
            ("lied", (_, [_, act])) => {
                Some(book.deed_lie(&continuous_phrase(&self.recounted(episode.actor(), act)?.1)))
            }
            ("said", (_, [_, Term::Text(words)])) => Some(book.deed_said(&plain(words))),
            _ => None,
        }
    }

    /// Its claim as a clause: "Bo took the key", or "the key is in the shed".
    pub fn clause(&self, episode: &Episode) -> Option<String> {
        if let ("fact", [_, Term::Text(text)]) = episode.claim.parts() {
            let as_said = |text: &str, who: &Id, forms| {
                retold(
                    text,
                    &self.cx.beliefs.called(who),
                    pronoun_of(self.cx, who).unwrap_or_default(),
                    forms,
                )
            };
            return Some(as_said(&as_said(text, self.cx.me, PronounForms::I), self.who, PronounForms::YOU));
        }
        match self.deed_phrase(episode) {
            Some(phrase) => {
                Some(self.subject(episode.actor()).clause(&phrase, Tense::Past, episode.is_denied))
            }
            None if episode.is_deed() => self.deed(episode.actor(), episode.act(), Tense::Past),
            None => self.occasion_clause(episode).or_else(|| self.worded(&episode.claim, episode.is_denied)),
        }
    }

    /// When it happened: "yesterday evening". `None` if the character never knew.
    pub fn when_it_was(&self, episode: &Episode) -> Option<String> {
        let (cx, book) = (self.cx, &self.cx.definitions.phrasebook);
        if episode.is_old {
            return Some(book.when_long_ago());
        }
        episode.place.as_ref()?;
        let age = cx.now.since(episode.tick);
        Some(match cx.calendar.date(episode.tick) {
            _ if age < MOMENT_TICKS => book.when_just_now(),
            _ if !episode.is_vivid(cx.now) => book.when_long_ago(),
            Some((0, part)) if part == NIGHT => book.when_tonight(),
            Some((0, part)) => book.when_today(&spaced(part)),
            Some((1, part)) if part == NIGHT => book.when_last_night(),
            Some((1, part)) => book.when_yesterday(&spaced(part)),
            Some((2, _)) => book.when_two_days_ago(),
            Some(_) => book.when_days_ago(),
            None if age < LATELY_TICKS => book.when_lately(),
            None => book.when_long_ago(),
        })
    }

    /// Where it happened: "in the shed". `None` if that has faded, or its own words name a place.
    pub fn where_it_was(&self, episode: &Episode) -> Option<String> {
        let is_named = ids(&episode.claim)
            .iter()
            .any(|id| self.cx.is_a(id, "place") || Some(id) == episode.place.as_ref());
        let is_journey = self.is_journey(episode);
        let place =
            episode.place.as_ref().filter(|_| episode.is_vivid(self.cx.now) && !is_named && !is_journey)?;
        Some(self.at(place))
    }

    /// Its clause with when it happened, and with where if `is_placed`.
    pub fn dated_clause(&self, episode: &Episode, is_placed: bool) -> Option<String> {
        let clause = self.clause(episode)?;
        if episode.is_denied {
            return Some(clause);
        }
        let details = [self.where_it_was(episode).filter(|_| is_placed), self.when_it_was(episode)];
        Some(details.into_iter().flatten().fold(clause, |clause, detail| format!("{clause} {detail}")))
    }

    /// What the listener learns from being told `episode`.
    pub fn meaning_of(&self, episode: &Episode) -> Meaning {
        let about = ids(&episode.claim);
        let named = about
            .iter()
            .chain(&episode.place)
            .filter_map(|id| Some((id.clone(), self.cx.facts().value("called", id)?.as_text()?.clone())));
        // What a pack gives has no date, and starts to fade in the listener's memory when it is told.
        let tick = if episode.is_from_pack() { self.cx.now } else { episode.tick }.0;
        // A denial that was marked as secret would give the secret away.
        let is_secret = !episode.is_denied && self.secret_in(episode).is_some();
        Meaning {
            to: Some(self.who.clone()),
            report: Some(Report { tick, is_secret, names: named.collect(), ..episode.report() }),
            about,
            is_denied: episode.is_denied,
            ..Meaning::new(Meaning::TELL, Some(episode.claim.clone()))
        }
    }

    /// A line of `class` that states `episode`. `{Hint}` is `clause`, `{Thing}` its actor and `{Target}` its teller.
    pub fn stating(&self, episode: &Episode, class: &str, clause: &str) -> Reply {
        let named = if NAME_ACTOR.contains(&class) { Some(episode.actor()) } else { episode.teller() };
        let clause = match named
            .filter(|_| class != "confiding")
            .and_then(|id| Some((id, pronoun_of(self.cx, id)?)))
        {
            Some((id, pronoun)) if id != self.who && id != self.cx.me => {
                with_pronoun(clause, &self.name(id), pronoun)
            }
            _ => clause.into(),
        };
        let reply = self.tell(class, &clause).meaning(self.meaning_of(episode));
        let reply =
            if episode.has_actor() { reply.with("Thing", &self.name(episode.actor())) } else { reply };
        match &episode.source {
            Source::Told(teller, _) => reply.with("Target", &self.name(teller)),
            Source::Lie(why) => reply.lying(why.clone()),
            _ => reply,
        }
    }

    /// `class`, if the character can vouch for `episode`, and else the class that says who told it.
    pub fn vouching<'c>(&self, episode: &Episode, class: &'c str) -> &'c str {
        match &episode.source {
            Source::Told(teller, _) if teller == self.who => "recalled",
            Source::Told(teller, _) if teller == episode.actor() && episode.merit >= 0 => "first_hand",
            Source::Told(..) => "hearsay",
            Source::Given if class == "nothing_done_but" => class,
            Source::Given if episode.actor() == self.cx.me => {
                if class == "own_news" && !episode.is_old {
                    class
                } else {
                    "stated"
                }
            }
            // The lines for gossip may claim to have seen it, and those of `fact` answer a question.
            Source::Given if ["gossip", "news", "own_news", "complaining"].contains(&class) => "passing_on",
            Source::Given => "fact",
            _ => class,
        }
    }

    /// Tells `episode` in a line of `class`, unless the character would keep it from this listener.
    pub fn recount(&self, episode: &Episode, class: &str) -> Option<Reply> {
        let clause = self.clause(episode)?;
        self.guarded(episode).or_else(|| Some(self.stating(episode, self.vouching(episode, class), &clause)))
    }

    /// Whether it would tell `episode` here. A secret needs everybody who would hear it to be trusted, or to know it.
    pub fn is_open(&self, episode: &Episode) -> bool {
        let cx = self.cx;
        let is_own_shame = episode.claim.parts().0 == "fact" && episode.actor() == cx.me && episode.merit < 0;
        let is_safe = |secret: &Episode| {
            let mut hearers = cx.company().filter(|who| !cx.believes("asleep", [*who])).chain([self.who]);
            hearers.all(|who| secret.shared.contains(who) || cx.regard(who).trust >= TRUSTED)
        };
        self.is_candid()
            || (!self.hides(episode) && !is_own_shame && self.secret_in(episode).is_none_or(is_safe))
    }

    /// The secret that `episode` would give away: itself, or the deed that it denies or that was lied about.
    fn secret_in<'e>(&'e self, episode: &'e Episode) -> Option<&'e Episode> {
        let act = match episode.claim.parts() {
            _ if episode.is_secret => return Some(episode),
            ("lied", [_, act]) => act,
            _ if episode.is_denied => episode.act(),
            _ => return None,
        };
        let mut deeds = self.cx.episodes.deeds(self.cx.now);
        deeds.find(|deed| deed.is_secret && deed.actor() == episode.actor() && deed.act() == act)
    }

    /// What it says in place of `episode`, if it will not tell that.
    pub fn guarded(&self, episode: &Episode) -> Option<Reply> {
        (!self.is_open(episode)).then(|| self.cover(episode).unwrap_or_else(|| self.withheld()))
    }
}
