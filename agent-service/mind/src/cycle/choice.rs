//! Chooses among the behaviours of a class, by relevance, mood and how lately each was done.

use std::sync::Arc;

use smallvec::SmallVec;
use troupe_logic::{Bindings, Name, Query, Term};
use troupe_model::{Behaviour, Dice, Mood, Step, Tick};

use crate::character::repertoire::{Few, Group, Repertoire};
use crate::cycle::Context;
use crate::cycle::cached;
use crate::cycle::wording;

/// A behaviour suits a mood that is no further than this from its typical one.
const SUITS_WITHIN: i32 = 22;

/// A line that is this near is better than saying the same again.
const LINE_WILL_DO_WITHIN: i32 = 34;

/// A line that is further than this says the opposite of what the character feels.
const CONTRARY_BEYOND: i32 = 50;

/// How far a behaviour with no typical mood is taken to be: it suits, but one made for the mood
/// suits better.
const NEUTRAL_DISTANCE: i32 = 16;

/// Once this many that have never been done are found in a group, the rest of it is not looked at.
const SAMPLE: usize = 24;

/// A behaviour that can start now, with values for its variables.
#[derive(Debug, Clone)]
pub struct Choice {
    pub behaviour: Arc<Behaviour>,
    pub bindings: Bindings,
}

impl Choice {
    /// Steps that a faculty has put together itself.
    pub fn of(id: impl Into<Name>, steps: Vec<Step>, bindings: Bindings) -> Self {
        Self {
            behaviour: Arc::new(Behaviour { id: id.into(), steps, binding: 80, ..Behaviour::default() }),
            bindings,
        }
    }
}

pub(crate) fn mood_distance(cx: &Context<'_>, typical: &Mood) -> i32 {
    let gaps = typical.iter().filter_map(|(name, typical)| {
        Some((typical - cx.mood.get(name)?).abs() * 100 / (100 - cx.definitions.moods.get(name)?).max(1))
    });
    gaps.max().unwrap_or(NEUTRAL_DISTANCE)
}

/// 0 for a typical mood that suits, and else its distance.
pub(crate) fn misfit(cx: &Context<'_>, typical: &Mood) -> i32 {
    Some(mood_distance(cx, typical)).filter(|distance| *distance > SUITS_WITHIN).unwrap_or(0)
}

/// The first of `classes`, or of those above them, whose condition does not hold.
pub(crate) fn irrelevant<'b>(cx: &'b Context<'_>, classes: &'b [Name]) -> Option<&'b Name> {
    let repertoire = &cx.persona.repertoire;
    let fails =
        |class: &&Name| repertoire.condition(class).is_some_and(|when| !cached::holds_of_me(cx, when));
    repertoire.has_conditions().then(|| repertoire.lineage(classes).into_iter().find(fails))?
}

pub(crate) fn has_rested(cx: &Context<'_>, behaviour: &Behaviour) -> bool {
    let is_past = |last| cx.now.since(last) >= behaviour.rest.into();
    behaviour.rest == 0 || cx.last_did(behaviour).is_none_or(is_past)
}

/// `behaviour`, if its condition holds and those of its classes do.
pub(crate) fn possible(cx: &Context<'_>, behaviour: &Arc<Behaviour>, given: &Bindings) -> Option<Choice> {
    possible_by(cx, behaviour, |when| cx.prove(when, given))
}

pub(crate) fn possible_by(
    cx: &Context<'_>,
    behaviour: &Arc<Behaviour>,
    prove: impl FnOnce(&Query) -> Option<Bindings>,
) -> Option<Choice> {
    irrelevant(cx, &behaviour.classes).is_none().then_some(())?;
    prove(&behaviour.when).map(|bindings| Choice { behaviour: behaviour.clone(), bindings })
}

pub(crate) fn allowed(cx: &Context<'_>, behaviour: &Arc<Behaviour>, given: &Bindings) -> Option<Choice> {
    cx.ready(behaviour, given).filter(|_| !cx.constraints.avoids(cx.persona, behaviour))
}

/// Whether the character leaves `line` unsaid this time, for having said it before.
pub(crate) fn is_worn(cx: &Context<'_>, line: &Behaviour, dice: &mut Dice) -> bool {
    cx.persona.repeats < 100 && cx.last_did(line).is_some() && dice.below(100) as u32 >= cx.persona.repeats
}

/// The best line of `class` that is not a gesture, and its words.
pub(crate) fn spoken_line(
    cx: &Context<'_>,
    class: &str,
    given: &Bindings,
    dice: &mut Dice,
) -> Option<(Arc<Behaviour>, String)> {
    let words = |line: &Behaviour| match &line.steps[..] {
        [Step::Act(acts)] if let ("say", [Term::Text(text)]) = acts.first()?.parts() => {
            wording::fill_text(cx, text, given, true)
        }
        _ => None,
    };
    let line = best_by(cx, class, dice, |line| words(line).and_then(|_| allowed(cx, line, given)))?.behaviour;
    words(&line).map(|words| (line, words))
}

/// The best behaviour of `class` that can `start`. Among those that suit the mood, any that has never been done
/// comes first, and then the stalest. If none of them can start, the nearest in mood is taken. But a line of the
/// stock's that suits comes before one of the character's own that is contrary to its mood.
pub(crate) fn best_by(
    cx: &Context<'_>,
    class: &str,
    dice: &mut Dice,
    start: impl Fn(&Arc<Behaviour>) -> Option<Choice>,
) -> Option<Choice> {
    let best = best_in(cx, &cx.persona.repertoire, class, dice, &start)?;
    let is_contrary = |choice: &Choice| {
        choice.behaviour.id.starts_with("voice.")
            && mood_distance(cx, &choice.behaviour.mood) > CONTRARY_BEYOND
    };
    let stock = cx.persona.repertoire.stock().filter(|_| is_contrary(&best));
    let plainer = stock.and_then(|stock| best_in(cx, &stock.repertoire, class, dice, &start));
    Some(plainer.filter(|line| !is_contrary(line)).unwrap_or(best))
}

fn best_in(
    cx: &Context<'_>,
    repertoire: &Repertoire,
    class: &str,
    dice: &mut Dice,
    start: &impl Fn(&Arc<Behaviour>) -> Option<Choice>,
) -> Option<Choice> {
    let groups = repertoire.groups(class, |when| cached::holds_of_me(cx, when)).into_iter();
    let mut groups: Few<Weighed<'_>> =
        groups.map(|group| Weighed::new(group, mood_distance(cx, &group.mood))).collect();
    groups.sort_by_key(|weighed| weighed.misfit);
    groups.chunk_by(|a, b| a.misfit == b.misfit).find_map(|tier| {
        let mut ranked = Ranked::new();
        if tier.iter().any(|weighed| weighed.group.members.len() > SAMPLE) {
            rank(cx, tier, SAMPLE, dice, &mut ranked);
            ranked.retain(|(rank, _)| rank.staleness.is_none());
        }
        first_that_starts(&mut ranked, start).or_else(|| {
            rank(cx, tier, usize::MAX, dice, &mut ranked);
            first_that_starts(&mut ranked, start)
        })
    })
}

fn rank<'g>(cx: &Context<'_>, tier: &[Weighed<'g>], enough: usize, dice: &mut Dice, ranked: &mut Ranked<'g>) {
    let repertoire = &cx.persona.repertoire;
    ranked.clear();
    for Weighed { group, distance, .. } in tier {
        let (early, late) = group.members.split_at(dice.below(group.members.len()));
        let mut unused = 0;
        for (print, behaviour) in
            late.iter().chain(early).filter(|(_, behaviour)| !repertoire.hides(behaviour))
        {
            // The time is blurred by a share of its age, so that a second round has a new order. A
            // line must wait its turn.
            let blur = if group.is_lines { 0 } else { dice.below(30) as u64 };
            let staleness = cx.history.last_by(*print).map(|last| last + blur * cx.now.since(last) / 100);
            let (is_unsuited, distance) = (*distance > SUITS_WITHIN, distance + dice.below(40) as i32);
            ranked.push((Standing { staleness, is_unsuited, distance }, behaviour));
            unused += usize::from(staleness.is_none());
            if unused == enough {
                break;
            }
        }
    }
}

/// A group, and how far it is from the present mood.
struct Weighed<'g> {
    group: &'g Group,
    distance: i32,
    /// 0 if it will do, and else its distance.
    misfit: i32,
}

impl<'g> Weighed<'g> {
    fn new(group: &'g Group, distance: i32) -> Self {
        let will_do = distance <= if group.is_lines { LINE_WILL_DO_WITHIN } else { SUITS_WITHIN };
        Self { group, distance, misfit: if will_do { 0 } else { distance } }
    }
}

/// The least is the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Standing {
    staleness: Option<Tick>,
    is_unsuited: bool,
    distance: i32,
}

type Ranked<'g> = SmallVec<[(Standing, &'g Arc<Behaviour>); 96]>;

/// The best of `ranked` that can start. That is usually the very best, so the rest are sorted only if it cannot.
fn first_that_starts(
    ranked: &mut Ranked<'_>,
    start: impl Fn(&Arc<Behaviour>) -> Option<Choice>,
) -> Option<Choice> {
    let first = (0..ranked.len()).min_by_key(|index| ranked[*index].0)?;
    start(ranked[first].1).or_else(|| {
        ranked.remove(first);
        ranked.sort_by_key(|(standing, _)| *standing);
        ranked.iter().find_map(|(_, behaviour)| start(behaviour))
    })
}

/// Whether the behaviour with this id is one by which the library's day moves a character about.
pub(crate) fn is_routine(cx: &Context<'_>, id: &Name) -> bool {
    let has_class = |thread: &Arc<Behaviour>| thread.classes.iter().any(|class| class == "daily_routine");
    id.starts_with("own.thread.") && cx.persona.repertoire.find(id).is_some_and(has_class)
}
