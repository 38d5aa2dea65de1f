//! Standard input and output, each on a thread of its own.
//!
//! They are plain threads because either can block for ever, and a runtime would wait for its own.

use std::io::{self, IsTerminal, Write};
use std::thread;
use std::time::Duration;

use anyhow::Context;
use textwrap::{Options, WordSplitter, WrapAlgorithm};
use tokio::sync::{mpsc, oneshot};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;
use troupe_model::text::clean;

use super::editor::{self, Editing};
use super::input::{Input, read_plain};

/// How many typed lines may wait for the world. Beyond it a pipe waits, and a person is told.
const MAX_WAITING_LINES: usize = 1024;
/// How many texts may wait for the screen before the seat stops listening to the world.
const MAX_UNSHOWN: usize = 256;
/// How long a player who is leaving waits for their last lines to be answered, and again to be shown.
const DRAIN_TIMEOUT: Duration = Duration::from_millis(300);

pub struct Console {
    /// It closes at the end of piped input.
    pub input: mpsc::Receiver<Input>,
    output: mpsc::Sender<String>,
    printed: oneshot::Receiver<io::Result<()>>,
    left: CancellationToken,
    editing: Option<Editing>,
}

impl Console {
    /// With line editing if the terminal allows it, and otherwise with no prompt.
    pub fn open() -> anyhow::Result<Self> {
        let (inputs, input) = mpsc::channel(MAX_WAITING_LINES);
        let (output, unshown) = mpsc::channel(MAX_UNSHOWN);
        let (report, printed) = oneshot::channel();
        let left = CancellationToken::new();

        let (editing, reader, printer) = match editor::open()? {
            Some((editing, reader, printer)) => (Some(editing), Some(reader), Some(printer)),
            None => (None, None, None),
        };
        let leaving = left.clone();
        spawn("player-input", move || match reader {
            Some(reader) => {
                reader.read(&inputs);
                leaving.cancel();
            }
            None => read_plain(io::stdin().lock(), &inputs),
        })?;
        let leaving = left.clone();
        spawn("player-output", move || {
            let _ = report.send(match printer {
                Some(mut printer) => {
                    print_all(unshown, |text| printer.print(text)).map(|()| printer.finish())
                }
                None => print_all(unshown, |text| io::stdout().write_all(text.as_bytes())),
            });
            leaving.cancel();
        })?;
        Ok(Self { input, output, printed, left, editing })
    }

    /// Resolves soon after the player has quit or the output has closed, whatever lines are still waiting.
    pub fn left(&self) -> impl Future<Output = ()> + use<> {
        let left = self.left.clone();
        async move {
            left.cancelled().await;
            sleep(DRAIN_TIMEOUT).await;
        }
    }

    /// If the output has failed, [`Self::close`] will say so.
    pub async fn show(&self, text: &str) {
        let _ = self.output.send(text.into()).await;
    }

    /// Shows what is still waiting, and gives the terminal back.
    pub async fn close(self, stop: &CancellationToken) -> anyhow::Result<()> {
        drop(self.output);
        let out_of_patience = async {
            // A pager may take its time, but a half-typed key must not hold the terminal.
            if self.editing.is_none() {
                stop.cancelled().await;
            }
            sleep(DRAIN_TIMEOUT).await;
        };
        tokio::select! {
            () = out_of_patience => Ok(()),
            printed = self.printed => match printed {
                // A reader such as `head` has had enough.
                Ok(Err(error)) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
                printed => printed?.context("cannot write to standard output"),
            },
        }
    }
}

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> anyhow::Result<()> {
    let thread = thread::Builder::new().name(name.into()).spawn(work);
    thread.map(drop).with_context(|| format!("cannot start the thread {name}"))
}

fn print_all(
    mut unshown: mpsc::Receiver<String>,
    mut print: impl FnMut(String) -> io::Result<()>,
) -> io::Result<()> {
    let mut texts = Vec::new();
    while unshown.blocking_recv_many(&mut texts, MAX_UNSHOWN) > 0 {
        // Measured each time, because the window may have been resized.
        let width = io::stdout().is_terminal().then(textwrap::termwidth);
        print(texts.drain(..).map(|text| lay_out(&text, width)).collect())?;
    }
    Ok(())
}

/// Whole lines that move no cursor. A continuation is indented, so it cannot pass for a line of its own.
pub fn lay_out(text: &str, width: Option<usize>) -> String {
    let mut laid_out = String::new();
    for line in text.lines() {
        let indent = line.len() - line.trim_start_matches(' ').len();
        let line = format!("{}{}", &line[..indent], clean(line));
        laid_out += &match width {
            Some(width) => {
                let options = Options::new(width).subsequent_indent("  ");
                let options = options.wrap_algorithm(WrapAlgorithm::FirstFit);
                textwrap::fill(&line, options.word_splitter(WordSplitter::NoHyphenation))
            }
            None => line,
        };
        laid_out.push('\n');
    }
    laid_out
}
