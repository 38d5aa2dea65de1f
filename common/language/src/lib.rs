//! All that knows English: reading it, and writing it.
//!
//! This crate has grammar, and no facts. Where it needs to know what a name means or what a thing is
//! called, it asks its caller through [`Resolver`] or [`Nouns`]. It has no sentences of its own either:
//! those are a pack's data, and arrive in a [`Template`] or a [`Phrasebook`].

mod inflection;
mod noun;
mod parser;
mod person;
mod phrasebook;
mod pronoun;
mod sentence;
mod speech;
mod spelling;
mod statement;
mod template;
mod tense;
mod wording;
mod words;

pub use inflection::{agree, agree_phrase, counted, has_verb_ending, plural, singulars};
pub use noun::{Article, Noun, Nouns, enumerate, indefinite, unspecific};
pub use parser::{
    Correction, Deed, Fit, Joint, JointKind, Order, ParseError, ParserContext, PlayerResolver, Resolver,
    SpeechReader, SpokenCommand, Syntax, Unheard, act_term, advised_clauses, corrections, destination, fits,
    joints, without_stop,
};
pub use person::{Party, Tense, in_first_person, plain_verb, retold, with_pronoun};
pub use phrasebook::{PhraseKey, Phrasebook};
pub use pronoun::{Pronoun, PronounForms};
pub use sentence::{capitalised, listed};
pub use speech::{
    Collision, Intent, Interpreter, Listener, Meaning, Report, Setting, Usage, calls_listener,
    is_function_word, says,
};
pub use spelling::closest;
pub use statement::{Complement, Preposition, Statement, statements};
pub use template::{
    Form, Piece, Referent, Segment, Template, TemplateError, bind_gesture, escaped, fill, fill_numbered,
    mentioned_variables, pieces, placeholders,
};
pub use tense::{continuous, continuous_phrase, participle, past};
pub use wording::{Param, ParamKind, Part, Split, Wording};
pub use words::{
    MAX_WORD_BYTES, Word, compass_abbreviation, compass_point, compass_points, is_article, is_idiom,
    is_reserved, mentions, name_words, plain_words, spaced, spoken_words, words,
};
