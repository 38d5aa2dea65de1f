//! Answers "what happened?" and "what have you heard?": chooses the episodes, and tells them in order.

use std::collections::BTreeSet;

use troupe_language::{Party, Pronoun, PronounForms, Tense, capitalised, is_function_word, plain_words};
use troupe_logic::Term;
use troupe_model::{Id, Tick};

use super::deeds::TELLING_MERIT;
use super::keys::{is_same_noun, is_same_word};
use super::naming::{ids, is_gap, pronoun_of};
use super::reply::{Replier, Reply};
use crate::memory::episodes::Episode;
use crate::memory::occasions::COMING;

/// The most episodes in one answer to a player, and to a character.
const MOST_TOLD: usize = 3;
const MOST_CHATTED: usize = 2;

/// An episode is half as likely to come to mind this long after it was learned.
const STALE_TICKS: u64 = 600;
/// What is added for being new to the listener.
const UNHEARD: u64 = 25;

/// A day, or a part of one, that somebody asks about.
#[derive(Clone, Copy)]
pub(super) struct Period {
    days_ago: usize,
    /// The values of `time/1` that it covers. None are listed for a whole day.
    parts: &'static [&'static str],
}

impl Period {
    pub fn named(words: &str) -> Option<Self> {
        let parts: &[&str] = match words.rsplit(' ').next()? {
            "morning" => &["morning"],
            "noon" | "afternoon" => &["noon", "afternoon"],
            "evening" => &["evening"],
            "night" | "tonight" => &["evening", "night"],
            "yesterday" | "today" | "day" => &[],
            _ => return None,
        };
        Some(Self {
            days_ago: usize::from(words.starts_with("yesterday") || words.starts_with("last")),
            parts,
        })
    }
}

/// Whom or what `ask_happened` is about, and when.
pub(super) fn during(content: Option<&Term>) -> (Option<&Term>, Option<Period>) {
    match content.map(Term::parts) {
        Some(("during", [noun, Term::Text(words)])) => {
            (Some(noun).filter(|noun| !is_gap(noun)), Period::named(words))
        }
        _ => (content, None),
    }
}

impl<'b> Replier<'_, 'b> {
    pub(super) fn is_within(&self, episode: &Episode, period: Period) -> bool {
        episode.place.is_some() && self.is_in(episode.tick, period)
    }

    pub(super) fn is_in(&self, tick: Tick, period: Period) -> bool {
        self.cx.calendar.date(tick).map_or(period.days_ago == 0, |(days_ago, part)| {
            days_ago == period.days_ago && (period.parts.is_empty() || period.parts.contains(&part.as_str()))
        })
    }

    /// Whether `episode` has to do with `noun`. A saying is found by its words.
    pub fn bears_on(&self, episode: &Episode, noun: &Term) -> bool {
        let name = match noun.parts() {
            _ if let Term::Atom(id) = noun => {
                if self.concerns(episode, id) || episode.place.as_ref() == Some(id) {
                    return true;
                }
                self.cx.beliefs.called(id)
            }
            ("unknown", [Term::Text(words)]) => words.to_string(),
            _ => return false,
        };
        let Some(head) = plain_words(&name).pop() else { return false };
        let mut has_word = episode.is_secret && is_same_noun(&head, "secret");
        episode.claim.walk(&mut |part| {
            has_word |= part
                .as_text()
                .is_some_and(|text| plain_words(text).iter().any(|word| is_same_noun(word, &head)));
        });
        has_word
    }

    /// News or a saying that has at least two of the words of `claim`, which the grammar could make little of.
    pub fn in_like_words(&self, claim: &Term) -> Option<Reply> {
        let mut asked = BTreeSet::new();
        claim.walk(&mut |part| {
            asked.extend(part.as_text().or(part.as_atom()).into_iter().flat_map(|words| plain_words(words)))
        });
        asked.retain(|word| !is_function_word(word));
        let is_like = |episode: &&Episode| {
            let ("fact" | "said", [_, Term::Text(text)]) = episode.claim.parts() else { return false };
            let told = plain_words(text);
            let is_told = |word: &&String| {
                episode.actor() == word.as_str() || told.iter().any(|own| is_same_word(own, word))
            };
            asked.iter().filter(is_told).count() >= 2
        };
        self.dated(self.cx.episodes.believed(self.cx.now).find(is_like)?, "recounted")
    }

    fn is_unheard(&self, episode: &Episode) -> bool {
        !episode.shared.contains(self.who)
    }

    /// Those of `episodes` that it would tell and can put into words, with what comes first to mind first.
    pub fn foremost(&self, episodes: impl Iterator<Item = &'b Episode>) -> Vec<&'b Episode> {
        let now = self.cx.now;
        let mut told: Vec<&Episode> =
            episodes.filter(|episode| self.is_open(episode) && self.clause(episode).is_some()).collect();
        told.sort_by_key(|episode| {
            let fresh = u64::from(episode.strength(now)) * 2 * STALE_TICKS
                / (STALE_TICKS + now.since(episode.learned));
            std::cmp::Reverse(fresh + UNHEARD * u64::from(self.is_unheard(episode)))
        });
        told
    }

    /// Tells `episode` with when it happened, and as no more than hearsay or a doubtful story if that is all it is.
    pub fn dated(&self, episode: &Episode, class: &str) -> Option<Reply> {
        let class = match episode.teller() {
            Some(teller) if !episode.is_believed() => {
                if teller == self.who {
                    "doubted_of_you"
                } else {
                    "doubted"
                }
            }
            _ if episode.is_secret && episode.is_seen() => "confiding",
            _ => self.vouching(episode, class),
        };
        let clause = self.dated_clause(episode, false)?;
        self.guarded(episode).or_else(|| Some(self.stating(episode, class, &clause)))
    }

    /// With `is_more`, it tells only what the listener does not know. So it does to another character.
    pub fn happened(&self, content: Option<&Term>, is_more: bool) -> Reply {
        let (cx, (noun, period)) = (self.cx, during(content));
        let is_chat = cx.is_a(self.who, "character");
        let person = noun.and_then(Term::as_atom).filter(|id| cx.is_a(id, "person"));
        // In a chat, it is asked about its day.
        let is_own_day = is_chat && person == Some(cx.me) && period.is_none();
        let period = if is_own_day { Period::named("today") } else { period };
        let asked = cx.episodes.deeds(cx.now).filter(|episode| {
            period.is_none_or(|period| self.is_within(episode, period))
                && noun.is_none_or(|noun| self.bears_on(episode, noun))
                && person.is_none_or(|id| {
                    episode.actor() == id
                        || episode.merit.unsigned_abs() >= TELLING_MERIT
                        || self.is_automatic(episode.act())
                })
                && (!(is_more || is_chat) || self.is_unheard(episode))
        });
        let mut found = self.foremost(asked.clone().filter(|episode| self.is_notable(episode)));
        // A secret is told by itself, and hearsay in a sentence of its own.
        let is_plain = |episode: &Episode| episode.is_seen() && !episode.is_secret;
        if found.is_empty() && noun.is_some() && !is_chat && !is_more {
            found.extend(self.foremost(asked.filter(|episode| episode.act().parts().0 == "go")).first());
        }
        found.truncate(if is_chat { MOST_CHATTED } else { MOST_TOLD });
        let (mut seen, heard): (Vec<_>, Vec<_>) = found.into_iter().partition(|episode| is_plain(episode));
        seen.sort_by_key(|episode| episode.tick);
        let is_own = person == Some(cx.me);
        let seen = self.narrating(&seen, if is_own { "own_doings" } else { "recounted" }, true);
        let heard =
            heard.first().filter(|_| seen.is_none() || !is_chat).and_then(|one| self.dated(one, "recounted"));
        seen.into_iter().chain(heard).reduce(Reply::and).unwrap_or_else(|| match noun {
            _ if is_more => self.say("no", "no_more"),
            None => self.say("maybe", "no_news"),
            Some(_) if is_own_day => self.instead_of_doings(),
            Some(_) if is_own => self.say("no", "nothing_done"),
            Some(noun) => {
                self.news_of(noun, false).filter(|_| period.is_none()).unwrap_or_else(|| match person {
                    Some(id) => self.say("maybe", "doings_unknown").with("Thing", &self.name(id)).about(id),
                    None => self.say("maybe", "not_witnessed"),
                })
            }
        })
    }

    /// What it says of its day when it has done nothing new.
    fn instead_of_doings(&self) -> Reply {
        let news = self.best_news(|_| true).and_then(|episode| self.dated(episode, "nothing_done_but"));
        news.unwrap_or_else(|| self.say("no", "nothing_done"))
    }

    /// A line of `class` that tells first-hand `episodes` in this order. Deeds of one person share their subject.
    pub fn narrating(&self, episodes: &[&Episode], class: &str, is_dated: bool) -> Option<Reply> {
        let when = |episode: &Episode| self.when_it_was(episode).filter(|_| is_dated);
        let is_run = |a: &&Episode, b: &&Episode| {
            a.actor() == b.actor()
                && when(a) == when(b)
                && [a, b].iter().all(|one| self.deed_phrase(one).is_some())
        };
        let (mut sentences, mut last_when) = (Vec::new(), None);
        for run in episodes.chunk_by(is_run) {
            let date = when(run[0]).filter(|date| last_when.replace(date.clone()).as_ref() != Some(date));
            let sentence = match (run, date) {
                ([only], Some(date)) => format!("{} {date}", self.clause(only)?),
                ([only], None) => self.clause(only)?,
                (_, Some(date)) => format!("{date} {}", self.one_after_another(run)?),
                (_, None) => self.one_after_another(run)?,
            };
            sentences.push(if sentences.is_empty() { sentence } else { capitalised(&sentence) });
        }
        let (latest, earlier) = episodes.split_last()?;
        let reply = self.stating(latest, class, &sentences.join(". "));
        Some(earlier.iter().fold(reply, |reply, episode| reply.also(self.meaning_of(episode))))
    }

    /// "I baked the bread, and then sold it."
    fn one_after_another(&self, run: &[&Episode]) -> Option<String> {
        let (cx, subject) = (self.cx, self.subject(run[0].actor()));
        let name = if subject == Party::Speaker { PronounForms::I.subject } else { subject.object() };
        let mut deeds = vec![self.clause(run[0])?];
        for pair in run.windows(2) {
            let mut phrase = self.deed_phrase(pair[1])?;
            let is_third = |id: &Id| id != cx.me && id != self.who && !cx.is_a(id, "place");
            let object = |episode: &Episode| ids(episode.act()).into_iter().find(is_third);
            if let Some(same) = object(pair[1]).filter(|id| object(pair[0]).as_ref() == Some(id)) {
                phrase = phrase.replacen(
                    &self.name(&same),
                    pronoun_of(cx, &same).unwrap_or(Pronoun::It).forms().object,
                    1,
                );
            }
            if pair[0].claim == pair[1].claim {
                phrase = cx.definitions.phrasebook.deed_again(&phrase);
            }
            deeds.push(subject.clause(&phrase, Tense::Past, false).strip_prefix(name)?.trim_start().into());
        }
        let last = deeds.pop()?;
        Some(cx.definitions.phrasebook.deed_and_then(&deeds.join(", "), &last))
    }

    /// The best news that the listener has not had. A player may instead get something that she saw too.
    pub fn news(&self) -> Reply {
        let cx = self.cx;
        let best = self.best_news(|_| true).and_then(|episode| self.telling(episode, false));
        let lesser = || {
            let is_news = |episode: &&Episode| {
                self.is_notable(episode) && episode.actor() != self.who && episode.actor() != cx.me
            };
            let found = self.foremost(cx.episodes.deeds(cx.now).filter(is_news));
            self.dated(found.into_iter().find(|episode| self.is_unheard(episode))?, "news")
        };
        best.or_else(lesser).unwrap_or_else(|| self.say("no", "no_news"))
    }

    /// What it has seen or been told that bears on `noun`, whether or not it believes it. Hearsay comes first.
    pub fn knowledge_of(&self, noun: &Term) -> Vec<&'b Episode> {
        let is_news = |episode: &&Episode| {
            let is_told = episode.teller().is_some() && !["in", COMING].contains(&episode.claim.parts().0);
            let is_noted =
                if episode.is_deed() { self.is_notable(episode) } else { episode.claim.parts().0 != "in" };
            (is_told || (episode.is_believed() && is_noted)) && self.bears_on(episode, noun)
        };
        let mut found = self.foremost(self.cx.episodes.recalled(self.cx.now).filter(is_news));
        found.sort_by_key(|episode| {
            (!self.is_unheard(episode), episode.teller().is_none_or(|teller| teller == self.who))
        });
        found
    }

    /// The first of that. With `is_more`, only what the listener does not know.
    pub fn news_of(&self, noun: &Term, is_more: bool) -> Option<Reply> {
        let found = self.knowledge_of(noun).into_iter().find(|episode| !is_more || self.is_unheard(episode));
        self.dated(found?, "recounted")
    }
}
