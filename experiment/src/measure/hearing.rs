//! Reads an interview's question as a condition's world would, before any run.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;

use troupe_language::Meaning;
use troupe_logic::{Name, Term};
use troupe_model::Tick;
use troupe_model::portrait::Inquiry;
use troupe_model::recollection::Interview;
use troupe_sim::{Sim, SimOptions};
use troupe_world::{Playback, Script, ScriptLine};

use super::ConditionPack;

pub(super) struct Hearing<'a> {
    pack: &'a ConditionPack<'a>,
    /// The world as a run begins. It is made only if there is a question.
    world: OnceCell<Option<Playback>>,
    /// The stem of every word in the pack and the script.
    stems: OnceCell<BTreeSet<String>>,
}

/// Why no character could answer a question.
#[derive(Debug, thiserror::Error)]
pub(super) enum Misheard {
    #[error("characters would not understand this question")]
    Unknown,
    #[error("this would be taken for a remark (`{0}`), and not for a question")]
    Remark(String),
    #[error("nothing in this world is called \"{0}\"")]
    Unnamed(String),
    #[error("only the pack's responses answer `{0}`, and an interview does not use those")]
    Authored(Name),
}

impl<'a> Hearing<'a> {
    pub fn new(pack: &'a ConditionPack<'a>) -> Self {
        Self { pack, world: OnceCell::new(), stems: OnceCell::new() }
    }

    /// What `words` mean when they are put to `who`.
    pub fn read(&self, who: &Name, words: &str) -> Result<Meaning, Misheard> {
        let meaning = self.interpret(who, words).ok_or(Misheard::Unknown)?;
        let (intent, edition) = (meaning.intent.as_str(), self.pack.edition);
        if [Meaning::UNKNOWN, Meaning::ASK].contains(&intent) {
            return Err(Misheard::Unknown);
        } else if edition.world.intent.contains_key(intent) && !is_built_in(intent) {
            return Err(Misheard::Authored(meaning.intent));
        } else if !meaning.is_question() && !Interview::is_polar(&meaning) {
            return Err(Misheard::Remark(meaning.to_string()));
        }
        let mut unnamed = None;
        meaning.content.iter().for_each(|content| {
            content.walk(&mut |part| {
                if let ("unknown", [Term::Text(noun)]) = part.parts()
                    && !self.is_written(noun)
                {
                    unnamed = Some(Misheard::Unnamed(noun.to_string()));
                }
            });
        });
        unnamed.map_or(Ok(meaning), Err)
    }

    fn interpret(&self, who: &Name, words: &str) -> Option<Meaning> {
        let interview = Some(Interview { words: words.into(), ..Interview::default() });
        let (world, meaning) = (self.world.get_or_init(|| self.open()).as_ref()?, RefCell::new(None));
        // The world interprets a question before it hands it to a host, and here there is none.
        let _ = world.portray(Inquiry { interview, ..Inquiry::of(who) }, |inquiry| {
            meaning.replace(inquiry.interview.as_ref().and_then(|interview| interview.meaning.clone()));
            Err(String::new())
        });
        meaning.into_inner().map(|meaning| *meaning)
    }

    /// The script's players join at once, so that questions can name them.
    fn open(&self) -> Option<Playback> {
        let mut joins: Vec<ScriptLine> = Vec::new();
        for line in self.pack.script.0.iter().filter(|line| line.direction.is_none()) {
            if joins.iter().all(|join| join.who != line.who) {
                joins.push(ScriptLine { tick: Tick(1), command: "look".into(), ..line.clone() });
            }
        }
        let has_players = !joins.is_empty();
        let mut sim = Sim::new(self.pack.edition.clone(), SimOptions::lockstep(0, 1, Script(joins))).ok()?;
        if has_players {
            sim.settle();
        }
        Some(Playback::new(sim.world().state().clone(), troupe_authoring::library()))
    }

    /// Words that name no thing can still find a piece of news, a line of a character's life, or what a player said.
    fn is_written(&self, noun: &str) -> bool {
        let ConditionPack { edition, script, has_outside_mind, .. } = self.pack;
        let written = self.stems.get_or_init(|| {
            let all = serde_json::to_string(&(&edition.world, &edition.characters, &edition.stock, script));
            stems(&all.unwrap_or_default()).collect()
        });
        *has_outside_mind || stems(noun).all(|stem| written.contains(&stem))
    }
}

/// The words of `text`, in lower case and with no final "s". Short ones such as "of" are left out.
fn stems(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 2);
    words.map(|word| word.to_lowercase().trim_end_matches('s').into())
}

fn is_built_in(intent: &str) -> bool {
    let library = troupe_authoring::library();
    library.daily.iter().chain([&library]).any(|library| library.world.intent.contains_key(intent))
}
