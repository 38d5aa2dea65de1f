//! Prints a story on standard output.

use std::io::{self, BufWriter, Write};
use std::sync::Arc;

use troupe_model::Event;
use troupe_sim::story::{self, Aside, Extras};

#[derive(clap::ValueEnum, Clone, Copy)]
pub enum Format {
    Text,
    Jsonl,
}

pub struct Printer {
    format: Format,
    out: BufWriter<Box<dyn Write>>,
}

impl Printer {
    pub fn new(format: Format) -> Self {
        Self { format, out: BufWriter::new(Box::new(io::stdout().lock())) }
    }

    /// Discards the story.
    pub fn silent() -> Self {
        Self { format: Format::Text, out: BufWriter::new(Box::new(io::sink())) }
    }

    pub fn print<'a>(&mut self, events: impl IntoIterator<Item = &'a Arc<Event>>) -> io::Result<()> {
        events.into_iter().try_for_each(|event| self.print_with(event, Extras::default()))
    }

    pub fn print_with(&mut self, event: &Event, extras: Extras<'_>) -> io::Result<()> {
        match self.format {
            Format::Text => writeln!(self.out, "{}", story::text_with(event, extras)),
            Format::Jsonl => writeln!(self.out, "{}", story::jsonl_with(event, extras)),
        }
    }

    pub fn print_aside(&mut self, aside: &Aside) -> io::Result<()> {
        match self.format {
            Format::Text => writeln!(self.out, "{}", aside.text()),
            Format::Jsonl => writeln!(self.out, "{}", aside.jsonl()),
        }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.flush()
    }
}
