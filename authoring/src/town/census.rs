//! Decides a ward's places and people: who lives where, works where, and is tied to whom.

use std::collections::BTreeMap;

use troupe_model::Dice;

use super::lists::{Deck, Lists, Scarce, Site, Trade, Voice, filled};

/// The ways from a square to its lanes, each with the way back.
const COMPASS: [(&str, &str); 4] =
    [("north", "south"), ("east", "west"), ("south", "north"), ("west", "east")];

const RETIRING_AGE: usize = 66;
const COURTING_AGE: usize = 30;

/// A ward has one of each of these for so many people. Small workplaces and several haunts keep news from reaching
/// everybody at once.
const PEOPLE_TO_A_LANE: usize = 6;
const PEOPLE_TO_A_WORKPLACE: usize = 4;
const PEOPLE_TO_A_HAUNT: usize = 8;
const PEOPLE_TO_A_FEUD: usize = 7;
const PEOPLE_TO_A_SCARCE_THING: usize = 9;

/// How many of the household that lives at the inn work there.
const AT_THE_INN: usize = 2;

/// How many covet each scarce thing.
const CONTENDERS: usize = 3;

/// A square, an inn, and the lanes round them.
pub(super) struct Ward<'a> {
    pub name: String,
    /// What its ids start with. The first ward's have nothing.
    pub prefix: String,
    /// The square is first, and then the inn.
    pub places: Vec<Place<'a>>,
    /// The innkeeper is first.
    pub people: Vec<Person<'a>>,
    pub scarce: Vec<&'a Scarce>,
}

pub(super) const SQUARE: usize = 0;
pub(super) const INN: usize = 1;

pub(super) struct Place<'a> {
    pub id: String,
    pub name: String,
    pub article: &'static str,
    pub look: &'a str,
    /// A house has none.
    pub site: Option<&'a Site>,
    pub exits: Vec<(String, String)>,
}

impl Place<'_> {
    /// Its name with its article.
    pub fn called(&self) -> String {
        if self.article == "none" { self.name.clone() } else { format!("{} {}", self.article, self.name) }
    }
}

/// Places and other people are given by their indexes in the ward.
pub(super) struct Person<'a> {
    pub id: String,
    pub name: String,
    pub pronoun: &'a str,
    pub age: usize,
    /// What it says of its family.
    pub family: String,
    /// An index in [`Lists::voice`].
    pub voice: usize,
    pub home: usize,
    pub job: Option<Job<'a>>,
    pub haunt: usize,
    pub friends: Vec<usize>,
    pub rival: Option<usize>,
    pub sweetheart: Option<usize>,
    /// The scarce thing that it wants, and what for.
    pub covets: Option<(&'a Scarce, &'a str)>,
}

#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub trade: &'a Trade,
    pub place: usize,
    pub is_head: bool,
}

/// Deals out a whole town's wards, so that no name comes twice.
pub(super) struct Census<'a> {
    lists: &'a Lists,
    dice: Dice,
    /// In a town of several wards first names repeat, so people go by their surnames too.
    uses_surnames: bool,
    women: Deck<&'a str>,
    men: Deck<&'a str>,
    surnames: Deck<String>,
    ward_names: Deck<String>,
    households: Deck<usize>,
    voices: Deck<usize>,
}

impl<'a> Census<'a> {
    pub fn new(lists: &'a Lists, mut dice: Dice, uses_surnames: bool) -> Self {
        let joined = |endings: Vec<&str>| {
            let stems = lists.stems.split_whitespace();
            Vec::from_iter(stems.flat_map(|stem| endings.iter().map(move |ending| format!("{stem}{ending}"))))
        };
        Self {
            women: Deck::new(lists.women.split_whitespace(), &mut dice),
            men: Deck::new(lists.men.split_whitespace(), &mut dice),
            surnames: Deck::new(joined(lists.endings.split_whitespace().collect()), &mut dice),
            ward_names: Deck::new(joined(lists.ward_endings.iter().map(String::as_str).collect()), &mut dice),
            households: Deck::new(0..lists.households.len(), &mut dice),
            voices: Deck::new(1..lists.voice.len(), &mut dice),
            lists,
            dice,
            uses_surnames,
        }
    }

    pub fn ward(&mut self, people: usize, is_first: bool) -> Ward<'a> {
        let (lists, name) = (self.lists, self.ward_names.deal());
        let prefix = if is_first { String::new() } else { format!("{}_", id_of(&name)) };
        let mut ward = Ward { name, prefix, places: Vec::new(), people: Vec::new(), scarce: Vec::new() };
        ward.build(&lists.square, "the");
        ward.build(&lists.inn[self.dice.below(lists.inn.len())], "the");
        ward.join(SQUARE, ("inn", "out"), INN);

        let lanes = self.some(&lists.lane, (people / PEOPLE_TO_A_LANE).min(COMPASS.len()));
        let lanes = lanes.into_iter().zip(COMPASS).map(|(site, ways)| {
            let lane = ward.build(site, "none");
            ward.join(SQUARE, ways, lane);
            lane
        });
        let mut lanes = Deck::new(lanes, &mut self.dice);
        while ward.people.len() < people {
            self.household(&mut ward, people, lanes.deal());
        }
        let workers = (0..people).filter(|index| ward.works_out(*index)).count();
        let mut build_in_lane = |ward: &mut Ward<'a>, site: &'a Site| {
            let place = ward.build(site, "the");
            ward.join(lanes.deal(), (&site.id, "out"), place);
            place
        };
        let trades = self.some(&lists.trade[1..], people / PEOPLE_TO_A_WORKPLACE);
        let jobs =
            trades.into_iter().take(workers).map(|trade| (trade, build_in_lane(&mut ward, &trade.place)));
        let jobs = Vec::from_iter(jobs);
        let haunts = self.some(&lists.haunt, people / PEOPLE_TO_A_HAUNT);
        let haunts = Vec::from_iter(haunts.into_iter().map(|site| build_in_lane(&mut ward, site)));

        self.employ(&mut ward, &jobs);
        self.befriend(&mut ward, &haunts);
        self.set_at_odds(&mut ward);
        ward
    }

    /// That many different items, and at least one.
    fn some<T>(&mut self, items: &'a [T], count: usize) -> Vec<&'a T> {
        Deck::new(items, &mut self.dice).hand(count.clamp(1, items.len()))
    }

    /// The ward's people in any order.
    fn shuffled(&mut self, ward: &Ward<'_>) -> Vec<usize> {
        Deck::new(0..ward.people.len(), &mut self.dice).hand(ward.people.len())
    }

    /// Adds a household that leaves the ward with at most `most` people. The first lives at the inn.
    fn household(&mut self, ward: &mut Ward<'a>, most: usize, lane: usize) {
        let (lists, is_first) = (self.lists, ward.people.is_empty());
        let members = loop {
            let members = &lists.households[self.households.deal()];
            // Somebody must live elsewhere than at the inn.
            if ward.people.len() + members.len() + usize::from(is_first) <= most {
                break members;
            }
        };
        let surname = self.surnames.deal();
        let home = if is_first { INN } else { ward.places.len() };
        if !is_first {
            let name = format!("{surname} {}", lists.houses[self.dice.below(lists.houses.len())]);
            let look = &lists.house_looks[self.dice.below(lists.house_looks.len())];
            ward.places.push(Place {
                id: id_of(&name),
                name,
                article: "none",
                look,
                site: None,
                exits: Vec::new(),
            });
            ward.join(lane, (&id_of(&surname), "out"), home);
        }
        let names =
            members.iter().map(|member| if member.0 == "she" { self.women.deal() } else { self.men.deal() });
        let names = Vec::from_iter(names);
        let kin = Vec::from_iter(["1", "2", "3", "4"].into_iter().zip(names.iter().copied()));
        for (member, first_name) in members.iter().zip(&names) {
            let name =
                if self.uses_surnames { format!("{first_name} {surname}") } else { first_name.to_string() };
            ward.people.push(Person {
                id: id_of(&name),
                name,
                pronoun: &member.0,
                age: member.1 + self.dice.below(member.2 - member.1 + 1),
                family: filled(&member.3, &kin),
                voice: if ward.people.is_empty() { 0 } else { self.voices.deal() },
                home,
                job: None,
                haunt: INN,
                friends: Vec::new(),
                rival: None,
                sweetheart: None,
                covets: None,
            });
        }
    }

    /// The oldest at a workplace is its head.
    fn employ(&mut self, ward: &mut Ward<'a>, workplaces: &[(&'a Trade, usize)]) {
        let mut others = self.shuffled(ward);
        others.retain(|index| ward.works_out(*index));
        for index in 0..AT_THE_INN {
            if ward.works_at_inn(index) {
                ward.people[index].job =
                    Some(Job { trade: &self.lists.trade[0], place: INN, is_head: index == 0 });
            }
        }
        for (left, (trade, place)) in (1..=workplaces.len()).rev().zip(workplaces) {
            let staff = others.split_off(others.len() - others.len() / left);
            let head = staff.iter().max_by_key(|index| ward.people[**index].age);
            for index in &staff {
                ward.people[*index].job = Some(Job { trade, place: *place, is_head: Some(index) == head });
            }
        }
    }

    /// Each haunt has its regulars, and each regular is a friend of the next. The innkeeper has a friend at every
    /// workplace.
    fn befriend(&mut self, ward: &mut Ward<'a>, haunts: &[usize]) {
        let order = self.shuffled(ward);
        for (regulars, haunt) in order.chunks(order.len().div_ceil(haunts.len())).zip(haunts) {
            for index in regulars {
                ward.people[*index].haunt = *haunt;
            }
            for pair in regulars.windows(2) {
                ward.make_friends(pair[0], pair[1]);
            }
        }
        let colleagues = order.iter().filter_map(|index| Some((ward.people[*index].job?.place, *index)));
        for friend in BTreeMap::from_iter(colleagues).into_values() {
            ward.make_friends(0, friend);
        }
        let is_young = |index: &usize| ward.people[*index].age <= COURTING_AGE && ward.is_single(*index);
        let young = Vec::from_iter(order.iter().copied().filter(is_young));
        if let [suitor, others @ ..] = &young[..] {
            let home = ward.people[*suitor].home;
            let others = others.iter().copied().filter(|other| ward.people[*other].home != home);
            ward.people[*suitor].sweetheart = others.max_by_key(|other| ward.meetings(*suitor, *other));
        }
    }

    /// Rivals are people who cannot avoid each other. The innkeeper is on good terms with everybody.
    fn set_at_odds(&mut self, ward: &mut Ward<'a>) {
        let mut order = self.shuffled(ward);
        order.retain(|index| *index != 0);
        for one in order.iter().copied().take(ward.people.len() / PEOPLE_TO_A_FEUD) {
            let person = &ward.people[one];
            let is_free = |other: &usize| {
                let is_close = person.friends.contains(other)
                    || person.sweetheart == Some(*other)
                    || ward.people[*other].sweetheart == Some(one);
                ward.people[*other].home != person.home && ward.people[*other].rival.is_none() && !is_close
            };
            let other = order.iter().copied().filter(is_free).max_by_key(|other| ward.meetings(one, *other));
            if let (None, Some(other)) = (person.rival, other) {
                (ward.people[one].rival, ward.people[other].rival) = (Some(other), Some(one));
            }
        }
        // In a ward of a few, the innkeeper has to make up the numbers.
        order.push(0);
        ward.scarce = self.some(&self.lists.scarce, ward.people.len().div_ceil(PEOPLE_TO_A_SCARCE_THING));
        for (thing, contenders) in ward.scarce.iter().zip(order.chunks(CONTENDERS)) {
            let jobs = self.some(&thing.jobs, CONTENDERS);
            for (index, job) in contenders.iter().zip(jobs) {
                ward.people[*index].covets = Some((thing, job));
            }
        }
    }
}

impl<'a> Ward<'a> {
    pub fn id(&self, id: &str) -> String {
        format!("{}{id}", self.prefix)
    }

    /// Returns the new place's index.
    fn build(&mut self, site: &'a Site, article: &'static str) -> usize {
        let name = if self.prefix.is_empty() {
            site.name.clone()
        } else {
            format!("{} in {}", site.name, self.name)
        };
        self.places.push(Place {
            id: self.id(&site.id),
            name,
            article,
            look: &site.look,
            site: Some(site),
            exits: Vec::new(),
        });
        self.places.len() - 1
    }

    fn join(&mut self, from: usize, (way, back): (&str, &str), to: usize) {
        let (from_id, to_id) = (self.places[from].id.clone(), self.places[to].id.clone());
        self.places[from].exits.push((way.into(), to_id));
        self.places[to].exits.push((back.into(), from_id));
    }

    /// Those who live together are family already.
    fn make_friends(&mut self, one: usize, other: usize) {
        if self.people[one].home != self.people[other].home && !self.people[one].friends.contains(&other) {
            self.people[one].friends.push(other);
            self.people[other].friends.push(one);
        }
    }

    fn works_at_inn(&self, index: usize) -> bool {
        index < AT_THE_INN && self.people[index].home == INN
    }

    /// Whether a person needs a workplace other than the inn.
    fn works_out(&self, index: usize) -> bool {
        self.people[index].age < RETIRING_AGE && !self.works_at_inn(index)
    }

    /// Nobody who lives in a household of two is taken to be single.
    fn is_single(&self, index: usize) -> bool {
        self.people.iter().filter(|other| other.home == self.people[index].home).count() != 2
    }

    /// How much of the day two people spend in the same place. Work counts for more than a haunt.
    fn meetings(&self, one: usize, other: usize) -> usize {
        let [one, other] = [one, other].map(|index| &self.people[index]);
        let work = |person: &Person<'_>| person.job.map(|job| job.place);
        2 * usize::from(work(one) == work(other)) + usize::from(one.haunt == other.haunt)
    }
}

impl Person<'_> {
    pub fn voice<'l>(&self, lists: &'l Lists) -> &'l Voice {
        &lists.voice[self.voice]
    }
}

pub(super) fn id_of(name: &str) -> String {
    name.to_lowercase().replace(' ', "_")
}
