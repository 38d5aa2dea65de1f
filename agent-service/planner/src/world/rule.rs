//! Compiles an action into rules: one for each way of wording it, each case and each branch.

use std::collections::BTreeSet;

use troupe_language::{Param, ParamKind};
use troupe_logic::{Name, Predicate, Term};
use troupe_model::{ActionSchema, Definitions, Signature, Timing};

use super::formula::{Branch, REACH, Unfolder, is_comparison};
use super::scope::conditions;
use crate::CONSENT;

/// Holds of what a plan may take for an argument.
pub(super) const IN_PLAY: &str = "$play";

/// Takes its place in an action that needs consent. It also holds of those who are there only to be asked.
pub(super) const ASKABLE: &str = "$askable";

/// `$batch(Recipe, N, Things)` names the things that are made when `Recipe` has been used `N` times
/// already. A recipe is an act, with the classes that it makes as its arguments.
pub(super) const BATCH: &str = "$batch";

/// `$made(Recipe, N)` counts those uses.
pub(super) const MADE: &str = "$made";

#[derive(Debug, Clone)]
pub(super) struct Rule {
    pub act: Term,
    /// The whole condition of its wording and case. `when` is one branch of that.
    pub condition: Term,
    pub when: Branch,
    pub effects: Effects,
    /// Effects that apply for every solution of a further condition.
    pub each: Vec<(Branch, Effects)>,
    /// A new fact of one of these predicates could give it more solutions.
    pub reads: BTreeSet<Name>,
    pub recipe: Option<Term>,
    pub timing: Option<Timing>,
}

#[derive(Debug, Clone)]
pub(super) struct Effects {
    pub adds: Vec<Term>,
    pub deletes: Vec<Term>,
}

pub(super) fn is_in_play(goal: &Term) -> bool {
    matches!(goal.parts(), (IN_PLAY | ASKABLE, [_]))
}

/// The predicates whose facts an effect changes.
pub(super) fn changed(effect: &Term) -> Vec<Predicate> {
    match effect.parts() {
        ("not", [fact]) => Vec::from_iter(fact.predicate()),
        ("new" | "destroy", [_] | [_, _]) => vec![Predicate::new("in", 2)],
        ("forall", [_, effects]) => effects.args().iter().flat_map(changed).collect(),
        _ => Vec::from_iter(effect.predicate()),
    }
}

/// The actions that a planner must ignore, each with the reason.
pub fn ungroundable(definitions: &Definitions, schemas: &[ActionSchema]) -> Vec<(Name, String)> {
    let fluents = schemas.iter().flat_map(ActionSchema::effects).flat_map(changed).collect();
    let mut unfolder = Unfolder::new(&definitions.theory, fluents, BTreeSet::new(), false);
    let mut why = |schema| compile(&mut unfolder, definitions, schema, 0).err();
    schemas.iter().filter_map(|schema| Some((schema.act.clone(), why(schema)?))).collect()
}

/// The sets of parameters that an act can be given, less those that only say more than is needed.
fn wordings(signature: &Signature, schema: &ActionSchema) -> Vec<BTreeSet<usize>> {
    let is_fillable = |param: &usize| {
        !matches!(
            signature.params[*param].kind,
            ParamKind::Text | ParamKind::Gesture | ParamKind::Number | ParamKind::Word | ParamKind::Payload
        )
    };
    let filled = signature.wordings.iter().map(|wording| wording.params().collect());
    let all: BTreeSet<BTreeSet<usize>> =
        filled.filter(|params: &BTreeSet<usize>| params.iter().all(is_fillable)).collect();

    let mut tested = BTreeSet::new();
    schema.to_term().walk(&mut |term| {
        if let ("var" | "nonvar", [Term::Var(name)]) = term.parts() {
            tested.insert(name.clone());
        }
    });
    let says_more = |more: &BTreeSet<usize>, less: &BTreeSet<usize>| {
        more != less
            && more.is_superset(less)
            && more.difference(less).all(|param| !tested.contains(&signature.params[*param].name))
    };
    all.iter().filter(|params| !all.iter().any(|other| says_more(params, other))).cloned().collect()
}

/// Whether a proof of `condition` can give `variable` a value.
fn binds(condition: &Term, variable: &Name) -> bool {
    match condition.parts() {
        (",", goals) => goals.iter().any(|goal| binds(goal, variable)),
        (";", either) => either.iter().any(|goal| binds(goal, variable)),
        ("not" | "count" | "\\=" | "\\==" | "==", _) => false,
        _ => !is_comparison(condition) && condition.variables().contains(variable),
    }
}

/// The goals that give a parameter each value that the world would accept, unless the action's `needs` do that.
fn choices(param: &Param, needs: &Term, here: &Term, needs_consent: bool) -> Vec<Term> {
    let variable = Term::var(&param.name);
    let in_play = Term::new(if needs_consent { ASKABLE } else { IN_PLAY }, [variable.clone()]);
    match &param.kind {
        ParamKind::Thing(class) => vec![
            Term::new("type", [variable.clone(), class.into()]),
            in_play,
            Term::new(REACH, [variable, here.clone()]),
        ],
        ParamKind::Choice(words) => {
            vec![Term::new("member", [variable, Term::list(words.iter().map(Term::from))])]
        }
        _ if binds(needs, &param.name) => Vec::new(),
        ParamKind::Way => vec![Term::new("exit", [here.clone(), variable, Term::var("_")])],
        _ => {
            let place =
                [Term::new("type", [variable, Term::atom("place")]), Term::new("not", [in_play.clone()])];
            vec![Term::new(";", [in_play, Term::all(place)])]
        }
    }
}

/// An effect that stores the time is taken to store `now`.
pub(super) fn compile(
    unfolder: &mut Unfolder,
    definitions: &Definitions,
    schema: &ActionSchema,
    now: i64,
) -> Result<Vec<Rule>, String> {
    let signature = definitions.action(&schema.act).ok_or("this world has no such action")?;
    if schema.effects().any(|effect| effect.parts().0 == "make_move") {
        return Err("it is a move in a game".into());
    }
    let cases = cases(&unfolder.fluents, schema, now);
    let wordings = match schema.timing {
        Some(_) => vec![BTreeSet::new()],
        None => wordings(signature, schema),
    };
    if wordings.is_empty() {
        return Err("it takes words or a number".into());
    }
    let (actor, here) = (Term::var("Actor"), Term::var("Here_"));
    let needs_consent = conditions(schema)
        .any(|condition| definitions.theory.depends_on(condition).contains(&Predicate::new(CONSENT, 2)));

    let mut rules = Vec::new();
    for given in wordings {
        let params: Vec<Name> = signature.params.iter().map(|param| param.name.clone()).collect();
        let is_given = |name: &Name| given.iter().any(|param| params[*param] == *name);
        // Whether a parameter was filled is known here, though the solver would not have filled it yet.
        let decided = |condition: &Term| {
            condition.replaced(&|part| match part.parts() {
                (test @ ("var" | "nonvar"), [Term::Var(name)]) if params.contains(name) => {
                    Some(Term::atom(if is_given(name) == (test == "nonvar") { "true" } else { "false" }))
                }
                _ => None,
            })
        };
        let (needs, mut goals) = (decided(&schema.needs), Vec::new());
        if schema.timing.is_none() {
            goals.push(Term::new(
                "in",
                [actor.clone(), schema.place.as_ref().map_or(here.clone(), Term::from)],
            ));
            goals.extend(schema.place.iter().map(|place| Term::new("=", [here.clone(), place.into()])));
        }
        let values = |param: &usize| choices(&signature.params[*param], &needs, &here, needs_consent);
        goals.extend(given.iter().flat_map(values));
        goals.push(needs.clone());
        let (mut kept, not) = (params.clone(), |term: Term| Term::new("not", [term]));
        kept.push("Actor".into());
        if schema.timing.is_some() {
            kept.extend(needs.variables());
        }
        for refusal in &schema.refusals {
            goals.push(not(unfolder.apart(&decided(refusal), &kept)));
        }
        kept.extend(needs.variables());

        let args = (0..given.last().map_or(0, |last| last + 1))
            .map(|param| Term::var(if given.contains(&param) { &params[param] } else { "_" }));
        let act = Term::new(&schema.act, args);
        for (when, effects) in &cases {
            let when = decided(when);
            if !effects.is_empty() {
                let condition = Term::all(goals.iter().cloned().chain([when.clone()]));
                rules.extend(of_case(unfolder, schema, &act, condition, effects)?);
            }
            goals.push(not(unfolder.apart(&when, &kept)));
        }
    }
    Ok(rules)
}

fn of_case(
    unfolder: &mut Unfolder,
    schema: &ActionSchema,
    act: &Term,
    condition: Term,
    written: &[Term],
) -> Result<Vec<Rule>, String> {
    let (mut plain, mut each, mut things, mut classes) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let mut read = unfolder.theory.depends_on(&condition);
    for effect in written {
        match effect.parts() {
            ("forall", [when, then]) => {
                read.extend(unfolder.theory.depends_on(when));
                each.extend(unfolder.unfold(when)?.into_iter().map(|way| (way, Effects::of(then.args()))))
            }
            ("new", [thing, class]) => {
                plain.push(Term::new("kind", [thing.clone(), class.clone()]));
                things.push(thing.clone());
                classes.push(class.clone());
            }
            _ => plain.push(effect.clone()),
        }
    }
    let mut effects = Effects::of(&plain);
    let recipe = (!classes.is_empty()).then(|| Term::new(&schema.act, classes));
    let mut batch = Branch::default();
    if let Some(recipe) = &recipe {
        let (uses, made) = (Term::var("Uses_"), |uses: Term| Term::new(MADE, [recipe.clone(), uses]));
        batch.goals =
            vec![made(uses.clone()), Term::new(BATCH, [recipe.clone(), uses.clone(), Term::list(things)])];
        batch.fluents = vec![made(uses.clone())];
        effects.adds.push(made(Term::new("+", [uses.clone(), Term::Int(1)])));
        effects.deletes.push(made(uses));
    }
    let mut branches = unfolder.unfold(&condition)?;
    branches.retain(|branch| !branch.goals.contains(&Term::atom("false")));
    let reads = read.into_iter().map(|predicate| predicate.name).chain(["kind".into(), MADE.into()]);
    let reads: BTreeSet<Name> = reads.collect();
    let rule = |when: Branch| Rule {
        act: act.clone(),
        condition: condition.clone(),
        when: if recipe.is_some() { when.and(&batch).with_query() } else { when },
        effects: effects.clone(),
        each: each.clone(),
        reads: reads.clone(),
        recipe: recipe.clone(),
        timing: schema.timing,
    };
    Ok(branches.into_iter().map(rule).collect())
}

impl Effects {
    fn of(written: &[Term]) -> Self {
        let (deletes, adds): (Vec<Term>, Vec<Term>) =
            written.iter().cloned().partition(|effect| effect.parts().0 == "not");
        let mut deletes: Vec<Term> = deletes.iter().flat_map(Term::args).cloned().collect();
        // Whatever is moved leaves where it was.
        let moved = adds.iter().filter(|fact| matches!(fact.parts(), ("in", [_, _])));
        deletes.extend(moved.map(|fact| Term::new("in", [fact.args()[0].clone(), Term::var("_")])));
        Self { adds, deletes }
    }
}

/// Those of `effects` that matter, with each `destroy` as the facts that it removes.
fn mattering(fluents: &BTreeSet<Predicate>, effects: &[Term], now: i64) -> Vec<Term> {
    let mut kept = Vec::new();
    for effect in effects.iter().filter(|effect| changed(effect).iter().any(|own| fluents.contains(own))) {
        match effect.parts() {
            ("destroy", [thing]) => {
                let kind = Predicate::new("kind", 2);
                let about = fluents.iter().filter(|own| own.arity > 0 && own.name != CONSENT).chain([&kind]);
                kept.extend(about.map(|Predicate { name, arity }| {
                    let args = [thing.clone()].into_iter().chain((1..*arity).map(|_| Term::var("_")));
                    Term::new("not", [Term::new(name, args)])
                }));
            }
            ("forall", [when, then]) => kept
                .push(Term::new("forall", [when.clone(), Term::list(mattering(fluents, then.args(), now))])),
            _ => kept.push(effect.replaced(&|part| (*part == Term::atom("tick")).then_some(Term::Int(now)))),
        }
    }
    kept
}

/// With only the effects that matter, and without the last cases if they then differ only in their telling.
fn cases(fluents: &BTreeSet<Predicate>, schema: &ActionSchema, now: i64) -> Vec<(Term, Vec<Term>)> {
    let cases = schema.cases.iter().map(|(when, effects)| (when.clone(), mattering(fluents, effects, now)));
    let mut cases: Vec<(Term, Vec<Term>)> = cases.collect();
    while let [.., (_, special), (_, plain)] = &cases[..]
        && special == plain
    {
        cases.remove(cases.len() - 2);
    }
    cases
}
