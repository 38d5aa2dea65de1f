//! Reads the episodes that are about occasions: what is planned, who has promised to come, and who came.

use troupe_logic::{Facts, Name, Term};
use troupe_model::{Id, Tick};

use super::episodes::{Episode, Episodes};

/// The claims `occasion(Id, Host, Place, Day, Time, Every)` and `coming(Who, Occasion, Day)`.
pub(crate) const PLANNED: &str = "occasion";
pub(crate) const COMING: &str = "coming";
/// The library's action by which a guest arrives.
pub(crate) const ATTEND: &str = "attend";

/// The values of `time/1`, in their order.
const PARTS: [&str; 4] = ["morning", "afternoon", "evening", "night"];

/// An occasion, as a mind knows of it.
#[derive(Clone, Copy)]
pub(crate) struct Occasion<'a> {
    pub episode: &'a Episode,
    pub id: &'a Id,
    pub host: &'a Id,
    pub place: &'a Id,
    pub part: &'a Name,
    pub recurs: bool,
    /// The day on which it is next held, or else was last.
    pub day: i64,
    /// The days from today until then.
    pub days_ahead: i64,
    pub stage: Stage,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stage {
    UnderWay,
    Ahead,
    Over,
}

impl<'a> Occasion<'a> {
    /// `None` if `episode` is about something else, or `facts` have no clock.
    pub fn of(episode: &'a Episode, facts: &Facts) -> Option<Self> {
        let (PLANNED, [id, host, place, first, part, every]) = episode.claim.parts() else { return None };
        let days = |term: &Term| Some(i64::from(u32::try_from(term.as_int()?).ok()?));
        let order = |part: &Term| PARTS.iter().position(|own| *own == part.parts().0);
        let clock = |name| Some(&facts.all(name, 1).first()?.args()[0]);
        let (first, every, today) = (days(first)?, days(every)?, days(clock("day")?)?);
        let (held_in, now) = (order(part)?, order(clock("time")?)?);
        let earliest = today + i64::from(now > held_in);
        let missed = if every > 0 { ((earliest - first).max(0) + every - 1) / every } else { 0 };
        let day = first + missed * every;
        let stage = match () {
            () if day < earliest => Stage::Over,
            () if (day, held_in) == (today, now) => Stage::UnderWay,
            () => Stage::Ahead,
        };
        Some(Self {
            episode,
            id: id.as_atom()?,
            host: host.as_atom()?,
            place: place.as_atom()?,
            part: part.as_atom()?,
            recurs: every > 0,
            day,
            days_ahead: day - today,
            stage,
        })
    }

    /// The claim that `who` will be there.
    pub fn promise(&self, who: &Id) -> Term {
        Term::new(COMING, [who.into(), self.id.into(), Term::Int(self.day)])
    }

    /// What people have said of whether they will come, the latest first.
    pub fn answers(self, episodes: &'a Episodes, now: Tick) -> impl Iterator<Item = &'a Episode> {
        episodes.believed(now).filter(move |answer| {
            answer.claim.parts().0 == COMING && answer.claim == self.promise(answer.actor())
        })
    }

    /// The arrivals that the mind knows of, the latest first.
    pub fn arrivals(self, episodes: &'a Episodes, now: Tick) -> impl Iterator<Item = &'a Episode> {
        episodes.deeds(now).filter(move |deed| attended(deed) == Some(self.id))
    }
}

/// The occasion at which `deed` is an arrival.
pub(crate) fn attended(deed: &Episode) -> Option<&Id> {
    if let (ATTEND, [Term::Atom(id)]) = deed.act().parts() { Some(id) } else { None }
}

impl Episodes {
    /// The occasions that the mind knows of, the last to be learned first.
    pub fn occasions<'a>(&'a self, facts: &'a Facts) -> impl Iterator<Item = Occasion<'a>> {
        self.claiming(PLANNED).filter_map(|episode| Occasion::of(episode, facts))
    }
}
