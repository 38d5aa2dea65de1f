//! One search for a plan with given means. A stance is search control: whose steps are moves, whose goals
//! must still hold, and who may be given new steps (Gratch, section 4.2).

use std::collections::BTreeSet;

use troupe_logic::{Bindings, Fact, Facts, Term};
use troupe_model::{ActionSchema, Definitions, Id};

use super::brief::{Brief, Stance};
use super::encode::{self, Ending};
use super::formula::{Branch, FIRST_KIND, NESTED, Unfolder, stated};
use super::ground::{Grounder, TooLarge};
use super::relaxed::Relaxed;
use super::replay::Replay;
use super::rule::{self, ASKABLE, BATCH, IN_PLAY, MADE, Rule};
use super::scope::{Scope, outward};
use super::waits::LAPSE;
use crate::stand_ins::stand_in;
use crate::{Aim, CONSENT, Conditions, Limits, Plan, Progress, Search, Step};

/// The work in one slice: solutions found while grounding, and then nodes of search.
const SLICE_SOLUTIONS: usize = 6000;
const SLICE_NODES: u64 = 1500;

const LIMITS: Limits = Limits { nodes: 30_000, bytes: 16 << 20, polish_nodes: 4500 };

/// Of the helpers whom nothing singles out, this many may be asked to consent.
const NEAREST_HELPERS: usize = 4;

/// The act by which a helper hands something over, and its parameter for who gets it.
const HANDING_OVER: (&str, &str) = ("give", "Whom");

#[derive(Clone, Copy)]
pub(super) struct Means {
    /// How often each action that makes things may be used.
    pub supply: usize,
    /// Whether a plan may also use that many of each sort of thing that nothing singles out.
    pub has_spares: bool,
}

impl Means {
    pub const SIMPLEST: Self = Self { supply: 1, has_spares: false };

    /// Whether a plan may wait for what happens by itself, and ask helpers.
    pub fn is_wide(self) -> bool {
        self.supply > 1
    }
}

pub(super) struct Round {
    pub means: Means,
    pub grounder: Grounder,
    /// Each with the ways of meeting it, and whether it may be left out.
    aims: Vec<(Aim, Vec<Branch>, bool)>,
    /// The steps of others that go first.
    awaited: Vec<Step>,
    /// What must be left as those steps leave it.
    kept: Conditions,
    search: Option<(Search, Vec<Ending>)>,
}

/// The facts that name what each recipe makes, on each of `supply` uses.
fn batches(rules: &[Rule], supply: usize, is_taken: impl Fn(&Id) -> bool) -> Vec<Fact> {
    let (mut facts, mut numbers) = (Vec::new(), 1..);
    for recipe in rules.iter().filter_map(|rule| rule.recipe.as_ref()).collect::<BTreeSet<_>>() {
        facts.push(Fact::new(MADE, [recipe.clone(), Term::Int(0)]));
        for uses in 0..supply as i64 {
            let mut things = Vec::new();
            for class in recipe.args() {
                let mut ids = numbers.by_ref().map(|number| stand_in(class.parts().0, number));
                let thing = Term::Atom(ids.find(|id| !is_taken(id)).unwrap_or_default());
                facts.extend([IN_PLAY, ASKABLE].map(|name| Fact::new(name, [thing.clone()])));
                facts.push(Fact::new(FIRST_KIND, [thing.clone(), class.clone()]));
                things.push(thing);
            }
            facts.push(Fact::new(BATCH, [recipe.clone(), Term::Int(uses), Term::list(things)]));
        }
    }
    facts
}

/// Each rule by its index, once for each who may do it.
fn pairs(rules: &[Rule], brief: &Brief, holders: &[Id]) -> Vec<(usize, Bindings)> {
    let directed = brief.others(&[Stance::Fair, Stance::Authoritative]).filter(|_| !brief.is_independent);
    let actors: Vec<&Id> = [&brief.me].into_iter().chain(directed.map(|other| &other.who)).collect();
    let by = |who: &Id| Bindings::default().with("Actor", who);
    let mut pairs = Vec::new();
    for (index, rule) in rules.iter().enumerate() {
        match rule.timing {
            Some(_) => pairs.push((index, Bindings::default())),
            None => pairs.extend(actors.iter().map(|who| (index, by(who)))),
        }
        if rule.act.parts().0 == HANDING_OVER.0 {
            pairs.extend(holders.iter().map(|who| (index, by(who).with(HANDING_OVER.1, &brief.me))));
        }
    }
    pairs
}

impl Round {
    pub fn new(definitions: &Definitions, brief: &Brief, means: Means) -> Self {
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
        let (supply, is_wide) = (means.supply, means.is_wide());
        let known = brief.schemas.iter().filter(|schema| is_wide || schema.timing.is_none()).collect();
        let scope = Scope::of(definitions, &start, known, &wanted);
        let mut in_play = scope.in_play(definitions, &start, &wanted, &brief.me, means);
        let helpers = brief.helpers.iter().enumerate();
        let helpers =
            helpers.filter(|(rank, who)| is_wide && (*rank < NEAREST_HELPERS || in_play.contains(*who)));
        let helpers: Vec<&Id> = helpers.map(|(_, who)| who).collect();
        let held: BTreeSet<&Id> = in_play.iter().flat_map(|id| outward(&start, id).skip(1)).collect();
        let holders: Vec<Id> = helpers.iter().copied().filter(|who| held.contains(who)).cloned().collect();
        let partners: Vec<&Id> = brief.partners().map(|other| &other.who).chain([&brief.me]).collect();
        let parties = [&partners[..], &helpers].concat();
        let about = |name: &str, id: &Id| Fact::new(name, [id.into()]);
        let nested = in_play.iter().filter(|id| outward(&start, id).nth(3).is_some());
        let mut more: Vec<Fact> = nested.map(|id| about(NESTED, id)).collect();
        let mut fluents = scope.fluents;
        let offered = moves.iter().flat_map(|step| &step.adds);
        fluents.extend(
            offered.clone().filter(|fact| fact.name() != "kind").filter_map(|fact| fact.term().predicate()),
        );
        let is_transient = !scope.transient.is_empty();
        let mut unfolder = Unfolder::new(&definitions.theory, fluents, scope.transient, !more.is_empty());
        let now = brief.now.0 as i64;
        let rules = scope
            .schemas
            .iter()
            .filter_map(|schema| rule::compile(&mut unfolder, definitions, schema, now).ok());
        let rules: Vec<Rule> = rules.flatten().collect();
        let aims = aims.into_iter().map(|(aim, is_optional)| {
            let ways = unfolder.unfold(&aim.want).unwrap_or_default();
            (aim, ways, is_optional)
        });
        let aims = aims.collect();

        in_play.extend(partners.into_iter().cloned());
        more.extend(in_play.iter().map(|id| about(IN_PLAY, id)));
        more.extend(in_play.iter().chain(helpers).map(|id| about(ASKABLE, id)));
        if parties.len() > 1 {
            more.extend(parties.iter().map(|who| Fact::new(CONSENT, [*who, &brief.me].map(Term::from))));
        }
        for predicate in &unfolder.mixed {
            let own = start.all(&predicate.name, predicate.arity).iter();
            more.extend(own.map(|fact| Fact::new(stated(fact.name()), fact.args().iter().cloned())));
        }
        if is_transient {
            let kinds = start.all("kind", 2).iter().chain(offered.filter(|fact| fact.name() == "kind"));
            let mut known = BTreeSet::new();
            let first = kinds.filter(|kind| known.insert(kind.subject()));
            more.extend(first.map(|kind| Fact::new(FIRST_KIND, kind.args().iter().cloned())));
            more.extend(batches(&rules, supply, |id| known.contains(&Some(id))));
        }
        let relaxed = Relaxed::new(unfolder, start.iter().cloned().chain(more).collect(), now);
        let (pairs, most_values) = (pairs(&rules, brief, &holders), (4 * supply * supply).max(16));
        let grounder = Grounder::new(rules, pairs, relaxed, moves, most_values);
        Self { means, grounder, aims, awaited, kept, search: None }
    }

    /// Goes on until the slice has had its `work`. The result is `None` until the round is over, and then a plan
    /// that is complete if there is any.
    pub fn work(&mut self, brief: &Brief, work: &mut usize) -> Result<Option<Plan>, TooLarge> {
        while !self.grounder.is_done() {
            if *work >= SLICE_SOLUTIONS {
                return Ok(None);
            }
            *work += self.grounder.work(brief)?;
        }
        if !brief.told.is_empty() {
            return self.as_told(brief).map(Some);
        }
        if self.search.is_none() {
            let endings = self.endings();
            if self.means.is_wide() {
                self.grounder.moves.extend(self.grounder.circuit.clock.moves(self.grounder.relaxed.now));
            }
            let task = encode::task(&mut self.grounder, brief, (self.aims.len(), &endings), &self.kept)?;
            self.search = Some((Search::new(&task, LIMITS), endings));
        }
        let Some((search, endings)) = &mut self.search else { return Ok(None) };
        let before = search.nodes();
        let progress = search.run(SLICE_NODES);
        *work += (search.nodes() - before) as usize * SLICE_SOLUTIONS / SLICE_NODES as usize;
        match progress {
            Progress::Searching => Ok(None),
            Progress::Solved(found) => {
                let endings = std::mem::take(endings);
                let plan = self.plan(brief, found, &endings);
                let is_allowed = !(brief.is_independent && plan.has_reliant(&brief.me));
                Ok(Some(if is_allowed { plan } else { Plan::default() }))
            }
            Progress::Unsolvable => Ok(Some(Plan::default())),
            Progress::OutOfNodes | Progress::OutOfMemory => Err(TooLarge),
        }
    }

    fn endings(&mut self) -> Vec<Ending> {
        let (Grounder { relaxed, circuit, .. }, mut endings) = (&mut self.grounder, Vec::new());
        for (index, (_, ways, is_optional)) in self.aims.iter().enumerate() {
            for way in ways {
                let solutions = relaxed.solutions(way, &Bindings::default());
                let met = solutions.iter().filter_map(|found| circuit.conditions(relaxed, way, found));
                endings.extend(met.map(|by| (index, Some(by))));
            }
            endings.extend(is_optional.then_some((index, None)));
        }
        endings
    }

    fn replay(&self) -> Replay<'_> {
        let Grounder { start, circuit, .. } = &self.grounder;
        Replay::new(circuit, start.iter().chain(circuit.clock.true_now()).cloned().collect())
    }

    /// The plan that the operators `found` stand for.
    fn plan(&self, brief: &Brief, found: Vec<usize>, endings: &[Ending]) -> Plan {
        let (moves, mut replay) = (&self.grounder.moves, self.replay());
        let (steps, ends): (Vec<usize>, Vec<usize>) =
            found.into_iter().partition(|index| *index < moves.len());
        let steps = steps.into_iter().map(|index| replay.take(&moves[index]));
        let steps =
            self.awaited.iter().cloned().chain(steps.filter(|step| step.act.parts().0 != LAPSE)).collect();
        let mut ends: Vec<&Ending> = ends.into_iter().map(|index| &endings[index - moves.len()]).collect();
        ends.sort_by_key(|(aim, _)| *aim);
        let aims = ends.into_iter().filter_map(|(aim, by)| {
            Some(Aim { by: replay.reasons([by.as_ref()?]), ..self.aims[*aim].0.clone() })
        });
        let mut plan = Plan { aims: aims.collect(), steps, is_complete: true, ..Plan::default() };
        let mut concerns = plan.concerning(&brief.me).into_iter();
        plan.steps.retain(|step| concerns.next() == Some(true) || !step.is_awaited || step.is_automatic());
        plan.forget_unmade();
        plan
    }

    fn as_told(&mut self, brief: &Brief) -> Result<Plan, TooLarge> {
        let Grounder { moves, circuit, relaxed, .. } = &mut self.grounder;
        let is_told = |step: &Step, actor: &Id, act: &Term| {
            step.is_done_by(actor, act) && step.act.args().len() >= act.args().len()
        };
        moves.retain(|next| brief.told.iter().any(|(actor, act)| is_told(&next.step, actor, act)));
        circuit
            .close(relaxed, moves.iter().flat_map(|next| next.parts()).flat_map(|step| step.when.facts()))?;
        let mut replay = self.replay();
        let steps = brief.told.iter().map(|(actor, act)| {
            let fitting = self.grounder.moves.iter().filter(|next| is_told(&next.step, actor, act));
            let possible = fitting.filter(|next| replay.holds(&next.step.when));
            possible.min_by_key(|next| next.step.act.args().len()).map(|next| replay.take(next))
        });
        Ok(match steps.collect() {
            Some(steps) => Plan { steps, is_complete: true, ..Plan::default() },
            None => Plan::default(),
        })
    }
}
