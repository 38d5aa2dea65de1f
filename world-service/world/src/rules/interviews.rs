//! The world's part in an interview: it interprets the question, and answers what the mind must ask in turn.

use troupe_language::{Fit, Listener, Setting, fits, name_words};
use troupe_model::Id;
use troupe_model::portrait::{Inquiry, Portrait};
use troupe_model::recollection::Interview;
use troupe_model::text::clean;

use super::Runtime;
use super::hearing::Speaker;

/// Somebody who is not in the world. They perceive what the character does, and can name any player.
struct Interviewer<'a> {
    id: Id,
    character: Speaker<'a>,
    players: Vec<(&'a Id, Vec<String>)>,
}

impl Setting for Interviewer<'_> {
    fn speaker(&self) -> &Id {
        &self.id
    }

    fn place(&self) -> Option<&Id> {
        self.character.place()
    }

    fn named(&self, words: &[String]) -> Vec<(Id, Fit)> {
        let mut named = self.character.named(words);
        for (id, name) in &self.players {
            if named.iter().all(|(other, _)| other != *id) {
                named.extend(fits(std::slice::from_ref(name), words).map(|fit| ((*id).clone(), fit)));
            }
        }
        named
    }

    fn is_name_word(&self, word: &str) -> bool {
        self.character.is_name_word(word)
            || self.players.iter().any(|(_, name)| name.iter().any(|own| own == word))
    }

    fn is_in_view(&self, id: &Id) -> bool {
        *id == self.id || self.character.is_in_view(id)
    }

    fn is_a(&self, id: &Id, class: &str) -> bool {
        let is_outsider =
            *id == Interview::INTERVIEWER || self.players.iter().any(|(player, _)| *player == id);
        self.character.is_a(id, class) || (is_outsider && ["entity", "person", "player"].contains(&class))
    }

    fn way(&self, words: &[String]) -> Option<Id> {
        self.character.way(words)
    }
}

impl Runtime {
    /// Gives the inquiry's question its meaning, if it has one. The inquiry's character must be an id. The error is a
    /// sentence.
    pub fn interpret(&self, inquiry: &mut Inquiry) -> Result<(), String> {
        let Some(interview) = &mut inquiry.interview else { return Ok(()) };
        if let Some(name) = &mut interview.listener {
            let player = Id::from(name.to_lowercase());
            *name = match self.compiled.character(name) {
                Ok(id) if id == inquiry.character => {
                    return Err(format!("\"{id}\" cannot interview itself."));
                }
                Ok(id) => id,
                Err(_) if self.state.players.contains_key(&player) => player,
                Err(_) => return Err(format!("No character or player is named \"{}\".", clean(name))),
            };
        }
        let setting = Interviewer {
            id: interview.asker(),
            character: Speaker::new(self.situation(), &inquiry.character),
            players: self.state.players.keys().map(|id| (id, name_words(id))).collect(),
        };
        interview.words = clean(&interview.words);
        let listener = Listener::Stated(inquiry.character.clone());
        interview.meaning =
            Some(Box::new(self.compiled.interpreter().interpret(&setting, listener, &interview.words)));
        interview.answers.clear();
        Ok(())
    }

    /// Adds to the inquiry the answers that the mind has asked for. Returns whether it must be put again.
    pub fn follow_up(&self, inquiry: &mut Inquiry, portrait: &mut Portrait) -> bool {
        let Some((interview, testimony)) = inquiry.interview.as_mut().zip(portrait.testimony.as_mut()) else {
            return false;
        };
        let before = interview.answers.len();
        for question in testimony.questions.drain(..).take(Interview::MAX_ANSWERS.saturating_sub(before)) {
            interview.answers.push(self.reply(&inquiry.character, &question).hurry());
        }
        interview.answers.len() > before
    }
}
