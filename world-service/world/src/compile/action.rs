//! Compiles an action: what it needs, what it changes, and how it is told.

use std::collections::{BTreeMap, BTreeSet};

use troupe_diagnostics::{Code, KeyPath};
use troupe_language::{ParamKind, Template, escaped};
use troupe_logic::{Name, Query, Term, Topic, Use, uses};
use troupe_model::{Id, Mood, Signature};
use troupe_vocabulary::{Compiler, Reader};

use super::entities::{check_place, prose};
use crate::spec::{ActionSpec, CaseSpec, Doer, WorldSpec};

pub(crate) struct Action {
    pub by: Doer,
    pub place: Option<Id>,
    /// All of `needs` together.
    pub condition: Query,
    pub needs: Vec<Need>,
    pub refusals: Vec<(Query, Template)>,
    /// The last is the plain case, which always applies.
    pub cases: Vec<Case>,
    pub show: Option<Name>,
    pub advice: Option<String>,
    pub target_advice: Option<String>,
    pub target_feels: Mood,
    pub trigger: Option<Trigger>,
    /// The arguments whose kind is `word`.
    pub words: Vec<Name>,
    /// The arguments that a player must perceive in order to name.
    pub things: Vec<Name>,
}

pub(crate) struct Need {
    /// Holds when the needs before this one are met and it is not.
    pub unmet: Query,
    /// Holds when it is met, and so are those before it.
    pub met: Query,
    pub reply: Template,
}

pub(crate) struct Case {
    pub when: Query,
    /// Besides the action's.
    pub classes: Vec<Name>,
    pub effects: Vec<Effect>,
    pub tell: Vec<Template>,
    pub arrive: Option<Template>,
    pub feels: Mood,
}

#[derive(Clone)]
pub(crate) enum Effect {
    Add(Term),
    /// Removes every fact that fits.
    Remove(Term),
    New {
        variable: Name,
        class: Name,
    },
    Destroy(Term),
    /// Makes the move that was typed at a game's table, and names it and its telling.
    Move {
        table: Term,
        typed: Term,
        name: Name,
        told: Name,
    },
    /// Adds and removes facts for every proof of `when`.
    Each {
        when: Query,
        effects: Vec<Effect>,
    },
}

impl Case {
    /// Its effects, with those of each `forall` in its place.
    pub fn possible_effects(&self) -> impl Iterator<Item = &Effect> {
        self.effects.iter().flat_map(|effect| match effect {
            Effect::Each { effects, .. } => &effects[..],
            _ => std::slice::from_ref(effect),
        })
    }
}

/// What makes an action happen with no actor.
pub(crate) struct Trigger {
    pub when: Query,
    /// Each set of values for these has a timer of its own.
    pub variables: Vec<Name>,
    pub topics: BTreeSet<Topic>,
    pub after: u32,
    pub every: Option<u32>,
}

/// The indexes of the automatic actions that a change on each topic may set off or stop.
pub(super) fn by_topic(actions: &[Action]) -> BTreeMap<Topic, Vec<usize>> {
    let mut found: BTreeMap<Topic, Vec<usize>> = BTreeMap::new();
    for (index, action) in actions.iter().enumerate() {
        for topic in action.trigger.iter().flat_map(|trigger| &trigger.topics) {
            found.entry(topic.clone()).or_default().push(index);
        }
    }
    found
}

impl Action {
    pub(super) fn compile(
        compiler: &mut Compiler<'_>,
        world: &WorldSpec,
        spec: &ActionSpec,
        signature: &Signature,
    ) -> Self {
        let path = KeyPath::of(&["action", &signature.act]);
        compiler.id(&path, &signature.act);
        for param in &signature.params {
            let ParamKind::Thing(class) = &param.kind else { continue };
            let written = |texts: &[String]| texts.iter().position(|text| text.contains(class.as_str()));
            match (written(&spec.args), written(&spec.typed)) {
                (Some(index), _) => compiler.class(&path.key("args").index(index), class, &spec.args[index]),
                (_, Some(index)) => {
                    compiler.class(&path.key("typed").index(index), class, &spec.typed[index])
                }
                _ => {}
            }
        }
        spec.place.iter().for_each(|place| check_place(compiler, world, &path.key("in"), place));
        let trigger = trigger(compiler, &path, spec);
        let mut bound: Vec<Name> = signature.params.iter().map(|param| param.name.clone()).collect();
        bound.extend(
            trigger.as_ref().map_or_else(|| vec!["Actor".into()], |trigger| trigger.variables.clone()),
        );
        let refusals = spec.case.iter().filter(|(_, case)| case.refuse.is_some());
        let refusals = refusals
            .map(|(name, case)| refusal(compiler, &path.key("case").key(name), case, &bound))
            .collect();
        let (condition, needs) = needs(compiler, &path.key("needs"), spec, &mut bound);

        let plain = CaseSpec {
            then: spec.then.clone(),
            tell: spec.tell.clone(),
            arrive: spec.arrive.clone(),
            feels: spec.feels.clone(),
            ..CaseSpec::default()
        };
        let plain = case(compiler, &path, &plain, &mut bound);
        let mut cases = Vec::new();
        for (name, special) in spec.case.iter().filter(|(_, case)| case.refuse.is_none()) {
            let own = case(compiler, &path.key("case").key(name), special, &mut bound.clone());
            cases.push(Case {
                when: own.when,
                classes: own.classes,
                effects: [plain.effects.clone(), own.effects].concat(),
                tell: if own.tell.is_empty() { plain.tell.clone() } else { own.tell },
                arrive: own.arrive.or(plain.arrive.clone()),
                feels: if own.feels.is_empty() { plain.feels.clone() } else { own.feels },
            });
        }
        cases.push(plain);
        if let Some(show) =
            spec.show.as_ref().filter(|show| !matches!(show.as_str(), "inventory" | "help" | "spots" | "who"))
        {
            compiler.check_bound(&path.key("show"), show, std::slice::from_ref(show), &bound);
        }
        if trigger.is_none()
            && !spec.quiet
            && spec.tell.is_empty()
            && spec.show.is_none()
            && spec.case.values().all(|case| case.when.is_some() || case.tell.is_empty())
        {
            let help = "give it a `tell`, such as \"{actor} {ring} the bell.\"";
            compiler
                .mistakes
                .add(Code::Missing, &path, "nobody would be told of this action")
                .in_key()
                .help(help);
        }
        let words = signature.params.iter().filter(|param| param.kind == ParamKind::Word);
        let things = signature.params.iter().filter(|param| matches!(param.kind, ParamKind::Thing(_)));
        Self {
            by: match spec.by {
                _ if trigger.is_some() => Doer::World,
                by => by,
            },
            things: things.map(|param| param.name.clone()).collect(),
            place: spec.place.clone(),
            condition,
            needs,
            refusals,
            cases,
            show: spec.show.clone(),
            advice: spec.advise.as_deref().map(prose),
            target_advice: spec.target_advise.as_deref().map(prose),
            target_feels: compiler.feels(&path.key("target_feels"), &spec.target_feels),
            trigger,
            words: words.map(|param| param.name.clone()).collect(),
        }
    }
}

fn trigger(compiler: &mut Compiler<'_>, path: &KeyPath, spec: &ActionSpec) -> Option<Trigger> {
    let fires = spec.when.is_some() || spec.every.is_some() || spec.after.is_some();
    if fires && !spec.typed.is_empty() {
        let help = "`when`, `after` and `every` are for what happens by itself; a typed action's conditions go in `needs`";
        compiler
            .mistakes
            .add(Code::Clash, path, "this action is both typed and automatic")
            .in_key()
            .help(help);
        return None;
    }
    if !fires && spec.typed.is_empty() && spec.by != Doer::World {
        let help = "give it `typed`, or `when` or `every` to make it happen by itself";
        compiler.mistakes.add(Code::Missing, path, "nothing can start this action").in_key().help(help);
    }
    spec.every
        .iter()
        .for_each(|every| compiler.mistakes.check_range(&path.key("every"), *every, 1..=u32::MAX.into()));
    let when = compiler.condition(&path.key("when"), spec.when.as_deref(), Reader::World);
    fires.then(|| Trigger {
        variables: binds(when.term()),
        topics: compiler.topics(when.term()),
        after: spec.after.or(spec.every).unwrap_or(0),
        every: spec.every,
        when,
    })
}

/// The variables that a proof of `condition` can give values. Those only under `not` get none.
fn binds(condition: &Term) -> Vec<Name> {
    let goals = condition.conjuncts().iter().flat_map(|goal| match goal.parts() {
        ("not", [_]) => &[],
        ("count", [_, total]) => std::slice::from_ref(total),
        _ => std::slice::from_ref(goal),
    });
    Term::list(goals.cloned()).variables()
}

fn needs(
    compiler: &mut Compiler<'_>,
    path: &KeyPath,
    spec: &ActionSpec,
    bound: &mut Vec<Name>,
) -> (Query, Vec<Need>) {
    let not = |term: &Term| Term::new("not", [term.clone()]);
    let (mut met, mut needs) = (Term::TRUE, Vec::new());
    for (index, need) in spec.needs.iter().enumerate() {
        let path = path.index(index);
        if need.that.is_some() == need.not.is_some() {
            compiler
                .mistakes
                .add(Code::Clash, &path, "a need has one condition")
                .help("give it either `that` or `not`");
        }
        let that = compiler.condition(&path.key("that"), need.that.as_deref(), Reader::World).term().clone();
        let barred = compiler.condition(&path.key("not"), need.not.as_deref(), Reader::World).term().clone();
        // A `not` that never holds is a guard that is never needed, which does no harm.
        compiler.seen.conditions.pop_if(|_| need.not.is_some());
        let (holds, fails) =
            if need.that.is_some() { (that.clone(), not(&that)) } else { (not(&barred), barred) };
        let reply = need
            .otherwise
            .clone()
            .unwrap_or_else(|| escaped(&compiler.definitions.phrasebook.refuse_unmet()));
        let reply =
            compiler.template(&path.key("else"), &prose(&reply), &[bound.clone(), binds(&fails)].concat());
        let unmet = Query::new(Term::all([met.clone(), fails]));
        bound.extend(binds(&holds));
        met = Term::all([met, holds]);
        needs.push(Need { unmet, met: Query::new(met.clone()), reply });
    }
    (Query::new(met), needs)
}

fn refusal(
    compiler: &mut Compiler<'_>,
    path: &KeyPath,
    spec: &CaseSpec,
    bound: &[Name],
) -> (Query, Template) {
    if spec.then.is_some() || !spec.tell.is_empty() {
        let help = "a case has either `refuse`, or `then` and `tell`";
        compiler
            .mistakes
            .add(Code::Clash, &path.key("refuse"), "a refused act changes nothing")
            .in_key()
            .help(help);
    }
    let when = compiler.condition(&path.key("when"), spec.when.as_deref(), Reader::World);
    let text = prose(spec.refuse.as_deref().unwrap_or_default());
    let reply = compiler.template(&path.key("refuse"), &text, &[bound, &binds(when.term())].concat());
    (when, reply)
}

fn case(compiler: &mut Compiler<'_>, path: &KeyPath, spec: &CaseSpec, bound: &mut Vec<Name>) -> Case {
    let when = compiler.condition(&path.key("when"), spec.when.as_deref(), Reader::World);
    bound.extend(binds(when.term()));
    let effects =
        spec.then.as_ref().map_or_else(Vec::new, |text| effects(compiler, &path.key("then"), text, bound));
    let mut told =
        |path: KeyPath, text: &str| compiler.template(&path, &prose(text).replace('\n', " "), bound);
    let tell =
        spec.tell.iter().enumerate().map(|(index, text)| told(path.key("tell").index(index), text)).collect();
    let arrive = spec.arrive.as_ref().map(|text| told(path.key("arrive"), text));
    Case {
        when,
        classes: spec.is.clone(),
        effects,
        tell,
        arrive,
        feels: compiler.feels(&path.key("feels"), &spec.feels),
    }
}

fn effects(compiler: &mut Compiler<'_>, path: &KeyPath, text: &str, bound: &mut Vec<Name>) -> Vec<Effect> {
    let Some(then) = compiler.term(path, text) else { return Vec::new() };
    listed_effects(compiler, path, text, &then, bound)
}

fn listed_effects(
    compiler: &mut Compiler<'_>,
    path: &KeyPath,
    text: &str,
    then: &Term,
    bound: &mut Vec<Name>,
) -> Vec<Effect> {
    let is_fact = |term: &Term| term.name().is_some() && uses(term) == [Use::Goal(term)];
    let mut effects = Vec::new();
    for effect in then.conjuncts() {
        effects.push(match effect.parts() {
            ("new", [Term::Var(variable), Term::Atom(class)]) => {
                compiler.class(path, class, text);
                bound.push(variable.clone());
                Effect::New { variable: variable.clone(), class: class.clone() }
            }
            ("make_move", [table, typed, Term::Var(name), Term::Var(told)]) => {
                compiler.check_bound(
                    path,
                    text,
                    &Term::list([table.clone(), typed.clone()]).variables(),
                    bound,
                );
                bound.extend([name.clone(), told.clone()]);
                Effect::Move {
                    table: table.clone(),
                    typed: typed.clone(),
                    name: name.clone(),
                    told: told.clone(),
                }
            }
            ("destroy", [thing]) => {
                compiler.goal(path, text, &Term::new("in", [thing.clone(), Term::var("_")]));
                Effect::Destroy(thing.clone())
            }
            ("forall", [when, then]) => {
                compiler.check_uses(path, text, when, Reader::World);
                let effects =
                    listed_effects(compiler, path, text, then, &mut [&bound[..], &binds(when)].concat());
                if !effects.iter().all(|effect| matches!(effect, Effect::Add(_) | Effect::Remove(_))) {
                    let help = "write `forall(Condition, (fact, not fact))`";
                    compiler
                        .mistakes
                        .add(Code::RuleSyntax, path, "`forall` can only add and remove facts")
                        .at_word(text, "forall")
                        .help(help);
                    continue;
                }
                Effect::Each { when: Query::new(when.clone()), effects }
            }
            ("not", [fact]) if is_fact(fact) => Effect::Remove(fact.clone()),
            (name, _) if is_fact(effect) && name != "new" => Effect::Add(effect.clone()),
            _ => {
                let help =
                    "list facts, `not` facts, `new(Thing, class)` and `destroy(Thing)`, with commas between";
                compiler
                    .mistakes
                    .add(Code::RuleSyntax, path, format!("`{effect}` is not an effect"))
                    .help(help);
                continue;
            }
        });
    }
    for effect in &effects {
        if let Effect::Add(fact) | Effect::Remove(fact) = effect {
            compiler.goal(path, text, fact);
            compiler.seen.stated.extend(fact.name().map(|name| (path.clone(), name.clone())));
            let ruled = |clause: &troupe_logic::Clause| clause.head().predicate() == fact.predicate();
            if matches!(fact.parts().0, "annotated" | "kind")
                || compiler.definitions.theory.clauses().any(ruled)
            {
                let name = fact.parts().0;
                let mistake = compiler.mistakes.add(
                    Code::Clash,
                    path,
                    format!("`{name}` is worked out, so no effect can change it"),
                );
                mistake.at_word(text, name).help("change the facts that it is worked out from, such as `in`");
            }
        }
        if let Effect::Add(term) | Effect::Destroy(term) = effect {
            let mut used = term.variables();
            term.walk(&mut |part| used.extend((*part == Term::var("_")).then(|| "_".into())));
            compiler.check_bound(path, text, &used, bound);
        }
    }
    effects
}
