//! Puts a mind's episodes and relationships into words for its portrait.

use troupe_language::{capitalised, spaced};
use troupe_logic::Term;
use troupe_model::Tick;
use troupe_model::portrait::Portrait;
use troupe_model::recollection::{self, Interview, Relationship, Teller};

use super::reply::Replier;
use crate::cycle::recollection::{acquaintances, stated};
use crate::cycle::{Context, Outlook};
use crate::memory::bonds::Cause;
use crate::memory::episodes::{Episode, Source};

/// Episodes go strongest first, and relationships most strongly felt first.
pub(super) fn describe(cx: &Context<'_>, portrait: &mut Portrait) {
    let (outlook, listener) = (Outlook::default(), Interview::INTERVIEWER);
    let replier = Replier::to(cx, &outlook, &listener);
    portrait.episodes = cx.episodes.recalled(cx.now).map(|episode| pictured(&replier, episode)).collect();
    portrait.episodes.sort_by_key(|episode| std::cmp::Reverse(episode.strength));
    for who in acquaintances(cx) {
        let (regard, bond) = (cx.regard(who), cx.bonds.with(who));
        let cause = |cause: &Option<Box<Cause>>| Some(pictured(&replier, &cause.as_ref()?.episode));
        portrait.relationships.push(Relationship {
            who: who.clone(),
            name: capitalised(&cx.beliefs.called(who)),
            relation: cx.relation(who).into(),
            familiarity: regard.familiarity,
            liking: regard.liking,
            trust: regard.trust,
            best: bond.and_then(|bond| cause(&bond.best)),
            worst: bond.and_then(|bond| cause(&bond.worst)),
        });
    }
    portrait.relationships.sort_by_key(|one| -(one.liking.abs() + one.trust.abs()));
}

fn pictured(replier: &Replier<'_, '_>, episode: &Episode) -> recollection::Episode {
    let (cx, claim) = (replier.cx, stated(episode).to_string());
    let (source, seq) = match episode.source {
        Source::Seen(seq) => (recollection::Source::Seen, seq),
        Source::Told(_, seq) => (recollection::Source::Told, seq),
        Source::Given => (recollection::Source::Given, 0),
        Source::WorkedOut => (recollection::Source::WorkedOut, 0),
        Source::Lie(_) => (recollection::Source::Lie, 0),
    };
    let when =
        |tick: Tick| if episode.is_old { "before this story".into() } else { format!("at tick {tick}") };
    let place = episode.place.as_ref().map(|place| format!(" {}", replier.at(place))).unwrap_or_default();
    let circumstances = if episode.is_seen() { when(episode.tick) + &place } else { when(episode.learned) };
    let earlier = episode.earlier.iter().map(|(tick, source)| (*tick, source));
    let occasions = earlier.chain([(episode.tick, &episode.source)]).filter(|_| episode.is_habit());
    let occasions = occasions.map(|(tick, source)| match source {
        Source::Told(teller, 1..) => {
            format!("heard from {} that it happened at tick {tick}", cx.beliefs.called(teller))
        }
        Source::Seen(1..) => grounds(cx, episode, source, &format!("at tick {tick}")),
        _ => grounds(cx, episode, source, "before this story"),
    });
    recollection::Episode {
        text: clause(replier, episode).map_or_else(|| claim.clone(), |clause| capitalised(&clause)),
        claim,
        source,
        grounds: grounds(cx, episode, &episode.source, &circumstances),
        teller: episode.teller().map(|id| Teller {
            id: id.clone(),
            name: capitalised(&cx.beliefs.called(id)),
            is_player: cx.is_a(id, "player"),
        }),
        seq: Some(seq).filter(|seq| *seq > 0),
        learned: (!episode.is_old).then_some(episode.learned),
        strength: episode.strength(cx.now),
        credence: episode.credence,
        is_believed: episode.is_believed(),
        is_secret: episode.is_secret,
        occasions: occasions.collect(),
    }
}

/// A character has no words of its own for a kind remark, so those are given here.
fn clause(replier: &Replier<'_, '_>, episode: &Episode) -> Option<String> {
    replier.clause(episode).or_else(|| {
        let ("say", [Term::Atom(whom), Term::Atom(tone)]) = episode.act().parts() else { return None };
        Some(format!(
            "{} said something {} to {}",
            replier.name(episode.actor()),
            spaced(tone),
            replier.name(whom)
        ))
    })
}

fn grounds(cx: &Context<'_>, episode: &Episode, source: &Source, when: &str) -> String {
    let event = |seq: &u64| if *seq > 0 { format!(" (event {seq})") } else { String::new() };
    match source {
        Source::Seen(seq) if episode.actor() == cx.me => format!("did it {when}{}", event(seq)),
        Source::Seen(seq) => format!("witnessed it {when}{}", event(seq)),
        Source::Told(teller, seq) => {
            format!("was told by {} {when}{}", cx.beliefs.called(teller), event(seq))
        }
        Source::Given => "was given it by the pack".into(),
        Source::WorkedOut => format!("worked it out {when}"),
        Source::Lie(why) => format!("made it up {when}, {}", motive(cx, why)),
    }
}

/// The reason for a lie: "to get the key first".
pub(super) fn motive(cx: &Context<'_>, why: &Term) -> String {
    let (outlook, listener) = (Outlook::default(), Interview::INTERVIEWER);
    let replier = Replier::to(cx, &outlook, &listener);
    match why.parts() {
        ("hide", [act]) => match replier.phrase(act) {
            Some(phrase) => format!("to hide a deed: {phrase}"),
            None => "to hide a deed".into(),
        },
        ("win", [Term::Atom(thing)]) => format!("to get {} first", replier.name(thing)),
        _ => format!("for the reason `{why}`"),
    }
}
