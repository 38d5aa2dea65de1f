//! Finds a way, one leg at a time. How far and how straight depend on mood (Hayes-Roth and van
//! Gent, section 3), as it is when each leg starts.

use std::collections::BTreeMap;

use troupe_logic::{Fact, Query, Term};
use troupe_model::{Dice, Id, Percept};

use crate::cycle::Context;

pub(crate) enum Leg<'a> {
    Arrived,
    /// The act that takes an exit or opens its door, on the way to another place.
    Exit(Term),
    /// A spot, and the paces to it.
    To(&'a Id, u32),
    /// It has gone as far as its mood allows.
    Spent,
    Lost,
}

type Point = (i64, i64);

fn paces(a: Point, b: Point) -> u32 {
    let side = |a: i64, b: i64| u128::from(a.abs_diff(b)).pow(2);
    side(a.0, b.0).saturating_add(side(a.1, b.1)).isqrt().try_into().unwrap_or(u32::MAX)
}

impl<'a> Context<'a> {
    fn felt(&self, dimension: &str) -> i64 {
        self.mood.get(dimension).copied().unwrap_or(0).into()
    }

    /// The paces that it will go in one journey: a fifth of its usual range when it is exhausted,
    /// and three times it when it is full of beans.
    pub(crate) fn range(&self) -> u32 {
        let peppy = self.felt("peppy");
        let per_cent = 100 + if peppy < 0 { peppy * 4 / 5 } else { peppy * 2 };
        (i64::from(self.persona.range) * per_cent / 100) as u32
    }

    /// The longest leg that it likes, from 15 to 35 per cent of its usual range.
    fn stride(&self) -> u32 {
        (i64::from(self.persona.range) * (25 + self.felt("peppy") / 10) / 100) as u32
    }

    fn point(&self, spot: &Id) -> Option<Point> {
        match self.facts().with_first("position", 3, &spot.into()).first()?.args() {
            [_, Term::Int(x), Term::Int(y)] => Some((*x, *y)),
            _ => None,
        }
    }

    /// The spot that `id` is, or is at, or is held at.
    pub(crate) fn spot_of<'b>(&self, id: &'b Id) -> Option<&'b Id>
    where
        'a: 'b,
    {
        let facts = self.facts();
        let mut holders = std::iter::successors(Some(id), |id| facts.value("in", id)?.as_atom()).take(64);
        holders.find_map(|id| self.point(id).map(|_| id).or_else(|| facts.value("spot", id)?.as_atom()))
    }

    /// How far away `id` is in this place. Without spots, everything is at hand.
    pub(crate) fn paces_to(&self, id: &Id) -> u32 {
        let point = |id| self.point(self.spot_of(id)?);
        point(self.me).zip(point(id)).map_or(0, |(here, there)| paces(here, there))
    }

    /// The other spots here.
    pub(crate) fn spots(&self) -> impl Iterator<Item = &'a Id> + use<'a, '_> {
        let here = self.spot_of(self.me);
        self.in_view("spot").filter(move |spot| Some(*spot) != here)
    }

    /// How little a spot appeals just now: it may not suit the mood, or be beyond `reach`, or be taken.
    pub(crate) fn reluctance(&self, spot: &Id, reach: u32) -> i64 {
        let tempers = self.facts().with_first("suits", 2, &spot.into()).iter();
        let tempers = tempers.filter_map(|fact| self.definitions.tempers.get(fact.args()[1].as_atom()?));
        let unsuited = tempers.map(|temper| self.distance_to(temper)).min().unwrap_or(25);
        let is_taken = self.facts().subjects("spot", spot).any(|other| self.is_a(other, "person"));
        i64::from(3 * unsuited)
            + 4 * i64::from(self.paces_to(spot).saturating_sub(reach))
            + 30 * i64::from(is_taken)
    }

    /// Whether its body has lately failed to get there.
    pub(crate) fn is_blocked(&self, spot: &Id) -> bool {
        self.facts().contains(&Fact::new("senses", [self.me, &Percept::BLOCKED, spot].map(Term::from)))
    }

    /// Whether it should let `who` come to it. Two who make for each other can change places for ever, so
    /// one of them stands still.
    pub(crate) fn has_crossed(&self, who: &Id, left: &Id) -> bool {
        let is_there = self.spot_of(who) == Some(left) && self.spot_of(self.me) != Some(left);
        is_there && self.me > who && self.is_a(who, "character")
    }

    /// Whether it knows of any way to `id`.
    pub(crate) fn can_find(&self, id: &Id) -> bool {
        let there = self.beliefs.place_of(id).unwrap_or(id);
        Some(there) == self.beliefs.whereabouts(self.me) || !self.route(there).is_empty()
    }

    /// The exits on the shortest way that it knows, the last first.
    pub(crate) fn route(&self, there: &Id) -> Vec<&'a Fact> {
        let Some(here) = self.beliefs.whereabouts(self.me) else { return Vec::new() };
        let (mut came_by, mut places, mut next) = (BTreeMap::<&Id, &Fact>::new(), vec![here], 0);
        while let Some(place) = places.get(next).copied() {
            next += 1;
            for exit in self.facts().with_first("exit", 3, &place.into()) {
                let [_, Term::Atom(_), Term::Atom(to)] = exit.args() else { continue };
                if to != here && !came_by.contains_key(to) {
                    came_by.insert(to, exit);
                    places.push(to);
                }
            }
        }
        std::iter::successors(came_by.get(there), |exit| came_by.get(exit.subject()?)).copied().collect()
    }

    /// The way to the nearest place that it has never seen, if it has never seen `id` either.
    fn search_for(&self, id: &Id) -> Vec<&'a Fact> {
        let is_unseen = |id: &&Id| self.facts().value("kind", id).is_none();
        let exits = self.facts().all("exit", 3).iter().filter(|_| is_unseen(&id));
        let routes =
            exits.filter_map(|exit| exit.args()[2].as_atom()).filter(is_unseen).map(|to| self.route(to));
        routes.filter(|route| !route.is_empty()).min_by_key(Vec::len).unwrap_or_default()
    }

    /// The act that takes `exit`, or that opens its door. `None` if it believes that neither would work.
    pub(crate) fn step_through(&self, exit: &Fact) -> Option<Term> {
        let [from, way, _] = exit.args() else { return None };
        if self.prove(&Query::new(Term::new("way", exit.args().iter().cloned())), &self.bindings()).is_some()
        {
            return Some(Term::new("go", [way.clone()]));
        }
        let door =
            self.facts().with_first("door", 3, from).iter().find(|door| door.args()[1] == *way)?.args()[2]
                .as_atom()?;
        let is_shut = !self.believes("open", [door]) && !self.believes("locked", [door]);
        (is_shut && self.beliefs.in_view().contains(door)).then(|| Term::new("open", [door.into()]))
    }

    /// The same for the first exit toward `id`, if that is elsewhere.
    pub(crate) fn step_toward(&self, id: &Id) -> Option<Term> {
        self.step_through(self.route(self.beliefs.place_of(id).unwrap_or(id)).last()?)
    }

    /// Every leg brings it nearer, and the first is always taken, so asking again and again gets it there.
    pub(crate) fn leg(&self, to: &Id, covered: u32, insists: bool, dice: &mut Dice) -> Leg<'a> {
        let there = self.beliefs.place_of(to).unwrap_or(to);
        if Some(there) != self.beliefs.whereabouts(self.me) {
            // A way that it believes barred is still tried, and the world says why not.
            let step = |exit: &&Fact| {
                self.step_through(exit).unwrap_or_else(|| Term::new("go", [exit.args()[1].clone()]))
            };
            let route = Some(self.route(there)).filter(|route| !route.is_empty());
            return route
                .unwrap_or_else(|| self.search_for(to))
                .last()
                .map(step)
                .map_or(Leg::Lost, Leg::Exit);
        }
        let goal = self.spot_of(to);
        let Some(goal) = self.spots().find(|spot| Some(*spot) == goal) else { return Leg::Arrived };
        let (left, stride) = (self.paces_to(goal), self.stride());
        // Low spirits dawdle and stray, and high ones go nearly straight.
        let whim =
            (stride as i64 * (120 - self.felt("peppy") / 3 - self.felt("happy").min(0) / 2) / 100).max(1);
        let onward = self.spots().filter(|spot| left > stride && !self.is_blocked(spot)).filter_map(|spot| {
            let (length, rest) = (self.paces_to(spot), paces(self.point(spot)?, self.point(goal)?));
            let gain =
                left.checked_sub(rest).filter(|gain| *gain > 0 && u64::from(*gain) * 2 >= length.into())?;
            let score = 4 * i64::from(length.saturating_sub(stride)) - i64::from(gain)
                + self.reluctance(spot, u32::MAX) / 12;
            Some((score + dice.below(whim as usize) as i64, spot, length))
        });
        let (spot, length) = onward.min().map_or((goal, left), |(_, spot, length)| (spot, length));
        match covered > 0 && !insists && covered.saturating_add(length / 2) > self.range() {
            true => Leg::Spent,
            false => Leg::To(spot, length.max(1)),
        }
    }
}
