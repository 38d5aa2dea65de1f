//! Suggests a way out to somebody who typed an unknown name.

use troupe_language::{closest, listed};

/// How many choices a suggestion lists before it trails off.
const MOST_LISTED: usize = 12;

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_finds_its_word_and_a_stranger_gets_the_choices() {
        assert_eq!(suggestion("celler", ["yard", "cellar"]), "did you mean \"cellar\"?");
        assert_eq!(suggestion("Yard", ["yard", "cellar"]), "did you mean \"yard\"?");
        assert_eq!(suggestion("attic", ["yard", "cellar"]), "use \"yard\" or \"cellar\"");
    }
}
