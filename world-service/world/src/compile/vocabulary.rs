//! The first pass over a pack: the words that it defines, which the second pass checks against.

use std::collections::BTreeSet;

use troupe_diagnostics::{Code, KeyPath, Mistakes};
use troupe_language::{Param, ParamKind, Part, Piece, Wording, pieces, words};
use troupe_logic::{Clause, Name, Ontology, Predicate, Term, Theory, parse_clauses};
use troupe_model::{Definitions, Signature};
use troupe_vocabulary::{Compiler, MEMORY_FACTS, MINDS_FACTS, Reader};

use crate::spec::{ActionSpec, WorldSpec};

/// The facts that the world keeps for itself.
const OWN: &[(&str, usize)] = &[
    ("annotated", 2),
    ("away", 2),
    ("barred", 3),
    ("beat", 2),
    ("called", 2),
    ("door", 3),
    ("ended", 3),
    ("entrance", 2),
    ("exit", 3),
    ("icon", 2),
    ("in", 2),
    ("kind", 2),
    ("moves", 2),
    ("position", 3),
    ("preposition", 2),
    ("pronoun", 2),
    ("role", 2),
    ("spot", 2),
    ("status", 2),
    ("suits", 2),
    ("way", 3),
];

/// The rules that the world proves even if no condition names them.
const ASKED: [&str; 5] = ["hidden", "listens", "perceives", "shows", "way"];

/// The library's rules that read `appointment`. The world proves them too, by the routine alone.
const DAILY_LIFE: [&str; 3] = ["at_leisure", "bedtime", "due"];

const MAX_MOODS: usize = 64;
const USUAL_DURATION_MS: u32 = 1500;

pub(super) struct Declared {
    pub definitions: Definitions,
    pub predicates: BTreeSet<Predicate>,
    /// Those of `[predicate]` that no written fact, effect, rule or engine makes true.
    pub unstated: BTreeSet<Predicate>,
    pub atoms: BTreeSet<Name>,
    pub last_resorts: Vec<(usize, Wording)>,
}

/// Syntax errors are passed over here, and reported by the second pass.
pub(super) fn declare(spec: &WorldSpec, mistakes: &mut Mistakes) -> Declared {
    let parents = |name: &Name, is: &[Name]| {
        if is.is_empty() && name != "entity" { vec!["thing".into()] } else { is.to_vec() }
    };
    let mut theory = Theory::new(Ontology::new(
        spec.class.iter().map(|(name, class)| (name.clone(), parents(name, &class.is))),
    ));
    for text in spec.rules.values() {
        parse_clauses(text).0.into_iter().for_each(|(clause, _)| theory.add(clause));
    }
    spec.role.iter().flat_map(|(name, role)| role.rules(name)).for_each(|clause| theory.add(clause));
    for (id, place) in &spec.place {
        for (way, exit) in place.exits.iter().filter(|(_, exit)| exit.when.is_some() || exit.door.is_some()) {
            let when = exit.when.iter().filter_map(|text| text.parse().ok());
            let body = Term::all(when.chain(exit.door.iter().map(|door| Term::new("open", [door.into()]))));
            let head = Term::new("way", [id.into(), way.into(), (&exit.to).into()]);
            Clause::from_term(&Term::new(":-", [head, body]))
                .into_iter()
                .for_each(|clause| theory.add(clause));
        }
    }
    let mut actions: Vec<Signature> =
        spec.action.iter().map(|(act, action)| signature(act, action, mistakes)).collect();
    let last_resorts = super::last_resorts::extract(spec, &mut actions, mistakes);
    super::recounts::add(spec, &mut actions, mistakes);

    let parsed = |text: &String| text.parse::<Term>().map_or(Vec::new(), |all| all.conjuncts().to_vec());
    let spots = || spec.place.values().flat_map(|place| &place.spot);
    let things = spec.thing.values().chain(spec.class.values()).map(|thing| &thing.facts);
    let about = things
        .chain(spec.place.values().map(|place| &place.facts))
        .chain(spots().map(|(_, spot)| &spot.facts))
        .chain(spec.cast.values().map(|member| &member.facts));
    let about = about.flatten().flat_map(parsed).map(|fact| {
        Term::new(fact.parts().0, [Term::var("_")].into_iter().chain(fact.args().iter().cloned()))
    });
    let effects = spec
        .action
        .values()
        .flat_map(|action| action.case.values().map(|case| &case.then).chain([&action.then]));
    let effects = effects.flatten().flat_map(parsed).flat_map(|effect| match effect.parts() {
        ("forall", [_, then]) => then.conjuncts().to_vec(),
        _ => vec![effect],
    });
    let added = effects.filter(|effect| {
        !matches!(effect.parts(), ("not" | "destroy", [_]) | ("new", [_, _]) | ("make_move", [_, _, _, _]))
    });
    let heads = theory.clauses().map(|clause| clause.head().clone());
    let stated: Vec<Term> =
        about.chain(spec.facts.iter().flat_map(parsed)).chain(added).chain(heads).collect();

    let written: BTreeSet<Predicate> = stated.iter().filter_map(Term::predicate).collect();
    let unstated = spec.predicate.iter().filter(|(name, _)| !spec.engine.contains_key(*name));
    let unstated = unstated.map(|(name, arity)| Predicate::new(name, *arity));
    let unstated = unstated.filter(|predicate| !written.contains(predicate)).collect();

    let declared = OWN
        .iter()
        .copied()
        .chain(MINDS_FACTS.map(|name| (name, if name == "senses" { 3 } else { 2 })))
        .chain(spec.predicate.iter().chain(&spec.engine).map(|(name, arity)| (name.as_str(), *arity)));
    let mut predicates: BTreeSet<Predicate> =
        declared.map(|(name, arity)| Predicate::new(name, arity)).chain(written).collect();
    let of_memory = MEMORY_FACTS.map(|(name, arity)| Predicate::new(name, arity));
    theory.leave_to_host(of_memory.into_iter().filter(|one| predicates.insert(one.clone())));
    let appointment = Predicate::new("appointment", 2);
    if !spec.engine.contains_key(&appointment.name)
        && stated.iter().all(|fact| fact.predicate().as_ref() != Some(&appointment))
    {
        theory.mark_as_hosts(&[appointment], &DAILY_LIFE);
    }
    let mut atoms: BTreeSet<Name> =
        ["he", "she", "it", "they", "nobody", "lost", "drawn", "tick"].map(Name::from).into();
    atoms.extend(
        spec.place.keys().chain(spec.thing.keys()).chain(spec.cast.keys()).chain(spec.class.keys()).cloned(),
    );
    atoms.extend(spec.occasion.keys().cloned());
    let beats = spec.scenario.iter().flat_map(|(name, beats)| beats.keys().chain([name]));
    atoms.extend(
        spots()
            .map(|(id, _)| id)
            .chain(beats)
            .chain(spec.temper.keys())
            .chain(spec.percept.keys())
            .chain(spec.role.keys())
            .cloned(),
    );
    let ways = spec.place.values().flat_map(|place| place.exits.keys());
    atoms.extend(spec.action.keys().chain(ways).cloned());
    let duties = spec.response.values().chain(spec.thread.values()).filter_map(|duty| duty.role.clone());
    atoms.extend(spec.cast.values().flat_map(|member| member.role.clone()).chain(duties));
    // A fact's subject, and a value that is an id, must be defined elsewhere, or a slip would define it.
    let values = stated
        .iter()
        .filter(|fact| !matches!(fact.parts().0, "in" | "spot" | "unlocks" | "keeps"))
        .flat_map(|fact| fact.args().iter().skip(1));
    for value in values.chain(theory.clauses().flat_map(|clause| clause.head().args())) {
        value.walk(&mut |term| atoms.extend(term.as_atom().cloned()));
    }
    // `weather(rain)` at the start is about nothing, unless `rain` looks like a slip for an id.
    let ids = || spec.place.keys().chain(spec.thing.keys()).chain(spec.cast.keys()).map(Name::as_str);
    let is_id = |name: &Name| {
        spec.place.contains_key(name) || spec.thing.contains_key(name) || spec.cast.contains_key(name)
    };
    let mut of_values = BTreeSet::<Name>::new();
    for fact in spec.facts.iter().flat_map(parsed) {
        if let (name, [Term::Atom(first), ..]) = fact.parts()
            && !(of_values.contains(name) || is_id(first))
            && mistakes.slip(first, ids()).is_none()
        {
            of_values.insert(name.into());
        }
    }
    let firsts = stated
        .iter()
        .filter(|fact| of_values.contains(fact.parts().0))
        .filter_map(|fact| fact.args().first()?.as_atom());
    atoms.extend(firsts.cloned());
    for param in actions.iter().flat_map(|action| &action.params) {
        if let ParamKind::Choice(choices) = &param.kind {
            atoms.extend(choices.iter().cloned());
        }
    }
    let ids = spec.place.keys().chain(spec.thing.keys()).chain(spec.cast.keys()).chain(spec.occasion.keys());
    let words = atoms.iter().chain(predicates.iter().map(|predicate| &predicate.name));
    let ids: BTreeSet<Name> = ids.chain(spots().map(|(id, _)| id)).cloned().collect();
    let definitions = Definitions {
        words: words.filter(|word| !ids.contains(*word)).cloned().collect(),
        ids,
        moods: spec.mood.clone().into_iter().collect(),
        tempers: spec.temper.clone().into_iter().collect(),
        topics: spec.added_classes(),
        percepts: spec.percept.keys().cloned().collect(),
        mood_for: spec.moods_by_purpose(),
        phrasebook: spec.compiled_phrasebook(),
        colours: spec.colours(),
        actions,
        theory,
    };
    Declared { unstated, predicates, atoms, definitions, last_resorts }
}

/// Checks the tables that define words.
pub(super) fn check(compiler: &mut Compiler<'_>, spec: &WorldSpec) {
    for (name, text) in &spec.rules {
        let path = KeyPath::of(&["rules", name]);
        let (clauses, errors) = parse_clauses(text);
        errors.into_iter().for_each(|error| compiler.syntax(&path, error));
        for (clause, _) in clauses {
            let is_worlds = ASKED.contains(&clause.head().parts().0);
            compiler.check_uses(
                &path,
                text,
                clause.body(),
                if is_worlds { Reader::World } else { Reader::Rule },
            );
        }
    }
    spec.role.iter().for_each(|(name, role)| role.check(compiler, name));
    for (name, lowest) in &spec.mood {
        let path = KeyPath::of(&["mood", name]);
        compiler.id(&path, name);
        if ![0, -100].contains(lowest) {
            compiler
                .mistakes
                .add(Code::OutOfRange, &path, "a mood starts at 0 or at -100")
                .help("write 0 or -100");
        }
    }
    if spec.mood.len() > MAX_MOODS {
        let message = format!("a world may have at most {MAX_MOODS} moods");
        compiler
            .mistakes
            .add(Code::OutOfRange, &KeyPath::of(&["mood"]), message)
            .in_key()
            .help("join some of them");
    }
    for (name, _) in spec.engine.iter().filter(|(name, _)| !["in", "spot", "role"].contains(&name.as_str())) {
        if OWN.iter().map(|(own, _)| own).chain(&MINDS_FACTS).any(|own| name == *own) {
            let mistake = compiler.mistakes.add(
                Code::Clash,
                &KeyPath::of(&["engine", name]),
                format!("the world keeps `{name}` for itself"),
            );
            mistake.in_key().help("of the world's own facts, an engine may have `in`, `spot` and `role`");
        }
    }
    for (name, mood) in &spec.temper {
        compiler.mood(&KeyPath::of(&["temper", name]), mood);
    }
}

fn signature(act: &Name, spec: &ActionSpec, mistakes: &mut Mistakes) -> Signature {
    let path = KeyPath::of(&["action", act]);
    let mut params = Vec::new();
    for (index, arg) in spec.args.iter().enumerate() {
        param(&mut params, arg, &path.key("args").index(index), mistakes);
    }
    let untyped = params.len();
    let wordings =
        spec.typed.iter().enumerate().filter_map(|(index, text)| {
            wording(&mut params, text, &path.key("typed").index(index), mistakes)
        });
    let wordings: Vec<Wording> = wordings.collect();
    let params = params.into_iter().enumerate().map(|(index, (name, kind))| {
        let is_typed =
            index >= untyped || wordings.iter().any(|wording| wording.0.contains(&Part::Param(index)));
        Param {
            name,
            kind: kind.unwrap_or(if is_typed { ParamKind::Thing("entity".into()) } else { ParamKind::Any }),
        }
    });
    let params = params.collect();
    Signature {
        act: act.clone(),
        params,
        classes: spec.is.clone(),
        wordings,
        last_resorts: Vec::new(),
        takes_ms: spec.takes_ms.unwrap_or(USUAL_DURATION_MS),
        recounts: Vec::new(),
    }
}

/// `params` gains each parameter of the wording that it lacks.
pub(super) fn wording(
    params: &mut Vec<(Name, Option<ParamKind>)>,
    text: &str,
    path: &KeyPath,
    mistakes: &mut Mistakes,
) -> Option<Wording> {
    let pieces = pieces(text).map_err(|at| {
        mistakes
            .add(Code::Wording, path, "this brace has no partner")
            .within(at..at + 1)
            .help("write `{Thing:class}`");
    });
    let mut parts = Vec::new();
    for (_, piece) in pieces.ok()? {
        match piece {
            Piece::Plain(plain) => {
                parts.extend(words(plain).into_iter().map(|word| Part::Word(word.text.into())))
            }
            Piece::Braced(inside) => parts.push(Part::Param(param(params, inside, path, mistakes)?)),
        }
    }
    if parts.is_empty() {
        mistakes.add(Code::Missing, path, "this wording is empty").help("write what a player types");
    }
    Some(Wording(parts))
}

/// The index of the parameter written as `Name` or `Name:class`, which is added if it is new.
fn param(
    params: &mut Vec<(Name, Option<ParamKind>)>,
    written: &str,
    path: &KeyPath,
    mistakes: &mut Mistakes,
) -> Option<usize> {
    let (name, kind) = match written.split_once(':') {
        Some((name, kind)) => (Name::from(name.trim()), Some(ParamKind::from(kind.trim()))),
        None => (Name::from(written), None),
    };
    if !name.is_variable() || name == "_" || name == "Actor" {
        let help = "start it with a capital letter, as in `{Thing:door}`; `Actor` is taken";
        mistakes.add(Code::Wording, path, format!("\"{name}\" cannot name an argument")).help(help);
        return None;
    }
    let index = params.iter().position(|(other, _)| *other == name).unwrap_or_else(|| {
        params.push((name.clone(), None));
        params.len() - 1
    });
    match (&params[index].1, kind) {
        (Some(old), Some(new)) if *old != new => {
            let message = format!("`{name}` is both `{old}` and `{new}`");
            mistakes
                .add(Code::Clash, path, message)
                .help("give its class once, and write just its name elsewhere");
        }
        (_, Some(new)) => params[index].1 = Some(new),
        (_, None) => {}
    }
    Some(index)
}
