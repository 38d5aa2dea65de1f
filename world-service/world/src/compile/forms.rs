//! Prepares the search for acts: each set of arguments that an action can be given, and what to prove on the way.

use std::collections::BTreeSet;

use troupe_language::{Param, ParamKind, Wording};
use troupe_logic::{Name, Query, Term};

use super::{Action, CompiledPack};

/// One set of an action's parameters, with the first wording that has just those.
#[derive(Clone)]
pub(crate) struct Form {
    pub action: usize,
    pub wording: Wording,
    /// The parameters whose values the actor makes up, and those that are picked from a list, in the wording's order.
    pub blanks: Vec<usize>,
    pub picks: Vec<usize>,
    /// What can be judged before any of `picks` has a value, then with the first, and so on.
    pub stages: Vec<Requirements>,
    /// Whether the last stage is all that could refuse it.
    pub is_settled_by_needs: bool,
    /// The condition under which it is offered as a choice, unless it never is.
    pub offer: Option<Query>,
}

/// What an action asks for, as far as that can be judged while some arguments are open.
#[derive(Clone)]
pub(crate) struct Requirements {
    pub needs: Query,
    pub refusals: Vec<Query>,
}

impl CompiledPack {
    /// Each action's forms. The actions are in order of name, because in the pack's order those that a puzzle has
    /// added to would come first.
    pub(crate) fn forms(&self) -> &[Vec<Form>] {
        self.forms.get_or_init(|| {
            let mut actions = Vec::from_iter(0..self.actions.len());
            actions.sort_by_key(|action| &self.definitions.actions[*action].act);
            let forms = actions.into_iter().map(|action| self.forms_of(action));
            forms.filter(|forms| !forms.is_empty()).collect()
        })
    }

    /// Whether choices can change from one tick to the next while the facts stay as they are.
    pub(crate) fn do_choices_read_time(&self) -> bool {
        *self.choices_read_time.get_or_init(|| {
            let offered = self.forms().iter().flatten().filter_map(|form| Some((form, form.offer.as_ref()?)));
            let of_acts = offered.flat_map(|(form, offer)| {
                let action = &self.actions[form.action];
                action.refusals.iter().map(|(when, _)| when).chain([&action.condition, offer])
            });
            let of_sayings = self.menu.sayings.iter().map(|saying| &saying.when);
            let known = self.entities.values().flat_map(|entity| &entity.known).map(|(when, _)| when);
            let all = of_acts.chain(of_sayings).chain(known).chain([&self.queries.exits]);
            let read = self.definitions.theory.depends_on(&Term::all(all.map(|query| query.term().clone())));
            read.iter().any(|predicate| predicate.name == "tick")
        })
    }

    fn forms_of(&self, index: usize) -> Vec<Form> {
        let (action, signature) = (&self.actions[index], &self.definitions.actions[index]);
        let params = &signature.params;
        let mut wordings = Vec::from_iter(&signature.wordings);
        if wordings.is_empty() {
            let last_resorts = self.last_resorts().filter(|syntax| syntax.action == index);
            wordings.extend(last_resorts.map(|syntax| syntax.wording));
        }
        let has = |wording: &Wording, kind| wording.params().any(|param| params[param].kind == kind);
        let mut sets = BTreeSet::new();
        wordings.retain(|wording| {
            !has(wording, ParamKind::Payload) && sets.insert(BTreeSet::from_iter(wording.params()))
        });
        // "Greet Bo saying WORDS" is "greet Bo" again.
        let are_words_optional = signature.classes.iter().any(|class| class == "voiced")
            && wordings.iter().any(|wording| !has(wording, ParamKind::Text));
        let form = |wording: &Wording| {
            let (blanks, picks): (Vec<usize>, Vec<usize>) =
                wording.params().partition(|param| is_blank(&params[*param]));
            let names = |some: &[usize]| Vec::from_iter(some.iter().map(|param| params[*param].name.clone()));
            let stages = (0..=picks.len()).map(|done| {
                let open = [names(&blanks), names(&picks[done..])].concat();
                Requirements::of(action, &names(&picks[..done]), open.into_iter().collect())
            });
            let is_repeat = are_words_optional && has(wording, ParamKind::Text);
            let offer = self.menu.offers[index].as_ref().filter(|_| !is_repeat);
            Form {
                action: index,
                wording: wording.clone(),
                stages: stages.collect(),
                is_settled_by_needs: action.cases.iter().all(|case| case.effects.is_empty())
                    && action.things.iter().all(|thing| names(&picks).contains(thing)),
                offer: offer.and_then(|offer| offer_in(offer, params, wording)),
                blanks,
                picks,
            }
        };
        wordings.into_iter().map(form).collect()
    }
}

/// `offer` without the goals that the wording alone decides, or `None` if one of those fails.
fn offer_in(offer: &Query, params: &[Param], wording: &Wording) -> Option<Query> {
    let mut rest = Vec::new();
    for goal in offer.term().conjuncts() {
        match goal.parts() {
            ("false", []) => return None,
            (test @ ("var" | "nonvar"), [Term::Var(name)])
                if let Some(param) = params.iter().position(|param| param.name == *name) =>
            {
                if wording.params().any(|own| own == param) != (test == "nonvar") {
                    return None;
                }
            }
            _ => rest.push(goal.clone()),
        }
    }
    Some(Query::new(Term::all(rest)))
}

impl Requirements {
    /// Whatever depends on an `open` variable is left out. So an open argument is never solved for, and a
    /// password is not given away.
    fn of(action: &Action, given: &[Name], mut open: BTreeSet<Name>) -> Self {
        let is_closed =
            |goal: &Term, open: &BTreeSet<Name>| goal.variables().iter().all(|name| !open.contains(name));
        let refusals = action.refusals.iter().map(|(when, _)| when);
        let refusals = refusals.filter(|when| is_closed(when.term(), &open)).cloned().collect();
        let mut needs = Vec::new();
        for goal in action.condition.term().conjuncts() {
            if is_closed(goal, &open) {
                needs.push(goal.clone());
            } else {
                open.extend(
                    goal.variables().into_iter().filter(|name| name != "Actor" && !given.contains(name)),
                );
            }
        }
        Self { needs: Query::new(Term::all(needs)), refusals }
    }
}

/// Whether the actor makes the value up, so that there is no list to choose it from.
fn is_blank(param: &Param) -> bool {
    matches!(param.kind, ParamKind::Text | ParamKind::Gesture | ParamKind::Number | ParamKind::Word)
}
