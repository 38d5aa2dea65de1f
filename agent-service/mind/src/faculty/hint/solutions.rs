//! Remembers how puzzles were solved, in order to say so and to solve them again.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use troupe_language::{Meaning, ParamKind};
use troupe_logic::{Name, Term};
use troupe_model::{Event, Id, Step};

use crate::cycle::wording::{MEANING, meaning_term};
use crate::cycle::{Choice, Context, appraisal};
use crate::faculty::talk::{Replier, Reply};
use crate::memory::episodes::Episode;

/// Past this many puzzles, the one that it worked on longest ago is forgotten.
const MAX_PUZZLES: usize = 8;
/// The most steps that it tells. A puzzle keeps one for each of its states.
const MOST_TOLD: usize = 4;

/// It leaves this long before it tries the same step on the same thing again.
const RETRY_TICKS: u64 = 300;

/// The intent of its remarks as it goes through a solution. A guide who hears one holds back the next hint.
pub(super) const RECOLLECT: &str = "recollect";

/// By the puzzle's name. They change only on committed events.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Solutions(BTreeMap<Name, Solution>);

#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Solution {
    /// Each state that it has seen the puzzle leave, with the act that last did that. The latest is last.
    steps: Vec<(Name, Episode)>,
    is_solved: bool,
}

impl Solution {
    fn latest(&self) -> u64 {
        self.steps.last().map_or(0, |(_, step)| step.tick.0)
    }
}

impl Solutions {
    /// Keeps `event`, if the world says that it has moved a puzzle on.
    pub fn note(&mut self, cx: &Context<'_>, event: &Event) {
        for class in &event.classes {
            let Some((how @ (Event::ADVANCES | Event::SOLVES), rest)) = class.split_once('.') else {
                continue;
            };
            let Some((puzzle, state)) = rest.split_once('.').filter(|_| appraisal::is_noticed(cx, event))
            else {
                continue;
            };
            let solution = self.0.entry(puzzle.into()).or_default();
            solution.is_solved |= how == Event::SOLVES;
            if let Some(step) = appraisal::of_act(cx, event, false).filter(|_| event.actor.is_some()) {
                solution.steps.retain(|(old, _)| old != state);
                solution.steps.push((state.into(), Episode { shared: Vec::new(), ..step }));
            }
            if self.0.len() > MAX_PUZZLES
                && let Some((stalest, _)) = self.0.iter().min_by_key(|(_, solution)| solution.latest())
            {
                self.0.remove(&stalest.clone());
            }
        }
    }

    /// Says how `puzzle` was solved, or else the one that it saw solved last.
    pub fn tell(&self, replier: &Replier<'_, '_>, puzzle: Option<&Name>) -> Option<Reply> {
        let solved =
            self.0.iter().filter(|(name, one)| one.is_solved && puzzle.is_none_or(|puzzle| puzzle == *name));
        let (_, solution) = solved.max_by_key(|(_, solution)| solution.latest())?;
        let steps = solution.steps.iter().map(|(_, step)| step);
        let mut steps =
            Vec::from_iter(steps.filter(|step| replier.is_open(step) && replier.clause(step).is_some()));
        steps.drain(..steps.len().saturating_sub(MOST_TOLD));
        replier.narrating(&steps, "method", false)
    }

    /// Does what moved `puzzle` on from `state` before. If that has not worked this time, it does the same to the other
    /// things of that kind, since what was hidden in one may now be in another.
    pub fn retrace(&self, cx: &Context<'_>, puzzle: &Name, state: &Name) -> Option<Choice> {
        let solution = self.0.get(puzzle).filter(|solution| solution.is_solved)?;
        let (_, step) = solution.steps.iter().find(|(from, _)| from == state)?;
        let act = step.act().replaced(&|part| (*part == Term::atom("nothing")).then(|| Term::var("_")));
        let params = &cx.definitions.action(act.parts().0)?.params;
        let object = params.iter().zip(act.args()).find_map(|(param, arg)| match (&param.kind, arg) {
            (ParamKind::Thing(class), Term::Atom(id)) => Some((class, id)),
            _ => None,
        });
        let first = object.map(|(_, id)| id).or(step.place.as_ref())?;
        let kind =
            object.map(|(class, _)| class).filter(|class| !["thing", "entity"].contains(&class.as_str()));
        let id_of = |thing: &Id| Name::from(format!("hint.retrace.{puzzle}.{state}.{thing}"));
        let is_untried =
            |thing: &&Id| cx.history.last(&id_of(thing)).is_none_or(|last| cx.now.since(last) > RETRY_TICKS);
        let thing = [first]
            .into_iter()
            .chain(kind.into_iter().flat_map(|class| cx.in_view(class)))
            .find(is_untried)?;
        let class = match () {
            () if thing != first => "retracing_elsewhere",
            () if solution.steps.iter().all(|(from, _)| from != "start") || state == "start" => "retracing",
            () => "retracing_next",
        };
        let with = vec![
            ("Thing".into(), thing.into()),
            (MEANING.into(), meaning_term(&Meaning::new(RECOLLECT, None))),
        ];
        let act =
            act.replaced(&|part| (object.is_some() && part.as_atom() == Some(first)).then(|| thing.into()));
        let steps = vec![
            Step::Call { name: class.into(), with },
            Step::Go { to: thing.into(), covered: 0 },
            Step::Act(vec![act]),
        ];
        Some(Choice::of(id_of(thing).as_str(), steps, cx.bindings()))
    }
}
