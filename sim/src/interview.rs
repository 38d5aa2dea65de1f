//! A question for a character from outside the story, and its answer.

use serde::Serialize;
use troupe_model::Id;
use troupe_model::portrait::{Inquiry, Portrait};
use troupe_model::recollection::Interview;
use troupe_model::text::{MAX_LINE_BYTES, clean};

use crate::tellers::{End, Portray, behind_testimony};

/// What `troupe ask --json` prints.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Reply {
    pub text: String,
    pub knows: bool,
    pub yes: Option<bool>,
    pub chain: Vec<Id>,
    pub end: Option<End>,
    pub claim: Option<String>,
    pub lie: Option<String>,
    pub understood: String,
    /// The chain in sentences.
    #[serde(skip)]
    pub steps: Vec<String>,
}

/// Checks a question and who is to seem to ask it.
pub fn inquiry(character: &str, question: &str, listener: Option<&str>) -> Result<Inquiry, String> {
    let (words, listener) = (clean(question), listener.map(clean));
    if words.is_empty() {
        return Err("the question is empty; ask something, such as \"what happened?\"".into());
    } else if words.len() > MAX_LINE_BYTES {
        return Err(format!("the question is too long; the limit is {MAX_LINE_BYTES} bytes"));
    } else if listener.as_ref().is_some_and(String::is_empty) {
        return Err("the listener needs the name of a character or a player".into());
    }
    let interview = Interview { words, listener: listener.map(Into::into), ..Interview::default() };
    Ok(Inquiry { interview: Some(interview), ..Inquiry::of(character) })
}

impl Reply {
    /// The answer in `portrait`, traced through its tellers. `None` if it has none.
    pub fn of(portrait: &Portrait, portray: Portray<'_>) -> Option<Self> {
        let (said, traced) = (portrait.testimony.clone()?, behind_testimony(portrait, portray));
        let end = traced.as_ref().map(|traced| traced.end);
        let (chain, steps) = traced.map(|traced| (traced.chain, traced.steps)).unwrap_or_default();
        let (text, knows, claim, lie, understood) =
            (said.text, said.knows, said.claim, said.lie, said.understood);
        Some(Self { text, knows, yes: said.yes, chain, end, claim, lie, understood, steps })
    }
}
