//! The closed classes of English words. Each is a list with `|` between its words.

use std::collections::BTreeSet;
use std::sync::LazyLock;

pub(super) const BE: &str = "is|are|am|was|were|be|been|being|'s";
pub(super) const DO: &str = "do|does|did";
pub(super) const HAVE: &str = "have|has|had";
pub(super) const MODALS: &str = "can|could|will|would|shall|should|may|might|must";
pub(super) const QUESTION_WORDS: &str = "what|who|whom|whose|where|when|why|how|which";
pub(super) const NEGATORS: &str = "not|never|no|none|nothing|nobody|neither|nor|hardly";
pub(super) const SUBJECTS: &str = "i|you|we|he|she|they";
pub(super) const OTHER_PRONOUNS: &str = "me|my|mine|myself|your|yours|yourself|us|our|him|his|her|them|their";
pub(super) const DETERMINERS: &str = "the|a|an|some|any|this|that|these|those|another";
pub(super) const PREPOSITIONS: &str = "in|at|on|for|about|of|to|with|from|by|as|into|inside|near|like|around";
pub(super) const CONNECTIVES: &str = "and|or|but|if|whether|so|than|because|it|there";

/// Adverbs that change no meaning that Troupe tells apart.
pub(super) const ADVERBS: &str = "just|really|actually|exactly|very|quite|even|still|ever|possibly|kindly|honestly|\
    simply|currently|already|rather|pretty|truly|totally|completely|terribly|awfully|usually|also|anyway|anymore|\
    precisely|specifically|exact|extremely|basically|always|typically|normally|generally|presently";

pub(super) fn is_in(class: &str, word: &str) -> bool {
    class.as_bytes().split(|byte| *byte == b'|').any(|member| member == word.as_bytes())
}

pub(super) fn is_auxiliary(word: &str) -> bool {
    [BE, DO, HAVE, MODALS].iter().any(|class| is_in(class, word))
}

/// Whether `word` belongs to a closed class, and so names nothing.
pub fn is_function_word(word: &str) -> bool {
    static ALL: LazyLock<BTreeSet<&str>> = LazyLock::new(|| {
        let classes = [
            BE,
            DO,
            HAVE,
            MODALS,
            QUESTION_WORDS,
            NEGATORS,
            SUBJECTS,
            OTHER_PRONOUNS,
            DETERMINERS,
            PREPOSITIONS,
            CONNECTIVES,
        ];
        classes.iter().flat_map(|class| class.split('|')).collect()
    });
    ALL.contains(word)
}

/// Whether these words begin as a question does. "Do not" and "have a seat" begin orders.
pub(super) fn opens_question(words: &[String]) -> bool {
    match words {
        [first, ..] if is_in(QUESTION_WORDS, first) => {
            // "What a day" and "how kind" exclaim.
            let exclaims = words.get(1).is_some_and(|next| first == "what" && is_in("a|an", next));
            !exclaims
        }
        [first, rest @ ..] if is_in("do|have", first) => {
            rest.iter().find(|word| *word != "not").is_some_and(|next| is_in(SUBJECTS, next))
        }
        [first, second, third, ..] if second == "not" && !is_in(BE, first) => {
            is_auxiliary(first)
                && (is_in(SUBJECTS, third) || is_in(DETERMINERS, third) || first.starts_with("do"))
        }
        [first, _, ..] => is_auxiliary(first) && !is_in("be|been|being", first),
        _ => false,
    }
}
