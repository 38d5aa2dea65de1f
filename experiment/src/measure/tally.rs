//! Takes the measures of one run, as its journal goes by.

use std::collections::{BTreeMap, BTreeSet};

use troupe_logic::{Bindings, Gauges, Knowledge, Name, Term, Theory};
use troupe_sim::Rerun;
use troupe_sim::observing::story_facts;
use troupe_world::{Entry, State};

use super::{Group, Kind, Measure, Measures, Readings, VALUE};

/// The most that one measure may be split into, in one run.
const MAX_GROUPS: usize = 200;

/// An error is a sentence that names the measure and the tick.
pub struct Tally<'a> {
    measures: &'a Measures,
    theory: Theory,
    /// Its facts are the story's as well as the world's.
    state: State,
    /// The minds, run again against the journal, if a measure reads their memories.
    minds: Option<Rerun>,
    /// The tick that has yet to end.
    tick: u64,
    totals: Vec<BTreeMap<Group, Total>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Moment {
    Event,
    TickEnd,
    RunEnd,
}

/// All that any kind needs to know of the numbers that it has been given.
struct Total {
    count: u64,
    sum: i128,
    least: i64,
    most: i64,
}

/// The tick, and the minds.
struct Present<'a>(u64, Option<&'a Rerun>);

impl Gauges for Present<'_> {
    fn read(&self, name: &Name) -> Option<i64> {
        self.0.try_into().ok().filter(|_| name == "tick")
    }

    fn recall(&self, goal: &Term) -> Vec<Term> {
        self.1.map(|minds| minds.recall(goal)).unwrap_or_default()
    }
}

impl<'a> Tally<'a> {
    /// `world` is the rules of the world that was run.
    pub fn new(measures: &'a Measures, world: &Theory) -> Self {
        let mut theory = world.clone();
        measures.rules.iter().filter_map(|rule| rule.head().predicate()).for_each(|own| theory.remove(&own));
        measures.rules.iter().for_each(|rule| theory.add(rule.clone()));
        let conditions =
            measures.each.iter().flat_map(|one| [Some(&one.query), one.of.as_ref(), one.among.as_ref()]);
        let mut read = conditions.flatten().flat_map(|query| theory.depends_on(query.term()));
        let minds = read.any(|predicate| theory.is_left_to_host(&predicate)).then(|| Rerun::new(None));
        drop(read);
        let totals = measures.each.iter().map(|_| BTreeMap::new()).collect();
        Self { measures, theory, minds, state: State::default(), tick: 0, totals }
    }

    pub fn take(&mut self, entry: &Entry) -> Result<(), String> {
        if let Some(minds) = &mut self.minds {
            minds
                .feed(entry.clone())
                .map_err(|why| format!("the minds' memories cannot be read, because {why}"))?;
        }
        self.end_ticks_before(entry.tick.0)?;
        self.state.apply(entry);
        let Some(event) = entry.story() else { return Ok(()) };
        let passing = story_facts::tell(event, &self.measures.wanted, &mut self.state.facts);
        self.sample(Moment::Event)?;
        for fact in &passing {
            self.state.facts.remove(fact);
        }
        Ok(())
    }

    pub fn finish(mut self, last_tick: u64) -> Result<Readings, String> {
        self.end_ticks_before(last_tick)?;
        self.sample(Moment::TickEnd)?;
        self.sample(Moment::RunEnd)?;
        let present = Present(self.tick, self.minds.as_ref());
        let knowledge = Knowledge { theory: &self.theory, facts: &self.state.facts, gauges: &present };
        let values = self.measures.each.iter().zip(&self.totals).map(|(measure, totals)| {
            measure.readings(knowledge, totals).map_err(|why| measure.failure(self.tick, &why))
        });
        Ok(Readings { values: values.collect::<Result<_, _>>()? })
    }

    fn end_ticks_before(&mut self, tick: u64) -> Result<(), String> {
        while self.tick < tick {
            self.sample(Moment::TickEnd)?;
            self.tick += 1;
        }
        Ok(())
    }

    fn sample(&mut self, moment: Moment) -> Result<(), String> {
        let (tick, present) = (self.tick, Present(self.tick, self.minds.as_ref()));
        let knowledge = Knowledge { theory: &self.theory, facts: &self.state.facts, gauges: &present };
        for (measure, totals) in self.measures.each.iter().zip(&mut self.totals) {
            let is_settled = matches!(measure.kind, Kind::First | Kind::Ever) && totals.contains_key(&None);
            if is_settled || !measure.is_taken_at(moment, tick) {
                continue;
            }
            for (group, number) in
                measure.numbers(knowledge, tick).map_err(|why| measure.failure(tick, &why))?
            {
                let total =
                    totals.entry(group).or_insert(Total { count: 0, sum: 0, least: number, most: number });
                (total.count, total.sum) = (total.count + 1, total.sum + i128::from(number));
                (total.least, total.most) = (total.least.min(number), total.most.max(number));
            }
            if totals.len() > MAX_GROUPS {
                return Err(measure.failure(tick, &too_many()));
            }
        }
        Ok(())
    }
}

fn too_many() -> String {
    format!("it is split into more than {MAX_GROUPS} groups")
}

impl Measure {
    fn failure(&self, tick: u64, why: &str) -> String {
        format!("the measure {} cannot be taken at tick {tick}: {why}", self.id)
    }

    /// Tick 0 only sets the stage, so it is no part of a mean or of a number of ticks.
    fn is_taken_at(&self, moment: Moment, tick: u64) -> bool {
        match self.kind {
            Kind::Finally | Kind::End => moment == Moment::RunEnd,
            _ if self.is_of_events => moment == Moment::Event,
            Kind::First | Kind::Ever | Kind::Most | Kind::Least => moment != Moment::RunEnd,
            _ => moment == Moment::TickEnd && tick > 0,
        }
    }

    fn group(&self, found: &Bindings) -> Result<Group, String> {
        self.by.as_ref().map(|by| found.get(by).cloned().ok_or(format!("`{by}` has no value"))).transpose()
    }

    /// What this moment adds to each group.
    fn numbers(&self, knowledge: Knowledge<'_>, tick: u64) -> Result<Vec<(Group, i64)>, String> {
        let proofs = knowledge.all(self.of.as_ref().unwrap_or(&self.query), &Bindings::default());
        let mut numbers = Vec::new();
        for found in proofs.map_err(|error| error.to_string())? {
            let number = match (self.kind, found.get(VALUE)) {
                (Kind::Share, _) => {
                    knowledge.holds(&self.query, &found).map_err(|error| error.to_string())?.into()
                }
                (Kind::First, _) => tick as i64,
                (kind, _) if !kind.has_value() => 1,
                (_, Some(Term::Int(value))) => *value,
                (_, Some(other)) => return Err(format!("`{VALUE}` is `{other}`, which is not a number")),
                (_, None) => return Err(format!("`{VALUE}` has no value")),
            };
            numbers.push((self.group(&found)?, number));
        }
        // An event or a tick counts once, in however many ways it can be proved.
        if matches!(self.kind, Kind::Count | Kind::Ticks) {
            numbers.sort();
            numbers.dedup();
        }
        Ok(numbers)
    }

    fn readings(
        &self,
        knowledge: Knowledge<'_>,
        totals: &BTreeMap<Group, Total>,
    ) -> Result<BTreeMap<Group, Option<f64>>, String> {
        let groups: BTreeSet<Group> = match &self.among {
            Some(among) => {
                let proofs = knowledge.all(among, &Bindings::default()).map_err(|error| error.to_string())?;
                proofs.iter().map(|found| self.group(found)).collect::<Result<_, _>>()?
            }
            None => totals.keys().cloned().collect(),
        };
        if groups.len() > MAX_GROUPS {
            return Err(too_many());
        }
        let value = |total: &Total| match self.kind {
            Kind::End if total.least != total.most => Err(format!(
                "`{VALUE}` is both {} and {}; split the measure with `by`",
                total.least, total.most
            )),
            Kind::Count | Kind::Ticks | Kind::Sum => Ok(total.sum as f64),
            Kind::Mean | Kind::Share => Ok(total.sum as f64 / total.count as f64),
            Kind::Most => Ok(total.most as f64),
            Kind::First | Kind::Ever | Kind::Finally | Kind::End | Kind::Least => Ok(total.least as f64),
        };
        let reading = |group| {
            let value = totals.get(&group).map(value).transpose()?;
            Ok((group, value.or(self.kind.unseen())))
        };
        groups.into_iter().map(reading).collect()
    }
}
