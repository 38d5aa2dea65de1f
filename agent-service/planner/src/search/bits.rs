//! Sets of small numbers, packed into words.

pub fn empty(size: usize) -> Vec<u64> {
    vec![0; size.div_ceil(64).max(1)]
}

pub fn has(set: &[u64], n: u32) -> bool {
    set[n as usize / 64] >> (n % 64) & 1 == 1
}

pub fn has_all(set: &[u64], all: &[u32]) -> bool {
    all.iter().all(|&n| has(set, n))
}

/// Whether it is new.
pub fn insert(set: &mut [u64], n: u32) -> bool {
    let new = !has(set, n);
    set[n as usize / 64] |= 1 << (n % 64);
    new
}

pub fn remove(set: &mut [u64], n: u32) {
    set[n as usize / 64] &= !(1 << (n % 64));
}

/// The members, in rising order.
pub fn members(set: &[u64]) -> impl Iterator<Item = u32> {
    set.iter().zip(0..).flat_map(|(&word, index)| in_word(word, index))
}

/// The members that the word at `index` of a set stands for.
pub fn in_word(mut word: u64, index: u32) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros())?;
        word &= word - 1;
        Some(index * 64 + bit)
    })
}
