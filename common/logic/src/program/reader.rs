//! Reads standard Prolog as trees that know where each part was written.

use std::collections::BTreeMap;
use std::ops::Range;

use super::scanner::{LARGE_NUMBER, Token, tokens};
use crate::cursor::Cursor;
use crate::parser::CLAUSE;
use crate::{Name, SyntaxError, Term};

/// How deeply a tree may nest. It keeps us off the end of the stack.
const MAX_NESTING: usize = 128;

/// The standard's operators, SWI-Prolog's commoner ones, and the rule language's `not` and `operational`.
const OPERATORS: [(u32, &str, &str); 15] = [
    (1200, "xfx", ":- --> =>"),
    (1200, "fx", ":- ?-"),
    (1150, "fx", "dynamic discontiguous initialization meta_predicate multifile operational public table"),
    (1100, "xfy", ";"),
    (1050, "xfy", "-> *->"),
    (900, "fy", "\\+ not"),
    (700, "xfx", "= \\= == \\== @< @> @=< @>= =@= \\=@= =.. is as =:= =\\= < > =< >="),
    (700, "xfx", "#= #\\= #< #> #=< #>= in ins"),
    (500, "yfx", "+ - /\\ \\/ xor"),
    (450, "xfx", ".."),
    (400, "yfx", "* / // mod rem div << >>"),
    (200, "xfx", "**"),
    (200, "xfy", "^ :"),
    (200, "fy", "- + \\"),
    (1, "fx", "$"),
];

pub(super) struct Tree {
    pub form: Form,
    pub at: Range<usize>,
    depth: usize,
}

pub(super) enum Form {
    /// A variable, a number or a text.
    Value(Term),
    /// An atom has no arguments. A list, a conjunction or a disjunction has any number.
    Named(Name, Vec<Tree>),
    /// A list with a `|`.
    OpenList,
    /// A constant that no term can hold, as a message names it.
    Unsupported(&'static str),
}

impl Tree {
    pub fn parts(&self) -> (&str, &[Tree]) {
        if let Form::Named(name, args) = &self.form { (name, args) } else { ("", &[]) }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fix {
    Prefix,
    Infix,
    Postfix,
}

/// The priority of each operator, and the loosest that may follow it.
#[derive(Clone)]
pub(super) struct Operators(BTreeMap<(Name, Fix), (u32, u32)>);

impl Default for Operators {
    fn default() -> Self {
        let mut operators = Self(BTreeMap::new());
        for (priority, kind, names) in OPERATORS {
            names.split(' ').for_each(|name| operators.define(priority, kind, name));
        }
        operators
    }
}

impl Operators {
    fn define(&mut self, priority: u32, kind: &str, name: &str) {
        let fix = match kind {
            "fx" | "fy" => Fix::Prefix,
            "xf" | "yf" => Fix::Postfix,
            _ => Fix::Infix,
        };
        match priority {
            0 => self.0.remove(&(name.into(), fix)),
            _ => self.0.insert((name.into(), fix), (priority, priority - u32::from(!kind.ends_with('y')))),
        };
    }

    /// Follows each `op/3` in a directive. One may be among a module's exports.
    fn declare(&mut self, directive: &Tree) {
        match directive.parts() {
            ("op", [Tree { form: Form::Value(Term::Int(priority @ 0..=1200)), .. }, kind, names]) => {
                let names =
                    if names.parts().0 == "[]" { names.parts().1 } else { std::slice::from_ref(names) };
                names.iter().for_each(|name| self.define(*priority as u32, kind.parts().0, name.parts().0));
            }
            (_, parts) => parts.iter().for_each(|part| self.declare(part)),
        }
    }

    fn get(&self, token: &Token, fix: Fix) -> Option<(Name, u32, u32)> {
        let Token::Word(name) = token else { return None };
        self.0.get(&(name.clone(), fix)).map(|(priority, right)| (name.clone(), *priority, *right))
    }
}

/// Reads every sentence, and adds the operators that they declare. A mistake spoils one sentence, and reading goes on
/// with the next.
pub(super) fn sentences(source: &str, operators: &mut Operators) -> (Vec<Tree>, Vec<SyntaxError>) {
    let mut reader = match tokens(source) {
        Ok(tokens) => Reader { source, tokens: Cursor::new(tokens), nesting: 0, operators },
        Err(error) => return (Vec::new(), vec![error]),
    };
    let (mut trees, mut errors) = (Vec::new(), Vec::new());
    while *reader.tokens.peek() != Token::End {
        match reader.sentence() {
            Ok(tree) => {
                if let (":-" | "?-", [directive]) = tree.parts() {
                    reader.operators.declare(directive);
                }
                trees.push(tree);
            }
            Err(error) => {
                errors.push(error);
                while !matches!(reader.tokens.next(), Token::FullStop | Token::End) {}
            }
        }
    }
    (trees, errors)
}

struct Reader<'a> {
    source: &'a str,
    tokens: Cursor<Token>,
    nesting: usize,
    operators: &'a mut Operators,
}

/// Whether `,` and `|` are operators, or else part the items of a list.
#[derive(Clone, Copy, PartialEq)]
enum Commas {
    Join,
    Part,
}

impl Reader<'_> {
    fn sentence(&mut self) -> Result<Tree, SyntaxError> {
        self.nesting = 0;
        let tree = self.term(CLAUSE, Commas::Join)?;
        // The last full stop may be left out.
        if !matches!(self.tokens.peek(), Token::FullStop | Token::End) {
            return Err(self.unexpected("`,` or a full stop"));
        }
        self.tokens.next();
        Ok(tree)
    }

    fn term(&mut self, loosest: u32, commas: Commas) -> Result<Tree, SyntaxError> {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return Err(self.too_deep());
        }
        let start = self.tokens.span().start;
        let mut left = self.operand(loosest, commas)?;
        loop {
            let fits = |(_, priority, _): &(Name, u32, u32)| *priority <= loosest;
            let mut args = vec![left];
            let name = if let Some((name, priority, right)) = self.infix(commas).filter(fits) {
                self.tokens.next();
                let is_flat = name == "," || name == ";";
                args.push(self.term(if is_flat { priority - 1 } else { right }, commas)?);
                while is_flat && self.infix(commas).is_some_and(|(next, ..)| next == name) {
                    self.tokens.next();
                    args.push(self.term(priority - 1, commas)?);
                }
                name
            } else if let Some((name, ..)) = self.operators.get(self.tokens.peek(), Fix::Postfix).filter(fits)
            {
                self.tokens.next();
                name
            } else {
                self.nesting -= 1;
                return Ok(args.remove(0));
            };
            left = self.tree(Form::Named(name, args), start)?;
        }
    }

    fn infix(&self, commas: Commas) -> Option<(Name, u32, u32)> {
        match self.tokens.peek() {
            Token::Punctuation(',') if commas == Commas::Join => Some((",".into(), 1000, 1000)),
            Token::Punctuation('|') if commas == Commas::Join => Some((";".into(), 1100, 1100)),
            token => self.operators.get(token, Fix::Infix),
        }
    }

    fn operand(&mut self, loosest: u32, commas: Commas) -> Result<Tree, SyntaxError> {
        if matches!(
            self.tokens.peek(),
            Token::FullStop | Token::End | Token::Punctuation(')' | ']' | '}' | ',' | '|')
        ) {
            return Err(self.unexpected("a name, a variable or a number"));
        }
        let (span, prefix) = (self.tokens.span(), self.operators.get(self.tokens.peek(), Fix::Prefix));
        let is_call = self.is_call();
        let whole = |number: i128| {
            i64::try_from(number)
                .map_or(Form::Unsupported(LARGE_NUMBER), |number| Form::Value(Term::Int(number)))
        };
        let form = match (self.tokens.next(), self.tokens.peek().clone()) {
            (Token::Int(number), _) => whole(number),
            (Token::Word(sign), Token::Int(number)) if sign == "-" => {
                self.tokens.next();
                whole(-number)
            }
            (Token::Value(Term::Var(name)), _) if is_call => {
                let error =
                    SyntaxError::new(span, format!("`{name}` is a variable, so it cannot take arguments"));
                return Err(error.help("start a predicate's name with a small letter"));
            }
            (Token::Value(value), _) => Form::Value(value),
            (Token::Unsupported(what), _) => Form::Unsupported(what),
            (Token::Word(name) | Token::Quoted(name), _) => match prefix {
                _ if is_call => {
                    self.tokens.next();
                    let args = self.items()?;
                    self.close(')', "`,` or `)`")?;
                    Form::Named(name, args)
                }
                Some((_, _, right)) if self.starts_operand() => {
                    Form::Named(name, vec![self.term(right.min(loosest.max(900)), commas)?])
                }
                _ => Form::Named(name, Vec::new()),
            },
            (Token::Punctuation('['), next) => {
                let items = if next == Token::Punctuation(']') { Vec::new() } else { self.items()? };
                let has_tail = self.eat('|');
                if has_tail {
                    self.term(CLAUSE, Commas::Part)?;
                }
                self.close(']', "`,` or `]`")?;
                if has_tail { Form::OpenList } else { Form::Named("[]".into(), items) }
            }
            (Token::Punctuation('{'), next) => {
                let inner = (next != Token::Punctuation('}')).then(|| self.term(CLAUSE, Commas::Join));
                let inner = Vec::from_iter(inner.transpose()?);
                self.close('}', "`}`")?;
                Form::Named("{}".into(), inner)
            }
            _ => {
                let inner = self.term(CLAUSE, Commas::Join)?;
                return self.close(')', "`)`").map(|()| inner);
            }
        };
        self.tree(form, span.start)
    }

    /// Whether a prefix operator has something to apply to. If not, it is an atom, as in `X = table, p`.
    fn starts_operand(&self) -> bool {
        let is = |fix| self.operators.get(self.tokens.peek(), fix).is_some();
        match self.tokens.peek() {
            Token::Punctuation(mark) => "([{".contains(*mark),
            Token::FullStop | Token::End => false,
            _ => !is(Fix::Infix) || is(Fix::Prefix) || self.is_call(),
        }
    }

    /// Whether a `(` touches the next token.
    fn is_call(&self) -> bool {
        let after = self.tokens.peek_second();
        after.is_some_and(|(token, at)| {
            *token == Token::Punctuation('(') && at.start == self.tokens.span().end
        })
    }

    fn items(&mut self) -> Result<Vec<Tree>, SyntaxError> {
        let mut items = vec![self.term(CLAUSE, Commas::Part)?];
        while self.eat(',') {
            items.push(self.term(CLAUSE, Commas::Part)?);
        }
        Ok(items)
    }

    /// A tree that ends with the last token that was read.
    fn tree(&self, form: Form, start: usize) -> Result<Tree, SyntaxError> {
        let mut tree = Tree { form, at: self.tokens.span_from(start), depth: 0 };
        tree.depth = tree.parts().1.iter().map(|arg| arg.depth + 1).max().unwrap_or(0);
        if tree.depth > MAX_NESTING { Err(self.too_deep()) } else { Ok(tree) }
    }

    fn eat(&mut self, mark: char) -> bool {
        let found = *self.tokens.peek() == Token::Punctuation(mark);
        if found {
            self.tokens.next();
        }
        found
    }

    fn close(&mut self, mark: char, wanted: &str) -> Result<(), SyntaxError> {
        if self.eat(mark) { Ok(()) } else { Err(self.unexpected(wanted)) }
    }

    fn too_deep(&self) -> SyntaxError {
        SyntaxError::new(self.tokens.span(), format!("this nests more than {MAX_NESTING} deep"))
            .help("split it into rules")
    }

    fn unexpected(&self, wanted: &str) -> SyntaxError {
        SyntaxError::unexpected(self.source, self.tokens.span(), wanted)
    }
}
