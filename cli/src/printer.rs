//! Prints a story on standard output.

use std::io::{self, BufWriter, StdoutLock, Write};
use std::sync::Arc;

use troupe_model::Event;
use troupe_ops::telemetry;
use troupe_sim::story;

#[derive(clap::ValueEnum, Clone, Copy)]
pub enum Format {
    Text,
    Jsonl,
}

pub struct Printer {
    format: Format,
    has_traces: bool,
    out: BufWriter<StdoutLock<'static>>,
}

impl Printer {
    pub fn new(format: Format) -> Self {
        Self { format, has_traces: false, out: BufWriter::new(io::stdout().lock()) }
    }

    /// Whether to add the id of each event's trace, which differs from run to run.
    pub fn with_traces(self, has_traces: bool) -> Self {
        Self { has_traces, ..self }
    }

    pub fn print<'a>(&mut self, events: impl IntoIterator<Item = &'a Arc<Event>>) -> io::Result<()> {
        events.into_iter().try_for_each(|event| {
            match (self.format, telemetry::trace_id(event.trace.get().filter(|_| self.has_traces))) {
                (Format::Text, None) => writeln!(self.out, "{}", story::text(event)),
                (Format::Text, Some(trace)) => writeln!(self.out, "{}  (trace {trace})", story::text(event)),
                (Format::Jsonl, trace) => {
                    writeln!(self.out, "{}", story::jsonl_with(event, trace.as_deref()))
                }
            }
        })
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.out.flush()
    }
}
