//! Follows a belief back through its tellers. Each mind stores only its own teller, so this asks one after another.

use serde::Serialize;
use troupe_model::Id;
use troupe_model::portrait::Portrait;
use troupe_model::recollection::{Episode, Source, Teller};
use troupe_model::text::clean;

/// How one belief reached a mind.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Chain {
    pub claim: String,
    /// The claim in the believer's own words.
    pub text: String,
    /// The ids through whom it came, from its origin to the last teller. It is empty for first-hand knowledge.
    pub chain: Vec<Id>,
    /// A sentence for each mind, from the believer backward, and one for a break.
    pub steps: Vec<String>,
    pub end: End,
}

/// Where a chain begins, or why it breaks off.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum End {
    Witness,
    Liar,
    Pack,
    /// Somebody worked it out, or spoke of their own conduct.
    Inference,
    /// It was told before this story began.
    Past,
    Player,
    Forgotten,
    Cycle,
    /// The teller's mind cannot be shown, as an outside mind's cannot.
    Unavailable,
}

/// Gives a character's portrait at the same moment. The error is a sentence.
pub type Portray<'a> = &'a mut dyn FnMut(&Id) -> Result<Portrait, String>;

/// Every episode in a portrait, with those that only a relationship keeps.
pub fn episodes(portrait: &Portrait) -> impl Iterator<Item = &Episode> {
    let causes = portrait.relationships.iter().flat_map(|one| one.best.iter().chain(&one.worst));
    portrait
        .episodes
        .iter()
        .chain(causes.filter(|cause| portrait.episodes.iter().all(|own| own.claim != cause.claim)))
}

/// Traces `episode`, which is one of the `believer`'s.
pub fn trace(believer: &Portrait, episode: &Episode, portray: Portray<'_>) -> Chain {
    let (mut chain, mut steps, mut held) = (Vec::new(), vec![step(&believer.name, episode)], episode.clone());
    let (end, remark) = loop {
        let Some(Teller { id, name, is_player }) = held.teller.clone() else {
            break match held.source {
                Source::Seen => (End::Witness, None),
                Source::Lie => (End::Liar, None),
                Source::Given => (End::Pack, None),
                Source::WorkedOut | Source::Told => (End::Inference, None),
            };
        };
        if id == believer.character || chain.contains(&id) {
            break (
                End::Cycle,
                Some(format!("The chain goes round in a circle to {name}, and its origin is forgotten.")),
            );
        }
        chain.insert(0, id.clone());
        let breaks = |end, why: &str| (end, Some(format!("The chain breaks off: {why}")));
        if held.learned.is_none() {
            break breaks(End::Past, "what came before this story is not known.");
        } else if is_player {
            break breaks(End::Player, &format!("{name} is a player."));
        }
        let teller = match portray(&id) {
            Ok(teller) => teller,
            Err(why) => break breaks(End::Unavailable, &why),
        };
        match account(&teller, &held) {
            Some(own) => held = own.clone(),
            None if teller.beliefs.iter().any(|belief| belief.fact == held.claim) => {
                break (End::Witness, Some(format!("{name} last knew it to be so.")));
            }
            None if held.claim.starts_with(&format!("not(did({id},")) => {
                break (
                    End::Inference,
                    Some(format!("{name} spoke of their own conduct, and remembers no lie.")),
                );
            }
            None => break breaks(End::Forgotten, &format!("{name} no longer remembers it.")),
        }
        steps.push(step(&name, &held));
    };
    steps.extend(remark);
    let steps = steps.iter().map(|step| clean(step)).collect();
    Chain { claim: episode.claim.clone(), text: episode.text.clone(), chain, steps, end }
}

/// What the teller has of the claim that it told. A lie that it had told by then comes before what it has heard since.
fn account<'a>(teller: &'a Portrait, told: &Episode) -> Option<&'a Episode> {
    let same = || episodes(teller).filter(|own| own.claim == told.claim);
    let lie = same().find(|own| own.source == Source::Lie && own.learned <= told.learned);
    lie.or_else(|| same().find(|own| own.source != Source::Lie))
}

fn step(name: &str, episode: &Episode) -> String {
    let is_doubted = !episode.is_believed && episode.source != Source::Lie;
    format!("{name} {}{}.", episode.grounds, if is_doubted { ", and does not believe it" } else { "" })
}

/// The chain behind what a character has said in an interview. `None` if it has stated no episode, or has lied.
pub fn behind_testimony(portrait: &Portrait, portray: Portray<'_>) -> Option<Chain> {
    let claim = portrait.testimony.as_ref().filter(|said| said.lie.is_none())?.claim.as_ref()?;
    let episode = episodes(portrait).find(|own| own.claim == *claim && own.source != Source::Lie)?;
    Some(trace(portrait, episode, portray))
}
