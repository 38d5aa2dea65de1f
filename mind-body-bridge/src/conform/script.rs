//! What the stand-in bridge says: a small scene, and a probe for each rule.

use serde_json::{Value, json};
use troupe_model::Id;
use troupe_model::render::{Bearing, BridgeToRenderer, Entity, Hello, Instruction, Perform};
use troupe_proto::render;

use super::Rule;

const PLACE: &str = "yard";
const SHORT_MS: u32 = 300;

/// Long enough that a cancel arrives well before the end.
const LONG_MS: u32 = 2000;

/// A double cannot hold it, so a renderer that reads ids as numbers gets it wrong.
const BIG_ID: &str = "9007199254740993";

/// Messages that try one rule.
pub(super) struct Probe {
    pub rule: Rule,
    pub messages: Vec<Value>,
    /// The performance among them.
    pub perform: Perform,
    pub is_cancelled: bool,
}

pub(super) struct Script<'a>(pub &'a Hello);

impl Script<'_> {
    pub fn write(&self, message: &BridgeToRenderer) -> Vec<Value> {
        render::write(message, self.0.max_message_bytes).iter().map(|message| json!(message)).collect()
    }

    pub fn opening(&self) -> Vec<Value> {
        let moods = ["happy", "peppy", "friendly"].map(|name| (name.into(), -100)).into();
        let welcome = BridgeToRenderer::Welcome {
            moods,
            tick_ms: 1000,
            start: PLACE.into(),
            viewpoint: Default::default(),
            seed: 0,
        };
        [self.write(&welcome), self.snapshot(0)].concat()
    }

    /// In the order that they are tried. One that does not drive is only asked to keep its link.
    pub fn probes(&self) -> Vec<Probe> {
        let probe = |rule, before: Vec<Value>, change: &dyn Fn(&mut Perform)| {
            let mut perform = self.wave(rule);
            change(&mut perform);
            let messages = [before, self.write(&BridgeToRenderer::Perform(perform.clone().into()))].concat();
            Probe { rule, messages, perform, is_cancelled: false }
        };
        let mut unknown = probe(Rule::Unknown, vec![json!({ "weather": { "rain": true } })], &|_| {});
        if let Some(message) = unknown.messages.last_mut() {
            message["perform"]["lighting"] = json!({ "gels": ["amber"] });
        }
        let slow = |perform: &mut Perform| {
            (perform.duration_ms, perform.instructions[0].duration_ms) = (LONG_MS, LONG_MS)
        };
        let fallen_back = |perform: &mut Perform| {
            perform.instructions[0] =
                self.instruction("", "juggle", "", "Ada juggles <three> \"pears\" & a crêpe.");
        };
        let attempt = |perform: &mut Perform| {
            (perform.act, perform.args) = ("move".into(), vec!["gate".into(), "walk".into()]);
            (perform.attempt, perform.text) = (perform.drive, String::new());
            perform.instructions[0] = self.instruction("walk", "walk", "gate", "");
        };
        let strangers = |perform: &mut Perform| {
            (perform.character, perform.instructions[0].target) = ("newcomer".into(), "nowhere".into());
        };
        vec![
            probe(Rule::Finishes, Vec::new(), &|_| {}),
            probe(Rule::Ids, Vec::new(), &|perform| perform.id = BIG_ID.into()),
            probe(Rule::Text, Vec::new(), &fallen_back),
            probe(Rule::Attempts, Vec::new(), &attempt),
            probe(Rule::Strangers, Vec::new(), &strangers),
            probe(Rule::Watching, Vec::new(), &|perform| perform.drive = false),
            Probe { is_cancelled: true, ..probe(Rule::Cancel, Vec::new(), &slow) },
            unknown,
            probe(Rule::Snapshot, self.snapshot(150), &|_| {}),
        ]
    }

    fn character(&self) -> Id {
        self.0.drives.iter().find(|id| &***id != "*").cloned().unwrap_or("ada".into())
    }

    fn wave(&self, rule: Rule) -> Perform {
        Perform {
            id: (100 + rule as u32).to_string(),
            character: self.character(),
            place: PLACE.into(),
            act: "wave".into(),
            text: "Ada waves.".into(),
            instructions: vec![self.instruction("wave", "wave", "", "Ada waves.")],
            duration_ms: SHORT_MS,
            drive: !self.0.drives.is_empty(),
            ..Perform::default()
        }
    }

    /// It falls back to text, as a bridge's would.
    fn instruction(&self, name: &str, wanted: &str, target: &str, text: &str) -> Instruction {
        let can = !name.is_empty() && self.0.performs.iter().any(|known| ["*", name].contains(&&**known));
        Instruction {
            name: if can { name } else { "text" }.into(),
            wanted: wanted.into(),
            duration_ms: SHORT_MS,
            target: target.into(),
            text: if can { "" } else { text }.into(),
            ..Instruction::default()
        }
    }

    /// Each of the `stores` is another place, with 2 KB of description.
    fn snapshot(&self, stores: usize) -> Vec<Value> {
        let entity = |id: &str, kind, name: &str, holder: &str| Entity {
            id: id.into(),
            kind,
            name: name.into(),
            holder: holder.into(),
            ..Entity::default()
        };
        let bearing = Bearing { body: "figure".into(), shape: "figure".into(), ..Bearing::default() };
        let scene = [
            entity(PLACE, "place", "the Yard", ""),
            entity("well", "spot", "the well", PLACE),
            Entity { at: (4, 0), ..entity("gate", "spot", "the gate", PLACE) },
            Entity {
                spot: "well".into(),
                bearing: Some(bearing),
                ..entity(&self.character(), "character", "Ada", PLACE)
            },
        ];
        let stores = (1..=stores).map(|number| Entity {
            look: "Sacks of flour stand along the wall. ".repeat(54),
            ..entity(&format!("store_{number}"), "place", &format!("Store {number}"), "")
        });
        let entities = scene.into_iter().chain(stores).map(Into::into).collect();
        self.write(&BridgeToRenderer::Snapshot { entities, paused: false })
    }
}
