//! Narrows a world to the actions and things that could bear on some goals.

use std::collections::BTreeSet;

use troupe_language::ParamKind;
use troupe_logic::{Fact, Facts, Knowledge, Name, Predicate, Term};
use troupe_model::{ActionSchema, Definitions, Id};

use super::rule::changed;
use crate::CONSENT;

/// Classes and facts that every world has, so that naming them singles nothing out.
const COMMON_CLASSES: [&str; 8] =
    ["entity", "thing", "person", "player", "character", "container", "surface", "spot"];
const COMMON_FACTS: [&str; 8] = ["in", "kind", "called", "spot", "fixed", "hidden", "pronoun", "role"];

pub(super) struct Scope<'a> {
    pub schemas: Vec<&'a ActionSchema>,
    /// The predicates that matter, and that those actions change.
    pub fluents: BTreeSet<Predicate>,
    /// All that the goals and those actions read.
    read: BTreeSet<Predicate>,
}

fn conditions(schema: &ActionSchema) -> impl Iterator<Item = &Term> {
    schema.cases.iter().map(|(when, _)| when).chain(&schema.refusals).chain([&schema.needs])
}

impl<'a> Scope<'a> {
    pub fn of(definitions: &Definitions, known: &'a [ActionSchema], wanted: &[Term]) -> Self {
        // Every act needs its actor to be somewhere, and whatever is shut hides what it holds.
        let mut read =
            BTreeSet::from([Predicate::new("in", 2), Predicate::new("open", 1), Predicate::new("hidden", 1)]);
        read.extend(wanted.iter().flat_map(|want| definitions.theory.depends_on(want)));
        let (mut schemas, mut others): (Vec<&ActionSchema>, Vec<&ActionSchema>) =
            (Vec::new(), known.iter().collect());
        loop {
            let matters = |schema: &mut &ActionSchema| {
                schema.effects().filter_map(changed).any(|predicate| read.contains(&predicate))
            };
            let found: Vec<&ActionSchema> = others.extract_if(.., matters).collect();
            if found.is_empty() {
                break;
            }
            read.extend(
                found
                    .iter()
                    .flat_map(|schema| conditions(schema))
                    .flat_map(|condition| definitions.theory.depends_on(condition)),
            );
            schemas.extend(found);
        }
        let changes = schemas.iter().flat_map(|schema| schema.effects()).filter_map(changed);
        let always = [Predicate::new("in", 2), Predicate::new(CONSENT, 2)];
        let fluents = changes.filter(|predicate| read.contains(predicate)).chain(always).collect();
        Self { schemas, fluents, read }
    }

    /// What a goal or an action singles out, by name, class or property, with whatever holds it. To
    /// carry anything else about could not help.
    pub fn in_play(&self, definitions: &Definitions, facts: &Facts, wanted: &[Term]) -> BTreeSet<Id> {
        let (mut named, mut classes) = (BTreeSet::<Id>::new(), BTreeSet::<Name>::new());
        let rules = self.read.iter().flat_map(|predicate| definitions.theory.defining(predicate));
        let written = self.schemas.iter().flat_map(|schema| conditions(schema).chain(schema.effects()));
        for term in written.chain(wanted).chain(rules.map(|rule| rule.body())) {
            term.walk(&mut |part| match part.parts() {
                ("type", [_, Term::Atom(class)]) => _ = classes.insert(class.clone()),
                (_, args) => named.extend(args.iter().filter_map(Term::as_atom).cloned()),
            });
        }
        let params = self
            .schemas
            .iter()
            .filter_map(|schema| definitions.action(&schema.act))
            .flat_map(|action| &action.params);
        classes.extend(params.filter_map(|param| {
            if let ParamKind::Thing(class) = &param.kind { Some(class.clone()) } else { None }
        }));
        classes.retain(|class| !COMMON_CLASSES.contains(&class.as_str()));

        let knowledge = Knowledge::new(&definitions.theory, facts);
        let is_read = |fact: &Fact| {
            !COMMON_FACTS.contains(&fact.name())
                && fact.term().predicate().is_some_and(|own| self.read.contains(&own))
        };
        let is_singled_out = |id: &&Id| {
            named.contains(*id)
                || classes.iter().any(|class| knowledge.is_a(id, class))
                || facts.about(id).any(is_read)
        };
        let known = facts.all("kind", 2).iter().filter_map(Fact::subject);
        let things =
            known.filter(|id| !knowledge.is_a(id, "person") || named.contains(*id)).filter(is_singled_out);
        let with_holders = things
            .flat_map(|id| std::iter::successors(Some(id), |id| facts.value("in", id)?.as_atom()).take(4));
        with_holders.cloned().collect()
    }
}
