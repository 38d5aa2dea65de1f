//! Takes the measures of one run, as its journal goes by.

use std::collections::{BTreeMap, BTreeSet};

use troupe_logic::{Bindings, Gauges, Knowledge, Name, Term, Theory};
use troupe_sim::observing::story_facts;
use troupe_world::{Entry, State};

use super::minds::Minds;
use super::own_facts::{ANSWERED, DRAWN, SCORED};
use super::{Group, Groups, Kind, Measure, Measures, Network, Readings, VALUE, fitting};
use crate::{Condition, Scalar};

/// The most that one measure may be split into, in one run.
const MAX_GROUPS: usize = 200;

/// An error is a sentence that names the measure and the tick.
pub struct Tally<'a> {
    measures: &'a Measures,
    theory: Theory,
    /// Its facts are the story's as well as the world's.
    state: State,
    present: Present,
    last_tick: u64,
    totals: Vec<BTreeMap<Group, Total>>,
    readings: Readings,
}

#[derive(Clone, Copy, PartialEq)]
enum Moment {
    Event,
    TickEnd,
}

/// All that any kind needs to know of the numbers that it has been given.
struct Total {
    count: u64,
    sum: i128,
    least: i64,
    most: i64,
}

/// What a condition can read besides the facts.
struct Present {
    /// The tick that has yet to end.
    tick: u64,
    /// They are run again only if something reads them.
    minds: Option<Minds>,
    drawn: Vec<Term>,
    /// For each interview, the facts of its latest round.
    answers: Vec<Vec<Term>>,
}

impl Gauges for Present {
    fn read(&self, name: &Name) -> Option<i64> {
        self.tick.try_into().ok().filter(|_| name == "tick")
    }

    fn recall(&self, goal: &Term) -> Vec<Term> {
        match goal.parts().0 {
            DRAWN => fitting(goal, self.drawn.iter()),
            ANSWERED | SCORED => fitting(goal, self.answers.iter().flatten()),
            _ => self.minds.as_ref().map(|minds| minds.recall(goal)).unwrap_or_default(),
        }
    }
}

impl<'a> Tally<'a> {
    /// `world` is the rules of the world that was run.
    pub fn new(measures: &'a Measures, world: &Theory, condition: &Condition, seed: u64) -> Self {
        let mut theory = world.clone();
        measures.rules.iter().filter_map(|rule| rule.head().predicate()).for_each(|own| theory.remove(&own));
        measures.rules.iter().for_each(|rule| theory.add(rule.clone()));
        theory.leave_to_host(measures.own.iter().cloned());
        let conditions =
            measures.each.iter().flat_map(|one| [Some(&one.query), one.of.as_ref(), one.among.as_ref()]);
        let reads_memory = (conditions.flatten().flat_map(|query| theory.depends_on(query.term())))
            .any(|predicate| theory.is_left_to_host(&predicate) && predicate.name != DRAWN);
        let needs_minds = reads_memory || !measures.interviews.is_empty() || measures.network.is_some();
        let drawn = condition.settings.draws(seed).map(|draw| {
            let value = match draw.value {
                Scalar::Number(number) => Term::Int(number),
                other => Term::atom(other.to_string()),
            };
            Term::new(DRAWN, [draw.who.into(), (&draw.of.id).into(), value])
        });
        let present = Present {
            tick: 0,
            minds: needs_minds.then(|| Minds::new(&condition.cast)),
            drawn: drawn.collect(),
            answers: vec![Vec::new(); measures.interviews.len()],
        };
        Self {
            measures,
            theory,
            state: State::default(),
            present,
            last_tick: condition.settings.ticks,
            totals: measures.each.iter().map(|_| BTreeMap::new()).collect(),
            readings: Readings { values: vec![BTreeMap::new(); measures.each.len()], ..Readings::default() },
        }
    }

    /// Takes the journal's next entry, up to the one that opens the tick after the last.
    pub fn take(&mut self, entry: &Entry) -> Result<(), String> {
        if let Some(minds) = &mut self.present.minds {
            minds.feed(entry).map_err(|why| format!("the minds' memories cannot be read, because {why}"))?;
        }
        self.end_ticks_before(entry.tick.0.min(self.last_tick))?;
        if entry.tick.0 > self.last_tick {
            return Ok(());
        }
        self.state.apply(entry);
        let Some(event) = entry.story() else { return Ok(()) };
        let passing = story_facts::tell(event, &self.measures.wanted, &mut self.state.facts);
        self.sample(Moment::Event)?;
        for fact in &passing {
            self.state.facts.remove(fact);
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Readings, String> {
        self.end_ticks_before(self.last_tick)?;
        self.end_tick()?;
        Ok(self.readings)
    }

    fn end_ticks_before(&mut self, tick: u64) -> Result<(), String> {
        while self.present.tick < tick {
            self.end_tick()?;
            self.present.tick += 1;
        }
        Ok(())
    }

    fn knowledge(&self) -> Knowledge<'_> {
        Knowledge { theory: &self.theory, facts: &self.state.facts, gauges: &self.present }
    }

    /// Interviews come first, so that a measure at the same tick can read their answers.
    fn end_tick(&mut self) -> Result<(), String> {
        self.ask_minds()?;
        self.sample(Moment::TickEnd)?;
        let tick = self.present.tick;
        for (index, measure) in self.measures.each.iter().enumerate() {
            if measure.is_read_at(tick, self.last_tick) {
                let groups = measure.readings(self.knowledge(), &self.totals[index]);
                self.readings.values[index].insert(tick, groups.map_err(|why| measure.failure(tick, &why))?);
                if measure.is_snapshot() {
                    self.totals[index].clear();
                }
            }
        }
        Ok(())
    }

    /// Holds the interviews that are due, and reads the network if it is.
    fn ask_minds(&mut self) -> Result<(), String> {
        let (Some(minds), tick, last) = (&self.present.minds, self.present.tick, self.last_tick) else {
            return Ok(());
        };
        for (place, interview) in self.measures.interviews.iter().enumerate() {
            if interview.sample.schedule.has(tick, last) {
                let responses = (interview.hold(place, tick, minds, self.knowledge())).map_err(|why| {
                    format!("the interview {} cannot be held at tick {tick}: {why}", interview.id)
                })?;
                self.present.answers[place] = responses
                    .iter()
                    .flat_map(|response| interview.facts(response, &self.measures.phrases))
                    .collect();
                self.readings.responses.extend(responses);
            }
        }
        if let Some(sample) = self.measures.network.as_ref().filter(|sample| sample.schedule.has(tick, last))
        {
            let network = Network::read(sample, tick, minds, self.knowledge())
                .map_err(|why| format!("the network cannot be read at tick {tick}: {why}"))?;
            self.readings.networks.push(network);
        }
        Ok(())
    }

    fn sample(&mut self, moment: Moment) -> Result<(), String> {
        let tick = self.present.tick;
        let knowledge = Knowledge { theory: &self.theory, facts: &self.state.facts, gauges: &self.present };
        for (measure, totals) in self.measures.each.iter().zip(&mut self.totals) {
            let is_settled = matches!(measure.kind, Kind::First | Kind::Ever) && totals.contains_key(&None);
            if is_settled || !measure.is_taken_at(moment, tick, self.last_tick) {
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

    /// Whether its totals are made into a reading as this tick ends.
    pub(crate) fn is_read_at(&self, tick: u64, last: u64) -> bool {
        self.schedule.as_ref().map_or(tick == last, |schedule| schedule.has(tick, last))
    }

    /// Tick 0 only sets the stage, so it is no part of a mean over ticks or of a number of ticks.
    fn is_taken_at(&self, moment: Moment, tick: u64, last: u64) -> bool {
        match self.kind {
            _ if self.is_snapshot() || matches!(self.kind, Kind::Finally | Kind::End) => {
                moment == Moment::TickEnd && self.is_read_at(tick, last)
            }
            _ if self.is_of_events => moment == Moment::Event,
            Kind::First | Kind::Ever | Kind::Most | Kind::Least => true,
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

    fn readings(&self, knowledge: Knowledge<'_>, totals: &BTreeMap<Group, Total>) -> Result<Groups, String> {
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
