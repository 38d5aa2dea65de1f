//! Finds the example sentence that a clause is most like.
//!
//! A clause and an example are compared as sets of stems, in which a word weighs more the fewer intents use it. The
//! score rises with how much of the example the clause has, and with how much of the clause the example explains.
//! All of it is in integers, so every machine reads a line alike.

use std::collections::{BTreeMap, BTreeSet};

use troupe_logic::Name;

use super::framing::Core;
use super::sentences::{is_negative, sentences};
use super::vocabulary::{
    NEGATORS, OTHER_PRONOUNS, PREPOSITIONS, QUESTION_WORDS, SUBJECTS, is_function_word, is_in,
};
use crate::tense::stem;

/// Scores are out of this.
const FULL: u32 = 1000;
/// Below this, no intent is given: a wrong answer is worse than none.
const LIKELY: u32 = 640;
/// From this on, a clause is as good as the example itself.
const SURE: u32 = 900;

/// What a word weighs if one intent uses it, if two do, and so on.
const WEIGHTS: [u32; 6] = [20, 17, 14, 12, 10, 8];
const UNKNOWN_WEIGHT: u32 = 12;
/// An unknown word after a preposition says where or when, which seldom changes the intent.
const ASIDE_WEIGHT: u32 = 5;
const PRONOUN_WEIGHT: u32 = 8;
const QUESTION_WORD_WEIGHT: u32 = 7;
const PREPOSITION_WEIGHT: u32 = 3;
const FUNCTION_WORD_WEIGHT: u32 = 1;
/// What a word costs where an example has `*`.
const ABSORBED_WEIGHT: u32 = 1;

/// In examples, these stand in for `|` and `*` while the sentence is split into words.
const OR: char = 'ǀ';
const ANYTHING: &str = "ǁ";

/// An intent, as a pack defines it.
#[derive(Debug, Clone, Default)]
pub struct Intent {
    pub name: Name,
    /// In one, `a|b` means either word, and a `*` at an end means any more words.
    pub examples: Vec<String>,
    /// What it becomes when it is denied.
    pub opposite: Option<Name>,
    /// Whether an author wrote it for this world. Such an intent has few examples, so a word that only it uses, and
    /// that two of them share, is enough. It also outranks the grammar.
    pub is_authored: bool,
}

#[derive(Debug, Default)]
pub(super) struct Classifier {
    pub intents: Vec<Intent>,
    examples: Vec<Example>,
    stems: BTreeMap<String, Usage>,
    /// The examples' words as they were written.
    words: BTreeSet<String>,
}

#[derive(Debug, Default)]
struct Usage {
    intents: BTreeSet<usize>,
    examples: Vec<usize>,
}

#[derive(Debug)]
struct Example {
    intent: usize,
    /// Its position among that intent's examples, unless it was made from a keyword.
    index: Option<usize>,
    /// The index of its intent's opposite.
    opposite: Option<usize>,
    places: Vec<Place>,
    is_open_ended: bool,
    /// It begins with `*`, so its words may be anywhere in a clause.
    is_keyword: bool,
    /// Whether it has any but function words.
    has_content: bool,
    is_question: bool,
    /// It asks something or asks for something. A keyword does if every example that has it does.
    is_demand: bool,
    is_negative: bool,
}

/// One word of an example.
#[derive(Debug)]
struct Place {
    /// The stems that may stand here.
    stems: Vec<String>,
    /// What it costs a clause to have none of them.
    weight: u32,
}

/// The example that is nearest to a clause.
#[derive(Debug, Clone, Copy)]
pub(super) struct Match<'a> {
    pub intent: &'a Intent,
    pub is_sure: bool,
    /// Whether it has the example's words and no others.
    pub is_exact: bool,
    /// Whether the clause denies what the example says.
    pub is_denied: bool,
}

/// Two examples that cannot be told apart, each as its intent and its index there.
#[derive(Debug, Clone, Copy)]
pub struct Collision<'a> {
    pub example: (&'a Intent, usize),
    pub rival: (&'a Intent, usize),
}

impl Classifier {
    pub fn new(intents: Vec<Intent>) -> Self {
        let mut classifier = Self::default();
        for (intent, definition) in intents.iter().enumerate() {
            let opposite = intents.iter().position(|other| Some(&other.name) == definition.opposite.as_ref());
            for (index, text) in definition.examples.iter().enumerate() {
                classifier.learn(intent, Some(index), opposite, text);
            }
        }
        for (intent, keyword, is_demand) in classifier.keywords(&intents) {
            classifier.learn(intent, None, None, &format!("* {keyword} *")).is_demand = is_demand;
        }
        // A word's weight is known only once every example has been seen.
        let mut examples = std::mem::take(&mut classifier.examples);
        for place in examples.iter_mut().flat_map(|example| &mut example.places) {
            place.weight = classifier.weight(&place.stems[0]);
        }
        Self { intents, examples, ..classifier }
    }

    /// Each word that is enough for an authored intent, with that intent, and whether only demands have it.
    fn keywords(&self, intents: &[Intent]) -> Vec<(usize, String, bool)> {
        let keyword = |word: &String| {
            let usage = self.stems.get(&stem(word)).filter(|usage| usage.intents.len() == 1)?;
            let intent = *usage.intents.first()?;
            let is_shared = usage.examples.first() != usage.examples.last();
            let is_demand = usage.examples.iter().all(|example| self.examples[*example].is_demand);
            (intents[intent].is_authored && is_shared && !is_function_word(word))
                .then(|| (intent, word.clone(), is_demand))
        };
        self.words.iter().filter_map(keyword).collect()
    }

    fn learn(
        &mut self,
        intent: usize,
        index: Option<usize>,
        opposite: Option<usize>,
        text: &str,
    ) -> &mut Example {
        let mut core = example_core(text);
        let is_open_ended = core.words.pop_if(|word| word == ANYTHING).is_some();
        let is_keyword = core.words.first().is_some_and(|word| word == ANYTHING);
        core.words.retain(|word| word != ANYTHING);
        let places: Vec<Place> = core
            .words
            .iter()
            .map(|choices| Place { stems: choices.split(OR).map(stem).collect(), weight: 0 })
            .collect();
        self.words.extend(core.words.iter().flat_map(|choices| choices.split(OR)).map(String::from));
        for stem in places.iter().flat_map(|place| &place.stems) {
            let usage = self.stems.entry(stem.clone()).or_default();
            usage.intents.insert(intent);
            usage.examples.push(self.examples.len());
        }
        let plain = first_choices(&core);
        let (is_question, is_negative) = (plain.is_question, is_negative(&plain.words));
        let has_content = !plain.words.iter().all(|word| is_function_word(word));
        self.examples.push_mut(Example {
            intent,
            index,
            opposite,
            places,
            has_content,
            is_keyword,
            is_open_ended,
            is_question,
            is_demand: plain.is_demand(),
            is_negative,
        })
    }

    pub fn has_word(&self, word: &str) -> bool {
        self.words.contains(word)
    }

    pub fn has_stem(&self, stem: &str) -> bool {
        self.stems.contains_key(stem)
    }

    pub fn classify(&self, core: &Core) -> Option<Match<'_>> {
        // Of equals the first wins, and a pack's own intents come before the library's.
        let best = self.scores(core).into_iter().rev().max_by_key(|scored| scored.score)?;
        let Scored { example, score, is_denied } = best;
        (score >= LIKELY).then(|| Match {
            intent: &self.intents[example.intent],
            is_sure: score >= SURE,
            is_exact: score == FULL,
            is_denied,
        })
    }

    /// The examples of authored intents that another intent has too, or as good as.
    pub fn collisions(&self) -> Vec<Collision<'_>> {
        let written = |example: &Example| Some((&self.intents[example.intent], example.index?));
        let collision = |example: &Example| {
            let (intent, index) = written(example).filter(|(intent, _)| intent.is_authored)?;
            let core = first_choices(&example_core(&intent.examples[index]));
            let is_rival = |other: &Scored<'_>| other.score == FULL && other.example.intent != example.intent;
            let rival = written(self.scores(&core).into_iter().find(is_rival)?.example)?;
            Some(Collision { example: (intent, index), rival })
        };
        self.examples.iter().filter_map(collision).collect()
    }

    /// A score for each example that shares more than a function word with the clause.
    fn scores(&self, core: &Core) -> Vec<Scored<'_>> {
        let mut is_aside = false;
        let weighed = core.words.iter().map(|word| {
            let stem = stem(word);
            let usage = self.stems.get(&stem);
            is_aside |= is_in(PREPOSITIONS, word) && !is_in("to|of", word);
            let weight = if usage.is_none() && is_aside {
                self.weight(&stem).min(ASIDE_WEIGHT)
            } else {
                self.weight(&stem)
            };
            Token { stem, weight, usage }
        });
        let tokens: Vec<Token<'_>> = weighed.collect();
        let heaviest =
            tokens.iter().filter(|token| token.usage.is_some()).map(|token| token.weight).max().unwrap_or(0);
        let telling =
            tokens.iter().filter(|token| !is_function_word(&token.stem) || token.weight + 1 >= heaviest);
        let candidates: BTreeSet<usize> =
            telling.filter_map(|token| token.usage).flat_map(|usage| &usage.examples).copied().collect();
        candidates.into_iter().map(|index| self.scored(&self.examples[index], core, &tokens)).collect()
    }

    fn scored<'a>(&self, example: &'a Example, core: &Core, tokens: &[Token<'_>]) -> Scored<'a> {
        let (mut found, mut missing, mut end, mut missing_persons) = (0, 0, 0, Vec::new());
        let mut lacks_question_word = false;
        let mut is_used = vec![false; tokens.len()];
        for place in &example.places {
            match (0..tokens.len()).find(|at| !is_used[*at] && place.stems.contains(&tokens[*at].stem)) {
                Some(at) => (is_used[at], found, end) = (true, found + tokens[at].weight, end.max(at + 1)),
                None => {
                    missing += place.weight;
                    lacks_question_word |= is_in(QUESTION_WORDS, &place.stems[0]);
                    missing_persons.extend(person(&place.stems[0]));
                }
            }
        }
        // What an example's final `*` stands for neither explains nor denies it: "sorry I did not come".
        let end = if example.is_open_ended && missing == 0 { end } else { tokens.len() };
        let mut unexplained = ABSORBED_WEIGHT * (tokens.len() - end) as u32;
        let mut is_contradicted = false;
        for token in
            tokens[..end].iter().zip(&is_used).filter(|(_, is_used)| !**is_used).map(|(token, _)| token)
        {
            let is_of = |intent: usize| token.usage.is_some_and(|usage| usage.intents.contains(&intent));
            unexplained += if is_of(example.intent) { token.weight.div_ceil(3) } else { token.weight };
            is_contradicted |= token.weight >= PRONOUN_WEIGHT
                && !is_of(example.intent)
                && example.opposite.is_some_and(is_of);
            // "My job" is not "your job".
            is_contradicted |=
                person(&token.stem).is_some_and(|own| missing_persons.iter().any(|other| *other != own));
        }
        // "You should be sorry" is not "I am sorry".
        let subjects =
            person(&tokens[0].stem).zip(example.places.first().and_then(|place| person(&place.stems[0])));
        is_contradicted |= !core.is_question
            && !example.is_question
            && !example.is_keyword
            && subjects.is_some_and(|(own, its)| own != its);
        let precision = FULL * found / (found + unexplained).max(1);
        let recall = (FULL * found / (found + missing).max(1)).pow(2) / FULL;
        let score = 2 * precision * recall / (precision + recall).max(1);
        let score = match () {
            () if is_contradicted => 0,
            // "I hate floods" does not ask about the flood.
            () if example.index.is_none() && example.is_demand && core.is_remark() => 0,
            // Enough to be likely, and to lose to any example that explains more.
            () if example.is_keyword => u32::from(missing == 0) * (LIKELY + found),
            // A word that is missing or extra may be the one that matters, however little it weighs.
            () if !example.has_content && (missing > FUNCTION_WORD_WEIGHT || unexplained > 0) => {
                score * 9 / 10
            }
            () if missing > FUNCTION_WORD_WEIGHT => score.min(SURE - 1),
            () => score,
        };
        let is_denied =
            score > 0 && !core.is_question && example.is_negative != is_negative(&core.words[..end]);
        let is_statement = !core.is_question && !example.is_keyword;
        let discounts = [
            (core.is_question && !example.is_question && !example.is_keyword, 62),
            (
                is_statement && example.is_question,
                if tokens.len() * 2 < example.places.len() { 60 } else { 88 },
            ),
            // "I am a fool" is not "fool".
            (is_statement && !example.is_question && is_in(SUBJECTS, &tokens[0].stem) && !is_used[0], 68),
            // "Are you scared?" is not "what scares you?"
            (lacks_question_word && !core.is_embedded && !example.is_keyword, 80),
            (is_in("who|why", &tokens[0].stem) && !is_used[0] && !example.is_keyword, 80),
            (is_denied, 95),
        ];
        let percents = discounts.iter().filter(|(applies, _)| *applies);
        Scored {
            example,
            score: percents.fold(score, |score, (_, percent)| score * percent / 100),
            is_denied,
        }
    }

    fn weight(&self, stem: &str) -> u32 {
        match self.stems.get(stem) {
            _ if is_in(SUBJECTS, stem) || is_in(OTHER_PRONOUNS, stem) => PRONOUN_WEIGHT,
            _ if is_in(QUESTION_WORDS, stem) => QUESTION_WORD_WEIGHT,
            _ if stem != "not" && is_in(NEGATORS, stem) => PRONOUN_WEIGHT,
            _ if is_in(PREPOSITIONS, stem) || is_in("have|was|did", stem) => PREPOSITION_WEIGHT,
            _ if is_function_word(stem) => FUNCTION_WORD_WEIGHT,
            Some(usage) => WEIGHTS[(usage.intents.len() - 1).min(WEIGHTS.len() - 1)],
            None => UNKNOWN_WEIGHT,
        }
    }
}

struct Scored<'a> {
    example: &'a Example,
    score: u32,
    is_denied: bool,
}

/// One word of the clause that is being classified.
struct Token<'a> {
    stem: String,
    weight: u32,
    usage: Option<&'a Usage>,
}

/// 1 for a pronoun that stands for the speaker, 2 for the listener, and 3 for anybody else.
fn person(word: &str) -> Option<usize> {
    ["i|me|my|we|us|our", "you|your", "he|him|his|she|her|they|them|their"]
        .iter()
        .position(|forms| is_in(forms, word))
        .map(|at| at + 1)
}

/// An example is read as a line is, so that both lose the same frames.
fn example_core(text: &str) -> Core {
    let all = sentences(&text.replace('|', &OR.to_string()).replace('*', ANYTHING));
    let words: Vec<String> = all.iter().flat_map(|sentence| sentence.parts.concat()).collect();
    Core::of(&words, all.iter().any(|sentence| sentence.has_question_mark))
}

/// An example's core as one plain sentence.
fn first_choices(core: &Core) -> Core {
    let words =
        core.words.iter().filter(|word| *word != ANYTHING).filter_map(|choices| choices.split(OR).next());
    let words: Vec<String> = words.map(String::from).collect();
    Core { is_question: core.is_question || super::vocabulary::opens_question(&words), words, ..core.clone() }
}
