//! The narrator's templates, such as `{actor} {give} {a Thing} to {Whom}.`

mod braces;
mod narrator;

use std::ops::Range;

pub use braces::{
    Piece, bind_gesture, escaped, fill, fill_numbered, mentioned_variables, pieces, placeholders,
};
use troupe_logic::Name;

/// Text whose names, pronouns and verbs depend on who did what, and on who reads it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Template(pub Vec<Segment>);

#[derive(Debug, Clone, PartialEq)]
pub enum Segment {
    Plain(String),
    Mention(Referent, Form),
    /// A verb in its plain form, to agree with its subject.
    Verb(Name),
    /// A part in square brackets, shown only if its variables have values.
    Optional(Template),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Referent {
    /// `{actor}` is the variable `Actor`.
    Variable(Name),
    /// `{#id}`, which is how a mind names somebody in a gesture.
    Id(Name),
}

/// How a mention is worded: by a noun phrase, or by one form of a pronoun.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Form {
    Definite,
    Indefinite,
    Possessive,
    They,
    Them,
    Their,
    Themselves,
}

/// Why text is no template.
#[derive(Debug, Clone, PartialEq)]
pub struct TemplateError {
    /// The bytes at fault.
    pub at: Range<usize>,
    pub message: String,
}

impl Template {
    pub fn parse(text: &str) -> Result<Self, TemplateError> {
        let mut segments = Vec::new();
        // Where an unclosed `[` stands among the segments.
        let mut opened: Option<usize> = None;
        let lone_brace = |at| TemplateError { at: at..at + 1, message: "this brace has no partner".into() };
        for (at, piece) in pieces(text).map_err(lone_brace)? {
            match piece {
                Piece::Braced(inside) => segments.push(braced(inside).ok_or_else(|| TemplateError {
                    at: at..at + text[at..].find('}').map_or(1, |end| end + 1),
                    message: format!("`{{{inside}}}` means nothing"),
                })?),
                Piece::Plain(plain) => {
                    for run in plain.split_inclusive(['[', ']']) {
                        let (words, mark) = run.split_at(run.trim_end_matches(['[', ']']).len());
                        segments.push(Segment::Plain(words.into()));
                        match (mark, opened) {
                            ("]", Some(start))
                                if segments[start..]
                                    .iter()
                                    .any(|segment| matches!(segment, Segment::Mention(..))) =>
                            {
                                let inner = segments.drain(start..).skip(1).collect();
                                segments.push(Segment::Optional(Template(inner)));
                            }
                            _ => segments.push(Segment::Plain(mark.into())),
                        }
                        if !mark.is_empty() {
                            opened = (mark == "[").then(|| segments.len() - 1);
                        }
                    }
                }
            }
        }
        segments.retain(|segment| !matches!(segment, Segment::Plain(plain) if plain.is_empty()));
        Ok(Self(segments))
    }

    /// Every segment, those in optional parts too.
    pub fn segments(&self) -> impl Iterator<Item = &Segment> {
        self.0.iter().flat_map(|segment| match segment {
            Segment::Optional(inner) => &inner.0[..],
            _ => std::slice::from_ref(segment),
        })
    }

    pub fn variables(&self) -> Vec<Name> {
        let variables = self.segments().filter_map(|segment| match segment {
            Segment::Mention(Referent::Variable(name), _) => Some(name.clone()),
            _ => None,
        });
        variables.collect()
    }
}

fn braced(inside: &str) -> Option<Segment> {
    let form = |word: &str| match word.to_lowercase().as_str() {
        "a" | "an" => Some(Form::Indefinite),
        "the" => Some(Form::Definite),
        "they" => Some(Form::They),
        "them" => Some(Form::Them),
        "their" => Some(Form::Their),
        "themselves" => Some(Form::Themselves),
        _ => None,
    };
    let referent = |word: &str| match word {
        "actor" => Some(Referent::Variable("Actor".into())),
        _ if Name::from(word).is_variable() => Some(Referent::Variable(word.into())),
        _ => word.strip_prefix('#').map(|id| Referent::Id(id.into())),
    };
    let inside = inside.replace('’', "'");
    match inside.split_whitespace().collect::<Vec<_>>()[..] {
        [word] if word.to_lowercase().starts_with("the") && form(word).is_some() => {
            Some(Segment::Mention(referent("actor")?, form(word)?))
        }
        [word] if let Some(owner) = word.strip_suffix("'s") => {
            Some(Segment::Mention(referent(owner)?, Form::Possessive))
        }
        [word] if let Some(referent) = referent(word) => Some(Segment::Mention(referent, Form::Definite)),
        [word] if word.chars().all(|c| c.is_lowercase() || c == '\'' || c == '-') => {
            Some(Segment::Verb(word.into()))
        }
        [first, second] => Some(Segment::Mention(referent(second)?, form(first)?)),
        _ => None,
    }
}
