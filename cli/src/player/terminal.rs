//! The terminal's settings, as they were found.

pub use platform::Settings;

#[cfg(unix)]
mod platform {
    use std::io::{self, Write};
    use std::sync::Mutex;

    use nix::sys::termios::{LocalFlags, SetArg, Termios, tcgetattr, tcsetattr};

    const END_BRACKETED_PASTE: &[u8] = b"\x1b[?2004l";

    /// Behind a lock only because a `Termios` cannot be shared without one.
    pub struct Settings(Mutex<Termios>);

    impl Settings {
        /// Turns echo off. The editor leaves raw mode after each line, and keys that came just then
        /// would be shown twice, once in the wrong place.
        pub fn hush() -> io::Result<Self> {
            let found = tcgetattr(io::stdin())?;
            let mut hushed = found.clone();
            hushed.local_flags.remove(LocalFlags::ECHO | LocalFlags::ICANON);
            tcsetattr(io::stdin(), SetArg::TCSANOW, &hushed)?;
            Ok(Self(Mutex::new(found)))
        }

        /// Undoes the editor's changes too. If it fails, the terminal has gone.
        pub fn restore(&self) {
            if let Ok(found) = self.0.lock() {
                let _ = tcsetattr(io::stdin(), SetArg::TCSANOW, &found);
            }
            let _ = io::stdout().write_all(END_BRACKETED_PASTE).and_then(|()| io::stdout().flush());
        }
    }
}

/// A Windows console echoes keys only as they are read, and its shells set their own mode at each prompt.
#[cfg(not(unix))]
mod platform {
    pub struct Settings;

    impl Settings {
        pub fn hush() -> std::io::Result<Self> {
            Ok(Self)
        }

        pub fn restore(&self) {}
    }
}
