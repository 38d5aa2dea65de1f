//! What hosts and bridges are told of a story as it stands.

use troupe_logic::{Fact, Term};
use troupe_model::protocol::WorldToBridge;
use troupe_model::render::perception::{PERCEIVES, VISITED};
use troupe_model::render::{appearance, clock};
use troupe_model::{Epoch, HostId, Id, Lease, Question, TimeMode, WorldInfo};

use super::{Reply, Runtime};
use crate::journal::shown_fact;
use crate::spec::CastSpec;

/// Fewer than usual, since a look can be pages long.
const FACTS_WITH_LOOKS_IN_A_PART: usize = 256;

/// An event can carry a whole plan or lesson.
const EVENTS_IN_A_PART: usize = 16;

impl Runtime {
    pub fn world_info(&self, time_mode: TimeMode) -> WorldInfo {
        WorldInfo {
            seed: self.state.seed,
            time_mode,
            definitions: self.compiled.definitions.clone(),
            stock: self.edition.stock.clone(),
            bodies: self.edition.bodies.clone(),
        }
    }

    pub fn lease(&self, character: &Id, epoch: Epoch, host: HostId) -> Lease {
        let record = self.state.characters.get(character);
        Lease {
            character: character.clone(),
            epoch,
            host,
            body: self.edition.world.cast.get(character).map(CastSpec::body).unwrap_or_default(),
            last: record.and_then(|record| record.receipts.back().cloned()),
            is_driven: record.is_some_and(|record| record.is_driven),
            tick: None,
        }
    }

    /// A question that a character may not ask gets an empty answer.
    pub fn reply(&self, character: &Id, question: &Question) -> Reply {
        let situation = self.situation();
        let reply =
            situation.may_ask(character, question).then(|| situation.reply(character, question)).flatten();
        reply.unwrap_or_else(|| situation.blank_reply(character, question))
    }

    /// The history, the pictures and the facts, for a bridge that is to show the story.
    pub fn whole_scene(&self) -> Vec<WorldToBridge> {
        let pictures = self.edition.pictures.values().map(|picture| {
            let args = [Term::text(picture.name.as_str()), Term::text(&picture.base64)];
            WorldToBridge::Facts { facts: vec![Fact::new(appearance::PICTURE, args)], last: false }
        });
        let history = self.state.history.items();
        let history = history.chunks(EVENTS_IN_A_PART).map(|part| WorldToBridge::History(part.into()));
        let now = Fact::new(clock::NOW, [Term::Int(self.now.0.try_into().unwrap_or(i64::MAX))]);
        let facts = self.state.facts.iter().filter_map(shown_fact).chain([now]);
        let facts: Vec<Fact> = facts.chain(self.edition.appearances()).chain(self.perceptions()).collect();
        let count = facts.len().div_ceil(FACTS_WITH_LOOKS_IN_A_PART);
        let parts = facts.chunks(FACTS_WITH_LOOKS_IN_A_PART).enumerate();
        let parts = parts
            .map(|(index, part)| WorldToBridge::Facts { facts: part.to_vec(), last: index + 1 == count });
        history.chain(pictures).chain(parts).collect()
    }

    /// What each player perceives, and where they have been.
    fn perceptions(&self) -> impl Iterator<Item = Fact> {
        self.state.facts.subjects("kind", &"player".into()).flat_map(|player| {
            let visited = self.state.players.get(player).into_iter().flat_map(|record| &record.visited);
            let known =
                self.state.view(player).map(|id| (PERCEIVES, id)).chain(visited.map(|id| (VISITED, id)));
            known.map(move |(how, id)| Fact::new(how, [player.into(), id.into()]))
        })
    }
}
