//! Finds a way, one leg at a time. How far and how straight depend on mood (Hayes-Roth and van
//! Gent, section 3), as it is when each leg starts.

use std::collections::BTreeMap;

use troupe_logic::{Fact, Query, Term};
use troupe_model::{Dice, Id, MoodPurpose, Percept};

use crate::cycle::Context;
use crate::cycle::choice;

pub(crate) enum Leg<'a> {
    Arrived,
    /// The act that takes an exit or opens its door, on the way to another place.
    Exit(Term),
    /// A spot, and the distance to it.
    To(&'a Id, u32),
    /// It has gone as far as its mood allows.
    Spent,
    Lost,
}

type Point = (i64, i64);

fn length_between(a: Point, b: Point) -> u32 {
    let side = |a: i64, b: i64| u128::from(a.abs_diff(b)).pow(2);
    side(a.0, b.0).saturating_add(side(a.1, b.1)).isqrt().try_into().unwrap_or(u32::MAX)
}

fn feeling(cx: &Context<'_>, purpose: MoodPurpose) -> i64 {
    cx.definitions.felt(&cx.mood, purpose).into()
}

/// How far the character will go in one journey: from a fifth of its usual range when it is exhausted, to
/// three times that range when it is at its peppiest.
pub(crate) fn range(cx: &Context<'_>) -> u32 {
    let energy = feeling(cx, MoodPurpose::JOURNEY_LENGTH);
    let per_cent = 100 + if energy < 0 { energy * 4 / 5 } else { energy * 2 };
    (i64::from(cx.persona.range) * per_cent / 100) as u32
}

/// The longest leg that it likes, from 15 to 35 per cent of its usual range.
fn stride(cx: &Context<'_>) -> u32 {
    (i64::from(cx.persona.range) * (25 + feeling(cx, MoodPurpose::JOURNEY_LENGTH) / 10) / 100) as u32
}

fn point(cx: &Context<'_>, spot: &Id) -> Option<Point> {
    match cx.facts().with_first("position", 3, &spot.into()).first()?.args() {
        [_, Term::Int(x), Term::Int(y)] => Some((*x, *y)),
        _ => None,
    }
}

/// The spot that `id` is, or is at, or is held at.
pub(crate) fn spot_of<'a>(cx: &Context<'a>, id: &'a Id) -> Option<&'a Id> {
    let facts = cx.facts();
    let mut holders = std::iter::successors(Some(id), |id| facts.value("in", id)?.as_atom()).take(64);
    holders.find_map(|id| point(cx, id).map(|_| id).or_else(|| facts.value("spot", id)?.as_atom()))
}

/// How far away `id` is in this place. Without spots, everything is at hand.
pub(crate) fn distance_to(cx: &Context<'_>, id: &Id) -> u32 {
    let point = |id| point(cx, spot_of(cx, id)?);
    point(cx.me).zip(point(id)).map_or(0, |(here, there)| length_between(here, there))
}

/// The other spots here.
pub(crate) fn spots<'a, 'b>(cx: &'b Context<'a>) -> impl Iterator<Item = &'a Id> + use<'a, 'b> {
    let here = spot_of(cx, cx.me);
    cx.in_view("spot").filter(move |spot| Some(*spot) != here)
}

/// How little a spot appeals just now: it may not suit the mood, or be beyond `reach`, or be taken.
pub(crate) fn reluctance(cx: &Context<'_>, spot: &Id, reach: u32) -> i64 {
    let tempers = cx.facts().with_first("suits", 2, &spot.into()).iter();
    let tempers = tempers.filter_map(|fact| cx.definitions.tempers.get(fact.args()[1].as_atom()?));
    let unsuited = tempers.map(|temper| choice::mood_distance(cx, temper)).min().unwrap_or(25);
    let is_taken = cx.facts().subjects("spot", spot).any(|other| cx.is_a(other, "person"));
    i64::from(3 * unsuited)
        + 4 * i64::from(distance_to(cx, spot).saturating_sub(reach))
        + 30 * i64::from(is_taken)
}

/// Whether its body has lately failed to get there.
pub(crate) fn is_blocked(cx: &Context<'_>, spot: &Id) -> bool {
    cx.facts().contains(&Fact::new("senses", [cx.me, &Percept::BLOCKED, spot].map(Term::from)))
}

/// Whether it should let `who` come to it. Two who make for each other can change places for ever, so
/// one of them stands still.
pub(crate) fn has_crossed(cx: &Context<'_>, who: &Id, left: &Id) -> bool {
    let is_there = spot_of(cx, who) == Some(left) && spot_of(cx, cx.me) != Some(left);
    is_there && cx.me > who && cx.is_a(who, "character")
}

/// Whether it knows of any way to `id`.
pub(crate) fn can_find(cx: &Context<'_>, id: &Id) -> bool {
    let there = cx.beliefs.place_of(id).unwrap_or(id);
    Some(there) == cx.beliefs.whereabouts(cx.me) || !route(cx, there).is_empty()
}

/// The exits on the shortest way that it knows, the last first.
pub(crate) fn route<'a>(cx: &Context<'a>, there: &Id) -> Vec<&'a Fact> {
    let Some(here) = cx.beliefs.whereabouts(cx.me) else { return Vec::new() };
    let (mut came_by, mut places, mut next) = (BTreeMap::<&Id, &Fact>::new(), vec![here], 0);
    while let Some(place) = places.get(next).copied() {
        next += 1;
        for exit in cx.facts().with_first("exit", 3, &place.into()) {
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
fn search_for<'a>(cx: &Context<'a>, id: &Id) -> Vec<&'a Fact> {
    let is_unseen = |id: &&Id| cx.facts().value("kind", id).is_none();
    let exits = cx.facts().all("exit", 3).iter().filter(|_| is_unseen(&id));
    let routes = exits.filter_map(|exit| exit.args()[2].as_atom()).filter(is_unseen).map(|to| route(cx, to));
    routes.filter(|route| !route.is_empty()).min_by_key(Vec::len).unwrap_or_default()
}

/// The act that takes `exit`, or that opens its door. `None` if it believes that neither would work.
pub(crate) fn step_through(cx: &Context<'_>, exit: &Fact) -> Option<Term> {
    let [from, way, _] = exit.args() else { return None };
    if cx.prove(&Query::new(Term::new("way", exit.args().iter().cloned())), &cx.bindings()).is_some() {
        return Some(Term::new("go", [way.clone()]));
    }
    let door = cx.facts().with_first("door", 3, from).iter().find(|door| door.args()[1] == *way)?.args()[2]
        .as_atom()?;
    let is_shut = !cx.believes("open", [door]) && !cx.believes("locked", [door]);
    (is_shut && cx.beliefs.in_view().contains(door)).then(|| Term::new("open", [door.into()]))
}

/// [`step_through`] for the first exit toward `id`, if that is elsewhere.
pub(crate) fn step_toward(cx: &Context<'_>, id: &Id) -> Option<Term> {
    step_through(cx, route(cx, cx.beliefs.place_of(id).unwrap_or(id)).last()?)
}

/// The next leg of a journey to `to`. Every leg ends nearer and the first is always taken, so repeating the
/// journey always arrives.
pub(crate) fn leg<'a>(cx: &Context<'a>, to: &Id, covered: u32, insists: bool, dice: &mut Dice) -> Leg<'a> {
    let there = cx.beliefs.place_of(to).unwrap_or(to);
    if Some(there) != cx.beliefs.whereabouts(cx.me) {
        // A way that it believes barred is still tried, and the world says why not.
        let step = |exit: &&Fact| {
            step_through(cx, exit).unwrap_or_else(|| Term::new("go", [exit.args()[1].clone()]))
        };
        let route = Some(route(cx, there)).filter(|route| !route.is_empty());
        return route.unwrap_or_else(|| search_for(cx, to)).last().map(step).map_or(Leg::Lost, Leg::Exit);
    }
    let goal = spot_of(cx, to);
    let Some(goal) = spots(cx).find(|spot| Some(*spot) == goal) else { return Leg::Arrived };
    let (left, stride) = (distance_to(cx, goal), stride(cx));
    // Low spirits dawdle and stray, and high ones go nearly straight.
    let whim = (stride as i64
        * (120
            - feeling(cx, MoodPurpose::JOURNEY_HASTE) / 3
            - feeling(cx, MoodPurpose::JOURNEY_SPIRITS).min(0) / 2)
        / 100)
        .max(1);
    let onward = spots(cx).filter(|spot| left > stride && !is_blocked(cx, spot)).filter_map(|spot| {
        let (length, rest) = (distance_to(cx, spot), length_between(point(cx, spot)?, point(cx, goal)?));
        let gain =
            left.checked_sub(rest).filter(|gain| *gain > 0 && u64::from(*gain) * 2 >= length.into())?;
        let score = 4 * i64::from(length.saturating_sub(stride)) - i64::from(gain)
            + reluctance(cx, spot, u32::MAX) / 12;
        Some((score + dice.below(whim as usize) as i64, spot, length))
    });
    let (spot, length) = onward.min().map_or((goal, left), |(_, spot, length)| (spot, length));
    match covered > 0 && !insists && covered.saturating_add(length / 2) > range(cx) {
        true => Leg::Spent,
        false => Leg::To(spot, length.max(1)),
    }
}
