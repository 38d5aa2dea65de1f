//! Traits: keys of characters whose values are drawn afresh for each seed.

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, Normal};
use troupe_diagnostics::{Code, KeyPath, Mistakes};
use troupe_logic::Name;
use troupe_model::Seed;

use crate::spec::{TraitSpec, check_id, check_key};
use crate::{Scalar, Settings};

const MAX_CHOICES: usize = 100;

/// A draw starts as one of this many equal steps between 0 and 1.
const STEPS: usize = 1 << 31;

/// One trait, in one condition.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Trait {
    pub id: Name,
    /// The path of keys within a character.
    pub key: String,
    /// Those for whom it is drawn.
    pub who: Vec<Name>,
    pub distribution: Distribution,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Distribution {
    Uniform {
        min: i32,
        max: i32,
    },
    /// Truncated, so that no values pile up at its ends.
    Normal {
        mean: i32,
        sd: u32,
        min: i32,
        max: i32,
    },
    /// Each value, with its weight.
    Choice(Vec<(Scalar, u32)>),
}

/// The value of one trait of one character, in one run.
pub(crate) struct Draw<'a> {
    pub of: &'a Trait,
    pub who: &'a Name,
    pub value: Scalar,
}

impl Settings {
    /// Each has a stream of its own, so a draw does not depend on the condition, the cast or the other traits.
    pub(crate) fn draws(&self, seed: u64) -> impl Iterator<Item = Draw<'_>> {
        self.traits.iter().flat_map(move |of| {
            of.who.iter().map(move |who| {
                let step = Seed(seed).dice(&format!("trait {} {who}", of.id)).below(STEPS);
                Draw { of, who, value: of.distribution.quantile((step as f64 + 0.5) / STEPS as f64) }
            })
        })
    }

    /// All that a run with this seed is given by `--set`.
    pub(crate) fn set_for(&self, seed: u64) -> Vec<String> {
        let drawn = self.draws(seed).map(|Draw { of, who, value }| value.setting(&of.path(who)));
        self.set.iter().cloned().chain(drawn).collect()
    }
}

impl Trait {
    /// As `--set` takes it.
    pub(crate) fn path(&self, who: &Name) -> String {
        format!("{who}.{}", self.key)
    }
}

impl Distribution {
    /// The value below which this share of draws fall. Since one share gives each draw, two distributions
    /// put the characters of a seed in the same order.
    fn quantile(&self, share: f64) -> Scalar {
        match *self {
            Self::Uniform { min, max } => {
                let size = f64::from(max) - f64::from(min) + 1.0;
                Scalar::Number(i64::from(min) + (share * size) as i64)
            }
            Self::Normal { mean, sd, min, max } => {
                let (normal, mean, sd) = (Normal::standard(), f64::from(mean), f64::from(sd));
                let [low, high] =
                    [f64::from(min) - 0.5, f64::from(max) + 0.5].map(|end| normal.cdf((end - mean) / sd));
                let value = mean + sd * normal.inverse_cdf((low + share * (high - low)).clamp(0.0, 1.0));
                Scalar::Number((value.round() as i64).clamp(min.into(), max.into()))
            }
            Self::Choice(ref choices) => {
                let mut left = share * choices.iter().map(|(_, weight)| f64::from(*weight)).sum::<f64>();
                let passed = choices.iter().take_while(|(_, weight)| {
                    left -= f64::from(*weight);
                    left >= 0.0
                });
                choices[passed.count().min(choices.len() - 1)].0.clone()
            }
        }
    }

    /// The values that the pack must accept if it is to accept every draw, each with its place under `path`.
    pub(crate) fn extremes(&self, path: &KeyPath) -> Vec<(Scalar, KeyPath)> {
        let ends = |table: &str, min: i32, max: i32| {
            [("min", min), ("max", max)]
                .map(|(key, end)| (Scalar::Number(end.into()), path.key(table).key(key)))
        };
        match *self {
            Self::Uniform { min, max } => ends("uniform", min, max).into(),
            Self::Normal { min, max, .. } => ends("normal", min, max).into(),
            Self::Choice(ref choices) => {
                let each = choices.iter().enumerate();
                each.map(|(index, (value, _))| (value.clone(), path.key("choice").index(index))).collect()
            }
        }
    }
}

impl std::fmt::Display for Distribution {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Uniform { min, max } => write!(f, "uniform from {min} to {max}"),
            Self::Normal { mean, sd, min, max } => {
                write!(f, "normal with mean {mean} and sd {sd}, from {min} to {max}")
            }
            Self::Choice(choices) => {
                let each = choices.iter().map(|(value, weight)| format!("{value} ({weight})"));
                write!(f, "one of {}", each.collect::<Vec<_>>().join(", "))
            }
        }
    }
}

impl TraitSpec {
    /// The trait, as yet for nobody. `None` if it has a mistake that needs no world to find.
    pub(crate) fn compile(&self, id: &Name, path: &KeyPath, mistakes: &mut Mistakes) -> Option<Trait> {
        let before = mistakes.len();
        check_id(path, id, mistakes);
        match &self.key {
            Some(key) => {
                check_key(&path.key("key"), key, mistakes);
            }
            None => {
                let mistake = mistakes.add(Code::Missing, &path.key("key"), "\"key\" is missing");
                mistake.help("name a key of a character, as in `key = \"norm.friendly\"`");
            }
        }
        let (distribution, key) = (self.distribution(path, mistakes)?, self.key.as_ref()?.trim().into());
        (mistakes.len() == before).then(|| Trait { id: id.clone(), key, who: Vec::new(), distribution })
    }

    fn distribution(&self, path: &KeyPath, mistakes: &mut Mistakes) -> Option<Distribution> {
        let choices = self.choice.len();
        if !self.weights.is_empty() && self.weights.len() != choices {
            mistakes
                .add(Code::Clash, &path.key("weights"), "the weights do not match the choices")
                .help(format!("give one weight for each value of `choice`, which has {choices}"));
        }
        let most = i64::from(i32::MAX);
        match (&self.uniform, &self.normal, choices) {
            (Some(uniform), None, 0) => {
                mistakes.check_range(&path.key("uniform").key("max"), uniform.max, uniform.min.into()..=most);
                Some(Distribution::Uniform { min: uniform.min, max: uniform.max })
            }
            (None, Some(normal), 0) => {
                let (at, min, max) = (path.key("normal"), normal.min, normal.max);
                mistakes.check_range(&at.key("sd"), normal.sd, 1..=most);
                mistakes.check_range(&at.key("max"), max, min.into()..=most);
                if min <= max {
                    mistakes.check_range(&at.key("mean"), normal.mean, min.into()..=max.into());
                }
                Some(Distribution::Normal { mean: normal.mean, sd: normal.sd, min, max })
            }
            (None, None, 1..=MAX_CHOICES) => {
                for (index, weight) in self.weights.iter().enumerate() {
                    mistakes.check_range(&path.key("weights").index(index), *weight, 1..=most);
                }
                let weights = self.weights.iter().copied().chain(std::iter::repeat(1));
                Some(Distribution::Choice(self.choice.iter().cloned().zip(weights).collect()))
            }
            (None, None, 1..) => {
                let mistake =
                    mistakes.add(Code::OutOfRange, &path.key("choice"), "there are too many choices");
                mistake.in_key().help(format!("list at most {MAX_CHOICES}"));
                None
            }
            (None, None, 0) => {
                let mistake = mistakes.add(Code::Missing, path, "this trait has no distribution");
                mistake.in_key().help("give it `uniform`, `normal` or `choice`");
                None
            }
            _ => {
                let mistake = mistakes.add(Code::Clash, path, "a trait has one distribution");
                mistake.in_key().help("keep one of `uniform`, `normal` and `choice`");
                None
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What 1,000 evenly spaced shares give.
    fn spread(distribution: Distribution) -> Vec<f64> {
        let value =
            |step| distribution.quantile((f64::from(step) + 0.5) / 1000.0).to_string().parse().unwrap();
        (0..1000).map(value).collect()
    }

    fn count(values: &[f64], wanted: f64) -> usize {
        values.iter().filter(|value| **value == wanted).count()
    }

    #[test]
    fn each_whole_number_of_a_range_is_as_likely_and_a_choice_follows_its_weights() {
        let uniform = spread(Distribution::Uniform { min: -2, max: 1 });
        assert_eq!([-2.0, -1.0, 0.0, 1.0].map(|value| count(&uniform, value)), [250; 4]);
        let choice = spread(Distribution::Choice(
            [(7, 3), (8, 1), (9, 6)].map(|(value, weight)| (Scalar::Number(value), weight)).into(),
        ));
        assert_eq!([7.0, 8.0, 9.0].map(|value| count(&choice, value)), [300, 100, 600]);
    }

    #[test]
    fn a_normal_has_its_mean_and_deviation_and_nothing_piles_up_where_it_is_cut_off() {
        let wide = spread(Distribution::Normal { mean: 10, sd: 20, min: -100, max: 100 });
        let estimate = crate::statistics::student(&wide).unwrap();
        assert!((estimate.mean - 10.0).abs() < 0.1 && (estimate.deviation.unwrap() - 20.0).abs() < 0.1);
        let half = spread(Distribution::Normal { mean: 0, sd: 20, min: 0, max: 30 });
        assert_eq!((half[0], half[999]), (0.0, 30.0));
        assert!(count(&half, 0.0).abs_diff(count(&half, 1.0)) <= 1 && count(&half, 30.0) < 20);
    }
}
