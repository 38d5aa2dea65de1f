//! A map for a handful of names, such as the dimensions of a mood.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Index;
use std::{fmt, iter, slice, vec};

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use troupe_logic::Name;

/// It is sorted by name, and is one small allocation, which makes it cheap to build, copy and read.
#[derive(Clone, PartialEq, Eq)]
pub struct ByName<V>(Vec<(Name, V)>);

type Iter<'a, V> = iter::Map<slice::Iter<'a, (Name, V)>, fn(&(Name, V)) -> (&Name, &V)>;

impl<V> ByName<V> {
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    pub fn get<Key: ?Sized>(&self, name: &Key) -> Option<&V>
    where
        Name: PartialEq<Key>,
    {
        self.0.iter().find(|(own, _)| own == name).map(|(_, value)| value)
    }

    pub fn get_mut(&mut self, name: &Name) -> Option<&mut V> {
        self.0.iter_mut().find(|(own, _)| own == name).map(|(_, value)| value)
    }

    pub fn contains_key(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// The value of `name`, which is `first` if it had none.
    pub fn or_insert(&mut self, name: &Name, first: V) -> &mut V {
        let index = self.find(name).unwrap_or_else(|index| {
            self.0.reserve_exact(1);
            self.0.insert(index, (name.clone(), first));
            index
        });
        &mut self.0[index].1
    }

    pub fn insert(&mut self, name: Name, value: V) {
        match self.find(&name) {
            Ok(index) => self.0[index].1 = value,
            Err(index) => self.0.insert(index, (name, value)),
        }
    }

    pub fn remove(&mut self, name: &Name) {
        self.0.retain(|(own, _)| own != name);
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&Name, &V)> + ExactSizeIterator + Clone {
        self.0.iter().map(|(name, value)| (name, value))
    }

    pub fn keys(&self) -> impl Iterator<Item = &Name> + Clone {
        self.0.iter().map(|(name, _)| name)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.0.iter_mut().map(|(_, value)| value)
    }

    /// The same names, with other values.
    pub fn map<To>(&self, value: impl Fn(&Name, &V) -> To) -> ByName<To> {
        ByName(self.0.iter().map(|(name, own)| (name.clone(), value(name, own))).collect())
    }

    fn find(&self, name: &Name) -> Result<usize, usize> {
        self.0.binary_search_by(|(own, _)| own.cmp(name))
    }
}

impl<V> Default for ByName<V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<V, Key: ?Sized> Index<&Key> for ByName<V>
where
    Name: PartialEq<Key>,
{
    type Output = V;

    fn index(&self, name: &Key) -> &V {
        self.get(name).expect("the map has that name")
    }
}

impl<V> Extend<(Name, V)> for ByName<V> {
    fn extend<I: IntoIterator<Item = (Name, V)>>(&mut self, pairs: I) {
        let pairs = pairs.into_iter();
        self.0.reserve_exact(pairs.size_hint().0);
        pairs.for_each(|(name, value)| self.insert(name, value));
    }
}

impl<V> FromIterator<(Name, V)> for ByName<V> {
    fn from_iter<I: IntoIterator<Item = (Name, V)>>(pairs: I) -> Self {
        let mut map = Self::new();
        map.extend(pairs);
        map
    }
}

impl<V, const N: usize> From<[(Name, V); N]> for ByName<V> {
    fn from(pairs: [(Name, V); N]) -> Self {
        pairs.into_iter().collect()
    }
}

impl<V> IntoIterator for ByName<V> {
    type Item = (Name, V);
    type IntoIter = vec::IntoIter<(Name, V)>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a, V> IntoIterator for &'a ByName<V> {
    type Item = (&'a Name, &'a V);
    type IntoIter = Iter<'a, V>;

    fn into_iter(self) -> Iter<'a, V> {
        self.0.iter().map(|(name, value)| (name, value))
    }
}

impl<V: fmt::Debug> fmt::Debug for ByName<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self).finish()
    }
}

impl<V: Serialize> Serialize for ByName<V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self)
    }
}

impl<'de, V: Deserialize<'de>> Deserialize<'de> for ByName<V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(BTreeMap::deserialize(deserializer)?.into_iter().collect()))
    }
}

impl<V: JsonSchema> JsonSchema for ByName<V> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        BTreeMap::<Name, V>::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        BTreeMap::<Name, V>::json_schema(generator)
    }
}
