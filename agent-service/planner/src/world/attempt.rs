//! One attempt at a plan, in slices. A stance is search control: whose steps are moves, whose goals
//! must still hold, and who may be given new steps (Gratch, section 4.2).

use std::collections::{BTreeMap, BTreeSet};

use troupe_logic::{Bindings, Fact, Facts, Term};
use troupe_model::{ActionSchema, Definitions, Id};

use super::brief::{Brief, Stance};
use super::formula::{Branch, Unfolder, stated};
use super::ground::{Grounder, MAX_STEPS, TooLarge};
use super::rule::{self, IN_PLAY};
use super::scope::Scope;
use crate::{Aim, Atom, CONSENT, Conditions, Limits, Operator, Plan, Progress, Search, Step, Task};

/// The work in one slice: solutions found while grounding, and then nodes of search.
const SLICE_SOLUTIONS: usize = 6000;
const SLICE_NODES: u64 = 1500;

const LIMITS: Limits = Limits { nodes: 30_000, bytes: 16 << 20, polish_nodes: 4500 };

/// What it costs to leave out an aim that may be left out: more than any plan's steps.
const GIVING_UP: u32 = 500;

/// An aim by its index, met in one way or left out.
type Ending = (usize, Option<Conditions>);

pub struct Attempt {
    grounder: Grounder,
    /// Each with the ways of meeting it, and whether it may be left out.
    aims: Vec<(Aim, Vec<Branch>, bool)>,
    /// The steps of others that go first.
    awaited: Vec<Step>,
    /// What must be left as those steps leave it.
    kept: Conditions,
    moves: Vec<Step>,
    grounded: usize,
    search: Option<(Search, Vec<Ending>)>,
}

impl Attempt {
    pub fn new(definitions: &Definitions, brief: &Brief) -> Self {
        let mut start: Facts = brief.facts.iter().filter(|fact| fact.name() != CONSENT).cloned().collect();
        let (mut awaited, mut kept) = (Vec::<Step>::new(), Conditions::default());
        for plan in
            brief.others(&[Stance::Meek]).flat_map(|other| &other.plans).filter(|plan| plan.is_complete)
        {
            for step in plan.steps.iter().filter(|step| !step.is_awaited) {
                step.apply(&mut start);
                awaited.push(Step { is_awaited: true, ..step.clone() });
            }
            kept.needs.extend(plan.aims.iter().flat_map(|aim| aim.by.needs.clone()));
            kept.forbids.extend(plan.aims.iter().flat_map(|aim| aim.by.forbids.clone()));
        }
        kept.needs.retain(|fact| start.contains(fact));
        kept.forbids.retain(|fact| !start.contains(fact));

        let mut aims: Vec<(Aim, bool)> = brief.aims.iter().map(|aim| (aim.clone(), false)).collect();
        let mut moves = Vec::new();
        for other in brief.partners() {
            for plan in &other.plans {
                // A goal that nobody has found a way to must not stand in the way of the rest.
                let is_optional = other.stance == Stance::Authoritative || !plan.is_complete;
                for aim in plan.aims.iter().filter(|aim| aim.who == other.who) {
                    aims.extend(
                        aims.iter().all(|(known, _)| !known.is_same(aim)).then(|| (aim.clone(), is_optional)),
                    );
                }
                moves.extend(
                    plan.steps
                        .iter()
                        .filter(|step| plan.is_complete && step.actor == other.who && !step.is_awaited)
                        .cloned(),
                );
            }
        }

        let offered =
            moves.iter().flat_map(|step: &Step| step.when.needs.iter().map(|need| need.term().clone()));
        let named = brief
            .schemas
            .iter()
            .filter(|schema| brief.told.iter().any(|(_, act)| act.name() == Some(&schema.act)));
        let told =
            named.flat_map(ActionSchema::effects).chain(brief.told.iter().map(|(_, act)| act)).cloned();
        let wanted: Vec<Term> =
            aims.iter().map(|(aim, _)| aim.want.clone()).chain(offered).chain(told).collect();
        let mut scope = Scope::of(definitions, &brief.schemas, &wanted);
        scope
            .fluents
            .extend(moves.iter().flat_map(|step| &step.adds).filter_map(|fact| fact.term().predicate()));
        let mut unfolder = Unfolder::new(&definitions.theory, &scope.fluents);
        let rules = scope
            .schemas
            .iter()
            .filter_map(|schema| rule::compile(&mut unfolder, definitions, schema).ok())
            .flatten()
            .collect();
        let aims = aims.into_iter().map(|(aim, is_optional)| {
            let ways = unfolder.unfold(&aim.want).unwrap_or_default();
            (aim, ways, is_optional)
        });
        let aims = aims.collect();

        let parties: Vec<&Id> = brief.partners().map(|other| &other.who).chain([&brief.me]).collect();
        let in_play = scope.in_play(definitions, &start, &wanted);
        let mut more: Vec<Fact> =
            in_play.iter().chain(parties.iter().copied()).map(|id| Fact::new(IN_PLAY, [id.into()])).collect();
        more.extend(
            parties
                .iter()
                .filter(|_| parties.len() > 1)
                .map(|who| Fact::new(CONSENT, [*who, &brief.me].map(Term::from))),
        );
        for predicate in &unfolder.mixed {
            let own = start.all(&predicate.name, predicate.arity).iter();
            more.extend(own.map(|fact| Fact::new(stated(fact.name()), fact.args().iter().cloned())));
        }
        let start: Facts = start.iter().cloned().chain(more).collect();

        let directed = brief.others(&[Stance::Fair, Stance::Authoritative]).filter(|_| !brief.is_independent);
        let actors = [&brief.me].into_iter().chain(directed.map(|other| &other.who)).cloned().collect();
        let grounder = Grounder::new(rules, actors, start, moves.iter().flat_map(|step| step.adds.clone()));
        Self { grounder, aims, awaited, kept, moves, grounded: 0, search: None }
    }

    /// Does one slice, and returns the plan if that ends the attempt. Its id and version are the caller's to give.
    pub fn work(&mut self, definitions: &Definitions, brief: &Brief) -> Option<Plan> {
        match self.ground(definitions, brief) {
            Ok(false) => return None,
            Ok(true) if !brief.told.is_empty() => return Some(self.as_told(brief)),
            Ok(true) => {}
            Err(TooLarge) => return Some(self.partial(brief, vec![Term::atom("too_hard")], Vec::new())),
        }
        if self.search.is_none() {
            self.search = Some(self.task(definitions, brief));
        }
        let (search, endings) = self.search.as_mut()?;
        Some(match search.run(SLICE_NODES) {
            Progress::Searching => return None,
            Progress::Solved(found) => {
                let (steps, ends): (Vec<usize>, Vec<usize>) =
                    found.into_iter().partition(|index| *index < self.moves.len());
                let mut ends: Vec<_> =
                    ends.into_iter().map(|index| endings[index - self.moves.len()].clone()).collect();
                ends.sort_by_key(|(aim, _)| *aim);
                let aims = ends
                    .into_iter()
                    .filter_map(|(aim, by)| Some(Aim { by: by?, ..self.aims[aim].0.clone() }));
                let steps = self.awaited.iter().chain(steps.iter().map(|index| &self.moves[*index])).cloned();
                let mut plan = Plan {
                    aims: aims.collect(),
                    steps: steps.collect(),
                    is_complete: true,
                    ..Plan::default()
                };
                let mut concerns = plan.concerning(&brief.me).into_iter();
                plan.steps.retain(|step| concerns.next() == Some(true) || !step.is_awaited);
                if brief.is_independent && plan.has_reliant(&brief.me) {
                    self.stuck(definitions, brief)
                } else {
                    plan
                }
            }
            Progress::Unsolvable => self.stuck(definitions, brief),
            Progress::OutOfNodes | Progress::OutOfMemory => {
                self.partial(brief, vec![Term::atom("too_hard")], Vec::new())
            }
        })
    }

    /// Whether it is done.
    fn ground(&mut self, definitions: &Definitions, brief: &Brief) -> Result<bool, TooLarge> {
        let mut work = 0;
        while self.grounded < self.grounder.pairs() {
            if work >= SLICE_SOLUTIONS {
                return Ok(false);
            } else if !self.grounder.is_settled() {
                work += self.grounder.reach(&definitions.theory)?;
                continue;
            }
            let (steps, cost) = self.grounder.steps(&definitions.theory, self.grounded);
            self.moves.extend(steps.into_iter().filter(|step| !brief.is_refused(step)));
            (self.grounded, work) = (self.grounded + 1, work + cost);
            if self.moves.len() > MAX_STEPS {
                return Err(TooLarge);
            }
        }
        Ok(true)
    }

    /// The search, and what each operator after the moves stands for.
    fn task(&self, definitions: &Definitions, brief: &Brief) -> (Search, Vec<Ending>) {
        let mut endings = Vec::new();
        for (index, (_, ways, is_optional)) in self.aims.iter().enumerate() {
            for way in ways {
                let solutions = self.grounder.solutions(&definitions.theory, way, &Bindings::default());
                let met = solutions
                    .iter()
                    .filter_map(|found| self.grounder.conditions(&definitions.theory, way, found));
                endings.extend(met.map(|by| (index, Some(by))));
            }
            endings.extend(is_optional.then_some((index, None)));
        }

        let conditions = self
            .moves
            .iter()
            .map(|step| &step.when)
            .chain(endings.iter().filter_map(|(_, by)| by.as_ref()))
            .chain([&self.kept]);
        let read: BTreeSet<&Fact> =
            conditions.flat_map(|when| when.needs.iter().chain(&when.forbids)).collect();
        let atoms: BTreeMap<&Fact, Atom> = read.iter().copied().zip(0..).collect();
        let read: Facts = read.into_iter().cloned().collect();
        let numbered =
            |facts: &[Fact]| facts.iter().filter_map(|fact| atoms.get(fact).copied()).collect::<Vec<_>>();
        // Once an aim has been counted as met, no step may follow, so it is still true at the end.
        let (closed, met) = (atoms.len() as Atom, |aim: usize| (atoms.len() + 1 + aim) as Atom);

        let moves = self.moves.iter().map(|step| {
            let patterns = step.deletes.iter().map(Term::parts);
            let near =
                patterns.flat_map(|(name, args)| match args.first().filter(|first| first.is_ground()) {
                    Some(first) => read.with_first(name, args.len(), first),
                    None => read.all(name, args.len()),
                });
            Operator {
                needs: numbered(&step.when.needs),
                forbids: [numbered(&step.when.forbids), vec![closed]].concat(),
                adds: numbered(&step.adds),
                deletes: near.filter(|fact| step.undoes(fact)).map(|fact| atoms[fact]).collect(),
                effects: Vec::new(),
                cost: brief.cost(step),
            }
        });
        let ends = endings.iter().map(|(aim, by)| Operator {
            needs: by.iter().flat_map(|by| numbered(&by.needs)).chain(aim.checked_sub(1).map(met)).collect(),
            forbids: by.iter().flat_map(|by| numbered(&by.forbids)).collect(),
            adds: vec![closed, met(*aim)],
            deletes: Vec::new(),
            effects: Vec::new(),
            cost: if by.is_some() { 0 } else { GIVING_UP },
        });
        let is_true = |fact: &Fact| fact.name() == CONSENT || self.grounder.start.contains(fact);
        let task = Task {
            atoms: atoms.len() + 1 + self.aims.len(),
            operators: moves.chain(ends).collect(),
            axioms: Vec::new(),
            start: atoms.iter().filter(|(fact, _)| is_true(fact)).map(|(_, atom)| *atom).collect(),
            wanted: (0..self.aims.len()).map(met).chain(numbered(&self.kept.needs)).collect(),
            unwanted: numbered(&self.kept.forbids),
        };
        (Search::new(&task, LIMITS), endings)
    }

    fn as_told(&self, brief: &Brief) -> Plan {
        let (mut state, mut steps) = (self.grounder.start.clone(), Vec::new());
        for (actor, act) in &brief.told {
            let fitting = self
                .moves
                .iter()
                .filter(|step| step.is_done_by(actor, act) && step.act.args().len() >= act.args().len());
            let Some(step) = fitting
                .filter(|step| step.when.unmet(&state).is_none())
                .min_by_key(|step| step.act.args().len())
            else {
                return Plan::default();
            };
            step.apply(&mut state);
            steps.push(step.clone());
        }
        Plan { steps, is_complete: true, ..Plan::default() }
    }

    fn stuck(&self, definitions: &Definitions, brief: &Brief) -> Plan {
        let own = self.aims.iter().filter(|(aim, ..)| aim.who == brief.me);
        let gaps: Vec<_> =
            own.filter_map(|(_, ways, _)| self.grounder.gap(&definitions.theory, &brief.me, ways)).collect();
        let acts = gaps.iter().flat_map(|gap| gap.acts.clone()).collect();
        match gaps.into_iter().map(|gap| gap.missing).collect::<Vec<_>>() {
            none if none.is_empty() => {
                self.partial(brief, brief.aims.iter().map(|aim| aim.want.clone()).collect(), acts)
            }
            missing => self.partial(brief, missing, acts),
        }
    }

    fn partial(&self, brief: &Brief, missing: Vec<Term>, acts: Vec<Term>) -> Plan {
        let sketched = |act| Step {
            actor: brief.me.clone(),
            act,
            when: Conditions::default(),
            adds: Vec::new(),
            deletes: Vec::new(),
            is_awaited: false,
        };
        Plan {
            aims: brief.aims.clone(),
            steps: acts.into_iter().map(sketched).collect(),
            missing,
            ..Plan::default()
        }
    }
}
