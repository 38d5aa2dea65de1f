//! Cuts the scene and its performances down to what one player perceives.
//!
//! The world decides what that is, and who witnesses each event. No rule of perception is proved here.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use troupe_language::{mentions, plain_words};
use troupe_model::interest::History;
use troupe_model::render::{Bearing, BridgeToRenderer, Entity, Instruction, Perform};
use troupe_model::{Event, Id, Mood, Trace};

use crate::account::headline;
use crate::scene::{PlayerKnowledge, Scene};

/// What one renderer with a player's view has been sent.
#[derive(Clone, Default)]
pub(crate) struct PlayerView {
    /// `None` until the first snapshot.
    sent: Option<BTreeMap<Id, Arc<Entity>>>,
    /// The perceived entities that named something unknown, which may become known.
    incomplete: BTreeSet<Id>,
    /// The last performance that was sent of each person.
    performances: BTreeMap<Id, Perform>,
    /// It starts with the seat, because somebody else may have played under the same name before.
    pub history: History<Perform>,
}

/// What one player knows at one moment.
pub(crate) struct PlayerContext<'a> {
    pub scene: &'a Scene,
    /// Each entity as a watcher is sent it.
    pub entities: &'a BTreeMap<Id, Arc<Entity>>,
    pub player: Option<&'a Id>,
    pub knowledge: &'a PlayerKnowledge,
    /// What the current event has brought into the player's sight, and taken out of it.
    pub shift: &'a SightChange<'a>,
}

#[derive(Default)]
pub(crate) struct SightChange<'a> {
    pub appeared: BTreeSet<&'a Id>,
    pub vanished: BTreeSet<&'a Id>,
}

impl PlayerView {
    pub fn shows(&self, id: &str) -> bool {
        self.sent.as_ref().is_some_and(|sent| sent.contains_key(id))
    }

    pub fn snapshot(&mut self, context: &PlayerContext<'_>) -> Vec<Arc<Entity>> {
        let PlayerKnowledge { perceived, visited } = context.knowledge;
        self.incomplete.clear();
        let mut sent = BTreeMap::new();
        for whole in visited.difference(perceived).filter_map(|id| context.entities.get(id)) {
            // Its facts, exits and doors may have changed in the player's absence.
            let (facts, exits, doors) = Default::default();
            let place = Entity { facts, exits, doors, ..(**whole).clone() };
            sent.insert(whole.id.clone(), Arc::new(place));
        }
        for whole in perceived.iter().filter_map(|id| context.entities.get(id)) {
            sent.insert(whole.id.clone(), self.perceive(context, whole));
        }
        self.sent.insert(sent).values().cloned().collect()
    }

    /// The update that follows from a shift in sight and from `changed` entities, if there is any.
    pub fn update(
        &mut self,
        context: &PlayerContext<'_>,
        changed: &BTreeSet<Id>,
    ) -> Option<BridgeToRenderer> {
        let mut sent = self.sent.take()?;
        let (PlayerKnowledge { perceived, visited }, SightChange { appeared, vanished }) =
            (context.knowledge, context.shift);
        let incomplete =
            if appeared.is_empty() { BTreeSet::new() } else { std::mem::take(&mut self.incomplete) };
        let watched = changed.iter().chain(&incomplete).filter(|id| perceived.contains(*id));
        let (mut entities, mut removed) = (Vec::new(), Vec::new());
        for id in watched.chain(appeared.iter().copied()).chain(vanished.iter().copied()) {
            // A place that has just been left is sent once more, and then stays as it was last seen.
            match context.entities.get(id).filter(|_| perceived.contains(id) || visited.contains(id)) {
                Some(whole) => {
                    let entity = self.perceive(context, whole);
                    if sent.insert(id.clone(), entity.clone()).as_ref() != Some(&entity) {
                        entities.push(entity);
                    }
                }
                None => removed.extend(sent.remove(id).map(|_| id.clone())),
            }
        }
        self.sent = Some(sent);
        (!entities.is_empty() || !removed.is_empty())
            .then_some(BridgeToRenderer::Update { entities, removed })
    }

    fn perceive(&mut self, context: &PlayerContext<'_>, whole: &Entity) -> Arc<Entity> {
        let known = |id: &Id| if context.knows(id) { id.clone() } else { Id::default() };
        let entity = Entity {
            holder: known(&whole.holder),
            spot: known(&whole.spot),
            at: if context.knows(&whole.spot) { whole.at } else { (0, 0) },
            facts: context.scene.listed_facts(&whole.id, |id| context.knows(id)),
            exits: whole.exits.iter().map(|(way, to)| (way.clone(), known(to))).collect(),
            doors: whole.doors.clone().into_iter().filter(|(_, door)| context.knows(door)).collect(),
            ..whole.clone()
        };
        if entity != *whole {
            self.incomplete.insert(whole.id.clone());
        }
        // A face can be seen, and the mood behind it cannot.
        let bearing = entity.bearing.map(|bearing| Bearing { mood: Mood::default(), ..bearing });
        Arc::new(Entity { bearing, ..entity })
    }

    /// `witnessed` is its event and what the player read of that, if they have just witnessed it. Empty text stands
    /// for the event's own.
    pub fn perform(
        &mut self,
        context: &PlayerContext<'_>,
        whole: Perform,
        witnessed: Option<(&Event, &str)>,
    ) -> Option<Perform> {
        if let Some(earlier) = self.performances.get(&whole.character).filter(|sent| sent.id == whole.id) {
            return Some(Perform { elapsed_ms: whole.elapsed_ms, drive: whole.drive, ..earlier.clone() });
        }
        // Nobody witnesses an attempt, but its driver must be sent it.
        let read = witnessed.map(|(_, read)| read).or(whole.drive.then_some(""))?;
        let text = if read.is_empty() { whole.text.clone() } else { read.into() };
        let perform = context.account(whole, text, witnessed.map(|(event, _)| event));
        let (instructions, duration_ms, drive) = Default::default();
        let past = Perform { instructions, duration_ms, drive, trace: Trace::default(), ..perform.clone() };
        self.history.record(past.interest, &past);
        self.performances.insert(perform.character.clone(), perform.clone());
        Some(perform)
    }

    /// Whether the end of this performance is something that the player can see.
    pub fn is_watching(&self, id: &str) -> bool {
        self.performances.values().any(|sent| sent.id == id && (sent.drive || self.shows(&sent.character)))
    }
}

impl PlayerContext<'_> {
    /// An atom that is no entity, such as `north`, is known to everybody.
    fn knows(&self, id: &Id) -> bool {
        self.knowledge.perceived.contains(id)
            || self.knowledge.visited.contains(id)
            || self.scene.facts.value("kind", id).is_none()
    }

    /// A performance as the player witnessed it, with `text` for what they read.
    fn account(&self, whole: Perform, text: String, event: Option<&Event>) -> Perform {
        let was_known = |id: &Id| self.knows(id) || self.shift.vanished.contains(id);
        let known = |id: Id| if was_known(&id) { id } else { Id::default() };
        let argument = |term: String| {
            let mut atoms = term.split(['(', ')', '[', ']', ',', ' ']);
            if atoms.all(|atom| was_known(&atom.into())) { term } else { String::new() }
        };
        let words_read = plain_words(&text);
        // An act can have words that a bystander is not told, as a whisper does.
        let is_heard = |said: &str| {
            let words = plain_words(said).join(" ");
            words.is_empty() || mentions(&words_read, &words)
        };
        let instruction = |whole: Instruction| {
            let (text, line) = match whole.name.as_str() {
                "text" => (text.clone(), whole.line),
                _ if is_heard(&whole.text) => (whole.text, whole.line),
                _ => Default::default(),
            };
            Instruction { target: known(whole.target), text, line, mood: Mood::default(), ..whole }
        };
        let is_here =
            self.knowledge.perceived.contains(&whole.place) || self.shift.vanished.contains(&whole.place);
        let here = self.player.and_then(|player| self.scene.place_of(player)).cloned().unwrap_or_default();
        let is_outward = [Event::PLAYER, Event::WORLD].contains(&whole.source);
        // Whom words address is part of their meaning.
        let is_aim_plain = event
            .is_some_and(|event| event.target.is_some() || event.words().is_none_or(|words| is_heard(words)));
        let interest = event.map_or(0, Event::outward_interest);
        let is_seen_argument = |id: &Id| was_known(id) && whole.args.iter().any(|arg| arg == id.as_str());
        Perform {
            interest,
            headline: headline(interest, &text),
            to: if is_aim_plain { known(whole.to) } else { Id::default() },
            about: whole.about.into_iter().filter(is_seen_argument).collect(),
            character: known(whole.character),
            place: if is_here { whole.place } else { known(here) },
            args: whole.args.into_iter().map(argument).collect(),
            instructions: whole.instructions.into_iter().map(instruction).collect(),
            source: if is_outward { whole.source } else { Id::default() },
            text,
            ..whole
        }
    }
}
