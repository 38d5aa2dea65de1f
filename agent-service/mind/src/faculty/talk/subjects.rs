//! What a character can say about somebody or something, and what it can be asked about.

use troupe_language::{Meaning, Party, PronounForms, listed, mentions, plain_words, retold, spaced};
use troupe_logic::Term;
use troupe_model::{Id, Question};

use super::naming::{knows_of, pronoun_of};
use super::reply::{Replier, Reply};
use crate::memory::episodes::Episode;

/// The most subjects, and the most acts, that it suggests at once.
const MOST_SUGGESTED: usize = 3;

/// The question that asks the world what is known of `noun`.
pub(super) fn question(noun: &Term) -> Option<Question> {
    let subject = match noun.parts() {
        _ if noun.as_atom().is_some() => noun,
        ("unknown", [words]) | ("of", [_, words]) => words,
        _ => return None,
    };
    Some(Term::new("about", [subject.clone()]))
}

impl Replier<'_, '_> {
    /// With `is_more`, it says nothing that it has just said.
    pub fn about(&self, noun: &Term, is_more: bool) -> Reply {
        let is_me = |term: &Term| term.as_atom() == Some(self.cx.me);
        let given =
            self.best_news(|news| news.claim.parts().0 == "fact" && noun.as_atom() == Some(news.actor()));
        let found = match noun.parts() {
            _ if is_me(noun) && is_more => self.life_topic("story", true).or_else(|| self.known(noun, true)),
            _ if is_me(noun) => Some(self.say("yes", "that_is_me").and(self.own_life("story"))),
            _ if noun.as_atom() == Some(self.who) => self.about_listener().filter(|_| !is_more),
            (id, []) => {
                let own = self.life_named(id, is_more).filter(|_| self.has_more_of(id));
                let telling = |news: &Episode| {
                    if news.is_secret { self.telling(news, false) } else { self.dated(news, "recounted") }
                };
                own.or_else(|| telling(given?))
                    .or_else(|| self.known(noun, is_more))
                    .or_else(|| self.life_about(id, is_more))
                    .or_else(|| self.role(noun).filter(|_| !is_more))
                    .or_else(|| self.identify(noun.as_atom()?).filter(|_| !is_more))
            }
            ("of", [owner, Term::Text(words)]) if is_me(owner) => Some(
                self.life_about(words, is_more)
                    .or_else(|| self.known(noun, is_more))
                    .unwrap_or_else(|| self.withheld()),
            ),
            ("of", [owner, _]) if owner.as_atom() == Some(self.who) => Some(self.say("maybe", "never_told")),

            ("of", [_, Term::Text(_)]) => self.known(noun, is_more),
            ("unknown", [Term::Text(words)]) => self
                .known(noun, is_more)
                .or_else(|| self.life_about(words, is_more))
                .or_else(|| self.stated_taste(noun).filter(|_| !is_more)),
            _ => None,
        };
        // Beside something else, it adds only what is news to the listener.
        let is_due = !is_me(noun) && (found.is_none() || (!is_more && given.is_none()));
        let news = self.news_of(noun, is_more || found.is_some()).filter(|_| is_due);
        found.into_iter().chain(news).reduce(Reply::and).unwrap_or_else(|| match () {
            () if is_more => self.say("no", "no_more"),
            () if noun.as_atom() == Some(self.who) => self.your_name(),
            () => self.unknown(noun),
        })
    }

    /// Answers a noun that stands alone and completes no question.
    pub fn mentioned(&self, noun: &Term) -> Reply {
        let is_known = match noun.parts() {
            ("of", [owner, Term::Text(words)]) => {
                owner.as_atom() == Some(self.cx.me) && self.keys().has_own(words)
            }
            ("unknown", [Term::Text(words)]) => self.keys().topic_named(words).is_some(),
            _ => noun.as_atom().is_some_and(|id| knows_of(self.cx, id)),
        };
        match is_known {
            true => self.about(noun, false),
            false => self.known(noun, false).unwrap_or_else(|| self.not_followed()),
        }
    }

    /// "I know nothing about that", or where it is if it is in view and the character has no lines of its own for
    /// this. The line may name `noun` only if the character knows of it.
    pub fn unknown(&self, noun: &Term) -> Reply {
        if self.has_spoken_of(noun) {
            return self.say("no", "said_enough");
        }
        let has_own_lines = self.cx.persona.repertoire.has_own_lines("unknown");
        if !has_own_lines && noun.as_atom().is_some_and(|id| self.sees(id)) {
            return self.whereabouts(noun);
        }
        let name = noun.as_atom().filter(|id| knows_of(self.cx, id)).map(|id| self.name(id));
        let given = self.cx.bindings().with("Who", self.who);
        let has_line =
            self.cx.persona.repertoire.all("unknown").any(|line| self.cx.ready(line, &given).is_some());
        match name {
            Some(name) => self.say("maybe", "unknown").with("Thing", &name),
            None if has_line => self.say("maybe", "unknown"),
            None => self.not_known(),
        }
    }

    /// Whether one of its own last lines, which its author wrote, had these words.
    fn has_spoken_of(&self, noun: &Term) -> bool {
        let ("unknown", [Term::Text(words)]) = noun.parts() else { return false };
        self.recited.iter().any(|line| mentions(&plain_words(line), words))
    }

    /// The stalest of the facts that the world gives every character about `noun`.
    pub fn known(&self, noun: &Term, is_more: bool) -> Option<Reply> {
        let cx = self.cx;
        let facts = self.ask(question(noun)?).iter().filter(|fact| !is_more || !self.has_just_said(&fact.id));
        let fact = facts.min_by_key(|fact| cx.history.last(&fact.id))?;
        let ("fact", [Term::Atom(subject), Term::Text(text)]) = fact.what.parts() else { return None };
        let text = text.trim_end_matches('.');
        let own = retold(
            text,
            &cx.beliefs.called(cx.me),
            pronoun_of(cx, cx.me).unwrap_or_default(),
            PronounForms::I,
        );
        // What is said of the character itself is no hearsay.
        Some(self.tell(if own == text { "fact" } else { "stated" }, &own).about(subject).known_as(&fact.id))
    }

    pub fn opinion(&self, noun: &Term) -> Reply {
        if noun.as_atom() == Some(self.cx.me) {
            return self.regard(self.cx.me);
        }
        let words = match noun.parts() {
            (id, []) => id,
            (_, args) => args.last().and_then(Term::as_text).map_or("", |words| words.as_str()),
        };
        // Somebody whom it knows only by report, or from its past, has no class in its beliefs.
        let is_person = |id: &Id| self.cx.is_a(id, "person") || self.cx.bonds.with(id).is_some();
        let person = noun.as_atom().filter(|id| is_person(id));
        // What was written of somebody is said once, and then gives way to what they have done since.
        let has_said = |id: &Id| {
            let topic = self.keys().life.get(id);
            topic.is_some_and(|topic| topic.lines.iter().all(|line| self.cx.history.last(&line.id).is_some()))
        };
        let has_cause =
            |id: &Id| self.cx.bonds.with(id).is_some_and(|bond| bond.cause(self.cx.now).is_some());
        self.life_named(words, false)
            .filter(|_| !person.is_some_and(|id| has_said(id) && has_cause(id)))
            .or_else(|| Some(self.regard(person?)))
            .or_else(|| self.stated_taste(noun))
            .or_else(|| self.life_about(words, false))
            .or_else(|| self.known(noun, false))
            .unwrap_or_else(|| self.say("maybe", "no_opinion"))
    }

    /// What the listener has told it of themselves.
    fn about_listener(&self) -> Option<Reply> {
        let told = self
            .exchange
            .told
            .iter()
            .rev()
            .filter_map(|told| self.worded(told.content.as_ref()?, told.is_denied));
        match Vec::from_iter(told.take(MOST_SUGGESTED)) {
            clauses if clauses.is_empty() => None,
            clauses => Some(self.tell("recalled", &listed(&clauses, "and")).about(self.who)),
        }
    }

    /// What it could be asked about, and what the listener could do here.
    pub fn topics(&self) -> Reply {
        let cx = self.cx;
        let things = cx.in_view("thing").take(MOST_SUGGESTED - 1);
        let others = cx.company().filter(|id| *id != self.who).take(1);
        let own = ["work", "family"]
            .into_iter()
            .filter(|topic| self.keys().life.contains_key(*topic) && !self.is_private(topic));
        let own = own.map(|topic| format!("{} {}", PronounForms::I.possessive, spaced(topic)));
        let mut subjects: Vec<String> = things.chain(others).map(|id| self.name(id)).chain(own).collect();
        subjects.dedup();
        if subjects.is_empty() {
            subjects.push(Party::Speaker.object().into());
        }
        let reply = self.say(Meaning::TELL, "topics").with("Words", &listed(&subjects, "or"));
        let acts = self.ask(Term::new("suggestions", [self.who.into()])).iter();
        let acts: Vec<String> =
            acts.filter_map(|act| self.phrase(act.what.args().first()?)).take(MOST_SUGGESTED).collect();
        match acts.is_empty() {
            true => reply,
            false => reply.and(self.say(Meaning::TELL, "things_to_do").with("Words", &listed(&acts, "or"))),
        }
    }
}
