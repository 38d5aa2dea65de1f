//! Checks the names in a measure or a query, so that a slip is a mistake and not a column of noughts.

use std::collections::BTreeSet;

use troupe_diagnostics::{Code, KeyPath, Mistakes};
use troupe_logic::{Clause, Name, Predicate, Term, Use, uses};
use troupe_model::Event;
use troupe_vocabulary::{Compiler, Reader, Seen};
use troupe_world::spec::ActionSpec;
use troupe_world::{CompiledPack, Edition, Script};

use super::story_facts::{STORY_FACTS, Sort, story_fact, words};

/// The world of one condition.
pub struct ConditionPack<'a> {
    pub edition: &'a Edition,
    pub compiled: &'a CompiledPack,
    pub script: &'a Script,
    /// The names of the minds' faculties.
    pub faculties: &'a [Name],
    /// Such a mind gives its acts whatever source it likes.
    pub has_outside_mind: bool,
}

/// All that a measure can speak of in one pack.
pub struct Vocabulary<'a> {
    pack: &'a ConditionPack<'a>,
    predicates: BTreeSet<Predicate>,
    people: BTreeSet<Name>,
    ids: BTreeSet<Name>,
    /// With those of the library.
    actions: Vec<(Name, ActionSpec)>,
}

/// The duties in a character's tables, and their roles.
fn duties(spec_json: &str) -> Vec<Name> {
    let spec_json: serde_json::Value = serde_json::from_str(spec_json).unwrap_or_default();
    let duties = spec_json["duty"].as_object().into_iter().flatten();
    duties
        .flat_map(|(id, duty)| [Some(id.as_str()), duty["role"].as_str()])
        .flatten()
        .map(Name::from)
        .collect()
}

impl<'a> Vocabulary<'a> {
    pub fn new(pack: &'a ConditionPack<'a>, rules: &[Clause]) -> Self {
        let ConditionPack { edition, compiled, script, .. } = pack;
        let lines = || script.0.iter().filter(|line| line.direction.is_none());
        let players = lines().map(|line| line.who.to_lowercase().into());
        let people: BTreeSet<Name> =
            edition.world.cast.keys().cloned().chain(players).chain([Event::WORLD]).collect();

        let mut ids: BTreeSet<Name> = compiled.atoms.union(&people).cloned().collect();
        ids.extend(edition.characters.values().flat_map(|spec_json| duties(&spec_json.0)));
        ids.extend(compiled.seen.roles_among(&compiled.definitions));
        ids.extend(compiled.definitions.moods.keys().chain(pack.faculties).cloned());
        // A player or a director can make up the name of a duty or a role.
        ids.extend(script.0.iter().flat_map(|line| line.command.split_whitespace()).map(Name::from));
        for arg in rules.iter().flat_map(|rule| rule.head().args()) {
            arg.walk(&mut |part| ids.extend(part.as_atom().cloned()));
        }

        let own = rules.iter().filter_map(|rule| rule.head().predicate());
        let told = STORY_FACTS.iter().map(|fact| Predicate::new(fact.name, fact.args.len()));
        let predicates = compiled.predicates.iter().cloned().chain(own).chain(told).collect();
        let actions = Vec::from_iter(edition.complete(&troupe_authoring::library()).world.action);
        Self { pack, predicates, people, ids, actions }
    }

    /// Whether it is somebody, or a thing or a place of the pack's.
    pub fn is_entity(&self, id: &Name) -> bool {
        let world = &self.pack.edition.world;
        self.people.contains(id) || world.thing.contains_key(id) || world.place.contains_key(id)
    }

    /// Whether the world has it already. An experiment's own rule replaces one that reads memory.
    pub fn is_taken(&self, predicate: &Predicate) -> bool {
        self.pack.compiled.predicates.contains(predicate)
            && !self.pack.compiled.definitions.theory.is_left_to_host(predicate)
    }

    /// Checks the goals of `condition`, which was read from `text`.
    pub fn check(&self, path: &KeyPath, text: &str, condition: &Term, mistakes: &mut Mistakes) {
        let (definitions, predicates) = (&self.pack.compiled.definitions, Some(&self.predicates));
        Compiler { definitions, predicates, ids: None, mistakes, seen: Seen::default() }.check_uses(
            path,
            text,
            condition,
            Reader::Observer,
        );
        for used in uses(condition) {
            let Use::Goal(goal) = used else { continue };
            let (name, args) = goal.parts();
            let told = story_fact(name, args.len());
            if told.is_some() && self.pack.compiled.predicates.iter().any(|own| own.name == name) {
                let message = format!("`{name}` is a fact of the story, and this world has one of its own");
                mistakes.add(Code::Clash, path, message).at_word(text, name).help("rename the world's");
            }
            for (index, arg) in args.iter().enumerate() {
                self.check_arg(path, text, arg, told.map_or(Sort::Any, |fact| fact.args[index]), mistakes);
            }
            if goal.predicate().is_some_and(|predicate| !self.is_taken(&predicate)) {
                self.check_deeds(path, text, goal, mistakes);
            }
        }
    }

    /// Checks the names in the deeds that a goal looks for in a memory.
    fn check_deeds(&self, path: &KeyPath, text: &str, goal: &Term, mistakes: &mut Mistakes) {
        let mut acts = Vec::new();
        match goal.parts() {
            ("remembers" | "habit", [_, _, act @ Term::Compound(_)]) => acts.push(act),
            ("believes" | "heard" | "episode", [_, claim, ..]) => claim.walk(&mut |part| {
                if let ("did", [who, act]) = part.parts() {
                    self.check_arg(path, text, who, Sort::Any, mistakes);
                    acts.push(act);
                }
            }),
            _ => {}
        }
        for (name, args) in acts.into_iter().filter(|act| act.name().is_some()).map(Term::parts) {
            let known = || self.actions.iter().map(|(act, _)| act.as_str());
            if !known().any(|act| act == name) {
                mistakes.unknown(path, "action", name, known()).at_word(text, name);
            } else if name != "say" {
                args.iter().for_each(|arg| self.check_arg(path, text, arg, Sort::Any, mistakes));
            }
        }
    }

    fn check_arg(&self, path: &KeyPath, text: &str, arg: &Term, sort: Sort, mistakes: &mut Mistakes) {
        let (definitions, faculties) = (&self.pack.compiled.definitions, self.pack.faculties);
        let name = match (arg, sort) {
            (Term::Atom(name), _) => name,
            (Term::Var(_), _) | (_, Sort::Any) => return,
            _ => {
                let mistake = mistakes.add(Code::RuleSyntax, path, format!("`{arg}` can never fit here"));
                mistake.at_word(text, &arg.to_string()).help(match sort {
                    Sort::Act => "name the act alone, and an argument after it: `did(Who, give, map)`",
                    _ => "write a name with no double quotes, or a variable",
                });
                return;
            }
        };
        let (what, known): (&str, Vec<&str>) = match sort {
            Sort::Who => ("character or player", self.people.iter().map(Name::as_str).collect()),
            Sort::Act => ("act in the story", self.acts().collect()),
            Sort::Class => {
                let classes =
                    definitions.actions.iter().flat_map(|action| &action.classes).chain(&definitions.topics);
                ("class of acts", classes.map(Name::as_str).collect::<BTreeSet<_>>().into_iter().collect())
            }
            Sort::Source if self.pack.has_outside_mind => return,
            Sort::Source => {
                ("source", faculties.iter().map(Name::as_str).chain(["player", "world"]).collect())
            }
            Sort::Mood => ("mood", definitions.moods.keys().map(Name::as_str).collect()),
            Sort::Word if !words(name).eq([name.to_string()]) => {
                let mistake = mistakes.add(Code::RuleSyntax, path, format!("`{arg}` can never fit here"));
                mistake.at_word(text, name).help("write one word, in small letters");
                return;
            }
            Sort::Word => return,
            Sort::Any if self.is_made_in_play(name) => return,
            Sort::Any => ("place, thing or value", self.ids.iter().map(Name::as_str).collect()),
        };
        if !known.contains(&name.as_str()) {
            let mistake = mistakes.unknown(path, what, name, known).at_word(text, name);
            match sort {
                Sort::Act if definitions.action(name).is_some() => {
                    mistake.help("it has no `tell`; measure its effects")
                }
                Sort::Act if definitions.actions.iter().any(|action| action.classes.contains(name)) => {
                    mistake.help(format!("for a class of acts, write `event_class({name})`"))
                }
                _ => mistake,
            };
        }
    }

    /// The acts that can be told.
    fn acts(&self) -> impl Iterator<Item = &str> {
        let told = self.actions.iter().filter(|(_, action)| {
            let has_words = !action.tell.is_empty() || action.case.values().any(|case| !case.tell.is_empty());
            has_words || !(action.quiet || action.when.is_some())
        });
        told.map(|(act, _)| act.as_str()).chain(["beat"])
    }

    /// As `loaf_3` is.
    fn is_made_in_play(&self, id: &str) -> bool {
        let ontology = &self.pack.compiled.definitions.theory.ontology;
        id.rsplit_once('_')
            .is_some_and(|(class, number)| ontology.has(class) && number.parse::<u64>().is_ok())
    }
}
