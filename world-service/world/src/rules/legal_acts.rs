//! Every act that somebody could do now, worked out from the actions' wordings and needs.

use std::collections::BTreeSet;
use std::sync::Arc;

use troupe_language::{Nouns, Order, Param, ParamKind, PronounForms, act_term, spaced};
use troupe_logic::{Bindings, Name, Query, Term};
use troupe_model::{Annotation, Id, Signature};

use super::Situation;
use super::questions::MAX_ANSWERS;
use crate::compile::{Action, Effect, Form, Requirements};
use crate::spec::Doer;

/// The most values that are tried in the parameters of one action.
const MAX_TRIES: usize = 4096;

/// An act in a list. Each blank is the variable of its parameter's name.
pub(super) struct LegalAct<'a> {
    pub form: &'a Form,
    pub args: Vec<Option<Term>>,
}

/// The search for one person's acts.
pub(super) struct ActSearch<'a> {
    situation: Situation<'a>,
    who: &'a Id,
    /// What an act may name. Only what they perceive is here, so that the list gives away nothing hidden.
    things: Vec<&'a Id>,
    /// For a list of choices, the people at whom talk and gestures may be aimed. Otherwise every legal act is listed.
    listeners: Option<Vec<&'a Id>>,
    /// Those of `things` that are of each class that has been asked for.
    by_class: Vec<(&'a Name, Vec<&'a Id>)>,
    /// Whether a limit has left some acts out.
    pub is_cut: bool,
}

impl<'a> Situation<'a> {
    /// `asker` is told of the secret actions that it knows, and of no others.
    pub(super) fn legal_acts(&self, who: &Id, asker: &Id) -> Vec<Arc<Annotation>> {
        let mut search = ActSearch::new(*self, who, self.state.view(who).collect(), None);
        let actions = self.actions_of(who, asker);
        let typed =
            actions.filter(|forms| !self.compiled.definitions.actions[forms[0].action].wordings.is_empty());
        let (acts, is_cut) = fitted(typed.map(|forms| search.acts(forms)).collect(), MAX_ANSWERS);
        let annotations = acts.iter().map(|act| {
            let Signature { act: name, classes, .. } = &self.compiled.definitions.actions[act.form.action];
            let (words, classes) = (self.wording(who, act), Term::list(classes.iter().map(Term::from)));
            let what = Term::new("act", [act_term(name, &act.args), Term::text(words), classes]);
            Arc::new(Annotation::new(format!("action.{name}"), what))
        });
        annotations.chain((is_cut || search.is_cut).then(more)).collect()
    }

    /// The forms of each action that `who` may ever do, and that is no secret from `asker`.
    pub(super) fn actions_of(&self, who: &Id, asker: &'a Id) -> impl Iterator<Item = &'a [Form]> + use<'a> {
        let (compiled, own) = (self.compiled, self.doer(who));
        compiled.forms().iter().map(Vec::as_slice).filter(move |forms| {
            let action = forms[0].action;
            [Doer::Anyone, own].contains(&compiled.actions[action].by)
                && compiled.knows_of(asker, &compiled.definitions.actions[action].act)
        })
    }

    pub(super) fn doer(&self, who: &Id) -> Doer {
        if self.is_a(who, "character") { Doer::Characters } else { Doer::Players }
    }

    /// The act as `who` would type it, with each blank in capitals.
    pub(super) fn wording(&self, who: &Id, act: &LegalAct<'_>) -> String {
        let params = &self.compiled.definitions.actions[act.form.action].params;
        act.form.wording.show(|param| match (&params[param].kind, &act.args[param]) {
            (ParamKind::Thing(_) | ParamKind::Any, Some(Term::Atom(id))) if id == who => {
                PronounForms::YOU.reflexive.into()
            }
            (ParamKind::Thing(_) | ParamKind::Any, Some(Term::Atom(id)))
                if let Some(noun) = self.noun(id) =>
            {
                noun.definite()
            }
            (_, Some(Term::Atom(word))) => spaced(word),
            (_, Some(Term::Text(text))) => text.to_string(),
            _ => params[param].name.to_uppercase(),
        })
    }
}

/// The annotation that ends a list from which a limit has left something out.
pub(super) fn more() -> Arc<Annotation> {
    Arc::new(Annotation::new("more", Term::atom("more")))
}

/// The items of `lists`, up to `limit`, and whether any were left out. The longest lists are cut first, so that a
/// hundred things to show do not crowd out the way home.
pub(super) fn fitted<T>(lists: Vec<Vec<T>>, limit: usize) -> (Vec<T>, bool) {
    let total = |each: usize| lists.iter().map(|list| list.len().min(each)).sum::<usize>();
    let longest = lists.iter().map(Vec::len).max().unwrap_or(0);
    let each = (1..=longest.min(limit)).rev().find(|each| total(*each) <= limit).unwrap_or(1);
    let is_cut = total(longest) > limit;
    (lists.into_iter().flat_map(|list| list.into_iter().take(each)).take(limit).collect(), is_cut)
}

impl<'a> ActSearch<'a> {
    pub fn new(
        situation: Situation<'a>,
        who: &'a Id,
        things: Vec<&'a Id>,
        listeners: Option<Vec<&'a Id>>,
    ) -> Self {
        Self { situation, who, things, listeners, by_class: Vec::new(), is_cut: false }
    }

    /// The acts of the one action whose `forms` these are.
    pub fn acts(&mut self, forms: &'a [Form]) -> Vec<LegalAct<'a>> {
        let (situation, index) = (self.situation, forms[0].action);
        let (action, params) =
            (&situation.compiled.actions[index], &situation.compiled.definitions.actions[index].params);
        if action.place.as_ref().is_some_and(|place| situation.place_of(self.who) != Some(place)) {
            return Vec::new();
        }
        // Two wordings may come to the same, once the needs have filled in the rest.
        let (mut acts, mut meanings, mut tries) = (Vec::new(), BTreeSet::new(), 0);
        for form in forms {
            let offer = match (&self.listeners, &form.offer) {
                (None, _) => None,
                (Some(_), None) => continue,
                (Some(_), Some(offer)) => Some(offer).filter(|offer| !offer.is_empty()),
            };
            let mut partial = vec![Bindings::default().with("Actor", self.who)];
            // One parameter at a time, so that what nobody carries is never paired with every container.
            for (stage, param) in form.stages.iter().zip(&form.picks) {
                if !(stage.needs.is_empty() && stage.refusals.is_empty()) {
                    partial.retain(|given| stage.met(situation, given).is_some());
                }
                let values =
                    if partial.is_empty() { Vec::new() } else { self.values(index, &params[*param]) };
                let extended = partial.iter().flat_map(|given| {
                    values.iter().map(|value| given.clone().with(&params[*param].name, value))
                });
                let extended = extended.take(MAX_TRIES.saturating_sub(tries)).collect();
                tries += partial.len() * values.len();
                partial = extended;
            }
            for given in
                partial.iter().filter(|given| offer.is_none_or(|offer| situation.holds(offer, given)))
            {
                let Some(solved) = form.stages[form.picks.len()].met(situation, given) else { continue };
                let act = LegalAct::new(form, params, given);
                let meaning =
                    params.iter().zip(&act.args).map(|(param, arg)| arg.as_ref().or(solved.get(&param.name)));
                if forms.len() == 1 || meanings.insert(Vec::from_iter(meaning.map(|value| value.cloned()))) {
                    self.add(act, &solved, &mut acts);
                }
            }
        }
        self.is_cut |= tries > MAX_TRIES;
        acts
    }

    fn values(&mut self, index: usize, param: &'a Param) -> Vec<Id> {
        let (situation, who) = (self.situation, self.who);
        let (action, classes) =
            (&situation.compiled.actions[index], &situation.compiled.definitions.actions[index].classes);
        let Some(place) = situation.place_of(who) else { return Vec::new() };
        let mut ids: Vec<Id> = match &param.kind {
            ParamKind::Choice(choices) => return choices.clone(),
            ParamKind::Way => {
                let given = Bindings::default().with("Place", place);
                let ways = situation.all(&situation.compiled.queries.exits, &given);
                let ways = ways.iter().filter_map(|way| way.get("Way")?.as_atom().cloned());
                return BTreeSet::from_iter(ways).into_iter().collect();
            }
            ParamKind::Thing(class) => self.of_class(class).iter().copied().cloned().collect(),
            _ => {
                let things = self.things.iter().copied().cloned();
                BTreeSet::from_iter(things.chain(self.values_in_needs(action, param, place)))
                    .into_iter()
                    .collect()
            }
        };
        if !action.has_case_for_self(param) {
            ids.retain(|id| id != who);
        }
        let is_social =
            |class: &Name| matches!(class.as_str(), "emote" | "speech" | "question" | "plea" | "negotiation");
        if let Some(listeners) = self.listeners.as_ref().filter(|_| classes.iter().any(is_social)) {
            ids.retain(|id| id == who || listeners.contains(&id) || !situation.is_a(id, "person"));
        }
        ids
    }

    fn of_class(&mut self, class: &'a Name) -> &[&'a Id] {
        let at = self.by_class.iter().position(|(known, _)| *known == class).unwrap_or_else(|| {
            let members = self.things.iter().copied().filter(|id| self.situation.is_a(id, class)).collect();
            self.by_class.push((class, members));
            self.by_class.len() - 1
        });
        &self.by_class[at].1
    }

    /// The words that the needs look up for `param` among the place's own facts, such as its pastimes. For choices,
    /// also the places that the needs list, such as those that a cart can go to, if anybody can name them.
    fn values_in_needs(&self, action: &Action, param: &Param, place: &Id) -> Vec<Id> {
        let (situation, mut found) = (self.situation, Vec::new());
        let facts = &situation.state.facts;
        action.condition.term().walk(&mut |goal| match goal.parts() {
            (name, [_, Term::Var(variable)]) if *variable == param.name => {
                let words = facts
                    .with_first(name, 2, &place.into())
                    .iter()
                    .filter_map(|fact| fact.args()[1].as_atom());
                let is_word =
                    |id: &&Id| situation.noun(id).is_none() || situation.compiled.menu.topics.contains(id);
                found.extend(words.filter(is_word).cloned());
            }
            (name, [Term::Var(variable)]) if *variable == param.name && self.listeners.is_some() => {
                let listed = situation.ids(
                    &Query::new(Term::new(name, [Term::var("Id")])),
                    &Bindings::default(),
                    "Id",
                );
                found.extend(
                    listed.into_iter().filter(|id| situation.is_a(id, "place") && situation.is_known_of(id)),
                );
            }
            _ => {}
        });
        found
    }

    /// Adds the act unless it would be refused, or one for each legal move if its free text is a game's move.
    fn add(&self, act: LegalAct<'a>, solved: &Bindings, acts: &mut Vec<LegalAct<'a>>) {
        let (situation, form) = (self.situation, act.form);
        if let Some(table) = situation.table_in(form) {
            let moves = table.bound(solved).as_atom().map(|table| situation.legal_moves(table));
            acts.extend(moves.iter().flatten().map(|name| act.with_move(name)));
        } else if !form.blanks.is_empty()
            || form.is_settled_by_needs
            || situation.would_succeed(self.who, &Order { action: form.action, args: act.args.clone() })
        {
            acts.push(act);
        }
    }
}

impl<'a> LegalAct<'a> {
    pub fn new(form: &'a Form, params: &[Param], given: &Bindings) -> Self {
        let mut args = Vec::from_iter(params.iter().map(|param| given.get(&param.name).cloned()));
        for blank in &form.blanks {
            args[*blank] = Some(Term::var(&params[*blank].name));
        }
        Self { form, args }
    }

    /// The same, with a game's move in its one blank.
    pub fn with_move(&self, name: &str) -> Self {
        let mut args = self.args.clone();
        args[self.form.blanks[0]] = Some(Term::text(name));
        Self { form: self.form, args }
    }

    /// The parameters that are still to be filled in.
    pub fn blanks(&self) -> impl Iterator<Item = usize> {
        self.form.blanks.iter().copied().filter(|blank| matches!(self.args[*blank], Some(Term::Var(_))))
    }
}

impl<'a> Situation<'a> {
    /// The table at which the form's one blank is played as a move, if it is.
    pub(super) fn table_in(&self, form: &Form) -> Option<&'a Term> {
        let [blank] = form.blanks[..] else { return None };
        let param = &self.compiled.definitions.actions[form.action].params[blank];
        self.compiled.actions[form.action].cases.last()?.effects.iter().find_map(|effect| match effect {
            Effect::Move { table, typed: Term::Var(typed), .. } if *typed == param.name => Some(table),
            _ => None,
        })
    }
}

impl Action {
    /// Whether the author has written what happens when `param` is the actor. Otherwise such an act is nonsense.
    pub(super) fn has_case_for_self(&self, param: &Param) -> bool {
        let conditions = self.cases.iter().map(|case| &case.when).chain([&self.condition]);
        conditions.flat_map(|when| when.term().conjuncts()).any(|goal| {
            matches!(goal.parts(), ("=" | "==", [Term::Var(a), Term::Var(b)])
                if (*a == param.name && b == "Actor") || (a == "Actor" && *b == param.name))
        })
    }
}

impl Requirements {
    pub(super) fn met(&self, situation: Situation<'_>, given: &Bindings) -> Option<Bindings> {
        situation
            .first(&self.needs, given)
            .filter(|_| !self.refusals.iter().any(|when| situation.holds(when, given)))
    }
}
