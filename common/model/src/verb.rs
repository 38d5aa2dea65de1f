//! Makes a verb agree with its subject, in the present tense.

/// `plain` after a subject such as "Kit" if `singular`, and after "you" or "they" if not.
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

/// A verb's third person, or a noun's plural.
pub fn with_s(word: &str) -> String {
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
}
