//! Line editing, with incoming text printed above what is being typed.

use std::io::{self, Write};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Context;
use rustyline::error::ReadlineError;
use rustyline::history::MemHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{Config, Editor, ExternalPrinter, Helper, completion, highlight, hint};
use tokio::sync::mpsc::{self, error::TrySendError};

use super::input::Input;
use super::terminal::Settings;

const PROMPT: &str = "> ";
const MAX_HISTORY: usize = 1000;
/// Far longer than the editor takes to go from one line to the next.
const NEXT_PROMPT_TIMEOUT: Duration = Duration::from_millis(200);
/// A guess, because rustyline does not say when it has drawn a text.
const DRAWING_TIME: Duration = Duration::from_millis(50);

/// `None` unless standard input and output are a terminal that can move its cursor.
pub fn open() -> anyhow::Result<Option<(Editing, Reader, Printer)>> {
    let config = Config::builder().auto_add_history(true).max_history_size(MAX_HISTORY)?.build();
    let history = MemHistory::with_config(&config);
    let mut editor = Editor::with_history(config, history).context("cannot set up line editing")?;
    let Ok(printer) = editor.create_external_printer() else { return Ok(None) };
    let settings = Arc::new(Settings::hush().context("cannot change the terminal's settings")?);
    let gate = Gate::default();
    editor.set_helper(Some(gate.clone()));
    let editing = Editing { gate: gate.clone(), settings: settings.clone() };
    let reader = Reader { editor, gate: gate.clone(), settings };
    Ok(Some((editing, reader, Printer { printer: Box::new(printer), gate })))
}

/// Gives the terminal back when dropped. The editor cannot, for nothing but a key wakes it.
pub struct Editing {
    gate: Gate,
    settings: Arc<Settings>,
}

impl Drop for Editing {
    fn drop(&mut self) {
        // An editor that is about to show a prompt would take the terminal again.
        let (phase, changed) = (self.gate.lock(), &self.gate.changed);
        let waited = changed.wait_timeout_while(phase, NEXT_PROMPT_TIMEOUT, |phase| phase.is_between_lines());
        let (mut phase, _) = waited.unwrap_or_else(PoisonError::into_inner);
        if std::mem::replace(&mut *phase, Phase::Closed) != Phase::Finished {
            changed.notify_all();
            self.settings.restore();
            let _ = writeln!(io::stdout());
        }
    }
}

pub struct Reader {
    editor: Editor<Gate, MemHistory>,
    gate: Gate,
    settings: Arc<Settings>,
}

impl Reader {
    /// Blocks until the player leaves. It never waits for the world, so that they always can.
    pub fn read(mut self, inputs: &mpsc::Sender<Input>) {
        let mut last = Input::Quit;
        while self.gate.enter(Phase::Starting) {
            match self.editor.readline(PROMPT) {
                Ok(text) if submit(&text, inputs) => {}
                Ok(_) | Err(ReadlineError::Interrupted | ReadlineError::Eof) => break,
                Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
                    let _ = writeln!(io::stdout(), "[That was not UTF-8. Check the terminal's encoding.]");
                }
                // The editor gives up a line if the window is resized just after Ctrl-V.
                Err(ReadlineError::Signal(_)) => {}
                Err(error) => {
                    last = Input::Failed(error.to_string());
                    break;
                }
            }
        }
        // Even if the gate has closed, because the editor has just put back the hushed settings.
        self.settings.restore();
        self.gate.enter(Phase::Finished);
        let _ = inputs.try_send(last);
    }
}

/// Hands over what was entered, which a paste makes several lines. Says whether to read on.
fn submit(text: &str, inputs: &mpsc::Sender<Input>) -> bool {
    let mut dropped = 0;
    for input in text.lines().filter_map(Input::of) {
        if input == Input::Quit {
            return false;
        }
        match inputs.try_send(input) {
            Ok(()) => {}
            Err(TrySendError::Full(_)) => dropped += 1,
            Err(TrySendError::Closed(_)) => return false,
        }
    }
    if dropped > 0 {
        let waiting = inputs.max_capacity();
        let _ =
            writeln!(io::stdout(), "[{waiting} lines are waiting for the world. Dropped {dropped} more.]");
    }
    true
}

pub struct Printer {
    printer: Box<dyn ExternalPrinter + Send>,
    gate: Gate,
}

impl Printer {
    /// Blocks while the editor is between lines or busy.
    pub fn print(&mut self, text: String) -> io::Result<()> {
        let waited = self.gate.changed.wait_while(self.gate.lock(), |phase| phase.is_between_lines());
        let phase = *waited.unwrap_or_else(PoisonError::into_inner);
        match phase {
            Phase::Closed => Ok(()),
            // It fails if the editor finishes first.
            Phase::Editing if self.printer.print(text.clone()).is_ok() => Ok(()),
            _ => io::stdout().write_all(text.as_bytes()),
        }
    }

    /// Lets the editor draw the last text, which would otherwise land on whatever is printed next.
    pub fn finish(self) {
        if *self.gate.lock() == Phase::Editing {
            std::thread::sleep(DRAWING_TIME);
        }
    }
}

/// Holds text back between one line and the next.
///
/// There rustyline's printer writes straight to the terminal, where it would land on the prompt or
/// overtake text that is still queued. The hooks of a helper are the only way to learn when that is.
#[derive(Clone, Default)]
struct Gate {
    phase: Arc<Mutex<Phase>>,
    changed: Arc<Condvar>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
enum Phase {
    #[default]
    Starting,
    Editing,
    Entered,
    /// The editor has given the terminal back itself.
    Finished,
    Closed,
}

impl Phase {
    fn is_between_lines(self) -> bool {
        matches!(self, Phase::Starting | Phase::Entered)
    }
}

impl Gate {
    fn lock(&self) -> MutexGuard<'_, Phase> {
        self.phase.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Moves to `next` unless the gate is closed, and says whether it did.
    fn enter(&self, next: Phase) -> bool {
        let mut phase = self.lock();
        // The editor draws a line once more after it is entered, which does not reopen it.
        let allowed = *phase != Phase::Closed && (*phase, next) != (Phase::Entered, Phase::Editing);
        if allowed {
            *phase = next;
            self.changed.notify_all();
        }
        allowed
    }
}

impl hint::Hinter for Gate {
    type Hint = String;

    /// Called whenever the prompt is drawn.
    fn hint(&self, _: &str, _: usize, _: &rustyline::Context<'_>) -> Option<String> {
        self.enter(Phase::Editing);
        None
    }
}

impl Validator for Gate {
    /// Called on Enter.
    fn validate(&self, _: &mut ValidationContext<'_>) -> rustyline::Result<ValidationResult> {
        self.enter(Phase::Entered);
        Ok(ValidationResult::Valid(None))
    }
}

impl completion::Completer for Gate {
    type Candidate = String;
}

impl highlight::Highlighter for Gate {}

impl Helper for Gate {}
