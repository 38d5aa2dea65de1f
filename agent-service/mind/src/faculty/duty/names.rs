//! Finds what a duty names that its world has not got, as after an edit or a move from another world.

use std::collections::BTreeSet;

use troupe_language::ParamKind;
use troupe_logic::{Name, Term, Use, uses};
use troupe_model::{Behaviour, Definitions, Step};
use troupe_vocabulary::OF_FREE_NAMES;

use super::Duty;
use crate::cycle::Context;

impl Duty {
    /// The names in a learned duty that mean nothing here. `troupe check` vouches for those in an authored one.
    pub(crate) fn missing_names<'a>(&'a self, cx: &'a Context<'_>) -> impl Iterator<Item = &'a Name> {
        let unlisted = self.unlisted.get_or_init(|| match &self.taught {
            // An older world does not list its names.
            Some(taught) if !cx.definitions.ids.is_empty() => {
                self.unlisted_in(cx.definitions).into_iter().filter(|name| *name != taught.by).collect()
            }
            _ => Vec::new(),
        });
        // Players and engines bring names of their own.
        unlisted.iter().filter(|name| {
            !cx.is_a(name, "player") && cx.facts().with_second("colour", 2, &(*name).into()).is_empty()
        })
    }

    pub(crate) fn fits(&self, cx: &Context<'_>) -> bool {
        !self.is_dormant && self.missing_names(cx).next().is_none()
    }

    /// Whether it was learned in this story, and an edit has since removed something that it names.
    pub(crate) fn is_outdated(&self, cx: &Context<'_>) -> bool {
        self.written.is_none() && !self.fits(cx)
    }

    fn unlisted_in(&self, definitions: &Definitions) -> BTreeSet<Name> {
        let Definitions { ids, words, colours, theory, .. } = definitions;
        let is_made = |name: &Name| {
            name.rsplit_once('_')
                .is_some_and(|(class, number)| number.parse::<u64>().is_ok() && theory.ontology.has(class))
        };
        let is_id = |name: &Name| ids.contains(name) || is_made(name);
        let is_word = |name: &Name| is_id(name) || words.contains(name) || colours.contains(name);
        let mut unlisted = BTreeSet::new();
        let mut need = |name: Option<&Name>, is_listed: &dyn Fn(&Name) -> bool| {
            unlisted.extend(name.filter(|name| !is_listed(name)).cloned());
        };

        let mut conditions = Vec::from_iter(self.clauses().map(|clause| clause.body().clone()));
        conditions.push(self.when.term().clone());
        for step in (Behaviour { steps: self.steps.clone(), ..Behaviour::default() }).all_steps() {
            match step {
                Step::If { when, .. } | Step::Roam(when) => conditions.push(when.term().clone()),
                Step::Go { to, .. } => need(to.as_atom(), &is_id),
                Step::Act(acts) | Step::Voiced { acts, .. } => {
                    for act in acts {
                        let params = definitions.action(act.parts().0).map(|action| &action.params);
                        need(act.name(), &|_| params.is_some_and(|params| params.len() >= act.args().len()));
                        for (param, arg) in params.into_iter().flatten().zip(act.args()) {
                            match param.kind {
                                ParamKind::Word => {}
                                ParamKind::Thing(_) => need(arg.as_atom(), &is_id),
                                _ => need(arg.as_atom(), &is_word),
                            }
                        }
                    }
                }
                _ => {}
            }
        }
        let helpers = self.clauses().filter(|clause| !self.defines(clause));
        let own = BTreeSet::from_iter(helpers.filter_map(|clause| clause.head().predicate()));
        for used in uses(&Term::all(conditions)) {
            match used {
                Use::Goal(goal) if goal.predicate().is_none_or(|called| !own.contains(&called)) => {
                    need(goal.name(), &is_word);
                    let (name, args) = goal.parts();
                    let is_spatial = matches!(name, "in" | "inside" | "outside");
                    for arg in args.iter().take(if OF_FREE_NAMES.contains(&name) { 1 } else { args.len() }) {
                        need(arg.as_atom(), if is_spatial { &is_id } else { &is_word });
                    }
                }
                Use::Class(class) => need(Some(class), &|class| theory.ontology.has(class)),
                Use::Goal(_) | Use::Gauge(_) => {}
            }
        }
        unlisted
    }
}
