//! Finds routes between places. Worlds and minds both use it, each with its own facts.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use troupe_logic::{Bindings, Fact, Facts, Knowledge, Query, Term};

use crate::Id;

/// The cheapest routes from one place. Among equals, the exits that were listed first are taken.
pub struct Routes<'a, Exit> {
    /// For each place that was reached, the place before it and the exit from there.
    came_by: BTreeMap<&'a Id, (&'a Id, Exit)>,
    /// The nearest goal, if one was reached.
    pub goal: Option<&'a Id>,
}

impl<'a, Exit: Copy> Routes<'a, Exit> {
    /// Searches outward from `start` until it reaches a goal, or has been everywhere. `exits` lists the exits of a
    /// place, each with where it leads and what it costs.
    pub fn search<Exits: IntoIterator<Item = (Exit, &'a Id, u64)>>(
        start: &'a Id,
        mut exits: impl FnMut(&'a Id) -> Exits,
        is_goal: impl Fn(&Id) -> bool,
    ) -> Self {
        let (mut came_by, mut found) = (BTreeMap::new(), vec![(start, None)]);
        let mut open = BinaryHeap::from([Reverse((0, 0))]);
        while let Some(Reverse((cost, index))) = open.pop() {
            let (place, arrival) = found[index];
            if let Some(arrival) = arrival {
                if place == start || came_by.contains_key(place) {
                    continue;
                }
                came_by.insert(place, arrival);
            }
            if is_goal(place) {
                return Self { came_by, goal: Some(place) };
            }
            for (exit, to, price) in exits(place) {
                open.push(Reverse((cost + price, found.len())));
                found.push((to, Some((place, exit))));
            }
        }
        Self { came_by, goal: None }
    }

    /// The exits that lead to the goal, the last first.
    pub fn to_goal(&self) -> Vec<Exit> {
        let last = self.goal.and_then(|goal| self.came_by.get(goal));
        std::iter::successors(last, |(before, _)| self.came_by.get(before)).map(|(_, exit)| *exit).collect()
    }

    /// Each place that was reached, with the place before it and the exit from there.
    pub fn arrivals(&self) -> impl Iterator<Item = (&'a Id, &'a Id, Exit)> {
        self.came_by.iter().map(|(place, (before, exit))| (*place, *before, *exit))
    }
}

/// The facts `exit(place, Way, To)`, each with where it leads.
pub fn exits<'a>(facts: &'a Facts, place: &Id) -> impl Iterator<Item = (&'a Fact, &'a Id)> + use<'a> {
    let exits = facts.with_first("exit", 3, &place.into()).iter();
    exits.filter_map(|exit| Some((exit, exit.args()[2].as_atom()?)))
}

/// The door of the fact `exit(From, Way, To)`.
pub fn door<'a>(facts: &'a Facts, exit: &Fact) -> Option<&'a Id> {
    let [from, way, _] = exit.args() else { return None };
    facts.with_first("door", 3, from).iter().find(|door| door.args()[1] == *way)?.args()[2].as_atom()
}

/// What somebody must do to take an exit.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Passage<'a> {
    Open,
    Shut {
        door: &'a Id,
    },
    Locked {
        door: &'a Id,
        key: &'a Id,
    },
    /// Its condition fails, or its door is hidden, or is locked and the traveller has no key.
    Barred,
}

impl<'a> Passage<'a> {
    /// More than any route of exits that can be taken.
    pub const BARRED_COST: u64 = 1 << 24;

    /// The actions that [`Self::act`] uses.
    pub const ACTS: [&'static str; 3] = ["go", "open", "unlock"];

    /// How `who` would find the fact `exit(From, Way, To)`, going by `knowledge`. A condition that cannot be evaluated
    /// bars it.
    pub fn of(knowledge: Knowledge<'a>, who: &Id, exit: &Fact) -> Self {
        let (facts, way) = (knowledge.facts, Term::new("way", exit.args().iter().cloned()));
        let holds = |goal: Term| knowledge.holds(&Query::new(goal), &Bindings::default()).unwrap_or(false);
        if facts.has("way", exit.args()) || holds(way.clone()) {
            return Self::Open;
        }
        let Some(door) = door(facts, exit) else { return Self::Barred };
        let is = |state: &str| facts.has(state, &[door.into()]);
        // The rule for an exit is its `when`, and then that its door is open.
        let opened = Term::new("open", [door.into()]);
        let mut rules = knowledge.theory.candidates(&"way".into(), exit.args().first()).iter();
        let when = rules.find(|rule| *rule.head() == way).map_or(&[][..], |rule| rule.body().conjuncts());
        let is_usable = facts.value("kind", door).is_some() && !is("hidden") && !is("open");
        if !is_usable || !holds(Term::all(when.iter().filter(|goal| **goal != opened).cloned())) {
            return Self::Barred;
        } else if !is("locked") {
            return Self::Shut { door };
        }
        let is_carried = |key: &&Id| holds(Term::new("inside", [(*key).into(), who.into()]));
        facts
            .subjects("unlocks", door)
            .find(is_carried)
            .map_or(Self::Barred, |key| Self::Locked { door, key })
    }

    /// A door is worth opening to save one place, and worth unlocking to save two.
    pub fn cost(self) -> u64 {
        match self {
            Self::Open => 2,
            Self::Shut { .. } => 3,
            Self::Locked { .. } => 5,
            Self::Barred => Self::BARRED_COST,
        }
    }

    /// The next act of somebody who means to take `exit`. If it is barred, that is to try it all the same.
    pub fn act(self, exit: &Fact) -> Term {
        match self {
            Self::Open | Self::Barred => Term::new("go", exit.args().get(1).cloned()),
            Self::Shut { door } => Term::new("open", [door.into()]),
            Self::Locked { door, key } => Term::new("unlock", [door.into(), key.into()]),
        }
    }
}
