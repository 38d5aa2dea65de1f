//! Makes a journey, one leg at a time. How far and how straight depend on mood (Hayes-Roth and van
//! Gent, section 3), as it is when each leg starts.

use troupe_logic::{Fact, Term};
use troupe_model::{Dice, Id, MoodPurpose, Percept};

use crate::cycle::Context;
use crate::cycle::choice;
use crate::cycle::routes::{self, Heading};

pub(crate) enum Leg<'a> {
    Arrived,
    /// The act that takes an exit or opens its door, on the way to another place.
    Exit(Term),
    /// A spot, and the distance to it.
    To(&'a Id, u32),
    /// It has gone as far as its mood allows.
    Spent,
    /// It has looked everywhere that it can.
    NotFound,
    /// Its goal has gone from where it was.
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

/// The next leg of a journey to `to`. Every leg ends nearer and the first is always taken, so repeating the
/// journey always arrives.
pub(crate) fn leg<'a>(cx: &Context<'a>, to: &Id, covered: u32, insists: bool, dice: &mut Dice) -> Leg<'a> {
    match routes::heading(cx, to) {
        Heading::Here => {}
        Heading::Onward(act) => return Leg::Exit(act),
        Heading::NotFound => return Leg::NotFound,
        Heading::Gone => return Leg::Lost,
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
