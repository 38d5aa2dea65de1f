//! Works backward from a goal that has no plan, to the first thing that nothing could make true.
//!
//! It follows conditions as their authors wrote them, so that what it names is theirs.

use std::collections::BTreeSet;

use troupe_logic::{Bindings, Fact, Facts, Knowledge, Name, Query, Term, Use, uses};
use troupe_model::Id;

use super::brief::Brief;
use super::circuit::{Circuit, is_derived};
use super::formula::{REACH, is_comparison, reads_time};
use super::ground::{Grounder, anonymous};
use super::rule::is_in_play;
use super::scope::{is_unspecific, outward};
use crate::plan::TIME;
use crate::stand_ins::class_of;
use crate::{CONSENT, Conditions};

/// `enough(Goal)` is missing when the goal holds too seldom, or of too small a number.
pub(super) const ENOUGH: &str = "enough";

const MAX_DEPTH: usize = 24;

/// The most conditions that are tried. After that, whatever has been reached is what is missing.
const MAX_TRIES: usize = 400;

/// The library's ways of moving something. They could move almost anything, so their needs explain nothing.
const CARRYING: [&str; 5] = ["go", "take", "drop", "put", "give"];

/// What is missing, and the acts that would lead from it to the goal.
pub(super) struct Gap {
    pub missing: Term,
    pub acts: Vec<Term>,
    /// Whether a thing or a person that nothing singles out might make up for it.
    pub is_vague: bool,
}

/// How far a condition gets.
enum Verdict {
    Possible,
    /// That many of its goals could be met.
    Fails(usize, Gap),
    /// It is about other things than those given, or goes round in a circle.
    Irrelevant,
}

struct Inquiry<'a> {
    grounder: &'a mut Grounder,
    me: &'a Id,
    phrased: &'a [Name],
    /// Those of the starting facts that some move could take away.
    undone: BTreeSet<Fact>,
    /// The goals that are being looked into, the outermost first.
    path: Vec<Term>,
    depth: usize,
    tries: usize,
}

/// One for each of `wants` that has a condition that could not be met. The rest fail only in combination.
pub(super) fn gaps<'a>(
    grounder: &mut Grounder,
    brief: &Brief,
    wants: impl Iterator<Item = &'a Term>,
) -> Vec<Gap> {
    let undone = narrow(grounder);
    let mut inquiry = Inquiry {
        grounder,
        me: &brief.me,
        phrased: &brief.phrased,
        undone,
        path: Vec::new(),
        depth: 0,
        tries: 0,
    };
    wants.filter_map(|want| inquiry.gap(want, &Bindings::default())).collect()
}

/// Leaves only the facts that moves could add, now that what those forbid counts too. Returns those that moves could remove.
fn narrow(grounder: &mut Grounder) -> BTreeSet<Fact> {
    let Grounder { start, moves, circuit, relaxed, .. } = grounder;
    let (mut reached, mut undone) = (start.clone(), BTreeSet::new());
    let mut waiting: Vec<_> =
        moves.iter().flat_map(|next| next.parts().map(|part| (&next.step, part))).collect();
    let mut before = usize::MAX;
    while std::mem::replace(&mut before, waiting.len()) != waiting.len() {
        waiting.retain(|(step, part)| {
            let is_possible = |when| could_hold(when, circuit, start, &reached, &undone);
            let is_usable = is_possible(&step.when) && is_possible(&part.when);
            if is_usable {
                undone.extend(part.undone(start).cloned());
                part.adds.iter().for_each(|fact| _ = reached.insert(fact.clone()));
            }
            !is_usable
        });
    }
    *relaxed.facts_mut() = reached;
    undone
}

fn could_hold(
    when: &Conditions,
    circuit: &Circuit,
    start: &Facts,
    reached: &Facts,
    undone: &BTreeSet<Fact>,
) -> bool {
    let may_hold =
        |fact: &Fact| is_derived(fact) || matches!(fact.name(), TIME | CONSENT) || reached.contains(fact);
    let may_fail = |fact: &Fact| !start.contains(fact) || undone.contains(fact);
    let any_way = |fact: &Fact, is_such: &dyn Fn(&Conditions) -> bool| {
        circuit.derived.get(fact).map(|ways| ways.iter().any(is_such))
    };
    let is_open = |way: &Conditions| way.needs.iter().all(may_hold) && way.forbids.iter().all(may_fail);
    let is_sure = |way: &Conditions| !way.needs.iter().any(may_fail) && !way.forbids.iter().any(may_hold);
    when.needs.iter().all(|fact| any_way(fact, &is_open).unwrap_or_else(|| may_hold(fact)))
        && when
            .forbids
            .iter()
            .all(|fact| any_way(fact, &is_sure).map_or_else(|| may_fail(fact), |sure| !sure))
}

fn lacks(missing: Term) -> Gap {
    let general = missing.replaced(&|part| part.as_atom().and_then(class_of).map(|_| Term::var("_")));
    Gap { is_vague: is_unspecific(&general), missing: anonymous(&general), acts: Vec::new() }
}

fn is_in(thing: &Term, holder: &Id) -> Term {
    Term::new("in", [thing.clone(), holder.into()])
}

impl Inquiry<'_> {
    fn knowledge(&self) -> Knowledge<'_> {
        let Grounder { relaxed, start, .. } = &*self.grounder;
        Knowledge { theory: &relaxed.unfolder.theory, facts: start, gauges: relaxed }
    }

    /// A solution of `condition` that could come true.
    fn solution(&mut self, condition: &Term, given: &Bindings) -> Option<Bindings> {
        self.tries += 1;
        let Grounder { relaxed, circuit, start, .. } = &mut *self.grounder;
        let ways = relaxed.unfolder.unfold(condition).ok()?;
        ways.iter().find_map(|way| {
            relaxed.solutions(way, given).into_iter().find(|found| {
                circuit.conditions(relaxed, way, found).is_some_and(|when| {
                    _ = circuit.close(relaxed, when.facts());
                    could_hold(&when, circuit, start, relaxed.facts(), &self.undone)
                })
            })
        })
    }

    fn gap(&mut self, condition: &Term, given: &Bindings) -> Option<Gap> {
        if let Verdict::Fails(_, gap) = self.judge(condition, given) { Some(gap) } else { None }
    }

    fn judge(&mut self, condition: &Term, given: &Bindings) -> Verdict {
        if self.depth >= MAX_DEPTH || self.tries >= MAX_TRIES {
            return Verdict::Irrelevant;
        }
        let (goals, mut so_far) = (self.sorts_first(condition.conjuncts()), given.clone());
        for end in 0..goals.len() {
            let Some(found) = self.solution(&Term::all(goals[..=end].iter().cloned()), given) else {
                self.depth += 1;
                let gap = self.blame(&goals[..end], &goals[end], given, &so_far);
                self.depth -= 1;
                return gap.map_or(Verdict::Irrelevant, |gap| Verdict::Fails(end, gap));
            };
            so_far = found;
        }
        Verdict::Possible
    }

    /// `goals`, with each that says what sort of thing is wanted moved before the first that names the thing. For want
    /// of an axe, it is the axe that is missing, and not something to hold.
    fn sorts_first(&self, goals: &[Term]) -> Vec<Term> {
        let (unfolder, mut sorted) = (&self.grounder.relaxed.unfolder, Vec::<Term>::new());
        let is_property = |goal: &Term| {
            let has_rules =
                goal.predicate().is_some_and(|own| unfolder.theory.defining(&own).next().is_some());
            uses(goal) == [Use::Goal(goal)] && !has_rules && !unfolder.can_change(goal)
        };
        for goal in goals {
            let thing = match goal.parts() {
                ("type", [Term::Var(thing), _]) => Some(thing),
                (_, [Term::Var(thing)]) if !is_in_play(goal) && is_property(goal) => Some(thing),
                _ => None,
            };
            let names = |other: &Term| {
                matches!(other.parts().0, "holds" | "in" | "inside" | "at")
                    && thing.is_some_and(|thing| other.variables().contains(thing))
            };
            sorted.insert(sorted.iter().position(names).unwrap_or(sorted.len()), goal.clone());
        }
        sorted
    }

    /// Follows whichever of several ways gets furthest, each with its act if it has one. `None` if one could be met.
    fn furthest(&mut self, ways: Vec<(Term, Bindings, Option<Term>)>) -> Option<Gap> {
        let mut best: Option<(usize, Gap)> = None;
        for (condition, given, act) in ways {
            match self.judge(&condition, &given) {
                Verdict::Possible => return None,
                Verdict::Fails(met, mut gap) if best.as_ref().is_none_or(|(most, _)| met > *most) => {
                    gap.acts.extend(act.map(|act| lacks(act.bound(&given)).missing));
                    best = Some((met, gap));
                }
                _ => {}
            }
        }
        best.map(|(_, gap)| gap)
    }

    /// Why `goal` cannot hold along with those `before` it, of which `so_far` is a solution.
    fn blame(&mut self, before: &[Term], goal: &Term, given: &Bindings, so_far: &Bindings) -> Option<Gap> {
        let after = |last: &Term| Term::all(before.iter().chain([last]).cloned());
        let (general, particular) = (goal.bound(given), goal.bound(so_far));
        match goal.parts() {
            (";", either) => return either.iter().find_map(|one| self.gap(&after(one), given)),
            ("not", [denied]) => return self.undo(&denied.bound(so_far)),
            (REACH, [thing, _]) => return self.out_of_reach(&thing.bound(so_far), false),
            // It is the class just before that says what is wanted.
            _ if is_in_play(goal) && !general.is_ground() => {
                return before
                    .iter()
                    .rfind(|class| class.parts().0 == "type")
                    .map(|class| self.produce(class));
            }
            _ if reads_time(goal) => return Some(lacks(particular)),
            ("count", [counted, _]) => return self.too_few(counted, given, so_far),
            _ if is_comparison(goal) => {
                let variables = general.variables();
                let gives = |other: &&Term| other.variables().iter().any(|name| variables.contains(name));
                let source = before.iter().find(gives)?;
                return match source.parts() {
                    ("count", [counted, _]) => self.too_few(counted, given, so_far),
                    _ => {
                        let number =
                            source.bound(so_far).replaced(&|part| part.as_int().map(|_| Term::var("_")));
                        Some(lacks(Term::new(ENOUGH, [number])))
                    }
                };
            }
            _ => {}
        }
        let is_builtin = uses(goal) != [Use::Goal(goal)];
        let bodies = if is_builtin { Vec::new() } else { self.grounder.relaxed.unfolder.bodies(goal) };
        let can_change = self.grounder.relaxed.unfolder.can_change(goal);
        if can_change && !bodies.is_empty() {
            return self.within(anonymous(&particular), |inquiry| {
                let ways = bodies.iter().map(|body| (after(body), given.clone(), None));
                Some(inquiry.furthest(ways.collect()).unwrap_or_else(|| lacks(particular.clone())))
            });
        }
        // If the goal could hold of something else, what is missing is that the earlier goals hold of that.
        let is_whereabouts = matches!(particular.parts(), ("in", [Term::Atom(_), _]));
        if !(general.is_ground() || is_whereabouts)
            && let Some(other) = self.solution(goal, given)
            && let Some(gap) = self.gap(&Term::all(before.iter().cloned()), &other)
        {
            return Some(gap);
        }
        match general.parts() {
            ("type", [Term::Var(_), _]) => Some(self.produce(&general)),
            _ if is_builtin => None,
            // For what cannot change, any value would have done, and not only the first that was tried.
            _ if !can_change => Some(lacks(general)),
            _ => {
                let is_place =
                    |arg: &Term| arg.as_atom().is_some_and(|id| self.knowledge().is_a(id, "place"));
                let args = general.args().iter().zip(particular.args());
                let args = args.map(|(any, one)| if is_place(one) && !is_whereabouts { any } else { one });
                let missing = anonymous(&Term::new(goal.parts().0, args.cloned()));
                self.within(missing.clone(), |inquiry| Some(inquiry.produce(&missing)))
            }
        }
    }

    /// `None` if it is looking into `goal` already.
    fn within(&mut self, goal: Term, look: impl FnOnce(&mut Self) -> Option<Gap>) -> Option<Gap> {
        if self.path.contains(&goal) {
            return None;
        }
        self.path.push(goal);
        let gap = look(self);
        self.path.pop();
        gap
    }

    fn too_few(&mut self, counted: &Term, given: &Bindings, so_far: &Bindings) -> Option<Gap> {
        let none = self.gap(counted, so_far);
        none.or_else(|| Some(lacks(Term::new(ENOUGH, [counted.bound(given)]))))
    }

    /// Why a condition that holds now cannot be made false.
    fn undo(&mut self, condition: &Term) -> Option<Gap> {
        let (query, none) = (Query::new(condition.clone()), Bindings::default());
        let all = self.knowledge().all(&query, &none).ok()?;
        let mut instances = all.iter().map(|found| condition.bound(found));
        let lasting =
            instances.find(|one| self.solution(&Term::new("not", [one.clone()]), &none).is_none())?;
        let goals = lasting.conjuncts();
        let unfolder = &mut self.grounder.relaxed.unfolder;
        let rank = |goal: &&Term| {
            (!unfolder.can_change(goal), goal.parts().0 != "not", uses(goal) != [Use::Goal(goal)])
        };
        let goal = goals.iter().min_by_key(rank)?;
        let ways = match goal.parts() {
            ("not", [needed]) => return self.gap(needed, &none),
            (";", either) => either.to_vec(),
            _ if uses(goal) != [Use::Goal(goal)] => return reads_time(goal).then(|| lacks(goal.clone())),
            _ => unfolder.bodies(goal),
        };
        let missing = Term::new("not", [goal.clone()]);
        self.within(anonymous(&missing), |inquiry| {
            Some(ways.iter().find_map(|way| inquiry.undo(way)).unwrap_or_else(|| inquiry.produce(&missing)))
        })
    }

    /// Why it cannot get to `thing`. Unless that is to be carried, what counts is the place where it is.
    fn out_of_reach(&mut self, thing: &Term, is_carried: bool) -> Option<Gap> {
        let (start, none) = (&self.grounder.start, Bindings::default());
        let holders: Vec<Id> = outward(start, thing.as_atom()?).skip(1).cloned().collect();
        let here = outward(start, self.me).last()?.clone();
        if let Some(place) = holders.last().filter(|last| self.knowledge().is_a(last, "place")) {
            let arrival = is_in(&self.me.into(), place);
            if self.solution(&arrival, &none).is_none() {
                return (!is_carried).then(|| self.produce(&arrival));
            }
        }
        let opened = |holder: &Id| Term::new("not", [Term::new("shut", [holder.into()])]);
        let shut = holders.iter().rev().find_map(|holder| self.gap(&opened(holder), &none));
        shut.or_else(|| (!is_carried).then(|| lacks(is_in(thing, &here))))
    }

    /// What stops the actions that would bring `missing` about, or else `missing` itself.
    fn produce(&mut self, missing: &Term) -> Gap {
        if let ("in", [thing @ Term::Atom(id), holder]) = missing.parts()
            && self.knowledge().is_a(id, "thing")
        {
            let (held, none) = (is_in(thing, self.me), Bindings::default());
            let deeper = match holder {
                _ if self.solution(&held, &none).is_none() => self.out_of_reach(thing, true),
                Term::Atom(place) if self.knowledge().is_a(place, "place") => {
                    self.gap(&is_in(&self.me.into(), place), &none)
                }
                _ => self.out_of_reach(holder, false),
            };
            if let Some(gap) = deeper {
                return gap;
            }
        }
        let ontology = &self.grounder.relaxed.unfolder.theory.ontology;
        let mut ways: Vec<(Term, Bindings, Option<Term>)> = Vec::new();
        let is_phrased = missing.name().is_some_and(|name| self.phrased.contains(name));
        for rule in self.grounder.rules.iter().filter(|rule| rule.timing.is_none() || !is_phrased) {
            let all = [&rule.effects].into_iter().chain(rule.each.iter().map(|(_, effects)| effects));
            let (wanted, effects): (&Term, Vec<&Term>) = match missing.parts() {
                ("not", [fact]) => (fact, all.flat_map(|effects| &effects.deletes).collect()),
                _ => (missing, all.flat_map(|effects| &effects.adds).collect()),
            };
            if wanted.parts().0 == "in" && CARRYING.contains(&rule.act.parts().0) {
                continue;
            }
            for effect in effects {
                let mut given = Bindings::default().with("Actor", self.me);
                let fits = match (wanted.parts(), effect.parts()) {
                    (("type", [_, class]), ("kind", [_, Term::Atom(made)])) => {
                        ontology.is_a(made, class.parts().0)
                    }
                    _ => {
                        let mut args = effect.args().iter().zip(wanted.args());
                        effect.predicate() == wanted.predicate()
                            && args.all(|(ours, theirs)| !theirs.is_ground() || ours.fits(theirs, &mut given))
                    }
                };
                // What is new is no thing that has been named.
                let mut new = rule.effects.adds.iter().filter(|add| add.parts().0 == "kind");
                let fits = fits && !new.any(|kind| kind.args()[0].bound(&given).is_ground());
                let way = (rule.condition.clone(), given, rule.timing.is_none().then(|| rule.act.clone()));
                if fits && !ways.contains(&way) {
                    ways.push(way);
                }
            }
        }
        // A way can fail with nothing to blame, as when two of its arguments must differ.
        let (has_ways, gap) = (!ways.is_empty(), lacks(missing.clone()));
        self.furthest(ways).unwrap_or(Gap { is_vague: gap.is_vague || has_ways, ..gap })
    }
}
