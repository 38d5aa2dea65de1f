//! Classes, and which are kinds of which.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::Name;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Ontology {
    classes: Arc<BTreeMap<Name, Class>>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
struct Class {
    parents: Vec<Name>,
    /// The class itself, then those above it, nearest first.
    lineage: Vec<Name>,
    /// The class itself and all below it.
    kinds: Vec<Name>,
}

impl Ontology {
    /// The most classes that may be above one. Each class lists its own, so a long chain would be quadratic.
    pub const MAX_ABOVE: usize = 256;

    /// Builds from each class and its parents. A cycle does no harm here; see [`Self::is_cyclic`].
    pub fn new(parents: impl IntoIterator<Item = (Name, Vec<Name>)>) -> Self {
        let mut classes: BTreeMap<Name, Class> = parents
            .into_iter()
            .map(|(name, parents)| (name, Class { parents, ..Class::default() }))
            .collect();
        let names: Vec<Name> = classes.keys().cloned().collect();
        for name in names {
            let (mut lineage, mut seen) = (vec![name.clone()], BTreeSet::from([name.clone()]));
            let mut next = 0;
            while let Some(class) = lineage.get(next).filter(|_| lineage.len() <= Self::MAX_ABOVE + 1) {
                let parents = classes.get(class).map(|class| class.parents.clone()).unwrap_or_default();
                lineage.extend(parents.into_iter().filter(|parent| seen.insert(parent.clone())));
                next += 1;
            }
            for above in &lineage {
                classes.entry(above.clone()).and_modify(|class| class.kinds.push(name.clone()));
            }
            classes.entry(name).or_default().lineage = lineage;
        }
        Self { classes: Arc::new(classes) }
    }

    /// Each class with its parents.
    pub fn classes(&self) -> impl Iterator<Item = (&Name, &[Name])> {
        self.classes.iter().map(|(name, class)| (name, &class.parents[..]))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.classes.keys().map(Name::as_str)
    }

    pub fn has(&self, class: &str) -> bool {
        self.classes.contains_key(class)
    }

    /// `class` and those above it, nearest first.
    pub fn lineage<'a>(&'a self, class: &'a Name) -> &'a [Name] {
        self.classes.get(class).map_or(std::slice::from_ref(class), |class| &class.lineage)
    }

    /// `class` and those below it.
    pub fn kinds<'a>(&'a self, class: &'a Name) -> &'a [Name] {
        self.classes.get(class).map_or(std::slice::from_ref(class), |class| &class.kinds)
    }

    pub fn is_a(&self, class: &Name, above: &str) -> bool {
        class == above || self.lineage(class).iter().any(|name| name == above)
    }

    /// Whether `class` has too many above it. If so, not all of them are known.
    pub fn is_too_deep(&self, class: &Name) -> bool {
        self.lineage(class).len() > Self::MAX_ABOVE + 1
    }

    /// Whether `class` is above itself.
    pub fn is_cyclic(&self, class: &Name) -> bool {
        self.classes
            .get(class)
            .is_some_and(|found| found.parents.iter().any(|parent| self.is_a(parent, class)))
    }
}
