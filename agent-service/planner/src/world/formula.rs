//! Unfolds a condition until each way of meeting it names the changing facts that it rests on.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use troupe_logic::{Clause, Name, Predicate, Query, RECALL, Term, Theory, Use, parse_clauses, uses};

use super::rule::is_in_play;
use crate::plan::TIME;

const MAX_BRANCHES: usize = 128;

/// How often a rule is unfolded within itself. Deeper calls stay whole, as [`DERIVED`] goals.
const MAX_RECURSION: usize = 2;

/// `$derived(Goal)` stands for a goal whose rules have not been unfolded.
pub(super) const DERIVED: &str = "$derived";

/// `$count(Index, Values, N)` stands for a `count`. Each variable of its goal has a value, or is [`FREE`].
pub(super) const COUNT: &str = "$count";
pub(super) const FREE: &str = "$free";

/// `$kind(Thing, Class)` gives one class of each thing. The thing exists for as long as it has that `kind`.
pub(super) const FIRST_KIND: &str = "$kind";

/// `$reach(Thing, Place)` is what the standard library's `perceives` comes to.
pub(super) const REACH: &str = "$reach";
const REACH_RULE: &str = "'$reach'(Thing, Here) :- Thing = Here ; door(Here, _, Thing), not hidden(Thing) ; \
    in(Thing, Here), not hidden(Thing) ; in(Thing, Holder), in(Holder, Here), not hidden(Thing), not shut(Holder).";

/// Holds of a thing that starts more than one thing deep. Only for those is a deeper reach considered.
pub(super) const NESTED: &str = "$nested";
const DEEP_REACH_RULES: &str = "\
    '$reach'(Thing, Here) :- '$nested'(Thing), in(Thing, Holder), not hidden(Thing), not shut(Holder), '$deep'(Holder, Here). \
    '$deep'(Thing, Here) :- in(Thing, Holder), not hidden(Thing), not shut(Holder), (in(Holder, Here) ; '$deep'(Holder, Here)).";

/// One way of meeting a condition.
#[derive(Debug, Clone, Default)]
pub(super) struct Branch {
    /// What the solver can answer from facts that might come true, in order.
    pub goals: Vec<Term>,
    /// What must hold and can change.
    pub fluents: Vec<Term>,
    /// What must not hold and can change, each as its own branches.
    pub denials: Vec<Arc<Branch>>,
    pub query: Query,
}

/// A goal that is kept whole, and the ways of meeting it.
pub(super) struct Definition {
    pub goal: Term,
    pub ways: Vec<Branch>,
}

/// The error of a condition that has more than [`MAX_BRANCHES`] branches.
#[derive(Debug)]
pub(super) struct TooManyWays;

pub(super) struct Unfolder {
    pub theory: Theory,
    pub fluents: BTreeSet<Predicate>,
    /// The classes whose members may be made or destroyed.
    transient: BTreeSet<Name>,
    /// The fluents, the time, and the rules that name a transient class.
    changing: BTreeSet<Predicate>,
    /// The predicates that have both rules and facts. Their facts are looked up as [`stated`].
    pub mixed: BTreeSet<Predicate>,
    pub derived: BTreeMap<Predicate, Definition>,
    pub counts: Vec<Definition>,
    renamed: usize,
    within: Vec<Predicate>,
    /// It keeps every rule whole, since to unfold them gave too many branches.
    is_lazy: bool,
}

/// The name under which a predicate's own facts can be looked up without its rules.
pub(super) fn stated(name: &str) -> Name {
    format!("${name}").into()
}

pub(super) fn is_comparison(goal: &Term) -> bool {
    matches!(goal.parts(), ("<" | ">" | "=<" | ">=" | "=:=" | "=\\=", [_, _]))
}

pub(super) fn reads_time(goal: &Term) -> bool {
    uses(goal).iter().any(|used| matches!(used, Use::Gauge(name) if *name == "tick"))
}

impl Branch {
    fn only(goal: &Term) -> Self {
        Self { goals: vec![goal.clone()], ..Self::default() }
    }

    /// The goal is put to the solver's host, which is [`super::relaxed::Relaxed`].
    fn recalled(goal: Term) -> Self {
        Self { goals: vec![Term::new(RECALL, [goal.clone()])], fluents: vec![goal], ..Self::default() }
    }

    pub fn with_query(mut self) -> Self {
        self.query = Query::new(Term::all(narrowest_first(&self.goals)));
        self
    }

    pub fn and(mut self, other: &Branch) -> Branch {
        self.goals.extend_from_slice(&other.goals);
        self.fluents.extend_from_slice(&other.fluents);
        self.denials.extend_from_slice(&other.denials);
        self
    }
}

impl Unfolder {
    pub fn new(
        theory: &Theory,
        fluents: BTreeSet<Predicate>,
        transient: BTreeSet<Name>,
        is_deep: bool,
    ) -> Self {
        let mut theory = theory.clone();
        for rules in [REACH_RULE].into_iter().chain(is_deep.then_some(DEEP_REACH_RULES)) {
            parse_clauses(rules).0.into_iter().for_each(|(clause, _)| theory.add(clause));
        }
        let ontology = &theory.ontology;
        let overlaps = |class: &Name| {
            transient.iter().any(|other| ontology.is_a(other, class) || ontology.is_a(class, other))
        };
        let transient: BTreeSet<Name> =
            ontology.classes().map(|(class, _)| class).filter(|class| overlaps(class)).cloned().collect();
        let mut changing = fluents.clone();
        changing.insert(Predicate::new("tick", 0));
        if !transient.is_empty() {
            let naming = theory.clauses().filter(|clause| names_any(clause.body(), &transient));
            changing.extend(naming.filter_map(|clause| clause.head().predicate()));
        }
        Self {
            theory,
            fluents,
            transient,
            changing,
            mixed: BTreeSet::new(),
            derived: BTreeMap::new(),
            counts: Vec::new(),
            renamed: 0,
            within: Vec::new(),
            is_lazy: false,
        }
    }

    pub fn unfold(&mut self, condition: &Term) -> Result<Vec<Branch>, TooManyWays> {
        let (depth, was_lazy) = (self.within.len(), self.is_lazy);
        let mut branches = self.branches(condition);
        if branches.is_err() && !was_lazy {
            self.within.truncate(depth);
            self.is_lazy = true;
            branches = self.branches(condition);
            self.is_lazy = false;
        }
        self.within.truncate(depth);
        branches.map(with_queries)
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

    /// What each of the rules for `goal` makes it come to.
    pub fn bodies(&mut self, goal: &Term) -> Vec<Term> {
        let goal = self.named(goal);
        let rules = goal.predicate().into_iter().flat_map(|predicate| self.theory.defining(&predicate));
        let rules: Vec<Term> =
            rules.map(|rule: &Clause| Term::list([rule.head().clone(), rule.body().clone()])).collect();
        let body = |rule: &Term| {
            let rule = self.apart(rule, &[]);
            let (mut passed, mut equal) = (BTreeMap::new(), Vec::new());
            for (ours, theirs) in goal.args().iter().zip(rule.args()[0].args()) {
                match theirs {
                    Term::Var(name) if name == "_" => {}
                    Term::Var(_) if !passed.contains_key(theirs) => _ = passed.insert(theirs, ours),
                    _ => equal.push(Term::new("=", [theirs.clone(), ours.clone()])),
                }
            }
            let body = Term::all(equal.into_iter().chain([rule.args()[1].clone()]));
            body.replaced(&|part| passed.get(part).copied().cloned())
        };
        rules.iter().map(body).collect()
    }

    pub fn can_change(&self, goal: &Term) -> bool {
        !self.theory.depends_on(goal).is_disjoint(&self.changing) || names_any(goal, &self.transient)
    }

    /// Each `_` gets a name, so that a solution says which fact it used.
    fn named(&mut self, goal: &Term) -> Term {
        let (name, args) = goal.parts();
        let named = args
            .iter()
            .map(|arg| if *arg == Term::var("_") { self.apart(&Term::var("Any"), &[]) } else { arg.clone() });
        Term::new(name, named.collect::<Vec<_>>())
    }

    fn branches(&mut self, goal: &Term) -> Result<Vec<Branch>, TooManyWays> {
        if !self.can_change(goal) {
            return Ok(vec![Branch::only(goal)]);
        }
        bounded(match goal.parts() {
            (",", goals) => {
                with_time_inlined(goals).iter().try_fold(vec![Branch::default()], |before, goal| {
                    let after = self.branches(goal)?;
                    let pairs = before
                        .into_iter()
                        .flat_map(|first| std::iter::repeat_n(first, after.len()).zip(&after));
                    bounded(pairs.map(|(first, second)| first.and(second)).collect())
                })?
            }
            (";", either) => self.any(either)?,
            ("not", [denied]) => {
                let denials = self.unfold(denied)?.into_iter().map(Arc::new).collect();
                vec![Branch { denials, ..Branch::default() }]
            }
            ("count", [counted, total]) => vec![self.count(counted, total)?],
            ("type", [_, _]) => {
                let goal = self.named(goal);
                let args = [goal.args()[0].clone(), self.apart(&Term::var("Kind"), &[])];
                let exists = Term::new("kind", args.clone());
                let goals = vec![goal, Term::new(FIRST_KIND, args)];
                vec![Branch { goals, fluents: vec![exists], ..Branch::default() }]
            }
            _ if is_comparison(goal) => {
                vec![Branch { fluents: vec![Term::new(TIME, [goal.clone()])], ..Branch::default() }]
            }
            _ if uses(goal) != [Use::Goal(goal)] => vec![Branch::only(goal)],
            _ if goal.predicate().is_some_and(|own| self.fluents.contains(&own)) => {
                let goal = self.named(goal);
                vec![Branch { fluents: vec![goal.clone()], ..Branch::only(&goal) }]
            }
            _ => self.by_rules(goal)?,
        })
    }

    fn any(&mut self, either: &[Term]) -> Result<Vec<Branch>, TooManyWays> {
        either.iter().try_fold(Vec::new(), |mut all, one| {
            all.extend(self.branches(one)?);
            Ok(all)
        })
    }

    fn by_rules(&mut self, goal: &Term) -> Result<Vec<Branch>, TooManyWays> {
        let Some(predicate) = goal.predicate() else { return Ok(Vec::new()) };
        let depth = self.within.iter().filter(|outer| **outer == predicate).count();
        let is_whole = predicate.name == "$deep" || self.theory.is_tabled(&predicate.name);
        if !(self.is_lazy || is_whole || depth >= MAX_RECURSION) {
            return self.clauses(goal, predicate, 1);
        }
        if !self.derived.contains_key(&predicate) {
            let args = (0..predicate.arity).map(|_| self.apart(&Term::var("Arg"), &[]));
            let head = Term::new(&predicate.name, args.collect::<Vec<_>>());
            // It is entered first, so that a rule that calls itself finds it.
            self.derived.insert(predicate.clone(), Definition { goal: head.clone(), ways: Vec::new() });
            let ways = self.clauses(&head, predicate.clone(), MAX_RECURSION);
            self.derived.remove(&predicate);
            self.derived.insert(predicate, Definition { goal: head, ways: with_queries(ways?) });
        }
        Ok(vec![Branch::recalled(Term::new(DERIVED, [self.named(goal)]))])
    }

    /// The branches of all the rules for `goal`, which count as `depth` levels of recursion.
    fn clauses(
        &mut self,
        goal: &Term,
        predicate: Predicate,
        depth: usize,
    ) -> Result<Vec<Branch>, TooManyWays> {
        let mut branches = Vec::new();
        // Only the world's own `way` has facts beside its rules.
        if predicate == Predicate::new("way", 3) {
            branches.push(Branch::only(&Term::new(stated(&predicate.name), goal.args().iter().cloned())));
            self.mixed.insert(predicate.clone());
        }
        let outer = self.within.len();
        self.within.extend(std::iter::repeat_n(predicate, depth));
        let bodies = self.bodies(goal);
        branches.extend(self.any(&bodies)?);
        self.within.truncate(outer);
        Ok(branches)
    }

    fn count(&mut self, counted: &Term, total: &Term) -> Result<Branch, TooManyWays> {
        let ways = self.unfold(counted)?;
        // A count gives its own variables no values, so the host is handed copies of them.
        let (mut copying, mut copies) = (Branch::default(), Vec::new());
        for variable in counted.variables().into_iter().map(Term::Var) {
            let copy = self.apart(&Term::var("Copy"), &[]);
            let case = |test: &str, value: Term| {
                Term::all([Term::new(test, [variable.clone()]), Term::new("=", [copy.clone(), value])])
            };
            copying
                .goals
                .push(Term::new(";", [case("var", Term::atom(FREE)), case("nonvar", variable.clone())]));
            copies.push(copy);
        }
        let goal = Term::new(COUNT, [Term::Int(self.counts.len() as i64), Term::list(copies), total.clone()]);
        self.counts.push(Definition { goal: counted.clone(), ways });
        Ok(copying.and(&Branch::recalled(self.named(&goal))))
    }
}

/// `goals`, with the tests of each argument's class straight after the goal that puts it in play, since far fewer
/// things are in play than are of a class. An argument that has several such tests is chosen before any other.
fn narrowest_first(goals: &[Term]) -> Vec<Term> {
    fn is_class_test(goal: &Term, thing: &Term) -> bool {
        match goal.parts() {
            (";", either) => either.iter().all(|one| is_class_test(one, thing)),
            (name, args) => {
                name == "type" && args.first() == Some(thing) && args.iter().skip(1).all(Term::is_ground)
            }
        }
    }
    let mut sorted = goals.to_vec();
    for choice in goals.iter().filter(|goal| is_in_play(goal)) {
        let tests = Vec::from_iter(sorted.extract_if(.., |goal| is_class_test(goal, &choice.args()[0])));
        let Some(at) = sorted.iter().position(|goal| goal == choice) else { continue };
        sorted.remove(at);
        let at = if tests.len() > 1 { 0 } else { at };
        sorted.splice(at..at, [choice.clone()].into_iter().chain(tests));
    }
    sorted
}

fn names_any(condition: &Term, classes: &BTreeSet<Name>) -> bool {
    uses(condition).iter().any(|used| matches!(used, Use::Class(class) if classes.contains(*class)))
}

/// After `Age is tick - Then`, a comparison of `Age` is one of the time.
fn with_time_inlined(goals: &[Term]) -> Vec<Term> {
    let mut sums = BTreeMap::new();
    let inlined = goals.iter().map(|goal| match goal.parts() {
        ("is", [variable @ Term::Var(_), sum]) if reads_time(goal) => {
            sums.insert(variable, sum);
            goal.clone()
        }
        _ if is_comparison(goal) => goal.replaced(&|part| sums.get(part).copied().cloned()),
        _ => goal.clone(),
    });
    inlined.collect()
}

fn with_queries(branches: Vec<Branch>) -> Vec<Branch> {
    branches.into_iter().map(Branch::with_query).collect()
}

fn bounded(branches: Vec<Branch>) -> Result<Vec<Branch>, TooManyWays> {
    if branches.len() > MAX_BRANCHES { Err(TooManyWays) } else { Ok(branches) }
}

impl From<TooManyWays> for String {
    fn from(_: TooManyWays) -> Self {
        format!("its condition has more than {MAX_BRANCHES} combinations of `;`, so move some into [rules]")
    }
}
