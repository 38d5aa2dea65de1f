//! What an author writes about a world. These definitions are the TOML schema.

mod action;
pub(crate) mod appearance;
mod choice;
mod day;
mod fixed_keys;
mod library;
mod news;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use troupe_diagnostics::{Short, Shorthand};
use troupe_language::{Article, Pronoun};
use troupe_logic::Name;
use troupe_model::{Id, Mood, SpecJson, is_default};
use troupe_vocabulary::{BehaviourSpec, StepSpec};

pub use self::action::{ActionSpec, CaseSpec, Doer, Need};
pub use self::choice::{ChoiceSpec, Heard, SayingSpec, Subject};
pub use self::day::{Amenity, DaySpec, PartOfDay, RoutineSpec};
pub(crate) use self::fixed_keys::COLOUR_WORDS;
pub use self::library::Library;
pub use self::news::{NewsClass, NewsSpec, OccasionSpec};
pub use crate::compile::{FragmentSpec, IntentSpec, KnowledgeSpec, PhraseSpec, RoleSpec};

/// One version of a pack, whole, as the journal holds it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Edition {
    pub world: WorldSpec,
    pub characters: BTreeMap<Id, SpecJson>,
    pub stock: SpecJson,
    pub bodies: SpecJson,
    /// Characters that hosts have brought. They outlast edits to the pack.
    pub guests: BTreeSet<Id>,
    /// By the path that the pack gives for each.
    #[serde(default)]
    pub pictures: BTreeMap<String, Picture>,
    /// What the standard library defines wherever the pack does not. [`Self::complete`] joins the two.
    #[serde(default, skip_serializing_if = "Library::is_empty")]
    pub library: Arc<Library>,
    /// Where it was read from. Like `library`, this is no part of what the pack says, or of its digest.
    #[serde(default)]
    pub provenance: Arc<crate::Provenance>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Picture {
    /// What a bridge serves it as.
    pub name: String,
    pub base64: Name,
}

/// A world.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct WorldSpec {
    /// Any text that no other world has. A pack with another id never continues this world's stories.
    #[serde(skip_serializing_if = "is_default")]
    pub id: Option<String>,
    /// What a player reads on first joining.
    pub intro: Option<String>,
    /// The place where players start. A world of one place may leave it out.
    pub start: Option<Id>,
    /// The clock. With this table, characters have daily life.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub day: Option<DaySpec>,
    /// Facts that are true at the start, such as `night`.
    pub facts: Vec<String>,
    /// Rules, in named groups. A group replaces the standard library's of the same name.
    pub rules: IndexMap<Name, String>,
    /// Predicates that conditions may use though nothing adds them, with their numbers of arguments.
    pub predicate: IndexMap<Name, usize>,
    /// The same for the facts that a game engine may set.
    pub engine: IndexMap<Name, usize>,
    /// What bodies can make of their sensors' data, each with a description.
    pub percept: IndexMap<Name, String>,
    /// Dimensions of feeling, each with its lowest value: 0 or -100.
    pub mood: IndexMap<Name, i32>,
    /// Named typical moods.
    pub temper: IndexMap<Name, Mood>,
    /// Topics of speech, each with the words and phrases that raise it.
    pub topic: IndexMap<Name, Vec<String>>,
    /// Classes of things. A thing inherits its classes' `facts`, `look` and `feels`.
    pub class: IndexMap<Name, ThingSpec>,
    /// Places.
    pub place: IndexMap<Id, PlaceSpec>,
    /// Things.
    pub thing: IndexMap<Id, ThingSpec>,
    /// Characters.
    pub cast: IndexMap<Id, CastSpec>,
    /// What can be done, and what happens by itself.
    pub action: IndexMap<Name, ActionSpec>,
    /// How characters here might answer events.
    pub response: IndexMap<Name, BehaviourSpec>,
    /// Things for characters here to get on with. One with a `role` is a duty of that role.
    pub thread: IndexMap<Name, BehaviourSpec>,
    /// Puzzles, and the hints for them.
    pub problem: IndexMap<Name, ProblemSpec>,
    /// Directions written in advance. Each scenario is a table of beats, which start in the order written.
    pub scenario: IndexMap<Name, IndexMap<Name, BeatSpec>>,
    /// How characters who plan speak of each predicate.
    pub phrase: IndexMap<Name, PhraseSpec>,
    /// Roles that have conditions, or that a director may assign though nobody is cast in them.
    pub role: IndexMap<Name, RoleSpec>,
    // Every table from here on is left out when empty, so that a stored pack keeps its digest.
    /// The mood that each part of Troupe reads or moves.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    #[schemars(with = "fixed_keys::MoodFor")]
    pub mood_for: IndexMap<Name, Name>,
    /// The sentences, and parts of sentences, that Troupe words itself.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    #[schemars(with = "fixed_keys::Phrasebook")]
    pub phrasebook: IndexMap<Name, String>,
    /// What people may mean, each with example sentences.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub intent: IndexMap<Name, IntentSpec>,
    /// Words that characters know without having seen what they stand for.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    #[schemars(with = "fixed_keys::Lexicon")]
    pub lexicon: IndexMap<Name, Vec<Name>>,
    /// More ways for players to type each action. They count only where no action's `typed` understands the line.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub synonym: IndexMap<Name, Vec<String>>,
    /// How characters speak of each action afterwards, written as a `tell` is: `{actor} {serve} {Whom} a cider`. They
    /// say the first wording that they have every argument for, and understand them all.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub recount: IndexMap<Name, Vec<String>>,
    /// Facts that only some characters know at the start.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub news: IndexMap<Name, NewsSpec>,
    /// Parties, markets and meetings.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub occasion: IndexMap<Id, OccasionSpec>,
    /// When each action is among the choices that players and outside minds are offered.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub choice: IndexMap<Name, Short<ChoiceSpec>>,
    /// The things to say that are among those choices.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub saying: IndexMap<Name, SayingSpec>,
}

/// A place.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct PlaceSpec {
    /// What it is called. The default is its id.
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// The article before its name, where spelling does not decide it.
    #[serde(skip_serializing_if = "is_default")]
    pub article: Option<Article>,
    /// Its description.
    pub look: Vec<Short<Passage>>,
    /// The ways out, by what a player types to take them.
    pub exits: IndexMap<Name, Short<ExitSpec>>,
    /// What a character can tell of it when asked, each a clause such as "it was a gift".
    #[serde(skip_serializing_if = "is_default")]
    pub known: Vec<Short<Passage>>,
    /// How being here moves a typical character.
    #[serde(skip_serializing_if = "is_default")]
    pub feels: Mood,
    /// What anybody can come here for, in a world that has a `[day]`.
    #[serde(skip_serializing_if = "is_default")]
    pub offers: Vec<Amenity>,
    /// Facts about it at the start, without their first argument: `dark` for `dark(cellar)`.
    #[serde(skip_serializing_if = "is_default")]
    pub facts: Vec<String>,
    /// An emoji for renderers to draw it as.
    #[serde(skip_serializing_if = "is_default")]
    pub icon: Option<String>,
    /// Its colour for renderers, as `#rrggbb`.
    #[serde(skip_serializing_if = "is_default")]
    pub colour: Option<String>,
    /// A picture of it for renderers: a file within the pack's folder.
    #[serde(skip_serializing_if = "is_default")]
    pub picture: Option<String>,
    /// Positions within it. Whoever comes in stands at the first.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub spot: IndexMap<Id, SpotSpec>,
}

/// A position within a place.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SpotSpec {
    /// Its paces east and south of any fixed point, such as `[10, 25]`.
    pub at: Vec<i32>,
    /// What it is called. The default is its id.
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// Other names that players and directors may type.
    #[serde(skip_serializing_if = "is_default")]
    pub also: Vec<String>,
    /// The article before its name, if that is not `the`.
    #[serde(skip_serializing_if = "is_default")]
    pub article: Option<Article>,
    /// The word for being there, such as `on` or `under`. The default is `at`.
    #[serde(skip_serializing_if = "is_default")]
    pub stand: Option<String>,
    /// An emoji for it.
    #[serde(skip_serializing_if = "is_default")]
    pub icon: Option<String>,
    /// Its colour for renderers, as `#rrggbb`.
    #[serde(skip_serializing_if = "is_default")]
    pub colour: Option<String>,
    /// A picture of it for renderers: a file within the pack's folder.
    #[serde(skip_serializing_if = "is_default")]
    pub picture: Option<String>,
    /// The tempers in which characters are drawn to it.
    #[serde(skip_serializing_if = "is_default")]
    pub mood: Vec<Name>,
    /// Its description.
    #[serde(skip_serializing_if = "is_default")]
    pub look: Vec<Short<Passage>>,
    /// Its properties, as facts without their first argument: `cover` for `cover(hedge)`.
    #[serde(skip_serializing_if = "is_default")]
    pub facts: Vec<String>,
}

/// A part of a scenario. It starts after the one before it, as soon as its times and condition allow.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct BeatSpec {
    /// The earliest tick at which it starts.
    #[serde(skip_serializing_if = "is_default")]
    pub at: Option<u32>,
    /// The fewest ticks since the beat before it started.
    #[serde(skip_serializing_if = "is_default")]
    pub after: Option<u32>,
    /// The condition that it waits for.
    #[serde(skip_serializing_if = "is_default")]
    pub when: Option<String>,
    /// The ticks since the beat before it after which it stops waiting for `when`.
    #[serde(skip_serializing_if = "is_default")]
    pub latest: Option<u32>,
    /// What everybody reads as it starts. Of several wordings, the seed picks one.
    #[serde(skip_serializing_if = "is_default")]
    pub tell: Vec<String>,
    /// Directions, by character. A character's tasks are done in turn, after any from earlier beats.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub direct: IndexMap<Id, Vec<String>>,
}

/// A way out. Text alone is its `to`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ExitSpec {
    /// The place that it leads to.
    pub to: Id,
    /// The condition under which it can be taken. Until then it is not listed.
    #[serde(skip_serializing_if = "is_default")]
    pub when: Option<String>,
    /// What a player reads on trying it too soon.
    #[serde(rename = "else", skip_serializing_if = "is_default")]
    pub otherwise: Option<String>,
    /// A thing that must be open, and that can be reached from here.
    #[serde(skip_serializing_if = "is_default")]
    pub door: Option<Id>,
}

/// Part of a description. Text alone is always shown.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Passage {
    /// The words.
    pub text: String,
    /// The condition under which they are shown. `This` is the thing described.
    #[serde(skip_serializing_if = "is_default")]
    pub when: Option<String>,
}

/// A thing, or a class of things.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ThingSpec {
    /// What it is called. The default is its id. A capital letter makes it a proper name.
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// Other names that players may type.
    #[serde(skip_serializing_if = "is_default")]
    pub also: Vec<String>,
    /// The article before its name, where spelling does not decide it.
    #[serde(skip_serializing_if = "is_default")]
    pub article: Option<Article>,
    /// Whether its name is plural, where spelling does not decide it.
    #[serde(skip_serializing_if = "is_default")]
    pub plural: Option<bool>,
    /// Its classes. The default is `thing`.
    #[serde(skip_serializing_if = "is_default")]
    pub is: Vec<Name>,
    /// The place, thing or character that holds it at the start. Without one it is offstage.
    #[serde(rename = "in", skip_serializing_if = "is_default")]
    pub holder: Option<Id>,
    /// The spot at which it starts.
    #[serde(skip_serializing_if = "is_default")]
    pub spot: Option<Id>,
    /// Its description.
    #[serde(skip_serializing_if = "is_default")]
    pub look: Vec<Short<Passage>>,
    /// What a character can tell of it when asked, each a clause such as "it was a gift".
    #[serde(skip_serializing_if = "is_default")]
    pub known: Vec<Short<Passage>>,
    /// An emoji for renderers to draw it as.
    #[serde(skip_serializing_if = "is_default")]
    pub icon: Option<String>,
    /// Its colour for renderers, as `#rrggbb`.
    #[serde(skip_serializing_if = "is_default")]
    pub colour: Option<String>,
    /// A picture of it for renderers: a file within the pack's folder.
    #[serde(skip_serializing_if = "is_default")]
    pub picture: Option<String>,
    /// How having it in sight moves a typical character.
    #[serde(skip_serializing_if = "is_default")]
    pub feels: Mood,
    /// Facts about it at the start, without their first argument: `open`, or `colour(red)`.
    #[serde(skip_serializing_if = "is_default")]
    pub facts: Vec<String>,
}

/// A character, as the world knows it.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CastSpec {
    /// What it is called. The default is its id with a capital letter.
    pub name: Option<String>,
    /// Other names that players may type.
    #[serde(skip_serializing_if = "is_default")]
    pub also: Vec<String>,
    /// The default is `they`.
    pub pronoun: Pronoun,
    /// Its description.
    pub look: Vec<Short<Passage>>,
    /// What a character can tell of it when asked, each a clause such as "it was a gift".
    #[serde(skip_serializing_if = "is_default")]
    pub known: Vec<Short<Passage>>,
    /// The place where it starts. The default is the world's `start`.
    #[serde(rename = "in", skip_serializing_if = "is_default")]
    pub place: Option<Id>,
    /// The spot at which it starts. The default is its place's first.
    #[serde(skip_serializing_if = "is_default")]
    pub spot: Option<Id>,
    /// Its roles.
    #[serde(skip_serializing_if = "is_default")]
    pub role: Vec<Name>,
    /// Where it spends its day, in a world that has a `[day]`.
    #[serde(skip_serializing_if = "is_default")]
    pub routine: RoutineSpec,
    /// Its rank among the others, which is the fact `status(Who, Rank)`. The default is 0.
    #[serde(skip_serializing_if = "is_default")]
    pub status: Option<i32>,
    /// What only it knows at the start. All that it does and says can draw on this.
    #[serde(skip_serializing_if = "is_default")]
    pub knows: KnowledgeSpec,
    /// Facts about it at the start, without their first argument.
    #[serde(skip_serializing_if = "is_default")]
    pub facts: Vec<String>,
    /// An emoji for renderers to draw it as.
    #[serde(skip_serializing_if = "is_default")]
    pub icon: Option<String>,
    /// Its colour for renderers, as `#rrggbb`.
    #[serde(skip_serializing_if = "is_default")]
    pub colour: Option<String>,
    /// A picture of it for renderers: a file within the pack's folder.
    #[serde(skip_serializing_if = "is_default")]
    pub picture: Option<String>,
    /// How renderers draw it, if it has no picture.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "appearance::AppearanceKeys")]
    pub appearance: BTreeMap<Name, String>,
    /// Its own usual values for its body's parameters, such as `size`.
    #[serde(skip_serializing_if = "is_default")]
    pub build: BTreeMap<Name, i32>,
    /// Its body. The default is `figure`.
    #[serde(skip_serializing_if = "is_default")]
    pub body: Option<Name>,
}

impl CastSpec {
    pub fn body(&self) -> Name {
        self.body.clone().unwrap_or(Name::fixed("figure"))
    }
}

/// A puzzle.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ProblemSpec {
    /// The places where its hints are given. The default is everywhere.
    #[serde(rename = "in")]
    pub places: Vec<Id>,
    /// The role of those who give its hints. The default is any character who is not a visitor.
    pub role: Option<Name>,
    /// The condition under which it is solved.
    pub solved: Option<String>,
    /// The harder it is, the sooner hints come. The default is `average`.
    pub difficulty: Difficulty,
    /// The hints for its first state, the gentlest first.
    pub hints: Vec<Short<StepSpec>>,
    /// Its later states, in order. It is in the last whose condition holds.
    pub state: IndexMap<Name, StateSpec>,
}

/// A state of a puzzle.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct StateSpec {
    /// The condition under which the puzzle has got this far.
    pub when: Option<String>,
    /// The hints for this state, the gentlest first.
    pub hints: Vec<Short<StepSpec>>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Difficulty {
    Easy,
    #[default]
    Average,
    Hard,
}

impl Shorthand for ExitSpec {
    fn from_text(text: String) -> Self {
        Self { to: text.into(), ..Self::default() }
    }
}

impl Shorthand for Passage {
    fn from_text(text: String) -> Self {
        Self { text, when: None }
    }
}
