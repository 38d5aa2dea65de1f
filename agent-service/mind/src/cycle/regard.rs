//! What a character thinks of somebody now: what its author or a director has set, and what has happened since.

use troupe_logic::Name;
use troupe_model::{Id, Mood, MoodPurpose};

use crate::character::spec::Relation;
use crate::cycle::Context;

/// Where a written friend's liking and trust start. An adversary's start as far below 0.
const WRITTEN: i32 = 50;

/// From this much liking somebody becomes a friend, and from as little an adversary.
const BECOMES: i32 = 45;

/// From this much learned dislike, somebody's company sours the mood.
const SOURS: i32 = -20;

/// Familiarity runs from 0 to 100, and the others from -100.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Regard {
    pub familiarity: i32,
    pub liking: i32,
    pub trust: i32,
}

/// What its author or a director has said that `who` is to it.
fn set_relation<'a>(cx: &Context<'a>, who: &Id) -> Option<&'a str> {
    let written = || Some(Relation::NAMES[cx.persona.toward.get(who)?.relation? as usize]);
    cx.edits.get(|| format!("toward.{who}.relation")).map(Name::as_str).or_else(written)
}

/// People are trusted more for being known and liked.
pub(crate) fn regard(cx: &Context<'_>, who: &Id) -> Regard {
    let (known, start) = match set_relation(cx, who) {
        Some("friend") => (WRITTEN, WRITTEN),
        Some("adversary") => (WRITTEN, -WRITTEN),
        _ => (0, 0),
    };
    let learned = cx.bonds.with(who).map_or_else(Regard::default, |bond| Regard {
        familiarity: bond.familiarity.into(),
        liking: bond.liking(cx.now),
        trust: bond.trust(cx.now),
    });
    Regard {
        familiarity: (known + learned.familiarity).min(100),
        liking: (start + learned.liking).clamp(-100, 100),
        trust: (start + learned.trust + learned.liking / 3 + learned.familiarity / 4).clamp(-100, 100),
    }
}

/// What `who` has become to it in play, unless its author or a director has said what they are.
pub(crate) fn learned_relation(cx: &Context<'_>, who: &Id) -> Option<Relation> {
    let liking = cx.bonds.with(who)?.liking(cx.now);
    let relation = if liking > 0 { Relation::Friend } else { Relation::Adversary };
    (liking.abs() >= BECOMES && set_relation(cx, who).is_none()).then_some(relation)
}

/// What `who` is to it: one of [`Relation::NAMES`].
pub(crate) fn relation<'a>(cx: &Context<'a>, who: &Id) -> &'a str {
    set_relation(cx, who)
        .unwrap_or_else(|| Relation::NAMES[learned_relation(cx, who).unwrap_or_default() as usize])
}

/// How the company of whoever it has come to dislike most shifts its mood. That makes a grudge show in all its lines.
pub(crate) fn resentment(cx: &Context<'_>) -> Option<Mood> {
    let here = cx.bonds.iter().filter(|(who, bond)| bond.liking < 0 && cx.beliefs.in_view().contains(*who));
    let least = here.map(|(_, bond)| bond.liking(cx.now)).min().filter(|liking| *liking <= SOURS)?;
    // Whole tens, so that the mood is not anchored anew with each point that fades.
    let liking = least / 10 * 10;
    Some(
        cx.definitions.feels([(MoodPurpose::PLAN_ANGER, -liking * 3 / 2), (MoodPurpose::WARMTH, liking / 2)]),
    )
}
