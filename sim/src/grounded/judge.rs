//! Finds the ground for one statement, in what its speaker has been shown and told.

use std::collections::BTreeSet;
use std::fmt;

use troupe_language::{Meaning, Report};
use troupe_logic::{Bindings, Knowledge, Query, Term};
use troupe_model::{Event, Id, TimeMode};
use troupe_world::Playback;

use super::Ground;
use super::evidence::{Evidence, is_within};

/// So many occasions make a habit.
const HABIT: u64 = 3;

pub(super) struct Statement<'a> {
    pub speaker: &'a Id,
    pub claim: &'a Term,
    pub is_denied: bool,
    pub report: Option<&'a Report>,
    pub evidence: &'a Evidence,
}

/// Whether `claim` is one way to understand what was `said`, whose pronouns and gaps the listener fills in.
fn is_reading(said: &Term, claim: &Term) -> bool {
    match said.parts() {
        _ if matches!(said, Term::Var(_)) => *claim == Term::atom("nothing"),
        _ if let (Term::Text(said), Term::Text(claimed)) = (said, claim) => {
            said == claimed || troupe_language::indefinite(said) == **claimed
        }
        ("pronoun", [_]) => true,
        ("either", [options]) => options.args().contains(claim) || said == claim,
        (_, []) => said == claim,
        (name, args) => {
            (name, args.len()) == (claim.parts().0, claim.args().len())
                && args.iter().zip(claim.args()).all(|(said, claimed)| is_reading(said, claimed))
        }
    }
}

/// Whether `event` is `act`. A memory has `nothing` in place of words and of arguments that were left out.
fn is_act(event: &Event, act: &Term) -> bool {
    let is_same = |(done, told): (&Term, &Term)| match done {
        Term::Atom(_) | Term::Int(_) => done == told,
        _ => *told == Term::atom("nothing"),
    };
    event.act == act.parts().0
        && event.args.len() == act.args().len()
        && event.args.iter().zip(act.args()).all(is_same)
}

impl Statement<'_> {
    /// The error says what is lacking.
    pub fn ground(&self, playback: &Playback) -> Result<Ground, &'static str> {
        if let Some(teller) = self.report.and_then(|report| report.teller.as_ref()) {
            return match self.tellers().any(|who| who == teller) {
                true => Ok(Ground::Told),
                false if self.is_given(Some(teller)) => Ok(Ground::Given),
                false => Err("that teller never told it so"),
            };
        }
        let is_told = self.tellers().next().is_some();
        match self.first_hand(playback) {
            Some(ground) => Ok(ground),
            None if self.is_given(None) => Ok(Ground::Given),
            None if self.evidence.planned.contains(self.claim) && !self.is_denied => Ok(Ground::Told),
            None if is_told && self.report.is_none() => Ok(Ground::Told),
            None if is_told => Err("it was only told so, and names no teller"),
            None => Err("it neither perceived that, nor was told or given it"),
        }
    }

    /// When and where it is said to have happened.
    fn date(&self) -> Option<(u64, &Id)> {
        date(self.report)
    }

    fn is_then(&self, event: &Event) -> bool {
        self.date().is_none_or(|date| date == (event.tick.0, &event.place))
    }

    /// Those who have told the speaker the same, with the same time and place.
    fn tellers(&self) -> impl Iterator<Item = &Id> {
        let is_same = |heard: &Meaning| {
            heard.is_denied == self.is_denied
                && heard.content.as_ref().is_some_and(|said| is_reading(said, self.claim))
                && self.date().is_none_or(|stated| date(heard.report.as_ref()) == Some(stated))
        };
        self.evidence.hearsay(self.speaker).filter(move |(_, heard)| is_same(heard)).map(|(teller, _)| teller)
    }

    /// What is given has no time or place in this story.
    fn is_given(&self, teller: Option<&Id>) -> bool {
        let gifts = &self.evidence.gifts;
        let mut same =
            gifts.claims.iter().filter(|gift| gift.claim == *self.claim && gift.is_denied == self.is_denied);
        self.date().is_none() && (gifts.is_unknown || same.any(|gift| gift.teller.as_ref() == teller))
    }

    fn first_hand(&self, playback: &Playback) -> Option<Ground> {
        let evidence = self.evidence;
        let (name, [Term::Atom(subject), rest @ ..]) = self.claim.parts() else { return None };
        let is_own = subject == self.speaker;
        let (ground, holds) = match (name, rest) {
            ("does", [_, tense]) if ["future", "can", "must"].contains(&tense.parts().0) => {
                (Ground::WorkedOut, is_own)
            }
            ("does", [act, _]) if self.is_denied => {
                (Ground::WorkedOut, is_own && !self.has_witnessed(subject, act))
            }
            ("does", [act, _]) => (Ground::Perceived, self.has_witnessed(subject, act)),
            ("said", [words]) => {
                let mut spoken = evidence.acts_of(subject).filter(|event| self.is_then(event));
                (
                    Ground::Perceived,
                    spoken.any(|event| {
                        event
                            .words()
                            .zip(words.as_text())
                            .is_some_and(|(all, words)| all.ends_with(words.as_str()))
                    }),
                )
            }
            ("habit", [act]) => (Ground::WorkedOut, self.occasions(subject, act) >= HABIT),
            ("lied", [act]) => (Ground::WorkedOut, self.has_caught(subject, act)),
            ("in", [holder]) if self.has_placed(&subject.into(), holder) => (Ground::Perceived, true),
            ("in", [holder]) => (Ground::Given, !self.is_denied && self.is_usual(playback, subject, holder)),
            ("has", [thing]) => (Ground::Perceived, self.has_placed(thing, &subject.into())),
            // Its own feelings, tastes, wishes and promises.
            ("is" | "likes" | "wants" | "knows" | "coming", _) if is_own => (Ground::WorkedOut, true),
            ("is", _) => (Ground::Perceived, self.report.is_none() && evidence.met.contains(subject)),
            _ => (Ground::Perceived, !self.is_denied && evidence.perceived.has(name, self.claim.args())),
        };
        holds.then_some(ground)
    }

    fn has_witnessed(&self, actor: &Id, act: &Term) -> bool {
        let mut acts = self.evidence.acts_of(actor);
        let ("say", [Term::Atom(whom), Term::Atom(tone)]) = act.parts() else {
            return acts.any(|event| is_act(event, act) && self.is_then(event));
        };
        // Words to the character itself are judged by how they move it, and dated by its reply.
        if whom == self.speaker {
            let has_replied = self.evidence.acts_of(whom).any(|reply| self.is_then(reply));
            let is_before = |event: &Event| self.date().is_none_or(|(tick, _)| event.tick.0 <= tick);
            return has_replied && acts.any(|event| event.is("speech") && is_before(event));
        }
        let intent = if tone == "rude" { "insult" } else { "apologise" };
        acts.any(|event| {
            let is_such = event.meaning.as_ref().is_some_and(|meaning| meaning.intent == intent);
            is_such && event.addressee() == Some(whom) && self.is_then(event)
        })
    }

    /// On how many occasions it has seen, been told or been given that `actor` did `act`.
    fn occasions(&self, actor: &Id, act: &Term) -> u64 {
        let deed = Term::new("does", [actor.into(), act.clone(), Term::atom("past")]);
        let is_such =
            |event: &&Event| if act.parts().0 == "say" { event.is("speech") } else { is_act(event, act) };
        let seen = self.evidence.acts_of(actor).filter(is_such).map(|event| event.tick.0);
        let heard = self.evidence.hearsay(self.speaker).map(|(_, heard)| heard);
        let heard = heard.filter(|heard| !heard.is_denied && heard.content.as_ref() == Some(&deed));
        let ticks =
            BTreeSet::from_iter(seen.chain(heard.filter_map(|heard| Some(heard.report.as_ref()?.tick))));
        let gifts = &self.evidence.gifts;
        let given = gifts.claims.iter().filter(|gift| gift.claim == deed).map(|gift| gift.times).max();
        ticks.len() as u64 + given.unwrap_or(if gifts.is_unknown { HABIT } else { 0 })
    }

    /// Whether `liar` has denied `deed` or blamed another for it, which the speaker has seen or heard to be their own.
    fn has_caught(&self, liar: &Id, deed: &Term) -> bool {
        let deeds = || {
            self.evidence.hearsay(self.speaker).filter_map(|(teller, heard)| {
                match heard.content.as_ref()?.parts() {
                    ("does", [Term::Atom(actor), act, _]) => {
                        Some((teller, actor == liar && !heard.is_denied, act))
                    }
                    _ => None,
                }
            })
        };
        let is_theirs = |act: &Term| {
            self.evidence.acts_of(liar).any(|event| event.act == act.parts().0)
                || deeds().any(|(_, is_theirs, other)| is_theirs && other.parts().0 == act.parts().0)
        };
        deeds()
            .any(|(teller, is_admitted, act)| teller == liar && !is_admitted && act == deed && is_theirs(act))
    }

    /// Whether it has perceived `thing` in `holder`, or for a denial, has perceived one of them without the other.
    fn has_placed(&self, thing: &Term, holder: &Term) -> bool {
        let Evidence { perceived, latest, met, .. } = self.evidence;
        let has_met = |id: &Term| id.as_atom().is_some_and(|id| met.contains(id));
        if self.is_denied {
            return (has_met(thing) || has_met(holder))
                && !(has_met(thing) && is_within(latest, thing, holder));
        }
        // A door is perceived from a place without being in it.
        let mut doors = perceived.with_first("door", 3, holder).iter();
        is_within(perceived, thing, holder) || doors.any(|door| door.args()[2] == *thing)
    }

    /// Whether the pack's rule `usually/2` puts `who` in `place`, by the facts that the speaker has.
    fn is_usual(&self, playback: &Playback, who: &Id, place: &Term) -> bool {
        let definitions = playback.world_info(TimeMode::Lockstep).definitions;
        let query = Query::new(Term::new("usually", [who.into(), place.clone()]));
        let knowledge = Knowledge::new(&definitions.theory, &self.evidence.latest);
        self.report.is_none() && knowledge.holds(&query, &Bindings::default()) == Ok(true)
    }
}

fn date(report: Option<&Report>) -> Option<(u64, &Id)> {
    report.and_then(|report| Some((report.tick, report.place.as_ref()?)))
}

impl fmt::Display for Statement<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}{}`", if self.is_denied { "not " } else { "" }, self.claim)?;
        if let Some((tick, place)) = self.date() {
            write!(f, ", at tick {tick} in {place}")?;
        }
        match self.report.and_then(|report| report.teller.as_ref()) {
            Some(teller) => write!(f, ", on the word of {teller}"),
            None => Ok(()),
        }
    }
}
