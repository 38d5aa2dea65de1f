//! The rules that a renderer is held to, and how it fared.

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rule {
    Hello,
    WellFormed,
    Snapshot,
    Finishes,
    Once,
    Ids,
    Text,
    Attempts,
    Strangers,
    Watching,
    Cancel,
    Unknown,
    Reconnects,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Verdict {
    Kept,
    /// With what the renderer did.
    Broken(String),
    /// With why not.
    Untried(&'static str),
}

impl Rule {
    pub const ALL: [(Rule, &str, &str); 13] = [
        (Self::Hello, "hello", "Its first message is a hello for protocol 1."),
        (Self::WellFormed, "well-formed", "Every later message can be read, and request numbers rise."),
        (Self::Snapshot, "snapshot", "It takes a 300 KB snapshot in parts."),
        (Self::Finishes, "finishes", "It finishes what it drives, at most 2 s late."),
        (Self::Once, "once", "It finishes a performance only once."),
        (Self::Ids, "ids", "It sends an id back unchanged."),
        (Self::Text, "text", "It finishes a performance that fell back to text."),
        (Self::Attempts, "attempts", "It says whether an attempt succeeded, without which it fails."),
        (Self::Strangers, "strangers", "It finishes a performance that names what it has not heard of."),
        (Self::Watching, "watching", "It does not finish what it does not drive."),
        (Self::Cancel, "cancel", "It does not finish what was cancelled."),
        (Self::Unknown, "unknown", "It ignores messages and fields that it does not know."),
        (Self::Reconnects, "reconnects", "It is back within 10 s of losing the link."),
    ];
}
