//! A set of ground facts, indexed by their first two arguments.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{MAX_DEPTH, Name, Term};

/// An atom or a compound with no variable in it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fact(Term);

impl Fact {
    /// For facts that code makes. `args` must be ground.
    pub fn new(name: impl Into<Name>, args: impl IntoIterator<Item = Term>) -> Self {
        let term = Term::new(name, args);
        debug_assert!(term.is_ground(), "{term} is not ground");
        Self(term)
    }

    pub fn name(&self) -> &str {
        self.0.parts().0
    }

    pub fn args(&self) -> &[Term] {
        self.0.args()
    }

    /// What the fact is about: its first argument.
    pub fn subject(&self) -> Option<&Name> {
        self.args().first()?.as_atom()
    }

    pub fn term(&self) -> &Term {
        &self.0
    }

    fn second_first(&self) -> (&Term, &Fact) {
        (&self.args()[1], self)
    }
}

impl TryFrom<Term> for Fact {
    type Error = String;

    fn try_from(term: Term) -> Result<Self, String> {
        match term.name() {
            None => Err(format!("`{term}` is not a fact")),
            Some(_) if !term.is_ground() => Err(format!("`{term}` is not a fact, because it has a variable")),
            Some(_) if term.depth() > MAX_DEPTH => Err(format!("a fact nests more than {MAX_DEPTH} deep")),
            Some(_) => Ok(Self(term)),
        }
    }
}

impl FromStr for Fact {
    type Err = String;

    fn from_str(source: &str) -> Result<Self, String> {
        source.parse::<Term>().map_err(|error| error.message)?.try_into()
    }
}

impl fmt::Display for Fact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for Fact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

crate::serde_as_text!(Fact);

/// Facts in sorted order, whatever the order in which they were added.
///
/// Sorted vectors keep a mind's few dozen beliefs small, and let the solver resume a search from
/// a slice.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Facts {
    tables: Vec<Table>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct Table {
    name: Name,
    arity: usize,
    rows: Vec<Fact>,
    /// Empty below two arguments.
    by_second: Vec<Fact>,
}

impl Facts {
    /// Whether the fact is new.
    pub fn insert(&mut self, fact: Fact) -> bool {
        let index = self.find(fact.name(), fact.args().len()).unwrap_or_else(|index| {
            self.tables.insert(index, Table::of(&fact));
            index
        });
        let table = &mut self.tables[index];
        let Err(row) = table.rows.binary_search(&fact) else { return false };
        if table.arity > 1 {
            let at = table.by_second.partition_point(|other| other.second_first() < fact.second_first());
            table.by_second.insert(at, fact.clone());
        }
        table.rows.insert(row, fact);
        true
    }

    /// Whether the fact was there.
    pub fn remove(&mut self, fact: &Fact) -> bool {
        let Ok(index) = self.find(fact.name(), fact.args().len()) else { return false };
        let table = &mut self.tables[index];
        let Ok(row) = table.rows.binary_search(fact) else { return false };
        table.rows.remove(row);
        if table.arity > 1 {
            let at = table.by_second.partition_point(|other| other.second_first() < fact.second_first());
            table.by_second.remove(at);
        }
        if table.rows.is_empty() {
            self.tables.remove(index);
        }
        true
    }

    pub fn contains(&self, fact: &Fact) -> bool {
        self.all(fact.name(), fact.args().len()).binary_search(fact).is_ok()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Fact> {
        self.tables.iter().flat_map(|table| &table.rows)
    }

    pub fn all(&self, name: &str, arity: usize) -> &[Fact] {
        self.find(name, arity).map_or(&[], |index| &self.tables[index].rows)
    }

    pub fn with_first(&self, name: &str, arity: usize, first: &Term) -> &[Fact] {
        run(self.all(name, arity), 0, first)
    }

    pub fn with_second(&self, name: &str, arity: usize, second: &Term) -> &[Fact] {
        self.find(name, arity).map_or(&[], |index| run(&self.tables[index].by_second, 1, second))
    }

    /// The `V` of the first `name(subject, V)`.
    pub fn value(&self, name: &str, subject: &Name) -> Option<&Term> {
        Some(&self.with_first(name, 2, &subject.into()).first()?.args()[1])
    }

    /// Each `S` of a `name(S, value)`.
    pub fn subjects<'a>(&'a self, name: &str, value: &Name) -> impl Iterator<Item = &'a Name> + use<'a> {
        self.with_second(name, 2, &value.into()).iter().filter_map(Fact::subject)
    }

    /// The facts whose first argument is `subject`.
    pub fn about<'a>(&'a self, subject: &Name) -> impl Iterator<Item = &'a Fact> + use<'a> {
        let subject = Term::from(subject);
        self.tables
            .iter()
            .filter(|table| table.arity > 0)
            .flat_map(move |table| run(&table.rows, 0, &subject))
    }

    fn find(&self, name: &str, arity: usize) -> Result<usize, usize> {
        self.tables.binary_search_by(|table| (table.name.as_str(), table.arity).cmp(&(name, arity)))
    }
}

impl Table {
    fn of(fact: &Fact) -> Self {
        Self { name: fact.name().into(), arity: fact.args().len(), rows: Vec::new(), by_second: Vec::new() }
    }
}

/// The rows whose argument `column` is `key`, from rows that are sorted by that argument.
fn run<'a>(rows: &'a [Fact], column: usize, key: &Term) -> &'a [Fact] {
    let rows = &rows[rows.partition_point(|row| row.args()[column] < *key)..];
    &rows[..rows.partition_point(|row| row.args()[column] == *key)]
}

impl FromIterator<Fact> for Facts {
    /// Sorts once, since inserting one by one would take quadratic time.
    fn from_iter<I: IntoIterator<Item = Fact>>(facts: I) -> Self {
        let mut sorted: Vec<Fact> = facts.into_iter().collect();
        sorted.sort_by(|a, b| (a.name(), a.args().len(), a).cmp(&(b.name(), b.args().len(), b)));
        sorted.dedup();
        let tables =
            sorted.chunk_by(|a, b| a.name() == b.name() && a.args().len() == b.args().len()).map(|rows| {
                let mut by_second = if rows[0].args().len() > 1 { rows.to_vec() } else { Vec::new() };
                by_second.sort_by(|a, b| a.second_first().cmp(&b.second_first()));
                Table { rows: rows.to_vec(), by_second, ..Table::of(&rows[0]) }
            });
        Self { tables: tables.collect() }
    }
}

impl Serialize for Facts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl<'de> Deserialize<'de> for Facts {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Vec::<Fact>::deserialize(deserializer)?.into_iter().collect())
    }
}
