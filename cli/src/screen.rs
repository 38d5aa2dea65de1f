//! The whole terminal, for as long as a command draws on it.

use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{self, Event};
use tokio::sync::mpsc;

/// Gives the terminal back however it ends, even if its future is dropped.
pub struct Screen(pub DefaultTerminal);

impl Screen {
    /// With the keys that are pressed, and the changes of size.
    pub fn open() -> std::io::Result<(Self, mpsc::Receiver<Event>)> {
        let (screen, (events, keys)) = (Self(ratatui::try_init()?), mpsc::channel(64));
        // A plain thread, because it can block for ever.
        std::thread::Builder::new()
            .name("keys".into())
            .spawn(move || while event::read().is_ok_and(|event| events.blocking_send(event).is_ok()) {})?;
        Ok((screen, keys))
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        // If either fails, the terminal has gone.
        let _ = self.0.show_cursor();
        let _ = ratatui::try_restore();
    }
}
