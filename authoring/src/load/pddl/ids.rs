//! Gives each of a domain's names an id that is safe beside the standard library's.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use troupe_diagnostics::{Code, KeyPath, Mistake, Mistakes};
use troupe_language::capitalised;
use troupe_logic::{Name, Term, Use, uses};
use troupe_pack::{Node, Pack};
use troupe_planner::pddl::{Domain, Variable};
use troupe_world::CompiledPack;
use troupe_world::spec::WorldSpec;

/// Words that mean something else in an effect or to the rules' parser.
const RESERVED: [&str; 8] = ["destroy", "forall", "is", "make_move", "mod", "new", "not", "tabled"];

/// Each list is in the domain's order.
pub(super) struct Ids {
    /// A type that is named like one of the library's classes is that class. `object` is `entity`.
    pub classes: Vec<String>,
    pub library_classes: BTreeSet<String>,
    pub constants: Vec<String>,
    pub predicates: Vec<String>,
    /// The new ids of predicates whose own name and arity a pack has no other reason to state.
    pub displaced: BTreeMap<(String, usize), String>,
    /// Each with its variables.
    pub actions: Vec<(String, Vec<String>)>,
    /// Each derivation's variables.
    pub derivations: Vec<Vec<String>>,
}

impl Ids {
    /// A predicate or an action that is named like one of the library's does not mean the same, so it
    /// takes the domain's name as a prefix.
    pub fn new(domain: &Domain, library: &Node) -> Result<Self, Vec<Mistake>> {
        let mut scratch = Pack::new("");
        scratch.root = library.clone();
        let library: WorldSpec = scratch.read(&KeyPath::default());
        let CompiledPack { predicates: taken, definitions, .. } =
            CompiledPack::compile(&library, &mut Mistakes::default());
        let is_taken = |id: &str, arity: usize| {
            let goal = Term::new(id, (0..arity).map(|_| Term::var("_")));
            RESERVED.contains(&id)
                || uses(&goal) != [Use::Goal(&goal)]
                || taken.iter().any(|known| known.name == id && !definitions.theory.is_left_to_host(known))
        };
        let prefixed =
            |id: String, clashes: bool| if clashes { format!("{}_{id}", plain(&domain.name)) } else { id };

        let mut found = Vec::new();
        let classes = domain.types.iter().skip(1).map(|(name, kind)| (plain(name), &kind.at));
        let classes =
            ["entity".into()].into_iter().chain(checked(classes, Name::is_plain, &mut found)).collect();
        let constants = domain.constants.iter().map(|(name, constant)| (plain(name), &constant.at));
        let constants = checked(constants, |id| id.is_plain() && id != "tick", &mut found);
        let predicates = domain.predicates.iter().skip(1).map(|(name, predicate)| {
            (prefixed(plain(name), is_taken(&plain(name), predicate.arity)), &predicate.at)
        });
        let predicates: Vec<String> =
            ["=".into()].into_iter().chain(checked(predicates, Name::is_plain, &mut found)).collect();
        let is_derived = |name: &str| {
            name == "in"
                || definitions.theory.clauses().any(|rule| {
                    rule.head().parts().0 == name && definitions.theory.needs_host(rule.head()).is_none()
                })
        };
        let displaced =
            domain.predicates.iter().zip(&predicates).filter(|((name, _), _)| is_derived(&plain(name)));
        let displaced =
            displaced.map(|((name, predicate), id)| ((plain(name), predicate.arity), id.clone())).collect();
        let acts = domain.actions.iter().map(|(name, action)| {
            (prefixed(plain(name), library.action.contains_key(plain(name).as_str())), &action.at)
        });
        let acts = checked(acts, Name::is_plain, &mut found);
        let names =
            domain.actions.iter().map(|(_, action)| variables(&action.variables, action.arity, &mut found));
        let actions = acts.into_iter().zip(names).collect();
        let derivations =
            domain.derivations.iter().map(|rule| variables(&rule.variables, 0, &mut found)).collect();
        let library_classes = library.class.keys().map(Name::to_string).collect();
        if found.is_empty() {
            Ok(Self { classes, library_classes, constants, predicates, displaced, actions, derivations })
        } else {
            Err(found)
        }
    }
}

fn plain(name: &str) -> String {
    name.replace('-', "_")
}

/// `?to-room` gives `To_room`. A variable after the first `parameters` is numbered if its name is taken.
fn variables(variables: &[Variable], parameters: usize, found: &mut Vec<Mistake>) -> Vec<String> {
    let mut uses = BTreeMap::from([("Actor".to_string(), 1)]);
    let ids = variables.iter().enumerate().map(|(index, Variable { name, at, .. })| {
        let mut id = plain(&capitalised(&name[1..]));
        while index >= parameters
            && let Some(count) = uses.get_mut(&id)
        {
            *count += 1;
            id = format!("{id}_{count}");
        }
        uses.insert(id.clone(), 1);
        (id, at)
    });
    checked(ids, |id| id.is_variable() && id != "_", found)
}

fn checked<'a>(
    ids: impl Iterator<Item = (String, &'a Range<usize>)>,
    is_valid: impl Fn(&Name) -> bool,
    found: &mut Vec<Mistake>,
) -> Vec<String> {
    let mut seen = BTreeSet::new();
    let check = |(id, at): (String, &Range<usize>)| {
        let fault = if !is_valid(&id.as_str().into()) {
            let help = "rename it: start with a letter, and go on with letters, digits, `-` and `_`";
            Some((Code::BadId, format!("a pack cannot use the name \"{id}\""), help))
        } else if !seen.insert(id.clone()) {
            Some((
                Code::DefinedTwice,
                format!("in a pack, this and an earlier name are both \"{id}\""),
                "rename one of them",
            ))
        } else {
            None
        };
        if let Some((code, message, help)) = fault {
            found.push_mut(Mistake::new(code, &KeyPath::default(), message)).within(at.clone()).help(help);
        }
        id
    };
    ids.map(check).collect()
}
