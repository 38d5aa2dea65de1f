//! Writes each person of a ward as a `[cast]` table: routine, ties, personality, voice and life.

use std::collections::BTreeMap;

use toml::{Table, Value};
use troupe_model::Dice;

use super::census::{INN, Person, SQUARE, Ward};
use super::lists::{Deck, Dress, Lists, filled};
use super::tables::Text;

/// One in so many spends an evening in three at the next ward's inn, which carries news between wards.
const PEOPLE_TO_A_RAMBLER: usize = 6;

/// Deals out lines, so that neighbours seldom have the same ones.
pub(super) struct Biographer<'a> {
    lists: &'a Lists,
    dice: Dice,
    /// A deck for each list of lines, by a name for the list.
    decks: BTreeMap<String, Deck<&'a str>>,
    hobbies: Deck<&'a [String; 4]>,
    /// The ids of the ways to quarrel.
    quarrels: Deck<&'a str>,
}

impl<'a> Biographer<'a> {
    pub fn new(lists: &'a Lists, mut dice: Dice) -> Self {
        let quarrels = lists.happening.iter().filter(|happening| happening.is_quarrel());
        let quarrels = Deck::new(quarrels.map(|happening| happening.id.as_str()), &mut dice);
        Self { lists, decks: BTreeMap::new(), quarrels, hobbies: Deck::new(&lists.hobbies, &mut dice), dice }
    }

    /// `next_inn` is the inn of a neighbouring ward.
    pub fn write(&mut self, ward: &Ward<'a>, next_inn: Option<&str>) -> String {
        let mut text = Text::new(&format!("The people of {}, household by household.", ward.name));
        for (index, person) in ward.people.iter().enumerate() {
            let rambles_to = next_inn.filter(|_| index % PEOPLE_TO_A_RAMBLER == 2);
            let mut keys = Table::new();
            self.identity(&mut keys, ward, person);
            keys.insert("routine".into(), self.routine(ward, person, rambles_to).into());
            self.personality(&mut keys, person);
            ties(&mut keys, ward, person);
            if person.rival.is_some() {
                let ways = self.quarrels.hand(2).into_iter().map(|way| format!("quarrels_by({way})"));
                extend(&mut keys, "facts", ways.collect());
            }
            self.words(&mut keys, ward, person);
            text.table(&format!("cast.{}", person.id), keys);
        }
        text.0
    }

    fn deal(&mut self, name: &str, lines: &'a [String], count: usize) -> Vec<&'a str> {
        let deck = self.decks.entry(name.into());
        deck.or_insert_with(|| Deck::new(lines.iter().map(String::as_str), &mut self.dice)).hand(count)
    }

    fn identity(&mut self, keys: &mut Table, ward: &Ward<'a>, person: &Person<'a>) {
        let (lists, home) = (self.lists, &ward.places[person.home]);
        let title = match person.job {
            Some(job) if job.is_head => &job.trade.head[0],
            Some(job) => &job.trade.hand[0],
            None => &lists.retired.title,
        };
        let look = self.deal(&format!("looks {}", person.voice), &person.voice(lists).looks, 1)[0];
        let known = format!("{} is {title}, and lives at {}", person.name, home.called());
        let own = [
            ("name", &*person.name),
            ("pronoun", person.pronoun),
            ("look", look),
            ("known", &known),
            ("in", &home.id),
        ];
        keys.extend(own.map(|(key, value)| (key.into(), value.into())));
        keys.insert("appearance".into(), self.appearance(person, look).into());
    }

    fn appearance(&self, person: &Person<'a>, look: &str) -> Table {
        let fits = |dress: &&Dress| {
            dress.pronoun.as_ref().is_none_or(|pronoun| pronoun == person.pronoun)
                && person.age >= dress.age
                && dress
                    .trade
                    .as_ref()
                    .is_none_or(|id| person.job.is_some_and(|job| job.trade.place.id == *id))
                && (!dress.head || person.job.is_some_and(|job| job.is_head))
                && look.contains(&dress.look)
        };
        // With dice of its own, a change to how people are dressed changes nothing else about them.
        let (mut dice, mut appearance) = (self.dice.fork(&person.id, 0), Table::new());
        for (key, words) in self.lists.dress.iter().filter(fits).flat_map(|dress| &dress.has) {
            let words = Vec::from_iter(words.split_whitespace());
            appearance.insert(key.clone(), words[dice.below(words.len())].into());
        }
        appearance
    }

    fn routine(&mut self, ward: &Ward<'a>, person: &Person<'a>, rambles_to: Option<&str>) -> Table {
        let id = |place: usize| ward.places[place].id.as_str();
        let mut routine = Table::new();
        let mut set = |key: &str, value: Value| routine.insert(key.into(), value);
        set("home", id(person.home).into());
        let outings = person.voice(self.lists).evenings_out;
        match person.job {
            Some(job) if job.place == INN => {
                set("work", id(INN).into());
                if job.is_head {
                    set("morning", id(SQUARE).into());
                }
                set("evening", id(INN).into());
                return routine;
            }
            Some(job) => set("work", id(job.place).into()),
            None => {
                set("morning", id(SQUARE).into());
                set("afternoon", vec![id(person.haunt), id(SQUARE)].into())
            }
        };
        // The more outgoing a person is, the likelier to eat at the inn.
        let own_table = person.job.filter(|_| self.dice.below(2) == 0).map_or(person.home, |job| job.place);
        set("dines", id(if self.dice.below(5) < outings { INN } else { own_table }).into());
        let third = [person.haunt, INN][self.dice.below(2)];
        let mut evenings = [id(person.haunt), rambles_to.unwrap_or(id(INN)), id(third)];
        evenings[outings..].fill(id(person.home));
        self.dice.shuffle(&mut evenings);
        set("evening", evenings.to_vec().into());
        routine
    }

    fn personality(&mut self, keys: &mut Table, person: &Person<'a>) {
        let voice = person.voice(self.lists);
        let mut about =
            |usual: i64, spread: i64| usual - spread + self.dice.below(2 * spread as usize + 1) as i64;
        keys.insert("pace".into(), about(voice.pace, voice.pace / 6).into());
        keys.extend(voice.own.clone());
        within(keys, "norm").insert("friendly".into(), about(voice.friendly, 10).into());
    }

    fn words(&mut self, keys: &mut Table, ward: &Ward<'a>, person: &Person<'a>) {
        let (lists, [hobby, likes, hobby_talk @ ..]) = (self.lists, self.hobbies.deal());
        let (work, shop_talk) = match person.job {
            Some(job) => {
                let [_, work] = if job.is_head { &job.trade.head } else { &job.trade.hand };
                (work.as_str(), self.deal(&job.trade.place.id, &job.trade.talk, 2))
            }
            None => (
                self.deal("pensions", &lists.retired.work, 1)[0],
                self.deal("retired", &lists.retired.talk, 2),
            ),
        };
        let mut small_talk = self.deal(&format!("talk {}", person.voice), &person.voice(lists).small_talk, 2);
        small_talk.extend(shop_talk.into_iter().chain(hobby_talk.iter().map(String::as_str)));
        within(keys, "voice").insert("small_talk".into(), small_talk.into());
        if let Some(job) = person.job {
            let chores = self.deal(&format!("chores {}", job.trade.place.id), &job.trade.chores, 3);
            within(keys, "voice").insert("chore".into(), chores.into());
        }
        extend(within(keys, "voice"), "idle", self.deal("fidgets", &lists.fidgets, 4));

        let (age, home, inn) =
            (person.age.to_string(), ward.places[person.home].called(), ward.places[INN].called());
        let life = [
            ("age", self.deal("ages", &lists.ages, 1)[0]),
            ("from", self.deal("origins", &lists.origins, 1)[0]),
            ("home", self.deal("homes", &lists.homes, 1)[0]),
            ("work", work),
            ("family", &person.family),
            ("hobbies", hobby),
            ("likes", likes),
            ("dislikes", self.deal("dislikes", &lists.dislikes, 1)[0]),
            ("pets", self.deal("pets", &lists.pets, 1)[0]),
        ];
        for (topic, line) in life {
            let line = troupe_language::capitalised(&filled(
                line,
                &[("age", &age), ("home", &home), ("work", &inn)],
            ));
            within(keys, "life").insert(topic.into(), line.into());
        }
    }
}

/// Its relations, its goal, and the facts that happenings read.
fn ties(keys: &mut Table, ward: &Ward<'_>, person: &Person<'_>) {
    let id = |index: &usize| &ward.people[*index].id;
    let family = ward.people.iter().filter(|other| other.home == person.home && other.id != person.id);
    let dear = family.map(|other| &other.id).chain(person.friends.iter().chain(&person.sweetheart).map(id));
    for (other, relation) in
        dear.map(|id| (id, "friend")).chain(person.rival.iter().map(|rival| (id(rival), "adversary")))
    {
        within(within(keys, "toward"), other).insert("relation".into(), relation.into());
    }
    let mut facts = Vec::from_iter(person.job.map(|job| format!("trade({})", job.trade.place.id)));
    facts.extend(person.friends.iter().map(|friend| format!("friend_of({})", id(friend))));
    facts.extend(person.rival.iter().map(|rival| format!("rival_of({})", id(rival))));
    facts.extend(person.sweetheart.iter().map(|sweetheart| format!("sweet_on({})", id(sweetheart))));
    if let Some((scarce, job)) = person.covets {
        let (thing, place) = (ward.id(&scarce.thing.id), ward.id(&scarce.at));
        facts.push(format!("covets({thing}, {place}, {})", scarce.time));
        let goal = [
            ("want", format!("has_borrowed(Me, {thing})").into()),
            ("when", format!("has_a_use_for(Me, {thing}), in(Me, {place}), brought_out({thing})").into()),
            ("called", job.into()),
            ("importance", 70.into()),
            ("again", 900.into()),
        ];
        within(within(keys, "goal"), &scarce.thing.id).extend(goal.map(|(key, value)| (key.into(), value)));
    }
    extend(keys, "facts", facts);
}

fn within<'t>(table: &'t mut Table, key: &str) -> &'t mut Table {
    table.entry(key).or_insert(Table::new().into()).as_table_mut().expect("a voice has a table there")
}

fn extend(table: &mut Table, key: &str, more: Vec<impl Into<Value>>) {
    let list = table.entry(key).or_insert(Value::Array(Vec::new())).as_array_mut();
    list.expect("a voice has a list there").extend(more.into_iter().map(Into::into));
}
