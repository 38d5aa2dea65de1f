//! Turns the PDDL domain that a pack names into ordinary tables, to lie beneath the pack's own.

mod goals;
mod ids;

use std::collections::{BTreeMap, BTreeSet};

use goals::Goals;
use ids::Ids;
use troupe_diagnostics::{Code, KeyPath, Mistake};
use troupe_language::{Segment, Template, listed};
use troupe_logic::Term;
use troupe_pack::{Foreign, Node, Pack};
use troupe_planner::pddl::{Action, Derivation, Domain, Formula};

use super::source::Source;

/// `pack` must hold the standard library and nothing else yet. `key` is the value of `pddl` in
/// `world`, the pack's own tables. None means that mistakes were reported.
pub(super) fn tables(
    pack: &mut Pack,
    source: &Source,
    key: &Node,
    world: &Node,
    characters: &[&str],
) -> Option<Node> {
    let text = key.as_text().ok_or((Code::WrongType, "`pddl` names one file".to_string())).and_then(|name| {
        source.text(name).map_err(|why| (Code::Unreadable, format!("cannot read {name}: {why}")))
    });
    let text = text.map_err(|(code, message)| {
        let mut mistake = Mistake::new(code, &KeyPath::default(), message);
        mistake.help("give the path of a PDDL domain within the pack's folder");
        pack.report_on(mistake, key);
    });
    let text = text.ok()?;
    let read = Domain::read(&text.text).and_then(|domain| Ok((Ids::new(&domain, &pack.root)?, domain)));
    let file = pack.adopt(text);
    let (ids, domain) =
        read.map_err(|found| found.into_iter().for_each(|mistake| pack.report_in(mistake, file))).ok()?;
    let tables = Writer { domain: &domain, ids: &ids, file }.tables(&not_things(world, characters));
    pack.refuse_long_keys(&tables);
    refuse_old_names(pack, world, &ids);
    Some(tables)
}

/// An author who copies `at` from a problem's `:init` would otherwise state a fact that no action reads.
fn refuse_old_names(pack: &mut Pack, world: &Node, ids: &Ids) {
    let mut lists = vec![(KeyPath::of(&["facts"]), 0)];
    for table in ["thing", "class", "place", "cast"] {
        let members = world.get(&KeyPath::of(&[table])).into_iter().flat_map(Node::keys);
        lists.extend(members.map(|id| (KeyPath::of(&[table, id, "facts"]), 1)));
    }
    for (path, implied) in lists {
        for node in (0..).map_while(|index| world.get(&path.index(index))) {
            let Some(facts) = node.as_text().and_then(|text| text.parse::<Term>().ok()) else { continue };
            for (name, arguments) in facts.conjuncts().iter().map(Term::parts) {
                if let Some(id) = ids.displaced.get(&(name.into(), implied + arguments.len())) {
                    let message = format!(
                        "`{name}` is the standard library's, so the domain's actions will not see this"
                    );
                    let mut mistake = Mistake::new(Code::Clash, &KeyPath::default(), message);
                    mistake.help(format!("the domain's is named `{id}` here"));
                    pack.report_on(mistake, node);
                }
            }
        }
    }
}

/// The ids of the pack's places, spots and characters.
fn not_things<'a>(world: &'a Node, characters: &[&'a str]) -> BTreeSet<&'a str> {
    let keys = |path: &[&str]| world.get(&KeyPath::of(path)).into_iter().flat_map(Node::keys);
    let spots = keys(&["place"]).flat_map(|place| keys(&["place", place, "spot"]));
    keys(&["place"]).chain(keys(&["cast"])).chain(spots).chain(characters.iter().copied()).collect()
}

struct Writer<'a> {
    domain: &'a Domain,
    ids: &'a Ids,
    file: Foreign,
}

impl Writer<'_> {
    fn tables(&self, not_things: &BTreeSet<&str>) -> Node {
        let Self { domain, ids, file } = *self;
        let of_classes = |at, types: &[u32]| {
            let classes = types
                .iter()
                .filter(|&&kind| kind != 0)
                .map(|&kind| file.text(at, &ids.classes[kind as usize]));
            file.table(at, [("is", file.list(at, classes))])
        };
        let classes =
            domain.types.iter().zip(&ids.classes).filter(|(_, id)| !ids.library_classes.contains(*id));
        let classes = classes.map(|((_, kind), id)| (id, of_classes(&kind.at, &kind.parents)));
        let things =
            domain.constants.iter().zip(&ids.constants).filter(|(_, id)| !not_things.contains(id.as_str()));
        let things = things.map(|((_, constant), id)| (id, of_classes(&constant.at, &constant.types)));
        let predicates = domain.predicates.iter().zip(&ids.predicates).skip(1);
        let predicates =
            predicates.map(|((_, predicate), id)| (id, file.number(&predicate.at, predicate.arity as i64)));
        let actions = domain.actions.iter().zip(&ids.actions);
        let actions =
            actions.map(|((name, action), (id, variables))| (id, self.action(name, action, variables)));
        let at = &(0..0);
        file.table(
            at,
            [
                ("class", file.table(at, classes)),
                ("thing", file.table(at, things)),
                ("predicate", file.table(at, predicates)),
                ("rules", self.rules()),
                ("action", file.table(at, actions)),
            ],
        )
    }

    /// A group of rules for each derived predicate.
    fn rules(&self) -> Node {
        let Self { domain, ids, file } = *self;
        let recursions = domain.recursions();
        let mut tabled: BTreeMap<u32, BTreeSet<&str>> = BTreeMap::new();
        let mut texts = BTreeMap::new();
        for (Derivation { predicate, variables, body, at }, names) in
            domain.derivations.iter().zip(&ids.derivations)
        {
            let (id, group) = (&ids.predicates[*predicate as usize], recursions[*predicate as usize]);
            if body.literals().iter().any(|literal| recursions[literal.predicate as usize] == group) {
                tabled.entry(group).or_default().insert(id);
            }
            let (goals, arity) =
                (Goals { domain, ids, variables, names }, domain.predicates[*predicate].arity);
            let head = goals::fact(id, &names[..arity]);
            let (text, ..) = texts.entry(id).or_insert((String::new(), at, group));
            let bodies = if let Formula::Any(parts) = body { &parts[..] } else { std::slice::from_ref(body) };
            for body in bodies {
                *text += &format!("{head} :- {}.\n", goals.text(0..arity as u32, [body], true));
            }
        }
        let groups = texts.into_iter().map(|(id, (mut text, at, group))| {
            if let Some(names) = tabled.get(&group) {
                text += &format!("tabled([{}]).", Vec::from_iter(names.iter().copied()).join(", "));
            }
            (id, file.text(at, text))
        });
        file.table(&(0..0), groups)
    }

    fn action(&self, name: &str, action: &Action, names: &[String]) -> Node {
        let (file, at) = (self.file, &action.at);
        let params: Vec<&String> = names[..action.arity].iter().filter(|name| *name != "Actor").collect();
        let words = name.replace(['-', '_'], " ");
        let wording = |verb: &str| {
            params.iter().fold(verb.to_string(), |typed, param| format!("{typed} {{{param}:any}}"))
        };
        let typed = [words.as_str()].into_iter().chain((words != name).then_some(name));

        let goals = Goals { domain: self.domain, ids: self.ids, variables: &action.variables, names };
        let needs = goals.list(0..action.arity as u32, [&action.precondition], true);
        let needs = needs.into_iter().map(|(goal, place)| file.text(place.unwrap_or(at), goal));
        let always = action.effect.iter().map(|literal| goals.literal(literal, true));
        let then: Vec<String> =
            always.chain(action.effects.iter().map(|effect| goals.effect(effect))).collect();
        let entries = [
            ("typed", file.list(at, typed.map(|verb| file.text(at, wording(verb))))),
            ("args", file.list(at, params.iter().map(|param| file.text(at, *param)))),
            ("needs", file.list(at, needs)),
            ("tell", file.text(at, tell(&words, &params))),
        ];
        file.table(
            at,
            entries.into_iter().chain((!then.is_empty()).then(|| ("then", file.text(at, then.join(", "))))),
        )
    }
}

/// The action's first word is taken for its verb, if it can be one.
fn tell(words: &str, params: &[&String]) -> String {
    let (first, rest) = words.split_at(words.find(' ').unwrap_or(words.len()));
    let verb = format!("{{{first}}}");
    let is_verb = Template::parse(&verb).is_ok_and(|template| matches!(template.0[..], [Segment::Verb(_)]));
    let (deed, with) = if is_verb { (verb + rest, " ") } else { (format!("{{do}} {words}"), " with ") };
    let things: Vec<String> = params.iter().map(|param| format!("{{{param}}}")).collect();
    format!("{{actor}} {deed}{}{}.", if params.is_empty() { "" } else { with }, listed(&things, "and"))
}
