//! What follows from a mind's beliefs. Each part is worked out when it is first needed, and then kept until
//! a belief changes. Keeping it changes no decision.

use std::cell::{OnceCell, RefCell};

use troupe_logic::{Bindings, Query, Term};
use troupe_model::Id;

use crate::cycle::Context;

/// Past this many conditions, the rest are proved each time.
const MAX_CONCLUSIONS: usize = 64;

#[derive(Debug, Clone, Default)]
pub(crate) struct Outlook {
    pub place: OnceCell<Option<Id>>,
    /// The version of that place's annotations.
    pub published: OnceCell<Option<i64>>,
    scene: OnceCell<Scene>,
    /// The company, its partner first and then by nearness.
    nearest: OnceCell<Box<[Id]>>,
    conclusions: RefCell<Vec<(Query, Conclusion)>>,
}

/// Where it stands, what else it perceives, and what every decision asks about itself.
#[derive(Debug, Clone)]
pub(crate) struct Scene {
    pub spot: Option<Id>,
    pub company: Box<[Id]>,
    pub players: Box<[Id]>,
    /// The things that nobody holds, and that are in nothing else.
    pub lying_about: Box<[Id]>,
    /// Whether it has claimed a job, and whether it has come by any role through lessons.
    pub has_claim: bool,
    pub has_achieved: bool,
}

#[derive(Debug, Clone)]
enum Conclusion {
    /// Given just `Me`, it holds and gives no other variable a value, or else it fails.
    OfMe(bool),
    FitsNoOccasion,
}

impl<'a> Context<'a> {
    pub(crate) fn scene(&self) -> &'a Scene {
        self.beliefs.outlook.scene.get_or_init(|| {
            let holder = |id: &Id| self.facts().value("in", id).and_then(Term::as_atom);
            let lies_about = |id: &&Id| holder(id).is_some_and(|holder| self.is_a(holder, "place"));
            Scene {
                spot: self.spot_of(self.me).cloned(),
                company: self.in_view("person").cloned().collect(),
                players: self.in_view("player").cloned().collect(),
                lying_about: self.in_view("thing").filter(lies_about).cloned().collect(),
                has_claim: !self.facts().with_first("busy_with", 3, &self.me.into()).is_empty(),
                has_achieved: self.facts().value("achieved", self.me).is_some(),
            }
        })
    }

    /// Values for `Who` and the like, the likeliest first: its partner, the others by nearness, nobody.
    pub(crate) fn occasions(&self) -> impl Iterator<Item = Bindings> + use<'a> {
        let nearest = self.beliefs.outlook.nearest.get_or_init(|| {
            let mut company = self.scene().company.clone();
            company.sort_by_cached_key(|id| (self.beliefs.partner() != Some(id), self.paces_to(id)));
            company
        });
        let alone = self.standing();
        let whom = nearest.iter().map(Some).chain([None]);
        whom.map(move |who| who.into_iter().fold(alone.clone(), |given, who| given.with("Who", who)))
    }

    /// The first proof of `query` for the first occasion that has one.
    pub(crate) fn prove_for_somebody(&self, query: &Query) -> Option<Bindings> {
        if self
            .recalled(query, |conclusion| matches!(conclusion, Conclusion::FitsNoOccasion).then_some(()))
            .is_some()
        {
            return None;
        }
        let prove = || self.occasions().find_map(|given| self.prove(query, &given));
        self.concluding(query, prove, |found| found.is_none().then_some(Conclusion::FitsNoOccasion))
    }

    /// The first proof of `query`, given just `Me`.
    pub(crate) fn prove_of_me(&self, query: &Query) -> Option<Bindings> {
        match self.recalled_of_me(query) {
            Some(holds) => holds.then(|| self.bindings()),
            None => self.concluding(
                query,
                || self.prove(query, &self.bindings()),
                |found| match found {
                    Some(found) if found.iter().count() > 1 => None,
                    _ => Some(Conclusion::OfMe(found.is_some())),
                },
            ),
        }
    }

    pub(crate) fn holds_of_me(&self, query: &Query) -> bool {
        self.recalled_of_me(query).unwrap_or_else(|| self.prove_of_me(query).is_some())
    }

    fn recalled_of_me(&self, query: &Query) -> Option<bool> {
        let of_me = |conclusion: &Conclusion| {
            if let Conclusion::OfMe(holds) = conclusion { Some(*holds) } else { None }
        };
        if query.is_empty() { Some(true) } else { self.recalled(query, of_me) }
    }

    fn recalled<T>(&self, query: &Query, read: impl Fn(&Conclusion) -> Option<T>) -> Option<T> {
        let conclusions = self.beliefs.outlook.conclusions.borrow();
        conclusions.iter().filter(|(known, _)| known.is(query)).find_map(|(_, conclusion)| read(conclusion))
    }

    fn concluding(
        &self,
        query: &Query,
        prove: impl FnOnce() -> Option<Bindings>,
        conclude: impl FnOnce(&Option<Bindings>) -> Option<Conclusion>,
    ) -> Option<Bindings> {
        self.is_passing.set(false);
        let (found, mut conclusions) = (prove(), self.beliefs.outlook.conclusions.borrow_mut());
        if !self.is_passing.get() && conclusions.len() < MAX_CONCLUSIONS {
            conclusions.extend(conclude(&found).map(|conclusion| (query.clone(), conclusion)));
        }
        found
    }
}
