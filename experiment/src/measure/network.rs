//! Reads the social network: what each character thinks of each person whom it knows.

use std::collections::{BTreeMap, BTreeSet};

use troupe_logic::{Knowledge, Name, Term};

use super::Sample;
use super::minds::Minds;

/// The network at one tick of one run.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Network {
    pub tick: u64,
    /// With those who have no ties.
    pub people: BTreeSet<Name>,
    /// Those of them who can have feelings, which a player cannot.
    pub minds: BTreeSet<Name>,
    /// From one person to another: familiarity, liking and trust.
    pub ties: BTreeMap<(Name, Name), [i64; 3]>,
}

impl Network {
    pub(super) fn read(
        sample: &Sample,
        tick: u64,
        minds: &Minds,
        knowledge: Knowledge<'_>,
    ) -> Result<Self, String> {
        let mut ties = BTreeMap::<_, [i64; 3]>::new();
        for (index, name) in ["familiarity", "liking", "trust"].into_iter().enumerate() {
            for fact in minds.recall(&Term::new(name, ["From", "To", "Value"].map(Term::var))) {
                if let [Term::Atom(from), Term::Atom(to), Term::Int(value)] = fact.args() {
                    ties.entry((from.clone(), to.clone())).or_default()[index] = *value;
                }
            }
        }
        let mut people = BTreeSet::new();
        for person in minds.cast().chain(ties.keys().map(|(_, to)| to)).collect::<BTreeSet<_>>() {
            if sample.covers(person, knowledge)? {
                people.insert(person.clone());
            }
        }
        ties.retain(|(from, to), _| people.contains(from) && people.contains(to));
        let minds = minds.cast().filter(|person| people.contains(*person)).cloned().collect();
        Ok(Self { tick, people, minds, ties })
    }
}
