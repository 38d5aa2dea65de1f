//! Reads a narrator's wording, such as `{actor} {give} {a Thing} to {Whom}.`

use std::ops::Range;

use troupe_diagnostics::{Code, KeyPath, closest};
use troupe_logic::Name;
use troupe_model::text::{Piece, pieces};

use crate::Compiler;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Template(pub Vec<Bit>);

#[derive(Debug, Clone, PartialEq)]
pub enum Bit {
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

/// The bytes at fault, and what is wrong with them.
type Fault = (Range<usize>, String);

impl Template {
    pub fn parse(text: &str) -> Result<Self, Fault> {
        let mut bits = Vec::new();
        // Where an unclosed `[` stands among the bits.
        let mut opened: Option<usize> = None;
        for (at, piece) in pieces(text).map_err(|at| (at..at + 1, "this brace has no partner".to_string()))? {
            match piece {
                Piece::Braced(inside) => bits.push(braced(inside).ok_or_else(|| {
                    (
                        at..at + text[at..].find('}').map_or(1, |end| end + 1),
                        format!("`{{{inside}}}` means nothing"),
                    )
                })?),
                Piece::Plain(plain) => {
                    for run in plain.split_inclusive(['[', ']']) {
                        let (words, mark) = run.split_at(run.trim_end_matches(['[', ']']).len());
                        bits.push(Bit::Plain(words.into()));
                        match (mark, opened) {
                            ("]", Some(start))
                                if bits[start..].iter().any(|bit| matches!(bit, Bit::Mention(..))) =>
                            {
                                let inner = bits.drain(start..).skip(1).collect();
                                bits.push(Bit::Optional(Template(inner)));
                            }
                            _ => bits.push(Bit::Plain(mark.into())),
                        }
                        if !mark.is_empty() {
                            opened = (mark == "[").then(|| bits.len() - 1);
                        }
                    }
                }
            }
        }
        bits.retain(|bit| !matches!(bit, Bit::Plain(plain) if plain.is_empty()));
        Ok(Self(bits))
    }

    /// Every bit, those in optional parts too.
    pub fn bits(&self) -> impl Iterator<Item = &Bit> {
        self.0.iter().flat_map(|bit| match bit {
            Bit::Optional(inner) => &inner.0[..],
            _ => std::slice::from_ref(bit),
        })
    }

    pub fn variables(&self) -> Vec<Name> {
        let variables = self.bits().filter_map(|bit| match bit {
            Bit::Mention(Referent::Variable(name), _) => Some(name.clone()),
            _ => None,
        });
        variables.collect()
    }
}

fn braced(inside: &str) -> Option<Bit> {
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
            Some(Bit::Mention(referent("actor")?, form(word)?))
        }
        [word] if let Some(owner) = word.strip_suffix("'s") => {
            Some(Bit::Mention(referent(owner)?, Form::Possessive))
        }
        [word] if let Some(referent) = referent(word) => Some(Bit::Mention(referent, Form::Definite)),
        [word] if word.chars().all(|c| c.is_lowercase() || c == '\'' || c == '-') => {
            Some(Bit::Verb(word.into()))
        }
        [first, second] => Some(Bit::Mention(referent(second)?, form(first)?)),
        _ => None,
    }
}

impl Compiler<'_> {
    /// A narrator's wording that may mention the `bound` variables.
    pub fn template(&mut self, path: &KeyPath, text: &str, bound: &[Name]) -> Template {
        let template = Template::parse(text).unwrap_or_else(|(at, message)| {
            let help =
                "braces hold `actor`, a Variable, `a Variable`, `their` or a verb; write `{{` for a brace";
            self.mistakes.add(Code::Wording, path, message).within(at).help(help);
            Template::default()
        });
        self.check_bound(path, text, &template.variables(), bound);
        for bit in template.bits() {
            if let (Bit::Mention(Referent::Id(id), _), Some(ids)) = (bit, self.ids)
                && !ids.contains(id)
            {
                self.mistakes
                    .unknown(path, "place, thing or character", id, ids.iter().map(Name::as_str))
                    .at_word(text, id);
            }
            // Any small word is taken for a verb, so a slip in a name would be conjugated.
            let Bit::Verb(verb) = bit else { continue };
            let by_case = bound.iter().find(|name| name.to_lowercase() == verb.as_str() && **name != "Actor");
            let by_slip = closest(verb, ["actor", "their", "themselves"]).map(Name::from);
            if let Some(meant) =
                by_slip.as_ref().or(by_case.filter(|name| !template.variables().contains(name)))
            {
                let mistake =
                    self.mistakes.add(Code::Wording, path, format!("`{{{verb}}}` would be read as a verb"));
                mistake.at_word(text, verb).help(format!("did you mean `{{{meant}}}`?"));
            } else if verb.ends_with('s') && !["ss", "us", "is", "as"].iter().any(|end| verb.ends_with(end)) {
                let mistake =
                    self.mistakes.add(Code::Wording, path, format!("`{{{verb}}}` would get a second ending"));
                mistake.at_word(text, verb).help("write a verb as it goes with \"you\", such as `{give}`");
            }
        }
        template
    }
}
