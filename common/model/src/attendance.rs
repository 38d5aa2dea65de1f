//! The events that say which characters cannot be played just now, so that their deadlines stop.

use troupe_logic::{Name, Term};

use crate::{Event, Id, Tick};

/// A change in whether some characters have a host and a bridge. It is no part of the story.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Attendance {
    /// They have not been played since this tick.
    Absent(Tick),
    Returned,
    /// They have been absent for [`Self::MAX_WAIT_TICKS`], and their deadlines run again.
    Overdue,
}

impl Attendance {
    /// The longest that one absence stops a deadline.
    pub const MAX_WAIT_TICKS: u64 = 600;

    const SOURCE: Name = Name::fixed("attendance");

    /// `characters` must be sorted.
    pub fn event(self, characters: &[Id]) -> Event {
        let (act, since) = match self {
            Self::Absent(since) => ("absent", Some(Term::Int(since.0.try_into().unwrap_or(i64::MAX)))),
            Self::Returned => ("returned", None),
            Self::Overdue => ("overdue", None),
        };
        let args = since.into_iter().chain(characters.iter().map(Term::from)).collect();
        Event { act: act.into(), args, source: Self::SOURCE, ..Event::default() }
    }

    /// The change that an event reports, if any, with its characters in order.
    pub fn of(event: &Event) -> Option<(Self, &[Term])> {
        if event.actor.is_some() || event.source != Self::SOURCE {
            return None;
        }
        match (event.act.as_str(), &event.args[..]) {
            ("absent", [Term::Int(since), who @ ..]) => {
                Some((Self::Absent(Tick((*since).try_into().ok()?)), who))
            }
            ("returned", who) => Some((Self::Returned, who)),
            ("overdue", who) => Some((Self::Overdue, who)),
            _ => None,
        }
    }
}
