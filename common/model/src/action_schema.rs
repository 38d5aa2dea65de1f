//! What an action needs and changes, as a world tells it to a mind that plans.

use serde::{Deserialize, Serialize};
use troupe_logic::{Name, Term};

use crate::Id;

/// Its variables are `Actor`, the parameters of its [`Signature`](crate::Signature), and whatever its
/// conditions bind.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ActionSchema {
    pub act: Name,
    /// The only place where it can be done, or the place where it happens.
    pub place: Option<Id>,
    /// Only those who have been told of it know it.
    pub is_secret: bool,
    pub needs: Term,
    /// Conditions under which it is refused.
    pub refusals: Vec<Term>,
    /// Conditions and effects, of which the first that holds applies. The last always holds.
    pub cases: Vec<(Term, Vec<Term>)>,
    /// For an action that happens by itself. It has no `Actor`, and its `when` comes first in `needs`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timing: Option<Timing>,
}

/// When an action happens by itself.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    /// The most ticks for which its condition holds before it happens.
    pub after: u32,
    /// It happens again while the condition goes on holding.
    pub repeats: bool,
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
        let action = Term::new("action", args);
        match self.timing {
            Some(Timing { after, repeats }) => {
                Term::new(if repeats { "every" } else { "after" }, [Term::Int(after.into()), action])
            }
            None => action,
        }
    }

    pub fn from_term(term: &Term) -> Option<Self> {
        let (timing, term) = match term.parts() {
            (kind @ ("after" | "every"), [Term::Int(ticks), action]) => {
                (Some(Timing { after: (*ticks).try_into().ok()?, repeats: kind == "every" }), action)
            }
            _ => (None, term),
        };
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
            timing,
        })
    }

    /// Whether it has an effect of the same sort as `goal`, which is a fact, a `not` fact or a `type`.
    pub fn brings_about(&self, goal: &Term) -> bool {
        self.effects().any(|effect| match (effect.parts(), goal.parts()) {
            (("new", [_, made]), ("type", [_, class])) => made == class,
            (("not", [removed]), ("not", [fact])) => removed.predicate() == fact.predicate(),
            _ => effect.predicate() == goal.predicate(),
        })
    }

    pub fn effects(&self) -> impl Iterator<Item = &Term> {
        self.cases.iter().flat_map(|(_, effects)| effects)
    }
}
