//! Reads `OTEL_*` variables by the types of OpenTelemetry's specification.
//!
//! The specification asks that a bad value be warned of and ignored. The SDK ignores one in silence, and
//! takes some empty variables for set ones, so its own reading is not enough.

use std::ops::RangeInclusive;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use troupe_language::listed;

/// The largest number that the specification asks for. As milliseconds, it stands for no time limit.
pub(super) const MAX_NUMBER: u32 = i32::MAX as u32;

/// Where a method takes several names, an earlier variable overrides a later one.
pub(super) struct Environment<'a> {
    lookup: &'a dyn Fn(&str) -> Option<String>,
    pub warnings: Vec<String>,
}

/// The two variables of an exporter's option: the one for traces, and then the general one.
pub(super) fn otlp(option: &str) -> [String; 2] {
    [format!("OTEL_EXPORTER_OTLP_TRACES_{option}"), format!("OTEL_EXPORTER_OTLP_{option}")]
}

impl<'a> Environment<'a> {
    pub fn new(lookup: &'a dyn Fn(&str) -> Option<String>) -> Self {
        Self { lookup, warnings: Vec::new() }
    }

    /// The first variable that is set, as its name and its value.
    pub fn text(&self, names: &[impl AsRef<str>]) -> Option<(String, String)> {
        names.iter().find_map(|name| Some((name.as_ref().into(), (self.lookup)(name.as_ref())?)))
    }

    /// The first value that `parse` accepts. `rule` tells the user what is wrong with any other.
    pub fn parsed<T>(
        &mut self,
        names: &[impl AsRef<str>],
        rule: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Option<T> {
        names.iter().map(AsRef::as_ref).find_map(|name| {
            let value = (self.lookup)(name)?;
            let parsed = parse(&value);
            if parsed.is_none() {
                self.warnings.push(format!("{name}={value:?} is ignored: {rule}"));
            }
            parsed
        })
    }

    pub fn choice(&mut self, names: &[impl AsRef<str>], choices: &[&'static str]) -> Option<&'static str> {
        self.parsed(names, &one_of(choices), |value| chosen(value, choices))
    }

    /// The known choices in a list with commas between.
    pub fn choices(&mut self, name: &str, choices: &[&'static str]) -> Vec<&'static str> {
        let list = (self.lookup)(name).unwrap_or_default();
        let known = items(&list).filter_map(|item| {
            let choice = chosen(item, choices);
            if choice.is_none() {
                self.warnings.push(format!("{item:?} in {name} is ignored: {}", one_of(choices)));
            }
            choice
        });
        known.collect()
    }

    /// Any value but `true` is false, and still overrides a later variable.
    pub fn flag(&mut self, names: &[impl AsRef<str>]) -> bool {
        self.text(names).is_some_and(|(name, _)| self.choice(&[name], &["true", "false"]) == Some("true"))
    }

    pub fn number(&mut self, names: &[impl AsRef<str>], range: RangeInclusive<u32>) -> Option<u32> {
        let rule = format!("it must be a whole number from {} to {}", range.start(), range.end());
        self.parsed(names, &rule, |value| value.parse().ok().filter(|number| range.contains(number)))
    }

    /// In milliseconds, where 0 means no limit.
    pub fn timeout(&mut self, names: &[impl AsRef<str>]) -> Option<Duration> {
        let ms = self.number(names, 0..=MAX_NUMBER)?;
        Some(Duration::from_millis(if ms == 0 { MAX_NUMBER } else { ms }.into()))
    }

    /// The `KEY=VALUE` pairs of a list, percent-decoded and then given to `parse`. They may be secret,
    /// so a warning gives only a bad pair's place.
    pub fn pairs<T>(&mut self, names: &[impl AsRef<str>], parse: impl Fn(&str, &str) -> Option<T>) -> Vec<T> {
        let (name, list) = self.text(names).unwrap_or_default();
        let decode = |text: &str| Some(percent_decode_str(text.trim()).decode_utf8().ok()?.into_owned());
        let pairs = items(&list).zip(1..).filter_map(|(item, place)| {
            let pair = item.split_once('=').filter(|(key, _)| !key.is_empty());
            let parsed = pair.and_then(|(key, value)| parse(&decode(key)?, &decode(value)?));
            if parsed.is_none() {
                self.warnings.push(format!("item {place} of {name} is ignored: it is not a valid KEY=VALUE"));
            }
            parsed
        });
        pairs.collect()
    }
}

/// The items of a list with commas between, without spaces around them.
pub(super) fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|item| !item.is_empty())
}

fn chosen(value: &str, choices: &[&'static str]) -> Option<&'static str> {
    choices.iter().copied().find(|choice| choice.eq_ignore_ascii_case(value))
}

fn one_of(choices: &[&str]) -> String {
    format!("Troupe supports {}", listed(choices, "and"))
}
