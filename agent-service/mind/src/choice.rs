//! Chooses among the behaviours of a class, by relevance, mood and how lately each was done.

use std::sync::Arc;

use troupe_logic::{Bindings, Name, Term};
use troupe_model::{Behaviour, Dice, Mood, Step};

use crate::Context;
use crate::repertoire::Group;

/// A behaviour suits a mood that is no further than this from its typical one.
const SUITS_WITHIN: i32 = 22;

/// A line that is this near is better than saying the same again.
const LINE_WILL_DO_WITHIN: i32 = 34;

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

impl Context<'_> {
    /// How far the present mood is from a behaviour's typical one, from 0 to 100, on the
    /// dimension where they differ most.
    pub fn distance(&self, behaviour: &Behaviour) -> i32 {
        self.distance_to(&behaviour.mood)
    }

    pub(crate) fn distance_to(&self, typical: &Mood) -> i32 {
        let gaps = typical.iter().filter_map(|(name, typical)| {
            Some((typical - self.mood.get(name)?).abs() * 100 / (100 - self.lore.moods.get(name)?).max(1))
        });
        gaps.max().unwrap_or(NEUTRAL_DISTANCE)
    }

    /// 0 for a typical mood that suits, and else its distance.
    pub(crate) fn misfit(&self, typical: &Mood) -> i32 {
        Some(self.distance_to(typical)).filter(|distance| *distance > SUITS_WITHIN).unwrap_or(0)
    }

    pub fn suits(&self, behaviour: &Behaviour) -> bool {
        self.misfit(&behaviour.mood) == 0
    }

    /// The first of `classes`, or of those above them, whose condition does not hold.
    pub(crate) fn irrelevant<'b>(&'b self, classes: &'b [Name]) -> Option<&'b Name> {
        let repertoire = &self.persona.repertoire;
        let fails = |class: &&Name| {
            let when = repertoire.about(class).map(|about| &about.when).filter(|when| !when.is_empty());
            when.is_some_and(|when| self.prove(when, &self.bindings()).is_none())
        };
        repertoire.lineage(classes).into_iter().find(fails)
    }

    /// `behaviour`, if it has rested and is relevant.
    pub fn ready(&self, behaviour: &Arc<Behaviour>, given: &Bindings) -> Option<Choice> {
        if self.last_did(behaviour).is_some_and(|last| self.now.since(last) < behaviour.rest.into()) {
            return None;
        }
        self.possible(behaviour, given)
    }

    /// `behaviour`, if its condition holds and those of its classes do.
    pub(crate) fn possible(&self, behaviour: &Arc<Behaviour>, given: &Bindings) -> Option<Choice> {
        self.irrelevant(&behaviour.classes).is_none().then_some(())?;
        Some(Choice { behaviour: behaviour.clone(), bindings: self.prove(&behaviour.when, given)? })
    }

    /// The best of `class` that can start, and that it has not been told to avoid.
    pub fn best(&self, class: &str, given: &Bindings, dice: &mut Dice) -> Option<Choice> {
        self.best_by(class, dice, |behaviour| self.allowed(behaviour, given))
    }

    pub(crate) fn allowed(&self, behaviour: &Arc<Behaviour>, given: &Bindings) -> Option<Choice> {
        self.ready(behaviour, given).filter(|_| !self.constraints.avoids(self.persona, behaviour))
    }

    /// The best line of `class` that is not a gesture, and its words.
    pub(crate) fn spoken_line(
        &self,
        class: &str,
        given: &Bindings,
        dice: &mut Dice,
    ) -> Option<(Arc<Behaviour>, String)> {
        let words = |line: &Behaviour| match &line.steps[..] {
            [Step::Act(acts)] if let ("say", [Term::Text(text)]) = acts.first()?.parts() => {
                self.speech(text, given, true)
            }
            _ => None,
        };
        let line =
            self.best_by(class, dice, |line| words(line).and_then(|_| self.allowed(line, given)))?.behaviour;
        words(&line).map(|words| (line, words))
    }

    /// Of those that suit the mood, none is repeated while another has never been done, and then the
    /// stalest come first. If none that suits can `start`, the nearest is taken.
    pub(crate) fn best_by(
        &self,
        class: &str,
        dice: &mut Dice,
        start: impl Fn(&Arc<Behaviour>) -> Option<Choice>,
    ) -> Option<Choice> {
        let relevant =
            |when: &troupe_logic::Query| when.is_empty() || self.prove(when, &self.bindings()).is_some();
        let groups = self.persona.repertoire.groups(class, relevant).into_iter();
        let mut groups: Vec<(i32, &Group)> = groups
            .map(|group| match self.misfit(&group.mood) {
                ..=LINE_WILL_DO_WITHIN if group.is_lines => (0, group),
                misfit => (misfit, group),
            })
            .collect();
        groups.sort_by_key(|(misfit, _)| *misfit);
        groups.chunk_by(|a, b| a.0 == b.0).find_map(|tier| {
            let is_large = tier.iter().any(|(_, group)| group.behaviours.len() > SAMPLE);
            let sampled = is_large.then(|| self.ranked(tier, SAMPLE, dice));
            let unused =
                sampled.into_iter().flatten().take_while(|behaviour| self.last_did(behaviour).is_none());
            unused
                .into_iter()
                .find_map(&start)
                .or_else(|| self.ranked(tier, usize::MAX, dice).into_iter().find_map(&start))
        })
    }

    fn ranked<'g>(
        &self,
        tier: &[(i32, &'g Group)],
        enough: usize,
        dice: &mut Dice,
    ) -> Vec<&'g Arc<Behaviour>> {
        let mut ranked = Vec::new();
        for (_, group) in tier {
            let (distance, mut unused) = (self.distance_to(&group.mood), 0);
            let (early, late) = group.behaviours.split_at(dice.below(group.behaviours.len()));
            for behaviour in
                late.iter().chain(early).filter(|behaviour| !self.persona.repertoire.hides(behaviour))
            {
                // The time is blurred by a share of its age, so that a second round has a new order. A
                // line must wait its turn.
                let blur = if group.is_lines { 0 } else { dice.below(30) as u64 };
                let staleness = self.last_did(behaviour).map(|last| last + blur * self.now.since(last) / 100);
                ranked.push((
                    (staleness, distance > SUITS_WITHIN, distance + dice.below(40) as i32),
                    behaviour,
                ));
                unused += usize::from(staleness.is_none());
                if unused == enough {
                    break;
                }
            }
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.into_iter().map(|(_, behaviour)| behaviour).collect()
    }
}
