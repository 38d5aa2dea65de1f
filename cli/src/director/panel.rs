//! What a director has been told, and what their typing means. It knows no terminal.

use std::collections::VecDeque;

use troupe_model::protocol::BridgeToDirector;
use troupe_model::text::clean;
use troupe_model::{Mood, Offer, Offers};

use super::link::{Heard, Welcome};

/// How many directions are remembered, to say which one an answer is about.
const REMEMBERED: usize = 2048;

pub const HELP: &str = "Type an offer's number, or a direction: mood DIMENSION VALUE, act MANNER, do BEHAVIOUR, go SPOT, \
avoid BEHAVIOUR, role ROLE, norm DIMENSION VALUE, autonomy puppet|reactive|actor, or withdraw. \
End one with \"for TICKS\" to give it a lifetime. \"quit\" leaves.";

pub struct Panel {
    pub name: String,
    /// Each dimension, with its lowest value.
    pub moods: Mood,
    pub offers: Option<Offers>,
    pub is_linked: bool,
    pub refusals: usize,
    sent: VecDeque<(u64, String)>,
    answered: u64,
}

#[derive(Debug, PartialEq)]
pub enum LogLine {
    Story(String),
    Accepted(String),
    Error(String),
    Info(String),
}

impl Panel {
    pub fn new(Welcome { name, moods }: Welcome) -> Self {
        Self { name, moods, offers: None, is_linked: true, refusals: 0, sent: VecDeque::new(), answered: 0 }
    }

    /// The error is a reason to stop.
    pub fn hear(&mut self, heard: Option<Heard>) -> anyhow::Result<Option<LogLine>> {
        let message = match heard {
            Some(Heard::Message(message)) => message,
            Some(Heard::Dismissed(why)) => anyhow::bail!(why),
            Some(Heard::Lost) | None => {
                self.is_linked = false;
                return Ok(Some(LogLine::Info("[Lost the bridge. Reconnecting...]".into())));
            }
        };
        let direction =
            |number| self.sent.iter().find(|(sent, _)| *sent == number).map_or("", |(_, text)| text);
        Ok(match message {
            BridgeToDirector::Welcome { moods, .. } => {
                self.moods = moods;
                (!std::mem::replace(&mut self.is_linked, true))
                    .then(|| LogLine::Info("[Reconnected.]".into()))
            }
            BridgeToDirector::Offers(offers) => self.offers.replace(*offers).and(None),
            BridgeToDirector::Story { text, .. } => Some(LogLine::Story(clean(&text))),
            BridgeToDirector::GaveUp { number, reason } => {
                Some(LogLine::Error(format!("{}: {}", direction(number), clean(&reason))))
            }
            BridgeToDirector::Answer { number, refusal } => {
                (self.answered, self.refusals) = (number, self.refusals + usize::from(refusal.is_some()));
                Some(match refusal {
                    Some(why) => LogLine::Error(format!("{}: {}", direction(number), clean(&why))),
                    None => LogLine::Accepted(format!("{}: ok", direction(number))),
                })
            }
        })
    }

    pub fn is_answered(&self) -> bool {
        self.sent.back().is_none_or(|(number, _)| *number == self.answered)
    }

    /// What it might do, say and go to, numbered from 1 across all three.
    pub fn numbered(&self) -> [(&'static str, Vec<(usize, &Offer)>); 3] {
        let (mut numbers, none) = (1.., &[][..]);
        let rows = self.offers.as_ref().map_or([none; 3], |offers| {
            [&offers.deeds, &offers.remarks, &offers.destinations].map(|row| &row[..])
        });
        let [deeds, remarks, destinations] =
            rows.map(|row| row.iter().zip(numbers.by_ref()).map(|(offer, number)| (number, offer)).collect());
        [("Do", deeds), ("Say", remarks), ("Go", destinations)]
    }

    /// The direction that an offer's number stands for.
    pub fn offered(&self, typed: &str) -> Option<String> {
        let number: usize = typed.trim().parse().ok()?;
        let mut offers = self.numbered().into_iter().flat_map(|(_, row)| row);
        offers.find(|(other, _)| *other == number).map(|(_, offer)| clean(&offer.direction))
    }

    /// The direction to send for a typed line, with its number, or else what to show.
    pub fn read(&mut self, typed: &str) -> Result<(u64, String), LogLine> {
        let text = match clean(typed) {
            typed if ["help", "?"].contains(&typed.to_lowercase().as_str()) => {
                return Err(LogLine::Info(HELP.into()));
            }
            typed if typed.parse::<usize>().is_ok() => self
                .offered(&typed)
                .ok_or_else(|| LogLine::Error(format!("{typed}: No offer has that number.")))?,
            typed => typed,
        };
        let number = self.sent.back().map_or(1, |(last, _)| last + 1);
        self.sent.drain(..self.sent.len().saturating_sub(REMEMBERED));
        self.sent.push_back((number, text.clone()));
        Ok((number, text))
    }

    /// The moods worth showing: those that run both ways, and any other that is felt.
    pub fn felt(&self) -> Vec<(&str, i32, i32)> {
        let mood = self.offers.iter().flat_map(|offers| &offers.mood);
        let felt = mood.filter_map(|(name, value)| Some((name.as_str(), *value, *self.moods.get(name)?)));
        felt.filter(|(_, value, lowest)| *lowest < 0 || *value != 0).collect()
    }

    /// The manners, constraints and readings, as headed lines.
    pub fn standing(&self) -> Vec<(&'static str, String)> {
        let Some(offers) = &self.offers else { return Vec::new() };
        let constraints = |is_own| {
            let texts = offers.constraints.iter().filter(|constraint| constraint.is_own == is_own);
            texts.map(|constraint| constraint.text.as_str()).collect::<Vec<_>>().join(", ")
        };
        let manners: Vec<String> = offers.manners.iter().map(|manner| manner.label.to_lowercase()).collect();
        let rows = [
            ("Act", manners.join(", ")),
            ("Told", constraints(false)),
            ("Busy", constraints(true)),
            ("Thinks", offers.readings.join(" ")),
        ];
        rows.into_iter().map(|(head, text)| (head, clean(&text))).collect()
    }
}
