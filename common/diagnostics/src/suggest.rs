//! Guesses what somebody meant to type.

/// How many choices a suggestion lists before it trails off.
const MOST_LISTED: usize = 12;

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

/// A word's length, and a bit for each letter that it uses. Letters beyond ASCII share bits.
fn outline(word: &str) -> (usize, u128) {
    word.chars().fold((0, 0), |(length, letters), letter| (length + 1, letters | 1 << (letter as u32 % 128)))
}

/// What authors who know other systems write, and the key that it is here.
const ELSEWHERE: &[(&str, &str)] = &[
    ("description", "look"),
    ("desc", "look"),
    ("title", "name"),
    ("aliases", "also"),
    ("synonyms", "also"),
    ("location", "in"),
    ("room", "place"),
    ("item", "thing"),
    ("object", "thing"),
    ("npc", "cast"),
    ("condition", "when"),
    ("effects", "then"),
    ("steps", "do"),
];

/// The known key that `typed` is a slip for, or another word for.
pub fn key_meant<'a>(typed: &str, known: &[&'a str]) -> Option<&'a str> {
    closest(typed, known.iter().copied()).or_else(|| {
        let word = closest(typed, ELSEWHERE.iter().map(|(word, _)| *word))?;
        known.iter().copied().find(|key| ELSEWHERE.contains(&(word, key)))
    })
}

/// Short words are all near one another, so one must also start alike or have the same letters.
fn is_like(typed: &str, word: &str) -> bool {
    typed.chars().next() == word.chars().next()
        || (typed.len() == word.len() && typed.chars().all(|c| word.contains(c)))
}

/// A way out for somebody who typed an unknown word: the nearest one, or else the choices.
pub fn suggestion<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    if let Some(word) = closest(typed, known.iter().copied()) {
        return format!("did you mean \"{word}\"?");
    }
    let mut choices: Vec<String> = known.iter().take(MOST_LISTED).map(|word| format!("\"{word}\"")).collect();
    if known.len() > MOST_LISTED {
        choices.push(format!("one of {} more", known.len() - MOST_LISTED));
    }
    match choices.len() {
        0 => "none is defined yet".into(),
        _ => format!("use {}", listed(&choices, "or")),
    }
}

/// The same for a director, who has no file to look in: the nearest word, and the choices too.
pub fn choices<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const MOST: usize = 80;
    let mut known: Vec<&str> = known.into_iter().collect();
    let meant =
        closest(typed, known.iter().copied()).map_or(String::new(), |word| format!("Did you mean {word}? "));
    let more = format!("{} more", known.len().saturating_sub(MOST));
    if known.len() > MOST {
        known.splice(MOST.., [more.as_str()]);
    }
    match known[..] {
        [] => "There is none to choose.".into(),
        [only] => format!("The only choice is {only}."),
        _ => format!("{meant}The choices are {}.", listed(&known, "and")),
    }
}

/// Joins items as English does: "a, b and c".
pub fn listed(items: &[impl AsRef<str>], conjunction: &str) -> String {
    let items: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
    match items.split_last() {
        None => String::new(),
        Some((last, [])) => (*last).into(),
        Some((last, rest)) => format!("{} {conjunction} {last}", rest.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_finds_its_word_and_a_stranger_gets_the_choices() {
        assert_eq!(suggestion("celler", ["yard", "cellar"]), "did you mean \"cellar\"?");
        assert_eq!(suggestion("Yard", ["yard", "cellar"]), "did you mean \"yard\"?");
        assert_eq!(suggestion("attic", ["yard", "cellar"]), "use \"yard\" or \"cellar\"");
        assert_eq!(closest("q", ["x", "i"]), None);
        assert_eq!(closest("eat", ["pat"]), None);
    }
}
