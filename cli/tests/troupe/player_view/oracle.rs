//! Judges the bytes that are sent to a player by the journal alone: its audiences, sights and facts.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use troupe_logic::{Fact, Term};
use troupe_model::Id;
use troupe_world::{Entry, EventRecord, State};

/// The fields that hold prose or vocabulary, in which a word may happen to be an id.
const NOT_IDS: [&str; 13] = [
    "text",
    "headline",
    "refusal",
    "name",
    "look",
    "appearance",
    "classes",
    "kind",
    "act",
    "wanted",
    "body",
    "shape",
    "manner",
];

#[derive(Default)]
pub struct Oracle {
    player: Id,
    state: State,
    entries_read: usize,
    perceived: BTreeSet<Id>,
    visited: BTreeSet<Id>,
    /// What she has perceived at any moment since the last check, and the facts about it then.
    glimpsed: BTreeSet<Id>,
    glimpsed_facts: BTreeSet<Fact>,
    /// What she read of each story event that she has witnessed since the last check, by its position.
    witnessed: BTreeMap<String, String>,
    unwitnessed: BTreeSet<String>,
    /// The scene as her renderer has it.
    pub scene: BTreeMap<String, Value>,
    /// What was sent that she could not perceive, each after its kind.
    pub leaks: Vec<String>,
    /// What she perceived that was not sent.
    pub gaps: Vec<String>,
    pub performances: usize,
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

impl Oracle {
    pub fn new(player: &str) -> Self {
        Self { player: player.into(), ..Self::default() }
    }

    /// Checks the messages that were sent while the journal grew to this.
    pub fn check(&mut self, journal: &[Entry], messages: &[String]) {
        let news = &journal[std::mem::replace(&mut self.entries_read, journal.len())..];
        if news.is_empty() && messages.is_empty() {
            return;
        }
        for entry in news {
            self.state.apply(entry);
            if let Some(event_record) = entry.event_record() {
                self.follow(event_record);
            }
        }
        for json in messages {
            self.read(&serde_json::from_str(json).unwrap());
        }
        self.find_gaps();
        let (facts, perceived) = (&self.state.facts, &self.perceived);
        self.glimpsed_facts
            .retain(|fact| facts.contains(fact) && perceived.contains(fact.subject().unwrap()));
        self.glimpsed.clone_from(perceived);
        self.unwitnessed.clear();
    }

    fn follow(&mut self, EventRecord { event, changes, audience, sights, tellings, .. }: &EventRecord) {
        let watched = |fact: &&Fact| fact.subject().is_some_and(|id| self.perceived.contains(id));
        let mut learned: Vec<Fact> = changes.added.iter().filter(watched).cloned().collect();
        for sight in sights.iter().filter(|sight| sight.who.contains(&self.player)) {
            self.perceived.retain(|id| !sight.vanished.contains(id));
            for id in &sight.appeared {
                self.perceived.insert(id.clone());
                self.glimpsed.insert(id.clone());
                learned.extend(self.state.facts.about(id).cloned());
                if self.state.facts.value("kind", id) == Some(&Term::atom("place")) {
                    self.visited.insert(id.clone());
                }
            }
        }
        self.glimpsed_facts.extend(learned);
        if !audience.contains(&self.player) {
            self.unwitnessed.insert(event.text.clone());
        } else if event.is_story() {
            let own = tellings.iter().find(|(reader, text)| *reader == self.player && !text.is_empty());
            self.witnessed.insert(event.position.to_string(), own.map_or(&event.text, |own| &own.1).clone());
        }
    }

    fn read(&mut self, message: &Value) {
        self.read_ids(message);
        let (kind, body) = message.as_object().unwrap().iter().next().unwrap();
        match kind.as_str() {
            "snapshot" | "update" => {
                if body["first"] == true {
                    self.scene.clear();
                }
                for id in items(&body["removed"]) {
                    self.scene.remove(text(id));
                }
                items(&body["entities"]).iter().for_each(|entity| self.read_entity(entity));
            }
            "perform" => self.read_perform(body),
            "told" if self.unwitnessed.contains(text(&body["text"])) => {
                self.leaks.push(format!("event: {body}"))
            }
            "told" | "welcome" | "cancel" | "answer" | "time" => {}
            _ => self.leaks.push(format!("message: {message}")),
        }
    }

    /// Looks in every field, whatever it is called, for the id of something that she does not know.
    fn read_ids(&mut self, value: &Value) {
        match value {
            Value::Array(items) => items.iter().for_each(|item| self.read_ids(item)),
            Value::Object(fields) => {
                for (_, field) in fields.iter().filter(|(key, _)| !NOT_IDS.contains(&key.as_str())) {
                    self.read_ids(field);
                }
            }
            Value::String(text) => {
                for id in text.split(|c: char| !c.is_alphanumeric() && c != '_').map(Id::from) {
                    let is_known = self.glimpsed.contains(&id) || self.visited.contains(&id);
                    if !is_known && self.state.facts.value("kind", &id).is_some() {
                        self.leaks.push(format!("id: {id}"));
                    }
                }
            }
            _ => {}
        }
    }

    fn read_entity(&mut self, entity: &Value) {
        let id = text(&entity["id"]);
        let located =
            [("in", "holder"), ("spot", "spot")].into_iter().filter(|(_, field)| entity[field] != "");
        let located = located.map(|(name, field)| format!("{name}({})", text(&entity[field])));
        let exits = entity["exits"].as_object().unwrap().iter().filter(|(_, to)| *to != "");
        let exits = exits.map(|(way, to)| format!("exit({way}, {})", text(to)));
        for said in located.chain(exits).chain(items(&entity["facts"]).iter().map(|fact| text(fact).into())) {
            let term: Term = said.parse().unwrap();
            let fact = Fact::new(term.parts().0, [Term::atom(id)].into_iter().chain(term.args().to_vec()));
            if !self.glimpsed_facts.contains(&fact) {
                self.leaks.push(format!("fact: {}", fact.term()));
            }
        }
        if entity["bearing"]["mood"].as_object().is_some_and(|mood| !mood.is_empty()) {
            self.leaks.push(format!("mood: {id}"));
        }
        self.scene.insert(id.into(), entity.clone());
    }

    fn read_perform(&mut self, perform: &Value) {
        self.performances += 1;
        let read = self.witnessed.remove(text(&perform["id"])).map(|read| read.to_lowercase());
        let said = items(&perform["instructions"]).iter().chain([perform]).map(|part| text(&part["text"]));
        let said = said.chain([text(&perform["headline"])]);
        let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        if !read.is_some_and(|read| said.map(letters).all(|words| letters(&read).contains(&words))) {
            self.leaks.push(format!("event: {perform}"));
        }
        if perform["reason"] != "" || !["", "player", "world"].contains(&text(&perform["source"])) {
            self.leaks.push(format!("reason: {} {}", perform["source"], perform["reason"]));
        }
        let moods = items(&perform["instructions"]).iter().filter_map(|part| part["mood"].as_object());
        self.leaks.extend(moods.filter(|mood| !mood.is_empty()).map(|_| format!("mood: {perform}")));
    }

    fn find_gaps(&mut self) {
        self.gaps.extend(std::mem::take(&mut self.witnessed).into_values());
        self.gaps.extend(
            self.visited.iter().filter(|id| !self.scene.contains_key(id.as_str())).map(Id::to_string),
        );
        for id in &self.perceived {
            let sent = |field| self.scene.get(id.as_str()).map(|entity| text(&entity[field]));
            for (name, field) in [("in", "holder"), ("spot", "spot")] {
                let truth = self.state.facts.value(name, id).and_then(Term::as_atom);
                if truth.is_some_and(|truth| self.perceived.contains(truth) && sent(field) != Some(truth)) {
                    self.gaps.push(format!("{name}({id})"));
                }
            }
        }
        let is_known = |id: &str| self.perceived.contains(id) || self.visited.contains(id);
        self.leaks.extend(self.scene.keys().filter(|id| !is_known(id)).map(|id| format!("lingering: {id}")));
    }
}
