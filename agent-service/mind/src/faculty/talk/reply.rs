//! A reply as it is put together: lines of the character's voice, each with its meaning, and acts.

use std::cell::RefCell;
use std::sync::{Arc, LazyLock};

use troupe_language::{Meaning, escaped};
use troupe_logic::{Name, Term};
use troupe_model::{Annotation, Behaviour, Id, Question, Step};

use super::naming::ids;
use crate::cycle::wording::{LIE, MEANING, meaning_term};
use crate::cycle::{Context, Outlook};
use crate::memory::Exchange;
use crate::memory::exchanges::HeardLine;

/// As firmly as any answer's steps hold together.
const BINDING: i32 = 80;

/// Works out what one character replies to one line. It changes nothing.
pub(in crate::faculty) struct Replier<'a, 'b> {
    pub cx: &'a Context<'b>,
    pub outlook: &'a Outlook,
    /// Who is being answered.
    pub who: &'a Id,
    pub exchange: &'a Exchange,
    pub line: &'a HeardLine,
    /// The last lines of its author's that it said in front of a player.
    pub recited: &'a [Name],
    unanswered: RefCell<Vec<Question>>,
}

/// A line, and whatever follows it.
pub(in crate::faculty) struct Reply {
    /// The behaviour's id, by which the mind remembers having said it.
    id: Name,
    class: Name,
    values: Vec<(Name, Term)>,
    meaning: Meaning,
    rest: Vec<Step>,
}

impl<'a, 'b> Replier<'a, 'b> {
    pub fn new(
        cx: &'a Context<'b>,
        outlook: &'a Outlook,
        who: &'a Id,
        exchange: &'a Exchange,
        line: &'a HeardLine,
    ) -> Self {
        Self { cx, outlook, who, exchange, line, recited: &[], unanswered: RefCell::default() }
    }

    /// For a line to `who` that answers none of theirs.
    pub fn to(cx: &'a Context<'b>, outlook: &'a Outlook, who: &'a Id) -> Self {
        static NO_TALK: LazyLock<Exchange> = LazyLock::new(Exchange::default);
        static NO_LINE: HeardLine = HeardLine { seq: 0, sentences: Vec::new(), follows: None };
        Self::new(cx, outlook, who, cx.exchanges.with(who).unwrap_or(&NO_TALK), &NO_LINE)
    }

    /// The world's answer. Until that has come it is empty, and the reply must be worked out again.
    pub fn ask(&self, question: Question) -> &'b [Arc<Annotation>] {
        self.cx.enquiries.answer(&question).unwrap_or_else(|| {
            self.unanswered.borrow_mut().push(question);
            &[]
        })
    }

    pub fn into_questions(self) -> Vec<Question> {
        self.unanswered.into_inner()
    }

    /// A line of `class`, which means `intent`.
    pub fn say(&self, intent: &str, class: &str) -> Reply {
        Reply {
            id: format!("talk.{class}").into(),
            class: class.into(),
            values: Vec::new(),
            meaning: Meaning { to: Some(self.who.clone()), ..Meaning::new(intent, None) },
            rest: Vec::new(),
        }
    }

    /// A statement, in which `clause` is the line's `{Hint}`.
    pub fn tell(&self, class: &str, clause: &str) -> Reply {
        self.say(Meaning::TELL, class).with("Hint", clause)
    }

    /// "I don't know."
    pub fn not_known(&self) -> Reply {
        self.say("maybe", "not_known")
    }

    /// "I didn't follow." A character or a pack that has only the older class `puzzled` of its own says that.
    pub fn not_followed(&self) -> Reply {
        let repertoire = &self.cx.persona.repertoire;
        let is_puzzled = (repertoire.has_own_lines("puzzled") && !repertoire.has_own_lines("not_followed"))
            || repertoire.all("not_followed").next().is_none();
        self.say("ask_repeat", if is_puzzled { "puzzled" } else { "not_followed" })
    }

    /// "I'd rather not say."
    pub fn withheld(&self) -> Reply {
        self.say("no", "withheld")
    }
}

impl Reply {
    /// Gives a variable of the line these words, which stay plain text.
    pub fn with(mut self, variable: &str, words: &str) -> Self {
        self.values.retain(|(old, _)| old != variable);
        self.values.push((variable.into(), Term::text(escaped(words))));
        self
    }

    /// Makes `content` what the line claims, and its ids what the line is about.
    pub fn claiming(mut self, content: Term, is_denied: bool) -> Self {
        self.meaning.about = ids(&content);
        (self.meaning.content, self.meaning.is_denied) = (Some(content), is_denied);
        self
    }

    pub fn meaning(mut self, meaning: Meaning) -> Self {
        self.meaning = meaning;
        self
    }

    /// Adds something else that the same line means.
    pub fn also(mut self, meaning: Meaning) -> Self {
        self.meaning.also.push(meaning);
        self
    }

    /// Marks the line as a lie, in the speaker's note alone.
    pub fn lying(mut self, why: Term) -> Self {
        self.values.push((LIE.into(), why));
        self
    }

    pub fn about(mut self, id: &Id) -> Self {
        self.meaning.about = vec![id.clone()];
        self
    }

    pub fn known_as(mut self, id: &Name) -> Self {
        self.id = id.clone();
        self
    }

    pub fn then(mut self, steps: impl IntoIterator<Item = Step>) -> Self {
        self.rest.extend(steps);
        self
    }

    /// This reply, and then `next`. They are remembered as one, by the id of a known fact if either has one.
    pub fn and(mut self, next: Reply) -> Self {
        if !self.id.starts_with("known.") {
            self.id = next.id.clone();
        }
        self.then(next.into_steps())
    }

    fn into_steps(mut self) -> Vec<Step> {
        self.values.push((MEANING.into(), meaning_term(&self.meaning)));
        [Step::Call { name: self.class, with: self.values }].into_iter().chain(self.rest).collect()
    }

    pub fn into_behaviour(self) -> Behaviour {
        Behaviour { id: self.id.clone(), binding: BINDING, steps: self.into_steps(), ..Behaviour::default() }
    }
}
