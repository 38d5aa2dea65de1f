//! Works out what follows from a mind's beliefs, and keeps the results in `memory/derived.rs`.

use troupe_logic::{Bindings, Query, Term};
use troupe_model::Id;

use crate::cycle::Context;
use crate::cycle::navigation;
use crate::memory::derived::{Conclusion, Nearby};

/// Past this many conditions, the rest are proved each time.
const MAX_CONCLUSIONS: usize = 64;

pub(crate) fn nearby<'a>(cx: &Context<'a>) -> &'a Nearby {
    cx.beliefs.derived.nearby.get_or_init(|| {
        let holder = |id: &Id| cx.facts().value("in", id).and_then(Term::as_atom);
        let lies_about = |id: &&Id| holder(id).is_some_and(|holder| cx.is_a(holder, "place"));
        Nearby {
            spot: navigation::spot_of(cx, cx.me).cloned(),
            company: cx.in_view("person").cloned().collect(),
            players: cx.in_view("player").cloned().collect(),
            lying_about: cx.in_view("thing").filter(lies_about).cloned().collect(),
        }
    })
}

/// Bindings with each possible `Who`, the likeliest first: the partner, the others by nearness, and then nobody.
pub(crate) fn likely_bindings<'a>(cx: &Context<'a>) -> impl Iterator<Item = Bindings> + use<'a> {
    let nearest = cx.beliefs.derived.nearest.get_or_init(|| {
        let mut company = nearby(cx).company.clone();
        company.sort_by_cached_key(|id| {
            (cx.conversations.partner.as_ref() != Some(id), navigation::distance_to(cx, id))
        });
        company
    });
    let alone = cx.bindings_here();
    let whom = nearest.iter().map(Some).chain([None]);
    whom.map(move |who| who.into_iter().fold(alone.clone(), |given, who| given.with("Who", who)))
}

/// The first proof of `query` with the first of [`likely_bindings`] that has one.
pub(crate) fn prove_for_somebody(cx: &Context<'_>, query: &Query) -> Option<Bindings> {
    if lookup(cx, query, |conclusion| matches!(conclusion, Conclusion::FitsNobody).then_some(())).is_some() {
        return None;
    }
    let prove = || likely_bindings(cx).find_map(|given| cx.prove(query, &given));
    prove_and_keep(cx, query, prove, |found| found.is_none().then_some(Conclusion::FitsNobody))
}

/// The first proof of `query`, given just `Me`.
pub(crate) fn prove_of_me(cx: &Context<'_>, query: &Query) -> Option<Bindings> {
    match lookup_of_me(cx, query) {
        Some(holds) => holds.then(|| cx.bindings()),
        None => prove_and_keep(
            cx,
            query,
            || cx.prove(query, &cx.bindings()),
            |found| match found {
                Some(found) if found.iter().count() > 1 => None,
                _ => Some(Conclusion::OfMe(found.is_some())),
            },
        ),
    }
}

pub(crate) fn holds_of_me(cx: &Context<'_>, query: &Query) -> bool {
    lookup_of_me(cx, query).unwrap_or_else(|| prove_of_me(cx, query).is_some())
}

fn lookup_of_me(cx: &Context<'_>, query: &Query) -> Option<bool> {
    let of_me = |conclusion: &Conclusion| {
        if let Conclusion::OfMe(holds) = conclusion { Some(*holds) } else { None }
    };
    if query.is_empty() { Some(true) } else { lookup(cx, query, of_me) }
}

fn lookup<T>(cx: &Context<'_>, query: &Query, read: impl Fn(&Conclusion) -> Option<T>) -> Option<T> {
    let conclusions = cx.beliefs.derived.conclusions.borrow();
    conclusions.iter().filter(|(known, _)| known.is(query)).find_map(|(_, conclusion)| read(conclusion))
}

fn prove_and_keep(
    cx: &Context<'_>,
    query: &Query,
    prove: impl FnOnce() -> Option<Bindings>,
    conclude: impl FnOnce(&Option<Bindings>) -> Option<Conclusion>,
) -> Option<Bindings> {
    cx.is_volatile.set(false);
    let (found, mut conclusions) = (prove(), cx.beliefs.derived.conclusions.borrow_mut());
    if !cx.is_volatile.get() && conclusions.len() < MAX_CONCLUSIONS {
        conclusions.extend(conclude(&found).map(|conclusion| (query.clone(), conclusion)));
    }
    found
}
