//! Narrows a world to the actions and things that could bear on some goals.

use std::collections::{BTreeMap, BTreeSet};

use troupe_language::ParamKind;
use troupe_logic::{Fact, Facts, Knowledge, Name, Predicate, Term};
use troupe_model::{ActionSchema, Definitions, Id};

use super::round::Means;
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
    /// The classes of the things that those actions make or destroy.
    pub transient: BTreeSet<Name>,
    /// All that the goals and those actions read.
    read: BTreeSet<Predicate>,
}

/// The most things that are in play for no reason but that any thing might do.
const MAX_SPARES: usize = 24;

/// A thing brings this many of its holders into play.
const MAX_HOLDERS: usize = 8;

pub(super) fn conditions(schema: &ActionSchema) -> impl Iterator<Item = &Term> {
    let each =
        schema.effects().filter(|effect| effect.parts().0 == "forall").flat_map(|all| all.args().first());
    schema.cases.iter().map(|(when, _)| when).chain(&schema.refusals).chain([&schema.needs]).chain(each)
}

/// Whether any thing or person at all might make up for what is `missing`.
pub(super) fn is_unspecific(missing: &Term) -> bool {
    match missing.parts() {
        ("type", [_, class]) => COMMON_CLASSES.contains(&class.parts().0),
        (name, [Term::Var(_), ..]) => COMMON_FACTS.contains(&name),
        _ => false,
    }
}

/// `id`, what holds it, and so on outward.
pub(super) fn outward<'a>(facts: &'a Facts, id: &'a Id) -> impl Iterator<Item = &'a Id> {
    std::iter::successors(Some(id), |id| facts.value("in", id)?.as_atom()).take(1 + MAX_HOLDERS)
}

/// The class of whatever `thing` stands for in `schema`, as far as the schema tells.
fn class_of(definitions: &Definitions, facts: &Facts, schema: &ActionSchema, thing: &Term) -> Name {
    let params = definitions.action(&schema.act).into_iter().flat_map(|action| &action.params);
    let typed =
        params.filter(|param| Term::var(&param.name) == *thing).filter_map(|param| match &param.kind {
            ParamKind::Thing(class) => Some(class),
            _ => None,
        });
    let needed = schema.needs.conjuncts().iter().filter_map(|goal| match goal.parts() {
        ("type", [other, class]) if other == thing => class.as_atom(),
        _ => None,
    });
    let known = thing.as_atom().and_then(|id| facts.value("kind", id)?.as_atom());
    needed.chain(typed).chain(known).next().cloned().unwrap_or_else(|| "thing".into())
}

impl<'a> Scope<'a> {
    pub fn of(
        definitions: &Definitions,
        facts: &Facts,
        known: Vec<&'a ActionSchema>,
        wanted: &[Term],
    ) -> Self {
        // Every act needs its actor to be somewhere, and whatever is shut hides what it holds.
        let mut read =
            BTreeSet::from([Predicate::new("in", 2), Predicate::new("open", 1), Predicate::new("hidden", 1)]);
        read.extend(wanted.iter().flat_map(|want| definitions.theory.depends_on(want)));
        let (mut schemas, mut others): (Vec<&ActionSchema>, Vec<&ActionSchema>) = (Vec::new(), known);
        loop {
            let matters = |schema: &mut &ActionSchema| {
                // Nobody waits for a consent to lapse.
                let counts = |own: &Predicate| schema.timing.is_none() || own.name != CONSENT;
                schema.effects().flat_map(changed).filter(counts).any(|predicate| read.contains(&predicate))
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
        let mut changes: Vec<Predicate> =
            schemas.iter().flat_map(|schema| schema.effects()).flat_map(changed).collect();
        let (mut transient, mut destroyed) = (BTreeSet::new(), BTreeSet::new());
        for schema in &schemas {
            for effect in schema.effects() {
                match effect.parts() {
                    ("new", [_, Term::Atom(class)]) => transient.insert(class.clone()),
                    ("destroy", [thing]) => destroyed.insert(class_of(definitions, facts, schema, thing)),
                    _ => continue,
                };
            }
        }
        // A thing's facts go with it.
        let knowledge = Knowledge::new(&definitions.theory, facts);
        let things = facts.all("kind", 2).iter().filter_map(Fact::subject);
        let doomed = things.filter(|id| destroyed.iter().any(|class| knowledge.is_a(id, class)));
        let lost = doomed.flat_map(|id| facts.about(id)).filter(|fact| !COMMON_FACTS.contains(&fact.name()));
        changes.extend(lost.filter_map(|fact| fact.term().predicate()));
        transient.extend(destroyed);

        let always = [Predicate::new("in", 2), Predicate::new(CONSENT, 2)];
        let fluents =
            changes.into_iter().filter(|predicate| read.contains(predicate)).chain(always).collect();
        Self { schemas, fluents, transient, read }
    }

    /// What a goal or an action singles out, by name, class or property, with whatever holds it. With the
    /// simplest `means`, people count only by name. Spares are added the nearest to `me` first.
    pub fn in_play(
        &self,
        definitions: &Definitions,
        facts: &Facts,
        wanted: &[Term],
        me: &Id,
        means: Means,
    ) -> BTreeSet<Id> {
        let spares = if means.has_spares { means.supply } else { 0 };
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
        let known: BTreeSet<&Id> = facts.all("kind", 2).iter().filter_map(Fact::subject).collect();
        let counts = |id: &&Id| means.is_wide() || !knowledge.is_a(id, "person") || named.contains(*id);
        let (chosen, mut others): (Vec<&Id>, Vec<&Id>) =
            known.into_iter().filter(counts).partition(is_singled_out);

        others.retain(|id| {
            spares > 0 && *id != me && facts.value("in", id).is_some() && !knowledge.is_a(id, "spot")
        });
        let is_held = |id: &Id| outward(facts, id).any(|holder| holder == me);
        others
            .sort_by_cached_key(|id| (!is_held(id), outward(facts, id).last() != outward(facts, me).last()));
        let mut sorts = BTreeMap::<_, usize>::new();
        others.retain(|id| {
            let kinds =
                Vec::from_iter(facts.with_first("kind", 2, &(*id).into()).iter().map(|kind| &kind.args()[1]));
            let is_anothers = outward(facts, id).skip(1).any(|holder| knowledge.is_a(holder, "person"));
            let sort = (kinds, facts.has("fixed", &[(*id).into()]), is_anothers);
            is_held(id) || *sorts.entry(sort).and_modify(|count| *count += 1).or_insert(1) <= spares
        });
        others.truncate(MAX_SPARES);
        chosen.into_iter().chain(others).flat_map(|id| outward(facts, id)).cloned().collect()
    }
}
