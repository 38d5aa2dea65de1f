//! Asks "which one?", and understands the answer.

use serde::{Deserialize, Serialize};
use troupe_logic::Name;

use super::{PlayerResolver, Resolver};
use crate::name_words;
use crate::words::{ORDINALS, ordinal_index};

/// A "which one?" that awaits its answer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct WhichQuestion {
    pub line: String,
    /// Earlier answers about this line, by the word at which their phrase starts.
    pub chosen: Vec<(usize, Name)>,
    /// The word at which the phrase in question starts.
    pub about: usize,
    /// What the phrase could mean, each with its label.
    pub options: Vec<(String, Name)>,
}

impl WhichQuestion {
    /// The earlier line and its choices, if `reply` picks one of the options.
    pub fn answered(mut self, resolver: &impl Resolver, reply: &str) -> Option<(String, Vec<(usize, Name)>)> {
        let mut typed = name_words(reply);
        typed.pop_if(|word| word == "one");
        let by_label = self.options.iter().position(|(label, _)| name_words(label) == typed);
        let by_number = || match typed.as_slice() {
            [word] => ordinal_index(word).or_else(|| word.parse::<usize>().ok()?.checked_sub(1)),
            _ => None,
        };
        let by_name = || {
            let named = [resolver.named(&typed), resolver.named_elsewhere(&typed)].concat();
            let fit = |at: usize| named.iter().find(|(id, _)| *id == self.options[at].1).map(|(_, fit)| *fit);
            let best = (0..self.options.len()).filter_map(fit).max()?;
            let mut fitting = (0..self.options.len()).filter(|at| fit(*at) == Some(best));
            fitting.next().filter(|_| fitting.next().is_none())
        };
        let (_, id) = self.options.get(by_label.or_else(by_number).or_else(by_name)?)?.clone();
        self.chosen.push((self.about, id));
        Some((self.line, self.chosen))
    }
}

/// Gives things labels that tell them apart, and that pick them when typed.
pub(super) fn labelled(resolver: &impl PlayerResolver, ids: &[Name]) -> Vec<(String, Name)> {
    let name = |id: &Name| resolver.names(id).into_owned().swap_remove(0);
    let labels = ids.iter().enumerate().filter_map(|(index, id)| {
        let noun = resolver.noun(id)?;
        let namesakes = |others: &[Name]| others.iter().filter(|other| name(other) == name(id)).count();
        let label = match namesakes(ids) {
            1 => noun.definite(),
            _ => format!("the {} {}", ORDINALS.get(namesakes(&ids[..index]))?, noun.name),
        };
        Some((label, id.clone()))
    });
    labels.collect()
}
