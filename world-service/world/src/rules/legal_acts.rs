//! Every act that somebody could do now, worked out from the actions' wordings and needs.

use std::collections::BTreeSet;
use std::sync::Arc;

use troupe_language::{Nouns, Order, Param, ParamKind, PronounForms, Wording, act_term, spaced};
use troupe_logic::{Bindings, Name, Query, Term};
use troupe_model::{Annotation, Id, Signature};

use super::Situation;
use super::questions::MAX_ANSWERS;
use crate::compile::{Action, Effect};
use crate::spec::Doer;

/// The most values that are tried in the parameters of one action.
const MAX_TRIES: usize = 4096;

/// The search for one action's acts.
struct ActEnumerator<'a> {
    situation: Situation<'a>,
    who: &'a Id,
    index: usize,
    action: &'a Action,
    signature: &'a Signature,
    tries: usize,
    /// What each act came to once its needs had filled in the rest, for two wordings may mean the same.
    meanings: BTreeSet<Vec<Option<Term>>>,
    acts: Vec<Arc<Annotation>>,
}

/// What an action asks for, as far as that can be judged while some arguments are open.
struct Requirements<'a> {
    needs: Query,
    refusals: Vec<&'a Query>,
}

impl Situation<'_> {
    /// `asker` is told of the secret actions that it knows, and of no others.
    pub(super) fn legal_acts(&self, who: &Id, asker: &Id) -> Vec<Arc<Annotation>> {
        let own = if self.is_a(who, "player") { Doer::Players } else { Doer::Characters };
        let (mut lists, mut is_cut) = (Vec::new(), false);
        for (index, (action, signature)) in
            self.compiled.actions.iter().zip(&self.compiled.definitions.actions).enumerate()
        {
            let is_here = action.place.as_ref().is_none_or(|place| self.place_of(who) == Some(place));
            if is_here
                && [Doer::Anyone, own].contains(&action.by)
                && self.compiled.knows_of(asker, &signature.act)
            {
                let (meanings, acts) = Default::default();
                let mut enumerator = ActEnumerator {
                    situation: *self,
                    who,
                    index,
                    action,
                    signature,
                    tries: 0,
                    meanings,
                    acts,
                };
                enumerator.list();
                is_cut |= enumerator.tries > MAX_TRIES;
                lists.push(enumerator.acts);
            }
        }
        // In the pack's order, the actions that a puzzle has added to would come first.
        lists.sort_by_key(|acts| acts.first().map(|act| act.id.clone()));
        // The longest lists are cut first, so that a hundred things to show do not crowd out the way home.
        let fits =
            |each: &usize| lists.iter().map(|acts| acts.len().min(*each)).sum::<usize>() <= MAX_ANSWERS;
        let longest = lists.iter().map(Vec::len).max().unwrap_or(0);
        let each = (1..=longest).rev().find(fits).unwrap_or(1);
        is_cut |= each < longest || !fits(&each);
        let acts = lists.into_iter().flat_map(|acts| acts.into_iter().take(each)).take(MAX_ANSWERS);
        acts.chain(is_cut.then(|| Arc::new(Annotation::new("more", Term::atom("more"))))).collect()
    }
}

impl<'a> ActEnumerator<'a> {
    fn list(&mut self) {
        let (params, mut forms) = (&self.signature.params, BTreeSet::new());
        for wording in &self.signature.wordings {
            let in_wording: Vec<usize> = wording.params().collect();
            let is_for_minds = in_wording.iter().any(|param| params[*param].kind == ParamKind::Payload);
            if is_for_minds || !forms.insert(BTreeSet::from_iter(in_wording.clone())) {
                continue;
            }
            let (free, mut left): (Vec<usize>, Vec<usize>) =
                in_wording.iter().partition(|param| is_free(&params[**param]));
            let mut partial = vec![Bindings::default().with("Actor", self.who)];
            // One parameter at a time, so that what nobody carries is never paired with every container.
            loop {
                let open = free.iter().chain(&left).map(|param| params[*param].name.clone()).collect();
                let given = partial.first().into_iter().flat_map(Bindings::iter).map(|(name, _)| name);
                let requirements = Requirements::of(self.action, &given.cloned().collect(), open);
                let met = partial.into_iter().filter_map(|given| {
                    let solved = requirements.met(self.situation, &given)?;
                    Some((given, solved))
                });
                let met: Vec<(Bindings, Bindings)> = met.collect();
                if left.is_empty() {
                    met.iter().for_each(|(given, solved)| self.add(wording, &free, given, solved));
                    break;
                }
                let param = &params[left.remove(0)];
                let values = if met.is_empty() { Vec::new() } else { self.values(param) };
                let extended = met.iter().flat_map(|(given, _)| {
                    values.iter().map(|value| given.clone().with(&param.name, value.clone()))
                });
                partial = extended.take(MAX_TRIES.saturating_sub(self.tries)).collect();
                self.tries += met.len() * values.len();
            }
        }
    }

    /// Only what it perceives is ever named, so that the list gives away nothing hidden.
    fn values(&self, param: &Param) -> Vec<Term> {
        let (situation, view) = (self.situation, self.situation.state.view(self.who));
        let Some(place) = situation.place_of(self.who) else { return Vec::new() };
        let ids: BTreeSet<Id> = match &param.kind {
            ParamKind::Choice(choices) => return choices.iter().map(Term::from).collect(),
            ParamKind::Thing(class) => view.filter(|id| situation.is_a(id, class)).cloned().collect(),
            ParamKind::Way => {
                let ways = situation
                    .all(&situation.compiled.queries.exits, &Bindings::default().with("Place", place));
                ways.iter().filter_map(|way| way.get("Way")?.as_atom().cloned()).collect()
            }
            _ => view.cloned().chain(self.values_of_place(param, place)).collect(),
        };
        ids.into_iter().map(Term::Atom).collect()
    }

    /// The words that the needs look up for `param` among the place's own facts, such as its pastimes.
    fn values_of_place(&self, param: &Param, place: &Id) -> Vec<Id> {
        let mut found = Vec::new();
        self.action.condition.term().walk(&mut |goal| {
            if let (name, [_, Term::Var(variable)]) = goal.parts()
                && *variable == param.name
            {
                let facts = self.situation.state.facts.with_first(name, 2, &place.into());
                found.extend(facts.iter().filter_map(|fact| fact.args()[1].as_atom().cloned()));
            }
        });
        found.retain(|word| self.situation.noun(word).is_none());
        found
    }

    /// Adds the act, or one for each legal move if its free text is a game's move.
    fn add(&mut self, wording: &Wording, free: &[usize], given: &Bindings, solved: &Bindings) {
        let params = &self.signature.params;
        let mut args: Vec<Option<Term>> =
            params.iter().map(|param| given.get(&param.name).cloned()).collect();
        free.iter().for_each(|param| args[*param] = Some(Term::var(&params[*param].name)));
        let meaning =
            params.iter().zip(&args).map(|(param, arg)| arg.as_ref().or(solved.get(&param.name)).cloned());
        if !self.meanings.insert(meaning.collect()) {
            return;
        }
        if let [param] = free
            && let Some(table) = self.table(&params[*param], solved)
        {
            for name in self.situation.legal_moves(&table) {
                args[*param] = Some(Term::text(name));
                self.acts.push(self.annotation(wording, &args));
            }
        } else if !free.is_empty()
            || self.situation.would_succeed(self.who, &Order { action: self.index, args: args.clone() })
        {
            self.acts.push(self.annotation(wording, &args));
        }
    }

    /// The table at which `param` is played as a move, if it is.
    fn table(&self, param: &Param, solved: &Bindings) -> Option<Id> {
        self.action.cases.last()?.effects.iter().find_map(|effect| match effect {
            Effect::Move { table, typed: Term::Var(typed), .. } if *typed == param.name => {
                table.bound(solved).as_atom().cloned()
            }
            _ => None,
        })
    }

    fn annotation(&self, wording: &Wording, args: &[Option<Term>]) -> Arc<Annotation> {
        let Signature { act, params, classes, .. } = self.signature;
        let words = wording.show(|param| match (&params[param].kind, &args[param]) {
            (ParamKind::Thing(_) | ParamKind::Any, Some(Term::Atom(id))) if id == self.who => {
                PronounForms::YOU.reflexive.into()
            }
            (ParamKind::Thing(_) | ParamKind::Any, Some(Term::Atom(id)))
                if let Some(noun) = self.situation.noun(id) =>
            {
                noun.definite()
            }
            (_, Some(Term::Atom(word))) => spaced(word),
            (_, Some(Term::Text(text))) => text.to_string(),
            _ => params[param].name.to_uppercase(),
        });
        let term = act_term(act, args);
        let what = Term::new("act", [term, Term::text(words), Term::list(classes.iter().map(Term::from))]);
        Arc::new(Annotation::new(format!("action.{act}"), what))
    }
}

impl<'a> Requirements<'a> {
    /// Whatever depends on an `open` variable is left out. So an open argument is never solved for, and a
    /// password is not given away.
    fn of(action: &'a Action, given: &BTreeSet<Name>, mut open: BTreeSet<Name>) -> Self {
        let is_closed =
            |goal: &Term, open: &BTreeSet<Name>| goal.variables().iter().all(|name| !open.contains(name));
        let refusals = action.refusals.iter().map(|(when, _)| when);
        let refusals = refusals.filter(|when| is_closed(when.term(), &open)).collect();
        let mut needs = Vec::new();
        for goal in action.condition.term().conjuncts() {
            if is_closed(goal, &open) {
                needs.push(goal.clone());
            } else {
                open.extend(goal.variables().into_iter().filter(|name| !given.contains(name)));
            }
        }
        Self { needs: Query::new(Term::all(needs)), refusals }
    }

    fn met(&self, situation: Situation<'_>, given: &Bindings) -> Option<Bindings> {
        situation
            .first(&self.needs, given)
            .filter(|_| !self.refusals.iter().any(|when| situation.holds(when, given)))
    }
}

/// Whether the actor makes the value up, so that there is no list to choose it from.
fn is_free(param: &Param) -> bool {
    matches!(param.kind, ParamKind::Text | ParamKind::Gesture | ParamKind::Number | ParamKind::Word)
}
