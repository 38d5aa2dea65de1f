//! What somebody could do and say now, as a list of choices, and what one of those stands for.

use std::collections::BTreeMap;
use std::sync::Arc;

use troupe_language::{Meaning, Order, Param, ParamKind, Resolver, act_term, counted, name_words};
use troupe_logic::{Name, Term};
use troupe_model::choice::{Choice, ChoiceKind, Chosen};
use troupe_model::text::{MAX_LINE_BYTES, clean};
use troupe_model::{Annotation, Id};

use super::legal_acts::{ActSearch, LegalAct, fitted, more};
use super::questions::MAX_ANSWERS;
use super::sayings::Utterance;
use super::{PlayerNames, Situation};
use crate::compile::Speech;

/// How many choices a refusal names.
const MAX_SUGGESTED: usize = 8;

/// How many things of one name each further one is compared with.
const MAX_COMPARED: usize = 8;

/// A choice before it has been given an id or a label.
pub(super) enum Candidate<'a> {
    Act(LegalAct<'a>),
    Utterance(Utterance<'a>),
}

/// What a choice comes to.
pub(crate) struct Decision {
    pub order: Order,
    pub meaning: Option<Arc<Meaning>>,
}

impl<'a> Situation<'a> {
    pub fn choices(&self, who: &'a Id) -> Vec<Choice> {
        self.listed(who).0.iter().map(|candidate| self.choice(who, candidate)).collect()
    }

    pub fn choice_ids(&self, who: &'a Id) -> Vec<Term> {
        self.listed(who).0.iter().map(|candidate| self.id(candidate)).collect()
    }

    /// The answer to `choices(Who)`. Each has its act and meaning, which a mind copies into a command.
    pub(super) fn choice_annotations(&self, who: &'a Id) -> Vec<Arc<Annotation>> {
        let (candidates, is_cut) = self.listed(who);
        let annotations = candidates.iter().filter_map(|candidate| {
            let Choice { id, label, kind, blanks } = self.choice(who, candidate);
            let Chosen { act, meaning } = self.as_chosen(self.unfilled(who, candidate)?);
            let meaning = meaning.iter().map(|meaning| {
                let ids =
                    [meaning.to.as_slice(), &meaning.about].map(|ids| Term::list(ids.iter().map(Term::from)));
                let content = Term::list(meaning.content.clone());
                Term::new("meaning", [(&meaning.intent).into()].into_iter().chain(ids).chain([content]))
            });
            let blanks = Term::list(blanks.into_iter().map(Term::text));
            let args = [
                Term::text(id),
                Term::text(label),
                Term::atom(kind.name()),
                blanks,
                act,
                Term::list(meaning),
            ];
            Some(Arc::new(Annotation::new("choice", Term::new("choice", args))))
        });
        annotations.chain(is_cut.then(more)).collect()
    }

    /// What `id` stands for now. The error says why it is no choice, and what is.
    pub fn decide(&self, who: &'a Id, id: &str, fill: &[String]) -> Result<Decision, String> {
        if id.len() + fill.iter().map(String::len).sum::<usize>() > MAX_LINE_BYTES {
            return Err(format!("That choice is too long. The limit is {MAX_LINE_BYTES} bytes."));
        }
        let wanted = id.parse::<Term>().ok();
        let alike = wanted.as_ref().and_then(Term::name).map(|name| self.candidates(who, Some(name)).0);
        let alike = Vec::from_iter(alike.into_iter().flatten().flatten());
        let found = alike.iter().find(|candidate| Some(self.id(candidate)) == wanted);
        let Some((candidate, mut decision)) =
            found.and_then(|found| Some((found, self.unfilled(who, found)?)))
        else {
            return Err(self.no_such_choice(who, id, &alike));
        };
        let blanks = self.blanks(candidate);
        if fill.len() != blanks.len() {
            let names = Vec::from_iter(blanks.iter().map(|(_, param)| format!(" {}", param.name))).join(",");
            let (id, takes) = (self.id(candidate), counted(blanks.len(), "blank"));
            let colon = if blanks.is_empty() { "" } else { ":" };
            return Err(format!(
                "The choice {id} was given {}, and has {takes}{colon}{names}.",
                counted(fill.len(), "value")
            ));
        }
        for ((index, param), value) in blanks.into_iter().zip(fill) {
            decision.order.args[index] = Some(filling(param, value)?);
        }
        Ok(decision)
    }

    pub fn as_chosen(&self, Decision { order, meaning }: Decision) -> Chosen {
        Chosen { act: act_term(&self.compiled.definitions.actions[order.action].act, &order.args), meaning }
    }

    fn no_such_choice(&self, who: &'a Id, id: &str, alike: &[Candidate<'a>]) -> String {
        let ids = if alike.is_empty() {
            self.choice_ids(who)
        } else {
            alike.iter().map(|one| self.id(one)).collect()
        };
        let named = Vec::from_iter(ids.iter().take(MAX_SUGGESTED).map(Term::to_string)).join(", ");
        let id: String = clean(id).chars().take(80).collect();
        match ids.len() {
            0 => format!("\"{id}\" is not a choice, because \"{}\" is not in the story now.", clean(who)),
            1..=MAX_SUGGESTED => format!("\"{id}\" is not a choice now. You could choose {named}."),
            count => format!(
                "\"{id}\" is not a choice now. You could choose {named}, or {} more.",
                count - MAX_SUGGESTED
            ),
        }
    }

    /// The choices as they are shown, and whether a limit has left some out.
    fn listed(&self, who: &'a Id) -> (Vec<Candidate<'a>>, bool) {
        let (mut lists, is_search_cut) = self.candidates(who, None);
        if self.state.muted.contains(who) {
            for list in &mut lists {
                list.retain(|one| self.blanks(one).iter().all(|(_, param)| param.kind == ParamKind::Number));
            }
        }
        let (candidates, is_cut) = fitted(lists, MAX_ANSWERS);
        (candidates, is_cut || is_search_cut)
    }

    /// A list for each action and saying, or for `only` those of one name, and whether the search was cut short.
    fn candidates(&self, who: &'a Id, only: Option<&Name>) -> (Vec<Vec<Candidate<'a>>>, bool) {
        if self.place_of(who).is_none() || !self.is_a(who, "person") {
            return Default::default();
        }
        let is_wanted = |name: &Name| only.is_none_or(|only| only == name);
        let in_view = self.told_apart(who);
        let mut talk = self.conversation(who, &in_view);
        // Listing talk for one of a crowd only keeps the list short. The same can be said to any of them.
        if only.is_some() {
            talk.listeners.clone_from(&talk.company);
        }
        let mut search = ActSearch::new(*self, who, in_view, Some(talk.listeners.clone()));
        let mut lists: Vec<Vec<Candidate<'a>>> = Vec::new();
        for forms in self.actions_of(who, who) {
            if forms.iter().any(|form| form.offer.is_some())
                && is_wanted(&self.compiled.definitions.actions[forms[0].action].act)
            {
                lists.push(search.acts(forms).into_iter().map(Candidate::Act).collect());
            }
        }
        let mut sayings =
            self.compiled.menu.sayings.iter().filter(|saying| is_wanted(&saying.name)).peekable();
        let is_talk_wanted = sayings.peek().is_some();
        let hearers = talk.company.iter().copied().filter(|id| is_talk_wanted && self.can_speak(who, id));
        let hearers = Vec::from_iter(hearers);
        for saying in sayings {
            let is_allowed = |one: &Utterance<'a>| {
                (saying.when.is_empty() || self.holds(&saying.when, &one.bindings(who)))
                    && match saying.speech {
                        Speech::Words { .. } => hearers.contains(&one.listener),
                        Speech::Act { .. } => {
                            one.order(*self, who).is_some_and(|(order, _)| self.may_do(who, &order))
                        }
                    }
            };
            lists.push(
                self.utterances(&talk, saying, is_allowed).into_iter().map(Candidate::Utterance).collect(),
            );
        }
        (lists, search.is_cut)
    }

    /// What `who` perceives, with only the first of things that nothing tells apart, such as three coins.
    fn told_apart(&self, who: &'a Id) -> Vec<&'a Id> {
        let names = PlayerNames { situation: *self, player: who };
        let mut by_name = BTreeMap::<&str, Vec<&Id>>::new();
        let is_first = |id: &&'a Id| {
            let Some(entity) = self.compiled.entity(id) else { return true };
            let namesakes = by_name.entry(&entity.noun.name).or_default();
            let is_new = !namesakes.iter().take(MAX_COMPARED).any(|other| names.are_alike(id, other));
            namesakes.extend(is_new.then_some(*id));
            is_new
        };
        self.state.view(who).filter(is_first).collect()
    }

    pub(super) fn id(&self, candidate: &Candidate<'_>) -> Term {
        match candidate {
            Candidate::Act(act) => {
                act_term(&self.compiled.definitions.actions[act.form.action].act, &act.args)
            }
            Candidate::Utterance(utterance) => utterance.id(),
        }
    }

    pub(super) fn choice(&self, who: &Id, candidate: &Candidate<'_>) -> Choice {
        let is_talk = |class: &Name| {
            matches!(class.as_str(), "speech" | "question" | "request" | "plea" | "negotiation")
        };
        let (label, is_said) = match candidate {
            Candidate::Act(act) => (
                self.wording(who, act),
                self.compiled.definitions.actions[act.form.action].classes.iter().any(is_talk),
            ),
            Candidate::Utterance(utterance) => (utterance.label(*self, who), true),
        };
        Choice {
            id: self.id(candidate).to_string(),
            label,
            kind: if is_said { ChoiceKind::Say } else { ChoiceKind::Do },
            blanks: self.blanks(candidate).iter().map(|(_, param)| param.name.to_string()).collect(),
        }
    }

    /// Each parameter that is still to be filled in, with its index.
    fn blanks(&self, candidate: &Candidate<'_>) -> Vec<(usize, &'a Param)> {
        let Candidate::Act(act) = candidate else { return Vec::new() };
        let params = &self.compiled.definitions.actions[act.form.action].params;
        act.blanks().map(|blank| (blank, &params[blank])).collect()
    }

    /// The decision, with a variable for each blank.
    fn unfilled(&self, who: &Id, candidate: &Candidate<'_>) -> Option<Decision> {
        let (order, meaning) = match candidate {
            Candidate::Act(act) => (Order { action: act.form.action, args: act.args.clone() }, None),
            Candidate::Utterance(utterance) => utterance.order(*self, who)?,
        };
        Some(Decision { order, meaning })
    }
}

/// `value` as the argument of a blank.
fn filling(param: &Param, value: &str) -> Result<Term, String> {
    let (name, value) = (&param.name, clean(value));
    match param.kind {
        _ if value.is_empty() => Err(format!("The blank {name} is empty.")),
        ParamKind::Number => value
            .parse()
            .map(Term::Int)
            .map_err(|_| format!("The blank {name} takes a whole number, such as 3.")),
        ParamKind::Word => Some(Name::from(name_words(&value).join("_")))
            .filter(Name::is_plain)
            .map(Term::Atom)
            .ok_or_else(|| format!("The blank {name} takes a word that starts with a letter.")),
        _ => Ok(Term::text(value)),
    }
}
