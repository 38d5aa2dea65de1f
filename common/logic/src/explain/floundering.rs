//! Finds a negation that is tried before its variables have values.
//!
//! `not in(X, box)` with `X` unbound asks whether the box is empty, and not which things are outside
//! it. A rule learned from that would mean something else as soon as `X` had a value.

use std::collections::BTreeSet;

use super::Site;
use crate::query::Pattern;
use crate::solver::Store;

/// The first slot of a negation that lacks a value although the clause uses it outside as well.
pub(super) fn unbound_in<'a>(site: Site<'a>, base: usize, store: &Store<'a>) -> Option<usize> {
    let (inner, _) = negation(site.goal)?;
    let mut shared = BTreeSet::new();
    add_slots(&site.clause.params, &mut shared);
    add_visible(&site.clause.goal, site.goal, &mut shared);
    let mut own = BTreeSet::new();
    add_slots(inner, &mut own);
    let has_value = |slot: usize| store.term(store.slot(base + slot)).is_ok_and(|value| value.is_ground());
    own.intersection(&shared).copied().find(|slot| !has_value(*slot))
}

/// If `goal` asks what cannot be proved: the arguments that it asks about, and the rest.
fn negation(goal: &Pattern) -> Option<(&[Pattern], &[Pattern])> {
    match goal.parts() {
        ("not", args @ [_]) | ("count", args @ [_, _]) => Some(args.split_at(1)),
        ("\\=", args @ [_, _]) => Some((args, &[])),
        _ => None,
    }
}

/// Adds the slots in `goal` that `target` could share. What is only in another negation is local to that.
fn add_visible(goal: &Pattern, target: &Pattern, found: &mut BTreeSet<usize>) {
    if let Some((inner, rest)) = negation(goal) {
        add_slots(rest, found);
        let mut encloses = false;
        inner[0].walk(&mut |part| encloses |= std::ptr::eq(part, target));
        if encloses {
            add_visible(&inner[0], target, found);
        }
    } else if let ("," | ";", goals) = goal.parts() {
        goals.iter().for_each(|goal| add_visible(goal, target, found));
    } else {
        add_slots(std::slice::from_ref(goal), found);
    }
}

fn add_slots(patterns: &[Pattern], found: &mut BTreeSet<usize>) {
    for pattern in patterns {
        pattern.walk(&mut |part| {
            if let Pattern::Slot(slot, _) = part {
                found.insert(*slot);
            }
        });
    }
}
