//! Answers what a witness is asked: where somebody was and with whom, what they said, and who has lied.

use troupe_language::{Tense, capitalised, listed};
use troupe_logic::Term;
use troupe_model::Id;

use super::past::during;
use super::reply::{Replier, Reply};
use crate::memory::episodes::Episode;

/// The most people, and the most things that one has said, in an answer.
const MOST_NAMED: usize = 4;
const MOST_REPEATED: usize = 2;

impl<'b> Replier<'_, 'b> {
    /// The person whom `content` asks about, and the deeds in its period that they did or saw, as far as it knows.
    fn doings_of<'c>(&self, content: &'c Term) -> Option<(&'c Id, Vec<&'b Episode>)> {
        let (cx, (who, period)) = (self.cx, during(Some(content)));
        let who = who?.as_atom().filter(|who| cx.is_a(who, "person"))?;
        let deeds = cx.episodes.deeds(cx.now).filter(|deed| {
            (deed.actor() == who || (who == cx.me && deed.is_seen()))
                && period.is_none_or(|period| self.is_within(deed, period))
        });
        Some((who, self.foremost(deeds)))
    }

    /// Where somebody was at a time, and the deed by which it remembers that.
    pub fn alibi(&self, content: &Term) -> Reply {
        let Some((who, mut deeds)) = self.doings_of(content) else {
            return self.happened(Some(content), false);
        };
        deeds.sort_by_key(|deed| (self.is_journey(deed), deed.actor() != who));
        let told = deeds.into_iter().find_map(|deed| {
            if self.is_journey(deed) {
                return self.dated(deed, "recounted").filter(|_| deed.actor() == who);
            }
            let place = deed.place.as_ref().filter(|_| deed.is_vivid(self.cx.now))?;
            let there = self.subject(who).clause(&format!("be {}", self.at(place)), Tense::Past, false);
            let clauses =
                format!("{there} {}. {}", self.when_it_was(deed)?, capitalised(&self.clause(deed)?));
            Some(self.stating(deed, self.vouching(deed, "stated"), &clauses))
        });
        told.unwrap_or_else(|| match who == self.cx.me {
            true => self.say("maybe", "alibi_forgotten"),
            false => self.say("maybe", "doings_unknown").with("Thing", &self.name(who)).about(who),
        })
    }

    /// Whom it saw at a time. Of somebody else, it can say only where they were.
    pub fn companions(&self, content: &Term) -> Reply {
        let cx = self.cx;
        let Some((_, deeds)) = self.doings_of(content).filter(|(who, _)| *who == cx.me) else {
            return self.alibi(content);
        };
        let (_, period) = during(Some(content));
        let is_then = |told: &&Episode| period.is_none_or(|period| self.is_in(told.learned, period));
        let tellers = cx.episodes.recalled(cx.now).filter(is_then).filter_map(Episode::teller);
        let mut people: Vec<&Id> = Vec::new();
        for who in tellers.chain(deeds.iter().map(|deed| deed.actor())) {
            if who != cx.me && cx.is_a(who, "person") && !people.contains(&who) && people.len() < MOST_NAMED {
                people.push(who);
            }
        }
        people.sort_by_key(|who| *who != self.who);
        match listed(&Vec::from_iter(people.iter().map(|who| self.name(who))), "and") {
            names if names.is_empty() => self.say("no", "company_forgotten"),
            names => self.say("tell", "company_seen").with("Words", &names),
        }
    }

    /// What somebody has told it.
    pub fn told_by(&self, teller: &Term) -> Reply {
        let is_theirs =
            |episode: &&Episode| episode.teller().is_some() && episode.teller() == teller.as_atom();
        let told = self.foremost(self.cx.episodes.recalled(self.cx.now).filter(is_theirs));
        let told = told.into_iter().filter_map(|episode| match episode.is_believed() {
            true => Some(self.stating(episode, "was_told", &self.dated_clause(episode, false)?)),
            false => self.dated(episode, "recounted"),
        });
        told.take(MOST_REPEATED).reduce(Reply::and).unwrap_or_else(|| self.say("no", "nothing_told"))
    }

    /// A lie that it knows `who`, or anybody, to have told. It says nothing either way of its own.
    pub fn lies_of(&self, who: Option<&Term>) -> Reply {
        let (cx, who) = (self.cx, who.and_then(Term::as_atom));
        if who == Some(cx.me) {
            return self.say("maybe", "honesty_doubted");
        }
        let is_lie = |lie: &&Episode| {
            lie.claim.parts().0 == "lied" && lie.actor() != cx.me && who.is_none_or(|who| lie.actor() == who)
        };
        let lies = self.foremost(cx.episodes.believed(cx.now).filter(is_lie));
        let told =
            lies.first().and_then(|lie| self.recount(lie, if who.is_some() { "affirmed" } else { "stated" }));
        told.unwrap_or_else(|| self.say("maybe", "lies_unknown"))
    }
}
