//! Reads terms and clauses.

use std::ops::Range;
use std::str::FromStr;

use crate::cursor::Cursor;
use crate::lexer::{Token, tokens};
use crate::{Clause, MAX_DEPTH, Term};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct SyntaxError {
    /// The bytes at fault.
    pub at: Range<usize>,
    pub message: String,
    pub help: Option<String>,
}

impl SyntaxError {
    pub(crate) fn new(at: Range<usize>, message: impl Into<String>) -> Self {
        Self { at, message: message.into(), help: None }
    }

    pub(crate) fn help(self, help: &str) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// For the token `at` those bytes of `source`. They are empty at its end.
    pub(crate) fn unexpected(source: &str, at: Range<usize>, wanted: &str) -> Self {
        let token = &source[at.clone()];
        let found = if token.is_empty() { "the end".into() } else { format!("`{token}`") };
        let error = Self::new(at, format!("expected {wanted}, but found {found}"));
        match token {
            "and" => error.help("write `,` for \"and\""),
            "or" => error.help("write `;` for \"or\""),
            "(" => error.help("put no space between a name and its `(`"),
            _ => error,
        }
    }
}

// Prolog's own precedences: a larger number binds more loosely.
pub(crate) const CLAUSE: u32 = 1200;
pub(crate) const ARGUMENT: u32 = 999;
pub(crate) const NOT: u32 = 900;
pub(crate) const COMPARISON: u32 = 700;

pub(crate) fn precedence(operator: &str) -> Option<u32> {
    Some(match operator {
        ":-" => CLAUSE,
        ";" => 1100,
        "," => 1000,
        "=" | "\\=" | "==" | "\\==" | "<" | ">" | "=<" | ">=" | "=:=" | "=\\=" | "is" => COMPARISON,
        "+" | "-" => 500,
        "*" | "/" | "//" | "mod" => 400,
        _ => return None,
    })
}

impl FromStr for Term {
    type Err = SyntaxError;

    fn from_str(source: &str) -> Result<Self, SyntaxError> {
        let mut parser = Parser::new(source)?;
        let term = parser.term(CLAUSE)?;
        parser.eat(".");
        match parser.tokens.peek() {
            Token::End => Ok(term),
            _ => Err(parser.unexpected("`,` or the end")),
        }
    }
}

/// Reads facts and rules, each ended by a full stop, with the bytes that each came from.
/// A mistake spoils one clause, and reading goes on with the next.
pub fn parse_clauses(source: &str) -> (Vec<(Clause, Range<usize>)>, Vec<SyntaxError>) {
    let mut parser = match Parser::new(source) {
        Ok(parser) => parser,
        Err(error) => return (Vec::new(), vec![error]),
    };
    let (mut clauses, mut errors) = (Vec::new(), Vec::new());
    while *parser.tokens.peek() != Token::End {
        match parser.clause() {
            Ok(clause) => clauses.push(clause),
            Err(error) => {
                errors.push(error);
                while *parser.tokens.peek() != Token::End && parser.tokens.next() != Token::Sign(".") {}
            }
        }
    }
    (clauses, errors)
}

struct Parser<'a> {
    source: &'a str,
    tokens: Cursor<Token>,
    nesting: usize,
}

impl<'a> Parser<'a> {
    fn new(source: &'a str) -> Result<Self, SyntaxError> {
        Ok(Self { source, tokens: Cursor::new(tokens(source)?), nesting: 0 })
    }

    fn clause(&mut self) -> Result<(Clause, Range<usize>), SyntaxError> {
        self.nesting = 0;
        let start = self.tokens.span().start;
        let term = self.term(CLAUSE)?;
        let at = self.tokens.span_from(start);
        let clause = Clause::from_term(&term).map_err(|message| SyntaxError::new(at.clone(), message))?;
        // The last full stop may be left out.
        if !self.eat(".") && *self.tokens.peek() != Token::End {
            return Err(self.unexpected("`,` or a full stop"));
        }
        Ok((clause, at))
    }

    fn term(&mut self, loosest: u32) -> Result<Term, SyntaxError> {
        // Brackets nest the parser without deepening the term, so they get a margin of their own.
        self.nesting += 1;
        if self.nesting > 4 * MAX_DEPTH {
            return Err(self.too_deep());
        }
        let mut left = self.operand()?;
        while let Some((operator, level)) = self.operator().filter(|(_, level)| *level <= loosest) {
            self.tokens.next();
            let mut args = vec![left, self.term(level - 1)?];
            while matches!(operator, "," | ";") && self.eat(operator) {
                args.push(self.term(level - 1)?);
            }
            left = self.compound(operator, args)?;
        }
        self.nesting -= 1;
        Ok(left)
    }

    fn operator(&self) -> Option<(&'static str, u32)> {
        let operator = match self.tokens.peek() {
            Token::Sign(sign) => sign,
            Token::Word(word) if word == "is" => "is",
            Token::Word(word) if word == "mod" => "mod",
            _ => return None,
        };
        Some((operator, precedence(operator)?))
    }

    fn operand(&mut self) -> Result<Term, SyntaxError> {
        let span = self.tokens.span();
        let whole = |number: i128| {
            i64::try_from(number)
                .map(Term::Int)
                .map_err(|_| SyntaxError::new(span.clone(), "this number is too large"))
        };
        if matches!(self.tokens.peek(), Token::End)
            || matches!(self.tokens.peek(), Token::Sign(sign) if !["(", "[", "-", "\\+"].contains(sign))
        {
            return Err(self.unexpected("a name, a variable or a number"));
        }
        match self.tokens.next() {
            Token::Int(number) => whole(number),
            Token::Text(text) => Ok(Term::Text(text)),
            Token::Var(name) if self.opens_after(&span) => {
                let error =
                    SyntaxError::new(span, format!("`{name}` is a variable, so it cannot take arguments"));
                Err(error.help("start a predicate's name with a small letter"))
            }
            Token::Var(name) => Ok(Term::Var(name)),
            Token::Word(word) if word == "not" => self.negation(),
            Token::Word(name) | Token::Quoted(name) if self.opens_after(&span) => {
                self.tokens.next();
                let args = self.arguments(")")?;
                self.compound(&name, args)
            }
            Token::Word(name) | Token::Quoted(name) => Ok(Term::Atom(name)),
            Token::Sign("[") if self.eat("]") => Ok(Term::list([])),
            Token::Sign("[") => {
                let items = self.arguments("]")?;
                self.compound("[]", items)
            }
            Token::Sign("-") => match *self.tokens.peek() {
                Token::Int(number) => {
                    self.tokens.next();
                    whole(-number)
                }
                _ => {
                    let operand = self.term(0)?;
                    self.compound("-", vec![operand])
                }
            },
            Token::Sign("(") => {
                let inner = self.term(CLAUSE)?;
                if self.eat(")") { Ok(inner) } else { Err(self.unexpected("`)`")) }
            }
            _ => self.negation(),
        }
    }

    fn negation(&mut self) -> Result<Term, SyntaxError> {
        let goal = self.term(NOT)?;
        self.compound("not", vec![goal])
    }

    fn arguments(&mut self, close: &str) -> Result<Vec<Term>, SyntaxError> {
        let mut args = vec![self.term(ARGUMENT)?];
        while self.eat(",") {
            args.push(self.term(ARGUMENT)?);
        }
        if self.eat(close) { Ok(args) } else { Err(self.unexpected(&format!("`,` or `{close}`"))) }
    }

    fn compound(&self, name: &str, args: Vec<Term>) -> Result<Term, SyntaxError> {
        let term = Term::new(name, args);
        if term.depth() > MAX_DEPTH { Err(self.too_deep()) } else { Ok(term) }
    }

    fn opens_after(&self, word: &Range<usize>) -> bool {
        *self.tokens.peek() == Token::Sign("(") && self.tokens.span().start == word.end
    }

    fn eat(&mut self, sign: &str) -> bool {
        let found = matches!(self.tokens.peek(), Token::Sign(next) if *next == sign);
        if found {
            self.tokens.next();
        }
        found
    }

    fn too_deep(&self) -> SyntaxError {
        SyntaxError::new(self.tokens.span(), format!("this nests more than {MAX_DEPTH} deep"))
            .help("split it into rules")
    }

    fn unexpected(&self, wanted: &str) -> SyntaxError {
        SyntaxError::unexpected(self.source, self.tokens.span(), wanted)
    }
}
