//! The name of an atom, a variable or a predicate.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;

use ecow::EcoString;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Text that is cheap to clone and to compare. Names compare by their letters, so no order depends on interning.
#[derive(Clone, Default, JsonSchema)]
#[schemars(with = "String", inline, description = "")]
pub struct Name {
    #[schemars(skip)]
    head: Head,
    #[schemars(with = "String")]
    text: EcoString,
}

/// A text's first seven bytes, and then its length up to eight. Heads sort as their texts do, so most
/// comparisons are of two numbers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Head(u64);

impl Head {
    /// No text's head is below the one, or as high as the other.
    pub const LOWEST: Self = Self(0);
    pub const HIGHEST: Self = Self(u64::MAX);

    #[inline]
    pub const fn of(text: &str) -> Self {
        let bytes = text.as_bytes();
        if let Some(first) = bytes.first_chunk() {
            return Self(u64::from_be_bytes(*first) & !0xff | 8);
        }
        let (mut head, mut index) = (bytes.len() as u64, 0);
        while index < bytes.len() {
            head |= (bytes[index] as u64) << (56 - 8 * index);
            index += 1;
        }
        Self(head)
    }

    /// Whether only one text has it.
    #[inline]
    pub fn is_whole(self) -> bool {
        self.0 & 0xff < 8
    }
}

impl Name {
    /// For constants. It panics past 15 bytes, so use `into` wherever a name is made at run time.
    #[doc(hidden)]
    #[inline]
    pub const fn fixed(text: &'static str) -> Self {
        Self { head: Head::of(text), text: EcoString::inline(text) }
    }

    #[inline]
    pub fn as_str(&self) -> &str {
        &self.text
    }

    #[inline]
    pub(crate) fn head(&self) -> Head {
        self.head
    }

    /// Whether this can be written in a rule without quotes, as every id must.
    pub fn is_plain(&self) -> bool {
        self.starts_with(starts_atom) && self.chars().all(continues_word)
    }

    /// Whether a rule would read this as a variable.
    pub fn is_variable(&self) -> bool {
        self.starts_with(starts_variable) && self.chars().all(continues_word)
    }
}

/// Letters of scripts that have no case start atoms.
pub(crate) fn starts_atom(c: char) -> bool {
    c.is_alphabetic() && !c.is_uppercase()
}

pub(crate) fn starts_variable(c: char) -> bool {
    c.is_uppercase() || c == '_'
}

pub(crate) fn continues_word(c: char) -> bool {
    c.is_alphanumeric() || unicode_ident::is_xid_continue(c)
}

impl PartialEq for Name {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.head == other.head && (self.head.is_whole() || self.text == other.text)
    }
}

impl Eq for Name {}

impl Ord for Name {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match self.head.cmp(&other.head) {
            Ordering::Equal if !self.head.is_whole() => self.as_str().cmp(other.as_str()),
            decided => decided,
        }
    }
}

impl PartialOrd for Name {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Name {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_str().hash(state);
    }
}

impl Deref for Name {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        &self.text
    }
}

impl Borrow<str> for Name {
    #[inline]
    fn borrow(&self) -> &str {
        &self.text
    }
}

impl AsRef<str> for Name {
    #[inline]
    fn as_ref(&self) -> &str {
        &self.text
    }
}

impl From<&str> for Name {
    #[inline]
    fn from(text: &str) -> Self {
        Self { head: Head::of(text), text: text.into() }
    }
}

impl From<String> for Name {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl From<&Name> for Name {
    #[inline]
    fn from(name: &Name) -> Self {
        name.clone()
    }
}

impl PartialEq<str> for Name {
    #[inline]
    fn eq(&self, other: &str) -> bool {
        self.as_str() == other
    }
}

impl PartialEq<&str> for Name {
    #[inline]
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == *other
    }
}

impl Serialize for Name {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self)
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        EcoString::deserialize(deserializer).map(|text| Self { head: Head::of(&text), text })
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_compare_as_their_texts_do_on_either_side_of_the_head() {
        let texts = [
            "",
            "\0",
            "a",
            "a\0",
            "abcdef",
            "abcdefg",
            "abcdefg\0",
            "abcdefgh",
            "abcdefgi",
            "abcdefgha",
            "abcdefh",
            "abcdefé",
            "abcdefghijklmnopqrstuvwxyz",
            "b",
            "é",
            "\u{10ffff}\u{10ffff}",
        ];
        for (a, b) in texts.iter().flat_map(|a| texts.iter().map(move |b| (*a, *b))) {
            let (first, second) = (Name::from(a), Name::from(b));
            assert_eq!((first.cmp(&second), first == second), (a.cmp(b), a == b), "{a:?} and {b:?}");
        }
    }
}
