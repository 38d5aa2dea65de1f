//! Asks "which one?", and understands the answer.

use serde::{Deserialize, Serialize};
use troupe_model::Id;

use super::Parser;
use crate::language::phrase::{ORDINALS, tokens};
use crate::rules::Situation;

/// A "which one?" that awaits its answer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Asked {
    pub line: String,
    /// Earlier answers about this line, by the word at which their phrase starts.
    pub chosen: Vec<(usize, Id)>,
    pub about: usize,
    pub options: Vec<(String, Id)>,
}

impl Asked {
    /// The earlier line and its choices, if `reply` picks one of the options.
    pub(super) fn answered(
        mut self,
        situation: Situation<'_>,
        actor: &Id,
        reply: &str,
    ) -> Option<(String, Vec<(usize, Id)>)> {
        let mut typed = tokens(reply);
        typed.pop_if(|word| word == "one");
        let by_label = self.options.iter().position(|(label, _)| tokens(label) == typed);
        let by_number = || match typed.as_slice() {
            [word] => ORDINALS
                .iter()
                .position(|ordinal| ordinal == word)
                .or_else(|| word.parse::<usize>().ok()?.checked_sub(1)),
            _ => None,
        };
        let by_name = || {
            let named = [situation.named(actor, &typed), situation.named_topics(actor, &typed)].concat();
            let mut fitting =
                (0..self.options.len()).filter(|at| named.iter().any(|(id, _)| *id == self.options[*at].1));
            fitting.next().filter(|_| fitting.next().is_none())
        };
        let (_, id) = self.options.get(by_label.or_else(by_number).or_else(by_name)?)?.clone();
        self.chosen.push((self.about, id));
        Some((self.line, self.chosen))
    }
}

impl Parser<'_> {
    /// Labels that tell the things apart, and that pick them when typed.
    pub(super) fn options(&self, ids: &[&Id]) -> Vec<(String, Id)> {
        let name = |id: &Id| self.situation.names(id).into_owned().swap_remove(0);
        let labels = ids.iter().enumerate().filter_map(|(index, id)| {
            let noun = self.situation.noun(id)?;
            let namesakes = |others: &[&Id]| others.iter().filter(|other| name(other) == name(id)).count();
            let label = match namesakes(ids) {
                1 => noun.definite(),
                _ => format!("the {} {}", ORDINALS.get(namesakes(&ids[..index]))?, noun.name),
            };
            Some((label, (*id).clone()))
        });
        labels.collect()
    }
}
