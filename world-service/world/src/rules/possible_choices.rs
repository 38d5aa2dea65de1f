//! Every choice that somebody could ever have in a pack, which is a learner's fixed action space.
//!
//! It reads the facts that the pack starts with, and judges only the conditions that nothing in play can change.

use std::collections::BTreeSet;

use troupe_games::Game;
use troupe_language::{Param, ParamKind};
use troupe_logic::{Bindings, Fact, Name, Query, Term, Use, uses};
use troupe_model::Id;
use troupe_model::choice::Choice;

use super::Situation;
use super::choices::Candidate;
use super::legal_acts::{LegalAct, fitted};
use super::sayings::{Conversation, Utterance};
use crate::State;
use crate::compile::{Effect, Form};
use crate::spec::{Heard, Subject};

/// The most choices in the list. Beyond it, the actions and sayings that have the most lose their last.
pub const MAX_POSSIBLE_CHOICES: usize = 32_768;

/// The most people who are listed as listeners, and the most sets of arguments that are tried in one wording.
const MAX_PEOPLE: usize = 64;
const MAX_TRIES: usize = 65_536;

/// What the world itself changes, without any action's effect.
const CHANGED_BY_THE_WORLD: [&str; 8] = ["away", "called", "ended", "in", "moves", "role", "spot", "tick"];

/// The pack at its start.
struct Outset<'a> {
    situation: Situation<'a>,
    who: &'a Id,
    /// All that could ever be perceived.
    things: Vec<&'a Id>,
    /// The names of the predicates whose facts can change.
    changing: BTreeSet<&'a str>,
}

impl Situation<'_> {
    pub fn possible_choices(&self, who: &Id) -> Vec<Choice> {
        let (compiled, facts) = (self.compiled, &self.state.facts);
        let mut players = BTreeSet::from_iter(facts.subjects("kind", &"player".into()));
        players.extend(Some(who).filter(|who| compiled.entity(who).is_none()));
        let of_players = players.iter().flat_map(|id| {
            let names = facts.with_first("called", 2, &(*id).into()).iter().cloned();
            names.chain([Fact::new("kind", [(*id).into(), Term::atom("player")])])
        });
        let mut state = State::default();
        state.facts = compiled.facts.iter().cloned().chain(of_players).collect();
        let situation = Situation { state: &state, ..*self };

        let effects =
            compiled.actions.iter().flat_map(|action| &action.cases).flat_map(|case| case.possible_effects());
        let changed = effects.filter_map(|effect| match effect {
            Effect::Add(fact) | Effect::Remove(fact) => Some(fact.parts().0),
            _ => None,
        });
        let changing =
            changed.chain(compiled.engine.iter().map(Name::as_str)).chain(CHANGED_BY_THE_WORLD).collect();
        let onstage = compiled.entities.keys().filter(|id| !compiled.menu.topics.contains(id));
        let outset = Outset { situation, who, things: onstage.chain(players).collect(), changing };
        let acts = situation
            .actions_of(who, who)
            .map(|forms| forms.iter().flat_map(|form| outset.acts(form)).collect());
        let lists = acts.chain(outset.utterances()).collect();
        fitted(lists, MAX_POSSIBLE_CHOICES).0.iter().map(|one| situation.choice(who, one)).collect()
    }
}

impl<'a> Outset<'a> {
    fn acts(&self, form: &'a Form) -> Vec<Candidate<'a>> {
        let situation = self.situation;
        let is_move = situation.table_in(form).is_some();
        let Some(offer) = form.offer.as_ref().filter(|_| form.blanks.is_empty() || is_move) else {
            return Vec::new();
        };
        let params = &situation.compiled.definitions.actions[form.action].params;
        let (mut partial, mut named) =
            (vec![Bindings::default().with("Actor", self.who)], vec!["Actor".into()]);
        for (done, stage) in form.stages.iter().enumerate() {
            let mut conditions = vec![self.lasting(stage.needs.term(), &named)];
            conditions.extend((done == form.picks.len()).then(|| self.lasting(offer.term(), &named)));
            let refusals = Vec::from_iter(stage.refusals.iter().filter(|when| self.is_lasting(when.term())));
            partial.retain(|given| {
                conditions.iter().all(|condition| situation.holds(condition, given))
                    && !refusals.iter().any(|when| situation.holds(when, given))
            });
            let Some(param) = form.picks.get(done).map(|param| &params[*param]) else { break };
            let values = self.values(form, param);
            let extended =
                partial.iter().flat_map(|given| values.iter().map(|id| given.clone().with(&param.name, id)));
            partial = extended.take(MAX_TRIES).collect();
            named.push(param.name.clone());
        }
        let acts = partial.iter().map(|given| LegalAct::new(form, params, given));
        if !is_move {
            return acts.map(Candidate::Act).collect();
        }
        let games = situation.state.facts.all("game", 2).iter().filter_map(|fact| fact.args()[1].as_atom());
        let moves = BTreeSet::from_iter(games.flat_map(|game| Game::every_move(game)));
        acts.flat_map(|act| moves.iter().map(move |name| Candidate::Act(act.with_move(name)))).collect()
    }

    fn values(&self, form: &Form, param: &Param) -> Vec<Id> {
        let (situation, things) = (self.situation, self.things.iter().copied());
        let (facts, action) = (&situation.state.facts, &situation.compiled.actions[form.action]);
        let second =
            |name: &str, arity| facts.all(name, arity).iter().filter_map(|fact| fact.args()[1].as_atom());
        let mut ids: BTreeSet<&Id> = match &param.kind {
            ParamKind::Choice(choices) => return choices.clone(),
            ParamKind::Way => return BTreeSet::from_iter(second("exit", 3)).into_iter().cloned().collect(),
            ParamKind::Thing(class) => things.filter(|id| situation.is_a(id, class)).collect(),
            _ => things.collect(),
        };
        if param.kind == ParamKind::Any {
            action.condition.term().walk(&mut |goal| {
                if matches!(goal.args(), [_, Term::Var(variable)] if *variable == param.name) {
                    ids.extend(second(goal.parts().0, 2));
                }
            });
        }
        if !action.has_case_for_self(param) {
            ids.remove(self.who);
        }
        ids.into_iter().cloned().collect()
    }

    fn utterances(&self) -> Vec<Vec<Candidate<'a>>> {
        let (situation, who, things) = (self.situation, self.who, self.things.iter().copied());
        let company = Vec::from_iter(
            things.clone().filter(|id| *id != who && situation.is_a(id, "person")).take(MAX_PEOPLE),
        );
        let mut subjects = Vec::from_iter(things.filter_map(|id| Some((situation.subject(id)?, id))));
        let portable = subjects.iter().filter(|(_, id)| !self.is_fixed(id));
        subjects.extend(Vec::from_iter(portable.map(|(_, id)| (Subject::Missing, *id))));
        subjects.extend(situation.compiled.menu.topics.iter().map(|id| (Subject::Topic, id)));
        subjects.extend(situation.streets().into_iter().map(|id| (Subject::Place, id)));
        let heard = company.iter().flat_map(|id| [(*id, Heard::Question), (*id, Heard::Remark)]).collect();
        let talk = Conversation { who, listeners: company.clone(), company, heard, subjects };
        let lists = situation.compiled.menu.sayings.iter().map(|saying| {
            let when = self.lasting(saying.when.term(), &["Actor", "Whom", "Thing"].map(Name::from));
            let is_allowed = |one: &Utterance<'a>| situation.holds(&when, &one.bindings(who));
            situation.utterances(&talk, saying, is_allowed).into_iter().map(Candidate::Utterance).collect()
        });
        lists.collect()
    }

    fn is_fixed(&self, id: &Id) -> bool {
        !self.changing.contains("fixed") && self.situation.state.facts.has("fixed", &[id.into()])
    }

    /// A condition that holds at the start if `condition` ever does, once the variables `given` have values.
    fn lasting(&self, condition: &Term, given: &[Name]) -> Query {
        // These would have had values from a goal that is left out.
        let mut open = BTreeSet::new();
        let mut goals = Vec::new();
        for goal in condition.conjuncts() {
            let is_closed = goal.variables().iter().all(|name| !open.contains(name));
            if self.is_lasting(goal) && (is_closed || self.only_looks_up(goal)) {
                goals.push(goal.clone());
                continue;
            }
            if let ("in" | "inside", [thing @ Term::Var(name), Term::Var(holder)]) = goal.parts()
                && holder == "Actor"
                && given.contains(name)
                && !self.changing.contains("fixed")
            {
                goals.push(Term::new(
                    ";",
                    [Term::new("not", [Term::new("fixed", [thing.clone()])]), goal.clone()],
                ));
            }
            open.extend(goal.variables().into_iter().filter(|name| !given.contains(name)));
        }
        Query::new(Term::all(goals))
    }

    fn is_lasting(&self, goal: &Term) -> bool {
        let read = self.situation.compiled.definitions.theory.depends_on(goal);
        read.iter().all(|predicate| !self.changing.contains(predicate.name.as_str()))
    }

    /// Whether `goal` has no test and no rule, so that a variable with no value can only help it to hold.
    fn only_looks_up(&self, goal: &Term) -> bool {
        let theory = &self.situation.compiled.definitions.theory;
        match goal.parts() {
            ("," | ";", goals) => goals.iter().all(|goal| self.only_looks_up(goal)),
            ("=", _) => true,
            _ => {
                uses(goal) == [Use::Goal(goal)]
                    && goal.predicate().is_some_and(|it| theory.defining(&it).next().is_none())
            }
        }
    }
}
