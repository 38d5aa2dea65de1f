//! The talk faculty's keys: a character's own life, and the words for its feelings.

use std::sync::Arc;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use troupe_language::{continuous, is_function_word, past, plain_words, singulars, spaced};
use troupe_logic::Name;
use troupe_model::{Behaviour, Mood};

use crate::character::persona::{line, over};
use crate::character::{Keys, Table};

/// A topic that starts with this gives directions, and answers nothing else.
pub(super) const WAY_TO: &str = "way_to_";

/// The keys of the talk faculty.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(in crate::faculty) struct TalkSpec {
    /// What it says of its own life, by topic: `age`, `from`, `home`, `work`, `family`, `likes`, `dislikes`, `hobbies`,
    /// `pets`, `jokes`, `story`, or any word that it may be asked about. "Tell me more" gets the next line.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    life: IndexMap<Name, Vec<String>>,
    /// The topics of its life that it tells only to a friend.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    private: Vec<Name>,
    /// The tempers that it can say that it feels, each with the words for it. It says the first of them.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    feeling: IndexMap<Name, Vec<String>>,
    /// The lies that it will tell: `hide`, `blame` or `win`. By default it tells none.
    #[serde(skip_serializing_if = "Option::is_none")]
    lies: Option<Vec<Lie>>,
}

/// A kind of lie.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(in crate::faculty) enum Lie {
    /// It denies a shameful or secret deed of its own.
    Hide,
    /// It says that somebody whom it dislikes did such a deed, and otherwise denies it.
    Blame,
    /// It names the wrong place for a thing that it means to use itself.
    Win,
}

#[derive(Debug)]
pub(in crate::faculty) struct TalkKeys {
    pub life: IndexMap<Name, Arc<Topic>>,
    pub private: Vec<Name>,
    pub lies: Vec<Lie>,
    pub feelings: IndexMap<Name, Arc<Feeling>>,
}

#[derive(Debug)]
pub(in crate::faculty) struct Topic {
    pub lines: Vec<LifeLine>,
}

#[derive(Debug)]
pub(in crate::faculty) struct LifeLine {
    /// The class of which it is the only line.
    pub class: Name,
    pub id: Name,
    pub words: Vec<String>,
    /// The words that head its phrases: "sandals" and "fog" in "Sandals on a mountain, and fog."
    pub heads: Vec<String>,
}

#[derive(Debug)]
pub(in crate::faculty) struct Feeling {
    pub words: Vec<String>,
    /// The dimension on which the temper is most marked, and its typical value there.
    pub dimension: Name,
    pub typical: i32,
}

/// Whether two words are the same, in the singular or the plural.
pub(super) fn is_same_noun(a: &str, b: &str) -> bool {
    let forms = singulars(b);
    singulars(a).iter().any(|form| forms.contains(form))
}

/// The same, or forms of one verb: "retires" and "retiring".
pub(super) fn is_same_word(a: &str, b: &str) -> bool {
    let is_form_of = |form: &str, word: &str| {
        singulars(word).iter().any(|plain| continuous(plain) == form || past(plain) == form)
    };
    is_same_noun(a, b) || is_form_of(a, b) || is_form_of(b, a)
}

fn heads(text: &str) -> Vec<String> {
    let phrases = text.split([',', '.', ';', ':', '!', '?']).flat_map(|phrase| phrase.split(" and "));
    let heads = phrases.flat_map(|phrase| {
        let words = plain_words(phrase).into_iter().skip_while(|word| is_function_word(word));
        words.take_while(|word| !is_function_word(word))
    });
    heads.collect()
}

impl TalkKeys {
    /// Whether its file has a topic for `noun`, or a line that says "my `noun`".
    pub fn has_own(&self, noun: &str) -> bool {
        let says_my = |line: &LifeLine| {
            line.words.windows(2).any(|pair| pair[0] == "my" && is_same_noun(&pair[1], noun))
        };
        !is_function_word(noun)
            && (self.topic_named(noun).is_some() || self.lines_with(noun).any(|(_, line)| says_my(line)))
    }

    /// The topic of its life that has one of `words` in its name.
    pub fn topic_named(&self, words: &str) -> Option<&Name> {
        let words = plain_words(&spaced(words));
        let mut topics = self.life.keys().filter(|topic| !topic.starts_with(WAY_TO));
        topics.find(|topic| topic.split('_').any(|part| words.iter().any(|word| is_same_noun(word, part))))
    }

    /// The lines that have `word` in them, each with its topic. Private topics are never searched, nor are
    /// those whose lines make no sense as an answer about one word.
    pub fn lines_with<'a>(&'a self, word: &'a str) -> impl Iterator<Item = (&'a str, &'a LifeLine)> {
        let topics = self.life.iter().filter(move |(name, _)| {
            !["jokes", "likes", "dislikes"].contains(&name.as_str())
                && !name.starts_with(WAY_TO)
                && !self.private.contains(*name)
        });
        let lines =
            topics.flat_map(|(name, topic)| topic.lines.iter().map(move |line| (name.as_str(), line)));
        lines.filter(move |(_, line)| {
            !is_function_word(word) && line.words.iter().any(|own| is_same_noun(own, word))
        })
    }
}

impl Keys for TalkKeys {
    type Spec = TalkSpec;

    fn compile(spec: TalkSpec, stock: Option<&Self>, table: &mut Table<'_, '_>) -> Self {
        let mut life = IndexMap::new();
        for (topic, texts) in spec.life.iter() {
            let path = table.path.key("life").key(topic);
            table.compiler.id(&path, topic);
            let lines = texts.iter().enumerate().map(|(index, text)| {
                let class = Name::from(format!("life_{topic}_{}", index + 1));
                let act = table.compiler.line(&path.index(index), text, &Behaviour::GIVEN[..2]);
                let id = Name::from(format!("life.{class}"));
                table.repertoire.add_lines(&class, &[line(id.clone(), &class, &Mood::new(), act)]);
                LifeLine { class, id, words: plain_words(text), heads: heads(text) }
            });
            life.insert(topic.clone(), Arc::new(Topic { lines: lines.collect() }));
        }
        let life = over(life, stock.map(|stock| &stock.life));
        for (index, topic) in spec.private.iter().enumerate().filter(|(_, topic)| !life.contains_key(*topic))
        {
            let path = table.path.key("private").index(index);
            table.compiler.mistakes.unknown(&path, "topic of its life", topic, life.keys().map(Name::as_str));
        }
        let feelings = spec.feeling.into_iter().filter_map(|(temper, words)| {
            let mood = table.compiler.temper(&table.path.key("feeling").key(&temper), &temper, false);
            let (dimension, typical) = mood.iter().max_by_key(|(_, value)| value.abs())?;
            let feeling = Feeling { words, dimension: dimension.clone(), typical: *typical };
            (feeling.typical != 0 && !feeling.words.is_empty()).then(|| (temper, Arc::new(feeling)))
        });
        Self {
            feelings: over(feelings.collect(), stock.map(|stock| &stock.feelings)),
            private: spec
                .private
                .into_iter()
                .chain(stock.into_iter().flat_map(|stock| stock.private.clone()))
                .collect(),
            lies: spec.lies.or_else(|| Some(stock?.lies.clone())).unwrap_or_default(),
            life,
        }
    }
}
