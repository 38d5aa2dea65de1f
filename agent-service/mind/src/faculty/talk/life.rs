//! A character's own life, as its file has it.

use troupe_language::{Meaning, Party, Tense, indefinite, plain_words, spaced};
use troupe_logic::{Name, Term};

use super::keys::{LifeLine, TalkKeys, is_same_noun};
use super::reply::{Replier, Reply};

/// What a mind makes of `ask_likes` when that asks for a favourite which its file does not have.
pub(super) const ASK_FAVOURITE: &str = "ask_favourite";

/// The topic of `[life]` that answers each intent.
const TOPICS: [(&str, &str); 12] = [
    ("ask_age", "age"),
    ("ask_origin", "from"),
    ("ask_home", "home"),
    ("ask_job", "work"),
    ("ask_family", "family"),
    ("ask_likes", "likes"),
    (ASK_FAVOURITE, "likes"),
    ("ask_dislikes", "dislikes"),
    ("ask_hobby", "hobbies"),
    ("ask_pets", "pets"),
    ("ask_joke", "jokes"),
    ("ask_life", "story"),
];

/// For this long after saying something, a character does not offer it again as more to tell.
const FRESH_TICKS: u64 = 300;

pub(super) fn topic_of(intent: &str) -> Option<&'static str> {
    TOPICS.iter().find(|(known, _)| *known == intent).map(|(_, topic)| *topic)
}

impl<'b> Replier<'_, 'b> {
    pub fn keys(&self) -> &'b TalkKeys {
        self.cx.persona.keys()
    }

    pub fn relation(&self) -> &str {
        self.cx.relation(self.who)
    }

    pub fn is_private(&self, topic: &str) -> bool {
        self.keys().private.iter().any(|private| private == topic) && self.relation() != "friend"
    }

    pub fn own_life(&self, topic: &str) -> Reply {
        let me = Term::from(self.cx.me);
        let written = self.life_topic(topic, false).or_else(|| match topic {
            "work" => self.role(&me),
            "story" => (["work", "from", "family"].iter())
                .find_map(|topic| self.life_topic(topic, false))
                .or_else(|| self.known(&me, false))
                .or_else(|| Some(self.say("tell_my_name", "introduction"))),
            "jokes" => Some(self.say("no", "no_joke")),
            _ => None,
        });
        written.unwrap_or_else(|| self.withheld())
    }

    /// Says that it has no favourite of that kind, and then what it does like.
    pub fn no_favourite(&self) -> Reply {
        match self.life_topic("likes", false).filter(|_| !self.is_private("likes")) {
            Some(likes) => self.say("maybe", "no_favourite").and(likes),
            None => self.withheld(),
        }
    }

    /// The next line of `topic`. With `is_more`, not one that it has just said.
    pub fn life_topic(&self, topic: &str, is_more: bool) -> Option<Reply> {
        let lines = &self.keys().life.get(topic)?.lines;
        self.life_line(lines.iter().map(|line| (topic, line)), is_more)
    }

    pub fn has_more_of(&self, topic: &str) -> bool {
        self.keys()
            .life
            .get(topic)
            .is_some_and(|topic| topic.lines.iter().any(|line| !self.has_just_said(&line.id)))
    }

    pub fn has_just_said(&self, id: &Name) -> bool {
        self.cx.history.last(id).is_some_and(|when| self.cx.now.since(when) < FRESH_TICKS)
    }

    fn life_line<'l>(
        &self,
        lines: impl Iterator<Item = (&'l str, &'l LifeLine)>,
        is_more: bool,
    ) -> Option<Reply> {
        let (topic, line) = lines.min_by_key(|(topic, line)| {
            (self.is_private(topic), self.cx.history.last(&line.id).filter(|_| self.has_just_said(&line.id)))
        })?;
        Some(match () {
            () if self.is_private(topic) => self.withheld(),
            () if is_more && self.has_just_said(&line.id) => self.say("no", "no_more"),
            () => self.say(Meaning::TELL, &line.class).about(self.cx.me),
        })
    }

    /// The next line of the topic that has one of `words` in its name.
    pub fn life_named(&self, words: &str, is_more: bool) -> Option<Reply> {
        self.life_topic(self.keys().topic_named(words)?, is_more)
    }

    /// The same, or else a line that mentions the last of `words`.
    pub fn life_about(&self, words: &str, is_more: bool) -> Option<Reply> {
        let head = plain_words(&spaced(words)).pop()?;
        self.life_named(words, is_more).or_else(|| self.life_line(self.keys().lines_with(&head), is_more))
    }

    /// Whether it likes `noun`, if its `likes` or its `dislikes` name that.
    pub fn taste(&self, noun: &Term) -> Option<bool> {
        let words = match noun.parts() {
            ("unknown", [Term::Text(words)]) => words,
            _ => noun.as_atom().filter(|id| !self.cx.is_a(id, "person"))?,
        };
        let head = plain_words(&spaced(words)).pop()?;
        let names = |topic: &str| {
            let lines = self.keys().life.get(topic).into_iter().flat_map(|topic| &topic.lines);
            !self.is_private(topic) && lines.flat_map(|line| &line.heads).any(|own| is_same_noun(own, &head))
        };
        let is_liked = names("likes");
        (is_liked != names("dislikes")).then_some(is_liked)
    }

    /// "I don't like fog."
    pub fn stated_taste(&self, noun: &Term) -> Option<Reply> {
        let (claim, is_denied) = (Term::new("likes", [self.cx.me.into(), noun.clone()]), !self.taste(noun)?);
        Some(self.tell("stated", &self.worded(&claim, is_denied)?).claiming(claim, is_denied))
    }

    /// "I'm a baker", if it believes that `who` has a role.
    pub fn role(&self, who: &Term) -> Option<Reply> {
        let role = self.cx.facts().value("role", who.as_atom()?)?.as_atom()?;
        let clause =
            self.party(who)?.clause(&format!("be {}", indefinite(&spaced(role))), Tense::Present, false);
        Some(
            self.tell("stated", &clause)
                .claiming(Term::new("is", [who.clone(), Term::text(spaced(role))]), false),
        )
    }

    /// Answers a question about somebody else's life. Nobody's file has another's.
    pub fn life_of(&self, other: &Term) -> Reply {
        match (self.party(other), other.parts()) {
            (Some(Party::Listener), _) => self.say("maybe", "never_told"),
            (_, ("of", [owner, Term::Text(words)])) if owner.as_atom() == Some(self.cx.me) => {
                self.life_about(words, false).unwrap_or_else(|| self.withheld())
            }
            (Some(Party::Other(name)), _) if other.as_atom().is_some_and(|id| self.cx.is_a(id, "person")) => {
                self.say("maybe", "ask_them").with("Thing", &name)
            }
            _ => self.not_known(),
        }
    }
}
