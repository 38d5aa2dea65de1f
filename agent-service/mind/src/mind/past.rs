//! Carries episodes and relationships out of one story and into the next, as a character's `past`.

use std::collections::BTreeMap;

use troupe_language::{capitalised, spaced};
use troupe_logic::{Fact, Name, Term};
use troupe_model::{Id, Tick};

use super::Mind;
use crate::character::past::{EpisodeSpec, How, LASTING_CLAIMS, ME, PastSpec, RelationshipSpec};
use crate::cycle::Context;
use crate::cycle::recollection::stated;
use crate::faculty::MindSpec;
use crate::memory::bonds::{Bond, Cause};
use crate::memory::episodes::{CERTAIN, Episode, Source, did};

const USUAL_IMPORTANCE: i32 = 40;
/// As for a stranger's word.
const USUAL_CREDENCE: i32 = 54;

/// A fainter episode is not exported, unless it is the cause of a relationship.
const WORTH_KEEPING: u32 = 10;

fn renamed(term: &Term, old: &Id, new: &Id) -> Term {
    term.replaced(&|part| (part.as_atom() == Some(old)).then(|| new.into()))
}

impl Mind {
    /// Gives a new mind what its file says that it remembers. That fades from `now`, when it enters the story.
    pub(super) fn recall_past(&mut self, now: Tick) {
        let (me, past, memory) = (&self.identity.id, &self.identity.persona.past, &mut self.memory);
        let episodes = Vec::from_iter(past.episode.values().filter_map(|spec| imported(spec, me, now)));
        let people = episodes.iter().flat_map(|episode| {
            let doer = Some(episode.actor()).filter(|_| episode.is_deed() && episode.has_actor());
            [doer, episode.teller(), episode.target.as_ref()]
        });
        let people = people.flatten().chain(past.relationship.keys());
        let mut names = BTreeMap::from_iter(people.map(|id| (id.clone(), capitalised(&spaced(id)))));
        names.extend(past.called.clone());
        for (id, name) in names.iter().filter(|(id, _)| **id != ME && *id != me) {
            if memory.beliefs.facts().value("called", id).is_none() {
                memory.beliefs.hear(Fact::new("called", [id.into(), Term::text(name.as_str())]));
            }
        }
        for episode in episodes {
            memory.episodes.add(episode, now);
        }
        for (who, spec) in past.relationship.iter().filter(|(who, _)| **who != ME && *who != me) {
            let cause = |name: &Option<Name>| {
                let episode = imported(past.episode.get(name.as_ref()?)?, me, now)?;
                Some(Box::new(Cause { by: i32::from(episode.merit) / 2, episode }))
            };
            *memory.bonds.of(who, now) = Bond {
                familiarity: spec.familiarity as u8,
                liking: spec.liking,
                trust: spec.trust,
                changed: now,
                best: cause(&spec.best),
                worst: cause(&spec.worst),
                ..Bond::default()
            };
        }
    }

    /// The character's keys, `spec`, with what it remembers at `now` as its `past`.
    pub fn export_past(&self, mut spec: MindSpec, now: Tick) -> MindSpec {
        if self.memory.beliefs.is_blank() {
            return spec;
        }
        let (cx, mut past) = (self.identity.context(&self.memory, now), PastSpec::default());
        let kept = Vec::from_iter(cx.episodes.recalled(now).filter(|one| one.strength(now) >= WORTH_KEEPING));
        for episode in kept.into_iter().rev() {
            export(&cx, episode, episode.strength(now), &mut past);
        }
        for (who, bond) in cx.bonds.iter().filter(|(who, _)| *who != cx.me) {
            let mut cause = |cause: &Option<Box<Cause>>| export(&cx, &cause.as_ref()?.episode, 0, &mut past);
            let relationship = RelationshipSpec {
                familiarity: bond.familiarity.into(),
                liking: bond.liking(now),
                trust: bond.trust(now),
                best: cause(&bond.best),
                worst: cause(&bond.worst),
            };
            if relationship != RelationshipSpec::default() {
                past.relationship.insert(who.clone(), relationship);
                note_name(&cx, who, &mut past);
            }
        }
        let keys = serde_json::to_value(past).unwrap_or_default();
        spec.set_table("past", keys.as_object().cloned().unwrap_or_default());
        spec
    }
}

fn imported(spec: &EpisodeSpec, me: &Id, now: Tick) -> Option<Episode> {
    let read = |text: &String| text.parse().ok().map(|term| renamed(&term, &ME, me));
    let written: Term = read(&spec.that)?;
    let (claim, is_denied) =
        if let ("not", [denied]) = written.parts() { (denied, true) } else { (&written, false) };
    let claim = if let ("did", [Term::Atom(who), act]) = claim.parts() {
        did(who, act.clone())
    } else {
        claim.clone()
    };
    let (source, credence) = match (&spec.teller, &spec.lie, spec.how) {
        (Some(teller), ..) => (Source::Told(teller.clone(), 0), USUAL_CREDENCE),
        (_, Some(why), _) => (Source::Lie(read(why)?), 0),
        (.., Some(How::Given)) => (Source::Given, CERTAIN.into()),
        (.., Some(How::WorkedOut)) => (Source::WorkedOut, CERTAIN.into()),
        _ => (Source::Seen(0), CERTAIN.into()),
    };
    Some(Episode {
        is_old: true,
        is_denied,
        credence: spec.credence.unwrap_or(credence) as u8,
        merit: spec.merit as i8,
        target: spec.target.as_ref().map(|target| if *target == ME { me } else { target }).cloned(),
        is_secret: spec.secret,
        earlier: (1..spec.times.unwrap_or(1)).map(|_| (now, source.clone())).collect(),
        shared: spec.teller.iter().cloned().collect(),
        ..Episode::new(claim, source, now, spec.importance.unwrap_or(USUAL_IMPORTANCE) as u8)
    })
}

/// Adds `episode` to `past` unless it is there, and returns its name. `None` for one that belongs to its time and place.
fn export(cx: &Context<'_>, episode: &Episode, strength: u32, past: &mut PastSpec) -> Option<Name> {
    let written = renamed(&stated(episode), cx.me, &ME);
    let claim = if episode.is_denied { written.args().first()? } else { &written };
    let (kind, [Term::Atom(subject), _]) = claim.parts() else { return None };
    LASTING_CLAIMS.contains(&kind).then_some(())?;
    let that = written.to_string();
    let is_same = |old: &EpisodeSpec| old.that == that && old.lie.is_some() == episode.is_lie();
    if let Some((name, _)) = past.episode.iter().find(|(_, old)| is_same(old)) {
        return Some(name.clone());
    }
    let (lie, how) = match &episode.source {
        Source::Seen(_) | Source::Told(..) => (None, None),
        Source::Given => (None, Some(How::Given)),
        Source::WorkedOut => (None, Some(How::WorkedOut)),
        Source::Lie(why) => (Some(renamed(why, cx.me, &ME).to_string()), None),
    };
    let is_usual = episode.is_lie() || (episode.credence == CERTAIN && episode.teller().is_none());
    let spec = EpisodeSpec {
        teller: episode.teller().cloned(),
        importance: Some(strength as i32),
        credence: (!is_usual).then_some(episode.credence.into()),
        merit: episode.merit.into(),
        target: episode.target.clone().map(|target| if target == *cx.me { ME } else { target }),
        secret: episode.is_secret,
        times: Some(episode.earlier.len() as i32 + 1).filter(|times| *times > 1),
        that,
        lie,
        how,
    };
    let mut named = Vec::from_iter(episode.teller().cloned());
    written.walk(&mut |part| named.extend(part.as_atom().cloned()));
    for id in &named {
        note_name(cx, id, past);
    }
    let stem = format!("{subject}_{}", episode.act().parts().0);
    let mut names =
        (1..).map(|number| Name::from(if number == 1 { stem.clone() } else { format!("{stem}_{number}") }));
    let name = names.find(|name| !past.episode.contains_key(name))?;
    past.episode.insert(name.clone(), spec);
    Some(name)
}

fn note_name(cx: &Context<'_>, id: &Id, past: &mut PastSpec) {
    if let Some(name) = cx.facts().value("called", id).and_then(Term::as_text) {
        past.called.insert(id.clone(), name.to_string());
    }
}
