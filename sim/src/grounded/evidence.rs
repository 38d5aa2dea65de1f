//! All that the journal and the pack have ever put before one character. Nothing here is forgotten.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::Value;
use troupe_language::Meaning;
use troupe_logic::{Fact, Facts, Name, Term};
use troupe_model::{Event, HostKey, Id, Sight, payload};
use troupe_world::Playback;

#[derive(Default)]
pub(super) struct Evidence {
    /// The story's events that it was in the audience of, by who did them.
    witnessed: BTreeMap<Id, Vec<Arc<Event>>>,
    /// Every fact and id that it has perceived.
    pub perceived: Facts,
    pub met: BTreeSet<Id>,
    /// The facts as it last perceived them.
    pub latest: Facts,
    /// The facts in the plans and lessons that it has heard.
    pub planned: BTreeSet<Term>,
    pub gifts: Gifts,
}

/// What the pack and the character's file give it.
#[derive(Default)]
pub(super) struct Gifts {
    pub claims: Vec<Gift>,
    /// It is a guest whose file stayed with its host, so its past is not known.
    pub is_unknown: bool,
}

pub(super) struct Gift {
    pub claim: Term,
    pub is_denied: bool,
    pub teller: Option<Id>,
    pub times: u64,
}

/// Whose act an event is. What happens by itself is put down to the first person whom it names.
fn doer(event: &Event) -> Id {
    event.actor.as_ref().or(event.target.as_ref()).cloned().unwrap_or(Name::fixed("nobody"))
}

impl Evidence {
    pub fn see(&mut self, sight: &Sight) {
        let stale = Vec::from_iter(sight.appeared.iter().flat_map(|id| self.latest.about(id)).cloned());
        for fact in stale.iter().chain(&sight.changes.removed) {
            self.latest.remove(fact);
        }
        for fact in &sight.changes.added {
            self.latest.insert(fact.clone());
            self.perceived.insert(fact.clone());
        }
        self.met.extend(sight.appeared.iter().cloned());
    }

    pub fn witness(&mut self, me: &Id, event: &Arc<Event>) {
        self.witnessed.entry(doer(event)).or_default().push(event.clone());
        for term in
            payload::unpack(&event.args).into_iter().flatten().filter(|_| event.actor.as_ref() != Some(me))
        {
            term.walk(&mut |part| {
                if part.is_ground() && !part.args().is_empty() {
                    self.planned.insert(part.clone());
                }
            });
        }
    }

    pub fn acts_of(&self, who: &Id) -> impl Iterator<Item = &Event> {
        self.witnessed.get(who).into_iter().flatten().map(|event| &**event)
    }

    /// Each statement that it has heard from somebody other than `me`, with its teller.
    pub fn hearsay<'a>(&'a self, me: &'a Id) -> impl Iterator<Item = (&'a Id, &'a Meaning)> {
        let others = self.witnessed.iter().filter(move |(who, _)| *who != me);
        let said = others.flat_map(|(who, events)| {
            let sentences =
                events.iter().flat_map(|event| event.meaning.iter().flat_map(|meaning| meaning.sentences()));
            sentences.map(move |sentence| (who, sentence))
        });
        said.filter(|(_, sentence)| sentence.intent == Meaning::TELL || sentence.report.is_some())
    }
}

impl Gifts {
    pub fn of(playback: &Playback, id: &Id) -> Self {
        let (Some((grant, _)), Some(edition)) =
            (playback.grant(id, HostKey([0; 16]).id()), playback.state().edition())
        else {
            return Self { claims: Vec::new(), is_unknown: true };
        };
        let given = grant.given.iter().filter_map(|given| given.args().first().cloned());
        let mut claims = Vec::from_iter(given.map(Gift::of));
        for file in [&grant.spec_json, &edition.stock] {
            let keys: Value = serde_json::from_str(&file.0).unwrap_or_default();
            let episodes =
                keys["past"]["episode"].as_object().into_iter().flat_map(|episodes| episodes.values());
            claims.extend(episodes.filter_map(|episode| Gift::of_past(episode, id)));
        }
        Self { claims, is_unknown: false }
    }

    /// A character may still speak of what an earlier edition of the pack gave it.
    pub fn extend(&mut self, later: Self) {
        self.claims.extend(later.claims);
        self.is_unknown |= later.is_unknown;
    }
}

impl Gift {
    fn of(claim: Term) -> Self {
        Self { claim, is_denied: false, teller: None, times: 1 }
    }

    fn of_past(episode: &Value, me: &Id) -> Option<Self> {
        let written: Term = episode["that"].as_str().filter(|_| episode["lie"].is_null())?.parse().ok()?;
        let written = written.replaced(&|part| (*part == Term::atom("me")).then(|| me.into()));
        let (claim, is_denied) =
            if let ("not", [denied]) = written.parts() { (denied, true) } else { (&written, false) };
        let claim = match claim.parts() {
            ("did", [who, act]) => Term::new("does", [who.clone(), act.clone(), Term::atom("past")]),
            _ => claim.clone(),
        };
        let (teller, times) =
            (episode["teller"].as_str().map(Id::from), episode["times"].as_u64().unwrap_or(1));
        Some(Self { claim, is_denied, teller, times })
    }
}

/// Whether `facts` put `thing` in `holder`, at any depth.
pub(super) fn is_within(facts: &Facts, thing: &Term, holder: &Term) -> bool {
    let (mut open, mut seen) = (vec![thing], BTreeSet::new());
    while let Some(inner) = open.pop() {
        let outer = facts.with_first("in", 2, inner).iter().map(Fact::args).map(|args| &args[1]);
        open.extend(outer.filter(|outer| seen.insert(*outer)));
    }
    seen.contains(holder)
}
