//! Reads a verb phrase as one of the world's acts, by the actions' own wordings.

use troupe_logic::{Name, Term};

use super::Reader;
use super::meaning::has_part;
use super::nouns::GAP;
use super::pattern::capture_any;
use super::vocabulary::is_in;
use crate::tense::{VerbForm, plain_form};
use crate::{Param, ParamKind, Part, Word, Wording, act_term};

/// Verbs that stand for another, in a world that has no action of their own.
const SYNONYMS: [(&str, &str); 4] = [
    ("take", "steal|grab|borrow|nick|pinch|snatch|fetch"),
    ("give", "pass|lend|bring|sell|fetch|get|spare"),
    ("kick", "hurt|attack|strike"),
    ("go", "come|walk|head|travel|run|hurry|return|leave"),
];

/// One wording of an action, as speech may use it.
#[derive(Debug, Clone)]
pub struct Usage {
    pub act: Name,
    pub params: Vec<Param>,
    pub wording: Wording,
    /// The parameter that the verb's subject fills, in an action that has no actor: the winner, in "win".
    pub subject: Option<usize>,
    /// Whether it is one of the everyday verbs that any world has, such as "eat" and "sing".
    pub is_last_resort: bool,
}

/// The variable that stands in an act for the subject of its verb.
pub(super) const SUBJECT: &str = "Subject";

impl Reader<'_> {
    /// The plain form of `word`, if it is a verb that acts are worded with.
    pub(super) fn verb(&self, word: &str) -> Option<(String, VerbForm)> {
        plain_form(word, |verb| {
            self.interpreter.usages.contains_key(verb)
                || SYNONYMS.iter().any(|(_, others)| is_in(others, verb))
        })
    }

    /// The act that `words` describe, and the form of their verb. With `has_gap`, one of its nouns is being asked for.
    pub(super) fn act(&self, words: &[String], has_gap: bool) -> Option<(Term, VerbForm)> {
        let (first, rest) = words.split_first()?;
        let (verb, form) = self.verb(first)?;
        let mut readings = Vec::new();
        let meant = SYNONYMS.iter().filter(|(_, others)| is_in(others, &verb)).map(|(meant, _)| *meant);
        let trimmed = capture_any(
            &["$ for me|you|us", "$ back|again|over|too|yet|first|last|yesterday|earlier|instead"],
            words,
        );
        for verb in [verb.as_str()].into_iter().chain(meant) {
            for rest in [rest].into_iter().chain(trimmed.map(|words| &words[1..])) {
                // The gap is the last noun, or the first: "who did you give it to", "what did you give to him".
                for gap in if has_gap { vec![Some(rest.len()), Some(0)] } else { vec![None] } {
                    let mut phrase = [&[verb.to_string()], rest].concat();
                    if let Some(at) = gap {
                        phrase.insert(at + 1, GAP.into());
                    }
                    readings.extend(self.journey(&phrase).into_iter().chain(self.worded(&phrase)));
                }
            }
        }
        let has_unknown = |act: &Term| has_part(act, "unknown") || has_part(act, "of");
        readings.into_iter().min_by_key(has_unknown).map(|act| (act, form))
    }

    pub(super) fn is_last_resort(&self, act: &Term) -> bool {
        let mut usages = self.interpreter.usages.values().flatten();
        usages.any(|usage| usage.is_last_resort && usage.act == act.parts().0)
    }

    fn journey(&self, words: &[String]) -> Option<Term> {
        let goal = match capture_any(&["go back|over|off? to|into $", "go over? $"], words)? {
            [here] if here == "here" => self.me(),
            goal if words.len() > goal.len() + 1 || goal[0] == GAP => self.noun(goal, "place")?,
            _ => return None,
        };
        Some(Term::new("go_to", [goal]))
    }

    /// Every act that `words` fit, those of wordings with more fixed words first.
    fn worded(&self, words: &[String]) -> Vec<Term> {
        let typed: Vec<Word> = words.iter().map(|word| Word { text: word.clone(), at: 0..0 }).collect();
        let mut acts = Vec::new();
        for usage in self.interpreter.usages.get(words[0].as_str()).into_iter().flatten() {
            // Nobody asks who served them "saying" something.
            let unspoken = usage.wording.0.iter().position(|part| *part == Part::Word("saying".into()));
            let wording = Wording(usage.wording.0[..unspoken.unwrap_or(usage.wording.0.len())].to_vec());
            acts.extend(wording.splits(&usage.params, &typed).into_iter().filter_map(|split| {
                let mut args = vec![None; usage.params.len()];
                if let Some(subject) = usage.subject {
                    args[subject] = Some(Term::var(SUBJECT));
                }
                for (param, range) in split {
                    args[param] = Some(self.argument(&usage.params[param].kind, &words[range])?);
                }
                Some(act_term(&usage.act, &args))
            }));
        }
        acts
    }

    fn argument(&self, kind: &ParamKind, words: &[String]) -> Option<Term> {
        match kind {
            ParamKind::Thing(class) => {
                let is_misfit = |id: &Name| {
                    // A thing of the wrong kind is refused with a reason. A person in a thing's place is a misreading.
                    !self.setting.is_a(id, class)
                        && (self.setting.is_a(id, "person") || is_in("person|character|spot", class))
                };
                self.noun(words, class).filter(|noun| !noun.as_atom().is_some_and(is_misfit))
            }
            ParamKind::Any => self.noun(words, "entity"),
            ParamKind::Way => self.setting.way(words).map(Term::Atom),
            ParamKind::Number => words[0].parse().ok().map(Term::Int),
            ParamKind::Choice(choices) => choices.iter().find(|choice| **choice == *words[0]).map(Term::from),
            ParamKind::Word | ParamKind::Text | ParamKind::Gesture | ParamKind::Payload => None,
        }
    }
}
