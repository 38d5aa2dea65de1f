//! How much an event matters to somebody who is following the story, and which past events are kept for them.
//!
//! Nothing in a story depends on this.

use std::collections::VecDeque;

use crate::Event;

/// The least interest of news, which is what has a headline.
pub const NEWS: u8 = 60;

const GRAVE: u8 = 85;
const NEWSWORTHY: u8 = 70;

/// The library's acts on which a story turns. They cannot be marked `newsworthy`, since minds would then gossip of them.
const TURNING_POINTS: [(&str, u8); 10] = [
    ("inform_problem", 80),
    ("reject", 80),
    ("propose", 75),
    ("occasion_begins", 75),
    ("win", 65),
    ("draw", NEWS),
    ("resign", NEWS),
    ("teach", NEWS),
    ("learn", NEWS),
    ("attend", 50),
];

/// The library's acts of walking about.
const WALKING: [&str; 2] = ["go", "move"];

impl Event {
    /// From 0 to 100. It draws on why the act was done and on what it meant, so a player must not be given it.
    pub fn interest(&self) -> u8 {
        if !self.is_story() {
            return 0;
        }
        let progresses = |how: &str| {
            self.classes.iter().any(|class| class.strip_prefix(how).is_some_and(|rest| rest.starts_with('.')))
        };
        let is_planned = self.source == "plan";
        match () {
            () if self.is("shameful") || self.is("violence") || self.is("secret") => GRAVE,
            () if progresses(Self::SOLVES) => GRAVE,
            () if self.is("newsworthy") => NEWSWORTHY,
            () if progresses(Self::ADVANCES) => NEWS,
            () if WALKING.contains(&self.act.as_str()) => 0,
            () if let Some((_, interest)) = TURNING_POINTS.iter().find(|(act, _)| self.act == *act) => {
                *interest
            }
            () if self.act == "express" && self.args.iter().any(|arg| arg.parts().0 == "angry") => NEWSWORTHY,
            () if is_planned && !["handling", "emote", "speech"].iter().any(|class| self.is(class)) => 65,
            () if self.is("negotiation") => 55,
            () if is_planned || self.source == "social" => 50,
            () if self.is("teaching") => 45,
            () if self.source == Self::PLAYER || self.source == Self::DIRECTION => 40,
            () if self.source == Self::HINT => 30,
            () if self.meaning.as_ref().is_some_and(|meaning| meaning.report.is_some()) => 30,
            () => self.outward_interest(),
        }
    }

    /// The interest that any witness can see in it.
    pub fn outward_interest(&self) -> u8 {
        match () {
            () if ["newsworthy", "shameful", "violence"].iter().any(|class| self.is(class)) => NEWSWORTHY,
            () if WALKING.contains(&self.act.as_str()) => 0,
            () if self.target.is_some() => 20,
            () if self.is("emote") || self.is("inspection") => 5,
            () => 10,
        }
    }
}

/// The latest news, and the latest events of lesser interest. Each has its own limit, so that chatter cannot push out news.
#[derive(Debug, Clone)]
pub struct History<T> {
    /// Each item has its place in the order of arrival.
    news: VecDeque<(u64, T)>,
    lesser: VecDeque<(u64, T)>,
    count: u64,
}

impl<T> Default for History<T> {
    fn default() -> Self {
        Self { news: VecDeque::new(), lesser: VecDeque::new(), count: 0 }
    }
}

impl<T: Clone> History<T> {
    const MAX_NEWS: usize = 200;
    const MAX_LESSER: usize = 100;
    /// Fidgets, chores and remarks to nobody are below this.
    const LEAST_INTEREST: u8 = 20;

    pub fn record(&mut self, interest: u8, item: &T) {
        let (kept, most) = match interest {
            NEWS.. => (&mut self.news, Self::MAX_NEWS),
            _ if interest >= Self::LEAST_INTEREST => (&mut self.lesser, Self::MAX_LESSER),
            _ => return,
        };
        if kept.len() == most {
            kept.pop_front();
        }
        self.count += 1;
        kept.push_back((self.count, item.clone()));
    }

    /// The oldest first.
    pub fn items(&self) -> Vec<T> {
        let mut all = Vec::from_iter(self.news.iter().chain(&self.lesser));
        all.sort_by_key(|(order, _)| *order);
        all.into_iter().map(|(_, item)| item.clone()).collect()
    }
}
