//! Finds a character's way between places, by what it believes of exits and doors and where it has been turned back.

use troupe_logic::{Fact, Name, Term};
use troupe_model::route::{self, Passage, Routes};
use troupe_model::{Id, Step};

use crate::cycle::Context;

/// For this long after it is turned back at an exit, it takes any other way rather than that one.
const AVOIDED_TICKS: u64 = 300;

/// An exit as a traveller expects to find it.
#[derive(Clone, Copy)]
pub(crate) struct Crossing<'a> {
    exit: &'a Fact,
    passage: Passage<'a>,
    /// It has lately been turned back here, and nothing that it knows of has changed since.
    was_refused: bool,
}

impl<'a> Crossing<'a> {
    fn of(cx: &'a Context<'_>, who: &Id, exit: &'a Fact) -> Self {
        let is_locked_out = way_back(cx, exit).is_some_and(|back| locked_against(cx, who, back).is_some());
        let passage = if is_locked_out { Passage::Barred } else { Passage::of(cx.knowledge(), who, exit) };
        let crossing = Self { exit, passage, was_refused: false };
        Self { was_refused: !cx.history.has_rested(&crossing.record(), cx.now, AVOIDED_TICKS), ..crossing }
    }

    /// The exit from here that `act` would be the next step through.
    pub fn tried_by(cx: &'a Context<'_>, act: &Term) -> Option<Self> {
        let exits = route::exits(cx.facts(), cx.beliefs.whereabouts(cx.me)?);
        exits.map(|(exit, _)| Self::of(cx, cx.me, exit)).find(|crossing| crossing.act() == *act)
    }

    /// The name under which the mind's history keeps a refusal here.
    pub fn record(&self) -> Name {
        let (from, way) = (self.exit.args()[0].parts().0, self.exit.args()[1].parts().0);
        let step = match self.passage {
            Passage::Open => ".go",
            Passage::Shut { .. } => ".open",
            Passage::Locked { .. } => ".unlock",
            Passage::Barred => ".try",
        };
        ["refused.", from, ".", way, step].concat().into()
    }

    /// The place that it leads to.
    pub fn beyond(&self) -> Option<Id> {
        self.exit.args()[2].as_atom().cloned()
    }

    pub fn was_refused(&self) -> bool {
        self.was_refused
    }

    pub fn is_barred(&self) -> bool {
        self.passage == Passage::Barred
    }

    fn is_passable(&self) -> bool {
        !self.is_barred() && !self.was_refused
    }

    /// An exit that it only believes to be barred may have opened since, so that is tried before one that has failed.
    fn cost(&self) -> u64 {
        if self.was_refused { Passage::BARRED_COST << 12 } else { self.passage.cost() }
    }

    fn act(&self) -> Term {
        self.passage.act(self.exit)
    }

    /// The step of saying that it cannot get through.
    pub fn complaint(&self, cx: &Context<'_>) -> Step {
        match locked_against(cx, cx.me, self.exit) {
            Some(door) => {
                Step::Call { name: "door_locked".into(), with: vec![("Thing".into(), door.into())] }
            }
            None => Step::call("way_barred"),
        }
    }
}

/// The exit in the other direction, if `exit` leaves a place that it does not know. Both usually have the same door.
fn way_back<'a>(cx: &Context<'a>, exit: &Fact) -> Option<&'a Fact> {
    let [Term::Atom(from), _, Term::Atom(to)] = exit.args() else { return None };
    (!cx.beliefs.is_familiar(from)).then_some(())?;
    route::exits(cx.facts(), to).find(|(_, beyond)| *beyond == from).map(|(back, _)| back)
}

/// The door of `exit`, if it believes that to be locked and `who` to have no key.
pub(crate) fn locked_against<'a>(cx: &Context<'a>, who: &Id, exit: &Fact) -> Option<&'a Id> {
    let door = route::door(cx.facts(), exit).filter(|door| cx.believes("locked", [door]))?;
    (Passage::of(cx.knowledge(), who, exit) == Passage::Barred).then_some(door)
}

/// The best way for `who` from here to a goal, the last exit first. It has a barred exit only if every way does.
fn search<'a>(cx: &'a Context<'_>, who: &Id, is_goal: impl Fn(&Id) -> bool) -> Option<Vec<Crossing<'a>>> {
    let crossings = |place: &'a Id| {
        route::exits(cx.facts(), place).map(|(exit, to)| {
            let crossing = Crossing::of(cx, who, exit);
            (crossing, to, crossing.cost())
        })
    };
    let routes = Routes::search(cx.beliefs.whereabouts(cx.me)?, crossings, is_goal);
    routes.goal.map(|_| routes.to_goal())
}

/// The way to a place, or to wherever it believes a thing or a person to be. Either side of a door will do.
fn way_to<'a>(cx: &'a Context<'_>, who: &Id, id: &Id) -> Option<Vec<Crossing<'a>>> {
    let (there, door) = (cx.beliefs.place_of(id).unwrap_or(id), Term::from(id));
    let has_door = |place: &Id| {
        cx.facts().with_first("door", 3, &place.into()).iter().any(|side| side.args()[2] == door)
    };
    search(cx, who, |place| place == there || has_door(place))
}

fn is_clear(way: &[Crossing<'_>]) -> bool {
    way.iter().all(Crossing::is_passable)
}

/// Whether it knows of any way to `id`, even a barred one.
pub(crate) fn can_find(cx: &Context<'_>, id: &Id) -> bool {
    way_to(cx, cx.me, id).is_some()
}

/// The exits on the best way that it knows to `id`, the last first.
pub(crate) fn route<'a>(cx: &'a Context<'_>, id: &Id) -> Vec<&'a Fact> {
    route_for(cx, cx.me, id)
}

/// The same, for telling `who`, who may not have the same keys.
pub(crate) fn route_for<'a>(cx: &'a Context<'_>, who: &Id, id: &Id) -> Vec<&'a Fact> {
    way_to(cx, who, id).into_iter().flatten().map(|crossing| crossing.exit).collect()
}

/// Whether it believes that it could take `exit`, once it had opened or unlocked any door.
pub(crate) fn is_passable(cx: &Context<'_>, exit: &Fact) -> bool {
    Crossing::of(cx, cx.me, exit).is_passable()
}

/// The act that takes `exit`, or that opens its door. `None` if it believes that neither would work. It unlocks a
/// door only on its way to somewhere in particular.
pub(crate) fn step_through(cx: &Context<'_>, exit: &Fact) -> Option<Term> {
    let crossing = Crossing::of(cx, cx.me, exit);
    (crossing.is_passable() && !matches!(crossing.passage, Passage::Locked { .. })).then(|| crossing.act())
}

/// The next act toward `id`, if that is elsewhere and it believes that it can get there.
pub(crate) fn step_toward(cx: &Context<'_>, id: &Id) -> Option<Term> {
    Some(way_to(cx, cx.me, id).filter(|way| is_clear(way))?.last()?.act())
}

/// The next act toward `id`, or toward a barred exit on the way there that it has not tried lately. If it knows
/// which place `id` is in and no way there, it explores.
pub(crate) fn try_toward(cx: &Context<'_>, id: &Id) -> Option<Term> {
    match way_to(cx, cx.me, id) {
        Some(way) => untried(way),
        None => cx.beliefs.place_of(id).filter(|place| cx.is_a(place, "place")).and_then(|_| explore(cx)),
    }
}

/// The next act toward the nearest place that it does not know.
pub(crate) fn explore(cx: &Context<'_>) -> Option<Term> {
    untried(search(cx, cx.me, |place| !cx.beliefs.is_familiar(place))?)
}

fn untried(way: Vec<Crossing<'_>>) -> Option<Term> {
    way.last().filter(|_| !way.iter().any(Crossing::was_refused)).map(Crossing::act)
}

/// How a journey goes on between places.
pub(crate) enum Heading {
    /// The goal is in this place.
    Here,
    Onward(Term),
    /// It has looked everywhere that it can.
    NotFound,
    /// The goal is somebody or something that has gone from where it was.
    Gone,
}

/// A way that it believes barred is still tried if there is no other, and the world says why not.
pub(crate) fn heading(cx: &Context<'_>, id: &Id) -> Heading {
    if let Some(way) = way_to(cx, cx.me, id) {
        return way.last().map_or(Heading::Here, |next| Heading::Onward(next.act()));
    }
    let there = cx.beliefs.place_of(id).unwrap_or(id);
    if cx.beliefs.is_familiar(there) && !cx.is_a(there, "place") {
        return Heading::Gone;
    }
    explore(cx).map_or(Heading::NotFound, Heading::Onward)
}

/// Whether a journey to `id` has anything left to try, other than the exits where it was turned back.
pub(crate) fn has_other_way(cx: &Context<'_>, id: &Id) -> bool {
    way_to(cx, cx.me, id).is_none_or(|way| !way.iter().any(Crossing::was_refused))
}
