//! Finds the behaviour that carries out a `do` or a `go`, or says why there is none.

use std::sync::Arc;

use troupe_logic::{Bindings, Term};
use troupe_model::text::capitalised;
use troupe_model::{Behaviour, Demand, Dice, Giver, Position, Step};

use crate::cycle::{Choice, Context};

impl<'a> Context<'a> {
    /// Its name, to start a sentence with.
    pub(crate) fn name(&self) -> String {
        capitalised(&self.beliefs.called(self.me))
    }

    /// Whether what is done under this direction must be seen through.
    pub(crate) fn insists(&self, under: Option<Position>) -> bool {
        let held = under.and_then(|id| self.constraints.get(id));
        held.is_some_and(|held| held.demand().is_task() && held.direction.giver == Giver::Scenario)
    }

    /// `Me`, and the `Spot` where it stands.
    pub(crate) fn standing(&self) -> Bindings {
        self.scene().spot.iter().fold(self.bindings(), |given, spot| given.with("Spot", spot))
    }

    /// A task overrides rest, and what it has been told to avoid.
    pub(crate) fn undertake(&self, demand: &Demand, dice: &mut Dice) -> Result<Choice, String> {
        match demand {
            Demand::Do(class, whom) => {
                let mut occasions: Vec<Bindings> = self.occasions().collect();
                occasions.retain(|given| {
                    whom.is_none() || given.get("Who").and_then(Term::as_atom) == whom.as_ref()
                });
                let elsewhere = self
                    .spots()
                    .min_by_key(|spot| self.reluctance(spot, self.range() / 4) + dice.below(70) as i64);
                let start = |behaviour: &Arc<Behaviour>| {
                    occasions.iter().find_map(|given| {
                        match self.persona.repertoire.is_a(behaviour, "go_to") {
                            // A gait needs somewhere to go.
                            true => self.possible(behaviour, &given.clone().with("Spot", elsewhere?)),
                            false => self.possible(behaviour, given),
                        }
                    })
                };
                self.best_by(class, dice, start).ok_or_else(|| match (occasions.first(), whom) {
                    (None, Some(whom)) if whom == self.me => {
                        format!("{} needs somebody else for that.", self.name())
                    }
                    (None, Some(whom)) => {
                        let company = troupe_diagnostics::choices(whom, self.company().map(|id| id.as_str()));
                        format!("{} cannot see {} here. {company}", self.name(), self.beliefs.called(whom))
                    }
                    (given, _) => self.excuse(class, given.unwrap_or(&self.bindings())),
                })
            }
            Demand::Go(to, place) if self.can_find(place) => {
                let goals = [place, to].into_iter().skip(usize::from(place == to));
                let steps = goals.map(|goal| Step::Go { to: goal.into(), covered: 0 }).collect();
                Ok(Choice::of("direction.go", steps, self.occasions().next().unwrap_or_default()))
            }
            _ => Err(format!(
                "{} knows no way to {}.",
                self.name(),
                self.beliefs.called(&demand.subject().into())
            )),
        }
    }

    /// Why nothing of `class` can start: in its author's words, or else by the first goal that fails.
    fn excuse(&self, class: &str, given: &Bindings) -> String {
        let repertoire = &self.persona.repertoire;
        let Some(behaviour) = repertoire.all(class).next() else {
            return format!("{} cannot do that.", self.name());
        };
        let barred = self.irrelevant(&behaviour.classes).and_then(|class| repertoire.about(class));
        let (about, when) = barred.map_or((repertoire.about(behaviour.name()), &behaviour.when), |about| {
            (Some(about), &about.when)
        });
        let authored = about.and_then(|about| self.speech(about.otherwise.as_ref()?, &self.bindings(), true));
        authored.unwrap_or_else(|| {
            match self
                .knowledge()
                .unmet(when, given)
                .map(|(index, _)| when.term().conjuncts()[index].bound(given))
            {
                Some(goal) if goal == Term::new("nonvar", [Term::var("Who")]) => {
                    format!("{} has nobody to do that with.", self.name())
                }
                Some(goal) => format!("{} cannot do that now, because `{goal}` is not true.", self.name()),
                None => format!("{} cannot do that now.", self.name()),
            }
        })
    }
}
