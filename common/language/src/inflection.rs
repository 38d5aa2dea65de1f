//! The endings of verbs in the present tense, and of nouns in the plural.

use std::fmt::Display;

/// The endings of nouns whose plural is irregular. The first that fits counts.
const IRREGULAR_PLURALS: [(&str, &str); 14] = [
    ("knife", "knives"),
    ("loaf", "loaves"),
    ("leaf", "leaves"),
    ("shelf", "shelves"),
    ("tooth", "teeth"),
    ("foot", "feet"),
    ("mouse", "mice"),
    ("goose", "geese"),
    ("wolf", "wolves"),
    ("child", "children"),
    ("woman", "women"),
    ("tato", "tatoes"),
    ("mato", "matoes"),
    // Other nouns in "o" take a plain "s", though verbs do not.
    ("o", "os"),
];

/// The verb `plain` after a subject such as "Kit" if `singular`, and after "you" or "they" if not.
pub fn agree(plain: &str, singular: bool) -> String {
    let pair = match plain {
        "be" | "is" | "are" => ("are", "is"),
        "aren't" | "isn't" => ("aren't", "isn't"),
        "was" | "were" => ("were", "was"),
        "have" | "has" => ("have", "has"),
        "haven't" | "hasn't" => ("haven't", "hasn't"),
        "don't" | "doesn't" => ("don't", "doesn't"),
        "can" | "can't" | "cannot" | "could" | "may" | "might" | "must" | "should" | "will" | "won't"
        | "would" => (plain, plain),
        _ if singular => return with_s(plain),
        _ => (plain, plain),
    };
    if singular { pair.1 } else { pair.0 }.into()
}

/// [`agree`] for a phrase that starts with its verb: "takes the key".
pub fn agree_phrase(phrase: &str, singular: bool) -> String {
    let (verb, rest) = phrase.split_at(phrase.find(' ').unwrap_or(phrase.len()));
    agree(verb, singular) + rest
}

/// Whether `verb` seems to have the third person's ending already: "gives", but not "pass".
pub fn has_verb_ending(verb: &str) -> bool {
    has_added_s(verb) && !verb.ends_with("as")
}

/// Whether `word` seems to end in an "s" that is no part of its stem.
pub(crate) fn has_added_s(word: &str) -> bool {
    word.ends_with('s') && !["ss", "us", "is"].iter().any(|end| word.ends_with(end))
}

/// The plural of a noun, or of words that end in one.
pub fn plural(noun: &str) -> String {
    let irregular =
        IRREGULAR_PLURALS.iter().find_map(|(one, many)| Some(format!("{}{many}", noun.strip_suffix(one)?)));
    irregular.unwrap_or_else(|| with_s(noun))
}

/// What `noun` may be in the singular, the likeliest first. It may be singular already.
pub fn singulars(noun: &str) -> Vec<String> {
    let irregular = IRREGULAR_PLURALS.iter().map(|(one, many)| (*many, *one));
    let endings = [("", ""), ("s", ""), ("es", ""), ("ies", "y")].into_iter().chain(irregular);
    endings.filter_map(|(many, one)| Some([noun.strip_suffix(many)?, one].concat())).collect()
}

/// A number in figures, with its noun: "1 run", "2 runs".
pub fn counted<N: Display + PartialEq + From<u8>>(count: N, noun: &str) -> String {
    if count == N::from(1) { format!("1 {noun}") } else { format!("{count} {}", plural(noun)) }
}

/// The regular ending of a verb's third person, and of a noun's plural.
fn with_s(word: &str) -> String {
    let after_consonant = |stem: &str| !stem.ends_with(['a', 'e', 'i', 'o', 'u']);
    match word {
        _ if ["s", "x", "z", "ch", "sh"].iter().any(|end| word.ends_with(end)) => format!("{word}es"),
        _ if word.strip_suffix('o').is_some_and(after_consonant) => format!("{word}es"),
        _ if let Some(stem) = word.strip_suffix('y').filter(|stem| after_consonant(stem)) => {
            format!("{stem}ies")
        }
        _ => format!("{word}s"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn verbs_take_the_ending_that_their_spelling_asks_for() {
        let verbs = ["give", "push", "go", "try", "say", "be", "have", "do", "can't", "coo", "fix"];
        let third: Vec<String> = verbs.iter().map(|verb| agree(verb, true)).collect();
        assert_eq!(third.join(" "), "gives pushes goes tries says is has does can't coos fixes");
        assert_eq!(agree("be", false), "are");
    }

    #[test]
    fn a_plural_leads_back_to_its_singular() {
        for noun in ["sock", "box", "berry", "loaf", "potato", "glass", "house"] {
            assert!(singulars(&plural(noun)).iter().any(|guess| guess == noun), "{noun}");
        }
    }

    #[test]
    fn a_number_decides_the_ending_of_its_noun() {
        assert_eq!([0, 1, 2].map(|count| counted(count, "entry")), ["0 entries", "1 entry", "2 entries"]);
    }
}
