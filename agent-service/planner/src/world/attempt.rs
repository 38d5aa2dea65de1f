//! One attempt at a plan, in slices. It tries the simplest means first, and more only if those give no plan.

use troupe_logic::Term;
use troupe_model::Definitions;

use super::brief::Brief;
use super::ground::{STEPS_FOR_A_SOLUTION, TooLarge};
use super::missing;
use super::round::{Means, Round};
use crate::{Plan, Step};

/// The most times that one plan uses an action that makes things.
const MAX_SUPPLY: usize = 8;

pub struct Attempt {
    round: Round,
    /// The partial plan that the last round left.
    stuck: Option<Plan>,
}

impl Attempt {
    pub fn new(definitions: &Definitions, brief: &Brief) -> Self {
        Self { round: Round::new(definitions, brief, Means::SIMPLEST), stuck: None }
    }

    /// Does one slice, and returns the plan if that ends the attempt. Its id and version are the caller's to give.
    pub fn work(&mut self, definitions: &Definitions, brief: &Brief) -> Option<Plan> {
        let mut work = 0;
        loop {
            match self.round.work(brief, &mut work) {
                Ok(None) => return None,
                Ok(Some(plan)) if plan.is_complete || !brief.told.is_empty() => return Some(plan),
                Ok(Some(_)) => {}
                Err(TooLarge) => {
                    let too_hard = || partial(brief, vec![Term::atom("too_hard")], Vec::new());
                    return Some(self.stuck.take().unwrap_or_else(too_hard));
                }
            }
            let Round { means: Means { supply, has_spares }, grounder, .. } = &mut self.round;
            let own = brief.aims.iter().filter(|aim| aim.who == brief.me).map(|aim| &aim.want);
            let before = grounder.relaxed.steps.get();
            let gaps = missing::gaps(grounder, brief, own);
            work += (grounder.relaxed.steps.get() - before) / STEPS_FOR_A_SOLUTION;
            let makes = grounder.moves.iter().any(|next| next.step.made().next().is_some());
            let is_short = gaps.is_empty() || gaps.iter().any(|gap| gap.missing.parts().0 == missing::ENOUGH);
            let wants_spares = is_short || gaps.iter().any(|gap| gap.is_vague);
            // A third of a kind may be needed only because it must differ from the other two.
            let could_gain = *supply == 1
                || (makes && *supply == 2)
                || (wants_spares && !*has_spares)
                || (is_short
                    && (makes || grounder.is_cut_short || !grounder.relaxed.unfolder.counts.is_empty()));
            let acts = gaps.iter().flat_map(|gap| gap.acts.clone()).collect();
            let stuck = match gaps.is_empty() {
                true => partial(brief, brief.aims.iter().map(|aim| aim.want.clone()).collect(), acts),
                false => partial(brief, gaps.into_iter().map(|gap| gap.missing).collect(), acts),
            };
            if !could_gain || *supply >= MAX_SUPPLY {
                return Some(stuck);
            }
            let means = Means { supply: 2 * *supply, has_spares: *has_spares || wants_spares };
            *self = Self { round: Round::new(definitions, brief, means), stuck: Some(stuck) };
        }
    }
}

fn partial(brief: &Brief, missing: Vec<Term>, acts: Vec<Term>) -> Plan {
    let steps = acts.into_iter().map(|act| Step::of(&brief.me, act)).collect();
    Plan { aims: brief.aims.clone(), steps, missing, ..Plan::default() }
}
