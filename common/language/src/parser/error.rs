//! Why a player's line is no command, and the reply to it.

use troupe_logic::Name;

use crate::noun::in_words;
use crate::{Phrasebook, listed};

#[derive(Debug, Clone, PartialEq)]
pub enum ParseError {
    /// No wording starts with this word. It may be a slip for the verb `meant`.
    UnknownVerb {
        word: String,
        meant: Option<String>,
    },
    /// The verb is known, and the rest fits none of these wordings of it.
    WrongForm {
        usages: Vec<String>,
    },
    /// The line reads as something to say.
    LooksLikeSpeech {
        line: String,
    },
    /// The line reads as a move in the player's game.
    LooksLikeMove {
        line: String,
    },
    NothingToRepeat,
    /// Nothing in view has this name. It may be a slip for the name `meant`.
    UnknownThing {
        words: String,
        meant: Option<String>,
    },
    /// Another word is a slip for `meant`.
    Misspelt {
        word: String,
        meant: String,
    },
    /// The line names or addresses somebody who is elsewhere.
    Absent {
        who: String,
    },
    UnknownWay,
    /// "Go back", with nowhere to go back to.
    NoWayBack,
    UnclearPronoun {
        word: String,
    },
    /// Only punctuation stands where a name should.
    NoName,
    NotANumber {
        words: String,
    },
    /// These words cannot be made into an id.
    NotAWord {
        words: String,
    },
    NotAChoice {
        choices: Vec<Name>,
    },
    /// The things named are the wrong kinds for this `command`, which has their full names.
    Unsuitable {
        command: String,
    },
    /// "All" covers nothing that this verb could be done to.
    NothingSuits {
        verb: String,
    },
    /// A number asks for more things than this verb could be done to.
    TooFew {
        verb: String,
        count: usize,
    },
    /// A name fits several things. The next line may pick one by its label.
    Ambiguous {
        labels: Vec<String>,
    },
}

impl ParseError {
    /// What the player is told.
    pub fn reply(&self, book: &Phrasebook) -> String {
        match self {
            Self::UnknownVerb { word, meant: Some(meant) } => book.parser_misspelt_verb(word, meant),
            Self::UnknownVerb { word, meant: None } => book.parser_unknown_verb(word),
            Self::WrongForm { usages } => {
                let quoted: Vec<String> = usages.iter().map(|usage| format!("\"{usage}\"")).collect();
                book.parser_wrong_form(&listed(&quoted, "or"))
            }
            Self::LooksLikeSpeech { line } => book.parser_speech(line),
            Self::LooksLikeMove { line } => book.parser_move(line),
            Self::NothingToRepeat => book.parser_nothing_to_repeat(),
            Self::UnknownThing { words, meant: Some(meant) } => book.parser_misspelt_thing(words, meant),
            Self::UnknownThing { words, meant: None } => book.parser_unknown_thing(words),
            Self::Misspelt { word, meant } => book.parser_misspelt_verb(word, meant),
            Self::Absent { who } => book.parser_absent(who),
            Self::TooFew { verb, count } => book.parser_too_few(verb, &in_words(*count)),
            Self::UnknownWay | Self::NoWayBack => book.parser_unknown_way(),
            Self::UnclearPronoun { word } => book.parser_unclear_pronoun(word),
            Self::NoName => book.parser_no_name(),
            Self::NotANumber { words } => book.parser_not_a_number(words),
            Self::NotAWord { words } => book.parser_not_a_word(words),
            Self::NotAChoice { choices } => book.parser_not_a_choice(&listed(choices, "or")),
            Self::Unsuitable { command } => book.parser_unsuitable(command),
            Self::NothingSuits { verb } => book.parser_nothing_suits(verb),
            Self::Ambiguous { labels } => book.parser_which(&listed(labels, "or")),
        }
    }
}
