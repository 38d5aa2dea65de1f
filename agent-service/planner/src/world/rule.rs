//! Compiles an action into rules: one for each way of wording it, each case and each branch.

use std::collections::BTreeSet;

use troupe_language::ParamKind;
use troupe_logic::{Name, Predicate, Term};
use troupe_model::{ActionSchema, Definitions, Signature};

use super::formula::{Branch, Unfolder};

/// Holds of what a plan may take for an argument.
pub(super) const IN_PLAY: &str = "$play";

/// What the standard library's `perceives` comes to, for whatever is at most one thing deep.
const WITHIN_REACH: &str = "Thing = Here ; door(Here, _, Thing), not hidden(Thing) ; in(Thing, Here), not hidden(Thing) ; \
    in(Thing, Holder), in(Holder, Here), not hidden(Thing), not shut(Holder)";

#[derive(Debug, Clone)]
pub(super) struct Rule {
    pub act: Term,
    pub when: Branch,
    pub adds: Vec<Term>,
    pub deletes: Vec<Term>,
}

/// The predicate whose facts an effect changes.
pub(super) fn changed(effect: &Term) -> Option<Predicate> {
    match effect.parts() {
        ("not", [fact]) => fact.predicate(),
        ("destroy", [_]) => Some(Predicate::new("in", 2)),
        _ => effect.predicate(),
    }
}

/// The actions that a planner must ignore, each with the reason.
pub fn ungroundable(definitions: &Definitions, schemas: &[ActionSchema]) -> Vec<(Name, String)> {
    let fluents = schemas.iter().flat_map(ActionSchema::effects).filter_map(changed).collect();
    let why = |schema| compile(&mut Unfolder::new(&definitions.theory, &fluents), definitions, schema).err();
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

pub(super) fn compile(
    unfolder: &mut Unfolder<'_>,
    definitions: &Definitions,
    schema: &ActionSchema,
) -> Result<Vec<Rule>, String> {
    let signature = definitions.action(&schema.act).ok_or("this world has no such action")?;
    let cases = cases(unfolder.fluents, schema)?;
    let wordings = Some(wordings(signature, schema))
        .filter(|wordings| !wordings.is_empty())
        .ok_or("it takes words or a number")?;
    let (actor, here) = (Term::var("Actor"), Term::var("Here_"));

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
        let needs = decided(&schema.needs);
        let mut goals =
            vec![Term::new("in", [actor.clone(), schema.place.as_ref().map_or(here.clone(), Term::from)])];
        goals.extend(schema.place.iter().map(|place| Term::new("=", [here.clone(), place.into()])));
        for param in given.iter().map(|param| &signature.params[*param]) {
            let variable = Term::var(&param.name);
            match &param.kind {
                ParamKind::Thing(class) => {
                    let reach: Term = WITHIN_REACH.parse().expect("it is well formed");
                    let reach =
                        unfolder.apart(&reach, &["Thing".into(), "Here".into()]).replaced(
                            &|part| match part {
                                Term::Var(name) if name == "Thing" => Some(variable.clone()),
                                Term::Var(name) if name == "Here" => Some(here.clone()),
                                _ => None,
                            },
                        );
                    goals.extend([
                        Term::new("type", [variable.clone(), class.into()]),
                        Term::new(IN_PLAY, [variable]),
                        reach,
                    ]);
                }
                ParamKind::Choice(words) => {
                    goals.push(Term::new("member", [variable, Term::list(words.iter().map(Term::from))]))
                }
                _ if needs.variables().contains(&param.name) => {}
                _ => return Err(format!("nothing in its `needs` says what `{}` may be", param.name)),
            }
        }
        goals.push(needs.clone());
        let (mut kept, not) = (params.clone(), |term: Term| Term::new("not", [term]));
        kept.push("Actor".into());
        goals.extend(
            schema
                .refusals
                .iter()
                .map(|refusal| not(unfolder.apart(&decided(refusal), &kept)))
                .collect::<Vec<_>>(),
        );
        kept.extend(needs.variables());

        let args = (0..given.last().map_or(0, |last| last + 1))
            .map(|param| Term::var(if given.contains(&param) { &params[param] } else { "_" }));
        let act = Term::new(&schema.act, args);
        for (when, effects) in &cases {
            let when = decided(when);
            for branch in unfolder.unfold(&Term::all(goals.iter().cloned().chain([when.clone()])))? {
                let (deletes, adds): (Vec<Term>, Vec<Term>) =
                    effects.iter().cloned().partition(|effect| effect.parts().0 == "not");
                let mut deletes: Vec<Term> = deletes.iter().map(|effect| effect.args()[0].clone()).collect();
                // Whatever is moved leaves where it was.
                let moved = adds.iter().filter(|fact| matches!(fact.parts(), ("in", [_, _])));
                deletes.extend(moved.map(|fact| Term::new("in", [fact.args()[0].clone(), Term::var("_")])));
                if !effects.is_empty() && !branch.goals.contains(&Term::atom("false")) {
                    rules.push(Rule { act: act.clone(), when: branch, adds, deletes });
                }
            }
            goals.push(not(unfolder.apart(&when, &kept)));
        }
    }
    Ok(rules)
}

/// With only the effects that matter, and without the last cases if they then differ only in their telling.
fn cases(fluents: &BTreeSet<Predicate>, schema: &ActionSchema) -> Result<Vec<(Term, Vec<Term>)>, String> {
    let effect = |effect: &Term| match effect.parts() {
        ("new", [_, _]) => Some(Err("it makes a new thing".to_string())),
        ("make_move", [_, _, _, _]) => Some(Err("it is a move in a game".into())),
        ("forall", [_, _]) => Some(Err("it has the effect `forall`".into())),
        _ if changed(effect).is_none_or(|predicate| !fluents.contains(&predicate)) => None,
        ("destroy", [thing]) => {
            Some(Ok(Term::new("not", [Term::new("in", [thing.clone(), Term::var("_")])])))
        }
        (_, args) if args.contains(&Term::atom("tick")) => Some(Err("it depends on the time".into())),
        _ => Some(Ok(effect.clone())),
    };
    let cases = schema.cases.iter().map(|(when, effects)| {
        Ok((when.clone(), effects.iter().filter_map(effect).collect::<Result<_, String>>()?))
    });
    let mut cases: Vec<(Term, Vec<Term>)> = cases.collect::<Result<_, String>>()?;
    while let [.., (_, special), (_, plain)] = &cases[..]
        && special == plain
    {
        cases.remove(cases.len() - 2);
    }
    Ok(cases)
}
