//! Splits the pack's `perceives` rules, so that a crowd in one place can share one proof.

use troupe_logic::{Clause, Name, Predicate, Query, Term, Theory};

/// One rule, in three parts. Hide-and-seek's is
/// `perceives(Who, What) :- in(Who, Place), shows(Place, What), not unseen(Who, What)`.
pub(crate) struct SightRule {
    pub who: Name,
    pub what: Name,
    /// The first goals, which are about the person: `in(Who, Place)`.
    pub standpoint: Query,
    /// The goals that find what is perceived: `shows(Place, What)`.
    pub view: Query,
    /// The variables that the standpoint passes to the view: `Place`. Equal values give equal views.
    pub passed: Vec<Name>,
    /// What the last goals deny of the person: `unseen(Who, What)`.
    pub exceptions: Vec<Query>,
}

impl SightRule {
    /// `None` if any of the rules has another shape.
    pub fn all(theory: &Theory) -> Option<Vec<Self>> {
        theory.defining(&Predicate::new("perceives", 2)).map(Self::split).collect()
    }

    fn split(rule: &Clause) -> Option<Self> {
        let [who, what] = <[Name; 2]>::try_from(rule.head().variables()).ok()?;
        if rule.head().args() != [Term::var(&who), Term::var(&what)] {
            return None;
        }
        let goals = rule.body().conjuncts();
        let has = |goal: &Term, variable: &Name| goal.variables().contains(variable);
        let is_exception = |goal: &Term| matches!(goal.parts(), ("not", [_])) && has(goal, &who);
        let end = goals.iter().rposition(|goal| !is_exception(goal))? + 1;
        let first_find = goals[..end].iter().position(|goal| has(goal, &what))?;
        let start = goals[..first_find].iter().rposition(|goal| has(goal, &who)).map_or(0, |last| last + 1);
        let [standpoint, view] = [&goals[..start], &goals[start..end]].map(|goals| Term::all(goals.to_vec()));
        let mut passed = view.variables();
        passed.retain(|variable| *variable == who || has(&standpoint, variable));
        Some(Self {
            standpoint: Query::new(standpoint),
            view: Query::new(view),
            exceptions: goals[end..].iter().map(|goal| Query::new(goal.args()[0].clone())).collect(),
            passed,
            who,
            what,
        })
    }
}
