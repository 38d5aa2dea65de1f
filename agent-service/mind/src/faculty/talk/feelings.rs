//! How a character feels, and what caused that.

use troupe_language::{Meaning, Party, Tense, is_function_word, mentions, plain_words};
use troupe_logic::{Name, Term};
use troupe_model::{Id, MoodPurpose};

use super::keys::Feeling;
use super::reply::{Replier, Reply};
use crate::memory::episodes::Episode;

/// A feeling is worth a word once it has this share, in per cent, of its temper's typical strength.
const FELT_FROM: i32 = 40;

/// An episode that thwarted a goal counts as having angered it by this much.
const THWARTING: i32 = 60;

/// A cause that accounts for fewer points than this is not given.
const LEAST_CAUSE: i32 = 8;

/// The words that lead from a feeling to its object.
const TOWARD: [&str; 7] = ["with", "at", "of", "about", "by", "toward", "towards"];

impl<'b> Replier<'_, 'b> {
    /// The feeling that `words` name.
    pub fn feeling_named(&self, words: &str) -> Option<&'b Feeling> {
        let words = plain_words(words);
        let all = self.keys().feelings.values().map(|feeling| &**feeling);
        all.into_iter().find(|feeling| feeling.words.iter().any(|word| mentions(&words, word)))
    }

    /// Splits "angry with me" into "angry with" and the words of its object.
    fn split_feeling(&self, words: &str) -> Option<(String, Vec<String>)> {
        let mut feeling = plain_words(words);
        let at = feeling.iter().position(|word| TOWARD.contains(&word.as_str()))?;
        let object = feeling.split_off(at + 1);
        let feeling = feeling.join(" ");
        self.feeling_named(&feeling).map(|_| (feeling, object))
    }

    /// The same, if the object is somebody whom it sees or remembers.
    pub fn aimed_feeling(&self, words: &str) -> Option<(String, Id)> {
        let (cx, (feeling, object)) = (self.cx, self.split_feeling(words)?);
        let is_named = |id: &Id| {
            let name = plain_words(&cx.beliefs.called(id));
            object.last().is_some_and(|word| !is_function_word(word) && name.contains(word))
        };
        let whom = match object.first()?.as_str() {
            "me" | "myself" | "us" => self.who.clone(),
            "you" | "yourself" => cx.me.clone(),
            "him" | "her" | "them" if object.len() == 1 => {
                self.exchange.subjects.iter().find(|id| cx.is_a(id, "person"))?.clone()
            }
            _ => {
                let actors = cx.episodes.seen(cx.now).map(|episode| episode.actor().clone());
                cx.company().cloned().chain(actors).find(is_named)?
            }
        };
        Some((feeling, whom))
    }

    /// The grudge that it bears whomever `words` say that it is angry with. That outlasts the mood.
    pub fn resented(&self, words: &str) -> Option<&'b Episode> {
        self.feeling_named(words)
            .filter(|feeling| self.is_anger(&feeling.dimension) && feeling.typical > 0)?;
        self.grudge(&self.aimed_feeling(words)?.1)
    }

    /// What `whom` did to cause `feeling`.
    pub fn blame(&self, feeling: &Feeling, whom: &Id) -> Option<Reply> {
        let deeds = self.cx.episodes.seen(self.cx.now).filter(|episode| *episode.actor() == *whom);
        self.cause(deeds, &feeling.dimension, feeling.typical.signum())
    }

    /// Whether it has `feeling`, toward whoever `words` name. `None` if it has it, and their object is no person.
    pub fn feels_as_said(&self, feeling: &Feeling, words: &str) -> Option<bool> {
        if !self.feels(feeling) || self.split_feeling(words).is_none() {
            return Some(self.feels(feeling));
        }
        self.aimed_feeling(words).map(|(_, whom)| self.blame(feeling, &whom).is_some())
    }

    /// How strongly it has `feeling`, in per cent of what is typical.
    fn strength(&self, feeling: &Feeling) -> i32 {
        self.cx.mood.get(&feeling.dimension).map_or(0, |value| value * 100 / feeling.typical)
    }

    pub fn feels(&self, feeling: &Feeling) -> bool {
        self.strength(feeling) >= FELT_FROM
    }

    /// "I'm angry", or "I'm not angry".
    pub fn feeling_clause(&self, feeling: &Feeling) -> (String, Term) {
        let word = &feeling.words[0];
        let clause = Party::Speaker.clause(&format!("be {word}"), Tense::Present, !self.feels(feeling));
        (clause, Term::new("is", [self.cx.me.into(), Term::text(word.as_str())]))
    }

    fn is_anger(&self, dimension: &Name) -> bool {
        self.cx.definitions.mood_for.get(MoodPurpose::PLAN_ANGER.id) == Some(dimension)
    }

    /// How much of a rise in `dimension` is left of what `episode` caused. `sign` is -1 for a fall.
    fn share(&self, episode: &Episode, dimension: &Name, sign: i32) -> i32 {
        let thwarting = if episode.thwarted && sign > 0 && self.is_anger(dimension) { THWARTING } else { 0 };
        let by = sign * episode.moved.get(dimension).map_or(0, |by| (*by).clamp(-200, 200)) + thwarting;
        by >> (self.cx.now.since(episode.tick) / u64::from(self.cx.persona.settles) / 2).min(30)
    }

    fn cause<'e>(
        &self,
        episodes: impl Iterator<Item = &'e Episode>,
        dimension: &Name,
        sign: i32,
    ) -> Option<Reply> {
        let causes = episodes.filter(|episode| self.share(episode, dimension, sign) >= LEAST_CAUSE);
        let episode = causes.min_by_key(|episode| -self.share(episode, dimension, sign))?;
        let class = if episode.thwarted { "thwarted_by" } else { "caused_by" };
        Some(self.recount(episode, class).unwrap_or_else(|| {
            let clause = self.subject(episode.actor()).clause("say", Tense::Past, false);
            self.tell("caused_by_words", &clause).about(episode.actor())
        }))
    }

    /// What `who` did that still angers it.
    pub fn grievance(&self, who: &Id) -> Option<Reply> {
        let anger = self.cx.definitions.mood_for.get(MoodPurpose::PLAN_ANGER.id)?;
        self.cause(self.cx.episodes.seen(self.cx.now).filter(|episode| *episode.actor() == *who), anger, 1)
    }

    /// Why it has `feeling`, or else its strongest.
    pub fn why_feeling(&self, feeling: Option<&Feeling>) -> Reply {
        let cx = self.cx;
        let felt =
            self.keys().feelings.values().map(|feeling| &**feeling).filter(|feeling| self.feels(feeling));
        let Some(feeling) = feeling.or(felt.min_by_key(|feeling| -self.strength(feeling))) else {
            return self.say(Meaning::TELL, "for_nothing");
        };
        let (clause, claim) = self.feeling_clause(feeling);
        if !self.feels(feeling) {
            return self.tell("corrected", &clause).claiming(claim, true);
        }
        let (dimension, sign) = (&feeling.dimension, feeling.typical.signum());
        let surroundings = || {
            let moving = cx.annotated("emotion").filter_map(|annotation| {
                let source = annotation.what.args().first()?.as_atom().filter(|source| self.sees(source))?;
                Some((sign * annotation.feels.get(dimension)?, source))
            });
            let (_, source) = moving.filter(|(by, _)| *by >= LEAST_CAUSE).max()?;
            let class = if cx.is_a(source, "place") { "caused_by_place" } else { "caused_by_thing" };
            Some(self.say(Meaning::TELL, class).with("Thing", &self.name(source)).about(source))
        };
        let is_nature =
            cx.persona.norm.get(dimension).is_some_and(|norm| norm * 100 / feeling.typical >= FELT_FROM);
        let grudge = || {
            let cause = cx
                .company()
                .find_map(|who| self.grudge(who))
                .filter(|_| self.is_anger(dimension) && sign > 0);
            self.because(Meaning::TELL, "caused_by", cause?)
        };
        let found =
            self.cause(cx.episodes.seen(cx.now), dimension, sign).or_else(grudge).or_else(surroundings);
        found.unwrap_or_else(|| match self.outlook.wants.first() {
            _ if is_nature => self.tell("by_nature", &clause).claiming(claim, false),
            Some(want) => {
                self.say(Meaning::TELL, "caused_by_goal").with("Words", want).claiming(claim, false)
            }
            None => self.say("maybe", "reason_unknown"),
        })
    }

    /// How somebody else is, as far as it has seen.
    pub fn how_is(&self, other: &Term) -> Reply {
        let seeming = |id: &Id| {
            let (_, known) = self.cx.relationships.iter().find(|(who, _)| *who == id)?;
            known
                .look
                .as_ref()
                .map(|(look, _)| look)
                .or_else(|| known.impression.as_ref()?.seems(self.cx.now))
        };
        match other.as_atom().and_then(|id| Some((id, seeming(id)?))) {
            Some((id, seems)) => {
                let clause = self.subject(id).clause(&format!("seem {seems}"), Tense::Present, false);
                self.tell("stated", &clause).about(id)
            }
            None if other.as_atom().is_some_and(|id| self.cx.is_a(id, "thing")) => self.about(other, false),
            None => self.life_of(other),
        }
    }
}
