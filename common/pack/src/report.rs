//! Shows mistakes with the lines that they are on.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use troupe_diagnostics::{Code, KeyPath, Mistake};

use crate::{File, ReadError};

/// Past this many, more mistakes are no help.
pub(crate) const MAX_MISTAKES: usize = 100;

/// Every mistake that one pass found, in the order of their files and lines.
#[derive(Debug, PartialEq)]
pub struct Report(Vec<Diagnostic>, Gravity);

#[derive(Debug, Clone, Copy, PartialEq)]
enum Gravity {
    Error,
    Warning,
}

/// A mistake and its place.
#[derive(Debug, PartialEq)]
pub struct Diagnostic {
    pub mistake: Mistake,
    pub file: String,
    /// From 1, or 0 if the mistake is in no line.
    pub line: usize,
    /// The file that could not be read, if that is the mistake.
    pub unreadable: Option<PathBuf>,
    excerpts: Vec<Excerpt>,
}

#[derive(Debug, PartialEq)]
struct Excerpt {
    file: String,
    line: usize,
    text: String,
    marked: Range<usize>,
}

impl Diagnostic {
    pub fn new(mistake: Mistake, file: &File, bytes: Range<usize>) -> Self {
        let excerpts: Vec<Excerpt> = Excerpt::of(file, bytes).into_iter().collect();
        Self {
            mistake,
            file: file.name.clone(),
            line: excerpts.first().map_or(0, |excerpt| excerpt.line),
            unreadable: None,
            excerpts,
        }
    }

    /// The text of its line.
    pub fn written(&self) -> Option<&str> {
        self.excerpts.first().map(|excerpt| excerpt.text.as_str())
    }

    pub(crate) fn unreadable(error: &ReadError) -> Self {
        let mistake = Mistake::new(Code::Unreadable, &KeyPath::default(), error.to_string());
        Self {
            mistake,
            file: String::new(),
            line: 0,
            unreadable: Some(error.path.clone()),
            excerpts: Vec::new(),
        }
    }

    pub(crate) fn and_first(mut self, file: &File, bytes: Range<usize>) -> Self {
        self.excerpts.extend(Excerpt::of(file, bytes));
        self
    }

    fn render(&self, renderer: &Renderer, gravity: Gravity) -> String {
        let Mistake { code, message, help, .. } = &self.mistake;
        let level = if gravity == Gravity::Error { Level::ERROR } else { Level::WARNING };
        let mut group = Group::with_title(level.primary_title(message).id(code.to_string()));
        // A label's later lines would not be indented, so a long way out goes below the excerpt.
        let label = help.as_deref().filter(|help| !help.contains('\n') && !self.excerpts.is_empty());
        for (index, excerpt) in self.excerpts.iter().enumerate() {
            let mark = match index {
                0 => AnnotationKind::Primary.span(excerpt.marked.clone()).label(label),
                _ => AnnotationKind::Context.span(excerpt.marked.clone()).label("first defined here"),
            };
            group = group.element(
                Snippet::source(&excerpt.text).path(&excerpt.file).line_start(excerpt.line).annotation(mark),
            );
        }
        if self.excerpts.is_empty() {
            let place = (!self.file.is_empty()).then(|| Level::NOTE.message(format!("in {}", self.file)));
            group = group.elements(place);
        }
        if label.is_none() {
            group = group.elements(help.iter().map(|help| Level::HELP.message(help)));
        }
        renderer.render(&[group])
    }
}

impl Excerpt {
    /// The line on which `bytes` start.
    fn of(file: &File, bytes: Range<usize>) -> Option<Self> {
        let text = &file.text;
        let from = text.floor_char_boundary(bytes.start);
        let start = text[..from].rfind('\n').map_or(0, |at| at + 1);
        let end = text[from..].find('\n').map_or(text.len(), |at| from + at);
        (!text.is_empty()).then(|| Self {
            file: file.name.clone(),
            line: text[..start].matches('\n').count() + 1,
            text: text[start..end].into(),
            marked: from - start..text.ceil_char_boundary(bytes.end.clamp(from, end)) - start,
        })
    }
}

impl Report {
    pub fn new(mut found: Vec<Diagnostic>) -> Self {
        found.sort_by_cached_key(|d| {
            (
                d.file.clone(),
                d.line,
                d.excerpts.first().map(|excerpt| excerpt.marked.start),
                d.mistake.message.clone(),
            )
        });
        // A file that several characters share has each of its mistakes once.
        found.dedup_by(|a, b| a.excerpts == b.excerpts && a.mistake.message == b.mistake.message);
        Self(found, Gravity::Error)
    }

    /// Places each mistake at the bytes of `file` that its `within` gives.
    pub fn in_file(file: &File, mistakes: Vec<Mistake>) -> Self {
        let place = |mistake: Mistake| {
            let bytes = mistake.within.clone().unwrap_or(0..0);
            Diagnostic::new(mistake, file, bytes)
        };
        Self::new(mistakes.into_iter().map(place).collect())
    }

    /// Those in the files that `keep` accepts, as warnings, if there are any.
    pub fn into_warnings(mut self, keep: impl Fn(&str) -> bool) -> Option<Self> {
        self.0.retain(|found| keep(&found.file));
        (!self.0.is_empty()).then_some(Self(self.0, Gravity::Warning))
    }

    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0
    }

    pub fn render(&self, colour: bool) -> String {
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        let mut shown: Vec<String> =
            self.0.iter().take(MAX_MISTAKES).map(|found| found.render(&renderer, self.1)).collect();
        let what = if self.1 == Gravity::Error { "mistake" } else { "warning" };
        shown.push(match self.0.len() {
            1 => format!("1 {what}"),
            count if count > MAX_MISTAKES => format!("stopped after {MAX_MISTAKES} {what}s"),
            count => format!("{count} {what}s"),
        });
        shown.join("\n\n")
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl std::error::Error for Report {}
