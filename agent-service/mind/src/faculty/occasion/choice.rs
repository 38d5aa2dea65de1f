//! Decides whether a character goes to an occasion, and whom it asks.

use troupe_model::{Dice, Id, MoodPurpose, Seed};

use crate::cycle::Context;
use crate::memory::episodes::Source;
use crate::memory::occasions::{Occasion, Stage};

/// It goes if its motives add up to this. The numbers here are tuned on the town's party, which most should
/// hear of and far from all should go to.
const WORTH_GOING: i32 = 28;
const INVITED: i32 = 12;
const UNINVITED: i32 = -12;
/// Its own fancy for an occasion lies within this much of 0.
const FANCY: i32 = 30;
const ON_DUTY: i32 = -40;
const BUSY: i32 = -12;
const PROMISED_ELSEWHERE: i32 = -500;

/// Of a hundred people for whom it has no feeling, how many a host, a guest and anybody else of average warmth asks.
const HOST_ASKS: i32 = 65;
const GUEST_ASKS: i32 = 22;
const OTHER_ASKS: i32 = 5;
/// It asks nobody whom it likes this little, and asks nobody to the occasion of such a host.
const DISLIKED: i32 = -20;

/// One thing that draws a character to an occasion, or keeps it away.
pub(super) struct Motive {
    /// Its lines are of the classes `coming_for_NAME` and `absent_for_NAME`.
    pub name: &'static str,
    pub weight: i32,
}

pub(super) struct Decision {
    pub is_going: bool,
    /// Whether it has said so.
    pub is_promised: bool,
    pub motives: Vec<Motive>,
}

impl Decision {
    /// The name of the motive that does most to account for it.
    pub fn reason(&self) -> &'static str {
        let sign = if self.is_going { 1 } else { -1 };
        let agreeing = self.motives.iter().filter(|motive| motive.weight * sign > 0);
        agreeing.max_by_key(|motive| motive.weight * sign).map_or("fancy", |motive| motive.name)
    }
}

/// How outgoing the character is by nature, from -100 to 100.
pub(super) fn sociability(cx: &Context<'_>) -> i32 {
    cx.definitions.felt(&cx.persona.norm, MoodPurpose::WARMTH)
}

/// A stream that is the same whenever this character thinks of this occasion, and differs with the story's seed.
fn inclination(cx: &Context<'_>, occasion: Occasion<'_>) -> Dice {
    Seed(cx.wording_offset.into()).dice(&format!("{} {} {}", cx.me, occasion.id, occasion.day))
}

/// Whether it has said that it will go. A promise is never taken back.
pub(super) fn answer(cx: &Context<'_>, occasion: Occasion<'_>) -> Option<bool> {
    let own = occasion.answers(cx.episodes, cx.now).filter(|answer| answer.actor() == cx.me);
    own.map(|answer| !answer.is_denied).max()
}

/// It keeps to what it has said, except that a new `inviter` may talk it round.
pub(super) fn decide(
    cx: &Context<'_>,
    occasion: Occasion<'_>,
    inviter: Option<&Id>,
    is_busy: bool,
) -> Decision {
    if occasion.host == cx.me {
        return Decision { is_going: true, is_promised: true, motives: Vec::new() };
    }
    let said = answer(cx, occasion);
    let invitation = match (inviter, &occasion.episode.source) {
        (Some(who), _) if who != occasion.host => INVITED + cx.regard(who).liking / 2,
        (None, Source::Told(..)) if said.is_none() => UNINVITED,
        _ => INVITED,
    };
    let clashes = cx.episodes.occasions(cx.facts()).any(|other| {
        (other.id != occasion.id && (other.day, other.part) == (occasion.day, occasion.part))
            && (other.host == cx.me || answer(cx, other) == Some(true))
    });
    let liking = cx.regard(occasion.host).liking;
    let motives = [
        ("host", if liking < 0 { liking * 3 / 2 } else { liking }),
        ("invitation", invitation),
        ("company", sociability(cx) / 2),
        ("fancy", inclination(cx, occasion).below(2 * FANCY as usize + 1) as i32 - FANCY),
        ("duty", ON_DUTY * i32::from(cx.holds("on_duty", [cx.me, occasion.part, occasion.place]))),
        ("business", BUSY * i32::from(is_busy) + PROMISED_ELSEWHERE * i32::from(clashes)),
    ];
    let is_willing = motives.iter().map(|(_, weight)| weight).sum::<i32>() >= WORTH_GOING;
    let motives = motives.into_iter().filter(|(_, weight)| *weight != 0);
    Decision {
        is_going: said.filter(|is_going| *is_going || inviter.is_none()).unwrap_or(is_willing),
        is_promised: said.is_some(),
        motives: motives.map(|(name, weight)| Motive { name, weight }).collect(),
    }
}

/// Whether it would bring `occasion` up with `who`, who is not known to have heard of it.
pub(super) fn would_invite(cx: &Context<'_>, occasion: Occasion<'_>, who: &Id) -> bool {
    let is_known = who == occasion.host
        || occasion.episode.shared.contains(who)
        || cx.beliefs.guest_lists.get(occasion.id).is_some_and(|guests| guests.contains(who))
        || cx.beliefs.in_view().contains(occasion.id);
    if is_known || occasion.stage == Stage::Over {
        return false;
    }
    let (liking, for_host) = (cx.regard(who).liking, cx.regard(occasion.host).liking);
    let keenness = match () {
        () if liking <= DISLIKED => return false,
        () if occasion.host == cx.me => HOST_ASKS + sociability(cx) * 2 / 3,
        () if for_host <= DISLIKED => return false,
        () if decide(cx, occasion, None, false).is_going => GUEST_ASKS + sociability(cx) / 2,
        () => OTHER_ASKS + sociability(cx) / 2,
    };
    (inclination(cx, occasion).fork(who, 0).below(100) as i32) < keenness + liking / 2
}
