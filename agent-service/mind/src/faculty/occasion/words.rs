//! What a character says of an occasion: inviting, answering an invitation, and telling who came.

use troupe_language::{Meaning, Tense, listed, spaced, unspecific};
use troupe_logic::{Fact, Term};
use troupe_model::Id;

use super::choice::{answer, decide};
use crate::cycle::routes;
use crate::faculty::talk::{Replier, Reply};
use crate::memory::episodes::{Episode, Source};
use crate::memory::occasions::{Occasion, Stage, attended};

/// The most guests whom it names at once.
const MOST_NAMED: usize = 3;

/// The content of the sentence that carries an invitation's exits, and the most that it may have.
const ROUTE: &str = "route";
const LONGEST_ROUTE: usize = 16;

/// How much it matters to have been told whether somebody will come. That lasts for about four days.
const ANSWER_IMPORTANCE: u8 = 30;

/// The exits that come with an invitation.
pub(super) fn route(meaning: &Meaning) -> impl Iterator<Item = Fact> {
    let routes = meaning.also.iter().filter_map(|other| other.content.as_ref());
    let exits = routes.filter(|content| content.parts().0 == ROUTE).flat_map(Term::args).take(LONGEST_ROUTE);
    exits
        .filter(|exit| matches!(exit.parts(), ("exit", [_, _, _])))
        .filter_map(|exit| exit.clone().try_into().ok())
}

impl<'b> Replier<'_, 'b> {
    pub(super) fn occasion(&self, id: &Id) -> Option<Occasion<'b>> {
        self.cx.episodes.occasions(self.cx.facts()).find(|occasion| occasion.id == id)
    }

    /// "Bo's party".
    pub(super) fn occasion_name(&self, occasion: Occasion<'_>) -> String {
        let name = self.name(occasion.id);
        if occasion.recurs { name } else { self.subject(occasion.host).possessing(&name) }
    }

    /// "Tomorrow evening".
    pub(super) fn occasion_time(&self, occasion: Occasion<'_>) -> String {
        let (book, part) = (&self.cx.definitions.phrasebook, spaced(occasion.part));
        match (occasion.days_ahead, part == "night") {
            _ if occasion.stage == Stage::UnderWay => book.when_now(),
            (0, true) => book.when_tonight(),
            (0, false) => book.when_today(&part),
            (1, _) => book.when_tomorrow(&part),
            (2, _) => book.when_in_two_days(&part),
            (days @ 3.., _) => book.when_in_days(&days.to_string(), &part),
            (-1, true) => book.when_last_night(),
            (-1, false) => book.when_yesterday(&part),
            (-2, _) => book.when_two_days_ago(),
            _ => book.when_days_ago(),
        }
    }

    /// "Bo is holding a party at the Plough tomorrow evening". Afterwards, it says that the occasion was held
    /// only if it knows that somebody came.
    pub fn occasion_clause(&self, episode: &Episode) -> Option<String> {
        let (cx, book) = (self.cx, &self.cx.definitions.phrasebook);
        let occasion = Occasion::of(episode, cx.facts())?;
        let (name, place) = (self.name(occasion.id), self.name(occasion.place));
        let what = if occasion.recurs { name } else { unspecific(&name) };
        let (phrase, tense) = match (occasion.stage, occasion.arrivals(cx.episodes, cx.now).next()) {
            (Stage::Over, None) => (book.occasion_planned(&what, &place), Tense::Past),
            (Stage::Over, Some(_)) => (book.occasion_held(&what, &place), Tense::Past),
            _ => (book.occasion_held(&what, &place), Tense::Continuous),
        };
        let clause = self.subject(occasion.host).clause(&phrase, tense, false);
        Some(format!("{clause} {}", self.occasion_time(occasion)))
    }

    /// "Go to Bo's party", if that is what `deed` is.
    pub fn arrival_phrase(&self, deed: &Episode) -> Option<String> {
        let occasion = self.occasion(attended(deed)?)?;
        let (book, name) = (&self.cx.definitions.phrasebook, self.occasion_name(occasion));
        Some(if occasion.host == self.cx.me { book.occasion_came(&name) } else { book.task_go(&name) })
    }

    /// "Agree to go to Bo's party", if `answer` is somebody's reply to an invitation.
    pub fn answer_phrase(&self, answer: &Episode) -> Option<String> {
        let [_, Term::Atom(id), _] = answer.claim.args() else { return None };
        let name = self.occasion(id).map_or_else(|| self.name(id), |occasion| self.occasion_name(occasion));
        Some(self.cx.definitions.phrasebook.occasion_accepted(&name))
    }

    /// A line of `class` that states `occasion`. `{Target}` is who told it, unless that was the host or the listener.
    pub(super) fn announcing(&self, occasion: Occasion<'_>, class: &str) -> Option<Reply> {
        let episode = occasion.episode;
        let reply = self.tell(class, &self.occasion_clause(episode)?).meaning(self.meaning_of(episode));
        let reply = reply.with("Thing", &self.name(occasion.id));
        let teller = episode.teller().filter(|teller| *teller != occasion.host && *teller != self.who);
        Some(teller.iter().fold(reply, |reply, teller| reply.with("Target", &self.name(teller))))
    }

    /// Tells the listener of `occasion`, with the way there unless everybody knows that.
    pub(super) fn inviting(&self, occasion: Occasion<'_>) -> Option<Reply> {
        let cx = self.cx;
        let class = match () {
            () if occasion.host == cx.me => "hosting_invitation",
            () if decide(cx, occasion, None, false).is_going => "guest_invitation",
            () => "occasion_news",
        };
        let reply = self.announcing(occasion, class)?;
        let is_public =
            cx.facts().all("amenity", 3).iter().any(|offer| offer.args()[2] == occasion.place.into());
        let exits = routes::route_for(cx, self.who, occasion.place);
        if is_public || exits.is_empty() {
            return Some(reply);
        }
        let exits = exits.iter().rev().take(LONGEST_ROUTE).map(|exit| exit.term().clone());
        Some(reply.also(Meaning::new(Meaning::MENTION, Some(Term::new(ROUTE, exits)))))
    }

    /// Says whether it will come, and why. `{Thing}` is the occasion, `{Target}` its host and `{Words}` its time.
    pub(super) fn answering(&self, occasion: Occasion<'_>, is_invited: bool) -> Reply {
        let cx = self.cx;
        let decision = decide(cx, occasion, is_invited.then_some(self.who), !self.outlook.wants.is_empty());
        let (intent, class) = match (decision.is_going, decision.reason()) {
            _ if occasion.host == cx.me => ("yes", "own_occasion".into()),
            (true, _) if is_invited && answer(cx, occasion) == Some(true) => ("yes", "already_coming".into()),
            (true, "invitation") if !is_invited => ("yes", "coming_for_fancy".into()),
            (true, reason) => ("yes", format!("coming_for_{reason}")),
            (false, "invitation") if is_invited => ("no", "absent_for_inviter".into()),
            (false, reason) => ("no", format!("absent_for_{reason}")),
        };
        let promise = Episode {
            is_denied: !decision.is_going,
            ..Episode::new(occasion.promise(cx.me), Source::WorkedOut, cx.now, ANSWER_IMPORTANCE)
        };
        let meaning = Meaning { intent: intent.into(), ..self.meaning_of(&promise) };
        let reply = self.say(intent, &class).meaning(meaning).with("Thing", &self.name(occasion.id));
        reply.with("Target", &self.name(occasion.host)).with("Words", &self.occasion_time(occasion))
    }

    /// A line of `class` in which `{Words}` names the actors of `episodes`, and `{Thing}` the occasion.
    pub(super) fn listing<'e>(
        &self,
        occasion: Occasion<'_>,
        class: &str,
        episodes: impl Iterator<Item = &'e Episode>,
    ) -> Option<Reply> {
        let others = episodes.filter(|episode| ![self.cx.me, self.who].contains(&episode.actor()));
        let named = Vec::from_iter(others.take(MOST_NAMED));
        let (first, rest) = named.split_first()?;
        let names = Vec::from_iter(named.iter().map(|episode| self.name(episode.actor())));
        let reply = self.say(Meaning::TELL, class).meaning(self.meaning_of(first));
        let reply = reply.with("Words", &listed(&names, "and")).with("Thing", &self.occasion_name(occasion));
        Some(rest.iter().fold(reply, |reply, episode| reply.also(self.meaning_of(episode))))
    }

    /// Tells somebody who missed `occasion` that the character was there, and who else was.
    pub(super) fn looking_back(&self, occasion: Occasion<'b>) -> Option<Reply> {
        let cx = self.cx;
        let is_recent = |deed: &&Episode| {
            deed.is_seen() && cx.calendar.date(deed.tick).is_some_and(|(days_ago, _)| days_ago <= 1)
        };
        let arrivals = || occasion.arrivals(cx.episodes, cx.now).filter(is_recent);
        let is_no_news = occasion.host == self.who
            || occasion.stage == Stage::UnderWay
            || arrivals().any(|deed| deed.actor() == self.who || deed.shared.contains(self.who));
        if is_no_news {
            return None;
        } else if occasion.host == cx.me {
            let when = self.when_it_was(arrivals().next()?)?;
            return Some(self.listing(occasion, "having_hosted", arrivals())?.with("Hint", &when));
        }
        let own = arrivals().find(|deed| deed.actor() == cx.me)?;
        let clause = self.dated_clause(own, false)?;
        Some(match self.listing(occasion, "having_attended", arrivals()) {
            Some(reply) => reply.with("Hint", &clause).also(self.meaning_of(own)),
            None => self.stating(own, "own_news", &clause),
        })
    }

    /// Answers news of who came to `id`, which the character was not at.
    pub(super) fn regretting(&self, id: &Id) -> Option<Reply> {
        let cx = self.cx;
        let was_there = cx.episodes.seen(cx.now).any(|deed| attended(deed) == Some(id));
        let class = match self.occasion(id) {
            _ if was_there => return None,
            None => "left_out",
            Some(occasion) if decide(cx, occasion, None, false).is_going => "sorry_to_miss",
            Some(_) => "stayed_away",
        };
        Some(self.say("acknowledge", class).with("Thing", &self.name(id)).about(id))
    }
}
