//! A cache of what follows from a mind's beliefs. Each part is worked out when it is first needed, and kept until
//! a belief changes. The cache changes no decision.

use std::cell::{OnceCell, RefCell};

use troupe_logic::Query;
use troupe_model::Id;

#[derive(Debug, Clone, Default)]
pub(crate) struct Derived {
    pub place: OnceCell<Option<Id>>,
    /// The version of that place's annotations.
    pub published: OnceCell<Option<i64>>,
    pub nearby: OnceCell<Nearby>,
    /// The people here: the conversation partner first, and then the nearest.
    pub nearest: OnceCell<Box<[Id]>>,
    pub conclusions: RefCell<Vec<(Query, Conclusion)>>,
}

/// Where the character stands, and what else it perceives.
#[derive(Debug, Clone)]
pub(crate) struct Nearby {
    pub spot: Option<Id>,
    pub company: Box<[Id]>,
    pub players: Box<[Id]>,
    /// The things that nobody holds, and that are in nothing else.
    pub lying_about: Box<[Id]>,
}

/// The result of proving a condition.
#[derive(Debug, Clone)]
pub(crate) enum Conclusion {
    /// Given just `Me`, the condition holds and gives no other variable a value, or else it fails.
    OfMe(bool),
    /// The condition fails whoever `Who` is.
    FitsNobody,
}
