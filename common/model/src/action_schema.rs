//! What an action needs and changes, as a world tells it to a mind that plans.

use serde::{Deserialize, Serialize};
use troupe_logic::{Name, Term};

use crate::Id;

/// Its variables are `Actor`, the parameters of its [`Signature`](crate::Signature), and whatever its
/// conditions bind.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ActionSchema {
    pub act: Name,
    /// The only place where it can be done.
    pub place: Option<Id>,
    /// Only those who have been told of it know it.
    pub is_secret: bool,
    pub needs: Term,
    /// Conditions under which it is refused.
    pub refusals: Vec<Term>,
    /// Conditions and effects, of which the first that holds applies. The last always holds.
    pub cases: Vec<(Term, Vec<Term>)>,
}

impl ActionSchema {
    pub fn to_term(&self) -> Term {
        let cases =
            self.cases.iter().map(|(when, then)| Term::new("case", [when.clone(), Term::list(then.clone())]));
        let args = [
            (&self.act).into(),
            Term::list(self.place.iter().map(Term::from)),
            Term::atom(if self.is_secret { "secret" } else { "open" }),
            self.needs.clone(),
            Term::list(self.refusals.clone()),
            Term::list(cases),
        ];
        Term::new("action", args)
    }

    pub fn from_term(term: &Term) -> Option<Self> {
        let ("action", [Term::Atom(act), place, Term::Atom(secrecy), needs, refusals, cases]) = term.parts()
        else {
            return None;
        };
        let cases = cases.as_list()?.iter().map(|case| match case.parts() {
            ("case", [when, then]) => Some((when.clone(), then.as_list()?.to_vec())),
            _ => None,
        });
        Some(Self {
            act: act.clone(),
            place: place.as_list()?.first().and_then(Term::as_atom).cloned(),
            is_secret: secrecy == "secret",
            needs: needs.clone(),
            refusals: refusals.as_list()?.to_vec(),
            cases: cases.collect::<Option<_>>()?,
        })
    }

    pub fn effects(&self) -> impl Iterator<Item = &Term> {
        self.cases.iter().flat_map(|(_, effects)| effects)
    }
}
