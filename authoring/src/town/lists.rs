//! The word lists, trades, voices and happenings that a town is made from. They are in `templates/town/`.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Table;
use troupe_model::Dice;

#[derive(Deserialize)]
pub(super) struct Lists {
    pub women: String,
    pub men: String,
    pub stems: String,
    pub endings: String,
    pub ward_endings: Vec<String>,
    pub houses: Vec<String>,
    pub house_looks: Vec<String>,
    pub square: Site,
    pub inn: Vec<Site>,
    pub lane: Vec<Site>,
    pub haunt: Vec<Site>,
    pub scarce: Vec<Scarce>,
    /// The innkeeper's is first.
    pub trade: Vec<Trade>,
    pub retired: Retired,
    /// The innkeeper's is first.
    pub voice: Vec<Voice>,
    pub ages: Vec<String>,
    pub homes: Vec<String>,
    pub origins: Vec<String>,
    pub dislikes: Vec<String>,
    pub pets: Vec<String>,
    pub fidgets: Vec<String>,
    pub households: Vec<Vec<Member>>,
    pub hobbies: Vec<[String; 4]>,
    pub happening: Vec<Happening>,
    pub dress: Vec<Dress>,
}

/// A sort of place.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Site {
    pub id: String,
    pub name: String,
    pub icon: String,
    pub look: String,
}

#[derive(Deserialize)]
pub(super) struct Scarce {
    #[serde(flatten)]
    pub thing: Site,
    pub at: String,
    pub time: String,
    pub jobs: Vec<String>,
}

#[derive(Deserialize)]
pub(super) struct Trade {
    pub place: Site,
    /// A title, and what its holder says of the work.
    pub head: [String; 2],
    pub hand: [String; 2],
    pub chores: Vec<String>,
    pub talk: Vec<String>,
}

#[derive(Deserialize)]
pub(super) struct Retired {
    pub title: String,
    pub work: Vec<String>,
    pub talk: Vec<String>,
}

#[derive(Deserialize)]
pub(super) struct Voice {
    pub friendly: i64,
    pub pace: i64,
    pub evenings_out: usize,
    pub looks: Vec<String>,
    pub small_talk: Vec<String>,
    pub own: Table,
}

/// How to draw the people who fit all of its conditions.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Dress {
    pub pronoun: Option<String>,
    /// The least.
    pub age: usize,
    pub trade: Option<String>,
    pub head: bool,
    /// Words that the person's look must have.
    pub look: String,
    /// For each key of an appearance, the words to pick from.
    pub has: BTreeMap<String, String>,
}

/// A pronoun, the least and the greatest age, and what the member says of its family.
#[derive(Deserialize)]
pub(super) struct Member(pub String, pub usize, pub usize, pub String);

#[derive(Deserialize)]
pub(super) struct Happening {
    pub id: String,
    pub class: Option<String>,
    #[serde(default)]
    pub at: Vec<String>,
    pub when: Option<String>,
    pub action: Table,
}

impl Happening {
    pub fn is_quarrel(&self) -> bool {
        self.class.as_deref() == Some("quarrel")
    }
}

impl Lists {
    pub fn read() -> Self {
        let files = [
            include_str!("../../templates/town/names.toml"),
            include_str!("../../templates/town/places.toml"),
            include_str!("../../templates/town/trades.toml"),
            include_str!("../../templates/town/people.toml"),
            include_str!("../../templates/town/voices.toml"),
            include_str!("../../templates/town/happenings.toml"),
            include_str!("../../templates/town/appearances.toml"),
        ];
        let tables =
            files.into_iter().flat_map(|text| text.parse::<Table>().expect("the town's lists are TOML"));
        tables.collect::<Table>().try_into().expect("the town's lists have the keys of `Lists`")
    }
}

/// Deals shuffled items, and starts again in the same order when they run out. So no item comes twice before all
/// have come once.
pub(super) struct Deck<T> {
    items: Vec<T>,
    dealt: usize,
}

impl<T: Clone> Deck<T> {
    pub fn new(items: impl IntoIterator<Item = T>, dice: &mut Dice) -> Self {
        let mut items = Vec::from_iter(items);
        dice.shuffle(&mut items);
        Self { items, dealt: 0 }
    }

    pub fn deal(&mut self) -> T {
        self.dealt += 1;
        self.items[(self.dealt - 1) % self.items.len()].clone()
    }

    pub fn hand(&mut self, size: usize) -> Vec<T> {
        (0..size).map(|_| self.deal()).collect()
    }
}

/// `text` with a value in place of each `$NAME`. A name must come before any other that it starts with.
pub(super) fn filled(text: &str, values: &[(&str, &str)]) -> String {
    values.iter().fold(text.into(), |text, (name, value)| text.replace(&format!("${name}"), value))
}
