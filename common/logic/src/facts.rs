//! A set of ground facts, indexed by their first two arguments.

mod column;

use std::fmt;
use std::str::FromStr;
use std::sync::OnceLock;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use self::column::{Column, exact};
use crate::name::Head;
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

    #[inline]
    pub fn name(&self) -> &str {
        self.0.parts().0
    }

    #[inline]
    pub fn args(&self) -> &[Term] {
        self.0.args()
    }

    /// What the fact is about: its first argument.
    #[inline]
    pub fn subject(&self) -> Option<&Name> {
        self.args().first()?.as_atom()
    }

    #[inline]
    pub fn term(&self) -> &Term {
        &self.0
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
    /// Of each table's name. They are kept apart, so that a search reads little memory.
    heads: Vec<Head>,
    tables: Vec<Table>,
}

#[derive(Debug, Clone)]
struct Table {
    name: Name,
    arity: usize,
    rows: Column<0>,
    /// It is made when it is first searched, which most tables never are.
    by_second: OnceLock<Box<Column<1>>>,
}

impl Facts {
    /// Whether the fact is new.
    pub fn insert(&mut self, fact: Fact) -> bool {
        let (name, arity) = (fact.name(), fact.args().len());
        let index = self.find(name, arity).unwrap_or_else(|| {
            let index = self.tables.partition_point(|table| (&*table.name, table.arity) < (name, arity));
            self.heads.insert(index, Head::of(name));
            self.tables.insert(index, Table::of(&fact));
            index
        });
        let table = &mut self.tables[index];
        table.rows.insert(&fact) && table.by_second.get_mut().is_none_or(|column| column.insert(&fact))
    }

    /// Whether the fact was there.
    pub fn remove(&mut self, fact: &Fact) -> bool {
        let Some(index) = self.find(fact.name(), fact.args().len()) else { return false };
        let table = &mut self.tables[index];
        let was_there =
            table.rows.remove(fact) && table.by_second.get_mut().is_none_or(|column| column.remove(fact));
        if table.rows.all().is_empty() {
            self.heads.remove(index);
            self.tables.remove(index);
        }
        was_there
    }

    pub fn contains(&self, fact: &Fact) -> bool {
        self.has(fact.name(), fact.args())
    }

    /// Whether `name(args...)` is among them.
    #[inline]
    pub fn has(&self, name: &str, args: &[Term]) -> bool {
        self.table(name, args.len()).is_some_and(|table| table.rows.find(args).is_ok())
    }

    pub fn iter(&self) -> impl Iterator<Item = &Fact> {
        self.tables.iter().flat_map(|table| table.rows.all())
    }

    /// Gives back the room that was kept for more.
    pub fn shrink(&mut self) {
        exact(&mut self.tables);
        for table in &mut self.tables {
            table.rows.shrink();
            table.by_second.get_mut().into_iter().for_each(|column| column.shrink());
        }
    }

    pub fn count(&self) -> usize {
        self.tables.iter().map(|table| table.rows.all().len()).sum()
    }

    #[inline]
    pub fn all(&self, name: &str, arity: usize) -> &[Fact] {
        self.table(name, arity).map_or(&[], |table| table.rows.all())
    }

    #[inline]
    pub fn with_first(&self, name: &str, arity: usize, first: &Term) -> &[Fact] {
        self.table(name, arity).map_or(&[], |table| table.rows.with(first))
    }

    #[inline]
    pub fn with_second(&self, name: &str, arity: usize, second: &Term) -> &[Fact] {
        let Some(table) = self.table(name, arity).filter(|_| arity > 1) else { return &[] };
        table.by_second.get_or_init(|| Box::new(Column::of(table.rows.all()))).with(second)
    }

    /// The `V` of the first `name(subject, V)`.
    #[inline]
    pub fn value(&self, name: &str, subject: &Name) -> Option<&Term> {
        Some(&self.table(name, 2)?.rows.with(&subject.into()).first()?.args()[1])
    }

    /// Each `S` of a `name(S, value)`.
    #[inline]
    pub fn subjects<'a>(&'a self, name: &str, value: &Name) -> impl Iterator<Item = &'a Name> + use<'a> {
        self.with_second(name, 2, &value.into()).iter().filter_map(Fact::subject)
    }

    /// The facts whose first argument is `subject`.
    pub fn about<'a>(&'a self, subject: &Name) -> impl Iterator<Item = &'a Fact> + use<'a> {
        let subject = Term::from(subject);
        self.tables.iter().filter(|table| table.arity > 0).flat_map(move |table| table.rows.with(&subject))
    }

    #[inline]
    fn table(&self, name: &str, arity: usize) -> Option<&Table> {
        self.tables.get(self.find(name, arity)?)
    }

    #[inline]
    fn find(&self, name: &str, arity: usize) -> Option<usize> {
        let head = Head::of(name);
        let start = self.heads.partition_point(|other| *other < head);
        (start..self.heads.len()).take_while(|index| self.heads[*index] == head).find(|index| {
            let table = &self.tables[*index];
            table.arity == arity && (head.is_whole() || table.name == name)
        })
    }
}

impl Table {
    fn of(fact: &Fact) -> Self {
        let (name, arity) = (fact.name().into(), fact.args().len());
        Self { name, arity, rows: Column::default(), by_second: OnceLock::new() }
    }
}

impl PartialEq for Table {
    fn eq(&self, other: &Self) -> bool {
        self.rows == other.rows
    }
}

impl Eq for Table {}

impl FromIterator<Fact> for Facts {
    /// Sorts once, since inserting one by one would take quadratic time.
    fn from_iter<I: IntoIterator<Item = Fact>>(facts: I) -> Self {
        let mut sorted: Vec<Fact> = facts.into_iter().collect();
        sorted.sort_by(|a, b| (a.0.name(), a.args().len(), a).cmp(&(b.0.name(), b.args().len(), b)));
        sorted.dedup();
        let tables = sorted.chunk_by(|a, b| a.0.name() == b.0.name() && a.args().len() == b.args().len());
        let tables: Vec<Table> =
            tables.map(|rows| Table { rows: Column::of(rows), ..Table::of(&rows[0]) }).collect();
        Self { heads: tables.iter().map(|table| table.name.head()).collect(), tables }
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
