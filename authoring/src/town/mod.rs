//! Generates a town: a pack of households, trades, places, ties and a few scarce things.
//!
//! A town is made of wards, each with its own square and inn. `census` decides what is in a ward, and `people` and
//! `tables` write that down. The files in `templates/town/pack/` are the same for every town but for a few names.

mod census;
mod lists;
mod people;
mod tables;

use std::ops::RangeInclusive;

use troupe_model::Seed;

use self::census::{Census, INN, SQUARE, Ward, id_of};
use self::lists::{Lists, filled};
use self::people::Biographer;
use crate::starter::Files;

/// How many people a town may have. There are surnames for the households of the largest.
pub const PEOPLE: RangeInclusive<u32> = 2..=5000;

/// The name of the built-in world that is generated here.
pub(crate) const BUILT_IN: &str = "town";

const MOST_IN_A_WARD: usize = 30;

/// The roads from a ward's square to wards further out.
const ROADS: usize = 4;

const PACK: [(&str, &str); 4] = [
    ("world.toml", include_str!("../../templates/town/pack/world.toml")),
    ("borrowing.toml", include_str!("../../templates/town/pack/borrowing.toml")),
    ("party.toml", include_str!("../../templates/town/pack/party.toml")),
    ("tests.toml", include_str!("../../templates/town/pack/tests.toml")),
];

pub(crate) fn built_in() -> Files {
    generate(25, Seed(0))
}

/// A town of that many `people`, brought within [`PEOPLE`]. The same seed gives the same files.
pub fn generate(people: u32, seed: Seed) -> Files {
    let (lists, people) = (Lists::read(), people.clamp(*PEOPLE.start(), *PEOPLE.end()) as usize);
    let wards = wards(&lists, people, seed);

    // The first ward's innkeeper is the town's natural host. Any file of `PACK` can name that person and the inn.
    let (town, host, inn) = (&wards[0], &wards[0].people[0], &wards[0].places[INN]);
    let (count, inn_name) = (people.to_string(), inn.called());
    let names = [
        ("town", town.name.as_str()),
        ("people", &count),
        ("host_name", &host.name),
        ("host", &host.id),
        ("inn_name", &inn_name),
        ("inn", &inn.id),
    ];
    let mut files: Files = PACK.iter().map(|(name, text)| (name.to_string(), filled(text, &names))).collect();

    if wards.iter().flat_map(|ward| &ward.people).any(|person| person.sweetheart.is_some()) {
        files.push((
            "young_love.toml".into(),
            include_str!("../../templates/town/pack/young_love.toml").into(),
        ));
    }

    let mut biographer = Biographer::new(&lists, seed.dice("lives"));
    for (index, ward) in wards.iter().enumerate() {
        let next_inn = index.checked_sub(1).map(|index| wards[index / ROADS].places[INN].id.as_str());
        files.push((ward.id("places.toml"), tables::places(ward)));
        files.push((ward.id("people.toml"), biographer.write(ward, next_inn)));
    }
    let sorts = wards.iter().flat_map(|ward| &ward.places).filter_map(|place| Some(place.site?.id.as_str()));
    files.push(("happenings.toml".into(), tables::happenings(&lists, &sorts.collect())));
    files
}

/// Wards of nearly equal size. Their roads make a tree, so that no journey is long.
fn wards(lists: &Lists, people: usize, seed: Seed) -> Vec<Ward<'_>> {
    let count = people.div_ceil(MOST_IN_A_WARD);
    let mut census = Census::new(lists, seed.dice("census"), count > 1);
    let mut wards = Vec::from_iter((0..count).map(|index| census.ward((people + index) / count, index == 0)));
    for outer in 1..count {
        let inner = (outer - 1) / ROADS;
        for (from, to) in [(inner, outer), (outer, inner)] {
            let road = (id_of(&wards[to].name), wards[to].places[SQUARE].id.clone());
            wards[from].places[SQUARE].exits.push(road);
        }
    }
    wards
}
