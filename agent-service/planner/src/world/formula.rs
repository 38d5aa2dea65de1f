//! Unfolds a condition until each way of meeting it names the changing facts that it rests on.

use std::collections::BTreeSet;
use std::sync::Arc;

use troupe_logic::{Name, Predicate, Query, Term, Theory, Use, uses};

const MAX_BRANCHES: usize = 128;

/// How often a rule may be unfolded within itself: enough for a thing in a box in a room.
const MAX_RECURSION: usize = 2;

/// One way of meeting a condition.
#[derive(Debug, Clone, Default)]
pub(super) struct Branch {
    /// What the solver can answer from facts that might come true, in order.
    pub goals: Vec<Term>,
    /// Those of them that can change.
    pub fluents: Vec<Term>,
    /// What must not hold and can change, each as its own branches.
    pub denials: Vec<Arc<Branch>>,
    pub query: Query,
}

pub(super) struct Unfolder<'a> {
    theory: &'a Theory,
    pub fluents: &'a BTreeSet<Predicate>,
    /// The predicates that have both rules and facts. Their facts are looked up as [`stated`].
    pub mixed: BTreeSet<Predicate>,
    renamed: usize,
    within: Vec<Predicate>,
}

/// The name under which a predicate's own facts can be looked up without its rules.
pub(super) fn stated(name: &str) -> Name {
    format!("${name}").into()
}

impl<'a> Unfolder<'a> {
    pub fn new(theory: &'a Theory, fluents: &'a BTreeSet<Predicate>) -> Self {
        Self { theory, fluents, mixed: BTreeSet::new(), renamed: 0, within: Vec::new() }
    }

    /// The error says why no planner could.
    pub fn unfold(&mut self, condition: &Term) -> Result<Vec<Branch>, String> {
        let mut branches = self.branches(condition)?;
        branches.iter_mut().for_each(|branch| branch.query = Query::new(Term::all(branch.goals.clone())));
        Ok(branches)
    }

    /// `term` with new names for its variables, but for those that are `kept`.
    pub fn apart(&mut self, term: &Term, kept: &[Name]) -> Term {
        self.renamed += 1;
        term.replaced(&|part| match part {
            Term::Var(name) if name != "_" && !kept.contains(name) => {
                Some(Term::var(format!("{name}_{}", self.renamed)))
            }
            _ => None,
        })
    }

    fn branches(&mut self, goal: &Term) -> Result<Vec<Branch>, String> {
        let only = |goal: &Term| Branch { goals: vec![goal.clone()], ..Branch::default() };
        let reads = self.theory.depends_on(goal);
        if reads.contains(&Predicate::new("tick", 0)) {
            return Err("it depends on the time".into());
        } else if reads.is_disjoint(self.fluents) {
            return Ok(vec![only(goal)]);
        }
        let branches = match goal.parts() {
            (",", goals) => goals.iter().try_fold(vec![Branch::default()], |before, goal| {
                let after = self.branches(goal)?;
                let pairs =
                    before.into_iter().flat_map(|first| std::iter::repeat_n(first, after.len()).zip(&after));
                bounded(pairs.map(|(first, second)| joined(first, second)).collect())
            })?,
            (";", either) => {
                let each: Vec<_> = either.iter().map(|one| self.branches(one)).collect::<Result<_, _>>()?;
                each.into_iter().flatten().collect()
            }
            ("not", [denied]) => {
                vec![Branch {
                    denials: self.unfold(denied)?.into_iter().map(Arc::new).collect(),
                    ..Branch::default()
                }]
            }
            _ if uses(goal) != [Use::Goal(goal)] => return Err("it counts something that can change".into()),
            (name, args) if goal.predicate().is_some_and(|own| self.fluents.contains(&own)) => {
                // Each `_` gets a name, so that a solution says which fact it used.
                let named = args.iter().map(|arg| {
                    if *arg == Term::var("_") { self.apart(&Term::var("Any"), &[]) } else { arg.clone() }
                });
                let goal = Term::new(name, named.collect::<Vec<_>>());
                vec![Branch { fluents: vec![goal.clone()], ..only(&goal) }]
            }
            _ => self.by_rules(goal)?,
        };
        bounded(branches)
    }

    fn by_rules(&mut self, goal: &Term) -> Result<Vec<Branch>, String> {
        let Some(predicate) = goal.predicate() else { return Ok(Vec::new()) };
        if self.within.iter().filter(|outer| **outer == predicate).count() >= MAX_RECURSION {
            return Ok(Vec::new());
        }
        let mut branches = Vec::new();
        // Only the world's own `way` has facts beside its rules.
        if predicate == Predicate::new("way", 3) {
            branches.push(Branch {
                goals: vec![Term::new(stated(&predicate.name), goal.args().iter().cloned())],
                ..Branch::default()
            });
            self.mixed.insert(predicate.clone());
        }
        self.within.push(predicate.clone());
        for clause in self.theory.defining(&predicate) {
            let rule = self.apart(&Term::list([clause.head().clone(), clause.body().clone()]), &[]);
            let (head, body) = (&rule.args()[0], &rule.args()[1]);
            let equal = goal
                .args()
                .iter()
                .zip(head.args())
                .map(|(ours, theirs)| Term::new("=", [theirs.clone(), ours.clone()]));
            branches.extend(self.branches(&Term::all(equal.chain([body.clone()])))?);
        }
        self.within.pop();
        Ok(branches)
    }
}

fn joined(mut first: Branch, second: &Branch) -> Branch {
    first.goals.extend_from_slice(&second.goals);
    first.fluents.extend_from_slice(&second.fluents);
    first.denials.extend_from_slice(&second.denials);
    first
}

fn bounded(branches: Vec<Branch>) -> Result<Vec<Branch>, String> {
    if branches.len() > MAX_BRANCHES {
        Err(format!("its condition can be met in more than {MAX_BRANCHES} ways"))
    } else {
        Ok(branches)
    }
}
