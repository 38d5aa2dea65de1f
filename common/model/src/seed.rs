//! Seeded chance.

use rand_core::{Rng, SeedableRng};
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// The root of all chance in a story.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seed(pub u64);

impl Seed {
    /// The stream named `label`. Streams do not affect one another.
    pub fn dice(self, label: &str) -> Dice {
        Dice(Pcg32::seed_from_u64(digest(&[&self.0.to_le_bytes(), label.as_bytes()])))
    }
}

/// A stream of chance that is the same on every platform.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Dice(Pcg32);

impl Dice {
    /// A number from 0 to just under `bound`, or 0 if `bound` is.
    #[inline]
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.0.next_u32()) * bound as u128) >> 32) as usize
    }

    /// A new stream that depends only on this one's state, `label` and `number`. This one does not advance. It is
    /// much cheaper than [`Seed::dice`].
    pub fn fork(&self, label: &str, number: u64) -> Self {
        // FNV-1a, starting from this stream's next number.
        let start = self.0.clone().next_u64();
        let key =
            label.bytes().fold(start, |key, byte| (key ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
        let state = mix(mix(key).wrapping_add(number));
        Self(Pcg32::new(state, mix(state)))
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}

/// One step of SplitMix64, which gives unrelated results for neighbouring numbers.
fn mix(number: u64) -> u64 {
    let number = number.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let number = (number ^ (number >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let number = (number ^ (number >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    number ^ (number >> 31)
}

/// A fingerprint that is the same on every platform and in every release.
pub fn digest(parts: &[&[u8]]) -> u64 {
    let hash = parts.iter().fold(Sha256::new(), Sha256::chain_update).finalize();
    hash.iter().take(8).fold(0, |number, byte| number << 8 | u64::from(*byte))
}
