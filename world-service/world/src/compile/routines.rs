//! Compiles `[day]`, routines and what places offer into the facts that the library's daily life reads.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use troupe_diagnostics::{Code, KeyPath};
use troupe_logic::{Fact, Name, Term};
use troupe_model::Id;

use super::entities::{EntityCompiler, check_place};
use crate::spec::{Amenity, PartOfDay, RoutineSpec};

/// In a shorter day nobody would get anywhere before being due somewhere else.
const DAY_TICKS: RangeInclusive<i64> = 300..=1_000_000;

impl EntityCompiler<'_, '_> {
    /// `spots` has the place of each spot. Call it once the pack's own facts have been stated.
    pub(super) fn daily_life(&mut self, spots: &BTreeMap<Id, Id>) {
        let spec = self.spec;
        let routines = spec.cast.iter().filter(|(_, member)| member.routine != RoutineSpec::default());
        let Some(day) = &spec.day else {
            let offering = spec.place.iter().filter(|(_, place)| !place.offers.is_empty());
            let paths = routines
                .map(|(id, _)| KeyPath::of(&["cast", id, "routine"]))
                .chain(offering.map(|(id, _)| KeyPath::of(&["place", id, "offers"])));
            for path in paths.take(1) {
                let mistake = self.compiler.mistakes.add(Code::Missing, &path, "this world has no day");
                mistake.in_key().help("add the table [day], which may be empty");
            }
            return;
        };
        if let Some(length) = day.length {
            self.compiler.mistakes.check_range(&KeyPath::of(&["day", "length"]), length, DAY_TICKS);
        }
        self.start_clock();
        for amenity in Amenity::ALL {
            let places = spec.place.iter().filter(|(_, place)| place.offers.contains(&amenity));
            for (number, (place, _)) in (0..).zip(places) {
                let args = [Term::Int(number), Term::atom(amenity.name()), place.into()];
                self.facts.insert(Fact::new("amenity", args));
            }
        }
        for (id, member) in routines {
            self.routine(&KeyPath::of(&["cast", id, "routine"]), id, &member.routine, spots);
        }
    }

    /// The story starts on the first morning, unless the pack's `facts` say otherwise.
    fn start_clock(&mut self) {
        let stated = |name: &str| {
            let fact = self.facts.iter().find(|fact| fact.name() == name && fact.args().len() == 1);
            fact.map(|fact| fact.args()[0].clone())
        };
        let (time, day) = (stated("time"), stated("day"));
        let (path, parts) = (KeyPath::of(&["facts"]), PartOfDay::ALL.map(PartOfDay::name));
        let time = time.unwrap_or(Term::atom(PartOfDay::Morning.name()));
        if !parts.contains(&time.to_string().as_str()) {
            self.compiler.mistakes.unknown(&path, "part of the day", &time.to_string(), parts);
        }
        let day = day.unwrap_or(Term::Int(1));
        if day.as_int().is_none_or(|day| day < 1) {
            let mistake = self.compiler.mistakes.add(Code::OutOfRange, &path, "days are numbered from 1");
            mistake.help("write a fact such as `day(1)`, or leave it out");
        }
        self.facts.extend([Fact::new("time", [time]), Fact::new("day", [day])]);
    }

    fn routine(&mut self, path: &KeyPath, who: &Id, routine: &RoutineSpec, spots: &BTreeMap<Id, Id>) {
        let spec = self.spec;
        match &routine.home {
            Some(bed) if let Some(home) = spots.get(bed) => {
                self.state("home", [who, home]);
                self.state("bed", [who, bed]);
            }
            Some(home) if spec.place.contains_key(home) => self.state("home", [who, home]),
            Some(home) => {
                let known = spec.place.keys().chain(spots.keys()).map(Name::as_str);
                self.compiler.mistakes.unknown(&path.key("home"), "place or spot", home, known);
            }
            None => {}
        }
        if let Some(place) = &routine.work {
            check_place(self.compiler, spec, &path.key("work"), place);
        }
        if let Some(place) = &routine.dines {
            check_place(self.compiler, spec, &path.key("dines"), place);
            self.state("dines_at", [who, place]);
        }
        for (index, spot) in routine.spots.iter().enumerate() {
            if !spots.contains_key(spot) {
                let known = spots.keys().map(Name::as_str);
                self.compiler.mistakes.unknown(&path.key("spots").index(index), "spot", spot, known);
            }
            self.state("usual", [who, spot]);
        }
        if let Some(part) = routine.sleeps {
            self.state("sleeps_in", [who, &part.name().into()]);
        }
        let haunts = [&routine.morning, &routine.afternoon, &routine.evening, &routine.night];
        for (part, places) in PartOfDay::ALL.into_iter().zip(haunts) {
            let path = path.key(part.name());
            for (index, place) in places.iter().enumerate() {
                check_place(self.compiler, spec, &path.index(index), place);
            }
            if part == routine.sleeps.unwrap_or(PartOfDay::Night) && !places.is_empty() {
                let message = format!("\"{who}\" sleeps in the {}", part.name());
                let mistake = self.compiler.mistakes.add(Code::Clash, &path, message);
                mistake
                    .in_key()
                    .help("its bed is its `home`; to keep it up, give `sleeps` another part of the day");
            }
            let is_at_work = places.is_empty() && matches!(part, PartOfDay::Morning | PartOfDay::Afternoon);
            self.haunts(who, part, if is_at_work { routine.work.as_slice() } else { places });
        }
    }

    fn haunts(&mut self, who: &Id, part: PartOfDay, places: &[Id]) {
        if let [place] = places {
            return self.state("haunt", [who, &part.name().into(), place]);
        }
        for (turn, place) in (0..).zip(places) {
            let turns = Term::Int(places.len() as i64);
            let args = [who.into(), Term::atom(part.name()), Term::Int(turn), turns, place.into()];
            self.facts.insert(Fact::new("haunt_by_turns", args));
        }
    }
}
