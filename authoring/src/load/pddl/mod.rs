//! Turns the PDDL domain that a pack names into ordinary tables, to lie beneath the pack's own.

mod ids;

use std::collections::BTreeSet;

use ids::Ids;
use troupe_diagnostics::{Code, KeyPath, Mistake};
use troupe_language::{Segment, Template, listed};
use troupe_logic::Term;
use troupe_pack::{Foreign, Node, Pack};
use troupe_planner::pddl::{Action, Argument, Domain, EQUALS, Literal, Parameter};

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
                ("action", file.table(at, actions)),
            ],
        )
    }

    fn action(&self, name: &str, action: &Action, variables: &[String]) -> Node {
        let (file, at) = (self.file, &action.at);
        let params: Vec<&String> = variables.iter().filter(|variable| *variable != "Actor").collect();
        let words = name.replace(['-', '_'], " ");
        let wording = |verb: &str| {
            params.iter().fold(verb.to_string(), |typed, param| format!("{typed} {{{param}:any}}"))
        };
        let typed = [words.as_str()].into_iter().chain((words != name).then_some(name));

        // Facts go first, so that they give a value to any parameter that a pack's own `typed` leaves out.
        let is_fact = |literal: &&Literal| literal.positive && literal.predicate != EQUALS;
        let need = |literal: &Literal| file.text(&literal.at, self.literal(literal, variables));
        let typings = action.parameters.iter().zip(variables);
        let needs = action.precondition.iter().filter(is_fact).map(need);
        let needs =
            needs
                .chain(typings.map(|((_, parameter), variable)| {
                    file.text(&parameter.at, self.typing(parameter, variable))
                }))
                .chain(action.precondition.iter().filter(|literal| !is_fact(literal)).map(need));

        let then: Vec<String> =
            action.effect.iter().map(|literal| self.literal(literal, variables)).collect();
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

    /// A library's class keeps its own parents, so one that the domain puts under a type is named too.
    fn typing(&self, Parameter { types, .. }: &Parameter, variable: &str) -> String {
        let fits = |&(id, kind): &(&String, u32)| {
            let is_below = || self.domain.ancestry(&[kind]).iter().any(|above| types.contains(above));
            types.contains(&kind)
                || (kind == 0 && types.is_empty())
                || (self.ids.library_classes.contains(id) && is_below())
        };
        let classes = self.ids.classes.iter().zip(0..).filter(fits);
        classes.map(|(class, _)| format!("type({variable}, {class})")).collect::<Vec<_>>().join(" ; ")
    }

    fn literal(&self, literal: &Literal, variables: &[String]) -> String {
        let argument = |argument: &Argument| match *argument {
            Argument::Parameter(parameter) => variables[parameter as usize].as_str(),
            Argument::Object(constant) => self.ids.constants[constant as usize].as_str(),
        };
        let arguments: Vec<&str> = literal.arguments.iter().map(argument).collect();
        let (not, name) =
            (if literal.positive { "" } else { "not " }, &self.ids.predicates[literal.predicate as usize]);
        match literal.predicate {
            EQUALS => arguments.join(if literal.positive { " = " } else { " \\= " }),
            _ if arguments.is_empty() => format!("{not}{name}"),
            _ => format!("{not}{name}({})", arguments.join(", ")),
        }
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
