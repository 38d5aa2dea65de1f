//! The messages that a supervised process sends its parent, each as one line of JSON on standard output.

use std::io::{self, Write};

use serde::{Deserialize, Serialize};

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChildMessage {
    /// The text of an event that was logged with the target [`crate::telemetry::NOTICES`].
    Notice(String),
    /// Why the process is about to exit with an error, in one line. Standard error has the full text.
    Error(String),
}

impl ChildMessage {
    /// Returns `None` for any other output, such as a service's addresses or its answer to a probe.
    pub fn parse(line: &[u8]) -> Option<Self> {
        serde_json::from_slice(line).ok()
    }

    pub fn send(&self) {
        // The write fails only if the parent has gone, and then this process stops too.
        let _ = writeln!(io::stdout(), "{}", serde_json::json!(self));
    }
}
