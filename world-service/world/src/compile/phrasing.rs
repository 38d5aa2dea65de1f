//! Compiles the tables that give Troupe its words and moods: `[phrasebook]`, `[lexicon]` and `[mood_for]`.

use std::collections::BTreeMap;

use troupe_diagnostics::{Code, KeyPath};
use troupe_language::{MAX_WORD_BYTES, Phrasebook, placeholders};
use troupe_logic::Name;
use troupe_model::MoodPurpose;
use troupe_model::text::{MAX_LINE_BYTES, clean};
use troupe_vocabulary::Compiler;

use crate::spec::{COLOUR_WORDS, WorldSpec};

impl WorldSpec {
    /// Line breaks are kept, and nothing else that could move a cursor.
    pub(super) fn compiled_phrasebook(&self) -> Phrasebook {
        let cleaned = |text: &str| Vec::from_iter(text.trim().lines().map(clean)).join("\n");
        Phrasebook(self.phrasebook.iter().map(|(id, text)| (id.clone(), cleaned(text))).collect())
    }

    pub(super) fn colours(&self) -> Vec<Name> {
        self.lexicon.get(&Name::from(COLOUR_WORDS)).cloned().unwrap_or_default()
    }

    /// The purposes that a mood serves, each with that mood.
    pub(super) fn moods_by_purpose(&self) -> BTreeMap<Name, Name> {
        self.mood_for.clone().into_iter().filter(|(_, mood)| !mood.is_empty()).collect()
    }
}

pub(super) fn check(compiler: &mut Compiler<'_>, spec: &WorldSpec) {
    for (id, text) in &spec.phrasebook {
        check_phrase(compiler, id, text);
    }
    for (kind, words) in &spec.lexicon {
        let path = KeyPath::of(&["lexicon", kind]);
        if kind != COLOUR_WORDS {
            compiler.mistakes.unknown(&path, "list of words", kind, [COLOUR_WORDS]).in_key();
        }
        for (index, word) in words.iter().enumerate() {
            if !word.is_plain()
                || word.to_lowercase() != word.as_str()
                || word.contains('_')
                || word.len() > MAX_WORD_BYTES
            {
                let message = format!("\"{word}\" is not one word of up to {MAX_WORD_BYTES} small letters");
                let mistake = compiler.mistakes.add(Code::BadId, &path.index(index), message);
                mistake.help("write it as in a fact such as `colour(red)`");
            }
        }
    }
    for (purpose, mood) in &spec.mood_for {
        let (path, purposes) =
            (KeyPath::of(&["mood_for", purpose]), MoodPurpose::ALL.iter().map(|one| one.id));
        if purposes.clone().all(|known| purpose != known) {
            compiler.mistakes.unknown(&path, "purpose of a mood", purpose, purposes).in_key();
        }
        if !mood.is_empty() && !spec.mood.contains_key(mood) {
            compiler.mistakes.unknown(&path, "mood", mood, spec.mood.keys().map(Name::as_str));
        }
    }
}

fn check_phrase(compiler: &mut Compiler<'_>, id: &Name, text: &str) {
    let path = KeyPath::of(&["phrasebook", id]);
    let Some(key) = Phrasebook::KEYS.iter().find(|key| id == key.id) else {
        compiler
            .mistakes
            .unknown(&path, "phrasebook entry", id, Phrasebook::KEYS.iter().map(|key| key.id))
            .in_key();
        return;
    };
    if text.trim().is_empty() {
        let mistake = compiler.mistakes.add(Code::Missing, &path, "this phrase is empty");
        mistake.help("write its words, or remove it to have the standard library's");
        return;
    } else if text.len() > MAX_LINE_BYTES {
        let message = format!("a phrase may have at most {MAX_LINE_BYTES} bytes");
        compiler.mistakes.add(Code::OutOfRange, &path, message).help("shorten it");
        return;
    }
    let allowed = key.placeholders();
    if let (true, Some(used)) = (allowed.is_empty(), placeholders(text).next()) {
        let mistake = compiler.mistakes.add(Code::Unbound, &path, format!("nothing gives `{used}` a value"));
        mistake.at_word(text, used).help("this phrase has no placeholders; write `{{` for a brace itself");
        return;
    }
    compiler.speech(&path, text, &allowed);
    // Phrases nest, so a repeat would double a sentence's length at each level.
    for name in allowed.iter().filter(|name| placeholders(text).filter(|used| *name == used).count() > 1) {
        let mistake = compiler.mistakes.add(Code::Wording, &path, format!("`{{{name}}}` is used twice"));
        mistake.at_word(text, name).help("a phrase may use each placeholder once");
    }
}
