//! Keeps the rules that can help, and the atoms that they and the goal read. Every plan survives,
//! less its useless steps.

use super::positive::twin;
use super::problem::{Problem, Role};
use super::{bits, lists::Lists};
use crate::Atom;

/// `whole` must still number each atom beside its twin.
pub fn relevant(whole: &Problem) -> Problem {
    let (reached, usable) = whole.explore(&[]);
    let mut deletes = Lists::default();
    if !whole.is_plain() {
        for rule in 0..whole.rules() {
            deletes.push(whole.deletes[rule].iter().copied().filter(|_| rule >= whole.operators));
        }
    }
    let walk = Walk { whole, reached, harmed_by: deletes.inverse(whole.atoms) };
    let (mut atoms, mut kept) = walk.back(&usable, whole.goal.clone(), true);
    if !whole.is_plain() {
        // What only averts an effect has kept its operators. The states need not hold it.
        let operators = (0..whole.operators).filter(|&operator| kept[operator as usize]);
        let read =
            operators.flat_map(|operator| &whole.needs[operator]).chain(&whole.goal).copied().collect();
        let is_live = |rule: u32| kept[rule as usize] && kept[whole.owner(rule).unwrap_or(rule) as usize];
        let (read, rules) = walk.back(&(0..whole.rules()).map(is_live).collect::<Vec<_>>(), read, false);
        kept[whole.operators as usize..].copy_from_slice(&rules[whole.operators as usize..]);
        atoms = read;
    }
    whole.keeping(&kept, bits::members(&atoms))
}

struct Walk<'a> {
    whole: &'a Problem,
    reached: Vec<u64>,
    /// The effects and axioms that delete each atom.
    harmed_by: Lists,
}

impl Walk<'_> {
    /// The atoms and the `usable` rules that bear on `todo`. With `averting`, so does the opposite
    /// of each condition under which one of those atoms is lost.
    fn back(&self, usable: &[bool], mut todo: Vec<Atom>, averting: bool) -> (Vec<u64>, Vec<bool>) {
        let whole = self.whole;
        let mut atoms = bits::empty(whole.atoms);
        let (mut helps, mut harms) = (vec![false; usable.len()], vec![false; usable.len()]);
        let is_new = |seen: &mut [bool], rule: u32| {
            usable[rule as usize] && !std::mem::replace(&mut seen[rule as usize], true)
        };
        while let Some(atom) = todo.pop() {
            let always_holds = !bits::has(&self.reached, twin(atom));
            if always_holds || !bits::insert(&mut atoms, atom) {
                continue;
            }
            for &rule in &whole.added_by[atom] {
                if is_new(&mut helps, rule) {
                    todo.extend(&whole.needs[rule]);
                    if let Role::Effect { owner } = whole.roles[rule as usize] {
                        helps[owner as usize] = true;
                    }
                }
            }
            for &rule in self.harmed_by[atom].iter().filter(|&&rule| is_new(&mut harms, rule)) {
                todo.extend(&whole.needs[rule]);
                if averting {
                    todo.extend(whole.needs[rule].iter().copied().map(twin));
                }
            }
        }
        (atoms, helps.iter().zip(harms).map(|(helps, harms)| helps | harms).collect())
    }
}
