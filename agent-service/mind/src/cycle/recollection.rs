//! Answers the goals that read episodes and relationships, such as `liking(Me, Who, N)`.

use std::collections::BTreeSet;

use troupe_logic::{Name, Term};
use troupe_model::Id;

use crate::cycle::Context;
use crate::cycle::regard::Regard;
use crate::memory::episodes::Episode;

/// The facts that may fit `goal`, which is one of [`troupe_vocabulary::MEMORY_FACTS`]. The latest come first.
pub(crate) fn recollections(cx: &Context<'_>, goal: &Term) -> Vec<Term> {
    let (name, [holder, second, rest @ ..]) = goal.parts() else { return Vec::new() };
    if holder.as_atom().is_some_and(|holder| holder != cx.me) {
        return Vec::new();
    }
    let (episodes, now) = (cx.episodes, cx.now);
    let deed = |episode: &Episode| {
        // An action's name alone stands for that action with any arguments.
        let named =
            rest.first().filter(|act| act.as_atom().is_some_and(|act| act == episode.act().parts().0));
        vec![episode.actor().into(), named.unwrap_or(episode.act()).clone()]
    };
    let told = || episodes.recalled(now).filter_map(|episode| Some((episode, Term::from(episode.teller()?))));
    let regarded = |read: fn(Regard) -> i32| {
        let people = second.as_atom().map_or_else(|| acquaintances(cx), |who| BTreeSet::from([who]));
        people.into_iter().map(|who| vec![who.into(), Term::Int(read(cx.regard(who)).into())]).collect()
    };
    let mut rows: Vec<Vec<Term>> = match name {
        "remembers" => episodes.seen(now).map(deed).collect(),
        "habit" => episodes.deeds(now).filter(|episode| episode.is_habit()).map(deed).collect(),
        "believes" => episodes.believed(now).map(|episode| vec![stated(episode)]).collect(),
        "heard" => told().map(|(episode, teller)| vec![stated(episode), teller]).collect(),
        "heard_of" => told()
            .flat_map(|(episode, teller)| mentioned(episode).map(move |id| vec![id, teller.clone()]))
            .collect(),
        "knows_of" => episodes.believed(now).flat_map(mentioned).map(|id| vec![id]).collect(),
        "liking" => regarded(|regard| regard.liking),
        "trust" => regarded(|regard| regard.trust),
        "familiarity" => regarded(|regard| regard.familiarity),
        _ => Vec::new(),
    };
    let mut distinct = BTreeSet::new();
    rows.retain(|row| (!second.is_ground() || row[0] == *second) && distinct.insert(row.clone()));
    rows.into_iter().map(|row| Term::new(name, [cx.me.into()].into_iter().chain(row))).collect()
}

/// Everybody of whom it has an opinion, learned or written.
pub(crate) fn acquaintances<'a>(cx: &Context<'a>) -> BTreeSet<&'a Id> {
    cx.bonds.iter().map(|(who, _)| who).chain(cx.persona.toward.keys()).filter(|who| *who != cx.me).collect()
}

pub(crate) fn stated(episode: &Episode) -> Term {
    written(&episode.claim, episode.is_denied)
}

/// A claim as an author writes it: `did(Who, Act)` for a deed, and `not(Claim)` for a denial.
pub(crate) fn written(claim: &Term, is_denied: bool) -> Term {
    let claim = match claim.parts() {
        ("does", [who, act, tense]) if tense.parts().0 == "past" => {
            Term::new("did", [who.clone(), act.clone()])
        }
        _ => claim.clone(),
    };
    if is_denied { Term::new("not", [claim]) } else { claim }
}

/// The atoms among a claim's arguments, at any depth.
fn mentioned(episode: &Episode) -> impl Iterator<Item = Term> + use<> {
    let mut atoms = Vec::<Name>::new();
    stated(episode).walk(&mut |term| atoms.extend(term.as_atom().cloned()));
    atoms.into_iter().map(Term::Atom)
}
