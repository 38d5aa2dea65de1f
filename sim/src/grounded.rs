//! Checks the promise *Grounded*: holds each statement of fact by one of Troupe's minds against the journal.
//!
//! It reads only the journal and the pack, and uses none of a mind's code, so a fault in memory cannot hide itself.

mod evidence;
mod judge;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use troupe_language::Meaning;
use troupe_model::text::clean;
use troupe_model::{Event, Id, Tick};
use troupe_world::{Entry, EventRecord, Playback, Record, State};

use self::evidence::{Evidence, Gifts};
use self::judge::Statement;

/// Past this many, breaches are only counted.
const MAX_BREACHES: usize = 100;

/// What entitles a character to a statement.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ground {
    Perceived,
    Told,
    Given,
    WorkedOut,
    Lie,
}

/// A statement that nothing in the journal accounts for.
#[derive(Debug, Clone, PartialEq)]
pub struct Breach {
    pub seq: u64,
    pub tick: Tick,
    pub speaker: Id,
    pub text: String,
    /// The statement, and what is wrong with it.
    pub why: String,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Findings {
    /// How many statements have each ground.
    pub grounded: BTreeMap<Ground, u64>,
    pub ungrounded: u64,
    /// The first of those.
    pub breaches: Vec<Breach>,
}

/// Takes a whole journal, one entry at a time.
pub struct Checker {
    playback: Playback,
    evidence: BTreeMap<Id, Evidence>,
    /// The characters whom outside minds are playing. Troupe promises nothing for those.
    outside: BTreeSet<Id>,
    findings: Findings,
}

impl Default for Checker {
    fn default() -> Self {
        Self {
            playback: Playback::new(State::default(), troupe_authoring::library()),
            evidence: BTreeMap::new(),
            outside: BTreeSet::new(),
            findings: Findings::default(),
        }
    }
}

impl Checker {
    pub fn take(&mut self, entry: &Entry) {
        if self.playback.apply(entry) {
            for id in self.playback.cast() {
                self.evidence.entry(id.clone()).or_default().gifts.extend(Gifts::of(&self.playback, id));
            }
        }
        match &entry.record {
            Record::Grant { character, is_outside: true, .. } => {
                self.outside.insert(character.clone());
            }
            Record::Grant { character, .. } => {
                self.outside.remove(character);
            }
            Record::Event(record) => {
                self.judge(record);
                self.witness(record);
            }
            _ => {}
        }
    }

    pub fn finish(self) -> Findings {
        self.findings
    }

    fn judge(&mut self, record: &EventRecord) {
        let event = &record.event;
        let (Some(speaker), Some(meaning), Some(own)) = (&event.actor, &event.meaning, &record.own) else {
            return;
        };
        let Some(evidence) =
            self.evidence.get(speaker).filter(|_| meaning.is_given && !self.outside.contains(speaker))
        else {
            return;
        };
        // A note's mark covers only the sentence that leads.
        let mut is_lie =
            serde_json::from_str::<serde_json::Value>(&own.note).is_ok_and(|note| note["lie"].is_string());
        for sentence in meaning.sentences().filter(|sentence| is_statement(event, sentence)) {
            let Some(claim) = &sentence.content else { continue };
            let (is_denied, report) = (sentence.is_denied, sentence.report.as_ref());
            let statement = Statement { speaker, claim, is_denied, report, evidence };
            match if std::mem::take(&mut is_lie) { Ok(Ground::Lie) } else { statement.ground(&self.playback) }
            {
                Ok(ground) => *self.findings.grounded.entry(ground).or_default() += 1,
                Err(why) => {
                    self.findings.ungrounded += 1;
                    if self.findings.breaches.len() < MAX_BREACHES {
                        self.findings.breaches.push(Breach {
                            seq: event.seq,
                            tick: event.tick,
                            speaker: speaker.clone(),
                            text: event.text.clone(),
                            why: format!("{statement}: {why}"),
                        });
                    }
                }
            }
        }
    }

    fn witness(&mut self, record: &EventRecord) {
        for sight in &record.sights {
            for who in &sight.who {
                if let Some(evidence) = self.evidence.get_mut(who) {
                    evidence.see(sight);
                }
            }
        }
        for who in record.audience.iter().filter(|_| record.event.is_story()) {
            if let Some(evidence) = self.evidence.get_mut(who) {
                evidence.witness(who, &record.event);
            }
        }
    }
}

/// Whether `sentence` claims that something is so. An instruction repeats its question's claim, and does not make it.
fn is_statement(event: &Event, sentence: &Meaning) -> bool {
    let is_claim = sentence.content.as_ref().is_some_and(|content| !content.args().is_empty());
    let is_asserted = sentence.report.is_some()
        || !(sentence.is_question()
            || [Meaning::MENTION, Meaning::REQUEST, Meaning::OFFER].contains(&&*sentence.intent));
    is_claim && is_asserted && !event.behaviour.iter().any(|class| class == "how_to")
}

/// Checks a journal that is in memory.
pub fn check<'a>(journal: impl IntoIterator<Item = &'a Entry>) -> Findings {
    let mut checker = Checker::default();
    journal.into_iter().for_each(|entry| checker.take(entry));
    checker.finish()
}

impl Findings {
    pub fn count(&self, ground: Ground) -> u64 {
        self.grounded.get(&ground).copied().unwrap_or(0)
    }
}

impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Breach { seq, tick, speaker, text, why } in &self.breaches {
            writeln!(
                f,
                "- Event {seq}, at tick {tick}: {}\n  {speaker} states {}.",
                clean(text),
                clean(why)
            )?;
        }
        let [perceived, told, given, worked_out, lies] =
            [Ground::Perceived, Ground::Told, Ground::Given, Ground::WorkedOut, Ground::Lie]
                .map(|one| self.count(one));
        write!(
            f,
            "Statements of fact: {}. Perceived: {perceived}. Told: {told}. Given: {given}. Worked out: {worked_out}. \
             Chosen lies: {lies}. Ungrounded: {}.",
            self.grounded.values().sum::<u64>() + self.ungrounded,
            self.ungrounded
        )
    }
}
