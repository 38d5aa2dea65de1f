//! Guesses which known word a misspelt one was meant to be.

/// Words of up to this many letters need more than a small distance to count as a slip.
const SHORT: usize = 3;

/// The known word nearest to `typed`, if it is near enough to be a slip. Ties go to the first.
pub fn closest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let (length, letters) = outline(&typed);
    let (mut allowed, mut best) = ((length / 3).max(1), None);
    let mut lower = String::new();
    for word in known {
        lower.clear();
        match word.is_ascii() {
            true => lower.extend(word.chars().map(|letter| letter.to_ascii_lowercase())),
            false => lower += &word.to_lowercase(),
        }
        // Measuring a distance is slow. It is at least the difference in length, and in the letters used.
        let (its_length, its_letters) = outline(&lower);
        let strangers = (letters & !its_letters).count_ones().max((its_letters & !letters).count_ones());
        if length.abs_diff(its_length).max(strangers as usize) > allowed {
            continue;
        }
        let distance = strsim::damerau_levenshtein(&typed, &lower);
        if distance <= allowed
            && distance < word.chars().count()
            && (length > SHORT || is_like(&typed, &lower))
        {
            best = Some(word);
            let Some(nearer) = distance.checked_sub(1) else { break };
            allowed = nearer;
        }
    }
    best
}

/// Whether `typed` is `word` with one letter added, dropped or changed, or with two neighbours swapped.
pub(crate) fn is_one_slip(typed: &str, word: &str) -> bool {
    typed.len().abs_diff(word.len()) <= 1 && word.len() > 1 && strsim::osa_distance(typed, word) == 1
}

/// A word's length, and a bit for each letter that it uses. Letters beyond ASCII share bits.
fn outline(word: &str) -> (usize, u128) {
    word.chars().fold((0, 0), |(length, letters), letter| (length + 1, letters | 1 << (letter as u32 % 128)))
}

/// Short words are all near one another, so one must also start alike or have the same letters.
fn is_like(typed: &str, word: &str) -> bool {
    typed.chars().next() == word.chars().next()
        || (typed.len() == word.len() && typed.chars().all(|c| word.contains(c)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_word_is_no_slip_for_one_that_starts_otherwise() {
        assert_eq!(closest("eta", ["pat", "eat"]), Some("eat"));
        assert_eq!(closest("q", ["x", "i"]), None);
        assert_eq!(closest("eat", ["pat"]), None);
    }
}
